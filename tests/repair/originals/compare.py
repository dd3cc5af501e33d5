"""Decides whether our output shows the values that an original printed. See README.md.

Strings have no quotes, so a text can be read in several ways. Each step therefore goes from the positions that have
been reached to all the positions where its value could end.
"""

import json
import math
import re
import sys
from collections.abc import Sequence
from fractions import Fraction
from typing import Any

Positions = set[int]

DIGITS = re.compile(r"(-?\d+)(\.\d+)?")
NOTHING = ("None", "Nothing", "null", "undefined", "()")
LAST_PLACES = 4


def is_number(kind: str, wanted: str, digits: str) -> bool:
    if kind == "int":
        return Fraction(digits) == int(wanted)
    if "." not in digits:
        return int(digits) == float(wanted)
    return abs(float(digits) - float(wanted)) <= LAST_PLACES * math.ulp(float(wanted))


def joined(groups: Sequence[Sequence[Any]], separator: str) -> list[Any]:
    return [part for group in groups for part in (separator, *group)][1:]


def list_forms(items: list[Any]) -> list[list[Any]]:
    alone = [[item] for item in items]
    forms = [[opening, *joined(alone, " "), "]"] for opening in ("[", "Array [")]
    if len(items) == 2:
        forms.append(["{fst = ", items[0], ", snd = ", items[1], "}"])
    if len(items) >= 2:
        forms.append(["(", *joined(alone, ", "), ")"])
    return forms


def dict_forms(entries: list[list[Any]]) -> list[list[Any]]:
    return [
        ["Dict {", *joined([[key, ": ", value] for key, value in entries], ", "), "}"],
        ["{", *joined([[key, " = ", value] for key, value in entries], ", "), "}"],
        ["MkMap [", *joined([["MkPair ", key, " ", value] for key, value in entries], " "), "]"],
    ]


class Output:
    def __init__(self, text: str) -> None:
        self.text = text

    def after_any(self, words: Sequence[str], starts: Positions) -> Positions:
        return {start + len(word) for word in words for start in starts if self.text.startswith(word, start)}

    def after_all(self, values: Sequence[Any], starts: Positions) -> Positions:
        for value in values:
            starts = self.after(value, starts)
        return starts

    def after_number(self, kind: str, wanted: str, starts: Positions) -> Positions:
        if kind == "float" and not math.isfinite(float(wanted)):
            return self.after_any([wanted, str(float(wanted)).replace("nan", "NaN")], starts)
        found = (DIGITS.match(self.text, start) for start in starts)
        return {match.end() for match in found if match and is_number(kind, wanted, match[0])}

    def after_set(self, items: list[Any], starts: Positions) -> Positions:
        states = {(start, frozenset(range(len(items)))) for start in self.after_any(["Set [", "["], starts)}
        for count in range(len(items)):
            separator = " " if count else ""
            states = {
                (end, left - {place})
                for start, left in states
                for place in left
                for end in self.after_all([separator, items[place]], {start})
            }
        return self.after("]", {start for start, _ in states})

    def after_constructor(self, parts: list[Any], starts: Positions) -> Positions:
        bare = joined([[part] for part in parts], " ")
        return self.after_all(bare, starts) | self.after_all(["(", *bare, ")"], starts)

    def after(self, value: Any, starts: Positions) -> Positions:
        if not starts:
            return starts
        if value is None:
            return self.after_any(NOTHING, starts)
        if isinstance(value, bool):
            return self.after_any([str(value), str(value).lower()], starts)
        if isinstance(value, str):
            return self.after_any([value], starts)
        if isinstance(value, dict):
            return self.after(value["text"], starts) | self.after(value["value"], starts)
        kind, content = value
        if kind in ("int", "float"):
            return self.after_number(kind, content, starts)
        if kind == "set":
            return self.after_set(content, starts)
        if kind == "constructor":
            return self.after_constructor(content, starts)
        if kind == "other":
            return self.after(content, starts)
        forms = dict_forms(content) if kind == "dict" else list_forms(content)
        return {end for form in forms for end in self.after_all(form, starts)}


def text_of(pieces: Sequence[Any]) -> str:
    return "".join(piece if isinstance(piece, str) else piece["text"] for piece in pieces)


def first_difference(pieces: Sequence[Any], text: str) -> str | None:
    output = Output(text)
    reached = {0}
    matched = ""
    for place, piece in enumerate(pieces):
        further = output.after(piece, reached)
        if not further:
            line_start = text.rfind("\n", 0, max(reached)) + 1
            ours = text[line_start:].partition("\n")[0]
            theirs = (matched.rpartition("\n")[2] + text_of(pieces[place:])).partition("\n")[0]
            line = text.count("\n", 0, line_start) + 1
            return f"output line {line}: expected `{theirs[:120]}`, got `{ours[:120]}`"
        reached = further
        matched += text_of([piece])
    if len(text) in reached:
        return None
    return f"more output than expected: {text[max(reached) :][:120]!r}"


if __name__ == "__main__":
    json.dump([first_difference(pieces, text) for pieces, text in json.load(sys.stdin)], sys.stdout)
