"""A snapshot's pinned notes, and which of them to look for in a file."""

from collections import defaultdict
from collections.abc import Callable, Container, Iterator
from functools import cache, cached_property
from typing import TYPE_CHECKING, NamedTuple

from daimon_ls.code.code_index import CodeIndex
from daimon_ls.memory.snapshot import selections
from daimon_ls.memory.snapshot.snapshot import Snapshot
from daimon_ls.model.notes import Json, Location, Note, as_code_ref, pins_in

if TYPE_CHECKING:
    from daimon_ls.memory.placement.pin_locator import PinLocator


def once_per_pin(note: Note) -> list[Note]:
    """Return the note once for each of its pins, each with the pin that it took the place of."""
    pins = pins_in(note.pin)
    earlier = once_per_pin(note.before_confirmation) if note.before_confirmation else []
    if not pins:
        return [note._replace(before_confirmation=one) for one in earlier] or [note]
    if len(pins) == 1 and not earlier:
        return [note]
    found = []
    for at, pin in enumerate(pins):
        same = [one for one in earlier if (one.pin or {}).get("symbol") == pin.get("symbol")]
        before = earlier[at] if len(earlier) == len(pins) else next(iter(same), None)
        found.append(note._replace(pin=as_code_ref([pin]), before_confirmation=before))
    return found


def _pin_key(note: Note) -> str:
    if not (note.pin or note.anchor) and note.before_confirmation:
        return _pin_key(note.before_confirmation)
    pin = note.pin or {}
    return f"{note.identity.person}\0{note.identity.first_id}\0{pin.get('path')}:{pin.get('start')}"


def _made_in(note: Note) -> str | None:
    return (note.pin or {}).get("path") or (note.anchor or {}).get("file")


def has_pin(note: Note) -> bool:
    return bool(note.pin or note.anchor or note.before_confirmation)


class _Pins(NamedTuple):
    """The pinned notes of a snapshot, with the values that every hover compares."""

    snapshot: Snapshot
    notes: list[Note]
    by_key: dict[str, list[int]]  # the positions in `notes`, by `_pin_key`
    by_file: dict[str | None, list[int]]  # the positions of those that were made in each file
    only_for: set[str] | None  # notes that cannot be in one of these files may be missing


class PinnedNotes:
    def __init__(self, code: CodeIndex, repository: Callable[[], str | None]) -> None:
        self._code, self._repository = code, repository
        self._pinned: _Pins | None = None
        self.found_in: dict[str, str | None] = {}  # the file in which each pin was last found
        self._at_home: set[str] = set()  # the pins that were last found where they were made

    @cached_property
    def locator(self) -> "PinLocator":
        """Return what searches for a pin. Most commands find all theirs in the cache."""
        from daimon_ls.memory.placement.pin_locator import PinLocator

        return PinLocator(self._code, self._repository)

    def _locate(self, note: Note) -> Location | None:
        spot = note.pin and not note.before_confirmation and self._code.cached_spot(note.pin)
        if spot and spot.drift == "none":
            return Location(spot.path, spot.start, spot.end, "pin")
        return self.locator.pin(note) if has_pin(note) else None

    def locations(self, note: Note) -> Iterator[Location]:
        """Yield where each of the note's pins is now."""
        for one in once_per_pin(note):
            where = self._locate(one)
            key, path = _pin_key(one), where.path if where and where.start else None
            self.found_in[key] = path
            if path and path == _made_in(one):
                self._at_home.add(key)
            else:
                self._at_home.discard(key)
            if where:
                yield where

    def every(self, snapshot: Snapshot) -> list[Note]:
        """Return each open pinned note, once for each of its pins."""
        return self._pins(snapshot).notes

    def maybe_in(self, snapshot: Snapshot, path: str) -> list[Note]:
        """Return those whose pin was made in this file, was last found there, or is lost."""
        pins = self._pins(snapshot, path)
        away = pins.by_key.keys() - self._at_home
        moved = (pins.by_key[key] for key in away if self.found_in.get(key) in (path, None))
        return [pins.notes[at] for at in sorted(set(pins.by_file.get(path, ())).union(*moved))]

    def _pins(self, snapshot: Snapshot, path: str | None = None) -> _Pins:
        """Return the pinned notes, or at least those that may be in that file.

        Most commands ask for one file only, and are spared reading the others' notes.
        """
        cached = self._pinned if self._pinned and self._pinned.snapshot is snapshot else None
        if cached is None or not (cached.only_for is None or path in cached.only_for):
            only_for = None
            if path and not (cached or self._code.history.on_question):  # an editor needs them all
                only_for = {path, *self._code.sources.buffers()}
            is_ruled_out = self._outside(only_for) if only_for else None
            found = snapshot.select(selections.pinned, is_ruled_out)
            notes = [one for note in found if note.is_open for one in once_per_pin(note)]
            cached = _Pins(snapshot, notes, defaultdict(list), defaultdict(list), only_for)
            for at, note in enumerate(notes):
                cached.by_key[_pin_key(note)].append(at)
                cached.by_file[_made_in(note)].append(at)
            self._pinned = cached
        return cached

    def _outside(self, paths: Container[str]) -> Callable[[Json], bool]:
        """Return a test for pins that are known to be still in their own files, none of those."""
        revision = cache(self._code.sources.revision)

        def is_outside(pin: Json) -> bool:
            spot = self._code.cached_spot(pin, revision)
            return spot is not None and spot.path not in paths

        return lambda code_ref: all(is_outside(as_code_ref([pin])) for pin in pins_in(code_ref))
