"""A client that writes its own bytes, for what no typed client would send."""

import json
import select
import subprocess

from editor import PATIENCE, Json


def frame(body: bytes) -> bytes:
    return b"Content-Length: %d\r\n\r\n%s" % (len(body), body)


class Wire:
    def __init__(self, process: "subprocess.Popen[bytes]") -> None:
        assert process.stdin and process.stdout
        self.process, self.input, self.output = process, process.stdin, process.stdout
        self.unread = b""
        self.requests = 0
        self.passed_over: list[Json] = []

    def write(self, data: bytes) -> None:
        self.input.write(data)
        self.input.flush()

    def notify(self, method: str, params: Json = None) -> None:
        self.write(frame(json.dumps({"jsonrpc": "2.0", "method": method, "params": params}).encode()))

    def send(self, method: str, params: Json = None) -> int:
        self.requests += 1
        message = {"jsonrpc": "2.0", "id": self.requests, "method": method, "params": params}
        self.write(frame(json.dumps(message).encode()))
        return self.requests

    def read(self) -> Json:
        """It fails on anything that is not a message."""
        while True:
            header, found, rest = self.unread.partition(b"\r\n\r\n")
            if found and len(rest) >= (length := int(header.removeprefix(b"Content-Length: "))):
                self.unread = rest[length:]
                return json.loads(rest[:length])
            assert select.select([self.output], [], [], PATIENCE)[0], "the server is silent"
            more = self.output.read1(1 << 16)  # type: ignore[attr-defined]
            assert more, "the server has ended"
            self.unread += more

    def response(self, number: int | None) -> Json:
        def is_it(message: Json) -> bool:
            return "method" not in message and message["id"] == number

        while not (found := list(filter(is_it, self.passed_over))):
            self.passed_over.append(self.read())
        self.passed_over.remove(found[0])
        return found[0]

    def result(self, method: str, params: Json = None) -> Json:
        response = self.response(self.send(method, params))
        assert "result" in response, (method, params, response)
        return response["result"]

    def error(self, method: str, params: Json = None) -> int:
        return int(self.response(self.send(method, params))["error"]["code"])

    def initialize(self, **params: Json) -> "Wire":
        self.result("initialize", {"capabilities": {}} | params)
        self.notify("initialized", {})
        return self

    def open(self, uri: str, text: str) -> Json:
        self.notify("textDocument/didOpen", {"textDocument": {"uri": uri, "version": 1, "text": text}})
        return {"textDocument": {"uri": uri}}

    def notices(self, method: str) -> list[Json]:
        return [message["params"] for message in self.passed_over if message.get("method") == method]
