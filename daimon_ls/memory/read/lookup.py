"""Finds the one note that a command's id or query names."""

import re
from collections.abc import Callable, Iterable

from daimon_ls.memory.memory import Memory
from daimon_ls.memory.read import recall
from daimon_ls.memory.snapshot import selections
from daimon_ls.memory.snapshot.ledger_state import teammates_claims
from daimon_ls.memory.snapshot.search.all_words import with_all_words
from daimon_ls.memory.snapshot.snapshot import Snapshot
from daimon_ls.memory.snapshot.stored import StoredCopy
from daimon_ls.model.errors import BadInput, NoSuchNote, Refused
from daimon_ls.model.keys import full_text_key
from daimon_ls.model.labels import state_label
from daimon_ls.model.notes import Note
from daimon_ls.model.printable import one_line
from daimon_ls.model.search import query

_LISTED = 10
_ID_LETTERS = "orsuctd"  # of the lists in a checkpoint, the topic, and documents


def is_id(target: str) -> bool:
    return re.fullmatch(r"[a-z]-[0-9a-f]{6,40}(-\d+)?", target) is not None


def target_of(note: Note) -> str:
    """Return a target that names this note and no other, even among notes with the same id."""
    return with_author(note.item_id, note.author)


def with_author(item_id: str, author: str | None) -> str:
    return f"{item_id}@{author}" if author else item_id


def _split(target: str) -> tuple[str, str | None]:
    """Return the id and the name in `ID@NAME`, or else the target as it is."""
    item_id, _, author = target.strip().partition("@")
    return (item_id, author) if author and _is_id_start(item_id) else (target.strip(), None)


def _written_by(snapshot: Snapshot, notes: list[Note], author: str | None) -> list[Note]:
    """Return the notes of the person with that name, or if there is none, with that part of one."""
    if author is None:
        return notes
    wanted = snapshot.people.key(author)
    exact = [n for n in notes if wanted in (snapshot.people.key(n.author), n.identity.person)]
    if exact or wanted in (snapshot.people.me, *(one.key for one in snapshot.teammates())):
        return exact
    return [note for note in notes if query.names_author(author, note.author)]


def notes_by_id(memory: Memory, targets: Iterable[str]) -> list[Note]:
    """Return the visible notes with those ids, in that order, with their locations."""
    snapshot = memory.snapshot()
    found = [
        note
        for item_id, author in map(_split, targets)
        for note in _written_by(snapshot, snapshot.by_id(item_id), author)
    ]
    return recall.locate(memory, recall.never_alone(snapshot, found))


def successors_by_id(memory: Memory, targets: Iterable[str]) -> list[Note]:
    """Return what `notes_by_id` does, but for a replaced note the one that now has its place."""
    snapshot, found = memory.snapshot(), []
    for note in notes_by_id(memory, targets):
        passed = {note.identity}
        while note.superseded_by:
            later = _written_by(snapshot, snapshot.by_id(note.superseded_by), note.settled_by)
            if not later or later[0].identity in passed:
                break
            note = later[0]
            passed.add(note.identity)
        found.append(note)
    return recall.locate(memory, found)


def copies_of(snapshot: Snapshot, target: str) -> list[StoredCopy]:
    """Return every copy that is not gone. Raise Refused if a teammate has quarantined the note."""
    if snapshot.stored.privacy_filter.sealed:
        raise Refused(snapshot.notices[0])
    item_id, _ = _split(target)
    present = [copy for copy in snapshot.stored.copies(item_id) if copy.visibility != "gone"]
    is_shown = any(copy.visibility == "quarantined" for copy in present) and snapshot.by_id(item_id)
    theirs = {(c.kind, c.key) for _, c in teammates_claims(snapshot.disk.ledgers, snapshot.people)}
    if not is_shown and any((copy.kind, key) in theirs for copy in present for key in copy.keys):
        raise Refused("a teammate quarantined this; they release it")
    return present


def one_note(
    snapshot: Snapshot,
    target: str,
    *,
    by_query: bool = True,
    prefer: Callable[[Note], bool] | None = None,
) -> Note:
    """Return the note named by an id, the start of an id, or a query that matches one text.

    A query matches the notes that `prefer` accepts if it can. Of several authors', the user's wins.
    """
    target, author = _split(target)
    target = whole_id(snapshot, target, by_query=by_query)
    present = copies_of(snapshot, target)
    matches = snapshot.by_id(target)
    if not matches and any(copy.visibility == "quarantined" for copy in present):
        raise Refused(f"you quarantined {target}; see daimon-ls trust list")
    if matches and not (matches := _written_by(snapshot, matches, author)):
        raise BadInput(f"{one_line(author or '', 80)} has no note with the id {target}")
    if not matches and (_is_id_start(target) or not by_query):
        shown = one_line(target, 80)
        raise NoSuchNote(f"no note here has the id {shown}; daimon-ls recall finds ids")
    if not matches:
        matches = _by_query(snapshot, target, prefer)
    return min(_preferred(matches, prefer), key=lambda note: (not note.own, -note.created))


