"""Round trips through the shim and a warm daemon, on text that the daemon has never seen."""

import statistics
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from harness import Bench, Shim, print_table, sandbox

WARM_UP_CALLS = 3

QUICKSORT = """\
qsort [] = []
qsort (p:xs) = qsort [x | x <- xs, x < p] ++ [p] ++ qsort [x | x <- xs, x >= p]
main = qsort [5 3 NUMBER 8 1 9 2]
"""

# Ten lines. Each copy calls the one before it, so that none can be checked alone.
TEN_LINES = """\
ShapeTHIS = DotTHIS | BoxTHIS Int Int
areaTHIS DotTHIS = NUMBER
areaTHIS (BoxTHIS w h) = w * h
labelTHIS r = "${r.name}: ${areaTHIS r.shape}"
totalTHIS : List Int -> Int
totalTHIS sides =
  boxes = [BoxTHIS n (n + THIS) | n <- sides, n > 0]
  text = labelTHIS {name = "first", shape = DotTHIS}
  big = boxes |> map areaTHIS |> filter (\\a -> a > str_len text)
  ? big == [] -> totalPREVIOUS sides : sum big
"""


@dataclass(frozen=True)
class Row:
    name: str
    tool: str
    samples: int
    # From a number that is never repeated, to a program and the reply that it must get.
    make: Callable[[int], tuple[str, str]]


def expression(number: int) -> tuple[str, str]:
    return f"{number} + 2 * 3", f"{number + 6} : Int"


def quicksort(expected: str, number: int) -> tuple[str, str]:
    return QUICKSORT.replace("NUMBER", str(number)), expected.replace("NUMBER", str(number))


def long_program(lines: int, number: int) -> tuple[str, str]:
    copies = lines // 10
    unit = TEN_LINES.replace("NUMBER", str(number))
    body = "".join(unit.replace("THIS", str(n)).replace("PREVIOUS", str(max(n - 1, 0))) for n in range(copies))
    return f"{body}main = total{copies - 1} [1 2 3]\n", "main : Int"


ROWS = (
    Row("`eval`, a small expression", "eval", 1000, expression),
    Row("`typecheck`, 3 lines", "typecheck", 1000, partial(quicksort, "main : List Int")),
    Row("`typecheck`, 1,000 lines", "typecheck", 40, partial(long_program, 1000)),
    Row("`typecheck`, 10,000 lines", "typecheck", 10, partial(long_program, 10000)),
    Row("`run`, a 3-line quicksort", "run", 500, partial(quicksort, "[1 2 3 5 8 9 NUMBER]")),
)


def measure(shim: Shim, row: Row, first_number: int) -> list[str]:
    calls, pings = [], []
    for number in range(first_number, first_number + WARM_UP_CALLS + row.samples):
        calls.append(shim.call(row.tool, *row.make(number)))
        pings.append(shim.request("ping", {})[1])
    calls, pings = calls[WARM_UP_CALLS:], pings[WARM_UP_CALLS:]
    median, ping = statistics.median(calls), statistics.median(pings)
    times = (median, ping, median - ping, statistics.quantiles(calls, n=10)[-1])
    return [row.name, *(f"{time:.3f}" for time in times), str(row.samples)]


def report(bench: Bench) -> None:
    with sandbox(bench) as box, box.shim() as shim:
        rows = [measure(shim, row, 10000 * place) for place, row in enumerate(ROWS, start=1)]
    print_table(
        "Latency, in milliseconds",
        ["Call", "Median", "`ping`", "Over `ping`", "90th percentile", "Calls"],
        rows,
        "Through the shim and the daemon. Each call has new text, its reply is checked, and a `ping` follows it.",
    )
