"""Which notes belong where in the project's code, cached for as long as that cannot change."""

import threading
import time
from bisect import insort
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

from daimon_ls.code.pins import Spot, locate_anchor, locate_pin
from daimon_ls.code.project import CodeIndex
from daimon_ls.code.symbols import Definition
from daimon_ls.index import rows
from daimon_ls.memory.view import View
from daimon_ls.model import urls, words
from daimon_ls.model.keys import digest
from daimon_ls.model.notes import Location, Note, Via
from daimon_ls.model.times import DAY

RECENT = 14 * DAY
_KIND_WEIGHTS = {"question": 14, "decision": 14, "contradiction": 7, "topic": -14}  # in days
_CACHED_FILES = 40
_NOTES_PER_SYMBOL = 3
_PHRASE_ROWS = 5_000
_TOO_SLOW_FOR_A_KEYSTROKE = 0.03


def relevance(note: Note) -> tuple[bool, bool, float, str]:
    """A sort key, best first: open, put there on purpose, then recent and important."""
    days = _KIND_WEIGHTS.get(note.kind, 0) + 10 * ((note.importance or 5) - 5)
    placed = note.pin is not None or note.anchor is not None
    return note.state != "open", not placed, -note.first_seen - days * DAY, note.item_id


@dataclass
class Mentions:
    """The open notes that name something in one file. None stands for the file itself."""

    view: View
    version: int
    best: dict[str | None, list[Note]] = field(default_factory=dict)
    counts: dict[str | None, int] = field(default_factory=dict)
    latest: dict[tuple[str | None, str], float] = field(default_factory=dict)  # by teammate
    seconds: float = 0.0


class Placer:
    def __init__(self, root: Path, cache_dir: Path, origin: str | None) -> None:
        self.code = CodeIndex(root, cache_dir / "code")
        # Several repositories can share a project; a pin into another one is not lost.
        self.repository = digest(urls.repository(origin), 8) if origin else None
        self._mentions: dict[str, Mentions] = {}
        self._gathering = threading.Lock()
        self._pinned: tuple[View, list[Note]] | None = None
        self._homes: dict[tuple[str, str], str | None] = {}  # where each pin was last found

    def pin_location(self, note: Note) -> Location | None:
        """Where the note's pin or anchor is now; None if it has none that applies here."""
        via: Via = "pin"
        spot: Spot | None = locate_pin(self.code, note.pin) if note.pin else None
        if note.pin and spot and spot.start is None:
            is_foreign = note.pin.get("repo", self.repository) != self.repository
            spot = None if is_foreign and self.code.text(spot.path) is None else spot
        if spot is None and note.anchor:
            via, spot = "anchor", locate_anchor(self.code, note.anchor)
        self._homes[note.author, note.item_id] = spot.path if spot and spot.start else None
        return Location(spot.path, spot.start, spot.end, via, spot.drift) if spot else None

    def location_of(self, note: Note) -> Location | None:
        """A pinned note is where its author put it, whatever else it names."""
        if (note.pin or note.anchor) and (pinned := self.pin_location(note)):
            return pinned
        places = (self.mention_location(*link) for link in self.code.links(note.text))
        return next(filter(None, places), None)

    def mention_location(self, path: str, symbol: str | None) -> Location | None:
        if symbol is None:
            return Location(path, 1, 1, "mention")
        found = self.definitions(path).get(symbol)
        return Location(path, found.start, found.end, "mention", symbol=symbol) if found else None

    def definitions(self, path: str) -> dict[str, Definition]:
        """Of several with one name, the first that has a body."""
        ordered = sorted(self.code.outline(path).definitions, key=lambda d: d.kind == "prototype")
        return {definition.qualified: definition for definition in reversed(ordered)}

    def pinned_notes(self, view: View) -> list[Note]:
        cached = self._pinned
        if cached is None or cached[0] is not view:
            notes = view.notes(rows.pinned(view.index, view.streams))
            cached = self._pinned = view, [note for note in notes if note.state == "open"]
        return cached[1]

    def pins_in(self, view: View, path: str) -> Iterator[tuple[Note, Location]]:
        """Looks only at pins that were made in this file, last found there, or lost."""
        for note in self.pinned_notes(view):
            made_in = (note.pin or {}).get("path") or (note.anchor or {}).get("file")
            if made_in == path or self._homes.get((note.author, note.item_id)) in (path, None):
                where = self.pin_location(note)
                if where and where.path == path and where.start is not None:
                    yield note, where

    def mentioning(self, view: View, path: str) -> Iterator[tuple[Note, str | None]]:
        """Each open note that names something in the file, with the symbol that it names."""
        with closing(self._candidates(view, path)) as candidates:
            for note in view.notes(candidates):
                if note.state != "open" or ((note.pin or note.anchor) and self.pin_location(note)):
                    continue
                for link in self.code.links(note.text):
                    if link.path == path:
                        yield note, link.symbol

    def _candidates(self, view: View, path: str) -> rows.Rows:
        wanted = self.code.wanted(path)
        yield from rows.mentioning_any(view.index, view.streams, wanted.keys)
        for phrase in wanted.phrases:
            terms = " AND ".join(f'"{part}"' for part in words.parts_of(" ".join(phrase)).split())
            in_view = f"+n.stream IN {rows.among(view.streams)}"
            if terms:
                with closing(rows.matching(view.index, in_view, terms)) as spelled:
                    yield from islice(spelled, _PHRASE_ROWS)

    def mentions(self, view: View, path: str) -> Mentions:
        """In a file with very many notes, a name typed just now waits for `catch_up`."""
        with self._gathering:
            known = self._mentions.pop(path, None)
            usable = known and known.view is view
            if usable and known and known.seconds < _TOO_SLOW_FOR_A_KEYSTROKE:
                usable = known.version == self.code.version
            self._mentions[path] = known if usable and known else self._gather(view, path)
            for oldest in list(self._mentions)[:-_CACHED_FILES]:
                del self._mentions[oldest]
            return self._mentions[path]

    def _gather(self, view: View, path: str) -> Mentions:
        started, found = time.monotonic(), Mentions(view, self.code.version)
        for note, symbol in self.mentioning(view, path):
            best = found.best.setdefault(symbol, [])
            insort(best, note, key=relevance)
            del best[_NOTES_PER_SYMBOL:]
            found.counts[symbol] = found.counts.get(symbol, 0) + 1
            if not note.own and note.first_seen > time.time() - RECENT:
                by = (symbol, note.author)
                found.latest[by] = max(note.first_seen, found.latest.get(by, 0))
        found.seconds = time.monotonic() - started
        return found

    def catch_up(self, view: View) -> bool:
        """Drop what edits have outdated, and follow moved pins. Says whether anything changed."""
        homes, version = dict(self._homes), self.code.version
        for note in self.pinned_notes(view):
            self.pin_location(note)
        with self._gathering:
            kept = self._mentions.items()
            current = {p: m for p, m in kept if m.view is view and m.version == version}
            dropped, self._mentions = len(current) < len(self._mentions), current
        return dropped or homes != self._homes
