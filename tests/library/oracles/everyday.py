"""Seeded questions for `drivers/everyday.sno`, each with a tab and Python's answer.

Usage: everyday.py TOPIC
"""

import itertools
import math
import random
import sys
from collections import Counter
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta

Cases = Iterator[tuple[str, object]]

draw = random.Random(16)
LEAST, GREATEST = -(2**63), 2**63 - 1
EDGES = [LEAST, LEAST + 1, -(2**62), -3, -2, -1, 0, 1, 2, 3, 2**62, GREATEST - 1, GREATEST]
EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
MILLISECOND = timedelta(milliseconds=1)


def shown(value: object) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, list):
        return f"[{' '.join(map(shown, value))}]"
    if isinstance(value, tuple):
        return f"{{fst = {shown(value[0])}, snd = {shown(value[1])}}}"
    return str(value)


def any_int() -> int:
    return draw.randint(LEAST, GREATEST) >> draw.randrange(64)


def fitting(n: int) -> object:
    return n if LEAST <= n <= GREATEST else "fails"


def divisors() -> Cases:
    drawn = [(any_int(), any_int()) for _ in range(2000)]
    for a, b in [*itertools.product(EDGES, EDGES), *drawn]:
        yield f"gcd {a} {b}", fitting(math.gcd(a, b))
        yield f"lcm {a} {b}", fitting(math.lcm(a, b))
        yield f"floor_div {a} {b}", fitting(a // b) if b else "fails"
        yield f"floor_mod {a} {b}", a % b if b else "fails"
        square = math.isqrt(min(abs(b), GREATEST)) ** 2
        for n in (a, square, square - 1):
            yield f"isqrt {n}", math.isqrt(n) if n >= 0 else "fails"


def lists() -> Cases:
    small = range(-4, 5)
    for start, end, step in [*itertools.product(EDGES, repeat=3), *itertools.product(small, repeat=3)]:
        if step == 0:
            yield f"range {start} {end} 0", "fails"
        elif (end - start) // step < 20:
            yield f"range {start} {end} {step}", list(range(start, end, step))
    for _ in range(300):
        xs = [draw.randrange(9) for _ in range(draw.randrange(9))]
        n = draw.randint(1, 6)
        rest = f"{n} {' '.join(map(str, xs))}"
        keys = [x % n for x in xs]
        yield f"chunks {rest}", [xs[at : at + n] for at in range(0, len(xs), n)]
        yield f"windows {rest}", [xs[at : at + n] for at in range(len(xs) - n + 1)]
        yield f"combinations {rest}", list(map(list, itertools.combinations(xs, n - 1)))
        yield f"permutations {rest}", list(map(list, itertools.permutations(xs[: n - 1])))
        yield f"unique {rest}", list(dict.fromkeys(xs))
        yield f"count_by {rest}", list(Counter(keys).items())
        yield f"group_by {rest}", [(k, [x for x in xs if x % n == k]) for k in dict.fromkeys(keys)]
        yield f"max_by {rest}", xs[keys.index(max(keys))] if xs else "fails"
        yield f"min_by {rest}", xs[keys.index(min(keys))] if xs else "fails"
        yield f"sort_with {rest}", [x for k in sorted(set(keys)) for x in xs if x % n == k]


def sets() -> Cases:
    for _ in range(500):
        xs = [draw.randrange(30) for _ in range(draw.randrange(60))]
        cut = draw.randint(0, len(xs))
        a, b = set(xs[:cut]), set(xs[cut:])
        rest = f"{cut} {' '.join(map(str, xs))}"
        yield f"sets {rest}", [sorted(a | b), sorted(a & b), sorted(a - b)]
        yield f"set_is_subset {rest}", a <= b


def any_moment() -> datetime:
    year = draw.choice([draw.randint(2, 9998), draw.randint(1960, 2040), 100 * draw.randint(1, 99)])
    day = draw.choice([draw.randrange(365), draw.randint(-5, 5), draw.randint(57, 61)])
    seconds = draw.choice([0, 86399, draw.randrange(86400)])
    milliseconds = draw.choice([0, draw.randrange(1000)])
    return datetime(year, 1, 1, tzinfo=UTC) + timedelta(day, seconds, milliseconds=milliseconds)


def any_time_text() -> str:
    """Text in one of the forms, whose parts may be out of range."""

    def up_to(end: int) -> str:
        return f"{draw.randint(0, end):02}"

    dash, colon = draw.choice([("-", ":"), ("", "")])
    year = f"{any_moment().year:04}"
    day = draw.choice([up_to(32), f"{draw.randint(28, 31)}"])
    dates = [[year, up_to(13), day]] * 3 + [[year, f"W{draw.choice([up_to(54), '53'])}", up_to(8)[1]]]
    date = dash.join(draw.choice(dates))
    parts = draw.randrange(4)
    if parts == 0:
        return date
    clock = colon.join([up_to(25).replace("24", "25"), up_to(60), up_to(60)][:parts])
    if parts == 3 and draw.random() < 0.5:
        clock += draw.choice(".,") + str(draw.randrange(10 ** draw.randint(1, 9)))
    offset = draw.choice("+-") + colon.join([up_to(24), up_to(59)][: draw.randint(1, 2)])
    return date + draw.choice("T ") + clock + draw.choice(["", "Z", offset, offset])


def times() -> Cases:
    for _ in range(3000):
        at = any_moment()
        time = (at - EPOCH) // MILLISECOND
        text = at.isoformat(timespec="milliseconds" if at.microsecond else "seconds")
        yield f"format_time {time}", text.replace("+00:00", "Z")
        yield f"time_parts {time}", [*at.timetuple()[:6], at.microsecond // 1000, at.isoweekday()]
        midnight = time - time % 86_400_000
        yield f"parse_time {at.year:04}-{at.timetuple().tm_yday:03}", midnight
    for time in [*EDGES, *(any_int() for _ in range(1000))]:
        yield f"round_trips {time}", True
    for _ in range(6000):
        text = any_time_text()
        try:
            at = datetime.fromisoformat(text)
        except ValueError:
            yield f"parse_time {text}", "fails"
        else:
            yield f"parse_time {text}", (at.replace(tzinfo=at.tzinfo or UTC) - EPOCH) // MILLISECOND


def rounding() -> Cases:
    for _ in range(4000):
        scale = draw.choice([2 ** draw.randrange(12), 10 ** draw.randrange(9), 10.0 ** draw.randint(-300, 300)])
        x = draw.randint(-(10**6), 10**6) / scale
        places = draw.choice([draw.randrange(5), draw.randint(-5, 25), draw.randint(-300, 330)])
        yield f"round_to {places} {x} {round(x, places)}", True
        yield f"fixed {places} {x}", f"{x:.{places}f}" if places >= 0 else "fails"


TOPICS = {topic.__name__: topic for topic in (divisors, lists, sets, times, rounding)}

for question, answer in TOPICS[sys.argv[1]]():
    print(f"{question}\t{shown(answer)}")
