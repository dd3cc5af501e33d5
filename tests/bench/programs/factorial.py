"""Factorial: multiplies one number at a time, then counts and adds up the decimal digits."""

import sys


def factorial(n: int) -> int:
    total = 1
    for k in range(1, n + 1):
        total *= k
    return total


sys.set_int_max_str_digits(0)
digits = str(factorial(int(sys.argv[1])))
print(len(digits), sum(map(int, digits)))
