"""The client of pytest-lsp, with open documents. Each message passes through the protocol's typed model."""

import asyncio
import re
import time
from collections import Counter
from collections.abc import Callable
from typing import Any

from lsprotocol import converters, types
from pytest_lsp import client_capabilities, make_test_lsp_client

Json = Any
PATIENCE = 60
CONVERTER = converters.get_converter()
LINE_END = re.compile(r"\r\n|\r|\n")
REFRESHED = ("codeLens", "inlayHint", "semanticTokens")
EVERYTHING = {"start": {"line": 0, "character": 0}, "end": {"line": 1_000_000, "character": 0}}


def until(condition: Callable[[], object]) -> None:
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline, "it did not happen"
        time.sleep(0.01)


def modern() -> Json:
    """VS Code's capabilities, with those that it has gained since pytest-lsp recorded them."""
    capabilities = CONVERTER.unstructure(client_capabilities("visual-studio-code"))
    capabilities["workspace"] |= {feature: {"refreshSupport": True} for feature in REFRESHED}
    return capabilities


def span(found: Json) -> tuple[int, int, int]:
    """The line, and the first and last column, of a range within one line."""
    start, end = found["range"]["start"], found["range"]["end"]
    assert start["line"] == end["line"]
    return start["line"], start["character"], end["character"]


