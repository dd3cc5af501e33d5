"""Each request, on a small project."""

import os
from pathlib import Path
from urllib.parse import unquote

import pytest
from editor import EVERYTHING, Editor, span
from machine import Machine
from pygls.exceptions import JsonRpcException

SHAPES = """\
Shape = Dot | Box Int Int

--- The area of a `Shape<T>`, <b>never</b> ![below](http://x) *zero*.
area : Shape -> Int
  ensures result >= 0
area Dot = 0
area (Box w h) = abs (w * h)
"""
MAIN = """\
import "shapes.sno"

-- Two lines.
total boxes = sum (map area boxes)
main = total [(Box 2 3) Dot] + area Dot
"""
FORMAT = {"tabSize": 2, "insertSpaces": True}


def open_project(machine: Machine, editor: Editor) -> tuple[str, str]:
    """Only the first is open."""
    shapes = machine.write("shapes.sno", SHAPES)
    return editor.open(machine.write("main.sno", ""), MAIN), shapes


def path_of(uri: str) -> Path:
    return Path(unquote(uri.removeprefix("file://")))


async def test_names_are_described_found_and_renamed(machine: Machine) -> None:
    editor = await machine.editor()
    main, shapes = open_project(machine, editor)
    assert await editor.hover(main, "map ^area") == (
        "```synoema\narea : Shape -> Int\n  ensures result >= 0\n```\n\n"
        r"The area of a `Shape<T>`, \<b>never\</b> !\[below\](http://x) \*zero\*."
    )
    assert "-- here\nmap : (Shape -> Int) -> " in await editor.hover(main, "^map")
    assert await editor.ask("hover", main, "Two ^lines") is None

    [place] = await editor.ask("definition", main, "area^ Dot")
    assert (place["uri"], span(place)) == (shapes, (3, 0, 4))
    assert (await editor.ask("definition", main, '"sha^pes'))[0]["uri"] == shapes
    uses = [(main, 3), (main, 4)]
    assert await editor.references(main, "map ^area", with_declaration=False) == uses
    assert await editor.references(main, "map ^area") == [*uses, (shapes, 3), (shapes, 5), (shapes, 6)]
    highlights = await editor.ask("documentHighlight", main, "area ^boxes")
    assert [(span(each), each["kind"]) for each in highlights] == [((3, 6, 11), 3), ((3, 28, 33), 2)]

    assert (await editor.ask("prepareRename", main, "map ar^ea"))["placeholder"] == "area"
    with pytest.raises(JsonRpcException, match="belongs to the language.*Define a name of your own"):
        await editor.ask("prepareRename", main, "^sum")
    with pytest.raises(JsonRpcException, match="`total` would .*Choose another name"):
        await editor.ask("rename", main, "map ^area", newName="total")
    ours, theirs = (await editor.ask("rename", main, "map ^area", newName="size"))["documentChanges"]
    assert (ours["textDocument"], theirs["textDocument"].get("version")) == ({"uri": main, "version": 1}, None)
    editor.apply(main, ours["edits"])
    editor.apply(editor.open(shapes, SHAPES), theirs["edits"])
    assert editor.texts[main] == MAIN.replace("area", "size")
    await editor.diagnostics(main, 0)
    assert editor.client.messages == []
    await editor.ask("rename", main, "^Dot]", newName="Point")
    assert "JSON that hold `Dot`" in editor.client.messages[0].message


