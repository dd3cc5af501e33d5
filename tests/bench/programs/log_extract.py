"""Log extraction: takes five fields from each request in a log, and adds up some of them."""

import re
import sys

REQUEST = re.compile(r'(\d+\.\d+\.\d+\.\d+) "(GET|POST|PUT) (\S+) [^"]*" (\d{3}) (\d+)ms')


def main() -> None:
    requests = failures = characters = total_time = 0
    with open(sys.argv[1], encoding="utf-8") as file:
        for line in file:
            if found := REQUEST.search(line):
                address, method, path, status, time = found.groups()
                requests += 1
                failures += method == "POST" and status >= "500"
                characters += len(address) + len(path)
                total_time += int(time)
    print(requests, failures, characters, total_time)


main()
