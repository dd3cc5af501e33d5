"""Seeded formats and values, with Python's text for each, between tabs.

Usage: formats.py TYPE
"""

import math
import random
import struct
import sys

draw = random.Random(16)
FLOATS = [0.0, -0.0, math.inf, -math.inf, math.nan, 5e-324, 1.7976931348623157e308, 0.5, 1e23]


def any_float() -> float:
    whole = draw.randint(-(10**5), 10**5)
    choices: list[float] = [
        draw.choice(FLOATS),
        struct.unpack("d", draw.randbytes(8))[0],
        whole / 2 ** draw.randrange(12),
        whole / 10 ** draw.randrange(9),
        10.0 ** draw.randint(-8, 20) * draw.choice([1, 1 - 2**-53, 0.9999996]),
        draw.uniform(-1, 1) * 10 ** draw.randint(-10, 13),
    ]
    return draw.choice(choices)


def any_value(ty: str) -> object:
    if ty == "Float":
        return any_float()
    if ty == "String":
        return "".join(draw.choices("aé世 ", k=draw.randrange(9)))
    bits = 63 if ty == "Int" else 900
    return draw.choice([-(2**bits), draw.randrange(-(2**bits), 2**bits)]) >> draw.choice([0, draw.randint(0, bits)])


def maybe(text: str) -> str:
    return draw.choice(["", text])


def any_format(ty: str) -> str:
    layout = maybe(maybe(draw.choice("0*·_")) + draw.choice("<>^="))
    width = maybe("0") + maybe(str(draw.randint(1, 28)))
    precision = maybe(f".{draw.randrange(draw.choice([4, 4, 25, 340]))}")
    if ty == "String":
        return layout + width + precision + maybe("s")
    kind = draw.choice(["", *"eEfFgG%"] if ty == "Float" else ["", *"ddboxXef%"])
    flags = maybe(draw.choice("-+ ")) + maybe("#")
    return layout + flags + width + maybe(draw.choice(",_")) + precision + kind


def is_valid(ty: str, spec: str) -> bool:
    try:
        format(any_value(ty), spec)
    except ValueError:
        return False
    return spec != ""


def print_rows(ty: str, count: int) -> None:
    specs = [spec for spec in (any_format(ty) for _ in range(count * 4)) if is_valid(ty, spec)]
    for spec in specs[:count]:
        # With no kind and no precision a Float is shown, and `show` has no exponent.
        is_shown = ty == "Float" and "." not in spec and spec[-1] not in "eEfFgG%"
        for _ in range(60):
            value = any_value(ty)
            written = str(value).replace("nan", "NaN")
            if not (is_shown and ("e" in written or "NaN" in written)):
                print(spec, written, format(value, spec), sep="\t")


print_rows(sys.argv[1], {"Float": 200, "Int": 120, "BigInt": 60, "String": 30}[sys.argv[1]])
