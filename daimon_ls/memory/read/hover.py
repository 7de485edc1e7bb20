"""The notes on the text under the cursor. A hover shows more than a lens, as it was asked for."""

import os
import re
from collections.abc import Collection, Iterable
from contextlib import closing
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from daimon_ls.code.mentions.parse import hover_keys, name_at
from daimon_ls.code.syntax.definitions import CALLABLE, Definition
from daimon_ls.code.text.lines import split_lines
from daimon_ls.code.text.locations import parse_at, relative_path
from daimon_ls.memory.memory import Memory
from daimon_ls.memory.placement.placer import mention_location
from daimon_ls.memory.read import brief, file_notes
from daimon_ls.memory.snapshot import selections
from daimon_ls.memory.snapshot.snapshot import Snapshot
from daimon_ls.memory.snapshot.sources import Person
from daimon_ls.model.briefs import PersonBrief
from daimon_ls.model.notes import Note, NoteKey
from daimon_ls.model.order import relevance
from daimon_ls.model.search.terms import parts_of

_NEWEST = 20  # of the open notes on a name; a hover shows only a few
_LOOKED_AT = 200  # more, where those are stale
_NOTES_PER_BRIEF = 4
_PERSON = (
    r"(?:(?<![\w.])@|\b(?:TODO|FIXME|NOTE|XXX|HACK|BUG)\(@?)(\w(?:[\w.-]|(?<=\w) (?=[\w .-]*\)))*)"
)


@dataclass
class Hover:
    """A hover's contents. `start` and `end` are code-point columns, and `end` is exclusive."""

    start: int
    end: int
    notes: list[Note]  # best first
    capped: bool = False  # there are more notes than were looked at
    unlisted: int = 0  # more are placed there, and rank below the best of `notes`
    teammate: PersonBrief | None = None


def hover(
    memory: Memory, path: str, line: int, column: int, text: str | None = None
) -> Hover | None:
    """Return the hover at a position. `text` is the line, which is otherwise read from the file."""
    if text is None:
        lines = split_lines(memory.placer.code.text(path) or "")
        text = lines[line - 1] if 0 < line <= len(lines) else ""
    with memory.placer.before_other_files(path):
        return _hover(memory, path, line, column, text, may_place=True)


def by_name_alone(memory: Memory, path: str, line: int, column: int, text: str) -> Hover | None:
    """Return a hover from the name under the cursor alone, without placing the file's notes."""
    return _hover(memory, path, line, column, text, may_place=False)


def _hover(
    memory: Memory, path: str, line: int, column: int, text: str, may_place: bool
) -> Hover | None:
    if teammate := _teammate_at(memory, text, column):
        return teammate
    named = name_at(text, column)
    definition = _defined_at(memory, path, line, named[0]) if named and may_place else None
    if definition:
        # A class's members have hovers of their own.
        span = (definition.start, definition.end) if definition.kind in CALLABLE else (line, line)
        notes, capped, unlisted = _on_lines(memory, path, *span, every=False)
    else:
        (notes, capped), unlisted = _naming(memory, named[0]) if named else ([], False), 0
        notes = _distinct([*notes, *_pinned_on(memory, path, line, line)])
    if line == 1 and may_place:
        naming = memory.placer.mentions(memory.snapshot(), path).best.get(None, [])
        where = mention_location(path, None, {})
        notes += [note._replace(location=where) for note in naming if note.document]
        notes = _distinct([*notes, *memory.placer.scopes.on_file(memory.snapshot(), path)])
    if not notes:
        return None
    start, end = named[1:] if named else (len(text) - len(text.lstrip()), len(text.rstrip()))
    return Hover(min(start, end), end, notes, capped, unlisted)


def _on_lines(
    memory: Memory, path: str, first: int, last: int, *, every: bool = True
) -> tuple[list[Note], bool, int]:
    """Return the notes on those lines, whether there may be more, and how many were left out.

    A definition can have thousands. Without `every`, the best are read and the rest counted.
    """
    snapshot, placer = memory.snapshot(), memory.placer
    notes, capped, outline = [], False, placer.code.outline(path)
    placed: list[Collection[NoteKey]] = []
    for definition in outline.named_on(first, last):
        naming, has_more = _naming(memory, definition.name)
        symbol, found = definition.qualified, placer.mentions(snapshot, path)
        where = mention_location(path, symbol, outline.by_name)
        linked = placer.naming(snapshot, path, symbol) if every else found.best.get(symbol, [])
        notes += naming + [note._replace(location=where) for note in linked]
        placed.append(found.ids.get(symbol, {}).keys())
        capped = capped or has_more or (found.lacks_older_work and not every)
    notes = _distinct([*notes, *_pinned_on(memory, path, first, last)])
    keys = placed[0] if len(placed) == 1 else set[NoteKey]().union(*placed)
    return notes, capped, len(keys) - sum(note.identity in keys for note in notes)


