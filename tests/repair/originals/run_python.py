"""Runs Python programs in one process, and records the values that they print. See README.md."""

import builtins
import io
import json
import resource
import signal
import sys
import warnings
from collections import Counter, deque
from collections.abc import ItemsView, KeysView, ValuesView
from contextlib import redirect_stdout, suppress
from typing import Any

PROCESSOR_SECONDS = 5
MEMORY_BYTES = 512 << 20
RECORD_BYTES = 1 << 20


class TooSlow(BaseException):
    """Not an Exception, so that a program's own `except Exception` lets it through."""


def describe(value: object) -> object:
    if value is None or isinstance(value, bool | str):
        return value
    if isinstance(value, int):
        return ["int", str(value)]
    if isinstance(value, float):
        return ["float", repr(value)]
    if isinstance(value, Counter):
        return describe(dict(value.most_common()))
    if isinstance(value, dict):
        return ["dict", [[describe(key), describe(item)] for key, item in value.items()]]
    if isinstance(value, list | tuple | deque | range | KeysView | ValuesView | ItemsView):
        return ["list", [describe(item) for item in value]]
    if isinstance(value, set | frozenset):
        return ["set", [describe(item) for item in value]]
    return ["other", str(value)]


class Recorder(io.StringIO):
    def __init__(self) -> None:
        super().__init__()
        self.pieces: list[object] = []

    def write(self, text: str) -> int:
        self.pieces.append(text)
        return len(text)

    def print(self, *values: object, sep: str = " ", end: str = "\n", **_: Any) -> None:
        for place, value in enumerate(values):
            if place:
                self.write(sep)
            self.pieces.append({"text": str(value), "value": describe(value)})
        self.write(end)


def give_up(*_: object) -> None:
    raise TooSlow


def run(program: str) -> list[object] | None:
    recorder = Recorder()
    names = {"__name__": "__main__", "__builtins__": {**vars(builtins), "print": recorder.print}}
    signal.signal(signal.SIGVTALRM, give_up)
    signal.setitimer(signal.ITIMER_VIRTUAL, PROCESSOR_SECONDS)
    try:
        with redirect_stdout(recorder), warnings.catch_warnings():
            warnings.simplefilter("ignore")
            exec(program, names)  # noqa: S102
        if len(json.dumps(recorder.pieces)) > RECORD_BYTES:
            return None
    except (Exception, SystemExit, TooSlow):  # noqa: BLE001
        return None
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
    return recorder.pieces


if __name__ == "__main__":
    # macOS refuses this limit.
    with suppress(ValueError, OSError):
        resource.setrlimit(resource.RLIMIT_AS, (MEMORY_BYTES, MEMORY_BYTES))
    json.dump([run(program) for program in json.load(sys.stdin)], sys.stdout)
