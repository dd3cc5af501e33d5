"""Word counts: how many words a file has in small letters, how many differ, and the highest count."""

import sys
from collections import Counter

counts: Counter[str] = Counter()
with open(sys.argv[1], encoding="utf-8") as file:
    for line in file:
        counts.update(line.lower().split())
print(counts.total(), len(counts), max(counts.values()))
