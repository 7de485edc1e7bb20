"""The whole team at a glance, and what is new since the user last looked."""

import time
from collections.abc import Sequence
from dataclasses import dataclass

from daimon_ls.memory.memory import Memory
from daimon_ls.memory.read import acts, brief
from daimon_ls.memory.snapshot import selections
from daimon_ls.memory.snapshot.search.all_words import with_all_words
from daimon_ls.model.briefs import Act, PersonBrief
from daimon_ls.model.keys import digest
from daimon_ls.model.notes import Note
from daimon_ls.model.order import relevance
from daimon_ls.model.search.query import Query
from daimon_ls.model.times import DAY
from daimon_ls.system.state_files import StateFile, strings

_ROOM = 300
_NEW_AT_FIRST = 7 * DAY  # before the user has ever looked
_RECENTLY = 14 * DAY


@dataclass(frozen=True)
class Overview:
    project: str
    people: list[PersonBrief]  # the user, then the newest teammate
    for_you: Sequence[Act]
    seen: frozenset[str] | None
    user: str

    def is_new(self, note: Note) -> bool:
        """Tell whether it is a teammate's open note that the user has not seen or acted on."""
        has_acted = any(one.own for one in note.confirmations) or any(
            entry.own and not entry.agent for entry in note.thread
        )
        if note.is_users or not note.is_open or has_acted or note.reopened_by == self.user:
            return False
        if self.seen is None:
            return note.first_seen > time.time() - _NEW_AT_FIRST
        return _note_digest(note) not in self.seen

    def is_new_act(self, act: Act) -> bool:
        return _act_digest(act) not in (self.seen or ())


def _note_digest(note: Note) -> str:
    return digest(f"{note.author}\0{note.item_id}", 12)


def _act_digest(act: Act) -> str:
    what = act.related.item_id if act.related else int(act.when)
    return digest(f"{act.what}\0{act.by}\0{act.note.ids[-1]}\0{what}", 12)


def _seen_file(memory: Memory) -> StateFile:
    project = memory.snapshot().project or memory.project.bucket
    return StateFile(memory.settings.state_dir / "seen" / f"{digest(project)}.json")


def _read_seen(memory: Memory) -> frozenset[str] | None:
    record = _seen_file(memory).read()
    return frozenset(strings(record, "seen")) if "seen" in record else None


def overview(memory: Memory) -> Overview:
    """Return the team's overview, in which the notes have their locations."""
    team = brief.brief(memory, team=True, room=_ROOM)
    return Overview(team.project, team.blocks, team.for_you, _read_seen(memory), memory.author)


def recently_closed(memory: Memory) -> list[Note]:
    """Return the standing notes and the user's own that a person settled lately, newest first."""
    snapshot, since = memory.snapshot(), time.time() - _RECENTLY
    found = snapshot.select(selections.acted_on) + snapshot.select(selections.standing)
    notes = {note.identity: note for note in found}
    closed = (n for n in notes.values() if n.is_settled and not (n.about or n.settled_by_agent))
    return sorted((n for n in closed if n.settled_at > since), key=lambda note: -note.settled_at)


def likeliest(memory: Memory, most: int) -> list[Note]:
    """Return the open notes that any question is likeliest to be about, standing ones first."""
    snapshot = memory.snapshot()
    standing = sorted(snapshot.select(selections.standing), key=relevance)
    found = [note for note in standing if note.is_open][:most]
    found += snapshot.select(selections.newest_records, most - len(found))[0]
    if len(found) < most:
        decisions = snapshot.select(with_all_words, Query(kinds=("decision",)), most).notes
        found += [note for note in decisions if note.is_open and note.is_working]
    return found[:most]


def unseen_for_you(memory: Memory) -> int:
    """Count what the user has not seen under For you, and the questions that wait for them."""
    news = acts.for_you(memory.snapshot())
    seen = (_read_seen(memory) if news else None) or frozenset()
    unseen = (act for act in news if acts.awaits_answer(act) or _act_digest(act) not in seen)
    return len(set(map(_act_digest, unseen)))


def mark_seen(memory: Memory) -> int:
    """Record teammates' open notes as seen, and return how many they are."""
    snapshot = memory.snapshot()
    open_now = (
        snapshot.select(selections.open_notes, person, brief.TEAM_KINDS)
        for person in snapshot.teammates()
    )
    digests = {_note_digest(note) for current in open_now if current for note in current.notes}
    _seen_file(memory).write(
        {"seen": sorted(digests.union(map(_act_digest, acts.for_you(snapshot))))}
    )
    return len(digests)
