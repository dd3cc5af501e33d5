"""One client of the soak: it picks actions at random, and checks every reply."""

import http.client
import json
import random
import socket
import subprocess
import threading
import time
from collections import Counter, deque
from typing import Any

from harness import BenchError, Sandbox
from latency import expression, quicksort

TRANSPORTS = ("shim", "socket", "tcp", "http")
PATIENCE_SECONDS = 120
REVISION = "2026-07-28"
META = {"io.modelcontextprotocol/protocolVersion": REVISION, "io.modelcontextprotocol/clientCapabilities": {}}

ENDLESS = "spin n = spin (n + 1)\nmain = spin 0"
# Each program, and the errors that may end it within a second.
HOSTILE = (
    (ENDLESS, ["timeout"]),
    ("down n = 1 + down (n + 1)\nmain = down 0", ["stack_overflow", "timeout"]),
    ("main = length (reverse [1..4000000000])", ["memory_limit", "timeout"]),
    ('say n = print "again and again ${n}"; say (n + 1)\nmain = say 0', ["output_limit", "timeout"]),
    ("main = " + "(" * 50_000 + "1" + ")" * 50_000, ["too_complex"]),
)
WEIGHTS = {"evaluate": 30, "check": 30, "burst": 5, "edit": 10, "compute": 3, "abuse": 1, "garble": 3, "leave": 2}


class Client:
    def __init__(self, box: Sandbox, ports: dict[str, int], transport: str, seed: int) -> None:
        self.box, self.ports, self.transport = box, ports, transport
        self.chance = random.Random(seed)
        self.file = f"client_{seed}.sno"
        self.last_id = 0
        self.cancelled: set[int] = set()
        self.shim: subprocess.Popen[bytes] | None = None
        self.posts: deque[http.client.HTTPConnection] = deque()
        self.connect()

    def connect(self) -> None:
        if self.transport == "http":
            return
        if self.transport == "tcp":
            self.stream = socket.create_connection(("127.0.0.1", self.ports["tcp"]))
            self.stream.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        elif self.transport == "socket":
            self.stream = socket.socket(socket.AF_UNIX)
            self.stream.connect(str(self.box.folder / "home/run/snod.sock"))
        else:
            self.stream, theirs = socket.socketpair()
            with theirs:
                program, end = self.box.programs / "synoema-mcp", theirs.fileno()
                self.shim = subprocess.Popen(
                    program, stdin=end, stdout=end, stderr=subprocess.DEVNULL, cwd=self.box.project, env=self.box.env
                )
        self.stream.settimeout(PATIENCE_SECONDS)
        self.replies = self.stream.makefile("rb")

    def close(self) -> None:
        while self.posts:
            self.posts.pop().close()
        if self.transport != "http":
            self.replies.close()
            self.stream.close()
        if self.shim:
            self.shim.wait(PATIENCE_SECONDS)

    def send(self, line: bytes, tool: str = "") -> None:
        if self.transport != "http":
            return self.stream.sendall(line + b"\n")
        post = http.client.HTTPConnection("127.0.0.1", self.ports["http"], timeout=PATIENCE_SECONDS)
        post.request(
            "POST", "/mcp", line, {"MCP-Protocol-Version": REVISION, "Mcp-Method": "tools/call", "Mcp-Name": tool}
        )
        self.posts.append(post)

    def receive(self) -> Any:
        if self.transport == "http":
            post = self.posts.popleft()
            reply = json.loads(post.getresponse().read())
            post.close()
            return reply
        reply = json.loads(self.replies.readline() or "{}")
        # A cancelled call is endless, so only its worker's death can have answered it first.
        if reply.get("id") in self.cancelled and lost_its_worker(reply):
            self.cancelled.remove(reply["id"])
            return self.receive()
        return reply

    def start(self, tool: str, arguments: dict[str, Any]) -> int:
        self.last_id += 1
        params = {"name": tool, "arguments": arguments, "_meta": META}
        request = {"jsonrpc": "2.0", "id": self.last_id, "method": "tools/call", "params": params}
        self.send(json.dumps(request).encode(), tool)
        return self.last_id

    def expect(self, tool: str, arguments: dict[str, Any], *texts: str) -> None:
        """The next reply must be to this call, and hold one of the texts."""
        awaited, reply = self.start(tool, arguments), self.receive()
        is_right = any(text in text_of(reply) for text in texts) or (tool == "run" and lost_its_worker(reply))
        if reply.get("id") != awaited or not is_right:
            raise BenchError(f"over {self.transport}, {tool} gave {str(reply)[:500]}, not one of {texts}")

    def number(self) -> int:
        return self.chance.randrange(10, 10**12)

    def evaluate(self) -> None:
        code, text = expression(self.number())
        self.expect("eval", {"code": code}, text)

    def check(self) -> None:
        code, text = quicksort("main : List Int", self.number())
        self.expect("typecheck", {"code": code}, text)
        self.expect("typecheck", {"code": f"main = unknown_{self.number()}"}, "unbound_variable")

    def burst(self) -> None:
        cases = [expression(self.number()) for _ in range(8)]
        awaited = {self.start("eval", {"code": code}): text for code, text in cases}
        answered = {reply.get("id"): text_of(reply) for reply in [self.receive() for _ in cases]}
        if answered != awaited:
            raise BenchError(f"over {self.transport}, a burst gave {answered}, not {awaited}")

    def edit(self) -> None:
        number = self.number()
        (self.box.project / self.file).write_text(f"value_{number} = {number}\nmain = value_{number} + 1\n")
        self.expect("sno_run", {"source_path": self.file}, str(number + 1))
        self.expect("file_summary", {"file": self.file}, f"value_{number}")
        if self.chance.random() < 0.2:
            self.expect("search_unified", {"query": "sort a list", "scopes": ["sno", "docs"]}, "sort")

    def compute(self) -> None:
        number = self.number()
        code = f"count n total = ? n == 0 -> total : count (n - 1) (total + n % 2)\nmain = count 6000000 {number}"
        self.expect("run", {"code": code, "timeout_sec": 100}, str(number + 3_000_000))

    def abuse(self) -> None:
        code, errors = self.chance.choice(HOSTILE)
        self.expect("run", {"code": code, "timeout_sec": 1}, *(f'"code":"{error}"' for error in errors))

    def garble(self) -> None:
        line, text = self.chance.choice([(b'{"id":', "-32700"), (b"\xff", "-32700"), (b"1" * 2**21, "too_large")])
        self.send(line)
        if text not in (reply := str(self.receive())):
            raise BenchError(f"over {self.transport}, a bad line gave {reply[:300]}")

    def leave(self) -> None:
        """Gives up on a call, by cancelling it or by hanging up."""
        call = self.start("run", {"code": ENDLESS, "timeout_sec": 100})
        time.sleep(self.chance.random() / 10)
        if self.transport == "http" or self.chance.random() < 0.5:
            self.close()
            return self.connect()
        self.cancelled.add(call)
        cancellation = {"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": call}}
        self.send(json.dumps(cancellation).encode())

    def act_until(self, stop: threading.Event) -> Counter[str]:
        done = Counter[str]()
        try:
            while not stop.wait(self.chance.random() / 5):
                [action] = self.chance.choices(list(WEIGHTS), list(WEIGHTS.values()))
                getattr(self, action)()
                done[action] += 1
        finally:
            stop.set()
            self.close()
        return done


def text_of(reply: Any) -> str:
    return str(reply["result"]["content"][0]["text"]) if "result" in reply else ""


def lost_its_worker(reply: Any) -> bool:
    return "worker process" in text_of(reply)
