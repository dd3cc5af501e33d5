"""Prints seeded histories of one kind of collection: on each line the steps, a tab, and what they answer.

`drivers/histories.sno` says what a step is.
"""

import heapq
import random
import sys
from collections.abc import Iterable


def digest(texts: Iterable[str]) -> int:
    total = 0
    for char in ",".join(texts):
        total = (total * 31 + ord(char)) % 1_000_003
    return total


def key_text(number: int) -> str:
    return "é" * (number % 13) + str(number)


class Array:
    steps = "pppppppssssuuwwooggcarS"

    def __init__(self, items: Iterable[str] = ()) -> None:
        self.items = list(items)

    def texts(self) -> list[str]:
        return self.items

    def step(self, name: str, a: int, b: int) -> str:
        items = self.items
        if name == "g":
            return items[a - 2] if 0 <= a - 2 < len(items) else "none"
        if name == "p":
            items.append(str(b))
        elif not items:
            return "empty"
        elif name == "o":
            return items.pop()
        elif name == "s":
            items[a % len(items)] = str(b)
        elif name == "u":
            items[a % len(items)] += "x"
        elif name == "w":
            i, j = a % len(items), b % len(items)
            items[i], items[j] = items[j], items[i]
        elif name == "c":
            self.items = items[a % 3 : len(items) + 1 - b % 3]
        elif name == "a":
            items.extend(items[: b % 20])
        elif name == "r":
            items.reverse()
        else:
            items.sort(key=len if a % 2 else str)
        return str(len(self.items))


class Dict:
    steps = "iiiiuuumddddddgghR"

    def __init__(self, items: Iterable[tuple[str, str]] = ()) -> None:
        self.table = dict(items)

    @property
    def items(self) -> list[tuple[str, str]]:
        return list(self.table.items())

    def texts(self) -> list[str]:
        return [f"{key}={value}" for key, value in self.items]

    def step(self, name: str, a: int, b: int) -> str:
        table, key = self.table, key_text(a)
        if name == "g":
            return table.get(key, "none")
        if name == "h":
            return str(key in table).lower()
        if name == "i":
            table[key] = str(b)
        elif name == "u":
            table[key] = table.get(key, "new") + "x"
        elif name == "m":
            table.update((key_text(number), str(b)) for number in range(a, a + 6))
        elif name == "d":
            table.pop(key, None)
        else:
            for number in range(a, a + b % 40):
                table.pop(key_text(number), None)
        return str(len(table))


class Heap:
    steps = "pppppoook"

    def __init__(self, items: Iterable[tuple[int, int]] = ()) -> None:
        self.items = list(items)

    def texts(self) -> list[str]:
        return [f"{a}/{b}" for a, b in sorted(self.items)]

    def step(self, name: str, a: int, b: int) -> str:
        if name == "p":
            heapq.heappush(self.items, (a, b))
            return str(len(self.items))
        if not self.items:
            return "empty"
        a, b = heapq.heappop(self.items) if name == "o" else self.items[0]
        return f"{a}/{b}"


def history(kind: type, chance: random.Random) -> str:
    current, saved = kind(), kind()
    span = chance.choice([6, 60, 900])
    steps, answers = [], []
    for _ in range(chance.choice([40, 1500])):
        name = chance.choice("<>?" if chance.random() < 0.06 else current.steps)
        a, b = chance.randrange(span), chance.randrange(100)
        steps.append(f"{name}:{a}:{b}")
        if name == ">":
            saved = kind(current.items)
        elif name == "<":
            current, saved = saved, current
        elif name == "?":
            answers.append(f"{digest(current.texts())}&{digest(saved.texts())}")
        else:
            answers.append(current.step(name, a, b))
    return " ".join(steps) + "\t" + " ".join(answers)


KINDS: dict[str, type] = {"array": Array, "dict": Dict, "heap": Heap}
for seed in range(40):
    print(history(KINDS[sys.argv[1]], random.Random(seed)))
