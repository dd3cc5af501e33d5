"""Sorting: a top-down merge sort of 5,000 pseudo-random numbers.

Python's own lists stand in for linked cells, which would be slower here.
"""

import sys


def randoms(n: int, seed: int) -> list[int]:
    numbers = []
    for _ in range(n):
        numbers.append(seed % 100000)
        seed = seed * 48271 % 2147483647
    return numbers


def merge(xs: list[int], ys: list[int]) -> list[int]:
    merged = []
    i = j = 0
    while i < len(xs) and j < len(ys):
        if xs[i] <= ys[j]:
            merged.append(xs[i])
            i += 1
        else:
            merged.append(ys[j])
            j += 1
    return merged + xs[i:] + ys[j:]


def merge_sort(xs: list[int]) -> list[int]:
    return xs if len(xs) < 2 else merge(merge_sort(xs[::2]), merge_sort(xs[1::2]))


def checksum(xs: list[int]) -> int:
    value = 0
    for x in xs:
        value = (value * 31 + x) % 1000003
    return value


print(sum(checksum(merge_sort(randoms(5000, i))) for i in range(int(sys.argv[1]), 0, -1)))
