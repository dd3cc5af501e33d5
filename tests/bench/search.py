"""Indexing, searching and auto-injection, beside semble on the same files and model."""

import json
import os
import re
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import search_corpus
from harness import HERE, Bench, BenchError, Sandbox, Shim, output_of, print_table, resident_mib, sandbox

QUERIES = 300
PEER_QUERIES = 40
EXACT_UP_TO = 20_000
PATIENCE_SECONDS = 900
FAILED_CHECKS = 500


def models() -> Path:
    folder = Path(os.environ.get("SNO_TEST_TOOLS", search_corpus.CHECKOUT / "target/tools")) / "embedders"
    try:
        output_of([sys.executable, search_corpus.CHECKOUT / "tests/e2e/search/models.py", "make", folder])
        output_of([sys.executable, "-c", "import semble"])
    except BenchError as error:
        raise BenchError(f"{error}\nThis section needs the tests' Python packages: `. tests/tools.sh`") from error
    return folder


def run(box: Sandbox, command: Sequence[str | Path], lines: Sequence[str] = (), **variables: str) -> str:
    given, env = "\n".join(lines), box.env | variables
    done = subprocess.run(command, input=given, capture_output=True, text=True, cwd=box.project, env=env, check=False)
    if done.returncode != 0:
        raise BenchError(f"{command} exited with {done.returncode}: {done.stderr[-500:]}")
    return done.stdout


def sno(box: Sandbox, *arguments: str | Path, lines: Sequence[str] = ()) -> str:
    return run(box, [box.programs / "sno", *arguments], lines)


def search(shim: Shim, query: str) -> float:
    result, elapsed = shim.request("tools/call", {"name": "search_unified", "arguments": {"query": query}})
    found = result["structuredContent"]
    if found.get("mode") != "hybrid" or len(found["hits"]) != 5:
        raise BenchError(f"the search for {query!r} gave {str(found)[:300]}")
    return elapsed


def wait_for_graph(box: Sandbox) -> None:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while "rag:graph_ready" not in (box.folder / "home/run/snod.log").read_text():
        if time.monotonic() > deadline:
            raise BenchError("the daemon built no graph")
        time.sleep(0.5)


def call_times(box: Sandbox, has_graph: bool) -> list[str]:
    """Without the watcher, then with it, and the daemon's memory."""
    medians = []
    for watch in ("false", "true"):
        box.env["SNO_RAG_WATCH"] = watch
        with box.shim() as shim:
            search(shim, "load the index")
            if has_graph:
                wait_for_graph(box)
            time.sleep(1)
            medians.append(statistics.median(search(shim, query) for query in search_corpus.queries(QUERIES)))
    mib, _ = resident_mib(box.daemon_pid())
    box.stop_daemon()
    return [f"{medians[1]:.2f}", f"{medians[0]:.2f}", f"{mib:.0f}"]


def graph_recall(box: Sandbox) -> str:
    def nearest(*flags: str) -> list[set[tuple[str, int]]]:
        arguments = ("rag", "search", "--json", "--scope", "docs", "--mode", "vector", "-k", "10", *flags, "-")
        answers = sno(box, *arguments, lines=search_corpus.queries(QUERIES)).splitlines()
        return [{(hit["source"], hit["line"]) for hit in json.loads(answer)["hits"]} for answer in answers]

    pairs = zip(nearest(), nearest("--graph"), strict=True)
    return f"{statistics.mean(len(exact & found) / len(exact) for exact, found in pairs):.3f}"


def peer(box: Sandbox, model: Path, files: int) -> list[str]:
    """The better of semble's own process alone, and of one worker for each core."""
    command = [sys.executable, str(HERE / "search_peer.py"), str(box.project), str(model)]
    lines = search_corpus.queries(PEER_QUERIES)
    runs = [json.loads(run(box, command, lines, SEMBLE_INDEX_WORKERS=str(count))) for count in (0, os.cpu_count())]
    if runs[0]["files"] != files:
        raise BenchError(f"semble indexed {runs[0]['files']} files, not {files}")
    search_ms = min(statistics.median(one["times"]) for one in runs)
    return [f"{min(one['seconds'] for one in runs):.2f}", f"{search_ms:.2f}"]


def project_row(bench: Bench, name: str, model: Path, write: Callable[[Path], None]) -> list[str]:
    with sandbox(bench) as box:
        write(box.project)
        sno(box, "rag", "install", "--model", model)
        started = time.perf_counter()
        chunks, files = map(int, re.findall(r"\d+", sno(box, "build-index"))[:2])
        seconds = time.perf_counter() - started
        has_graph = chunks > EXACT_UP_TO
        watched, unwatched, mib = call_times(box, has_graph)
        recall = graph_recall(box) if has_graph else "exact"
        peer_seconds, peer_ms = peer(box, model, files) if model.name == "static" else ["", ""]
    return [name, f"{chunks:,}", f"{seconds:.2f}", peer_seconds, watched, unwatched, peer_ms, recall, mib]


def failed_check_ms(box: Sandbox, injects: bool) -> float:
    (box.folder / "home/config.toml").write_text(f"[rag.auto_inject]\nenabled = {str(injects).lower()}\n")
    times = []
    with box.shim() as shim:
        for number in range(FAILED_CHECKS):
            arguments = {"code": f"main = lenght{number} [1 2]"}
            result, elapsed = shim.request("tools/call", {"name": "typecheck", "arguments": arguments})
            if ("retrieval_context" in result["structuredContent"]) != injects:
                raise BenchError(f"typecheck gave {str(result)[:300]}")
            times.append(elapsed)
    box.stop_daemon()
    return statistics.median(times)


def injection_row(bench: Bench, model: Path) -> list[str]:
    with sandbox(bench) as box:
        sno(box, "rag", "install", "--model", model)
        plain, injected = failed_check_ms(box, False), failed_check_ms(box, True)
    return [model.name, f"{plain:.2f}", f"{injected:.2f}", f"{injected - plain:.2f}"]


def report(bench: Bench) -> None:
    static, minilm = (models() / name for name in ("static", "minilm"))
    markdown = search_corpus.write_markdown
    projects = [
        ("static, Markdown", static, partial(markdown, chunks=13_000)),
        ("static, `.sno`", static, partial(search_corpus.write_programs, copies=15)),
        ("static, Markdown", static, partial(markdown, chunks=130_000)),
        ("MiniLM, Markdown", minilm, partial(markdown, chunks=13_000 if bench.full else 1_300)),
    ]
    header = ["Model and files", "Chunks", "Indexing, s", "semble, s", "Call, ms", "Unwatched, ms", "semble, ms"]
    print_table(
        "Search",
        [*header, "Recall@10", "Daemon, MiB"],
        [project_row(bench, *project) for project in projects],
        "Indexing is a whole `sno build-index`, from nothing to a saved index. A call is the median `search_unified` "
        "through the shim, with the watcher on and off. semble is timed inside Python, without its imports, saving or "
        "MCP, and runs static models only. Recall is the HNSW graph's, against an exact scan.",
    )
    print_table(
        "Auto-injection, in milliseconds",
        ["Model", "Failed `typecheck`", "With injection", "Added"],
        [injection_row(bench, model) for model in (static, minilm)],
        f"Medians of {FAILED_CHECKS} calls through the shim, with the default scopes.",
    )
