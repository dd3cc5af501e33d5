"""The language server on a project of 50,000 lines, beside gopls on a like one if it is installed."""

import os
import random
import shutil
import statistics
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import modules
from harness import Bench, BenchError, Sandbox, output_of, print_table, require, sandbox
from lsp_client import Editor
from scaling import peak_mib

FILES = 500
PARTS = 8
EDITED = {"top": FILES - 1, "middle": FILES // 2, "base": 0}
KEYSTROKES = 40
QUESTIONS = 200
SEARCHES = 20
STARTS = 5
# A quick typist's. It lets the server start on the work that the next keystroke must stop.
TYPING_PAUSE = 0.08

GO_PART = """\
// AreaTHIS_PART is the area of a box of series PART.
func AreaTHIS_PART(b BoxTHIS_PART) int { return b.W * b.H }

type BoxTHIS_PART struct{ W, H int }

func TotalTHIS_PART(sides []int) int {
\tbig := 0
\tfor _, n := range sides {
\t\tbig += AreaTHIS_PART(BoxTHIS_PART{n, n + PART})
\t}
\treturn PREFIXAreaOTHER_PART(PREFIXBoxOTHER_PART{W: 2, H: 3}) + base.Sum(big) + 0
}
"""


def go_package(number: int, choose: random.Random) -> str:
    """With the imports and the length of `modules.module`."""
    imports = sorted({number - 1, *choose.choices(range(number), k=2)}) if number else []
    text = f'package m{number}\n\nimport "p/base"\n' + "".join(f'import "p/m{other}"\n' for other in imports)
    text += "".join(f"var _ = m{other}.Total{other}_0\n" for other in imports)
    for part in range(PARTS):
        other = choose.choice(imports or [0])
        code = GO_PART.replace("PREFIX", f"m{other}." if imports else "")
        text += code.replace("PART", str(part)).replace("OTHER", str(other))
    return text.replace("THIS", str(number))


@dataclass(frozen=True)
class Language:
    name: str
    file: str
    source: Callable[[int, random.Random], str]
    # Each of these is first found where it is used, apart from the function's definition.
    area: str
    used_everywhere: str
    typed_after: str
    declaration: str
    other_files: dict[str, str]


SYNOEMA = Language("synoema", "m{0}.sno", modules.module, "area", "sum big", "sum big + ", "extra{0} = 1\n", {})
GO_FILES = {"go.mod": "module p\n\ngo 1.21\n", "base/base.go": "package base\n\nfunc Sum(n int) int { return n }\n"}
GO = Language("go", "m{0}/m.go", go_package, "Area", "Sum(big)", "Sum(big) + ", "var Extra{0} = 1\n", GO_FILES)


def write_project(box: Sandbox, language: Language) -> None:
    choose = random.Random(1)
    sources = {language.file.format(number): language.source(number, choose) for number in range(FILES)}
    for name, text in (sources | language.other_files).items():
        (box.project / name).parent.mkdir(exist_ok=True)
        (box.project / name).write_text(text)
    # A file that was written just now is read again at each look.
    time.sleep(0.2)


@contextmanager
def started(box: Sandbox, language: Language) -> Iterator[tuple[Editor, int, float]]:
    """An editor with the top file open, its server's process, and the time from its start to that file's diagnostics."""
    command = [str(box.programs / "sno"), "lsp"] if language is SYNOEMA else ["gopls"]
    env = box.env | {name: value for name, value in os.environ.items() if name == "GOROOT"}
    start, pipe, top = time.perf_counter(), subprocess.PIPE, language.file.format(EDITED["top"])
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, cwd=box.project, env=env) as process:
        try:
            editor = Editor(process, box.project.resolve())
            editor.open(top, language.name)
            yield editor, process.pid, editor.diagnostics(top, start, None)
            editor.quit()
        finally:
            process.kill()


def cell(times: list[float]) -> str:
    median, high = statistics.median(times), statistics.quantiles(times, n=20, method="inclusive")[-1]
    digits = 2 if median < 1 else 1 if median < 100 else 0
    return f"{median:.{digits}f} / {high:.{digits}f}"


def keystrokes(editor: Editor, language: Language, name: str, leaves_error: bool) -> list[float]:
    """Each makes a text that the server has not seen."""
    start = editor.texts[name].index(language.typed_after) + len(language.typed_after)
    times, typed = [], ""
    for number in range(KEYSTROKES):
        time.sleep(TYPING_PAUSE)
        word = f"missing{number}" if leaves_error else str(number + 2)
        moment = editor.edit(name, start, start + len(typed), typed := f"{word} + ")
        times.append(editor.diagnostics(name, moment, word if leaves_error else None))
    editor.diagnostics(name, editor.edit(name, start, start + len(typed), ""), None)
    return times


def completions(editor: Editor, language: Language, name: str, wanted: str) -> list[float]:
    """Each follows a keystroke's diagnostics."""
    start = editor.texts[name].index(language.typed_after) + len(language.typed_after)
    times, typed = [], ""
    for number in range(KEYSTROKES):
        time.sleep(TYPING_PAUSE)
        begun = wanted[: len(wanted) - 2]
        editor.diagnostics(name, editor.edit(name, start, start + len(typed), typed := f"{number} + {begun} + "), begun)
        found, elapsed = editor.ask("completion", name, start + len(typed) - len(" + "))
        if wanted not in [item["label"] for item in found["items"]]:
            raise BenchError(f"completion did not offer {wanted}")
        times.append(elapsed)
    editor.diagnostics(name, editor.edit(name, start, start + len(typed), ""), None)
    return times


