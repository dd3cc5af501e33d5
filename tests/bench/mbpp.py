"""`feedback_loop` on the Python solutions of MBPP, each followed by prints of its test calls."""

import ast
import json
import os
import statistics
import subprocess
import sys
import tempfile
from collections import Counter
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from harness import HERE, Bench, BenchError, Shim, print_table, sandbox

ORIGINALS = HERE.parent / "repair" / "originals"
WARM_UP = "def twice(n):\n    return 2 * n\nprint(twice(4))\n"
REASONS_SHOWN = 12

RIGHT = "Right output"
OTHER_OUTPUT = "Checks, with another output"
FAILED_RUN = "Hang or crash"
NOT_REPAIRED = "Not repaired"


@dataclass(frozen=True)
class Task:
    number: int
    program: str
    # What CPython printed, in the form that `compare.py` reads.
    printed: Any


@dataclass
class Attempt:
    task: Task
    verdict: str
    # What was printed, or the message of the error or the difference.
    detail: str
    reply_bytes: int
    milliseconds: float


def through_script(name: str, inputs: list[Any]) -> list[Any]:
    # Otherwise the order of a set of strings changes from run to run.
    env = {**os.environ, "PYTHONHASHSEED": "0"}
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, str(ORIGINALS / name)]
        done = subprocess.run(
            command, input=json.dumps(inputs), capture_output=True, text=True, cwd=folder, env=env, check=False
        )
    if done.returncode != 0:
        raise BenchError(f"{name} exited with {done.returncode}: {done.stderr[-500:]}")
    return list(json.loads(done.stdout))


def print_of(test: str) -> str:
    statement = ast.parse(test).body[0]
    if not isinstance(statement, ast.Assert):
        raise TypeError(f"`{test}` is not an assert")
    claim = statement.test
    call = claim.left if isinstance(claim, ast.Compare) else claim
    return f"print({ast.get_source_segment(test, call)})\n"


def usable_tasks(path: Path) -> list[Task]:
    """The tasks whose program and whose own tests both run in CPython."""
    numbers, programs, tested = [], [], []
    try:
        for row in map(json.loads, filter(str.strip, path.read_text(encoding="utf-8").split("\n"))):
            code = "".join(f"{part}\n" for part in (row["code"], row["test_setup_code"]) if part)
            numbers.append(row["task_id"])
            programs.append(code + "".join(map(print_of, row["test_list"])))
            tested.append(code + "\n".join(row["test_list"]))
    except (OSError, ValueError, KeyError, TypeError, SyntaxError) as error:
        raise BenchError(f"{path} cannot be read as MBPP, with a task in JSON on each line: {error!r}") from error
    results = through_script("run_python.py", programs + tested)
    rows = zip(numbers, programs, results[: len(programs)], results[len(programs) :], strict=True)
    return [Task(number, program, printed) for number, program, printed, tests in rows if None not in (printed, tests)]


def whole_output(ran: Any) -> str:
    """What a run printed, and then the value of `main` if it has one."""
    value = "" if ran["value"] == "()" else f"{ran['value']}\n"
    return f"{ran.get('stdout', '')}{value}"


def attempt(shim: Shim, task: Task) -> Attempt:
    reply, elapsed = shim.request("tools/call", {"name": "feedback_loop", "arguments": {"code": task.program}})
    size = len(json.dumps(reply, separators=(",", ":"), ensure_ascii=False).encode())
    result = reply["structuredContent"]
    if result.get("outcome") == "compile_error":
        return Attempt(task, NOT_REPAIRED, result["message"], size, elapsed)
    if not reply["isError"]:
        reply, _ = shim.request("tools/call", {"name": "run", "arguments": {"code": result["final_code"]}})
        result = reply["structuredContent"]
    if reply["isError"]:
        return Attempt(task, FAILED_RUN, result["message"], size, elapsed)
    return Attempt(task, RIGHT, whole_output(result), size, elapsed)


def compare_outputs(attempts: list[Attempt]) -> None:
    ran = [each for each in attempts if each.verdict == RIGHT]
    differences = through_script("compare.py", [[each.task.printed, each.detail] for each in ran])
    for each, difference in zip(ran, differences, strict=True):
        if difference:
            each.verdict, each.detail = OTHER_OUTPUT, difference


def figures(attempts: list[Attempt]) -> dict[str, str]:
    counts = Counter(each.verdict for each in attempts)
    verdicts = (RIGHT, OTHER_OUTPUT, FAILED_RUN, NOT_REPAIRED)
    cells = {verdict: f"{counts[verdict]} ({counts[verdict] / len(attempts):.1%})" for verdict in verdicts}
    for name, kinds in (("failed", verdicts[2:]), ("successful", verdicts[:2])):
        sizes = [each.reply_bytes for each in attempts if each.verdict in kinds]
        cells[f"Median {name} reply, bytes"] = f"{statistics.median(sizes):,.0f}" if sizes else "none"
    times = sorted(each.milliseconds for each in attempts)
    cells["Median call, ms"] = f"{statistics.median(times):.1f}"
    cells["95th percentile, ms"] = f"{times[len(times) * 95 // 100]:.1f}"
    return cells


def print_failures(attempts: list[Attempt]) -> None:
    reasons = Counter(each.detail for each in attempts if each.verdict == NOT_REPAIRED)
    print_table(
        "The commonest reasons for no repair",
        ["First error", "Programs"],
        [[reason.replace("|", "\\|"), str(count)] for reason, count in reasons.most_common(REASONS_SHOWN)],
        f"Of {len(reasons)} different messages.",
    )
    for each in attempts:
        if each.verdict in (OTHER_OUTPUT, FAILED_RUN):
            print(f"- Task {each.task.number}: {each.detail}")


def report(bench: Bench) -> None:
    if bench.mbpp is None:
        print("\nThe `repair` section is left out, since it needs `--mbpp FILE`.")
        return
    tasks = usable_tasks(bench.mbpp)
    if not tasks:
        raise BenchError(f"{bench.mbpp} holds no task that CPython runs")
    builds = [bench, replace(bench, programs=bench.beside.resolve())] if bench.beside else [bench]
    attempts: list[list[Attempt]] = [[] for _ in builds]
    with ExitStack() as stack:
        shims = [stack.enter_context(stack.enter_context(sandbox(build)).shim()) for build in builds]
        for shim in shims:
            attempt(shim, Task(0, WARM_UP, None))
        for task in tasks:
            for shim, own in zip(shims, attempts, strict=True):
                own.append(attempt(shim, task))
    for own in attempts:
        compare_outputs(own)
    columns = [figures(own) for own in attempts]
    print_table(
        f"Repair of {len(tasks)} programs of MBPP",
        ["", "This build", "The other"][: len(builds) + 1],
        [[name, *(column[name] for column in columns)] for name in columns[0]],
        "One `feedback_loop` call each, through the shim and the daemon. A reply is its whole result, in both forms.",
    )
    print_failures(attempts[0])
