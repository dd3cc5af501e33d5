"""`pmap` beside `map`, on work that gains from more cores and on work that cannot."""

import os
import time

from harness import Bench, BenchError, Sandbox, output_of, print_table, sandbox

DEFINITIONS = """
fib n = ? n < 2 -> n : fib (n - 1) + fib (n - 2)

steps n count = ? n == 1 -> count : steps (? n % 2 == 0 -> n / 2 : 3 * n + 1) (count + 1)

Tree = Leaf | Node Tree Tree
grow depth = ? depth == 0 -> Leaf : Node (grow (depth - 1)) (grow (depth - 1))
size Leaf = 1
size (Node a b) = size a + size b

distances table x = array_fold (\\total y -> total + abs (x - y)) 0 table

small_lists round total = ? round == 0 -> total : small_lists (round - 1) (total + length (MAP abs [round 1 2 3]))
"""

# `MAP` stands for either function.
PROGRAMS = {
    "8 equal calls of `fib`": "sum (MAP fib (replicate 8 41))",
    "2 equal calls": "sum (MAP fib [44 44])",
    "Uneven calls": "sum (MAP fib (reverse [1..44]))",
    "Trees that are built and dropped": "sum (MAP (grow >> size) (replicate 400 19))",
    "A captured array of 8 MB": "sum (MAP (distances (array_init 1000000 abs)) [1..4000])",
    "A million elements of a few microseconds": "sum (MAP (\\n -> sum [steps (n + k) 0 | k <- [0..7]]) [1..1000000])",
    "10 million additions": "length (MAP (\\n -> n + 1) [1..10000000] |> reverse)",
    "Results that take longer to copy than to make": "sum (map length (MAP (\\n -> [1..n]) [1..5000]))",
    "A million lists of 4": "small_lists 1000000 0",
}


def best_run(bench: Bench, box: Sandbox, main: str, function: str) -> tuple[float, str]:
    source = box.project / "main.sno"
    source.write_text(f"{DEFINITIONS}\nmain = {main}\n".replace("MAP", function))
    times, output = [], ""
    # The first run also stores the machine code.
    for _ in range(bench.runs + 1):
        started = time.perf_counter()
        output = output_of([bench.programs / "sno", "run", source], box.env)
        times.append(time.perf_counter() - started)
    return min(times), output


def row(bench: Bench, box: Sandbox, name: str) -> list[str]:
    alone, expected = best_run(bench, box, PROGRAMS[name], "map")
    shared, output = best_run(bench, box, PROGRAMS[name], "pmap")
    if output != expected:
        raise BenchError(f"{name}: `pmap` gave {output[:100]}, but `map` gave {expected[:100]}")
    return [name, f"{alone:.3f}", f"{shared:.3f}", f"{alone / shared:.2f}"]


def report(bench: Bench) -> None:
    with sandbox(bench) as box:
        rows = [row(bench, box, name) for name in PROGRAMS]
    print_table(
        f"`pmap` on {os.cpu_count()} cores, in seconds",
        ["Work", "`map`", "`pmap`", "Times as fast"],
        rows,
        f"Whole processes of `sno run` with stored machine code, best of {bench.runs}. Both print the same.",
    )
