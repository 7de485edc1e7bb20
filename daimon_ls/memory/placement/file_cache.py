"""The notes that name something in one file, kept so that they are not placed for each lens."""

import math
import time
from bisect import insort
from collections.abc import Iterable
from dataclasses import dataclass, field

from daimon_ls.memory.snapshot.snapshot import Snapshot
from daimon_ls.model.notes import Note, NoteKey
from daimon_ls.model.order import relevance
from daimon_ls.model.times import DAY

RECENT = 14 * DAY  # about a sprint: older work says little of who is in a file now
_NOTES_PER_SYMBOL = 3  # as many as a hover or a menu shows


@dataclass
class Mentions:
    """The open notes on a file by symbol, where None stands for the file itself."""

    snapshot: Snapshot
    version: int  # the code index's version
    best: dict[str | None, list[Note]] = field(default_factory=dict)
    ids: dict[str | None, list[NoteKey]] = field(default_factory=dict)
    latest: dict[tuple[str | None, str], float] = field(default_factory=dict)  # by teammate
    seconds: float = math.inf  # how long placing them took


def gather(snapshot: Snapshot, version: int, placed: Iterable[tuple[Note, str | None]]) -> Mentions:
    started, found = time.thread_time(), Mentions(snapshot, version)
    recently = time.time() - RECENT
    for note, symbol in placed:
        best = found.best.setdefault(symbol, [])
        if len(best) < _NOTES_PER_SYMBOL or relevance(note) < relevance(best[-1]):
            insort(best, note, key=relevance)
            del best[_NOTES_PER_SYMBOL:]
        found.ids.setdefault(symbol, []).append(note.identity)
        if not note.own and note.first_seen > recently:
            by = (symbol, note.author)
            found.latest[by] = max(note.first_seen, found.latest.get(by, 0))
    found.seconds = time.thread_time() - started
    return found
