"""The input of `json_trip`: an array of orders, as a shop's API would give them."""

import json
import random
from pathlib import Path

NAMES = ["Ada", "Björn", "Chloé", "Dmitri", "Eun-ji", "Farah", "José", "Li", "Maya", "Noor"]
CITIES = ["Lisbon", "Kraków", "Osaka", "São Paulo", "Nairobi", "Zürich", "Toronto", "Pune"]
GOODS = ["kettle", "desk lamp", 'monitor, 27"', "notebook", "cable", "tea", "chair", "backpack"]
NOTES = [None, None, "Leave at the door.\nRing twice.", "Gift: no invoice, please"]


def order(draw: random.Random, number: int) -> dict[str, object]:
    # No Float is whole, tiny or longer than 15 digits, since languages write those differently.
    items = [
        {
            "sku": f"SKU-{draw.randrange(10**6):06}",
            "name": draw.choice(GOODS),
            "count": draw.randint(1, 12),
            "price": (draw.randrange(500) * 100 + draw.randint(1, 99)) / 100,
        }
        for _ in range(draw.randint(1, 5))
    ]
    return {
        "id": number,
        "customer": {"name": draw.choice(NAMES), "city": draw.choice(CITIES)},
        "paid": draw.random() < 0.8,
        "place": [round(draw.uniform(1, 89), 12), round(draw.uniform(-179, -1), 12)],
        "items": items,
        "note": draw.choice(NOTES),
    }


def write(path: Path, size: int) -> None:
    draw = random.Random(16)
    parts: list[bytes] = []
    written = 0
    while written < size:
        parts.append(json.dumps(order(draw, len(parts)), ensure_ascii=False).encode())
        written += len(parts[-1]) + 2
    path.write_bytes(b"[" + b",\n".join(parts) + b"]\n")
