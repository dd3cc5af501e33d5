"""Sieve: counts the primes up to a limit, crossing out the multiples of each."""

import sys
from math import isqrt

limit = int(sys.argv[1])
flags = bytearray([1]) * (limit + 1)
flags[0] = flags[1] = 0
for n in range(2, isqrt(limit) + 1):
    if flags[n]:
        flags[n * n :: n] = bytes(len(range(n * n, limit + 1, n)))
print(flags.count(1))
