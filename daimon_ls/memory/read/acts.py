"""Lists what people did to a note, and which of it the user should be told."""

import time
from collections.abc import Iterator

from daimon_ls.memory.snapshot import selections
from daimon_ls.memory.snapshot.snapshot import Snapshot
from daimon_ls.model.briefs import Act
from daimon_ls.model.notes import QUESTIONS, Note
from daimon_ls.model.times import DAY

_TOLD_FOR = 14 * DAY  # long enough for a holiday, during which one's agent may still write
_BY_ROLE = {
    "replies": "replied",
    "answers": "answered",
    "doubts": "doubted",
    "proposes": "proposed",
}


def on(snapshot: Snapshot, note: Note) -> list[Act]:
    """Return what people did to the note, oldest first."""
    acts = [
        Act("confirmed", one.author, False, one.when, note, of_earlier_text=one.of_earlier_text)
        for one in note.confirmations
    ]
    acts += [
        Act(_BY_ROLE[entry.role], entry.author, entry.agent, entry.first_seen, note, entry)
        for entry in note.thread
        if entry.role in _BY_ROLE
    ]
    acts += [Act("adopted", one.author, False, one.when, note) for one in note.adoptions]
    closed = closing(snapshot, note)
    is_by_answering = closed and note.answer and note.answer.author == closed.by
    acts += [closed] if closed and not is_by_answering else []
    return sorted(acts, key=lambda act: act.when)


def closing(snapshot: Snapshot, note: Note) -> Act | None:
    """Return the act that settled the note, or None if nobody did."""
    if not note.settled_by:
        return None
    if note.state == "retired":
        related = [s for s in note.thread if s.role == "retires" and s.author == note.settled_by]
    else:
        successors = snapshot.by_id(note.superseded_by) if note.superseded_by else []
        related = [other for other in successors if other.author == note.settled_by]
    by = note.settled_by, note.settled_by_agent, note.settled_at
    return Act(note.state, *by, note, related[-1] if related else None)


def for_you(snapshot: Snapshot, since: float | None = None) -> list[Act]:
    """Return what others did to the user's notes, and their replies in the user's threads.

    Each is told for two weeks, and after that until the user next writes. A question for the user
    is told until it is answered, and comes first. Then come the newest, and what agents did to
    working notes last.
    """
    since = since or min(time.time() - _TOLD_FOR, snapshot.stored.own_order)
    acts = [act for note in snapshot.select(selections.acted_on) for act in on(snapshot, note)]
    acts += _further_replies(snapshot)
    for gone in snapshot.stored.forgotten_by_others():
        note = Note(
            gone.item_id, gone.kind, "", snapshot.people.author, gone.first_seen, 0, own=True
        )
        acts.append(Act("forgot", gone.by, False, gone.when, note))
    told = {act.related.identity for act in acts if act.related}
    acts += [act for act in _addressed(snapshot) if (act.related or act.note).identity not in told]
    others = (act for act in acts if snapshot.people.key(act.by) != snapshot.people.me)
    recent = (act for act in others if act.when >= int(since) or awaits_answer(act))
    return sorted(
        recent,
        key=lambda act: (not awaits_answer(act), act.agent and not act.note.standing, -act.when),
    )


def awaits_answer(act: Act) -> bool:
    return act.what == "asked" and not act.related and act.note.kind in QUESTIONS


def _addressed(snapshot: Snapshot) -> Iterator[Act]:
    for note in snapshot.select(selections.addressed_to_user):
        by = "asked", note.author, note.agent, max(note.first_seen, note.edited)
        if not note.about:
            yield Act(*by, note)
        elif parents := _parents_of(snapshot, note):
            yield Act(*by, parents[0], note)


def _further_replies(snapshot: Snapshot) -> Iterator[Act]:
    for note in snapshot.select(selections.discussed):
        joined = min((entry.first_seen for entry in note.thread if entry.own), default=None)
        if joined and not note.is_users:
            yield from (a for a in on(snapshot, note) if a.related and a.when >= joined)


def _parents_of(snapshot: Snapshot, reply: Note) -> list[Note]:
    from daimon_ls.memory.read import recall  # it brings all of search, which a brief does without

    return recall.parents_of(snapshot, reply)
