"""A session's life, cancellation, bad input, and every request in half-typed files."""

import json
import subprocess

from editor import EVERYTHING, PATIENCE, Json
from machine import Machine
from wire import frame

PARSE_ERROR, INVALID_REQUEST, METHOD_NOT_FOUND, INVALID_PARAMS = -32700, -32600, -32601, -32602
NOT_INITIALIZED, CANCELLED, FAILED = -32002, -32800, -32803
START = {"position": {"line": 0, "character": 0}}
HALF_TYPED = (
    'import "lib.sno" as L\nuse L (on\nP = {x : Int, y\nf p = L. + p.\nrule_a x = "😀${x:\n',
    "trait T a\r\n  m : a ->\r\nimpl T\r\n--- > g (\r\ng (A {q}) = case q of\r\n  [é | é <- \\",
)
AT_A_POSITION = "hover definition references documentHighlight prepareRename rename completion signatureHelp"
IN_A_RANGE = "codeAction inlayHint semanticTokens/range"
OF_A_FILE = "documentSymbol semanticTokens/full formatting codeLens"


def test_the_order_of_a_session_is_kept(machine: Machine) -> None:
    wire = machine.wire("--stdio")
    document = wire.open("untitled:early", "main = 1\n")
    assert wire.error("textDocument/hover", document | START) == NOT_INITIALIZED
    wire.initialize()
    assert wire.error("textDocument/hover", document | START) == FAILED
    assert wire.error("initialize", {}) == INVALID_REQUEST
    assert wire.error("no/such") == wire.error("$/no/such") == METHOD_NOT_FOUND
    wire.notify("$/no/such")
    assert wire.result("shutdown") is None
    assert wire.error("workspace/symbol", {"query": ""}) == INVALID_REQUEST
    wire.notify("exit")
    assert (wire.process.wait(PATIENCE), wire.unread + wire.output.read()) == (0, b"")

    rude = machine.wire()
    rude.send("initialize", {})
    rude.notify("exit")
    assert "capabilities" in rude.response(1)["result"]
    assert rude.process.wait(PATIENCE) == 1


def test_it_ends_with_its_editor_alone(bare: Machine) -> None:
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as editor:
        by_flag = bare.wire(f"--clientProcessId={editor.pid}").initialize()
        by_message = bare.wire().initialize(processId=editor.pid)
    by_pipe = bare.wire().initialize()
    by_pipe.input.close()
    assert [wire.process.wait(PATIENCE) for wire in (by_flag, by_message, by_pipe)] == [1, 1, 1]
    assert not (bare.home / "run").exists()


def test_bad_input_costs_one_reply(machine: Machine) -> None:
    wire = machine.wire().initialize()
    for sent, code in (
        (frame(b"{"), PARSE_ERROR),
        (frame(b"\xff\xfe"), PARSE_ERROR),
        (frame(b""), PARSE_ERROR),
        (frame(b'[1, "shutdown"]'), INVALID_REQUEST),
        (frame(b'{"id": {}, "method": "shutdown"}'), INVALID_REQUEST),
        (frame(b'{"id": ' + b"[" * 100_000), PARSE_ERROR),
        (b"Content-Length: many\r\n\r\n{}", PARSE_ERROR),
        (b"Content-Length: 99999999999999\r\n\r\n", PARSE_ERROR),
    ):
        wire.write(sent)
        assert wire.response(None)["error"]["code"] == code, sent[:40]
    assert wire.error("textDocument/hover", {"position": "here"}) == INVALID_PARAMS
    wire.notify("textDocument/didOpen", [])
    wire.notify("$/cancelRequest", {"id": 999})

    # Half of a surrogate pair takes one column, and the greatest number means the end.
    document = wire.open("untitled:a", 'f = "\ud83d" ++ g\ng = ""')
    [place] = wire.result("textDocument/definition", document | {"position": {"line": 0, "character": 1e308}})
    assert place["range"]["start"] == {"line": 1, "character": 0}
    hover = wire.result("textDocument/hover", document | {"position": {"line": 0, "character": 11}})
    assert hover["range"]["end"]["character"] == 12

    # After an edit that is lost, nothing is said of the earlier text.
    huge = {"textDocument": {"uri": "untitled:a", "version": 2}, "contentChanges": [{"text": "x" * (33 << 20)}]}
    wire.write(frame(json.dumps({"method": "textDocument/didChange", "params": huge}).encode()))
    assert wire.error("textDocument/hover", document | START) == FAILED
    assert "does not have this text" in wire.notices("textDocument/publishDiagnostics")[-1]["diagnostics"][0]["message"]
    wire.notify("textDocument/didChange", huge | {"contentChanges": [{"text": "h = 1"}]})
    assert wire.result("textDocument/hover", document | START)["contents"]["value"] == "h : Int"

    for number in range(1000):
        wire.open(f"file://{machine.home}/packages/p/{number}.sno", "")
    wire.result("textDocument/hover", document | START)
    [warning] = wire.notices("window/showMessage")
    assert "at most 1000 open files" in warning["message"]


def test_a_cancelled_request_stops(machine: Machine) -> None:
    body = "".join(f"f{n} x = [y * {n} | y <- map (\\z -> z + x) [1..{n}]]\n" for n in range(5000))
    for number in range(20):
        machine.write(f"m{number}.sno", body)
    wire = machine.wire().initialize(rootUri=machine.root.as_uri())
    document = wire.open("untitled:a", "main = 1\n")
    running, waiting = (wire.send("workspace/symbol", {"query": "f"}) for _ in range(2))
    for number in (waiting, running):
        wire.notify("$/cancelRequest", {"id": number})
    assert [wire.response(number)["error"]["code"] for number in (running, waiting)] == [CANCELLED] * 2
    assert wire.result("textDocument/hover", document | START)["contents"]["value"] == "main : Int"


def test_every_request_is_answered_in_half_typed_files(machine: Machine) -> None:
    machine.write("lib.sno", "one = 1\n")
    wire = machine.wire().initialize(rootUri=machine.root.as_uri())
    answered = set()
    for number, text in enumerate(HALF_TYPED):
        document = wire.open(machine.write(f"{number}.sno", ""), text) | {"newName": "z", "context": {}}
        asked: list[tuple[str, Json]] = [
            (feature, {"range": EVERYTHING}) for feature in f"{OF_A_FILE} {IN_A_RANGE}".split()
        ]
        # The two runs share the columns.
        for line, content in enumerate([*text.splitlines(), ""]):
            for character in range(machine.daemon is None, len(content) + 3, 2):
                position = {"line": line, "character": character}
                place = {"position": position, "range": {"start": position, "end": START["position"]}}
                asked += [(feature, place) for feature in f"{AT_A_POSITION} {IN_A_RANGE}".split()]
        for feature, place in asked:
            response = wire.response(wire.send(f"textDocument/{feature}", document | place))
            is_refusal = feature.lower().endswith("rename") and response.get("error", {}).get("code") == FAILED
            assert "result" in response or is_refusal, (feature, place, response)
            if response.get("result"):
                answered.add(feature)
    assert answered >= {"hover", "definition", "references", "completion", "documentSymbol", "semanticTokens/range"}
