"""Round trips through the shim and a warm daemon, on text that the daemon has never seen."""

import statistics
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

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


def compare(shims: list[Shim], row: Row, first_number: int) -> list[str]:
    times: list[list[float]] = [[], []]
    for number in range(first_number, first_number + WARM_UP_CALLS + 4 * row.samples):
        # Each goes first in turn.
        for side in (number % 2, 1 - number % 2):
            times[side].append(shims[side].call(row.tool, *row.make(number)))
    ours, theirs = (statistics.median(each[WARM_UP_CALLS:]) for each in times)
    return [row.name, f"{ours:.3f}", f"{theirs:.3f}", f"{ours / theirs:.2f}"]


def report_beside(bench: Bench, programs: Path) -> None:
    other = replace(bench, programs=programs.resolve())
    with sandbox(bench) as box, box.shim() as ours, sandbox(other) as other_box, other_box.shim() as theirs:
        rows = [compare([ours, theirs], row, 10000 * place) for place, row in enumerate(ROWS, start=1)]
    print_table(
        "Latency beside another build, in milliseconds",
        ["Call", "This build", "The other", "Ratio"],
        rows,
        "Medians. Both daemons run at once, and get each new text in turn.",
    )


def report(bench: Bench) -> None:
    if bench.beside:
        report_beside(bench, bench.beside)
    with sandbox(bench) as box, box.shim() as shim:
        rows = [measure(shim, row, 10000 * place) for place, row in enumerate(ROWS, start=1)]
    print_table(
        "Latency, in milliseconds",
        ["Call", "Median", "`ping`", "Over `ping`", "90th percentile", "Calls"],
        rows,
        "Through the shim and the daemon. Each call has new text, its reply is checked, and a `ping` follows it.",
    )
