"""A service's log, in which four lines of five tell of a request."""

import random
from pathlib import Path

NAMES = ["orders", "users", "search", "cart", "items", "reports", "login", "café"]


def line(rng: random.Random) -> bytes:
    day, hour, minute, second = rng.randint(1, 28), rng.randrange(24), rng.randrange(60), rng.randrange(60)
    time = f"2025-03-{day:02}T{hour:02}:{minute:02}:{second:02}Z"
    if rng.random() < 0.2:
        return f"{time} DEBUG worker-{rng.randrange(16)} refreshed the cache of {rng.choice(NAMES)}\n".encode()
    address = ".".join(str(rng.randrange(256)) for _ in range(4))
    request = f"{rng.choice(['GET', 'GET', 'POST', 'PUT'])} /api/{rng.choice(NAMES)}/{rng.randrange(100_000)}"
    status = rng.choice([200, 200, 200, 201, 304, 404, 500, 503])
    return f'{time} INFO {address} "{request} HTTP/1.1" {status} {rng.randrange(2000)}ms\n'.encode()


def write(path: Path, size: int) -> None:
    rng = random.Random(2)
    lines = [line(rng) for _ in range(50_000)]
    with path.open("wb") as file:
        while file.tell() < size:
            file.write(b"".join(rng.choices(lines, k=100)))
