"""List pipelines: range, map, filter, map and sum over 1,000 items.

Python's own lists stand in for linked cells, which would be far slower here.
"""

import sys


def pipeline(k: int) -> int:
    scaled = [x * 3 + k for x in range(1, 1001)]
    kept = [x for x in scaled if x % 5 != 0]
    wrapped = [x % 1000 for x in kept]
    return sum(wrapped)


print(sum(pipeline(i) for i in range(int(sys.argv[1]), 0, -1)))
