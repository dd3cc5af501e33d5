#!/usr/bin/env python3
"""Measures snod, and prints the results as Markdown tables."""

import argparse
import os
import platform
import sys
from collections.abc import Callable
from pathlib import Path

import compute
import definitions
import jobs
import latency
import load
import lsp
import mbpp
import modules
import parallel
import project
import rules
import scaling
import schemas
import search
import serving
import startup
import stopping
from harness import RELEASE, Bench, BenchError

SECTIONS: dict[str, Callable[[Bench], None]] = {
    "latency": latency.report,
    "start": startup.report_start_times,
    "memory": startup.report_memory,
    "load": load.report,
    "repair": mbpp.report,
    "schemas": schemas.report,
    "modules": modules.report,
    "lsp": lsp.report,
    "project": project.report,
    "search": search.report,
    "definitions": definitions.report,
    "rules": rules.report,
    "compute": compute.report,
    "jobs": jobs.report,
    "parallel": parallel.report,
    "serving": serving.report,
    "scaling": scaling.report,
    "stopping": stopping.report,
}
PROGRAMS = ("sno", "snod", "synoema-mcp")


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="*", help=f"any of {', '.join(SECTIONS)} (default: all)")
    parser.add_argument("--bin", type=Path, default=RELEASE, help="the folder of release programs")
    parser.add_argument("--beside", type=Path, help="for `latency`, `repair` and `definitions`: another build")
    parser.add_argument("--mbpp", type=Path, help="for `repair`: a .jsonl file of MBPP tasks")
    parser.add_argument("--only", action="append", default=[], help="a program or job to run alone; may be repeated")
    parser.add_argument("--runs", type=int, default=2, help="runs of each compute program, of which the best counts")
    parser.add_argument("--full", action="store_true", help="give CPython and MiniLM the full size too; takes minutes")
    arguments = parser.parse_args()
    programs = [*compute.SIZES, *jobs.SIZES]
    for kind, given, known in (("section", arguments.sections, list(SECTIONS)), ("program", arguments.only, programs)):
        for name in set(given) - set(known):
            parser.error(f"no {kind} is called {name}; choose from {', '.join(known)}")
    if arguments.runs < 1:
        parser.error("--runs must be at least 1")
    if "repair" in arguments.sections and not arguments.mbpp:
        parser.error("the `repair` section needs `--mbpp FILE`, a .jsonl file of MBPP tasks")
    for name in PROGRAMS:
        if not (arguments.bin / name).is_file():
            parser.error(f"{arguments.bin / name} is missing; run `cargo build --release`, or pass --bin")
    return arguments


def processor() -> str:
    cpuinfo = Path("/proc/cpuinfo")
    lines = cpuinfo.read_text().splitlines() if cpuinfo.exists() else []
    names = (line.partition(":")[2].strip() for line in lines if line.startswith("model name"))
    return next(names, platform.machine())


def main() -> int:
    arguments = parse_arguments()
    bench = Bench(
        arguments.bin.resolve(), arguments.only, arguments.runs, arguments.full, arguments.beside, arguments.mbpp
    )
    print(f"{processor()}, {os.cpu_count()} cores, {platform.system()}, load average {os.getloadavg()[0]:.1f}")
    try:
        for name in arguments.sections or SECTIONS:
            SECTIONS[name](bench)
    except BenchError as error:
        print(f"error: {error}", file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
