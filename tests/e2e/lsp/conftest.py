"""Each test has a home and a project of its own, and ends the processes that it started."""

import tempfile
from collections.abc import AsyncIterator
from pathlib import Path

import pytest
from machine import Machine


@pytest.fixture
async def bare() -> AsyncIterator[Machine]:
    """With no daemon, unless the test starts one."""
    # The path of a Unix socket must be short, which those that pytest makes are not.
    with tempfile.TemporaryDirectory() as folder:
        machine = Machine(Path(folder).resolve())
        try:
            yield machine
        finally:
            await machine.stop()


@pytest.fixture(params=["alone", "daemon"])
def machine(bare: Machine, request: pytest.FixtureRequest) -> Machine:
    if request.param == "daemon":
        bare.start_daemon()
    return bare
