"""Compiling the example rules in a warm daemon, and replaying ten million readings."""

import csv
import json
import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from harness import Bench, BenchError, Shim, output_of, print_table, require, sandbox

EXAMPLES = Path(__file__).resolve().parents[2] / "iot" / "examples"
FROST = EXAMPLES / "home" / "frost_alarm.sno"
FROST_IN_C = "int rule_frost_alarm(long celsius) { if (celsius <= -60) __builtin_trap(); return celsius < 3; }\n"
ROUNDS = 20
ROWS = 10_000_000


def compile_rule(shim: Shim, code: str, is_cached: bool) -> tuple[int, float]:
    """The module's size, and the milliseconds that it took."""
    arguments = {"code": code, "target": "wasm", "arch": "rp2040"}
    reply, elapsed = shim.request("tools/call", {"name": "sno_compile", "arguments": arguments})
    result = json.loads(reply["content"][0]["text"])
    if result.get("status") != "ok" or result["cached"] != is_cached:
        raise BenchError(f"sno_compile gave {result}")
    return result["size_bytes"], elapsed


def milliseconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return (time.perf_counter() - started) * 1000


def report_compiling(bench: Bench, folder: Path) -> None:
    sources = [path.read_text() for path in sorted(EXAMPLES.glob("*/*.sno"))]
    with sandbox(bench) as box, box.shim() as shim:
        sizes = [compile_rule(shim, source, is_cached=False)[0] for source in sources]
        # A new name makes a new text and a new file.
        texts = [source.replace("rule_", f"rule_v{number}_") for number in range(ROUNDS) for source in sources]
        new = [compile_rule(shim, text, is_cached=False)[1] for text in texts]
        cached = [compile_rule(shim, text, is_cached=True)[1] for text in texts]
        pings = [shim.request("ping", {})[1] for _ in texts]
    (folder / "frost.c").write_text(FROST_IN_C)
    command: list[str | Path] = ["cc", "-Os", "-c", folder / "frost.c", "-o", folder / "frost.o"]
    in_c = [milliseconds(lambda: output_of(command)) for _ in range(ROUNDS)]
    rows = (("`sno_compile`, new", new), ("`sno_compile`, cached", cached), ("`ping`", pings), ("`cc -Os -c`", in_c))
    print_table(
        "Compiling a rule, in milliseconds",
        ["Call", "Median", "90th percentile", "Calls"],
        [
            [name, f"{statistics.median(times):.3f}", f"{statistics.quantiles(times, n=10)[-1]:.3f}", str(len(times))]
            for name, times in rows
        ],
        f"The {len(sources)} example rules, to WebAssembly files, through the shim and the daemon. The modules take "
        f"{min(sizes)} to {max(sizes)} bytes, and {statistics.mean(sizes):.1f} on average. "
        "`cc` is a new process that compiles the smallest rule, written in C.",
    )


def replay_in_python(readings: Path) -> None:
    with readings.open(newline="") as source, Path(os.devnull).open("w") as sink:
        rows, out = csv.reader(source), csv.writer(sink)
        out.writerow([*next(rows), "result", "error"])
        for when, celsius in rows:
            out.writerow([when, celsius, int(celsius) < 3, ""] if int(celsius) > -60 else [when, celsius, "", "trap"])


def write_readings(folder: Path, rows: int) -> Path:
    readings = folder / "readings.csv"
    with readings.open("w") as file:
        file.write("time,celsius\n")
        file.writelines(f"{row},{-127 if row % 1000 == 0 else row % 40 - 10}\n" for row in range(rows))
    return readings


def report_replay(bench: Bench, folder: Path) -> None:
    readings = write_readings(folder, ROWS)
    started = time.perf_counter()
    with subprocess.Popen(
        [bench.programs / "sno", "simulate", FROST, "--input", readings, "--plot", folder / "plot.svg"],
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        env={"SNO_HOME": str(folder / "home")},
        text=True,
    ) as process:
        assert process.stderr
        summary = process.stderr.read().strip()
    seconds = time.perf_counter() - started
    if f"{ROWS} rows" not in summary or f"{ROWS // 1000} trapped" not in summary:
        raise BenchError(f"sno simulate gave {summary!r}")
    in_python = milliseconds(lambda: replay_in_python(readings)) / 1000
    print_table(
        "Replaying ten million readings",
        ["Program", "Seconds"],
        [
            ["`sno simulate`, with a plot", f"{seconds:.1f}"],
            ["The same rule in Python, with `csv`", f"{in_python:.1f}"],
        ],
        f"`{summary}`",
    )


def report(bench: Bench) -> None:
    require("cc")
    with tempfile.TemporaryDirectory() as folder:
        report_compiling(bench, Path(folder))
        report_replay(bench, Path(folder))
