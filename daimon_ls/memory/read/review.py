"""The notes that need a person."""

import math
import time
from collections.abc import Iterator
from typing import Literal, NamedTuple

from daimon_ls.memory.memory import Memory
from daimon_ls.memory.read import recall
from daimon_ls.memory.snapshot import selections
from daimon_ls.model import labels
from daimon_ls.model.notes import Json, Note, note_json
from daimon_ls.model.order import relevance
from daimon_ls.model.printable import plural
from daimon_ls.model.times import DAY

_WARNED_FOR = 30 * DAY  # before a note ages out
_RECENT = 14 * DAY

Why = Literal["proposal", "conflict", "stale", "ageing", "recent"]
_ORDER = ("proposal", "conflict", "stale", "ageing", "recent")


class ToReview(NamedTuple):
    note: Note
    why: Why
    reason: str  # the same in words
    proposal: Note | None = None  # what an agent entry of it

    def as_json(self) -> Json:
        why = {"review": self.why, "review_reason": self.reason}
        proposal = self.proposal and note_json(self.proposal)
        return {**note_json(self.note), **why, "proposal": proposal}


def review(memory: Memory) -> list[ToReview]:
    """Return each note that needs a person once, the most pressing first."""
    standing = [note for note in memory.snapshot().select(selections.standing) if note.is_open]
    found = list(filter(None, (of_standing(memory, n) for n in recall.locate(memory, standing))))
    proposals = {entry.identity for note in standing for entry in note.thread}
    found += (one for one in _recent_agent_decisions(memory) if one.note.identity not in proposals)
    return sorted(found, key=lambda one: (_ORDER.index(one.why), relevance(one.note)))


def of_standing(memory: Memory, note: Note) -> ToReview | None:
    """Return why a standing note needs a person, or None if it does not."""
    if entry := note.open_objection:
        what = "says that it is outdated" if entry.role == "doubts" else "proposes to replace it"
        return ToReview(note, "proposal", f"{labels.byline(entry)} {what}", entry)
    if note.conflicts and note.own:
        return ToReview(note, "conflict", labels.conflict_label(note.conflicts[0]))
    if stale := labels.stale_label(note):
        return ToReview(note, "stale", stale)
    kept_for = memory.settings.retention_days * DAY
    leaves = note.ages_from + kept_for if note.ages_from and kept_for else None
    if leaves and (left := leaves - time.time()) <= _WARNED_FOR:
        days = plural(max(1, math.ceil(left / DAY)), "day")
        return ToReview(note, "ageing", f"its author no longer writes, so it ages out in {days}")
    return None


def _recent_agent_decisions(memory: Memory) -> Iterator[ToReview]:
    recent = memory.snapshot().select(selections.own_since, time.time() - _RECENT)
    unkept = [n for n in recent if n.kind == "decision" and n.is_open and not n.standing]
    for note in recall.locate(memory, unkept):
        if not note.stale:
            yield ToReview(note, "recent", "your agent decided this; confirming makes it stand")
