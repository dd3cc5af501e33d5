"""Positions, URIs and workspace folders."""

import pytest
from editor import span
from machine import Machine
from pygls.exceptions import JsonRpcException

WIDE = '\ufeffcafé = "😀" ++ nam\r\nname = "漢😀"\rmain = "😀😀${name}" ++ café\n'


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-32"])
async def test_columns_count_in_the_agreed_units_alone(bare: Machine, encoding: str) -> None:
    editor = await bare.editor({"general": {"positionEncodings": ["utf-7", encoding, "utf-16"]}})
    assert editor.offered["positionEncoding"] == encoding
    uri = editor.open(bare.write("main.sno", ""), WIDE)
    [error] = await editor.diagnostics(uri, 1)
    assert editor.text_at(uri, error["range"]) == "nam"
    editor.replace(uri, '😀" ++ nam', '😀é" ++ name')
    await editor.diagnostics(uri, 0)
    editor.apply(uri, (await editor.ask("rename", uri, "${^name", newName="größe"))["changes"][uri])
    assert editor.texts[uri] == '\ufeffcafé = "😀é" ++ größe\r\ngröße = "漢😀"\rmain = "😀😀${größe}" ++ café\n'
    await editor.diagnostics(uri, 0)
    assert ('"漢😀"', "string") in await editor.tokens(uri)
    past_the_line = await editor.ask("hover", uri, position={"line": 0, "character": 900})
    assert editor.text_at(uri, past_the_line["range"]) == "größe"
    assert await editor.ask("hover", uri, position={"line": 900, "character": 0}) is None

    # An editor hides the mark of a file that it has not sent.
    marked = bare.write("marked.sno", "\ufeffone = 1\n")
    editor.replace(uri, "main", 'import "marked.sno"\ntwo = one\nmain')
    assert [(each["uri"], span(each)) for each in await editor.ask("definition", uri, "= ^one")] == [
        (marked, (0, 0, 3))
    ]


async def test_uris_come_back_as_they_were_spelt(machine: Machine) -> None:
    machine.write("a b/é+.sno", "one = 1\n")
    machine.write("user.sno", 'import "a b/é+.sno"\ntwo = one\n')
    (machine.folder / "link@").symlink_to(machine.root)
    root = f"{machine.folder.as_uri()}/link%40"
    editor = await machine.editor(workspaceFolders=[{"uri": f"{root}/", "name": "link"}])
    odd = editor.open(f"{root}/a%20b/%c3%a9+.sno", "\none = 1\n")
    await editor.diagnostics(odd, 0)
    assert await editor.references(odd, "^one") == [(odd, 1), (f"{root}/user.sno", 1)]

    new = editor.open("untitled:Untitled-1", 'import "user.sno"\nmain = one + thre\n')
    await editor.diagnostics(new, 1)
    assert (await editor.ask("definition", new, "^one"))[0]["uri"] == odd
    assert (new, 1) in await editor.references(odd, "^one")
    editor.replace(new, "user.sno", "")
    assert [
        each["label"] for each in (await editor.ask("completion", new, 'import "^'))["items"] if "<" in each["label"]
    ] == []

    for uri in (f"{root}/no/such/folder.sno", "git:/project/user.sno?ref", machine.write("a b/é+.sno", "")):
        await editor.diagnostics(editor.open(uri, "main = 1 + true\n"), 1)
        assert "main : " in await editor.hover(uri, "^main")
    assert await editor.diagnostics(odd, 0) == []


async def test_several_folders_and_none(machine: Machine) -> None:
    shared = machine.write("core/shared.sno", "one = 1\n")
    inner = machine.write("core/deep/inner.sno", 'import "../shared.sno"\ntwo = one\n')
    app = machine.write("app/main.sno", 'import "../core/shared.sno"\nmain = one\n')
    core, other = ({"uri": (machine.root / name).as_uri(), "name": name} for name in ("core", "app"))
    editor = await machine.editor(workspaceFolders=[core, other])
    editor.open(shared, "one = 1\n")
    assert await editor.references(shared, "^one") == [(app, 1), (inner, 1), (shared, 0)]
    assert len(await editor.request("workspace/symbol", query="")) == 3
    with pytest.raises(JsonRpcException, match="main.sno:2:8 is outside the project"):
        await editor.ask("rename", shared, "^one", newName="uno")

    editor.notify("workspace/didChangeWorkspaceFolders", event={"added": [], "removed": [other]})
    assert await editor.references(shared, "^one") == [(inner, 1), (shared, 0)]
    editor.notify("workspace/didChangeWorkspaceFolders", event={"added": [], "removed": [core]})
    assert await editor.references(shared, "^one") == [(shared, 0)]
    await editor.ask("rename", shared, "^one", newName="uno")
    assert "not those of its folders" in editor.client.messages[0].message

    # A manifest marks a project. A home folder is none, even as the root.
    machine.write("core/sno.toml", '[package]\nname = "core"\nversion = "1.0.0"\n')
    home = {"uri": (machine.folder / "user").as_uri(), "name": "home"}
    editor.notify("workspace/didChangeWorkspaceFolders", event={"added": [home], "removed": []})
    assert await editor.references(shared, "^one") == [(inner, 1), (shared, 0)]
    lone = editor.open(machine.write("../user/lone.sno", ""), "lone = 1\n")
    beside = machine.write("../user/beside.sno", 'import "lone.sno"\nmain = lone\n')
    machine.write("../user/below/below.sno", 'import "../lone.sno"\nmain = lone\n')
    assert await editor.references(lone, "^lone") == [(beside, 1), (lone, 0)]
    await editor.diagnostics(editor.open(beside, 'import "lone.sno"\nmain = lone\n'), 0)
    editor.replace(lone, "lone", "gone")
    await editor.diagnostics(beside, 1)
