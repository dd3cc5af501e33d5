"""Closures: composes 100 capturing functions into one, and calls it 100 times."""

import sys
from collections.abc import Callable

Function = Callable[[int], int]


def affine(a: int, b: int) -> Function:
    return lambda x: (a * x + b) % 65521


def after(f: Function, g: Function) -> Function:
    return lambda x: g(f(x))


def one_round(k: int) -> int:
    f = affine(1, 0)
    for n in range(99, 0, -1):
        f = after(f, affine(n + 1, k % 1000))
    return sum(f(x) for x in range(100, 0, -1))


print(sum(one_round(i) for i in range(int(sys.argv[1]), 0, -1)))
