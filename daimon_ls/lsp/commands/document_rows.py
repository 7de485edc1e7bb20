"""The checkout's documents as a part of the Team view."""

from collections.abc import Container

from daimon_ls.lsp.commands.note_json import for_client
from daimon_ls.lsp.protocol.action import Action
from daimon_ls.lsp.render import titles
from daimon_ls.lsp.render.rows import count_with_above, group, row
from daimon_ls.lsp.session.checkout import Checkout
from daimon_ls.memory.memory import Memory
from daimon_ls.memory.read import documents
from daimon_ls.model import labels
from daimon_ls.model.notes import Json, Note, NoteKey

_MOST = 100  # of one kind
_FEW = 12  # of one kind, which start unfolded


def documents_part(
    memory: Memory, project: Checkout, above: Container[NoteKey], *, is_open: bool
) -> list[Json]:
    """Return the part, without the documents that are `above`. It is empty if there are none."""
    if not (counts := project.documents):
        return []
    every = documents.located(memory)  # marking the stale ones would read history at each refresh
    notes = [note for note in every if note.identity not in above]
    rows = []
    for heading, listed in labels.document_sections(notes).items():
        some = [_document(project, note) for note in listed[:_MOST]]
        rows += group("kind", heading, some, len(listed), is_open=len(listed) <= _FEW)
    page = Action("documents", "Read them all on one page…", "documents", {})
    rows.append(row("more", page.title, offer=page.as_json(project.uri(""))))
    count = count_with_above(len(notes), len(every) - len(notes))
    [part] = group("documents", "Documents", rows, count, is_open=is_open)
    return [part | {"detail": labels.found_label(counts)}]


def _document(project: Checkout, note: Note) -> Json:
    """Return a row with the document's title, which opens its file at its first line."""
    shown = for_client(project, note)
    [opening] = (offer for offer in shown["offers"] if offer["name"] == "open")
    titled = note._replace(text=note.document.title if note.document else note.text)
    found = row("document", titles.labelled(titled), note.author, note=shown, offer=opening)
    return found | {"detail": shown["title"]}
