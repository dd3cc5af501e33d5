"""Checking, testing and searching a project of many files that import each other."""

import random
import statistics
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from harness import Bench, BenchError, Sandbox, Shim, print_table, sandbox
from scaling import peak_mib

SIZES = (50, 500)
EDITS = 20
FIRST_CALLS = 5
TESTS_IN_A_FILE = 2

# Twelve lines. OTHER is a file that this one imports.
PART = """\
--- The boxes of series PART whose area beats their label.
ShapeTHIS_PART = DotTHIS_PART | BoxTHIS_PART Int Int
areaTHIS_PART DotTHIS_PART = 0
areaTHIS_PART (BoxTHIS_PART w h) = w * h
labelTHIS_PART r = "${r.name}: ${areaTHIS_PART r.shape}"
totalTHIS_PART : List Int -> Int
totalTHIS_PART sides =
  boxes = [BoxTHIS_PART n (n + PART) | n <- sides, n > 0]
  text = labelTHIS_PART {name = "first", shape = DotTHIS_PART}
  big = boxes |> map areaTHIS_PART |> filter (\\a -> a > str_len text)
  ? big == [] -> areaOTHER_PART (BoxOTHER_PART 2 3) : sum big + 0

"""
TESTS = 'test "small" = totalTHIS_0 [1] == 6\ntest "large" = totalTHIS_7 [3 4] == 74\n'


def module(number: int, choose: random.Random) -> str:
    """About 100 lines that import the file before, and up to two other earlier ones."""
    imports = sorted({number - 1, *choose.choices(range(number), k=2)}) if number else []
    parts = (PART.replace("PART", str(part)).replace("OTHER", str(choose.choice(imports or [0]))) for part in range(8))
    text = "".join(f'import "m{other}.sno"\n' for other in imports) + "".join(parts) + TESTS
    return text.replace("THIS", str(number))


@contextmanager
def project(bench: Bench, files: int) -> Iterator[tuple[Sandbox, Shim]]:
    """A new daemon that has answered one call, and has not looked at the project."""
    with sandbox(bench) as box:
        choose = random.Random(1)
        for number in range(files):
            (box.project / f"m{number}.sno").write_text(module(number, choose))
        with box.shim() as shim:
            shim.call("eval", "1", "1 : Int")
            call(shim, "search_corpus", query="sort a list")
            time.sleep(0.5)
            yield box, shim


def call(shim: Shim, tool: str, **arguments: object) -> tuple[Any, float]:
    result, elapsed = shim.request("tools/call", {"name": tool, "arguments": arguments})
    if result["isError"]:
        raise BenchError(f"{tool} failed: {result['content'][0]['text'][:300]}")
    return result["structuredContent"], elapsed


def test_all(shim: Shim, files: int) -> float:
    report, elapsed = call(shim, "sno_test")
    if report["passed"] != TESTS_IN_A_FILE * files:
        raise BenchError(f"sno_test gave {str(report)[:300]}")
    return elapsed


def search(shim: Shim, files: int) -> float:
    name = f"label{files - 1}_3"
    found, elapsed = call(shim, "search_unified", query=name, scopes=["sno"])
    if f"{name} : {{" not in str(found["hits"]):
        raise BenchError(f"search gave no type for {name}: {str(found)[:300]}")
    return elapsed


def check_top(shim: Shim, files: int) -> float:
    report, elapsed = call(shim, "sno_check", source_path=f"m{files - 1}.sno")
    if not report["valid"]:
        raise BenchError(f"sno_check gave {str(report)[:300]}")
    return elapsed


def edit_function(file: Path, number: int) -> None:
    before, _, after = file.read_text().partition("sum big + ")
    file.write_text(f"{before}sum big + {number} * {after}")


def add_comment(file: Path, number: int) -> None:
    file.write_text(f"-- Note {number}.\n{file.read_text()}")


def column(bench: Bench, files: int) -> list[str]:
    cells = []
    for first_call in (test_all, search, check_top):
        runs = []
        for _ in range(FIRST_CALLS):
            with project(bench, files) as (box, shim):
                runs.append((first_call(shim, files), peak_mib(box.daemon_pid())))
        cells.append(f"{statistics.median(ms for ms, _ in runs):.0f} ms, {max(mib for _, mib in runs):.0f} MiB")
    with project(bench, files) as (box, shim):
        search(shim, files)
        check_top(shim, files)
        for edit, edited, timed in (
            (edit_function, files - 1, check_top),
            (edit_function, 0, check_top),
            (add_comment, 0, search),
        ):
            timed(shim, files)
            times = []
            for number in range(EDITS):
                edit(box.project / f"m{edited}.sno", number)
                times.append(timed(shim, files))
            cells.append(f"{statistics.median(times):.1f} ms")
    return cells


def report(bench: Bench) -> None:
    names = (
        "First `sno_test` of all files",
        "First search",
        "First `sno_check` of the top file",
        "`sno_check` of the top file, after an edit inside one of its functions",
        "The same, after an edit inside a function of the base file",
        "Search after a comment in the base file",
    )
    columns = [column(bench, files) for files in SIZES]
    print_table(
        "Projects of 100-line files",
        ["Call", *(f"{files} files" for files in SIZES)],
        list(zip(names, *columns, strict=True)),
        f"Medians of {FIRST_CALLS} new daemons, with the highest peak of memory, and of {EDITS} edits.",
    )
