"""Lists what people did to the team's standing notes since some moment."""

from daimon_ls.memory.memory import Memory
from daimon_ls.memory.read import acts, recall
from daimon_ls.memory.snapshot import selections
from daimon_ls.memory.snapshot.snapshot import Snapshot
from daimon_ls.model.briefs import Act
from daimon_ls.model.notes import Note


def what_changed(memory: Memory, since: float) -> list[Act]:
    """Return the acts, newest first. A replacement or an answer is told once, on the old note."""
    snapshot = memory.snapshot()
    active = [n for n in snapshot.select(selections.standing) if n.last_activity >= int(since)]
    found = [act for note in recall.locate(memory, active) for act in _history(snapshot, note)]
    told = {act.related.identity for act in found if act.related}
    found = [act for act in found if act.what != "recorded" or act.note.identity not in told]
    return sorted((act for act in found if act.when >= int(since)), key=lambda act: -act.when)


def _history(snapshot: Snapshot, note: Note) -> list[Act]:
    """Return the note's acts. Of its edits and reopenings, only the last of each is known."""
    found = [Act("recorded", note.author, note.agent, note.first_seen, note)]
    if note.edited:
        owners = [one.author for one in note.adoptions if one.when < note.edited]
        earlier = next(iter(snapshot.select(selections.earlier_revisions, note)), None)
        found.append(Act("edited", [note.author, *owners][-1], False, note.edited, note, earlier))
    if note.reopened_by:
        found.append(Act("reopened", note.reopened_by, False, note.reopened_at, note))
    return [*found, *acts.on(snapshot, note)]
