"""What each page holds: its file name, and how to render it from the notes of the moment."""

import re
from pathlib import PurePosixPath

from daimon_ls.lsp import rendering
from daimon_ls.lsp.pages import Render
from daimon_ls.lsp.rendering import Linker
from daimon_ls.memory import brief as briefs
from daimon_ls.memory import lookup, places, recall
from daimon_ls.memory.session import Memory
from daimon_ls.model.keys import digest
from daimon_ls.model.notes import Note

Contents = tuple[str, Render]

_MOST_NOTES = 300  # on one page


def _file_name(title: str, *identity: object) -> str:
    """Names are the tab's title. Only a digest stands for what a teammate chose."""
    safe = re.sub(r"[^\w-]", "-", title)
    return f"{safe}-{digest(ascii(identity), 8)}.md"


def brief(*, team: bool, everything: bool, authors: list[str]) -> Contents:
    def render(memory: Memory, link: Linker) -> str:
        most = None if everything else briefs.NOTES_PER_TEAMMATE
        found = briefs.brief(memory, team=team, most=most, authors=authors)
        blocks = filter(None, [found.own, *found.teammates])
        notes = [note for block in blocks for note in block.notes]
        recall.locate_all(memory, [*notes, *(answer for _, answer in found.answers)])
        return rendering.brief_page(found, link)

    if authors:
        return _file_name("teammates", authors, everything), render
    return f"{'full-' * everything}{'team-' * team}brief.md", render


def _listing(title: str, notes: list[Note], link: Linker) -> str:
    return rendering.notes_page(title, notes[:_MOST_NOTES], max(0, len(notes) - _MOST_NOTES), link)


def notes_by_id(ids: list[str]) -> Contents:
    def render(memory: Memory, link: Linker) -> str:
        notes = lookup.notes_by_id(memory, ids)
        return _listing("Note" if len(ids) == 1 else "Notes", notes, link)

    return _file_name("note", ids), render


def notes_on(path: str, line: int | None) -> Contents:
    """With a line, the page stays with the notes that were there, wherever edits move them."""
    followed: set[tuple[str, str | None]] = set()

    def at_line(memory: Memory, line: int) -> list[Note]:
        if followed:
            return [note for note in places.notes_in(memory, path) if _mark(note) in followed]
        notes = places.notes_at(memory, path, line + 1)
        followed.update(map(_mark, notes))
        return notes

    def render(memory: Memory, link: Linker) -> str:
        notes = places.notes_in(memory, path) if line is None else at_line(memory, line)
        symbols = {_mark(note)[1] for note in notes} - {None}
        subject = f"{symbols.pop()} in {path}" if line and len(symbols) == 1 else path
        return _listing(f"Notes on {subject}", notes, link)

    return _file_name(f"notes-{PurePosixPath(path).stem[:40]}", path, line), render


def _mark(note: Note) -> tuple[str, str | None]:
    return note.item_id, note.location.symbol if note.location else None
