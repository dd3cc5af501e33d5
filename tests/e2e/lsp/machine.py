"""A user's folders, and the real programs started in them."""

import json
import os
import socket
import subprocess
from pathlib import Path
from typing import Any

from editor import PATIENCE, Editor, Json, until
from pytest_lsp import ClientServerConfig
from wire import Wire

SNO = Path(os.environ.get("SNO") or Path(__file__).parents[3] / "target/debug/sno")


class Machine:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.root = folder / "project"
        self.home = folder / "sno"
        self.root.mkdir()
        (folder / "user").mkdir()
        self.env = {"PATH": os.environ["PATH"], "HOME": str(folder / "user"), "SNO_HOME": str(self.home)}
        self.daemon: subprocess.Popen[bytes] | None = None
        self.editors: list[Editor] = []
        self.processes: list[subprocess.Popen[bytes]] = []

    def write(self, name: str, text: str) -> str:
        """Gives the file's URI."""
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode())
        return Path(os.path.normpath(path)).as_uri()

    def start(self, program: str, *arguments: str) -> "subprocess.Popen[bytes]":
        command, pipe = [str(SNO.with_name(program)), *arguments], subprocess.PIPE
        self.processes.append(subprocess.Popen(command, stdin=pipe, stdout=pipe, cwd=self.root, env=self.env))
        return self.processes[-1]

    def run(self, program: str, *arguments: str) -> str:
        process = self.start(program, *arguments)
        output = process.communicate(timeout=PATIENCE)[0].decode()
        assert process.returncode == 0, output
        return output

    def start_daemon(self, *arguments: str) -> "subprocess.Popen[bytes]":
        ready = self.folder / "ready"
        ready.unlink(missing_ok=True)
        self.daemon = self.start("snod", "serve", "--ready-file", str(ready), *arguments)
        until(ready.exists)
        return self.daemon

    def connect(self) -> socket.socket:
        connection = socket.socket(socket.AF_UNIX)
        connection.settimeout(PATIENCE)
        connection.connect(str(self.home / "run/snod.sock"))
        return connection

    def status(self) -> Json:
        with self.connect() as connection:
            return exchange(connection, "snod/status", {})["result"]

    def editors_in_daemon(self) -> int:
        return sum(row["count"] for row in self.status()["clients"] if row["transport"] == "lsp")

    async def editor(self, capabilities: Json = None, **params: Any) -> Editor:
        """One that has shaken hands. Unless it is told otherwise, the project is its root."""
        editor = Editor()
        self.editors.append(editor)
        await ClientServerConfig([str(SNO), "lsp"], lambda: editor.client, self.env).start()
        await editor.initialize(capabilities, params or {"rootUri": self.root.as_uri()})
        assert await editor.host() == ("daemon" if self.daemon else "own")
        return editor

    def wire(self, *arguments: str) -> Wire:
        return Wire(self.start("sno", "lsp", *arguments))

    async def stop(self) -> None:
        try:
            for editor in self.editors:
                await editor.quit()
        finally:
            for process in self.processes:
                with process:
                    process.kill()


def exchange(connection: socket.socket, method: str, params: Json) -> Json:
    """One request of the daemon's own protocol, which is framed by lines."""
    connection.sendall(json.dumps({"jsonrpc": "2.0", "id": 0, "method": method, "params": params}).encode() + b"\n")
    with connection.makefile("rb") as replies:
        return json.loads(replies.readline())
