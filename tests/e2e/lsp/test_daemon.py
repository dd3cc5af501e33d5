"""Editors beside a daemon: what they share, who gets in, and what happens when it goes."""

import json
import signal
import socket
import subprocess
import threading

import pytest
from editor import PATIENCE, Json, until
from machine import Machine, exchange
from wire import frame

MAIN = 'import "limits.sno"\nmain = top + 1\n'
START = {"position": {"line": 0, "character": 0}}


def call_tool(machine: Machine, name: str, **arguments: Json) -> Json:
    meta = {"io.modelcontextprotocol/protocolVersion": "2026-07-28", "io.modelcontextprotocol/clientCapabilities": {}}
    with machine.connect() as connection:
        return exchange(connection, "tools/call", {"name": name, "arguments": arguments, "_meta": meta})["result"]


async def test_unsaved_text_stays_with_its_editor(bare: Machine) -> None:
    limits, main = bare.write("limits.sno", "top = 1\n"), bare.write("main.sno", MAIN)
    bare.start_daemon()
    first, second = await bare.editor(), await bare.editor()
    assert bare.editors_in_daemon() == 2
    until(lambda: bare.status()["projects"] == [{"root": str(bare.root), "clients": 3}])
    first.open(limits, 'top = "secret"\n')
    for editor, errors, kind in ((first, 1, "String"), (second, 0, "Int")):
        await editor.diagnostics(editor.open(main, MAIN), errors)
        assert f"top : {kind}" in await editor.hover(main, "^top")
    second.open(limits, "top = 1.5\n")
    assert "top : Float" in await second.hover(main, "^top")
    assert "top : String" in await first.hover(main, "^top")
    assert call_tool(bare, "sno_check", source_path="main.sno")["structuredContent"]["valid"]
    assert "limits.sno" not in json.dumps(call_tool(bare, "search_code", query="secret")["structuredContent"])

    # What an editor has read stays closed to an agent.
    bare.write("../outside.sno", "far = 1\n")
    reaching = 'import "../outside.sno"\nmain = far\n'
    await first.diagnostics(first.open(bare.write("reaching.sno", reaching), reaching), 0)
    assert "permission_denied" in json.dumps(call_tool(bare, "sno_check", source_path="reaching.sno"))

    await first.quit()
    until(lambda: bare.editors_in_daemon() == 1)


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGKILL])
async def test_an_editor_outlives_the_daemon(bare: Machine, ending: signal.Signals) -> None:
    limits, main = bare.write("limits.sno", "top = 1\n"), bare.write("main.sno", "")
    daemon = bare.start_daemon()
    editor = await bare.editor(rootUri=None)
    folder = {"uri": bare.root.as_uri(), "name": "project"}
    editor.notify("workspace/didChangeWorkspaceFolders", event={"added": [folder], "removed": []})
    editor.open(limits, "top = 1\n")
    editor.replace(limits, "1", '"😀"')
    await editor.diagnostics(editor.open(main, MAIN), 1)
    daemon.send_signal(ending)
    daemon.wait(PATIENCE)
    assert await editor.host(after=1) == "own"
    assert "top : String" in await editor.hover(main, "^top")
    editor.replace(limits, '"😀"', "2")
    await editor.diagnostics(main, 0)
    deep = bare.write("deep/user.sno", 'import "../limits.sno"\nx = top\n')
    assert (deep, 1) in await editor.references(main, "^top")


def test_requests_in_flight_are_answered_after_a_crash(bare: Machine) -> None:
    daemon = bare.start_daemon()
    wire = bare.wire().initialize()
    closed, document = wire.open("untitled:closed", "x = y\n"), wire.open("untitled:a", "main = 1\n")
    wire.result("textDocument/hover", closed | START)
    daemon.send_signal(signal.SIGSTOP)
    outdated = wire.send("textDocument/hover", document | START)
    wire.notify("textDocument/didClose", closed)
    wire.notify("textDocument/didChange", document | {"contentChanges": [{"text": "main = true\n"}]})
    current, shutdown = wire.send("textDocument/hover", document | START), wire.send("shutdown")
    # The front answers this itself, once it has passed on all that came before.
    wire.write(frame(b"{"))
    wire.response(None)
    daemon.kill()
    assert wire.response(outdated)["error"]["code"] == -32801
    assert wire.response(current)["result"]["contents"]["value"] == "main : Bool"
    assert wire.response(shutdown)["result"] is None
    assert {"uri": "untitled:closed", "diagnostics": []} in wire.notices("textDocument/publishDiagnostics")
    assert all("method" in message for message in wire.passed_over)


def test_only_its_own_version_and_user_get_a_session(bare: Machine) -> None:
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    bare.start_daemon("--tcp", str(port))
    version = {"version": bare.status()["version"]}

    def is_accepted(connection: socket.socket, params: Json) -> bool:
        return exchange(connection, "snod/editor", params).get("result", {}).get("accepted") is True

    with bare.connect() as connection:
        assert not is_accepted(connection, {"version": "0.0.0"})
    with socket.create_connection(("127.0.0.1", port), PATIENCE) as connection:
        assert not is_accepted(connection, version)
    with bare.connect() as connection:
        # As the client of a shim would ask.
        exchange(connection, "snod/hello", version)
        assert not is_accepted(connection, version)

    with bare.connect() as connection:
        assert is_accepted(connection, version)
        seen = {"path": str(bare.root), "identity": "another folder", "is_readable": True}
        connection.sendall(frame(json.dumps({"method": "$/snod/sees", "params": seen}).encode()))
        assert connection.recv(1) == b""
    until(lambda: bare.editors_in_daemon() == 0)

    connections = [bare.connect() for _ in range(33)]
    assert [is_accepted(connection, version) for connection in connections] == [True] * 32 + [False]
    assert "capabilities" in bare.wire().result("initialize", {})
    for connection in connections:
        connection.close()


def test_an_earlier_daemon_is_done_without(bare: Machine) -> None:
    def refuse(listener: socket.socket) -> None:
        with listener.accept()[0] as connection:
            connection.recv(4096)
            connection.sendall(b'{"jsonrpc":"2.0","id":0,"result":{"ok":false,"reason":"unknown_method"}}\n')

    (bare.home / "run").mkdir(parents=True)
    with socket.create_server(str(bare.home / "run/snod.sock"), family=socket.AF_UNIX) as listener:
        listener.settimeout(PATIENCE)
        daemon = threading.Thread(target=refuse, args=[listener])
        daemon.start()
        wire = bare.wire().initialize()
        daemon.join()
    assert wire.result("textDocument/hover", wire.open("untitled:a", "main = 1\n") | START)


async def test_an_editor_keeps_an_idle_daemon(bare: Machine) -> None:
    bare.env["SNOD_IDLE_EXIT_SEC"] = "1"
    daemon = bare.start_daemon("--auto-started")
    with bare.connect():
        editor = await bare.editor()
    with pytest.raises(subprocess.TimeoutExpired):
        daemon.wait(2.2)
    await editor.quit()
    assert daemon.wait(PATIENCE) == 0
