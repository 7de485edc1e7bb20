"""The notes that need a person."""

import math
import time
from collections.abc import Iterator
from typing import Literal, NamedTuple, get_args

from daimon_ls.memory.inbox import waiting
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
_LEFT_AFTER = 90 * DAY  # without writing anything in the project

# The most pressing comes first.
Why = Literal["suggested", "proposal", "conflict", "stale", "ageing", "recent"]


class ToReview(NamedTuple):
    note: Note
    why: Why
    reason: str  # the same in words
    proposal: Note | None = None  # what an agent said of it
    suggestion: Json | None = None  # what a suggestion has that a note lacks

    def as_json(self) -> Json:
        why = {"review": self.why, "review_reason": self.reason, "suggestion": self.suggestion}
        proposal = self.proposal and note_json(self.proposal)
        return {**note_json(self.note), **why, "proposal": proposal}


def review(memory: Memory, *, everything: bool = False) -> list[ToReview]:
    """Return each note that needs the user once, the most pressing first.

    `everything` adds the stale notes that are for others, and the decisions of the user's agent.
    """
    standing = [note for note in memory.snapshot().select(selections.standing) if note.is_open]
    located = recall.locate(memory, standing)
    found = [  # one line for each source of items
        *_suggestions(memory),
        *filter(None, (of_standing(memory, note) for note in located)),
        *(_recent_agent_decisions(memory, standing) if everything else ()),
    ]
    wanted = [item for item in found if everything or _is_for_the_user(memory, item)]
    wanted.sort(key=lambda item: (get_args(Why).index(item.why), relevance(item.note)))
    once: dict[object, ToReview] = {}
    for item in wanted:
        once.setdefault(item.note.identity, item)
    return list(once.values())


def _suggestions(memory: Memory) -> Iterator[ToReview]:
    for one in waiting.suggestions(memory):
        replaced = waiting.replaced_by(memory, one)
        more = {"at": one.at, "when": one.when, "source": one.source or None}
        more_json = {**more, "replaces": replaced and note_json(replaced)}
        note, reason = waiting.as_note(memory, one), waiting.describe(memory, one)
        yield ToReview(note, "suggested", reason, suggestion=more_json)


def _is_for_the_user(memory: Memory, item: ToReview) -> bool:
    """Tell whether the user should see an item.

    A stale note is for its author and whoever changed its code, or for all if its author has left.
    """
    note = item.note
    if item.why != "stale" or note.own or _has_left(memory, note):
        return True
    return memory.placer.was_changed_by_user(note, memory.author)


def _has_left(memory: Memory, note: Note) -> bool:
    author = (p for p in memory.snapshot().teammates() if p.key == note.identity.person)
    return all(time.time() - person.updated > _LEFT_AFTER for person in author)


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


def _recent_agent_decisions(memory: Memory, standing: list[Note]) -> Iterator[ToReview]:
    proposals = {entry.identity for note in standing for entry in note.thread}
    recent = memory.snapshot().select(selections.own_since, time.time() - _RECENT)
    unkept = [n for n in recent if n.kind == "decision" and n.is_open and not n.standing]
    for note in recall.locate(memory, unkept):
        if not note.stale and note.identity not in proposals:
            yield ToReview(note, "recent", "your agent decided this; confirming makes it stand")
