"""The verdict above each rule is of the text as it is now."""

import asyncio

import pytest
from editor import Editor, span
from machine import Machine
from pygls.exceptions import JsonRpcException

RULES = """\
import "limits.sno"

rule_valve : Int -> Int
  ensures result <= 100
rule_valve level = min level top

rule_table = [1 2]

rule_alarm level = level > top
"""
# The number is the product of two primes of 31 bits.
HARD = """\
rule_factors : Int -> Int -> Bool
  requires a > 1 && a < 4000000000 && b > 1 && b < 2000000000
  ensures not result
rule_factors a b = a * b == 2147483647 * 1610612741
"""
WAITING = "verifying…"


async def titles(editor: Editor, uri: str) -> list[str]:
    return [lens["command"]["title"] for lens in await editor.ask("codeLens", uri)]


async def verdicts(editor: Editor, uri: str) -> list[str]:
    """It asks again only when it is told to."""
    while True:
        before = editor.refreshes["codeLens"]
        found = await titles(editor, uri)
        if WAITING not in found:
            return found
        await refresh_after(editor, before)


async def refresh_after(editor: Editor, count: int) -> None:
    await editor.until(lambda: editor.refreshes["codeLens"] > count)


async def test_verdicts_follow_the_file_and_its_imports(machine: Machine) -> None:
    limits = machine.write("limits.sno", "top = 100\n")
    editor = await machine.editor()
    uri = editor.open(machine.write("rules.sno", ""), RULES)
    assert await verdicts(editor, uri) == ["proved", "proved"]
    assert [span(lens) for lens in await editor.ask("codeLens", uri)] == [(2, 0, 10), (8, 0, 10)]

    before = editor.refreshes["codeLens"]
    editor.open(limits, "top = 101\n")
    await refresh_after(editor, before)
    valve, alarm = await verdicts(editor, uri)
    assert valve.startswith("counterexample: level = 101. ") and alarm == "proved"
    assert await titles(editor, limits) == []
    editor.close(limits)
    assert await titles(editor, uri) == ["proved", "proved"]

    machine.write("limits.sno", "top = 200\n")
    assert (await titles(editor, uri))[0] != "proved"
    editor.replace(uri, "min level top", "min level")
    assert set(await titles(editor, uri)) == {"not verified: the program has errors"}

    # Without imports, too, the verdict is of this very text.
    editor.replace(uri, editor.texts[uri], "rule_half : Int -> Int\nrule_half x = x / 2\n")
    assert await verdicts(editor, uri) == ["proved"]
    editor.replace(uri, "x / 2", "2 / x")
    assert (await verdicts(editor, uri))[0].startswith("counterexample: x = 0. ")


async def test_a_hard_proof_holds_nothing_up_alone(bare: Machine) -> None:
    bare.env["SNOD_TIMEOUT_SEC"] = "300"
    editor = await bare.editor({})
    uri = editor.open(bare.write("rules.sno", ""), HARD)
    held = asyncio.create_task(titles(editor, uri))
    await editor.diagnostics(uri, 0)
    assert "rule_factors : Int" in await editor.hover(uri, "^rule_factors a")
    editor.replace(uri, "a * b == 2147483647 * 1610612741", "false")
    with pytest.raises(JsonRpcException, match="has changed"):
        await held
    # It would wait for minutes if the first proof went on.
    while (found := await titles(editor, uri)) == [WAITING]:
        pass
    assert found == ["proved"]

    bare.env["SNOD_TIMEOUT_SEC"] = "1"
    hasty = await bare.editor()
    [verdict] = await verdicts(hasty, hasty.open(uri, HARD))
    assert verdict.startswith(("tested", "untested")) and "time" in verdict


async def test_easy_verdicts_do_not_wait_for_a_hard_one_alone(bare: Machine) -> None:
    bare.env["SNOD_TIMEOUT_SEC"] = "300"
    editor = await bare.editor()
    helpers = "".join(
        f"{name} : Bool -> Int\n  ensures result > 0\n{name} on = ? on -> 1 : {off}\n"
        for name, off in (("sound", 2), ("broken", 0))
    )
    uri = editor.open(bare.write("rules.sno", ""), HARD + "rule_warm c = c > 20\n" + helpers)
    while True:
        before = editor.refreshes["codeLens"]
        found = await titles(editor, uri)
        if set(found) != {WAITING}:
            break
        await refresh_after(editor, before)
    hard, easy, broken = found
    assert (hard, easy) == (WAITING, "proved")
    assert broken.startswith("counterexample: on = false. ")
