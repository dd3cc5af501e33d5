"""The daemon under load over TCP: many open connections, and many cached checks."""

import re
import resource
import socket
import subprocess
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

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
def tcp_daemon(box: Sandbox) -> Iterator[tuple[int, int]]:
    """A daemon on a free loopback port. Gives its process id and the port."""
    with box.start("snod", "serve", "--tcp", "127.0.0.1:0", stderr=subprocess.PIPE) as process:
        assert process.stderr
        try:
            ports = (re.search(rb"mcp:ready mode=tcp .*port=(\d+)", line) for line in process.stderr)
            ready = next(filter(None, ports), None)
            if not ready:
                raise BenchError("the daemon ended before it was listening")
            threading.Thread(target=process.stderr.read, daemon=True).start()
            yield process.pid, int(ready[1])
        finally:
            process.terminate()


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
