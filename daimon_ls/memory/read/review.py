"""The notes that need a person."""

import time
from collections.abc import Iterator
from typing import Literal, NamedTuple, get_args

from daimon_ls.memory.inbox import waiting
from daimon_ls.memory.memory import Memory
from daimon_ls.memory.read import overlaps, recall
from daimon_ls.memory.snapshot import selections
from daimon_ls.model import labels
from daimon_ls.model.notes import Json, Note, note_json
from daimon_ls.model.order import relevance
from daimon_ls.model.people import LEFT_AFTER
from daimon_ls.model.times import DAY, age

_WARNED_FOR = 30 * DAY  # before its owner's working notes age out
_RECENT = 14 * DAY

# The most pressing comes first.
Why = Literal["suggested", "proposal", "conflict", "duplicate", "stale", "ageing", "recent"]


class ToReview(NamedTuple):
    note: Note
    why: Why
    reason: str  # the same in words
    proposal: Note | None = None  # what an agent said of it
    suggestion: Json | None = None  # what a suggestion has that a note lacks
    others: tuple[Note, ...] = ()  # the earlier notes that it repeats or clashes with

    @property
    def notes(self) -> tuple[Note, ...]:
        return *self.others, self.note

    def as_json(self) -> Json:
        why = {"review": self.why, "review_reason": self.reason, "suggestion": self.suggestion}
        proposal = self.proposal and note_json(self.proposal)
        return {
            **note_json(self.note),
            **why,
            "proposal": proposal,
            "others": list(map(note_json, self.others)),
        }


def review(memory: Memory, *, everything: bool = False) -> list[ToReview]:
    """Return each note that needs the user once, the most pressing first.

    `everything` adds the stale notes that are for others, and the decisions of the user's agent.
    """
    standing = [note for note in memory.snapshot().select(selections.standing) if note.is_open]
    located = recall.locate(memory, standing)
    found = [  # one line for each source of items
        *_suggestions(memory),
        *map(_of_clash, overlaps.clashes(memory, located)),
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
    if item.why != "stale" or note.is_kept_by_user or _has_left(memory, note):
        return True
    return memory.placer.was_changed_by_user(note, memory.author)


def _has_left(memory: Memory, note: Note) -> bool:
    return time.time() - memory.snapshot().owner_last_wrote(note) > LEFT_AFTER


def _of_clash(clash: overlaps.Clash) -> ToReview:
    *others, newest = clash.notes
    what = "replaced the same note at once" if clash.why == "conflict" else "say nearly the same"
    return ToReview(newest, clash.why, f"{len(clash.notes)} notes {what}", others=tuple(others))


def of_standing(memory: Memory, note: Note) -> ToReview | None:
    """Return why a standing note needs a person, or None if it does not."""
    if entry := note.open_objection:
        what = "says that it is outdated" if entry.role == "doubts" else "proposes to replace it"
        return ToReview(note, "proposal", f"{labels.byline(entry)} {what}", entry)
    if note.conflicts and note.is_users:
        return ToReview(note, "conflict", labels.conflict_label(note.conflicts[0]))
    if stale := labels.stale_label(note):
        return ToReview(note, "stale", stale)
    kept_for = memory.settings.retention_days * DAY
    if note.ages_from and kept_for and note.ages_from + kept_for - time.time() <= _WARNED_FOR:
        last = f"{note.owner} last wrote here {age(memory.snapshot().owner_last_wrote(note))}"
        return ToReview(note, "ageing", f"{last}; adopt, confirm or retire this note")
    return None


def _recent_agent_decisions(memory: Memory, standing: list[Note]) -> Iterator[ToReview]:
    proposals = {entry.identity for note in standing for entry in note.thread}
    recent = memory.snapshot().select(selections.own_since, time.time() - _RECENT)
    unkept = [n for n in recent if n.kind == "decision" and n.is_open and not n.standing]
    for note in recall.locate(memory, unkept):
        if not note.stale and note.identity not in proposals:
            yield ToReview(note, "recent", "your agent decided this; confirming makes it stand")