class Editor:
    def __init__(self) -> None:
        self.client: Any = make_test_lsp_client()
        self.texts: dict[str, str] = {}
        self.versions: dict[str, int] = {}
        self.published: list[Json] = []
        self.refreshes: Counter[str] = Counter()
        self.offered: Json = None
        self.client.protocol.fm.features[types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS] = self.take_diagnostics
        for feature in REFRESHED:
            self.count_refreshes(feature)

    def take_diagnostics(self, params: types.PublishDiagnosticsParams) -> None:
        self.published.append(CONVERTER.unstructure(params))

    def count_refreshes(self, feature: str) -> None:
        def count(*_: object) -> None:
            self.refreshes[feature] += 1

        self.client.feature(f"workspace/{feature}/refresh")(count)

    async def initialize(self, capabilities: Json, params: Json) -> None:
        params = params | {"capabilities": modern() if capabilities is None else capabilities}
        result = await self.client.initialize_session(CONVERTER.structure(params, types.InitializeParams))
        self.offered = CONVERTER.unstructure(result)["capabilities"]

    async def quit(self) -> None:
        process = self.client._server
        assert process
        try:
            if process.returncode is None:
                await asyncio.wait_for(self.client.shutdown_session(), PATIENCE)
        finally:
            if process.returncode is None:
                process.kill()
            await self.client.stop()
        assert (process.returncode, self.client.error) == (0, None)

    async def until(self, condition: Callable[[], object]) -> None:
        deadline = time.monotonic() + PATIENCE
        while not condition():
            assert time.monotonic() < deadline, self.published[-3:]
            await asyncio.sleep(0.005)

    async def host(self, after: int = 0) -> str:
        """Where the session runs, once it has said so more than `after` times."""
        await self.until(lambda: len(self.client.log_messages) > after)
        return "daemon" if "in the daemon" in self.client.log_messages[-1].message else "own"

    def notify(self, method: str, **params: Json) -> None:
        self.client.protocol.notify(method, typed(method, params))

    async def request(self, method: str, **params: Json) -> Json:
        sent = self.client.protocol.send_request_async(method, typed(method, params))
        result = CONVERTER.unstructure(await asyncio.wait_for(sent, PATIENCE))
        return list(result) if isinstance(result, tuple) else result

    async def ask(self, feature: str, uri: str, at: str | None = None, **params: Json) -> Json:
        """`at` is a piece of the text, with `^` where the cursor is."""
        if at is not None:
            params["position"] = self.find(uri, at)
        return await self.request(f"textDocument/{feature}", textDocument={"uri": uri}, **params)

    async def references(self, uri: str, at: str, with_declaration: bool = True) -> list[tuple[str, int]]:
        found = await self.ask("references", uri, at, context={"includeDeclaration": with_declaration})
        return sorted((each["uri"], span(each)[0]) for each in found)

    async def hover(self, uri: str, at: str) -> str:
        return str((await self.ask("hover", uri, at))["contents"]["value"])

    def open(self, uri: str, text: str) -> str:
        self.texts[uri], self.versions[uri] = text, self.versions.get(uri, 0) + 1
        document = {"uri": uri, "languageId": "synoema", "version": self.versions[uri], "text": text}
        self.notify("textDocument/didOpen", textDocument=document)
        return uri

    def close(self, uri: str) -> None:
        self.notify("textDocument/didClose", textDocument={"uri": uri})

    def replace(self, uri: str, old: str, new: str) -> None:
        start = self.texts[uri].index(old)
        place = {"start": self.position(uri, start), "end": self.position(uri, start + len(old))}
        self.apply(uri, [{"range": place, "newText": new}])

    def apply(self, uri: str, edits: list[Json]) -> None:
        """Makes edits that all speak of the present text, and sends them as one change."""
        last_first = sorted(edits, key=lambda edit: self.index(uri, edit["range"]["start"]))[::-1]
        for edit in last_first:
            start, end = (self.index(uri, edit["range"][side]) for side in ("start", "end"))
            self.texts[uri] = self.texts[uri][:start] + edit["newText"] + self.texts[uri][end:]
        self.versions[uri] += 1
        changes = [{"range": edit["range"], "text": edit["newText"]} for edit in last_first]
        document = {"uri": uri, "version": self.versions[uri]}
        self.notify("textDocument/didChange", textDocument=document, contentChanges=changes)

    async def diagnostics(self, uri: str, count: int) -> list[Json]:
        """Waits until the present version has that many."""

        def latest() -> Json:
            return next((each for each in reversed(self.published) if each["uri"] == uri), {})

        await self.until(
            lambda: latest().get("version") == self.versions[uri] and len(latest()["diagnostics"]) == count
        )
        return list(latest()["diagnostics"])

    def width(self, text: str) -> int:
        encoding = self.offered["positionEncoding"]
        unit = {"utf-8": 1, "utf-16": 2, "utf-32": 4}[encoding]
        return len(text.encode(encoding if unit == 1 else f"{encoding}-le")) // unit

    def position(self, uri: str, index: int) -> Json:
        lines = LINE_END.split(self.texts[uri][:index])
        return {"line": len(lines) - 1, "character": self.width(lines[-1])}

    def find(self, uri: str, at: str) -> Json:
        return self.position(uri, self.texts[uri].index(at.replace("^", "")) + at.index("^"))

    def index(self, uri: str, position: Json) -> int:
        """It fails for a position that the text does not have."""
        text = self.texts[uri]
        start: int = [0, *(found.end() for found in LINE_END.finditer(text))][position["line"]]
        line = LINE_END.split(text[start:], maxsplit=1)[0]
        return start + [self.width(line[:length]) for length in range(len(line) + 1)].index(position["character"])

    def text_at(self, uri: str, place: Json) -> str:
        return self.texts[uri][self.index(uri, place["start"]) : self.index(uri, place["end"])]

    async def tokens(self, uri: str, **place: Json) -> list[tuple[str, ...]]:
        """The text of each, with its type and its modifiers."""
        data = (await self.ask(f"semanticTokens/{'range' if place else 'full'}", uri, **place))["data"]
        legend = self.offered["semanticTokensProvider"]["legend"]
        tokens, line, column, free = [], 0, 0, 0
        for at in range(0, len(data), 5):
            down, right, length, kind, flags = data[at : at + 5]
            line, column = line + down, right if down else column + right
            start, end = (self.index(uri, {"line": line, "character": side}) for side in (column, column + length))
            assert free <= start < end
            free = end
            modifiers = [name for bit, name in enumerate(legend["tokenModifiers"]) if flags >> bit & 1]
            tokens.append((self.texts[uri][start:end], legend["tokenTypes"][kind], *modifiers))
        return tokens


def typed(method: str, params: Json) -> Json:
    model: Json = types.METHOD_TO_TYPES[method][2]
    return CONVERTER.structure(params, model)
