"""Finds where a touched note belongs in the new version of a change, which a forge shows."""

from typing import NamedTuple

from daimon_ls.memory.change.comparison import Comparison
from daimon_ls.memory.placement.placer import span
from daimon_ls.model.notes import Location, Note, NoteKey


class NewLines(NamedTuple):
    """Lines of the new version. A file that the change deletes has none."""

    path: str
    first: int | None
    last: int | None
    via: str

    def __str__(self) -> str:
        if self.first is None:
            return f"{self.path} (deleted)"
        if self.via == "scope":
            return self.path
        return f"{self.path}:{self.first}" + (f"-{self.last}" if self.last != self.first else "")


class TouchedNote(NamedTuple):
    note: Note
    places: list[NewLines]  # more than one if several lines set off its trigger


def placed(change: Comparison, listed: list[Note]) -> list[TouchedNote]:
    """Return each of the listed notes once, in the same order, with its places."""
    by_old_path = {file.change.old_path: file for file in change.files if file.change.old}
    present = {file.change.new_path for file in change.files if file.change.new}

    def moved(where: Location) -> NewLines:
        file = by_old_path.get(where.path)
        is_broad = where.via == "scope"
        if file is None or where.via == "trigger" or (is_broad and where.path in present):
            return NewLines(where.path, where.start or 1, where.end or 1, where.via)
        if not file.change.new:
            return NewLines(where.path, None, None, where.via)
        changed = file.difference.within(*span(where)) if file.difference and not is_broad else None
        first, last = changed or (1, 1)
        # Where lines were only deleted, that is the line that now follows them.
        return NewLines(file.change.new_path, first, max(first, last), where.via)

    found: dict[NoteKey, TouchedNote] = {}
    for note in listed:
        if note.location:
            touched = found.setdefault(note.identity, TouchedNote(note, []))
            touched.places.append(moved(note.location))
    return list(found.values())