def notes_for_lines(
    memory: Memory, given: str, first: int, last: int
) -> tuple[list[Note], list[Note]]:
    """Return the notes on those lines of a user's path, and those on the code around them."""
    [(owner, paths)] = file_notes.by_repository(memory, [given])
    on_lines = _distinct(n for path in paths for n in _on_lines(owner, path, first, last)[0])
    shown = {note.identity for note in on_lines}
    around = [note for path in paths for note in _around_line(owner, path, first)]
    around = _distinct([*owner.placer.scopes.on_files(owner.snapshot(), paths), *around])
    return on_lines, [note for note in around if note.identity not in shown]


def notes_at(memory: Memory, given: list[str], cwd: Path) -> list[Note]:
    """Return the notes on each given path or `PATH:START-END`."""
    ranges = [g for g in given if re.search(r":\d+(-\d+)?$", g) and not os.path.lexists(cwd / g)]
    notes = file_notes.notes_under(memory, [path for path in given if path not in ranges], cwd)
    for path, first, last in map(parse_at, ranges):
        file = memory.project.root / relative_path(memory.project.root, path, cwd)
        on_lines, around = notes_for_lines(memory, str(file), first, last)
        notes += on_lines + around
    return notes


def _around_line(memory: Memory, path: str, first: int) -> list[Note]:
    """Return the notes on the whole file, or on a definition that encloses that line."""
    definitions = memory.placer.definitions(path)
    around = [name for name, d in definitions.items() if d.line < first <= d.end]
    return _distinct(
        note._replace(location=mention_location(path, symbol, definitions))
        for symbol in (None, *around)
        for note in memory.placer.naming(memory.snapshot(), path, symbol)
    )


def _distinct(notes: Iterable[Note]) -> list[Note]:
    return sorted({note.identity: note for note in notes}.values(), key=relevance)


def _defined_at(memory: Memory, path: str, line: int, name: str) -> Definition | None:
    definitions = memory.placer.code.outline(path).named_on(line, line)
    return next((d for d in definitions if d.name.rstrip("?!") == name), None)


def _pinned_on(memory: Memory, path: str, first: int, last: int) -> list[Note]:
    pins = memory.placer.pins_in(memory.snapshot(), path)
    return [note for note, at in pins if (at.start or 0) <= last and first <= (at.end or 0)]


def _naming(memory: Memory, name: str) -> tuple[list[Note], bool]:
    """Return the newest notes that mention a name, and whether there are more."""
    snapshot, capped = memory.snapshot(), False
    notes = list(memory.placer.documents_on(snapshot, name))
    for key in sorted(hover_keys(name.rstrip("?!"))):
        newest = snapshot.select_once(selections.newest_mentioning, key, _NEWEST)
        notes += memory.placer.shown(snapshot, newest)
        if len(newest) == _NEWEST:
            capped = True
            if len(notes) < _NEWEST:
                with closing(snapshot.select(selections.mentioning, key)) as filed:
                    older = islice(filed, _NEWEST, _NEWEST + _LOOKED_AT)
                    notes += islice(memory.placer.shown(snapshot, older), _NEWEST - len(notes))
            standing = snapshot.select_once(selections.standing_mentioning, key, _NEWEST)
            notes += memory.placer.shown(snapshot, standing)
    return notes, capped


def _teammate_at(memory: Memory, text: str, column: int) -> Hover | None:
    snapshot = memory.snapshot()
    if "@" not in text and "(" not in text:
        return None
    offset = max(0, column - 200)  # a minified line can be very long
    for match in re.finditer(_PERSON, text[offset : column + 200]):
        start, end = offset + match.start(1), offset + match.start(1) + len(match[1].rstrip(".-"))
        if offset + match.start() <= column < end and (person := _named(snapshot, text[start:end])):
            block = brief.block(memory, person, brief.Share(_NOTES_PER_BRIEF, 1))
            return Hover(start, end, [], teammate=block)
    return None


def _named(snapshot: Snapshot, handle: str) -> Person | None:
    """Return the one teammate whom a handle fits: a whole name, one word of it, or `alovelace`."""
    wanted = parts_of(handle).replace(" ", "")
    whole, partly = [], []
    for person in snapshot.teammates():
        parts = parts_of(person.name).split() or [person.key]
        if wanted == "".join(parts):
            whole.append(person)
        elif wanted in (*parts, parts[0][0] + parts[-1]):
            partly.append(person)
    people = whole or partly
    return people[0] if len(people) == 1 else None
