"""How often a search for a bare name gives its definition first, in Python packages from PyPI."""

import ast
import dataclasses
import shutil
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path

from harness import Bench, BenchError, Shim, output_of, print_table, sandbox

# The ranking was developed on click and attrs, so they are not here.
PACKAGES = ("requests==2.32.3", "flask==3.0.3", "httpx==0.27.2", "jinja2==3.1.4", "pytest==8.3.3")

# A file from the root, and a line.
Place = tuple[str, int]
# A tool, its arguments beside the query, the field that lists its hits, and a hit's field for its file.
Search = tuple[str, Mapping[str, object], str, str]
SEARCHES: dict[str, Search] = {
    "`search_code`": ("search_code", {}, "matches", "file"),
    "`search_unified`": ("search_unified", {}, "hits", "source"),
    "The same, scope `code`": ("search_unified", {"scopes": ["code"]}, "hits", "source"),
}


def download(package: str, folder: Path) -> Path:
    """The unpacked source distribution, with its tests and docs."""
    name = package.partition("==")[0]
    output_of([sys.executable, "-m", "pip", "download", "--no-deps", "--no-binary", name, "--dest", folder, package])
    shutil.unpack_archive(next(folder.glob("*.tar.gz")), folder / "source")
    return next((folder / "source").iterdir())


def definitions(module: ast.Module) -> Iterator[tuple[str, int]]:
    """Every function and class, and the variables at the top of the module."""
    for node in ast.walk(module):
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            yield node.name, node.lineno
    for statement in module.body:
        targets: list[ast.expr] = []
        if isinstance(statement, ast.Assign):
            targets = statement.targets
        elif isinstance(statement, ast.AnnAssign):
            targets = [statement.target]
        yield from ((target.id, target.lineno) for target in targets if isinstance(target, ast.Name))


def unique_names(root: Path) -> dict[str, Place]:
    places = defaultdict(list)
    for path in sorted(root.rglob("*.py")):
        try:
            module = ast.parse(path.read_bytes())
        except SyntaxError:
            continue
        for name, line in definitions(module):
            places[name].append((path.relative_to(root).as_posix(), line))
    return {name: found[0] for name, found in places.items() if len(found) == 1}


def first_hit(shim: Shim, search: Search, name: str) -> Place | None:
    tool, arguments, hits, file = search
    result, _ = shim.request("tools/call", {"name": tool, "arguments": {"query": name, **arguments}})
    found = result["structuredContent"].get(hits)
    return (found[0][file], found[0]["line"]) if found else None


def shares(bench: Bench, root: Path, names: Mapping[str, Place]) -> list[str]:
    with sandbox(bench) as box:
        shutil.copytree(root, box.project, dirs_exist_ok=True)
        with box.shim() as shim:
            counts = [
                sum(first_hit(shim, search, name) == place for name, place in names.items())
                for search in SEARCHES.values()
            ]
    return [f"{count / len(names):.1%}" for count in counts]


def report(bench: Bench) -> None:
    rows = []
    for package in PACKAGES:
        with tempfile.TemporaryDirectory(prefix="sno-bench-") as folder:
            root = download(package, Path(folder))
            names = unique_names(root)
            if not names:
                raise BenchError(f"{package} defines no name")
            cells = shares(bench, root, names)
            if bench.beside:
                other = shares(dataclasses.replace(bench, programs=bench.beside.resolve()), root, names)
                cells = [f"{own} ({theirs})" for own, theirs in zip(cells, other, strict=True)]
        rows.append([package.replace("==", " "), f"{len(names):,}", *cells])
    print_table(
        "A name's definition as the first hit",
        ["Package", "Unique names", *SEARCHES],
        rows,
        "The names are the functions, classes and module variables that Python's `ast` finds once in the source "
        "distribution. A hit counts if its file and line are the definition's."
        + (" The other build is in brackets." if bench.beside else ""),
    )
