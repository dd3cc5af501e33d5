"""Times semble in a process of its own: search_peer.py PROJECT MODEL, with one query a line on its input."""

import json
import sys
import time

from semble import ContentType, SembleIndex


def main(project: str, model: str) -> None:
    started = time.perf_counter()
    index = SembleIndex.from_path(project, content=(ContentType.CODE, ContentType.DOCS), model_path=model)
    seconds = time.perf_counter() - started
    times = []
    for query in sys.stdin.read().splitlines():
        started = time.perf_counter()
        index.search(query, top_k=5)
        times.append((time.perf_counter() - started) * 1000)
    print(json.dumps({"files": index.stats.indexed_files, "seconds": seconds, "times": times}))


if __name__ == "__main__":
    main(*sys.argv[1:])
