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
from daimon_ls.memory.read import lookup, overview, recall
from daimon_ls.model.errors import UserError
from daimon_ls.model.notes import Note, NoteKey
from daimon_ls.model.search import languages

_ROWS = 5
_CANDIDATES = page_contents.MOST_NOTES


async def _find(project: Checkout, query: str) -> list[tuple[Note, types.Location]]:
    def located(memory: Memory) -> list[tuple[Note, types.Location]]:
        found = recall.find(memory, query, limit=_ROWS, by_meaning=False)  # the user is typing
        notes = recall.locate(memory, recall.one_of_each_pair(found.notes))
        return list(zip(notes, _locations(memory, project, notes), strict=True))

    try:
        return await project.read(located)
    except UserError:  # such as half a filter, while it is being typed
        return []


async def _candidates(project: Checkout) -> list[tuple[Note, types.Location]]:
    """Return the notes that a question may be about. Those on no code share one page."""

    def located(memory: Memory) -> list[tuple[Note, types.Location]]:
        notes = recall.locate(
            memory, recall.one_of_each_pair(overview.likeliest(memory, _CANDIDATES))
        )
        rest = [lookup.target_of(note) for note in notes if not _in_code(project, note)]
        specs = [page_contents.notes_by_id([], rest)] if rest else []
        on_page = {
            note.identity: types.Location(page.path.as_uri(), span(line))
            for page in project.pages.write_all(memory, specs, shown=False)
            for line, note in page.entries.items()
        }
        places = (_in_code(project, note) or on_page.get(note.identity) for note in notes)
        return [(note, where) for note, where in zip(notes, places, strict=True) if where]

    return await project.read(located)


def _locations(memory: Memory, project: Checkout, notes: list[Note]) -> list[types.Location]:
    """Return each note's code, or else a page for it: only files open in every editor."""
    in_code = [_in_code(project, note) for note in notes]
    rest = (note for note, where in zip(notes, in_code, strict=True) if not where)
    specs = [page_contents.notes_by_id([note], [lookup.target_of(note)]) for note in rest]
    uris = (page.path.as_uri() for page in project.pages.write_all(memory, specs, shown=False))
    return [where or types.Location(next(uris), span(FIRST_ENTRY_LINE)) for where in in_code]


def _in_code(project: Checkout, note: Note) -> types.Location | None:
    """Return the note's code, or for a document its own file."""
    if part := note.document:
        return types.Location(uri=project.uri(part.path), range=span(part.line - 1))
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
    # Of a question, VS Code sends only `why`, and looks for the other words in the rows itself.
    is_question = workspace.editor.can.vs_code and languages.asks(typed.lower())
    found = await asyncio.gather(
        *(_candidates(project) if is_question else _find(project, query) for project in projects)
    )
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
    return list(rows.values())[: _CANDIDATES if is_question else _ROWS]
