"""The answer to a hover request."""

import asyncio
from contextlib import suppress

from lsprotocol import types

from daimon_ls.lsp.protocol.documents import span, to_column, to_units
from daimon_ls.lsp.render.hovers import Hovers
from daimon_ls.lsp.session.workspace import OpenFile, Workspace
from daimon_ls.memory.read import hover as hovers
from daimon_ls.memory.read.file_notes import at_once

# A second in all: Neovim and Helix hold back the other servers' hovers until ours comes.
_PLACING_SECONDS, _BY_NAME_SECONDS = 0.7, 0.3


async def _in_time(source: OpenFile, line: int, column: int, text: str) -> hovers.Hover | None:
    """Return the hover. If placing the file's notes takes too long, match by name alone."""
    project = source.project
    for ask, pool, seconds in (
        (hovers.hover, project.pools.hovering, _PLACING_SECONDS),
        (hovers.by_name_alone, project.pools.reading, _BY_NAME_SECONDS),
    ):
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                return await project.read_on(pool, at_once, ask, source.path, line, column, text)
    return None


async def hover(workspace: Workspace, params: types.HoverParams) -> types.Hover | None:
    source = workspace.source(params.text_document.uri)
    if not (source and workspace.options.hovers):
        return None
    can, line = workspace.editor.can, params.position.line
    text = source.document.line(line)
    column = to_column(text, params.position.character, can.encoding)
    found = await _in_time(source, line + 1, column, text)
    if not found:
        return None
    render = Hovers(can.markdown)
    value = render.person(found.teammate) if found.teammate else render.notes(found)
    kind = types.MarkupKind.Markdown if can.markdown else types.MarkupKind.PlainText
    start, end = (to_units(text, at, can.encoding) for at in (found.start, found.end))
    return types.Hover(
        contents=types.MarkupContent(kind=kind, value=value), range=span(line, start, end)
    )
