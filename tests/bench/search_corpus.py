"""Projects of any size to search. Generated text would flatter a vector index, so the Markdown is real
prose and code: the commented passages of the crates that snod is built from."""

import os
import random
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from harness import HERE, BenchError

CHECKOUT = HERE.parents[1]
SECTIONS_PER_FILE = 20
FILES_PER_FOLDER = 25
SECTION_BYTES = 1000
COMMENTED_CODE = re.compile(r"((?:^[ \t]*//.*\n)+)((?:^(?![ \t]*//).*\S.*\n){1,12})", re.MULTILINE)


@dataclass(frozen=True)
class Section:
    title: str
    prose: str
    code: str

    def markdown(self) -> str:
        return f"## {self.title}\n\n{self.prose}\n\n{self.code}".encode()[:SECTION_BYTES].decode(errors="ignore")


def crate_sources() -> Iterator[Path]:
    registry = Path(os.environ.get("CARGO_HOME", Path.home() / ".cargo")) / "registry/src"
    for name, version in re.findall(r'name = "(.+)"\nversion = "(.+)"', (CHECKOUT / "Cargo.lock").read_text()):
        yield from sorted(registry.glob(f"*/{name}-{version}/**/*.rs"))


@cache
def sections() -> list[Section]:
    """Each comment once, in a fixed random order."""
    found: dict[str, Section] = {}
    for source in crate_sources():
        for comment, item in COMMENTED_CODE.findall(source.read_text(errors="ignore")):
            prose = " ".join(re.sub(r"//[/!]?|```|~~~", " ", comment).split()).lstrip("#=- ")
            code = [line.strip() for line in item.splitlines() if not line.strip().startswith(("#", "`", "~"))]
            if code and len(prose) > 10:
                found.setdefault(prose, Section(code[0][:80], prose, "\n".join(f"    {line}" for line in code)))
    ordered = list(found.values())
    random.Random(1).shuffle(ordered)
    return ordered


def write_markdown(folder: Path, chunks: int) -> None:
    if len(sections()) < chunks:
        raise BenchError(f"the crates' sources hold {len(sections())} items, not {chunks}; run `cargo fetch`")
    for number, start in enumerate(range(0, chunks, SECTIONS_PER_FILE)):
        page = folder / f"part{number // FILES_PER_FOLDER}/page{number}.md"
        page.parent.mkdir(parents=True, exist_ok=True)
        page.write_text("\n\n".join(one.markdown() for one in sections()[start : start + SECTIONS_PER_FILE]))


def write_programs(folder: Path, copies: int) -> None:
    """The language's test programs. Each is parsed and type-checked when it is indexed."""
    for copy in range(copies):
        (folder / f"copy{copy}").mkdir(parents=True)
        for program in (CHECKOUT / "tests/language/programs").glob("*.sno"):
            (folder / f"copy{copy}" / program.name).write_text(f"-- copy {copy}\n{program.read_text()}")
    # semble does not know the ending, and reads such files only when told to.
    (folder / ".sembleignore").write_text("!*.sno\n")


def queries(count: int) -> list[str]:
    """The first words of comments from the far end of the list, which no project holds."""
    openings = (re.findall(r"\w+", one.prose)[:8] for one in reversed(sections()))
    return [" ".join(words) for words in openings if len(words) > 3][:count]
