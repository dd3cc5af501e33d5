"""Runs Haskell programs in one GHCi, and gives what each printed. See README.md.

A line that reads as the result of `show` is a value, and any other is text.
"""

import json
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

START, FINISHED = "\x02", "\x03"
RUN = 'System.Timeout.timeout 5000000 main >>= Prelude.mapM_ (\\_ -> Prelude.putStr "\\3")'
TOKEN = re.compile(r""" ?("(?:\\.|[^"\\])*"|'(?:\\.[^']*|[^'\\])'|-?Infinity|-?\d[\d.e-]*|[A-Z]\w*|[][(),])""")
ESCAPES = {"n": "\n", "t": "\t", "&": ""}


def unescaped(text: str) -> str:
    return re.sub(r"\\(\d+|.)", lambda it: chr(int(it[1])) if it[1].isdigit() else ESCAPES.get(it[1], it[1]), text)


def atom(tokens: list[str]) -> Any:
    token = tokens.pop()
    if token in ("(", "["):
        items = []
        while tokens[-1] not in (")", "]"):
            items.append(value(tokens))
            if tokens[-1] == ",":
                tokens.pop()
        tokens.pop()
        return items[0] if token == "(" and len(items) == 1 else ["list", items]
    if token[0] in "\"'":
        return unescaped(token[1:-1])
    if token in ("True", "False"):
        return token == "True"
    if token[0].isupper() and token not in ("Infinity", "NaN"):
        return ["constructor", [token]]
    return ["int", token] if token.lstrip("-").isdigit() else ["float", str(float(token))]


def value(tokens: list[str]) -> Any:
    is_named = tokens[-1][0].isupper()
    first = atom(tokens)
    while is_named and tokens and tokens[-1] not in (",", ")", "]"):
        first[1].append(atom(tokens))
    return first


def piece(line: str) -> Any:
    if not line or TOKEN.sub("", line):
        return line
    tokens = TOKEN.findall(line)[::-1]
    try:
        shown = value(tokens)
    except (IndexError, ValueError, TypeError, AttributeError):
        return line
    return line if tokens else {"text": line, "value": shown}


def pieces(output: str) -> list[Any] | None:
    if not output.endswith(FINISHED):
        return None
    return [part for line in output[:-1].split("\n") for part in ("\n", piece(line))][1:]


def run(programs: list[str]) -> list[list[Any] | None]:
    with tempfile.TemporaryDirectory() as folder:
        commands = []
        for number, program in enumerate(programs):
            Path(folder, f"P{number}.hs").write_text(program, encoding="utf-8")
            commands += [f":load P{number}.hs", 'Prelude.putStr "\\2"', RUN]
        ghci = subprocess.run(
            ["ghci", "-v0", "-w", "-ignore-dot-ghci"],
            input="\n".join(commands),
            cwd=folder,
            capture_output=True,
            encoding="utf-8",
            env={"PATH": os.environ["PATH"], "HOME": folder, "LC_ALL": "C.UTF-8"},
            check=True,
        )
    return [pieces(output) for output in ghci.stdout.split(START)[1:]]


if __name__ == "__main__":
    json.dump(run(json.load(sys.stdin)), sys.stdout)
