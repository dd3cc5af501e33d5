"""`sno-http` beside Node's `http`: requests a second among idle connections, and fetches side by side."""

import re
import socket
import statistics
import subprocess
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

from harness import HERE, Bench, BenchError, Sandbox, output_of, print_table, require, resident_mib, sandbox

SOURCES = HERE / "servers"
IDLE_CONNECTIONS = 200
BUSY_CONNECTIONS = (1, 32)
SECONDS = 3
FETCHES = 8

Command = Sequence[str | Path]


def ways_to_run(box: Sandbox, name: str) -> dict[str, Command]:
    sno, source, executable = box.programs / "sno", SOURCES / f"{name}.sno", box.folder / name
    output_of([sno, "build", "--native", source, "-o", executable], box.env)
    return {"`sno run`": [sno, "run", source], "Executable": [executable], "Node": ["node", SOURCES / f"{name}.js"]}


@contextmanager
def serving(box: Sandbox, command: Command) -> Iterator[tuple[int, int]]:
    """Gives the server's process id and its port, which is the first line that it prints."""
    with subprocess.Popen(command, stdout=subprocess.PIPE, env=box.env) as process:
        assert process.stdout
        try:
            yield process.pid, int(process.stdout.readline())
        finally:
            process.terminate()


def is_open(connection: socket.socket) -> bool:
    try:
        connection.recv(1, socket.MSG_DONTWAIT)
    except BlockingIOError:
        return True
    return False


def requests_a_second(port: int, busy: int) -> float:
    with ExitStack() as stack:
        idle = [stack.enter_context(socket.create_connection(("127.0.0.1", port))) for _ in range(IDLE_CONNECTIONS)]
        said = output_of(["wrk", "-t1", f"-c{busy}", f"-d{SECONDS}s", f"http://127.0.0.1:{port}/hello?name=Ada"])
        if not all(map(is_open, idle)):
            raise BenchError("the server dropped the idle connections before wrk had finished")
    rate = re.search(r"Requests/sec:\s*([\d.]+)", said)
    if not rate or "Non-2xx" in said or "Socket errors" in said:
        raise BenchError(f"wrk met failures: {said}")
    return float(rate[1])


def seconds_to_fetch(box: Sandbox, command: Command, port: int) -> tuple[float, float]:
    """By the program's own clock, and for its whole process."""
    started = time.perf_counter()
    said = output_of([*command, f"http://127.0.0.1:{port}/slow", str(FETCHES)], box.env)
    elapsed = time.perf_counter() - started
    answered, milliseconds = said.split()
    if answered != str(FETCHES):
        raise BenchError(f"{command[0]} gave {said[:300]!r}, not {FETCHES}")
    return int(milliseconds) / 1000, elapsed


def report(bench: Bench) -> None:
    require("node", "wrk")
    with sandbox(bench) as box:
        output_of([box.programs / "sno", "pkg", "add", "sno-http"], box.env)
        servers = ways_to_run(box, "server")
        rates = []
        for name, command in servers.items():
            with serving(box, command) as (pid, port):
                medians = [
                    statistics.median(requests_a_second(port, busy) for _ in range(bench.runs))
                    for busy in BUSY_CONNECTIONS
                ]
                rates.append([name, *(f"{rate:,.0f}" for rate in medians), f"{resident_mib(pid)[0]:.0f}"])
        times = []
        with serving(box, servers["Executable"]) as (_, port):
            for name, command in ways_to_run(box, "fetches").items():
                first, *later = [seconds_to_fetch(box, command, port) for _ in range(1 + bench.runs)]
                inside, whole = map(statistics.median, zip(*later, strict=True))
                times.append([name, f"{inside:.2f}", f"{first[1]:.2f}", f"{whole:.2f}"])
    print_table(
        f"Requests a second, beside {IDLE_CONNECTIONS} idle connections",
        ["Server", *(f"{busy} busy" for busy in BUSY_CONNECTIONS), "Resident MiB"],
        rates,
        f"`wrk` on the same machine, for {SECONDS} seconds each time. Each server reads a query and answers with text.",
    )
    print_table(
        f"{FETCHES} fetches of half a second each",
        ["Client", "The fetches, s", "First process, s", "Later processes, s"],
        times,
        "From a local server. The first `sno run` also compiles the program to machine code.",
    )
