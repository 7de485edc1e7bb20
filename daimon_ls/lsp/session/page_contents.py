"""What each page holds: its file name, and how to render it from the current notes."""

import re
import unicodedata
from collections.abc import Callable
from functools import partial
from pathlib import PurePosixPath
from typing import TYPE_CHECKING

from daimon_ls.lsp.render import titles
from daimon_ls.lsp.render.notes import (
    Linker,
    Rendered,
    brief_page,
    changes_page,
    documents_page,
    held_back_page,
    notes_page,
    review_page,
    whole_page,
)
from daimon_ls.memory.inbox import waiting
from daimon_ls.memory.memory import Memory
from daimon_ls.memory.read import brief as briefs
from daimon_ls.memory.read import documents, file_notes, lookup, review, show
from daimon_ls.memory.read.pages import PageSpec
from daimon_ls.memory.read.what_changed import what_changed
from daimon_ls.memory.teams import sharing
from daimon_ls.model.notes import Note
from daimon_ls.model.printable import capital, message_line

if TYPE_CHECKING:
    from daimon_ls.memory.write.backfill import BackfillPlan

Render = Callable[[Memory, Linker], Rendered]
FollowedNote = list[str | None]  # the id of a note and its symbol, as JSON keeps them

MOST_NOTES = 300  # on one page
_NAME_WIDTH = 60
TO_REVIEW = PageSpec("Needs review.md", "review", {})
DOCUMENTS = PageSpec("Documents.md", "documents", {})
HELD_BACK = PageSpec("Held back.md", "held back", {})


def _spec(title: str, kind: str, **arguments: object) -> PageSpec:
    """Return a page spec whose file name is the title in ASCII. It must quote no note."""
    unaccented = unicodedata.normalize("NFKD", title).encode("ascii", "ignore").decode()
    words = re.sub(r"[^\w.-]+", " ", unaccented)[:_NAME_WIDTH].strip(" .")
    return PageSpec(f"{words.removesuffix(' by')}.md", kind, arguments)


def brief(
    *, team: bool, everything: bool, authors: list[str], standing: bool, since: float | None
) -> PageSpec:
    if standing:
        return _spec("Standing notes", "standing", since=since or 0.0)
    if since:
        return changes(since)
    arguments = {"team": team, "everything": everything, "authors": authors}
    if authors:
        return _spec(f"Notes by {' and '.join(authors)}", "teammates", **arguments)
    title = f"{'Team' if team else 'Your'} brief{' in full' if everything else ''}"
    return _spec(title, "brief", **arguments)


def changes(since: float) -> PageSpec:
    return _spec("What changed", "since", since=since)


def whole_note(note: Note) -> PageSpec:
    first_id = note.ids[-1]  # so that an edit does not open a second page
    return _spec(_title_of([note]), "whole", id=first_id, author=note.author)


def notes_by_id(notes: list[Note], ids: list[str]) -> PageSpec:
    return _spec(_title_of(notes), "ids", ids=ids)


def _title_of(notes: list[Note]) -> str:
    return capital(titles.kind_and_author(notes[0])) if len(notes) == 1 else "Notes"


def notes_on(memory: Memory, path: str, line: int | None) -> PageSpec:
    """Return the spec for a file's or a line's notes. A line's page follows them when they move."""
    name = PurePosixPath(path).name
    if line is None:
        return _spec(f"Notes on {name}", "file", path=path)
    notes = file_notes.notes_at(memory, path, line + 1)
    title = f"Notes on {_subject(notes, line) or name}"
    return _spec(title, "line", path=path, line=line, followed=list(map(_as_followed, notes)))


def older_notes_on(path: str) -> PageSpec:
    return _spec(f"Older working notes on {PurePosixPath(path).name}", "older", path=path)


def _subject(notes: list[Note], line: int) -> str | None:
    symbols = {_symbol(note) for note in notes} - {None}
    return symbols.pop() if line and len(symbols) == 1 else None


def renderer(spec: PageSpec) -> Render | None:
    """Return the function that renders a page, or None if its spec is damaged or unknown."""
    match spec.kind, spec.arguments:
        case (
            "brief" | "teammates",
            {"team": bool(team), "everything": bool(everything), "authors": list(authors)},
        ):
            return partial(_brief, team, everything, list(map(str, authors)))
        case "standing", {"since": float(since)}:
            return lambda memory, link: brief_page(briefs.standing(memory, since), link)
        case "since", {"since": float(since)}:
            return partial(_changes, since)
        case "whole", {"id": str(item_id), "author": str(author)}:
            return partial(_whole, item_id, author)
        case "documents", _:
            return lambda m, link: documents_page(documents.counts(m), documents.listing(m), link)
        case "review", _:
            return lambda memory, link: review_page(review.review(memory), link)
        case "held back", _:
            return lambda memory, link: held_back_page(held_back_lines(sharing.offers(memory)))
        case "ids", {"ids": list(ids)}:
            return partial(_by_id, list(map(str, ids)))
        case "file", {"path": str(path)}:
            return lambda m, link: _listing(f"Notes on {path}", file_notes.notes_in(m, path), link)
        case "older", {"path": str(path)}:
            title = f"Older working notes on {path}"
            return lambda m, link: _listing(title, file_notes.older_notes_in(m, path), link)
        case "line", {"path": str(path), "line": int(line), "followed": list(followed)}:
            return partial(_on_line, path, line, followed)
    return None


def held_back_lines(offers: list["BackfillPlan"]) -> list[str]:
    return [message_line(line) for offer in offers for line in offer.preview()]


def _brief(
    team: bool, everything: bool, authors: list[str], memory: Memory, link: Linker
) -> Rendered:
    room = None if everything else briefs.ROOM
    return brief_page(briefs.brief(memory, team=team, room=room, authors=authors), link)


def _changes(since: float, memory: Memory, link: Linker) -> Rendered:
    recent = briefs.brief(memory, since=since)
    return changes_page(what_changed(memory, since), MOST_NOTES, recent, since, link)


def _whole(item_id: str, author: str, memory: Memory, link: Linker) -> Rendered:
    if waiting.find(memory, item_id):
        return whole_page(show.show(memory, item_id), link)
    note = next((n for n in lookup.notes_by_id(memory, [item_id]) if n.author == author), None)
    return whole_page(show.whole(memory, note), link) if note else _listing("Note", [], link)


def _listing(title: str, notes: list[Note], link: Linker) -> Rendered:
    return notes_page(title, notes[:MOST_NOTES], max(0, len(notes) - MOST_NOTES), link)


def _by_id(ids: list[str], memory: Memory, link: Linker) -> Rendered:
    notes = lookup.notes_by_id(memory, ids)
    return _listing(_title_of(notes), notes, link)


def _on_line(
    path: str, line: int, followed: list[FollowedNote], memory: Memory, link: Linker
) -> Rendered:
    if followed:
        notes = [note for note in file_notes.notes_in(memory, path) if _is_in(note, followed)]
    else:
        notes = file_notes.notes_at(memory, path, line + 1)
    subject = f"{symbol} in {path}" if (symbol := _subject(notes, line)) else path
    return _listing(f"Notes on {subject}", notes, link)


def _symbol(note: Note) -> str | None:
    return note.location.symbol if note.location else None


def _as_followed(note: Note) -> FollowedNote:
    return [lookup.with_author(note.identity.first_id, note.author), _symbol(note)]


def _is_in(note: Note, followed: list[FollowedNote]) -> bool:
    """Tell whether a page follows the note. Earlier releases stored its id without its author."""
    return _as_followed(note) in followed or [note.item_id, _symbol(note)] in followed
