"""Each kind of work at a size and at ten times that size. Needs Linux."""

import os
import shutil
import statistics
import subprocess
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import compute
import latency
import project
import rules
import schemas
from harness import HERE, Bench, BenchError, Sandbox, frame, print_table, sandbox
from load import tcp_daemon

# Does the work at a multiple of its size, and gives the seconds and the most MiB that it took.
Work = Callable[[Sandbox, int], tuple[float, float]]

# The compute programs repeat their work on data of one size. In these the data grows.
GROWING = {
    "A list of 500,000": "main = [1..SIZE * 500000] |> map (\\n -> n * 3) |> reverse |> filter even |> length",
    "Sorting 100,000": "main = length (sort [n * 48271 % 2147483647 | n <- [1..SIZE * 100000]])",
    "A map of 100,000": "main = map_size (foldl (\\m n -> map_insert (n * 48271 % 2147483647) n m) map_empty "
    "[1..SIZE * 100000])",
    "500,000 appends to a string": 'main = str_len (foldl (\\text n -> text ++ "${n},") "" [1..SIZE * 500000])',
}


def sno(box: Sandbox, *arguments: str | Path) -> tuple[float, float]:
    started = time.perf_counter()
    command = [box.programs / "sno", *arguments]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, env=box.env) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        raise BenchError(f"`sno {' '.join(map(str, arguments))}` failed")
    return time.perf_counter() - started, usage.ru_maxrss / 1024


def peak_mib(pid: int) -> float:
    return int(Path(f"/proc/{pid}/status").read_text().partition("VmHWM:")[2].split()[0]) / 1024


def source_file(box: Sandbox, text: str) -> Path:
    path = box.project / "main.sno"
    path.write_text(text)
    return path


def computing(name: str, box: Sandbox, factor: int) -> tuple[float, float]:
    return sno(box, "run", HERE / "programs" / f"{name}.sno", "--", str(compute.SIZES[name] * factor))


def growing(text: str, box: Sandbox, factor: int) -> tuple[float, float]:
    return sno(box, "run", source_file(box, text.replace("SIZE", str(factor))))


def checking(box: Sandbox, factor: int) -> tuple[float, float]:
    with box.shim() as shim:
        times = [shim.call("typecheck", *latency.long_program(1000 * factor, number)) for number in range(9)]
        return statistics.median(times) / 1000, peak_mib(box.daemon_pid())


def compiling(box: Sandbox, factor: int) -> tuple[float, float]:
    return sno(box, "jit", source_file(box, latency.long_program(1000 * factor, 1)[0]))


def compiling_rules(box: Sandbox, factor: int) -> tuple[float, float]:
    text = "".join(rules.FROST.read_text().replace("rule_", f"rule_v{number}_") for number in range(300 * factor))
    return sno(box, "wasm", source_file(box, text), "-o", box.folder / "rules.wasm")


def replaying(box: Sandbox, factor: int) -> tuple[float, float]:
    readings = rules.write_readings(box.folder, 500_000 * factor)
    return sno(box, "simulate", rules.FROST, "--input", readings, "--plot", box.folder / "plot.svg")


def validating(box: Sandbox, factor: int) -> tuple[float, float]:
    folder, asset = schemas.example_scene(schemas.ASSET_BYTES * factor)
    box.env["SYN_SCHEMAS_DIR"] = str(folder)
    with tcp_daemon(box) as (pid, port):
        return schemas.round_trips(port, frame("validate_asset", {"asset": asset}))[0] / 1000, peak_mib(pid)


def searching_code(box: Sandbox, factor: int) -> tuple[float, float]:
    for number in range(factor):
        shutil.copytree(HERE.parents[1] / "lang", box.project / f"copy{number}")
    row = ("", "search_code", {"query": "Checked"}, "pub struct Checked", project.RUST_FILE)
    with box.shim() as shim:
        return statistics.median(project.timed(shim, row) for _ in range(21)) / 1000, peak_mib(box.daemon_pid())


WORK: dict[str, Work] = {
    **{name: partial(computing, name) for name in compute.SIZES},
    **{name: partial(growing, text) for name, text in GROWING.items()},
    "`typecheck`, 1,000 lines": checking,
    "`sno jit`, 1,000 lines": compiling,
    "`sno wasm`, 300 rules": compiling_rules,
    "`sno simulate`, 500,000 rows": replaying,
    "`validate_asset`, 11 KB": validating,
    "`search_code` in `lang/`": searching_code,
}


def measure(bench: Bench, work: Work, factor: int) -> tuple[float, float]:
    with sandbox(bench) as box:
        return work(box, factor)


def report(bench: Bench) -> None:
    rows = []
    for name, work in WORK.items():
        (seconds, mib), (more_seconds, more_mib) = (measure(bench, work, factor) for factor in (1, 10))
        rows.append([name, f"{more_seconds / seconds:.1f}", f"{mib:.0f}", f"{more_mib:.0f}"])
    print_table(
        "Ten times the size",
        ["Work, at its first size", "Times as long", "MiB", "MiB at ten times"],
        rows,
        "One run each, or the median of a call. Memory is the peak of the process, or of the daemon.",
    )
