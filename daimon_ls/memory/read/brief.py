"""Builds a brief: each person's topic and open notes, never mixed with anyone else's."""

from collections import Counter
from collections.abc import Callable, Collection
from pathlib import PurePosixPath
from typing import NamedTuple

from daimon_ls.memory.memory import Memory
from daimon_ls.memory.read import acts, documents
from daimon_ls.memory.snapshot import selections
from daimon_ls.memory.snapshot.sources import Person
from daimon_ls.model.briefs import Act, Brief, PersonBrief
from daimon_ls.model.notes import KINDS, Note
from daimon_ls.model.order import is_shown_unasked, relevance
from daimon_ls.model.search.query import names_author

ROOM = 100  # for teammates' standing notes, shared out evenly
NOWHERE = "Not tied to any code"
EVERYWHERE = "The whole repository"
TEAM_KINDS = ("topic", "decision", "question")
_FEWEST = 5  # notes of a teammate who has that many, so that ten teammates fit a screen
_WORKING_BESIDE_STANDING = 2
_OWN_WORKING = 10
_FOR_YOU = 10
_NOTES_PER_FOLDER = 12  # more are listed file by file


class Share(NamedTuple):
    """How much of one person's notes a brief shows. None is all."""

    standing: int | None = None
    working: int | None = None
    since: float = 0.0


def brief(
    memory: Memory,
    *,
    team: bool = False,
    room: int | None = ROOM,
    most_teammates: int | None = None,
    authors: Collection[str] = (),
    since: float | None = None,
) -> Brief:
    """Return a brief with located notes. `room=None` lists all, and `authors` only those people."""
    snapshot = memory.snapshot()
    people = snapshot.teammates() if team or authors or since else []
    if authors:
        named = [person for person in people if person.name in authors]
        people = named or [p for p in people if any(names_author(a, p.name) for a in authors)]
    listed = people[:most_teammates]
    own, theirs = _shares(room, len(listed), since)
    blocks = (block(memory, person, theirs) for person in listed)
    for_you = [] if authors else acts.for_you(snapshot, since)
    told = for_you[: _FOR_YOU if room and not since else None]
    found = Brief(
        project=_project(memory),
        own=block(memory, None, own) if not authors or memory.author in authors else None,
        teammates=[one for one in blocks if one and _says_something(one)],
        notices=snapshot.notices,
        more_teammates=len(people) - len(listed),
        for_you=told,
        more_for_you=len(for_you) - len(told),
        from_other_projects=[] if authors else _borrowed(memory, since)[:room],
        closed=_closed_teammate_notes(memory, since) if since else [],
        suggestions=[] if authors else suggestions(memory),
        is_first_day=not (snapshot.has_stored_notes or snapshot.notices),
    )
    if not (found.blocks or authors or since):
        return found._replace(documents=documents.counts(memory))
    return found


def suggestions(memory: Memory) -> list[Note]:
    """Return what waits in the inbox. Without an inbox, its code is not even imported."""
    if not memory.settings.inbox_file.exists():
        return []
    from daimon_ls.memory.inbox import waiting

    return [waiting.as_note(memory, one) for one in waiting.suggestions(memory)]


def _borrowed(memory: Memory, since: float | None) -> list[Note]:
    notes = memory.snapshot().select(selections.borrowed)
    return _in_order([note for note in notes if note.last_activity >= int(since or 0)])


def _project(memory: Memory) -> str:
    return memory.snapshot().project or memory.project.root.name


