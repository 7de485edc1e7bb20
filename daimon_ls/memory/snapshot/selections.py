"""The sets of notes that can be asked for, as in `snapshot.select(selections.standing)`.

Each finds candidate rows in the index, and has the loader turn them into notes.
"""

from collections.abc import Callable, Collection, Container, Generator, Iterable, Iterator, Sequence
from contextlib import closing
from itertools import chain, islice
from typing import NamedTuple

from daimon_ls.index import queries
from daimon_ls.index.queries import Row, Rows
from daimon_ls.index.schema import NEVER_LAPSES
from daimon_ls.memory.snapshot.loader import Loader
from daimon_ls.memory.snapshot.sources import Person
from daimon_ls.model.formats.replies import REPLY_ROLES, person_id
from daimon_ls.model.notes import DOCUMENT, KINDS, QUESTIONS, Json, Note, NoteKey

_PHRASE_ROWS = 5_000  # a file whose name is this common in prose gains nothing from more

Notes = Generator[Note, None, None]  # read lazily; a caller that stops early must close it


def by_keys(loader: Loader, keys: Iterable[NoteKey]) -> list[Note]:
    keys = list(keys)
    found = [
        loader.note(one) for one in loader.fold_keys(keys) if loader.visibility(one) == "shown"
    ]
    return found + loader.documents.by_ids(key.first_id for key in keys if key.person == DOCUMENT)


def documents(loader: Loader) -> list[Note]:
    """Return the checkout's documents, open or closed, in the order of their files."""
    return loader.documents.by_ids(loader.documents.ids())


def documents_digest(loader: Loader) -> str | None:
    """Return a value that changes with any document's text or state, or None if there are none."""
    return loader.documents.digest() if loader.documents.listed else None


def newest_records(loader: Loader, most: int) -> tuple[list[Note], int]:
    """Return the newest decision records that stand, and how many say that they do."""
    listed = (one for one in reversed(loader.documents.listed) if one.kind == "record")
    records = [one for one in listed if one.status == "standing"]
    notes = loader.documents.notes(sorted(records, key=lambda one: one.date or "", reverse=True))
    return list(islice((note for note in notes if note.standing), most)), len(records)


def standing(loader: Loader) -> list[Note]:
    """Return the notes that a person typed or confirmed, open or closed."""
    found = loader.notes(loader.standing_rows.values(), any_revision=True)
    return [note for note in found if note.standing]


def pinned(loader: Loader, is_ruled_out: Callable[[Json], bool] | None = None) -> Iterator[Note]:
    """Yield the notes that have a pin or an anchor, or had one until a confirmation.

    A note may be left out if `is_ruled_out` says so of each `code_ref` that it has ever had.
    """
    confirmed = [
        row for one in loader.sources.people.values() for row in loader.confirmed_rows(one)
    ]
    rows = queries.pinned(loader.index, loader.sources)
    if is_ruled_out:
        stored = queries.pins(loader.index, (row.id for row in rows))
        ruled_out = {
            number
            for number, places in stored.items()
            if "pin" in places and "anchor" not in places and is_ruled_out(places["pin"].value)
        }
        ids = [row.item_id for row in rows if row.id not in ruled_out]
        related = loader.reader.chains.related(ids + [row.item_id for row in confirmed])
        # Of two notes that say the same only the first is shown, so both must be read.
        texts = {row.value_key for row in (*rows, *confirmed) if row.item_id in related}
        rows = [row for row in rows if row.value_key in texts]
    found = loader.notes(rows + confirmed, any_revision=True)
    return (note for note in found if note.pin or note.anchor or note.before_confirmation)


def everything(loader: Loader) -> Notes:
    """Yield every note but replies."""
    with closing(queries.everything(loader.index, loader.sources)) as rows:
        yield from _without_replies(loader, rows)
    yield from documents(loader)


def _without_replies(loader: Loader, rows: Iterable[Row]) -> Iterator[Note]:
    return loader.notes(row for row in rows if row.role not in REPLY_ROLES)


def replies_and_answers(loader: Loader) -> Iterator[Note]:
    return loader.notes(queries.replies_and_answers(loader.index, loader.sources))


