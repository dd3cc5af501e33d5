"""Strings: formats 200 words, joins them, changes case, splits and searches."""

import sys


def one_pass(k: int) -> int:
    line = ",".join([f"item-{k + n * 37}" for n in range(1, 201)])
    return sum(len(word) for word in line.upper().split(",") if "42" in word)


print(sum(one_pass(i) for i in range(int(sys.argv[1]), 0, -1)))
