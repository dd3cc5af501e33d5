"""Writes sno/unicode_tables.sno from the Unicode data of the Python that runs it."""

import unicodedata
from collections.abc import Callable
from pathlib import Path

# Four digits of base 32 reach this far, and no letter or digit lies beyond.
LIMIT = 1 << 20

HEADER = f"""-- Unicode {unicodedata.unidata_version}, as `unicode_tables.py` writes it. Do not edit.
--
-- A number is four digits of base 32, the lowest first, counted from '0'. A table of a class
-- holds the first code of each range, and the first code after it.
"""


def encoded(numbers: list[int]) -> str:
    return "".join(chr(ord("0") + (number >> shift & 31)) for number in numbers for shift in (0, 5, 10, 15))


def edges(holds: Callable[[str], bool]) -> list[int]:
    return [code for code in range(1, LIMIT) if holds(chr(code)) != holds(chr(code - 1))]


def case_links() -> list[int]:
    groups: dict[str, list[int]] = {}
    for code in range(LIMIT):
        # The small form of a dotted I is two characters, of which patterns go by the first.
        groups.setdefault(chr(code).lower()[0].upper(), []).append(code)
    links = [
        link for group in groups.values() if len(group) > 1 for link in zip(group, group[1:] + group[:1], strict=True)
    ]
    return [code for link in sorted(links) for code in link]


def main() -> None:
    tables = [
        ("unicode_letters", "The categories L.", edges(str.isalpha)),
        ("unicode_capitals", "The property Uppercase.", edges(str.isupper)),
        ("unicode_small_letters", "The property Lowercase.", edges(str.islower)),
        ("unicode_digits", "The category Nd.", edges(str.isdecimal)),
        ("unicode_word_characters", "Letters, numbers and `_`.", edges(lambda c: c.isalnum() or c == "_")),
        ("unicode_case_links", "Pairs of a code and the next in the ring of its other cases.", case_links()),
    ]
    parts = [
        f'-- {meaning}\n{name} : () -> String\n{name} _ = "{encoded(numbers)}"\n' for name, meaning, numbers in tables
    ]
    (Path(__file__).parent / "sno" / "unicode_tables.sno").write_text("\n".join([HEADER, *parts]))


if __name__ == "__main__":
    main()