def with_value(loader: Loader, keys: Iterable[str]) -> list[Note]:
    """Return the notes whose text, in any revision, has one of those value keys."""
    rows = (row for key in keys for row in queries.by_key(loader.index, loader.sources, key))
    return list(loader.notes(rows, any_revision=True))


def with_reason(loader: Loader, keys: Iterable[str]) -> list[Note]:
    """Return the notes whose reason has one of those value keys."""
    rows = (row for key in keys for row in queries.by_side_key(loader.index, loader.sources, key))
    return list(loader.notes(rows))


def named_by(loader: Loader, name: str) -> list[Note]:
    """Return the notes that a link's target names, which is an id or a value key."""
    found = loader.fold_ids([name], loader.sources)
    notes = [loader.note(one) for one in found if loader.visibility(one) == "shown"]
    return notes or loader.documents.by_ids([name]) or with_value(loader, [name])


def superseded_by(loader: Loader, note: Note) -> list[Note]:
    """Return the notes that this one says it supersedes."""
    rows = (row.id for one in loader.fold_keys([note.identity]) for row in one.rows)
    links = chain.from_iterable(queries.links_from(loader.index, rows).values())
    targets = {target for _, link_type, target in links if link_type == "supersedes"}
    return [old for target in sorted(targets) for old in named_by(loader, target)]


def ids_starting(loader: Loader, prefix: str) -> set[str]:
    """Return the present ids of notes with such an id. Quarantined notes count, to be refused."""
    found = loader.fold_each(queries.by_id_prefix(loader.index, loader.sources, prefix))
    hidden = ("gone", "undone")
    stored = {one.row.item_id for _, one in found if loader.visibility(one) not in hidden}
    return stored | loader.documents.ids_starting(prefix)


def earlier_revisions(loader: Loader, note: Note) -> list[Note]:
    """Return each earlier text of the note that is not withheld, newest first."""
    copies = [copy for one in loader.fold_keys([note.identity]) for copy in one.copies]
    newest = {copy.item_id: copy for copy in sorted(copies, key=lambda copy: copy.held)}
    earlier = (newest[item_id] for item_id in note.earlier_ids if item_id in newest)
    return [
        Note(c.item_id, c.kind, c.text, note.author, c.first_seen, c.created, because=c.because)
        for c in earlier
        if c.visibility == "shown"
    ]


# The user's own


def own_since(loader: Loader, moment: float) -> list[Note]:
    return list(loader.notes(queries.stated_since(loader.index, loader.sources.own(), moment)))


def own_standing(loader: Loader) -> list[Note]:
    own = set(loader.sources.own())
    rows = (row for row in loader.standing_rows.values() if row.source in own)
    return [note for note in loader.notes(rows, any_revision=True) if note.standing]


def private_texts(loader: Loader) -> list[str]:
    """Return the text and the reason of every revision of every private note."""
    numbers = [number for number, source in loader.sources.items() if source.folder.private]
    rows = queries.never_lapsing(loader.index, numbers) + queries.replies_and_answers(
        loader.index, numbers
    )
    return [text for row in rows for text in (row.text, row.because) if text]


def acted_on(loader: Loader) -> list[Note]:
    """Return the notes that the user adopted, and their own that somebody has acted on."""
    rows = loader.acted_on_rows(loader.sources.own()) + loader.adopted_rows(None)
    return [note for note in loader.notes(rows, any_revision=True) if note.is_users]


def addressed_to_user(loader: Loader) -> list[Note]:
    """Return the open notes and replies that are for the user, under any of their names."""
    links = queries.links_to(loader.index, map(person_id, loader.sources.names.names_of_user()))
    found = loader.notes((link.row for link in links if link.type == "to"), any_revision=True)
    return [note for note in found if note.is_open]


def discussed(loader: Loader) -> list[Note]:
    """Return the notes that the user has written under."""
    ids = {
        row.about or "" for row in queries.replies_and_answers(loader.index, loader.sources.own())
    }
    rows = queries.by_item_ids(loader.index, loader.sources, ids)
    return [*loader.notes(rows, any_revision=True), *loader.documents.by_ids(sorted(ids))]


