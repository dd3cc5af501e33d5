"""What the sections share: a private home for the daemon, an MCP client, and tables."""

import json
import os
import shutil
import subprocess
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
RELEASE = HERE.parents[1] / "target" / "release"
HANDSHAKE = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "bench", "version": "1"}}
PACKAGES = {"cc": "gcc", "git": "git", "node": "nodejs", "luajit": "luajit", "ps": "procps", "wrk": "wrk"}


class BenchError(Exception):
    """A tool is missing, or something gave a wrong answer, so that its time would mean nothing."""


@dataclass(frozen=True)
class Bench:
    """The command line's choices."""

    programs: Path
    only: list[str]
    runs: int
    full: bool
    beside: Path | None = None
    mbpp: Path | None = None


class Shim:
    """An MCP client on the standard streams of `synoema-mcp`."""

    def __init__(self, process: "subprocess.Popen[bytes]") -> None:
        assert process.stdin and process.stdout
        self.pid = process.pid
        self.input = process.stdin
        self.output = process.stdout
        self.request("initialize", HANDSHAKE)
        self.input.write(b'{"jsonrpc":"2.0","method":"notifications/initialized"}\n')

    def request(self, method: str, params: object) -> tuple[Any, float]:
        """The result, and the milliseconds from writing the request to reading its reply."""
        line = frame(method, params)
        started = time.perf_counter()
        self.input.write(line)
        self.input.flush()
        reply = self.output.readline()
        elapsed = time.perf_counter() - started
        message = json.loads(reply or "{}")
        if "result" not in message:
            raise BenchError(f"{method} was answered with {reply[:300]!r}")
        return message["result"], elapsed * 1000

    def call(self, tool: str, code: str, expected: str) -> float:
        """The milliseconds that a tool took to give the expected text."""
        result, elapsed = self.request("tools/call", {"name": tool, "arguments": {"code": code}})
        text = result["content"][0]["text"]
        if text.strip() != expected:
            raise BenchError(f"{tool} gave {text[:300]!r}, not {expected!r}")
        return elapsed


class Sandbox:
    """A temporary SNO_HOME and project, so that the user's own daemon is left alone."""

    def __init__(self, programs: Path, folder: Path) -> None:
        self.programs = programs
        self.folder = folder
        self.project = folder / "project"
        self.project.mkdir()
        self.env = {"PATH": os.environ["PATH"], "HOME": str(folder), "SNO_HOME": str(folder / "home")}

    def start(self, name: str, *arguments: str, stderr: int | None = None) -> "subprocess.Popen[bytes]":
        command = [str(self.programs / name), *arguments]
        pipe = subprocess.PIPE
        return subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=stderr, cwd=self.project, env=self.env)

    @contextmanager
    def shim(self) -> Iterator[Shim]:
        with self.start("synoema-mcp", stderr=subprocess.DEVNULL) as process:
            yield Shim(process)

    def daemon_pid(self) -> int:
        return int((self.folder / "home/run/snod.ready").read_text().split()[0])

    def stop_daemon(self) -> None:
        with self.start("snod", "stop", stderr=subprocess.DEVNULL) as process:
            process.communicate()


@contextmanager
def sandbox(bench: Bench) -> Iterator[Sandbox]:
    with tempfile.TemporaryDirectory(prefix="sno-bench-") as folder:
        box = Sandbox(bench.programs, Path(folder))
        try:
            yield box
        finally:
            box.stop_daemon()


def frame(method: str, params: object) -> bytes:
    return json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}).encode() + b"\n"


def require(*tools: str) -> None:
    if missing := [tool for tool in tools if not shutil.which(tool)]:
        packages = " ".join(PACKAGES[tool] for tool in missing)
        raise BenchError(f"this section needs {', '.join(missing)}: `apt-get install {packages}`, or use Homebrew")


def output_of(command: Sequence[str | Path], env: dict[str, str] | None = None) -> str:
    done = subprocess.run(command, capture_output=True, text=True, env=env, check=False)
    if done.returncode != 0:
        raise BenchError(f"`{' '.join(map(str, command))}` exited with {done.returncode}: {done.stderr[:500]}")
    return done.stdout.strip()


def compile_c(source: Path, folder: Path, *flags: str) -> Path:
    program = folder / source.stem
    output_of(["cc", "-O2", "-o", program, source, *flags])
    return program


def resident_mib(pid: int) -> tuple[float, float]:
    """The resident memory of a process, and of its children together."""
    require("ps")
    rows = [[int(cell) for cell in line.split()] for line in output_of(["ps", "-Ao", "pid=,ppid=,rss="]).splitlines()]
    own = sum(kib for process, _, kib in rows if process == pid)
    children = sum(kib for _, parent, kib in rows if parent == pid)
    return own / 1024, children / 1024


def print_table(title: str, header: Sequence[str], rows: Sequence[Sequence[str]], note: str) -> None:
    print(f"\n### {title}\n")
    for row in (header, ["---"] + ["---:"] * (len(header) - 1), *rows):
        print(f"| {' | '.join(row)} |")
    print(f"\n{note}", flush=True)
