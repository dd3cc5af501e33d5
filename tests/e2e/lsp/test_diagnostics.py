"""Errors, their fixes, and how they follow buffers and the disk."""

from editor import EVERYTHING, span
from machine import Machine

ERROR, WARNING = 1, 2


async def test_errors_come_with_hints_and_fixes(machine: Machine) -> None:
    editor = await machine.editor()
    uri = editor.open(machine.write("main.sno", "main = 1\n"), "total = 3\n\nmain = totl + 1\n")
    [error] = await editor.diagnostics(uri, 1)
    assert (span(error), error["code"], error["severity"]) == ((2, 7, 11), "unbound_variable", ERROR)
    assert "Write `total`" in error["message"]

    elsewhere = {"start": {"line": 0, "character": 0}, "end": {"line": 0, "character": 3}}
    assert await editor.ask("codeAction", uri, range=elsewhere, context={"diagnostics": []}) == []
    assert await editor.ask("codeAction", uri, range=EVERYTHING, context={"diagnostics": [], "only": ["source"]}) == []
    [action] = await editor.ask("codeAction", uri, range=error["range"], context={"diagnostics": [error]})
    assert action["title"] == "Replace `totl` with `total`"
    [change] = action["edit"]["documentChanges"]
    assert change["textDocument"] == {"uri": uri, "version": 1}
    editor.apply(uri, change["edits"])
    await editor.diagnostics(uri, 0)

    # Only the search for fixes reads this habit, and its edits mend the file only together.
    editor.replace(uri, "total + 1", "if total > 2 then 1 else 0")
    [action] = await editor.ask("codeAction", uri, range=EVERYTHING, context={"diagnostics": []})
    await editor.until(lambda: editor.published[-1]["diagnostics"] == action["diagnostics"])
    editor.apply(uri, action["edit"]["documentChanges"][0]["edits"])
    await editor.diagnostics(uri, 0)
    assert "? total > 2 -> 1 : 0" in editor.texts[uri]

    editor.replace(uri, "total = 3", "--- example: total == missing\ntotal = 3")
    [warning] = await editor.diagnostics(uri, 1)
    assert (editor.text_at(uri, warning["range"]), warning["severity"]) == ("missing", WARNING)

    for number in range(50):
        editor.replace(uri, "main = ", f"main = {number} + ")
    editor.replace(uri, editor.texts[uri], "main = 1 + true\n")
    assert (await editor.diagnostics(uri, 1))[0]["code"] == "type_mismatch"
    versions = [each["version"] for each in editor.published]
    assert versions == sorted(versions)
    editor.close(uri)
    await editor.until(lambda: editor.published[-1]["diagnostics"] == [])


async def test_an_unknown_name_gets_guesses_alone(bare: Machine) -> None:
    bare.write("zones é/north.sno", "vent n = n\ntotl = 1\n")
    editor = await bare.editor()
    uri = editor.open(bare.write("main.sno", ""), "main = vent (vent tmp)\r\n  temp = 1\r\n")
    for title, errors_left in (('Add `import "zones é/north.sno"`', 1), ("Replace `tmp` with `temp`", 0)):
        offered = await editor.ask("codeAction", uri, range=EVERYTHING, context={"diagnostics": []})
        [action] = [each for each in offered if each["title"] == title]
        assert not action["isPreferred"]
        editor.apply(uri, action["edit"]["documentChanges"][0]["edits"])
        await editor.diagnostics(uri, errors_left)
    assert editor.texts[uri] == 'import "zones é/north.sno"\r\n\r\nmain = vent (vent temp)\r\n  temp = 1\r\n'

    # Another file has this very name, so it may be no slip.
    editor.replace(uri, editor.texts[uri], "total = 3\nmain = totl\n")
    offered = await editor.ask("codeAction", uri, range=EVERYTHING, context={"diagnostics": []})
    assert [each["isPreferred"] for each in offered] == [False, False]


async def test_importers_follow_buffers_and_the_disk(machine: Machine) -> None:
    base = machine.write("lib/base.sno", "limit = 3\n")
    machine.write("middle.sno", 'import "lib/base.sno"\ntwice = limit * 2\n')
    machine.write("other.sno", "one = 1\n")
    editor = await machine.editor()
    text = 'import "other.sno"\nimport "middle.sno"\nmain = twice + one\n'
    main = editor.open(machine.write("main.sno", text), text)
    await editor.diagnostics(main, 0)

    editor.open(base, "\nlimit = 3 + nothing_here\n")
    [error] = await editor.diagnostics(main, 1)
    assert editor.text_at(main, error["range"]) == '"middle.sno"'
    assert error["message"].startswith("lib/base.sno:2:13: Undefined variable")
    [related] = error["relatedInformation"]
    assert (related["location"]["uri"], span(related["location"])) == (base, (1, 12, 24))
    await editor.until(lambda: editor.refreshes["inlayHint"] and editor.refreshes["semanticTokens"])
    editor.close(base)
    await editor.diagnostics(main, 0)

    # The editor says nothing of these.
    machine.write("other.sno", 'one = "1"\n')
    assert (await editor.diagnostics(main, 1))[0]["code"] == "type_mismatch"
    machine.write("other.sno", 'import "../outside.sno"\n')
    assert (await editor.diagnostics(main, 1)) and await editor.ask("hover", main, "+ ^one") is None
    machine.write("../outside.sno", "one = 1\n")
    await editor.diagnostics(main, 0)

    (machine.root / "middle.sno").unlink()
    editor.notify(
        "workspace/didChangeWatchedFiles", changes=[{"uri": (machine.root / "middle.sno").as_uri(), "type": 3}]
    )
    assert (await editor.diagnostics(main, 1))[0]["code"] == "import_not_found"
    editor.open((machine.root / "middle.sno").as_uri(), "twice = 2\n")
    await editor.diagnostics(main, 0)
