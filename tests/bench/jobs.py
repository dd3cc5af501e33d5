"""Everyday jobs, each beside C, Node and CPython with their usual libraries."""

import importlib
import shutil
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from sys import executable as python

import compute
import scaling
from harness import HERE, Bench, Sandbox, compile_c, output_of, print_table, require, sandbox

MB = 1_000_000
# The size of each job, and the size at which it does about a tenth of the work.
SIZES = {
    "sieve": (100_000_000, 10_000_000),
    "edit_distance": (5000, 1581),
    "dijkstra": (1_000_000, 100_000),
    "word_counts": (100 * MB, 10 * MB),
    "log_extract": (100 * MB, 10 * MB),
    "json_trip": (50 * MB, 5 * MB),
    "factorial": (20_000, 6325),
}
LANGUAGES = ("Synoema", "Executable", "C", "Node", "CPython")
LINK_LINE = "// link:"


def write_input(name: str, path: Path, size: int) -> None:
    importlib.import_module(f"inputs.{name}").write(path, size)


def argument(box: Sandbox, name: str, size: int) -> str:
    """The size itself, or the path of a generated file of that size."""
    if not (HERE / "inputs" / f"{name}.py").exists():
        return str(size)
    path = box.project / "input"
    # A child inherits its parent's peak of memory, so this process must stay small.
    with ProcessPoolExecutor(1) as pool:
        pool.submit(write_input, name, path, size).result()
    return str(path)


def link_flags(source: Path) -> list[str]:
    first = source.read_text().partition("\n")[0]
    return first.removeprefix(LINK_LINE).split() if first.startswith(LINK_LINE) else []


def growth(box: Sandbox, source: Path, given: str) -> tuple[float, float]:
    shutil.rmtree(box.env["SNO_HOME"], ignore_errors=True)
    return scaling.sno(box, "run", source, "--", given)


def measure(bench: Bench, box: Sandbox, name: str) -> list[str]:
    source = HERE / "programs" / f"{name}.sno"
    size, tenth = SIZES[name]
    small_seconds, small_mib = growth(box, source, argument(box, name, tenth))
    given = argument(box, name, size)
    seconds, mib = growth(box, source, given)

    native = compile_c(source.with_suffix(".c"), box.folder, *link_flags(source.with_suffix(".c")))
    expected = output_of([native, given])
    commands: list[list[str | Path]] = [
        [bench.programs / "sno", "run", source, "--"],
        [compute.executable(bench, box, source)],
        [native],
        ["node", source.with_suffix(".js")],
    ]
    ours, built, c, node = (
        min(compute.timed(box, command, given, expected) for _ in range(bench.runs)) for command in commands
    )
    cpython = compute.timed(box, [python, source.with_suffix(".py")], given, expected)
    return [
        name,
        *(f"{time:.3f}" for time in (ours, built, c, node, cpython)),
        *(f"{ours / other:.2f}" for other in (c, node, cpython)),
        f"{seconds / small_seconds:.1f}",
        f"{small_mib:.0f}, {mib:.0f}",
    ]


def report(bench: Bench) -> None:
    require("cc", "node")
    with sandbox(bench) as box:
        rows = [measure(bench, box, name) for name in SIZES if name in (bench.only or SIZES)]
    print_table(
        "Everyday jobs, in seconds",
        ["Job", *LANGUAGES, "Synoema / C", "/ Node", "/ CPython", "Times a tenth's", "MiB at a tenth, and in full"],
        rows,
        f"Whole processes, best of {bench.runs} (CPython ran once), with every output equal to C's."
        " Synoema's time includes compiling. The last two columns are of `sno run`.",
    )
