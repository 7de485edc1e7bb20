"""The notes that name something in one file, kept so that they are not placed for each lens."""

import math
import time
from bisect import insort
from collections import Counter
from collections.abc import Iterable

from daimon_ls.memory.snapshot.snapshot import Snapshot
from daimon_ls.model.notes import Note, NoteKey
from daimon_ls.model.order import relevance
from daimon_ls.model.times import DAY

RECENT = 14 * DAY  # about a sprint: older work says little of who is in a file now
VALID_SECONDS = 3600
_NOTES_PER_SYMBOL = 3  # as many as a hover or a menu shows


class Mentions:
    """The open notes on a file by symbol, where None stands for the file itself."""

    def __init__(self, snapshot: Snapshot, version: int) -> None:
        self.snapshot = snapshot
        self.version = version  # the code index's version
        self.best: dict[str | None, list[Note]] = {}
        self.ids: dict[str | None, dict[NoteKey, None]] = {}  # in order
        self.older: set[NoteKey] = set()  # working notes that are not current work
        self.lacks_older_work = False  # most of those have not been placed yet
        self.with_lens: Counter[str | None] = Counter()
        self.latest: dict[tuple[str | None, str], float] = {}  # by teammate
        self.seconds = math.inf  # how long placing them took
        self.made = time.time()

    def is_valid(self, snapshot: Snapshot, version: int) -> bool:
        """Tell whether nothing has changed. Time counts too, since current work grows old."""
        is_recent = abs(time.time() - self.made) < VALID_SECONDS
        is_same = self.snapshot is snapshot and self.version == version
        return is_same and is_recent and not self.lacks_older_work


def gather(snapshot: Snapshot, version: int, placed: Iterable[tuple[Note, str | None]]) -> Mentions:
    started, found = time.thread_time(), Mentions(snapshot, version)
    recently = time.time() - RECENT
    for note, symbol in placed:
        best = found.best.setdefault(symbol, [])
        if len(best) < _NOTES_PER_SYMBOL or relevance(note) < relevance(best[-1]):
            insort(best, note, key=relevance)
            del best[_NOTES_PER_SYMBOL:]
        found.ids.setdefault(symbol, {})[note.identity] = None
        if note.is_older_work:
            found.older.add(note.identity)
        elif note.gets_a_lens:
            found.with_lens[symbol] += 1
        if not (note.own or note.is_older_work or note.is_document) and note.first_seen > recently:
            by = (symbol, note.author)
            found.latest[by] = max(note.first_seen, found.latest.get(by, 0))
    found.seconds = time.thread_time() - started
    return found
