"""Prints seeded questions for patterns.sno, each with a tab and the answer that Python gives."""

import random
import re
import sys
import unicodedata
import warnings
from collections.abc import Callable, Iterable, Iterator

Case = tuple[str, list[str], str]

ALPHABETS = ["ab", "ab", "abc \n", "aAbB1_ -\n", "aéÉ世٣ \n😀", "kKsSiIſıİ\u212aßσςΣ"]
CLASSES = [".", r"\d", r"\D", r"\w", r"\W", r"\s", r"\S"]
ASSERTIONS = ["^", "$", r"\b", r"\B", r"\A", r"\Z"]
REPEATS = ["*", "*", "+", "+", "?", "{2}", "{0,2}", "{1,3}", "{2,}", "{,1}", "{0}"]
SCRAPS = [
    *r"()[]{}|*+?.^$-,\:#<> ab1é",
    *["(?:", "(?P<n>", "(?i)", "(?x)", "(?#", "(?s-", "[^", "{2}", "{2,1}"],
    *[r"\d", r"\b", r"\x4", r"\u00e9", r"\0", r"\8", r"\400", r"\q"],
]


def hexed(text: str | None) -> str:
    return (text or "").encode().hex()


def listed(texts: Iterable[str | None]) -> str:
    return "[" + ",".join("'" + hexed(text) for text in texts) + "]"


def character_set(rng: random.Random, alphabet: str) -> str:
    members = []
    for _ in range(rng.randint(1, 3)):
        low, high = sorted(rng.choices(alphabet, k=2))
        members.append(rng.choice([re.escape(low), f"{re.escape(low)}-{re.escape(high)}", rng.choice(CLASSES)]))
    return rng.choice(["[", "[", "[^"]) + "".join(members) + "]"


def item(rng: random.Random, alphabet: str, depth: int) -> str:
    kind = rng.random()
    if kind < 0.1:
        return rng.choice(ASSERTIONS)
    if kind < 0.4 and depth > 0:
        opening = rng.choice(["(", "(", "(", "(?:", "(?:", "(?i:", "(?s-i:"])
        atom = opening + choice(rng, alphabet, depth - 1) + ")"
    elif kind < 0.5:
        atom = rng.choice(CLASSES)
    elif kind < 0.6:
        atom = character_set(rng, alphabet)
    else:
        atom = re.escape(rng.choice(alphabet))
    if rng.random() < 0.55:
        return atom
    return atom + rng.choice(REPEATS) + rng.choice(["", "", "?"])


def choice(rng: random.Random, alphabet: str, depth: int) -> str:
    lengths = rng.choices([0, 1, 1, 2, 2, 3], k=rng.choice([1, 1, 2, 3]))
    return "|".join("".join(item(rng, alphabet, depth) for _ in range(length)) for length in lengths)


def match(pattern: str, text: str) -> Case:
    compiled = re.compile(pattern)
    found = list(compiled.finditer(text))
    answers = [
        str(bool(found)).lower(),
        str(bool(compiled.fullmatch(text))).lower(),
        listed(each[0] for each in found),
        listed(found[0].groups()) if found else "none",
        ";".join(listed(each.groups()) for each in found),
        listed(compiled.split(text)),
        hexed(compiled.sub(r"<\g<0>>", text)),
    ]
    return "match", [pattern, text], " ".join(answers)


def short_texts(rng: random.Random) -> Iterator[Case]:
    alphabet = rng.choice(ALPHABETS)
    pattern = rng.choice(["", "", "", "(?i)", "(?m)", "(?s)", "(?a)", "(?ims)", "(?x)"]) + choice(rng, alphabet, 2)
    # Versions of Python disagree on `\B` in the empty text.
    shortest = 1 if r"\B" in pattern else 0
    for _ in range(3):
        yield match(pattern, "".join(rng.choices(alphabet, k=rng.randint(shortest, 7))))


def long_texts(rng: random.Random) -> Iterator[Case]:
    """A first branch that reads far and mostly fails, and one that has many states."""
    alphabet = rng.choice(ALPHABETS)
    first = re.escape(alphabet[0])
    far = rng.choice([".*z", "(?s:.*?)z", "[^z]+(z)z", "(?:..)*z", rf"{first}.{{12}}\b", rf"([^z]*){first}[^z]{{9}}z"])
    near = "".join(item(rng, alphabet, 0) for _ in range(2))
    text = rng.choices(alphabet + "z", [60] * len(alphabet) + [1], k=rng.randint(40, 300))
    yield match(f"{far}|({near})", "".join(text))


def replacements(rng: random.Random) -> Iterator[Case]:
    pattern = f"(?P<first>{choice(rng, 'abé', 0)})(b)?"
    pieces = [r"\1", r"\2", r"\g<first>", r"\g<2>", r"\g<0>", r"\n", "\\\\", r"\&", "$", "é", "x"]
    replacement = "".join(rng.choices(pieces, k=rng.randint(0, 4)))
    text = "".join(rng.choices("abé", k=rng.randint(1, 8)))
    yield "replace", [pattern, replacement, text], hexed(re.sub(pattern, replacement, text))


def validity(rng: random.Random) -> Iterator[Case]:
    pattern = "".join(rng.choices(SCRAPS, k=rng.randint(1, 6)))
    # What only one side has: possessive repeats, references, some groups, and flags after a comment.
    if re.search(r"[*+?}]\+|\\[1-7]|\(\?[<>(]|\[:|[ #].*\(\?[ix]\)", pattern):
        return
    try:
        re.compile(pattern)
    except re.error:
        yield "valid", [pattern], "false"
    else:
        yield "valid", [pattern], "true"


def classes(rng: random.Random) -> Iterator[Case]:
    start = rng.randrange(rng.choice([0x100, 0x3000, 0x32000]))
    # Those of Unicode 3.2 are in every Python, but a few modifiers have since become small letters.
    known = [
        chr(code) for code in range(start, start + 32) if unicodedata.ucd_3_2_0.category(chr(code)) not in ("Cn", "Cs")
    ]
    text = [c for c in known if unicodedata.category(c) != "Lm"]
    rows = [
        [c.isalpha(), c.isdecimal(), c.isupper(), c.islower(), *(re.match(kind, c) for kind in (r"\w", r"\d", r"\s"))]
        for c in text
    ]
    yield "classes", ["".join(text)], " ".join("".join("y" if holds else "n" for holds in row) for row in rows)


def words(rng: random.Random) -> Iterator[Case]:
    pieces = [
        "a",
        "longer",
        "sixteen_letters!",
        "é",
        "世",
        "\0",
        " ",
        " ",
        "\t",
        "\n",
        "\r\n",
        "\u00a0",
        "\u3000",
        "°",
        "“",
        "ễ",
    ]
    text = "".join(rng.choices(pieces, k=rng.randint(0, 20)))
    yield "words", [text], f"{listed(text.split())} {listed(text.splitlines())} {hexed(text[::-1])}"


def main() -> None:
    warnings.simplefilter("ignore")
    kinds: list[Callable[[random.Random], Iterator[Case]]] = [
        short_texts,
        long_texts,
        replacements,
        validity,
        classes,
        words,
    ]
    kind, seed, count = sys.argv[1:]
    draw = next(each for each in kinds if each.__name__ == kind)
    rng = random.Random(int(seed))
    for _ in range(int(count)):
        for name, arguments, answer in draw(rng):
            print(name, *map(hexed, arguments), end=f"\t{answer}\n")


if __name__ == "__main__":
    main()
