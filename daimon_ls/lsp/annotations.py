"""Notes on the code: hovers, lenses, and hints for clients that have no lenses."""

import asyncio

from lsprotocol import types

from daimon_ls.lsp import scheduling, titles
from daimon_ls.lsp.documents import to_column, to_units
from daimon_ls.lsp.rendering import Hovers
from daimon_ls.lsp.workspace import Source, Workspace
from daimon_ls.memory import hover as hovers
from daimon_ls.memory import places

_HOVER_SECONDS = 1  # Neovim and Helix hold back the other servers' hovers until ours comes


def span(line: int, start: int = 0, end: int = 0) -> types.Range:
    return types.Range(
        start=types.Position(line=line, character=start),
        end=types.Position(line=line, character=end),
    )


async def hover(workspace: Workspace, params: types.HoverParams) -> types.Hover | None:
    source = workspace.source(params.text_document.uri)
    if not (source and workspace.options.hovers):
        return None
    can, line = workspace.editor.can, params.position.line
    text = source.document.line(line)
    column = to_column(text, params.position.character, can.encoding)
    try:
        async with asyncio.timeout(_HOVER_SECONDS):
            found = await source.project.read_on(
                scheduling.hovering, hovers.hover, source.path, line + 1, column, text
            )
    except TimeoutError:
        return None
    if not found:
        return None
    render = Hovers(can.markdown)
    value = (
        render.person(found.teammate) if found.teammate else render.notes(found.notes, found.capped)
    )
    kind = types.MarkupKind.Markdown if can.markdown else types.MarkupKind.PlainText
    start, end = (to_units(text, at, can.encoding) for at in (found.start, found.end))
    return types.Hover(
        contents=types.MarkupContent(kind=kind, value=value), range=span(line, start, end)
    )


async def _labels(
    workspace: Workspace, source: Source, uri: str
) -> list[tuple[int, types.Command]]:
    """What each lens says and does, by zero-based line."""
    mode = workspace.options.lenses
    if mode == "off":
        return []
    found = await source.project.read(places.file_notes, source.path)
    labels = []

    def add(line: int, title: str, command: str, /, **arguments: object) -> None:
        title = titles.without_icons(title) if workspace.editor.can.vs_code else title
        sent = [{"uri": uri, **arguments}]
        labels.append((line, types.Command(title=title, command=command, arguments=sent)))

    if found.visitors:
        authors = [visitor.author for visitor in found.visitors]
        add(0, titles.visitors_title(found.visitors), "daimon.brief", authors=authors)
    for place in found.places:
        if mode == "all" or place.whole_file:
            add(place.line - 1, titles.place_title(place), "daimon.showNotes", line=place.line - 1)
    return labels


async def lenses(workspace: Workspace, params: types.CodeLensParams) -> list[types.CodeLens] | None:
    uri = params.text_document.uri
    source = workspace.source(uri)
    labels = await _labels(workspace, source, uri) if source else []
    return [types.CodeLens(range=span(line), command=command) for line, command in labels] or None


async def hints(
    workspace: Workspace, params: types.InlayHintParams
) -> list[types.InlayHint] | None:
    uri, can = params.text_document.uri, workspace.editor.can
    source = workspace.source(uri)
    if can.lenses or not source:
        return None

    def at_end(line: int, title: str) -> types.InlayHint:
        text = source.document.line(line)
        end = types.Position(line=line, character=to_units(text, len(text), can.encoding))
        return types.InlayHint(position=end, label=title, padding_left=True)

    wanted = range(params.range.start.line, params.range.end.line + 1)
    labels = await _labels(workspace, source, uri)
    return [at_end(line, command.title) for line, command in labels if line in wanted] or None
