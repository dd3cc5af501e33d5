"""An editor's side of the Language Server Protocol, with a clock."""

import json
import subprocess
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from harness import BenchError

CAPABILITIES = {
    "workspace": {"workspaceEdit": {"documentChanges": True}},
    "textDocument": {"hover": {"contentFormat": ["markdown"]}, "publishDiagnostics": {"versionSupport": True}},
}


class Editor:
    """Each time is in milliseconds, from writing a message to having read the bytes of the answer."""

    def __init__(self, process: "subprocess.Popen[bytes]", root: Path) -> None:
        assert process.stdin and process.stdout
        self.input, self.output = process.stdin, process.stdout
        self.root = root
        self.texts: dict[str, str] = {}
        self.versions: dict[str, int] = {}
        self.requests = 0
        self.request("initialize", {"rootUri": root.as_uri(), "capabilities": CAPABILITIES})
        self.send({"method": "initialized", "params": {}})

    def send(self, message: dict[str, Any]) -> float:
        """Gives the moment of writing."""
        body = json.dumps({"jsonrpc": "2.0"} | message).encode()
        framed = b"Content-Length: %d\r\n\r\n%s" % (len(body), body)
        started = time.perf_counter()
        self.input.write(framed)
        self.input.flush()
        return started

    def wait(self, started: float, is_it: Callable[[Any], bool]) -> tuple[Any, float]:
        while header := self.output.readline():
            self.output.readline()
            body = self.output.read(int(header.partition(b":")[2]))
            elapsed = (time.perf_counter() - started) * 1000
            message = json.loads(body)
            if is_it(message):
                return message, elapsed
            if "method" in message and "id" in message:
                self.send({"id": message["id"], "result": None})
        raise BenchError("the language server has ended")

    def request(self, method: str, params: object) -> tuple[Any, float]:
        self.requests += 1
        started = self.send({"id": self.requests, "method": method, "params": params})
        reply, elapsed = self.wait(started, lambda it: "method" not in it and it["id"] == self.requests)
        if "error" in reply:
            raise BenchError(f"{method} was answered with {str(reply)[:300]}")
        return reply.get("result"), elapsed

    def uri(self, name: str) -> str:
        return (self.root / name).as_uri()

    def position(self, name: str, index: int) -> dict[str, int]:
        before = self.texts[name][:index]
        return {"line": before.count("\n"), "character": len(before.rpartition("\n")[2])}

    def ask(self, feature: str, name: str, index: int, **params: object) -> tuple[Any, float]:
        place = {"textDocument": {"uri": self.uri(name)}, "position": self.position(name, index)}
        return self.request(f"textDocument/{feature}", place | params)

    def open(self, name: str, language: str) -> float:
        """Gives the moment of writing."""
        self.texts[name], self.versions[name] = (self.root / name).read_text(), 1
        document = {"uri": self.uri(name), "languageId": language, "version": 1, "text": self.texts[name]}
        return self.send({"method": "textDocument/didOpen", "params": {"textDocument": document}})

    def edit(self, name: str, start: int, end: int, text: str) -> float:
        """Gives the moment of writing."""
        change = {"range": {"start": self.position(name, start), "end": self.position(name, end)}, "text": text}
        self.texts[name] = self.texts[name][:start] + text + self.texts[name][end:]
        self.versions[name] += 1
        document = {"uri": self.uri(name), "version": self.versions[name]}
        params = {"textDocument": document, "contentChanges": [change]}
        return self.send({"method": "textDocument/didChange", "params": params})

    def diagnostics(self, name: str, started: float, naming: str | None) -> float:
        """Waits for those of the present version: none at all, or a first that names something."""

        def is_it(message: Any) -> bool:
            params = message["params"] if message.get("method") == "textDocument/publishDiagnostics" else {}
            return (params.get("uri"), params.get("version")) == (self.uri(name), self.versions[name])

        message, elapsed = self.wait(started, is_it)
        found = message["params"]["diagnostics"]
        if found if naming is None else not found or naming not in found[0]["message"]:
            raise BenchError(f"{name} has the diagnostics {str(found)[:300]}")
        return elapsed

    def quit(self) -> None:
        self.request("shutdown", None)
        self.send({"method": "exit"})