# One person's open notes and topic


class OpenNotes(NamedTuple):
    notes: list[Note]  # newest first
    withheld: int  # how many more are quarantined
    updated: float


def open_notes(
    loader: Loader, person: Person | None, kinds: Collection[str] = KINDS, *, every: bool = False
) -> OpenNotes | None:
    """Return a person's standing notes, and the working ones of those kinds that they still hold.

    None for `person` is the user. `every` adds the questions that there was no room to carry.
    """
    sources = loader.sources
    people = [person] if person else list({sources[number].person for number in sources.own()})
    if not people:
        return None
    numbers = [number for one in people for number in one.source_ids]
    lasting_rows = queries.never_lapsing(loader.index, numbers)
    lasting_rows += [row for one in people for row in loader.confirmed_rows(one, untyped=True)]
    rows = [row for row in lasting_rows if row.kind in kinds or row.permanence != NEVER_LAPSES]
    rows += loader.adopted_rows(person)
    rows += loader.reader.last_rows(numbers, kinds)
    if every:
        rows += [row for row in queries.left_out(loader.index, numbers) if row.kind in kinds]
    rows.sort(key=lambda row: (-row.first_seen, -row.order, row.position, row.item_id))
    lasting = {row.item_id for row in lasting_rows if row.permanence}

    def is_held(note: Note) -> bool:
        has_no_room = every and note.kind in QUESTIONS
        return note.kind in kinds and (note.current or note.item_id in lasting or has_no_room)

    def is_theirs(note: Note) -> bool:
        """Tell whether they own it. It stays with its author if its owner has written nothing."""
        holder = sources.author_of(note.identity)
        if note.adoptions:
            holder = sources.people.get((holder.project_key, sources.names.key(note.owner)), holder)
        return holder in people

    found = (note for note in loader.notes(rows) if note.is_open and not note.about)
    notes = [note for note in found if is_theirs(note) and (note.standing or is_held(note))]
    withheld = 0
    if loader.ledgers_of(people[0]).privacy_filter.quarantined:
        folded = (one for _, one in loader.fold_each(rows))
        withheld = len({one.key for one in folded if loader.visibility(one) == "quarantined"})
    return OpenNotes(notes, withheld, max(one.updated for one in people))


def topic(loader: Loader, person: Person) -> Note | None:
    rows = queries.by_item_ids(
        loader.index, person.source_ids, [loader.reader.topic_id(person) or ""]
    )
    return next((note for note in loader.notes(rows) if note.is_open), None)


# Candidates for a place in the code


def broad(
    loader: Loader, starts: Iterable[str] | None = None, paths: Iterable[str] = ()
) -> list[Note]:
    """Return the open broad notes, or those with one of those starts that may cover the paths."""
    index = loader.index
    rows = (
        queries.with_paths(index) if starts is None else queries.under_paths(index, starts, paths)
    )
    rows += loader.moved_rows
    return [n for n in loader.notes(rows, any_revision=True) if n.is_open and n.is_broad]


def documents_covering(loader: Loader, paths: Collection[str]) -> list[Note]:
    """Return the open documents that declare a scope with one of those files in it."""
    scoped = (one for one in loader.documents.listed if one.scope and any(map(one.covers, paths)))
    return [note for note in loader.documents.notes(scoped) if note.is_open]


def documents_mentioning(
    loader: Loader, keys: Collection[str], only: Container[str] | None = None
) -> list[Note]:
    """Return the open documents without a scope that mention a name with one of those keys."""
    found = loader.documents.ask(lambda library: library.mentioning(keys))
    unscoped = (one for one in found if not one.scope and one.status != "replaced")
    return [note for note in loader.documents.notes(unscoped, only) if note.is_open]


def triggered_by(loader: Loader, text: str) -> list[Note]:
    """Return the open notes that may have a trigger in that text."""
    found = loader.notes(queries.triggered_by(loader.index, text), any_revision=True)
    return [note for note in found if note.is_open and note.applies_to]


def has_triggers(loader: Loader) -> bool:
    """Tell whether any note may have a trigger, without loading one."""
    return queries.has_scopes(loader.index, "when")


