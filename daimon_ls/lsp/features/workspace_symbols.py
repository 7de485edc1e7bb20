"""Recall as a workspace symbol search: a few rows, beside the user's real symbols."""

import asyncio
import re
from itertools import zip_longest

from lsprotocol import types

from daimon_ls.lsp.protocol.documents import span
from daimon_ls.lsp.render import titles
from daimon_ls.lsp.render.notes import FIRST_ENTRY_LINE
from daimon_ls.lsp.session import page_contents
from daimon_ls.lsp.session.checkout import Checkout
from daimon_ls.lsp.session.workspace import Workspace
from daimon_ls.memory.memory import Memory
from daimon_ls.memory.read import lookup, recall
from daimon_ls.model.errors import UserError
from daimon_ls.model.notes import Note, NoteKey

_ROWS = 5


async def _find(project: Checkout, query: str) -> list[tuple[Note, types.Location]]:
    def located(memory: Memory) -> list[tuple[Note, types.Location]]:
        found = recall.find(memory, query, limit=_ROWS, by_meaning=False)  # the user is typing
        notes = recall.locate(memory, _one_of_each_pair(found.notes))
        return list(zip(notes, _locations(memory, project, notes), strict=True))

    try:
        return await project.read(located)
    except UserError:  # such as half a filter, while it is being typed
        return []


def _one_of_each_pair(notes: list[Note]) -> list[Note]:
    """Keep only the better match of a question and its answer, since each row shows both."""
    kept: dict[NoteKey, Note] = {}
    for note in notes:
        kept.setdefault((note.answer or note).identity, note)
    return list(kept.values())


def _locations(memory: Memory, project: Checkout, notes: list[Note]) -> list[types.Location]:
    """Return each note's code, or else a page for it: only files open in every editor."""
    in_code = [_in_code(project, note) for note in notes]
    rest = (note for note, where in zip(notes, in_code, strict=True) if not where)
    specs = [page_contents.notes_by_id([note], [lookup.target_of(note)]) for note in rest]
    uris = (page.path.as_uri() for page in project.pages.write_all(memory, specs, shown=False))
    return [where or types.Location(next(uris), span(FIRST_ENTRY_LINE)) for where in in_code]


def _in_code(project: Checkout, note: Note) -> types.Location | None:
    if (where := note.location) and where.start and not note.is_settled:
        return types.Location(uri=project.uri(where.path), range=span(where.start - 1))
    return None


async def search(
    workspace: Workspace, params: types.WorkspaceSymbolParams
) -> list[types.SymbolInformation]:
    typed = params.query.strip()
    if len(typed) < 2 or not workspace.options.workspace_symbols:
        return []
    query = re.sub(r"(?<=\w)[+,](?=\w)", " ", typed)  # VS Code sends nothing after a space
    projects = workspace.projects.values()
    found = await asyncio.gather(*(_find(project, query) for project in projects))
    rows: dict[NoteKey, types.SymbolInformation] = {}
    for note, location in (row for tier in zip_longest(*found) for row in tier if row):
        name, container = titles.symbol_name(note), titles.symbol_container(note)
        if workspace.editor.can.vs_code:
            name, container = map(
                titles.without_icons, titles.symbol_for_vs_code(note, typed, len(rows) + 1)
            )
        row = types.SymbolInformation(
            name=name, kind=types.SymbolKind.String, container_name=container, location=location
        )
        rows.setdefault(note.identity, row)  # two folders can share a project
    return list(rows.values())[:_ROWS]
