"""Calls: doubly recursive Fibonacci numbers."""

import sys


def fib(n: int) -> int:
    return n if n < 2 else fib(n - 1) + fib(n - 2)


print(sum(fib(23 + i % 5) for i in range(int(sys.argv[1]), 0, -1)))
