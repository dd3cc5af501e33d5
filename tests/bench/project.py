"""The `dev` tools on a copy of this repository, warm and just after an edit."""

import shutil
import statistics
import time
from collections.abc import Mapping
from pathlib import Path

from harness import HERE, Bench, BenchError, Shim, output_of, print_table, require, resident_mib, sandbox

SAMPLES = 100
RUST_FILE = "base/diagnostics/src/source.rs"
SYNOEMA_FILE = "lang/packages/bundled/sno-csv/lib.sno"

# A name, a tool, its arguments, text that its reply must hold, and the file to edit.
Row = tuple[str, str, Mapping[str, object], str, str]
ROWS: tuple[Row, ...] = (
    ("", "project_overview", {}, "sno-syntax", RUST_FILE),
    ("", "crate_info", {"crate_name": "sno-syntax"}, "pub fn parse", RUST_FILE),
    (", Rust", "file_summary", {"file": RUST_FILE}, "SourceFile", RUST_FILE),
    (", Synoema", "file_summary", {"file": SYNOEMA_FILE}, "csv_parse : String", SYNOEMA_FILE),
    (", a name", "search_code", {"query": "SourceFile"}, "pub struct SourceFile", RUST_FILE),
    (", five words", "search_code", {"query": "the line of a byte"}, "Found in", RUST_FILE),
    ("", "get_context_for_edit", {"file": RUST_FILE, "line": 110}, "\n110:", RUST_FILE),
    ("", "doc_query", {"file": SYNOEMA_FILE}, "example:", SYNOEMA_FILE),
    ("", "recipe", {"task": "add_operator"}, "lang/syntax/src/", RUST_FILE),
)


def timed(shim: Shim, row: Row) -> float:
    _, tool, arguments, expected, _ = row
    result, elapsed = shim.request("tools/call", {"name": tool, "arguments": arguments})
    text = result["content"][0]["text"]
    if expected not in text:
        raise BenchError(f"{tool} gave {text[:300]!r}, which lacks {expected!r}")
    return elapsed


def measure(shim: Shim, row: Row, project: Path) -> list[str]:
    warm = [timed(shim, row) for _ in range(SAMPLES + 1)][1:]
    file = project / row[4]
    original, edited = file.read_text(), []
    for number in range(SAMPLES):
        file.write_text(f"{original}{'//' if file.suffix == '.rs' else '--'} {row[1]} {number}\n")
        edited.append(timed(shim, row))
    file.write_text(original)
    times = (statistics.median(warm), statistics.quantiles(warm, n=10)[-1], statistics.median(edited))
    return [f"`{row[1]}`{row[0]}", *(f"{each:.2f}" for each in times)]


def git_grep_ms(project: Path) -> float:
    def once() -> float:
        started = time.perf_counter()
        output_of(["git", "-C", project, "grep", "--no-index", "-inF", "SourceFile"])
        return (time.perf_counter() - started) * 1000

    return statistics.median(once() for _ in range(20))


def report(bench: Bench) -> None:
    require("git")
    repository = HERE.parents[1]
    with sandbox(bench) as box:
        for name in output_of(["git", "-C", repository, "ls-files", "-z"]).strip("\0").split("\0"):
            (box.project / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(repository / name, box.project / name)
        with box.shim() as shim:
            shim.call("eval", "1", "1 : Int")
            before = resident_mib(box.daemon_pid())[0]
            first = timed(shim, ROWS[0])
            rows = [measure(shim, row, box.project) for row in ROWS]
            grown = resident_mib(box.daemon_pid())[0] - before
        rows.append(["`git grep` for that name, as a process", f"{git_grep_ms(box.project):.2f}", "", ""])
    print_table(
        "The `dev` tools on this repository, in milliseconds",
        ["Call", "Warm, median", "Warm, 90th percentile", "After an edit, median"],
        rows,
        f"Through the shim and the daemon, {SAMPLES} calls each. The first call, which reads and parses the project "
        f"and loads the tokenizer, took {first:.0f} ms. The daemon grew by {grown:.0f} MiB.",
    )
