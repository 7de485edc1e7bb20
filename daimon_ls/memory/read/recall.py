"""Search as people and agents get it: by id or by words, with threads and answers in place."""

import re

from daimon_ls.memory.meaning import model
from daimon_ls.memory.memory import Memory
from daimon_ls.memory.read.search import search
from daimon_ls.memory.snapshot import selections
from daimon_ls.memory.snapshot.search.all_words import Found, among, identity
from daimon_ls.memory.snapshot.snapshot import Snapshot
from daimon_ls.model.notes import Note, Progress
from daimon_ls.model.printable import one_line
from daimon_ls.model.search.query import Query, parse


def find(
    memory: Memory,
    query: str | Query,
    *,
    limit: int = 20,
    all_projects: bool = False,
    by_meaning: bool = True,
) -> Found:
    """Return the matches, best first and without locations. `by_meaning` may wait for the model."""
    parsed = parse(query) if isinstance(query, str) else query
    snapshot = memory.of_all_projects() if all_projects else memory.snapshot()
    if named := _by_id(snapshot, parsed):
        return Found(never_alone(snapshot, named)[:limit], [])
    placed = _by_place(memory, parsed, reads_code=by_meaning)
    if parsed.paths:
        return placed._replace(notes=placed.notes[:limit])
    found = search(memory, snapshot, parsed, limit, by_meaning)
    if placed.notes:
        complete = (note for note in found.notes if not note.partial)
        found = Found([*placed.notes, *complete], found.terms)
    found = found._replace(notes=never_alone(snapshot, found.notes)[:limit])
    if parsed.has_filters():
        return found
    return found._replace(notes=_beside_answers(snapshot, found.notes)[:limit])


def _by_place(memory: Memory, query: Query, *, reads_code: bool) -> Found:
    """Return the matches on the files and folders that `in:` names, or else a word with a slash."""
    named = [word for word in query.words if re.search(r"[/\\]", word.written) and not word.quoted]
    if not (query.paths or named):
        return Found([], [])
    from daimon_ls.memory.read import recall_place

    typed = query.paths or [word.written for word in named]
    paths = {text: path for text in typed if (path := recall_place.existing(memory, text))}
    if not paths:
        return Found([], [], tuple(f"This project has no {one_line(t, 80)}." for t in query.paths))
    if reads_code:  # while the user types, the editor's server keeps it current
        memory.placer.code.refresh()
    rest = query._replace(words=tuple(word for word in query.words if word.written not in paths))
    return memory.snapshot().select(among, rest, recall_place.notes_in(memory, [*paths.values()]))


def one_of_each_pair(notes: list[Note]) -> list[Note]:
    """Keep only the better match of a question and its answer, for rows that each show both."""
    kept: dict[object, Note] = {}
    for note in notes:
        kept.setdefault((note.answer or note).identity, note)
    return list(kept.values())


def meaning_may_change(memory: Memory, found: Found) -> bool:
    """Tell whether search by meaning could improve on what was found without it."""
    is_complete = found.notes and not any(note.partial for note in found.notes)
    return not is_complete and model.in_use(memory.settings) is not None


def _by_id(snapshot: Snapshot, query: Query) -> list[Note]:
    """Return the notes that the query names, if it is only an id or the start of one."""
    typed = " ".join(word.literal for word in query.words)
    if query.has_filters() or not re.fullmatch(r"[a-z]-[0-9a-f]{4,40}(-\d+)?", typed):
        return []
    return [
        note
        for whole in sorted(snapshot.select(selections.ids_starting, typed))
        for note in snapshot.by_id(whole)
    ]


def never_alone(snapshot: Snapshot, notes: list[Note]) -> list[Note]:
    """Replace each reply by the note that it is under, which holds it in its thread."""
    shown: dict[object, Note] = {}
    for note in notes:
        for each in parents_of(snapshot, note) if note.about else [note]:
            if not each.about:
                shown.setdefault(identity(each), _matched_like(note, each))
    return list(shown.values())


def parents_of(snapshot: Snapshot, reply: Note) -> list[Note]:
    """Return the notes that a reply is under, or those with that id if it was taken back."""
    named = snapshot.by_id(reply.about or "")
    named = [note for note in named if note.identity.project == reply.identity.project]
    holding = [n for n in named if any(each.identity == reply.identity for each in n.thread)]
    return holding or named


def _matched_like(found: Note, other: Note) -> Note:
    """Return the other note, marked as matching a search as well as the one that was found."""
    return other._replace(partial=found.partial, weak=found.weak, corrected=found.corrected)


def locate(memory: Memory, notes: list[Note]) -> list[Note]:
    """Return the notes with their locations and gone names, by the code as it was last read."""
    if not notes:  # the placer is slow to import
        return []
    snapshot, placer = memory.snapshot(), memory.placer
    located = (placer.locate(note) if note.project == snapshot.project else note for note in notes)
    return [placer.judged(snapshot, n) if n.location and n.is_open else n for n in located]


def read_code_and_locate(
    memory: Memory, notes: list[Note], progress: Progress | None = None
) -> list[Note]:
    """Locate the notes for a caller that does not keep the code's index current."""
    if notes:
        memory.placer.code.refresh(progress=progress)
    return locate(memory, notes)


def _successors(snapshot: Snapshot, note: Note) -> list[Note]:
    """Return what replaced a decision record, and what replaced that in turn."""
    chain = {note.identity: note}
    while note.document and note.superseded_by and (later := snapshot.by_id(note.superseded_by)):
        if (note := later[0]).identity in chain:
            break
        chain[note.identity] = note
    return list(chain.values())[1:]


def _beside_answers(snapshot: Snapshot, notes: list[Note]) -> list[Note]:
    """Put each question and its answers together, and a record's successor before the record."""
    together: dict[object, Note] = {}
    for note in notes:
        for later in _successors(snapshot, note)[-1:]:
            found = (one for one in notes if one.identity == later.identity)
            together.setdefault(identity(later), next(found, _matched_like(note, later)))
        related = [note.question] if note.question else []
        related += [entry for entry in note.thread if entry.role == "answers"]
        for each in (note, *filter(None, (snapshot.get(other.identity) for other in related))):
            together.setdefault(identity(each), _matched_like(note, each))
    return list(together.values())
