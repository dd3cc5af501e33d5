"""The daemon under load over TCP: many open connections, and many cached checks."""

import re
import resource
import socket
import subprocess
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from itertools import islice

from harness import (
    HERE,
    Bench,
    BenchError,
    Sandbox,
    compile_c,
    frame,
    output_of,
    print_table,
    require,
    resident_mib,
    sandbox,
)
from latency import quicksort

OPEN_CONNECTIONS = 1000
SECONDS = 3
# Connections, and the calls that each keeps in flight.
SHAPES = ((1, 1), (16, 1), (OPEN_CONNECTIONS, 1), (4, 16))

CODE, EXPECTED = quicksort("main : List Int", 4)
REQUEST = frame("tools/call", {"name": "typecheck", "arguments": {"code": CODE}})


@contextmanager
def daemon_on(box: Sandbox, *modes: str) -> Iterator[tuple[int, dict[str, int]]]:
    """A daemon with a free loopback port for each of `tcp` and `http`. Gives its process id and the ports."""
    listeners = [word for mode in modes for word in (f"--{mode}", "0")]
    with box.start("snod", "serve", "--root", ".", *listeners, stderr=subprocess.PIPE) as process:
        assert process.stderr
        try:
            found = (re.search(rb"mcp:ready mode=(\w+) .*port=(\d+)", line) for line in process.stderr)
            ports = {ready[1].decode(): int(ready[2]) for ready in islice(filter(None, found), len(modes))}
            if len(ports) < len(modes):
                raise BenchError("the daemon ended before it was listening")
            threading.Thread(target=process.stderr.read, daemon=True).start()
            yield process.pid, ports
        finally:
            process.terminate()


@contextmanager
def tcp_daemon(box: Sandbox) -> Iterator[tuple[int, int]]:
    with daemon_on(box, "tcp") as (pid, ports):
        yield pid, ports["tcp"]


def memory_with_connections(pid: int, port: int, count: int) -> float:
    with ExitStack() as stack:
        for _ in range(count):
            connection = stack.enter_context(socket.create_connection(("127.0.0.1", port)))
            connection.sendall(REQUEST)
            with connection.makefile("rb") as replies:
                reply = replies.readline()
            if EXPECTED.encode() not in reply:
                raise BenchError(f"a check over TCP was answered with {reply[:300]!r}")
        return sum(resident_mib(pid))


def report(bench: Bench) -> None:
    require("cc")
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, 2 * OPEN_CONNECTIONS), hard))
    with sandbox(bench) as box, tcp_daemon(box) as (pid, port):
        memory = [[f"{n:,}", f"{memory_with_connections(pid, port, n):.1f}"] for n in (1, OPEN_CONNECTIONS)]
        generator = compile_c(HERE / "load_generator.c", box.folder)
        rates = []
        for connections, depth in SHAPES:
            numbers = [str(number) for number in (port, connections, depth, SECONDS)]
            rate, busy = map(float, output_of([generator, *numbers, REQUEST.decode(), EXPECTED]).split())
            rates.append([f"{connections:,}", str(depth), f"{rate:,.0f}", f"{busy:.0%}"])
    print_table(
        "Open connections",
        ["Connections", "Resident MiB"],
        memory,
        "The daemon and its workers, once each TCP connection has made one call.",
    )
    print_table(
        "Cached `typecheck` calls over TCP",
        ["Connections", "In flight on each", "Calls a second", "Generator's share of a core"],
        rates,
        f"{SECONDS} seconds each. The load generator runs on the same machine, and checks every reply.",
    )
