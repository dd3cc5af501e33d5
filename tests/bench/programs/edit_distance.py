"""Edit distance: compares two pseudo-random texts of four letters, in one row of the table."""

import sys


def text(size: int, seed: int) -> list[int]:
    letters = []
    for _ in range(size):
        letters.append(seed % 4)
        seed = seed * 48271 % 2147483647
    return letters


def distance(a: list[int], b: list[int]) -> int:
    row = list(range(1, len(b) + 1))
    for i, letter in enumerate(a):
        diagonal, left = i, i + 1
        for j, other in enumerate(b):
            above = row[j]
            left = row[j] = min(diagonal + (letter != other), above + 1, left + 1)
            diagonal = above
    return row[-1]


length = int(sys.argv[1])
print(distance(text(length, 1), text(length, 2)))
