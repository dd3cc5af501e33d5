#!/usr/bin/env python3
"""Keeps one daemon under mixed and hostile load, on loopback, for a bounded time. Needs Linux.

It fails if a request gets a wrong reply or none, or if memory, descriptors, threads or disk keep growing.
"""

import argparse
import os
import random
import signal
import statistics
import sys
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

from harness import RELEASE, Bench, BenchError, Sandbox, print_table, sandbox
from latency import quicksort
from load import daemon_on
from soak_client import ENDLESS, TRANSPORTS, Client

SAMPLES = 15
# Small bounds, so that the caches fill early and hostile programs stay cheap.
SETTINGS = """
[limits]
cache_mib = 32
memory_mib = 64
stack_mib = 64
[logging]
enabled = true
max_file_kib = 256
[rag]
watch = true
"""
# What each figure may grow by from the middle third of the run to the last, beside a quarter of itself.
ALLOWANCES = {"Resident MiB": 16, "Descriptors": 50, "Threads": 30, "Disk MiB": 4}


def measure(pid: int, home: Path) -> list[float]:
    fields = dict(line.split(":", 1) for line in Path(f"/proc/{pid}/status").read_text().splitlines())
    disk = 0
    for path in home.rglob("*"):
        with suppress(FileNotFoundError):
            disk += path.stat().st_size
    resident = int(fields["VmRSS"].split()[0]) / 1024
    return [resident, len(os.listdir(f"/proc/{pid}/fd")), int(fields["Threads"]), disk / 2**20]


def kill_a_worker(daemon: int, chance: random.Random) -> bool:
    """Only a child of the daemon that this script started."""
    workers = []
    for stat in Path("/proc").glob("[0-9]*/stat"):
        with suppress(OSError):
            if int(stat.read_text().rpartition(")")[2].split()[1]) == daemon:
                workers.append(int(stat.parent.name))
    with suppress(IndexError, ProcessLookupError):
        os.kill(chance.choice(workers), signal.SIGKILL)
        return True
    return False


def soak(box: Sandbox, pid: int, ports: dict[str, int], arguments: argparse.Namespace) -> None:
    stop, chance = threading.Event(), random.Random(arguments.seed)
    transports = [TRANSPORTS[number % len(TRANSPORTS)] for number in range(arguments.clients)]
    clients = [Client(box, ports, transport, chance.getrandbits(32)) for transport in transports]
    samples, killed, started = [], 0, time.monotonic()
    with ThreadPoolExecutor(len(clients)) as pool:
        running = [pool.submit(client.act_until, stop) for client in clients]
        try:
            for sample in range(1, SAMPLES + 1):
                while time.monotonic() < started + arguments.seconds * sample / SAMPLES and not stop.wait(1):
                    killed += chance.random() < 0.3 and kill_a_worker(pid, chance)
                samples.append(measure(pid, box.folder / "home"))
        finally:
            stop.set()
        done = sum((future.result() for future in running), Counter[str]())
    note = f"{len(clients)} clients for {arguments.seconds} s, seed {arguments.seed}. Workers killed: {killed}."
    print_table("Actions, each answered rightly", ["Action", "Times"], [[a, f"{n:,}"] for a, n in done.items()], note)
    rows = [[f"{figure:.0f}" for figure in sample] for sample in samples]
    print_table("The daemon", list(ALLOWANCES), rows, "At equal steps of time.")
    third = SAMPLES // 3
    for (name, allowance), figures in zip(ALLOWANCES.items(), zip(*samples, strict=True), strict=True):
        middle, last = statistics.median(figures[third:-third]), statistics.median(figures[-third:])
        if last > 1.25 * middle + allowance:
            raise BenchError(f"{name} did not level off: {middle:.0f} became {last:.0f}")


def report_latency_beside_endless_loops(box: Sandbox) -> None:
    loops = 2 * (os.cpu_count() or 1)
    with box.shim() as shim:
        busy = Client(box, {}, "socket", 0)
        for _ in range(loops):
            busy.start("run", {"code": ENDLESS, "timeout_sec": 60})
        time.sleep(1)
        times: dict[str, list[float]] = {"ping": [], "typecheck": []}
        for number in range(1000):
            time.sleep(0.002)
            times["ping"].append(shim.request("ping", {})[1])
            times["typecheck"].append(shim.call("typecheck", *quicksort("main : List Int", number)))
        busy.close()
    cuts = {name: statistics.quantiles(values, n=100) for name, values in times.items()}
    rows = [[f"`{name}`", f"{cut[49]:.2f}", f"{cut[98]:.2f}"] for name, cut in cuts.items()]
    print_table("Milliseconds on busy cores", ["Call", "Median", "99th percentile"], rows, f"Beside {loops} loops.")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bin", type=Path, default=RELEASE, help="the folder of release programs")
    parser.add_argument("--seconds", type=int, default=900)
    parser.add_argument("--clients", type=int, default=50)
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    try:
        with sandbox(Bench(arguments.bin.resolve(), [], 1, False)) as box:
            (box.folder / "home").mkdir()
            (box.folder / "home/config.toml").write_text(SETTINGS)
            with daemon_on(box, "tcp", "http") as (pid, ports):
                soak(box, pid, ports, arguments)
                report_latency_beside_endless_loops(box)
    except (BenchError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
