"""A minimal editor, for the demo: it starts the real server and asks what an editor asks."""

import asyncio
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from lsprotocol import types
from pygls.lsp.client import LanguageClient

from daimon_ls.model.errors import UserError

_PATIENCE_SECONDS = 90


class Scene(NamedTuple):
    workspace: Path
    file: Path
    line: int  # counted from 1, as is every line here
    column: int
    query: str


class Seen(NamedTuple):
    lenses: list[tuple[int, str]]
    hover: str
    symbols: list[tuple[str, str]]  # each name and container
    diagnostics: list[tuple[int, str]]


def look(
    command: list[str], env: dict[str, str], scene: Scene, ready: Callable[[Seen], bool]
) -> Seen:
    """Start the server and ask it until `ready`, since it syncs and indexes in the background."""
    try:
        return asyncio.run(_run_session(command, env, scene, ready))
    except TimeoutError:
        raise UserError("the language server did not show the sample's notes in time") from None


async def _run_session(
    command: list[str], env: dict[str, str], scene: Scene, ready: Callable[[Seen], bool]
) -> Seen:
    client = LanguageClient("daimon-ls-demo", "1")
    states: list[str] = []
    client.feature("daimon/status")(lambda status: states.append(status.state))
    published: list[types.PublishDiagnosticsParams] = []
    client.feature(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)(lambda params: published.append(params))
    for ignored in ("daimon/changed", types.WINDOW_LOG_MESSAGE):
        client.feature(ignored)(lambda _: None)
    await client.start_io(*command, env=env)
    try:
        async with asyncio.timeout(_PATIENCE_SECONDS):
            await _open_sample_file(client, scene)
            while (
                not ready(seen := await _request_features(client, scene, published))
                or "syncing" in states[-1:]
            ):
                await asyncio.sleep(0.2)
            await client.shutdown_async(None)
    finally:
        client.exit(None)
        await client.stop()  # type: ignore[no-untyped-call]
    return seen


async def _open_sample_file(client: LanguageClient, scene: Scene) -> None:
    abilities = types.TextDocumentClientCapabilities(
        code_lens=types.CodeLensClientCapabilities(),
        hover=types.HoverClientCapabilities(content_format=[types.MarkupKind.PlainText]),
    )
    capabilities = types.ClientCapabilities(text_document=abilities)
    folder = types.WorkspaceFolder(uri=scene.workspace.as_uri(), name=scene.workspace.name)
    await client.initialize_async(
        types.InitializeParams(capabilities=capabilities, workspace_folders=[folder])
    )
    client.initialized(types.InitializedParams())
    text = scene.file.read_text(encoding="utf-8")
    item = types.TextDocumentItem(
        uri=scene.file.as_uri(), language_id="python", version=1, text=text
    )
    client.text_document_did_open(types.DidOpenTextDocumentParams(text_document=item))


async def _request_features(
    client: LanguageClient, scene: Scene, published: list[types.PublishDiagnosticsParams]
) -> Seen:
    document = types.TextDocumentIdentifier(uri=scene.file.as_uri())
    at = types.Position(line=scene.line - 1, character=scene.column)
    lenses = await client.text_document_code_lens_async(
        types.CodeLensParams(text_document=document)
    )
    hover = await client.text_document_hover_async(
        types.HoverParams(text_document=document, position=at)
    )
    symbols = await client.workspace_symbol_async(types.WorkspaceSymbolParams(query=scene.query))
    return Seen(
        [(lens.range.start.line + 1, lens.command.title) for lens in lenses or () if lens.command],
        hover.contents.value if hover and isinstance(hover.contents, types.MarkupContent) else "",
        [(symbol.name, symbol.container_name or "") for symbol in symbols or ()],
        [
            (one.range.start.line + 1, one.message)
            for last in published[-1:]
            for one in last.diagnostics
        ],
    )