def hovers_beside_importers(editor: Editor, language: Language) -> list[float]:
    """Each follows a keystroke that changes what the base file shows, so that all files are to be checked again."""
    name, function = language.file.format(EDITED["base"]), f"{language.area}0_0"
    end, times = len(editor.texts[name]), []
    for number in range(KEYSTROKES):
        time.sleep(TYPING_PAUSE)
        moment = editor.edit(name, end, len(editor.texts[name]), language.declaration.format(number))
        editor.diagnostics(name, moment, None)
        found, elapsed = editor.ask("hover", name, editor.texts[name].rindex(function, 0, end))
        if function not in found["contents"]["value"]:
            raise BenchError(f"hover gave {str(found)[:300]}")
        times.append(elapsed)
    return times


def repeated(count: int, ask: Callable[[], tuple[Any, float]], is_right: Callable[[Any], bool]) -> list[float]:
    times = []
    for _ in range(count):
        answer, elapsed = ask()
        if not is_right(answer):
            raise BenchError(f"the language server gave {str(answer)[:300]}")
        times.append(elapsed)
    return times


def questions(editor: Editor, language: Language) -> dict[str, list[float]]:
    """About the function that the middle file's first part imports."""
    name = language.file.format(EDITED["middle"])
    text = editor.texts[name]
    everywhere = text.index(language.used_everywhere)
    imported = text.rindex(language.area, 0, everywhere)
    function = text[imported:].partition("_")[0] + "_0"
    home = editor.uri(language.file.format(function.removeprefix(language.area).removesuffix("_0")))
    sources = [(editor.root / language.file.format(number)).read_text() for number in range(FILES)]
    code = [line for source in sources for line in source.splitlines() if not line.startswith("//")]
    mentions = sum(line.count(function) for line in code)
    with_declaration, without = ({"includeDeclaration": flag} for flag in (True, False))

    def edits(rename: Any) -> int:
        return sum(len(change["edits"]) for change in rename["documentChanges"])

    def ask(feature: str, index: int, **params: object) -> Callable[[], tuple[Any, float]]:
        return lambda: editor.ask(feature, name, index, **params)

    few = ask("references", imported, context=with_declaration)
    return {
        "Hover": repeated(QUESTIONS, ask("hover", imported), lambda it: function in it["contents"]["value"]),
        "Definition": repeated(QUESTIONS, ask("definition", imported), lambda it: it[0]["uri"] == home),
        "Completion, after a keystroke": completions(editor, language, name, f"{language.area}{EDITED['middle']}_7"),
        "References, a few": repeated(SEARCHES, few, lambda it: len(it) == mentions),
        f"References, {FILES * PARTS:,} in all files": repeated(
            SEARCHES, ask("references", everywhere, context=without), lambda it: len(it) == FILES * PARTS
        ),
        # gopls renames in the doc comment too.
        "Rename": repeated(
            SEARCHES, ask("rename", imported, newName=f"{function}x"), lambda it: edits(it) - mentions in (0, 1)
        ),
    }


def peak_of_family(pids: list[int]) -> float:
    rows = [[int(number) for number in line.split()] for line in output_of(["ps", "-Ao", "pid=,ppid="]).splitlines()]
    return sum(peak_mib(pid) for pid, parent in rows if pid in pids or parent in pids)


def column(bench: Bench, language: Language, has_daemon: bool) -> dict[str, str]:
    with sandbox(bench) as box:
        write_project(box, language)
        daemons = []
        if has_daemon:
            with box.shim() as shim:
                modules.check_top(shim, FILES)
            daemons.append(box.daemon_pid())
        starts = []
        for _ in range(STARTS):
            # gopls keeps analyses on disk.
            shutil.rmtree(box.folder / ".cache/gopls", ignore_errors=True)
            with started(box, language) as (_, _, elapsed):
                starts.append(elapsed)
        times = {"From its start to the top file's diagnostics": starts}
        with started(box, language) as (editor, pid, _):
            names = {place: language.file.format(number) for place, number in EDITED.items()}
            for name in (names["middle"], names["base"]):
                editor.diagnostics(name, editor.open(name, language.name), None)
            for place, name in names.items():
                times[f"Keystroke to diagnostics, {place} file"] = keystrokes(editor, language, name, False)
                times[f"The same, leaving an error in the {place} file"] = keystrokes(editor, language, name, True)
            times |= questions(editor, language)
            times["Hover, while importers are checked again"] = hovers_beside_importers(editor, language)
            memory = peak_of_family([pid, *daemons])
        return {row: cell(each) for row, each in times.items()} | {"Peak memory of all processes": f"{memory:.0f} MiB"}


def report(bench: Bench) -> None:
    require("ps")
    columns = {"`sno lsp` alone": column(bench, SYNOEMA, False), "Beside a warm daemon": column(bench, SYNOEMA, True)}
    if shutil.which("gopls") and shutil.which("go"):
        columns["gopls"] = column(bench, GO, False)
    rows = [[row, *(each[row] for each in columns.values())] for row in next(iter(columns.values()))]
    print_table(
        f"The language server, on {FILES} files of 100 lines",
        ["Median / 95th percentile, in ms", *columns],
        rows,
        f"Three files are open. {STARTS} starts, {KEYSTROKES} keystrokes {TYPING_PAUSE * 1000:.0f} ms apart, "
        f"{QUESTIONS} hovers and definitions, and {SEARCHES} of each search.",
    )
