"""Finds the standing notes that repeat one another, share their code, or replace one note."""

import os
from collections.abc import Iterator
from typing import Literal, NamedTuple

from daimon_ls.memory.memory import Memory
from daimon_ls.memory.snapshot import overlaps
from daimon_ls.model import similar
from daimon_ls.model.notes import Json, Location, Note, Overlap, pins_in
from daimon_ls.model.order import relevance


class Clash(NamedTuple):
    """Standing notes of which a person may want to keep only one."""

    why: Literal["conflict", "duplicate"]
    notes: list[Note]  # oldest first


def _saying(memory: Memory, text: str, kind: str) -> list[Note]:
    alike = memory.snapshot().select(overlaps.saying, text)
    return sorted((note for note in alike if note.kind == kind), key=relevance)


def before_saving(memory: Memory, text: str, kind: str) -> list[Note]:
    """Return the standing notes that a new one would repeat. Restating one's own repeats none."""
    alike = _saying(memory, text, kind)
    return [note for note in alike if not (note.answers or (note.own and note.text == text))]


def with_new_note(memory: Memory, new: Note) -> list[Overlap]:
    """Return the other standing notes that say nearly the same, and then those on its code."""
    found = {n.identity: Overlap(n, "duplicate") for n in _saying(memory, new.text, new.kind)}
    for note in sorted(_on_same_code(memory, new), key=relevance):
        found.setdefault(note.identity, Overlap(note, "same-code"))
    return [
        one
        for key, one in found.items()
        if key != new.identity and not (one.why == "duplicate" and one.note.answers)
    ]


def _on_same_code(memory: Memory, new: Note) -> Iterator[Note]:
    if not (pins := pins_in(new.pin)):
        return
    from daimon_ls.memory.placement.pinned import once_per_pin

    snapshot, root, paths = memory.snapshot(), memory.project.root, {p.get("path") for p in pins}
    by_path = snapshot.select(overlaps.pinned_paths)
    # A pin in a file that is gone may have followed its code here.
    near = (
        rows
        for path, rows in by_path.items()
        if path in paths or not os.path.exists(f"{root}/{path}")
    )
    for note in snapshot.select(overlaps.of_rows, set[int]().union(*near)):
        if note.identity != new.identity:
            places = filter(None, map(memory.placer.pin_location, once_per_pin(note)))
            if any(_is_on(where, pin) for where in places for pin in pins):
                yield note


def _is_on(where: Location, pin: Json) -> bool:
    if where.path != pin.get("path") or where.start is None or where.end is None:
        return False
    return bool(where.start <= pin.get("end", 0) and pin.get("start", 0) <= where.end)


def clashes(memory: Memory, standing: list[Note]) -> Iterator[Clash]:
    """Yield the clashes among those located notes that no person has settled. Each is in one."""
    located = {note.identity: note for note in standing}
    for rivals in memory.snapshot().select(overlaps.rival_replacements):
        notes = _oldest_first([located.pop(n.identity) for n in rivals if n.identity in located])
        if _is_unsettled(notes):
            yield Clash("conflict", notes)
    comparable: dict[object, list[Note]] = {}
    for note in _oldest_first(list(located.values())):
        comparable.setdefault((note.kind, note.private, note.answers), []).append(note)
    for notes in comparable.values():
        for group in similar.groups([note.text for note in notes]):
            for together in _by_place([notes[at] for at in group]):
                if _is_unsettled(together):
                    yield Clash("duplicate", together)


def _oldest_first(notes: list[Note]) -> list[Note]:
    return sorted(notes, key=lambda note: (max(note.first_seen, note.edited), note.identity))


def _is_unsettled(notes: list[Note]) -> bool:
    """Tell whether there are several, and nobody has confirmed the newest since it stood."""
    if len(notes) < 2:
        return False
    newest = notes[-1]
    return not (newest.confirmed[1:] if newest.agent else newest.confirmed)


def _by_place(notes: list[Note]) -> list[list[Note]]:
    """Split notes that say the same by their pins. "Do not reorder" at two places is two rules."""
    unpinned = [note for note in notes if not _pinned_at(note)]
    pinned = [(where, note) for note in notes if (where := _pinned_at(note))]
    parts: list[list[Note]] = []
    path, end = None, 0
    for where, note in sorted(pinned, key=lambda pair: (pair[0].path, pair[0].start or 0)):
        if where.path != path or (where.start or 0) > end:
            parts.append([])
            path, end = where.path, 0
        parts[-1].append(note)
        end = max(end, where.end or 0)
    if len(parts) == 1:
        return [notes]
    return [_oldest_first(part) for part in (*parts, unpinned)]


def _pinned_at(note: Note) -> Location | None:
    return note.location if note.location and note.location.via != "mention" else None