async def test_help_while_typing(machine: Machine) -> None:
    editor = await machine.editor()
    main, shapes = open_project(machine, editor)
    outline = await editor.ask("documentSymbol", shapes)
    assert [(each["name"], [part["name"] for part in each["children"]]) for each in outline] == [
        ("Shape", ["Dot", "Box"]),
        ("area", []),
    ]
    [found] = await editor.request("workspace/symbol", query="Box")
    assert (found["containerName"], found["location"]["uri"], span(found["location"])) == ("Shape", shapes, (0, 14, 17))
    hints = await editor.ask("inlayHint", main, range=EVERYTHING)
    assert [each["label"] for each in hints if each["position"] == editor.find(main, "main^ =")] == [": Int"]

    line = {"start": {"line": 2, "character": 0}, "end": editor.find(main, "(map^")}
    tokens = await editor.tokens(main, range=line)
    assert tokens == [
        ("-- Two lines.", "comment"),
        ("total", "function", "declaration"),
        ("boxes", "parameter", "declaration"),
        ("=", "operator"),
        ("sum", "function", "defaultLibrary"),
        ("map", "function", "defaultLibrary"),
    ]
    assert (await editor.tokens(main))[:8] == [("import", "keyword"), ('"shapes.sno"', "string"), *tokens]

    editor.replace(main, "area Dot", "are")
    first = (await editor.ask("completion", main, "+ are^"))["items"][0]
    assert (first["label"], first["detail"]) == ("area", "Shape -> Int")
    editor.apply(main, [first["textEdit"]])
    editor.replace(main, "+ area", "+ area (Box 1 ")
    signatures = await editor.ask("signatureHelp", main, "(Box 1 ^")
    [signature] = signatures["signatures"]
    start, end = signature["parameters"][signatures["activeParameter"]]["label"]
    assert signature["label"][:start] + signature["label"][start:end].upper() == "Box : Int -> INT"

    assert await editor.ask("formatting", main, options=FORMAT) is None
    for line_end in ("\n", "\r\n", "\r"):
        editor.replace(main, editor.texts[main], "a = 1\n\n\n\n\nb  =  (1,2)\nmain = a+1".replace("\n", line_end))
        edits = await editor.ask("formatting", main, options=FORMAT)
        assert "".join(editor.text_at(main, edit["range"]) + edit["newText"] for edit in edits).isspace()
        editor.apply(main, edits)
        assert editor.texts[main] == "a = 1\n\nb = (1, 2)\nmain = a + 1\n".replace("\n", line_end)
        assert await editor.ask("formatting", main, options=FORMAT) == []
    # An editor takes a lone `\r` in an edit for a whole line end.
    editor.replace(main, editor.texts[main], "a = 1\r\nb = 2\n")
    assert [edit["newText"] for edit in await editor.ask("formatting", main, options=FORMAT)] == ["\r\n"]

    editor.replace(main, editor.texts[main], 'r = {a = 1}\nb = r.\nmain = "x"')
    for at, sign, labels in (("r.^", ".", ["a"]), ('"x"^', '"', [])):
        found = await editor.ask("completion", main, at, context={"triggerKind": 2, "triggerCharacter": sign})
        assert [each["label"] for each in found["items"]] == labels


async def test_a_plain_client_gets_plain_forms(machine: Machine) -> None:
    editor = await machine.editor({}, rootPath=str(machine.root), initializationOptions={"hasGrammar": True})
    main, shapes = open_project(machine, editor)
    contents = (await editor.ask("hover", main, "map ^area"))["contents"]
    assert contents["kind"] == "plaintext"
    assert contents["value"].endswith(
        "result >= 0\n\nThe area of a `Shape<T>`, <b>never</b> ![below](http://x) *zero*."
    )
    outline = await editor.ask("documentSymbol", shapes)
    assert [each.get("containerName") for each in outline] == [None, "Shape", "Shape", None]
    assert list((await editor.ask("rename", main, "map ^area", newName="size"))["changes"]) == [main, shapes]
    [signature] = (await editor.ask("signatureHelp", main, "area ^Dot"))["signatures"]
    assert "Shape" in signature["parameters"][0]["label"]
    assert (await editor.tokens(main))[0] == ("total", "function", "declaration")
    assert not editor.refreshes


async def test_the_library_and_packages_open_read_only(machine: Machine) -> None:
    machine.write("../tools/sno.toml", '[package]\nname = "tools"\nversion = "1.0.0"\n')
    machine.write("../tools/lib.sno", "--- One more.\nnext n = abs n + 1\n")
    machine.run("sno", "pkg", "add", "../tools")
    old = [machine.home / "library" / f"{number:016x}" for number in range(4)]
    for age, folder in enumerate(old):
        folder.mkdir(parents=True)
        os.utime(folder, (0, 1000 - age))
    editor = await machine.editor()
    main = editor.open(machine.write("main.sno", ""), 'import "tools"\nmain = next (sum [1])\n')
    await editor.diagnostics(main, 0)

    for at, name, folder in (("^sum", "sum", machine.home / "library"), ("^next", "next", machine.home / "packages")):
        [place] = await editor.ask("definition", main, at)
        uri, start = place["uri"], place["range"]["start"]
        assert path_of(uri).is_relative_to(folder)
        editor.open(uri, path_of(uri).read_text())
        assert editor.text_at(uri, place["range"]) == name
        assert f"{name} : " in (await editor.ask("hover", uri, position=start))["contents"]["value"]
        assert await editor.ask("definition", uri, position=start) == [place]
        found = await editor.ask("references", uri, position=start, context={"includeDeclaration": False})
        assert main in [each["uri"] for each in found]
        with pytest.raises(JsonRpcException, match="Define a name of your own"):
            await editor.ask("rename", uri, position=start, newName="other")

    [place] = await editor.ask("definition", uri, "^abs")
    library = path_of(place["uri"])
    assert library.stat().st_mode & 0o222 == 0
    assert [folder.exists() for folder in old] == [True, True, False, False]
    text = library.read_text()
    library.unlink()
    await editor.ask("definition", uri, "^abs")
    assert library.read_text() == text
    assert {each["uri"] for each in editor.published} == {main}
