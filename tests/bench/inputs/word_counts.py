"""Prose of 50,000 words, some of them with accents or capitals, whose frequencies fall as in a language."""

import itertools
import random
from pathlib import Path

LETTERS = "eeeaaiioouttnnssrrllcdmpbfghv" * 3 + "éèàüñç"


def write(path: Path, size: int) -> None:
    rng = random.Random(1)
    words = ["".join(rng.choices(LETTERS, k=rng.randint(2, 10))) for _ in range(50_000)]
    weights = list(itertools.accumulate(1 / rank for rank in range(1, len(words) + 1)))
    lines = [
        (" ".join(rng.choices(words, cum_weights=weights, k=rng.randint(6, 18))).capitalize() + "\n").encode()
        for _ in range(50_000)
    ]
    with path.open("wb") as file:
        while file.tell() < size:
            file.write(b"".join(rng.choices(lines, k=100)))
