"""Integer loops: the lengths of Collatz sequences."""

import sys


def collatz(n: int) -> int:
    count = 0
    while n != 1:
        n = n // 2 if n % 2 == 0 else 3 * n + 1
        count += 1
    return count


print(sum(collatz(i % 50000 + 1) for i in range(int(sys.argv[1]), 0, -1)))