def has_broad_notes(loader: Loader) -> bool:
    """Tell whether any stored note may be broad, without loading one."""
    return queries.has_scopes(loader.index, "path") or bool(loader.moved_rows)


def has_scoped_documents(loader: Loader) -> bool:
    return any(document.scope for document in loader.documents.listed)


def borrowed(loader: Loader) -> list[Note]:
    """Return the other projects' open notes that apply to this one."""
    numbers = [number for number, source in loader.sources.items() if source.person.is_borrowed]
    rows = queries.by_item_ids(loader.index, numbers, loader.sources.borrowed_ids)
    return [note for note in loader.notes(rows) if note.is_open and note.applies_to]


def mentioning(loader: Loader, key: str) -> Notes:
    """Yield the open notes that mention that name, newest first."""
    with closing(queries.mentioning(loader.index, loader.sources, key)) as rows:
        yield from (note for note in _without_replies(loader, rows) if note.is_open)


def are_mentioned_often(loader: Loader, keys: Iterable[str], times: int) -> bool:
    """Tell whether notes of any state and project mention those names more than so many times."""
    return queries.count_mentions(loader.index, keys, times + 1) > times


def newest_mentioning(loader: Loader, key: str, most: int) -> list[Note]:
    with closing(mentioning(loader, key)) as notes:
        return list(islice(notes, most))


def standing_mentioning(loader: Loader, key: str, most: int) -> list[Note]:
    """Return the open standing notes that mention that name, however many others are newer."""
    rows = loader.standing_rows
    found = loader.notes(rows[n] for n in queries.filed_under(loader.index, key, rows.keys()))
    return list(islice((note for note in found if note.is_open and note.standing), most))


def teammates_standing_ids(loader: Loader) -> set[str]:
    """Return every id of each teammate's note that may be standing, without loading the notes."""
    theirs = (row for row in loader.standing_rows.values() if not loader.sources[row.source].own)
    return loader.reader.chains.related(row.item_id for row in theirs)


def standing_ids(loader: Loader) -> set[str]:
    """Return every id of each note that may be standing, without loading the notes."""
    ids = queries.typed_ids(loader.index, loader.sources)
    for person in loader.sources.people.values():
        ids += loader.ledgers_of(person).confirmations.get(person.key, ())
    return loader.reader.chains.related(ids).union(loader.documents.ids())


class Statement(NamedTuple):
    item_id: str
    when: float
    session: str


def working_statements(loader: Loader, since: float) -> dict[str, list[Statement]]:
    """Return when each working note since that time was stated, by the key of its author."""
    found: dict[str, list[Statement]] = {}
    for source, item_id, when, session in queries.working_statements(
        loader.index, loader.sources, since
    ):
        statement = Statement(item_id, when, session)
        found.setdefault(loader.sources[source].person.key, []).append(statement)
    return found


class FileClues(NamedTuple):
    """What can tie a note without a pin to one file."""

    names: Iterable[str]  # mention keys
    phrases: Iterable[Sequence[str]]
    path_hashes: Iterable[str]  # as in the record of the files that an author was changing
    periods: Iterable[tuple[Person | None, float, float]]  # when somebody worked on it


def for_file(loader: Loader, clues: FileClues, only: Container[str] | None = None) -> Notes:
    """Yield the open notes that may belong in a file. `only` limits them to those ids."""
    index, sources = loader.index, loader.sources

    def candidates() -> Rows:
        ids = only if isinstance(only, set) else None
        yield from queries.mentioning_any(index, sources, clues.names, ids)
        for phrase in clues.phrases:
            with closing(queries.spelling(index, sources, phrase)) as spelled:
                yield from islice(spelled, _PHRASE_ROWS)
        yield from queries.working_on(index, sources, clues.path_hashes)
        for person, first, last in clues.periods:
            numbers = person.source_ids if person else sources.own()
            yield from queries.stated_between(index, numbers, first, last)

    with closing(candidates()) as rows:
        wanted = rows if only is None else (row for row in rows if row.item_id in only)
        yield from (note for note in _without_replies(loader, wanted) if note.is_open)
