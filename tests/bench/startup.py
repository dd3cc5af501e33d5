"""How soon a new shim gives its first result, and how much memory the processes keep."""

import statistics
import time

from harness import Bench, Sandbox, print_table, resident_mib, sandbox
from latency import expression, quicksort

WARM_STARTS = 40
COLD_STARTS = 10
# Long enough for the daemon's background warm-up to end.
SETTLING_SECONDS = 2


def first_result_ms(box: Sandbox, number: int) -> float:
    started = time.perf_counter()
    with box.shim() as shim:
        shim.call("eval", *expression(number))
        return (time.perf_counter() - started) * 1000


def summary(name: str, times: list[float]) -> list[str]:
    return [name, f"{statistics.median(times):.1f}", f"{max(times):.1f}", str(len(times))]


def report_start_times(bench: Bench) -> None:
    cold = []
    for number in range(COLD_STARTS):
        with sandbox(bench) as box:
            cold.append(first_result_ms(box, number))
    with sandbox(bench) as box:
        first_result_ms(box, WARM_STARTS)
        time.sleep(SETTLING_SECONDS)
        warm = [first_result_ms(box, number) for number in range(WARM_STARTS)]
    print_table(
        "Shim start to first result, in milliseconds",
        ["Daemon", "Median", "Slowest", "Starts"],
        [summary("warm", warm), summary("not running", cold)],
        "From spawning the shim, through the handshake, to the reply to an `eval`. A cold start has an empty home.",
    )


def report_memory(bench: Bench) -> None:
    with sandbox(bench) as box, box.shim() as shim:
        shim.call("eval", *expression(1))
        shim.call("run", *quicksort("[1 2 3 5 8 9 NUMBER]", 10))
        time.sleep(SETTLING_SECONDS)
        shim_mib, _ = resident_mib(shim.pid)
        daemon_mib, workers_mib = resident_mib(box.daemon_pid())
    sizes = {"shim": shim_mib, "idle daemon": daemon_mib, "its workers": workers_mib}
    print_table(
        "Resident memory, in MiB",
        ["Process", "Resident"],
        [[name, f"{mib:.1f}"] for name, mib in sizes.items()],
        f"{SETTLING_SECONDS} seconds after one `eval` and one `run`.",
    )