def _preferred(notes: list[Note], prefer: Callable[[Note], bool] | None) -> list[Note]:
    return [note for note in notes if prefer and prefer(note) and not note.about] or notes


def _is_id_start(target: str) -> bool:
    return re.fullmatch(r"[a-z]-[0-9a-f]{2,40}(-\d+)?", target) is not None


def whole_id(snapshot: Snapshot, target: str, *, by_query: bool = True) -> str:
    """Return the id that starts with the target, with or without its letter, or else the target."""
    if _is_id_start(target):
        starts = [] if snapshot.stored.copies(target) else [target]
    elif re.fullmatch(r"[0-9a-f]{4,40}", target):
        quoted = query.parse(f'"{target}"')
        is_a_word = by_query and snapshot.select(with_all_words, quoted, 1).notes
        starts = [] if is_a_word else [f"{letter}-{target}" for letter in _ID_LETTERS]
    else:
        return target
    ids = sorted(one for start in starts for one in snapshot.select(selections.ids_starting, start))
    if len(ids) > 1:
        examples = f"such as {ids[0]} and {ids[1]}"
        raise BadInput(f"{len(ids)} ids start with {target}, {examples}; give more of it")
    return ids[0] if ids else target


def open_notes(
    snapshot: Snapshot,
    targets: Iterable[str],
    *,
    allow_replies: bool = False,
    allow_documents: bool = False,
) -> list[Note]:
    """Return the named notes. Refuse a settled note, a topic, and unless allowed, a reply."""
    notes = [one_note(snapshot, t, prefer=lambda note: not note.is_settled) for t in targets]
    for note in notes:
        if note.is_document and not (allow_documents and note.is_open):
            refuse_document(note)
        if note.kind == "topic":
            advice = "set a new one: daimon-ls remember TEXT --kind topic"
            raise Refused(f"{note.item_id} is a topic; {advice}")
        if note.about and not allow_replies:
            advice = f"name the note that it is under, {note.about}"
            raise Refused(f"{note.item_id} is a reply; {advice}")
        if note.is_settled:
            advice = f"to reopen it: daimon-ls reverify {note.item_id}"
            raise Refused(f"{note.item_id} was {one_line(state_label(note) or '')}; {advice}")
    return list({note.identity: note for note in notes}.values())


def refuse_document(note: Note) -> None:
    """Raise Refused for a document, which changes only with its file."""
    if not note.is_document:
        return
    if not (part := note.document):
        raise Refused(f"{note.item_id} is a document that this checkout does not have")
    advice = f"to answer it: daimon-ls reply {note.item_id} TEXT"
    if note.superseded_by and not note.superseded_by.startswith("d-"):
        advice = f"it comes back with: daimon-ls retire {note.superseded_by}"
    elif part.kind == "record" and note.is_open:
        advice += f", or daimon-ls remember TEXT --supersedes {note.item_id}"
    where = one_line(f"{part.path}:{part.line}")
    raise Refused(f"{note.item_id} is read from {where}, so edit or delete it there; {advice}")


def shown_under(snapshot: Snapshot, note: Note) -> Note:
    """Return the note that a reply is under, or the note itself if it is not a reply."""
    if not note.about:
        return note
    parents = recall.parents_of(snapshot, note)
    return one_note(snapshot, target_of(parents[0]) if parents else note.about, by_query=False)


def _by_query(snapshot: Snapshot, target: str, prefer: Callable[[Note], bool] | None) -> list[Note]:
    parsed = query.parse(target)
    matches: list[Note] = []
    # A document has so many words that it would make most queries ambiguous.
    for asked in (parsed._replace(with_documents=False), parsed) if parsed.words else ():
        matches = matches or snapshot.select(with_all_words, asked, _LISTED + 1).notes
    matches = [
        note for note in matches if full_text_key(note.text) == full_text_key(target)
    ] or matches
    matches = _preferred(matches, prefer)
    if len({note.duplicate_key[1] for note in matches}) == 1:
        return matches
    if matches:
        raise BadInput("several notes match; name one by its id:", _listing(matches))
    from daimon_ls.memory.snapshot.search.questions import with_any_word

    near = snapshot.select(with_any_word, parsed, 5).notes
    raise NoSuchNote("no note matches" + ("; the nearest are:" if near else ""), _listing(near))


def _listing(notes: list[Note]) -> list[str]:
    lines = [
        one_line(f"{note.item_id} {note.kind} by {note.author}: {note.text}", 140)
        for note in notes[:_LISTED]
    ]
    return [*lines, "…"] if len(notes) > _LISTED else lines
