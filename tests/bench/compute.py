"""Compute programs, each beside the same algorithm in C, Node, LuaJIT and CPython."""

import platform
import shutil
import statistics
import sys
import time
from collections.abc import Sequence
from pathlib import Path

from harness import HERE, Bench, BenchError, Sandbox, compile_c, output_of, print_table, require, sandbox

# The work of each program grows in proportion to its size.
SIZES = {
    "calls": 1200,
    "integers": 1_200_000,
    "floats": 1000,
    "trees": 500,
    "lists": 14_000,
    "strings": 8000,
    "maps": 100,
    "closures": 3000,
    "sorting": 400,
    "records": 22_000,
}
LANGUAGES = ("Synoema", "Executable", "C", "Node", "LuaJIT", "CPython")
CPYTHON_FRACTION = 20


def timed(box: Sandbox, command: Sequence[str | Path], size: int | str, expected: str) -> float:
    # Without stored machine code, every run of ours includes compiling.
    shutil.rmtree(box.env["SNO_HOME"], ignore_errors=True)
    started = time.perf_counter()
    output = output_of([*command, str(size)], box.env)
    elapsed = time.perf_counter() - started
    if output != expected:
        raise BenchError(f"`{' '.join(map(str, command))} {size}` printed {output[:100]}, but C printed {expected}")
    return elapsed


def cpython_seconds(bench: Bench, box: Sandbox, source: Path, native: Path, size: int) -> float:
    """Measured on a fraction of the size and scaled up, apart from the interpreter's start."""
    fraction = 1 if bench.full else CPYTHON_FRACTION
    command = [sys.executable, str(source)]
    start = timed(box, command, 0, "0")
    part = timed(box, command, size // fraction, output_of([native, str(size // fraction)]))
    return start + (part - start) * fraction


def executable(bench: Bench, box: Sandbox, source: Path) -> Path:
    built = box.folder / f"{source.stem}-sno"
    output_of([bench.programs / "sno", "build", "--native", source, "-o", built], box.env)
    return built


def measure(bench: Bench, box: Sandbox, name: str) -> list[float]:
    source, size = HERE / "programs" / name, SIZES[name]
    # Fused multiply-add would round differently from the other languages.
    native = compile_c(source.with_suffix(".c"), box.folder, "-ffp-contract=off")
    expected = output_of([native, str(size)])
    commands: list[list[str | Path]] = [
        [bench.programs / "sno", "run", source.with_suffix(".sno"), "--"],
        [executable(bench, box, source.with_suffix(".sno"))],
        [native],
        ["node", source.with_suffix(".js")],
        ["luajit", source.with_suffix(".lua")],
    ]
    best = [min(timed(box, command, size, expected) for _ in range(bench.runs)) for command in commands]
    return [*best, cpython_seconds(bench, box, source.with_suffix(".py"), native, size)]


def row(name: str, seconds: Sequence[float]) -> list[str]:
    ours, built, c, node, *_ = seconds
    ratios = (ours / c, ours / node, built / c)
    return [name, *(f"{time:.3f}" for time in seconds), *(f"{ratio:.2f}" for ratio in ratios)]


def versions() -> str:
    c = output_of(["cc", "--version"]).splitlines()[0]
    luajit = " ".join(output_of(["luajit", "-v"]).split()[:2])
    return f"{c} with `-O2`, Node {output_of(['node', '--version'])}, {luajit}, CPython {platform.python_version()}"


def report(bench: Bench) -> None:
    require("cc", "node", "luajit")
    with sandbox(bench) as box:
        times = {name: measure(bench, box, name) for name in SIZES if name in (bench.only or SIZES)}
    means = [statistics.geometric_mean(column) for column in zip(*times.values(), strict=True)]
    scaled = "" if bench.full else f" CPython ran once at 1/{CPYTHON_FRACTION} of the size, and its time is scaled up."
    print_table(
        "Compute, in seconds",
        ["Program", *LANGUAGES, "Synoema / C", "Synoema / Node", "Executable / C"],
        [*(row(name, seconds) for name, seconds in times.items()), row("**geometric mean**", means)],
        f"Whole processes, best of {bench.runs}, with every output equal to C's. Synoema's time includes compiling,"
        f" and that of the executable from `sno build --native` does not.{scaled} {versions()}.",
    )
