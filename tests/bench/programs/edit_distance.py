"""Edit distance: compares two pseudo-random texts of four letters, one row of the table at a time."""

import sys


def text(size: int, seed: int) -> list[int]:
    letters = []
    for _ in range(size):
        letters.append(seed % 4)
        seed = seed * 48271 % 2147483647
    return letters


def distance(a: list[int], b: list[int]) -> int:
    above = list(range(len(b) + 1))
    for i, letter in enumerate(a, 1):
        row = [i]
        for j, other in enumerate(b, 1):
            row.append(min(above[j - 1] + (letter != other), above[j] + 1, row[j - 1] + 1))
        above = row
    return above[-1]


length = int(sys.argv[1])
print(distance(text(length, 1), text(length, 2)))