def _shares(room: int | None, teammates: int, since: float | None) -> tuple[Share, Share]:
    if room is None:
        return Share(since=since or 0), Share(since=since or 0)
    if since:
        share = Share(None, _WORKING_BESIDE_STANDING, since)
        return share, share
    each = max(_FEWEST, room // max(2, teammates))
    return Share(room // 2, _OWN_WORKING), Share(each, _WORKING_BESIDE_STANDING)


def _says_something(block: PersonBrief) -> bool:
    return bool(block.topic or block.notes or block.more or block.withheld)


def _closed_teammate_notes(memory: Memory, since: float) -> list[Act]:
    """Return how teammates' standing notes were closed since then, newest first."""
    snapshot = memory.snapshot()
    gone = (note for note in snapshot.select(selections.standing) if not note.own)
    closed = filter(None, (acts.closing(snapshot, note) for note in gone))
    return sorted((act for act in closed if act.when >= int(since)), key=lambda act: -act.when)


def block(memory: Memory, person: Person | None, share: Share) -> PersonBrief | None:
    """Return one person's part of a brief. None for `person` is the user."""
    snapshot = memory.snapshot()
    kinds = TEAM_KINDS if person else KINDS
    current = snapshot.select(
        selections.open_notes, person, kinds, every=person is None or share.working is None
    )
    if current is None:
        return None
    topics = (n for n in current.notes if n.kind == "topic" and n.created >= share.since)
    topic = max(
        topics, key=lambda note: (note.created, note.session_id, note.value_key), default=None
    )
    listed = [note for note in current.notes if note.kind != "topic"]
    if share.since:
        listed = [n for n in listed if n.last_activity >= int(share.since)]

    def place(note: Note) -> Note:
        return memory.placer.locate(note)

    standing, more = _best(place, [note for note in listed if note.standing], share.standing)
    most = share.working and max(share.working, _FEWEST - len(standing))
    working, more_working = _best(place, [note for note in listed if not note.standing], most)
    return PersonBrief(
        author=person.name if person else snapshot.people.author,
        own=person is None,
        updated=current.updated,
        topic=topic,
        notes=standing + working,
        more=more + more_working,
        more_working=more_working,
        withheld=0 if share.since else current.withheld,
    )


def _in_order(notes: list[Note]) -> list[Note]:
    """Sort the notes by relevance. Ties keep their order, which is the last written first."""
    return sorted(notes, key=lambda note: relevance(note)[:-1])


def _best(
    place: Callable[[Note], Note], notes: list[Note], most: int | None
) -> tuple[list[Note], int]:
    """Return the notes to show, and how many more there are. It locates as few as it can."""
    notes = _in_order(notes)
    # A run of decisions does not push out every question, or the reverse.
    first_of_kind = {note.kind: at for at, note in reversed(list(enumerate(notes)))}
    current: list[Note] = []
    stale: list[Note] = []
    # No file brings up a rule for the whole repository, so newer notes do not push it out.
    rules = [at for at, note in enumerate(notes) if note.is_repository_wide]
    for at in dict.fromkeys([*sorted(first_of_kind.values()), *rules, *range(len(notes))]):
        if len(current) != most:
            note = place(notes[at])
            (stale if note.stale else current).append(note)
    labelled = list(filter(is_shown_unasked, stale))
    chosen = {note.identity: note for note in (current + labelled)[:most]}
    more = len(notes) - len(chosen) - (len(stale) - len(labelled))
    return _in_order([chosen[note.identity] for note in notes if note.identity in chosen]), more


def standing(memory: Memory, since: float | None = None) -> Brief:
    """Return everybody's standing notes, by the part of the code that they are about.

    With `since`, only those stated, confirmed, edited or replied to since then.
    """
    snapshot, share = memory.snapshot(), Share(None, 0, since or 0)
    blocks = (block(memory, person, share) for person in (None, *snapshot.teammates()))
    own, *theirs = (one and one._replace(topic=None, more=0, more_working=0) for one in blocks)
    whole = Brief(
        _project(memory), own, [one for one in theirs if one and one.notes], snapshot.notices
    )
    borrowed = [note for note in _borrowed(memory, since) if note.standing]
    stored = [note for one in whole.blocks for note in one.notes]
    by_area = areas([*borrowed, *stored, *documents.standing(memory, since or 0)])
    return whole._replace(areas=by_area, from_other_projects=borrowed)


def _path_of(note: Note) -> str | None:
    """Return the note's file or folder. For a pattern, that is the folder that it starts in."""
    if not (where := note.location):
        return None
    scope = note.applies_to
    return scope.fixed_part(where.path) if scope and where.path in scope.paths else where.path


def areas(notes: list[Note]) -> dict[str, list[Note]]:
    """Group the notes by folder, or by file where a folder has many."""
    notes = _in_order(notes)
    paths = list(map(_path_of, notes))
    folders = [path and str(PurePosixPath(f"{path}_").parent) for path in paths]  # also of a folder
    sizes = Counter(folders)
    found: dict[str, list[Note]] = {}
    for note, path, folder in zip(notes, paths, folders, strict=True):
        is_by_file = folder == "." or sizes[folder] > _NOTES_PER_FOLDER
        area = NOWHERE if not path else path if is_by_file else f"{folder}/"
        is_everywhere = note.is_repository_wide or path == ""
        found.setdefault(EVERYWHERE if is_everywhere else area, []).append(note)
    return dict(
        sorted(found.items(), key=lambda area: (area[0] == NOWHERE, area[0] != EVERYWHERE, area[0]))
    )
