"""`validate_asset` over TCP, beside Python's jsonschema with a prepared validator."""

import json
import os
import socket
import statistics
import time
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import Any

from harness import HERE, Bench, BenchError, compile_c, frame, output_of, print_table, require, sandbox
from load import SECONDS, tcp_daemon

ASSET_BYTES = 11_000
CONNECTIONS = 8
SAMPLES = 2000
PYTHON_SAMPLES = 100
WARM_UP_CALLS = 20
VALID = '"result":{"ok":true,"errors":[]}'

Asset = dict[str, Any]


def example_scene(size: int = ASSET_BYTES) -> tuple[Path, Asset]:
    """The scene of the docs, repeated until it has the size."""
    folder = HERE.parents[1] / "docs/schemas-example"
    scene: Asset = json.loads((folder / "examples/scene.evening.json").read_bytes())
    lamps, controls = scene["lamps"], scene["panel"]["controls"]
    while len(json.dumps(scene)) < size:
        lamps.append(lamps[-2])
        controls.append(controls[-2])
    return folder / "jsonschema", scene


def lab_asset(folder: Path) -> tuple[Path, Asset]:
    """The real asset that is nearest to the size."""
    assets = [json.loads(path.read_bytes()) for path in sorted(folder.glob("examples/*.json"))]
    return folder / "jsonschema", min(assets, key=lambda asset: abs(len(json.dumps(asset)) - ASSET_BYTES))


def python_validator(schemas: Path, asset: Asset) -> Callable[[Asset], bool]:
    try:
        jsonschema, referencing = import_module("jsonschema"), import_module("referencing")
    except ImportError as error:
        raise BenchError("this section needs Python's jsonschema: `pip install jsonschema`") from error
    by_file = {path.name: json.loads(path.read_bytes()) for path in schemas.glob("*.schema.json")}
    resources = [(schema["$id"], referencing.Resource.from_contents(schema)) for schema in by_file.values()]
    registry = referencing.Registry().with_resources(resources).crawl()
    validator = jsonschema.Draft202012Validator(by_file[Path(asset["$schema"]).name], registry=registry)
    is_valid: Callable[[Asset], bool] = validator.is_valid
    return is_valid


def python_milliseconds(schemas: Path, asset: Asset) -> float:
    is_valid = python_validator(schemas, asset)
    body = {key: value for key, value in asset.items() if key != "$schema"}
    times = []
    for _ in range(PYTHON_SAMPLES):
        started = time.perf_counter()
        if not is_valid(body):
            raise BenchError("Python's jsonschema found the asset invalid")
        times.append((time.perf_counter() - started) * 1000)
    return statistics.median(times)


def round_trips(port: int, request: bytes) -> tuple[float, float]:
    """The median milliseconds of the request, and of the `ping` that follows each."""
    ping = frame("ping", {})
    with socket.create_connection(("127.0.0.1", port)) as connection, connection.makefile("rb") as replies:
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)

        def timed(line: bytes, expected: str) -> float:
            started = time.perf_counter()
            connection.sendall(line)
            reply = replies.readline()
            elapsed = time.perf_counter() - started
            if expected.encode() not in reply:
                raise BenchError(f"{line[:60]!r} was answered with {reply[:300]!r}")
            return elapsed * 1000

        pairs = [(timed(request, VALID), timed(ping, '"result":{}')) for _ in range(WARM_UP_CALLS + SAMPLES)]
    calls, pings = zip(*pairs[WARM_UP_CALLS:], strict=True)
    return statistics.median(calls), statistics.median(pings)


def measure(bench: Bench, schemas: Path, asset: Asset) -> list[str]:
    python = python_milliseconds(schemas, asset)
    request = frame("validate_asset", {"asset": asset})
    with sandbox(bench) as box:
        box.env["SYN_SCHEMAS_DIR"] = str(schemas)
        generator = compile_c(HERE / "load_generator.c", box.folder)
        with tcp_daemon(box) as (_, port):
            call, ping = round_trips(port, request)
            numbers = [str(number) for number in (port, CONNECTIONS, 1, SECONDS)]
            rate = float(output_of([generator, *numbers, request.decode(), VALID]).split()[0])
    times = (f"{value:.3f}" for value in (call, ping, call - ping))
    return [f"{len(json.dumps(asset)):,}", *times, f"{rate:,.0f}", f"{python:.2f}", f"{1000 / python:,.0f}"]


def report(bench: Bench) -> None:
    require("cc")
    rows = [["The example scene, enlarged", *measure(bench, *example_scene())]]
    if folder := os.environ.get("SNO_LAB_DATA"):
        rows.append(["A Synesthetic asset", *measure(bench, *lab_asset(Path(folder).resolve()))])
    print_table(
        "`validate_asset` over TCP, in milliseconds",
        ["Asset", "Bytes", "Median", "`ping`", "Over `ping`", "Calls a second", "Python", "Python, a second"],
        rows,
        f"Calls a second are over {CONNECTIONS} connections, and every reply is checked. Python's jsonschema runs in "
        "one thread, with a prepared validator and the asset already parsed, and pays for no transport.",
    )
