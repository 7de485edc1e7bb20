"""What may be seen at one moment. It is the only way to ask for notes."""

import time
from collections import defaultdict
from collections.abc import Callable, Collection, Container, Generator, Iterable, Iterator, Sequence
from contextlib import closing
from functools import cached_property
from itertools import chain, islice
from typing import TYPE_CHECKING, NamedTuple

from daimon_ls.index import queries
from daimon_ls.index.queries import Row, Rows
from daimon_ls.index.schema import KEPT, Index
from daimon_ls.memory.snapshot.disk_state import DiskState
from daimon_ls.memory.snapshot.gated_rows import GatedRows
from daimon_ls.memory.snapshot.records import Records
from daimon_ls.memory.snapshot.roster import Roster
from daimon_ls.memory.snapshot.rules import Rules, local_ledgers, notices, rules_for
from daimon_ls.memory.snapshot.search import all_words, questions
from daimon_ls.memory.snapshot.search.all_words import Found
from daimon_ls.memory.snapshot.streams import Person, Streams
from daimon_ls.model.formats.remarks import REMARKS
from daimon_ls.model.keys import digest
from daimon_ls.model.notes import KINDS, Note
from daimon_ls.model.search.query import Query, Word
from daimon_ls.model.times import DAY
from daimon_ls.store.layout import Folder

if TYPE_CHECKING:
    from daimon_ls.memory.snapshot.search.vectors import Vectors

_PHRASE_ROWS = 5_000  # a file whose name is this common in prose gains nothing from more


class Forgotten(NamedTuple):
    item_id: str
    kind: str
    first_seen: float
    by: str
    when: float


class Current(NamedTuple):
    """Where one person stands."""

    notes: list[Note]  # open ones, newest first, with only what it takes to rank them
    withheld: int
    updated: float
    complete: Callable[[Note], Note]  # for each that will be shown


class Snapshot:
    def __init__(
        self,
        index: Index,
        disk: DiskState,
        author: str,
        retention_days: int,
        everywhere: bool,
        with_private: bool,
    ) -> None:
        self._with_private = with_private
        self._index, self.disk, self.author, self._everywhere = index, disk, author, everywhere
        self.oldest = time.time() - retention_days * DAY if retention_days else 0.0
        folders = {str(folder.path): folder for folder in disk.folders}
        found = queries.streams(index)
        self.sources = [(s, folders[s.folder]) for s in found if s.folder in folders]
        self.roster = Roster(author, disk.mine, self.sources)
        self.local = local_ledgers(disk, in_project=True)
        self.rules = rules_for(disk, self.local, self.roster, in_project=True)
        self._streams = Streams(self.sources, disk.scope, self.roster, self._admits)
        self._rows = GatedRows(index, self._streams, self._rules_of, self.oldest)
        self.records = Records(self._rows, self.rules)

    @cached_property
    def _rules_elsewhere(self) -> Rules:
        """Other projects cannot all be told apart from here, so each gets the ledgers of all."""
        local = local_ledgers(self.disk, in_project=False)
        return rules_for(self.disk, local, self.roster, in_project=False)

    def _rules_of(self, in_project: bool) -> Rules:
        return self.rules if in_project else self._rules_elsewhere

    def _admits(self, folder: Folder, in_project: bool) -> bool:
        is_wanted = (in_project or self._everywhere) and (self._with_private or not folder.private)
        return is_wanted and self._rules_of(in_project).gate.admits_author(folder.author)

    @property
    def notices(self) -> list[str]:
        return notices(self.disk.ledgers, self.local)

    @property
    def is_empty(self) -> bool:
        return not self._streams

    def withholds_more_than(self, earlier: "Snapshot") -> bool:
        return self.rules != earlier.rules or not earlier._streams.keys() <= self._streams.keys()

    @cached_property
    def marks(self) -> set[str]:
        """Of the gate and of each stream. A later snapshot that has them all withholds no more."""
        gate = [sorted(part) if isinstance(part, frozenset) else part for part in self.rules.gate]
        return {digest(str(gate)), *map(str, self._streams)}

    # People

    def teammates(self) -> list[Person]:
        """Newest first. One who has left counts while a note of theirs is kept confirmed."""
        others = {stream.person for stream in self._streams.values() if not stream.own}
        others = {p for p in others if p.updated >= self.oldest or self._has_confirmed_note(p)}
        return sorted(others, key=lambda person: (-person.updated, person.key))

    def _has_confirmed_note(self, person: Person) -> bool:
        return any(self._rows.sketches(self._rows.confirmed_rows(person), by_any_wording=True))

    def current(self, person: Person | None, kinds: Collection[str] = KINDS) -> Current | None:
        """Their standing notes, and those of these kinds that are still carried or never lapse.

        None is the user.
        """
        people = (
            [person] if person else list({self._streams[n].person for n in self._streams.own()})
        )
        if not people:
            return None
        streams = [number for one in people for number in one.streams]
        kept = queries.kept(self._index, streams)
        kept += [row for one in people for row in self._rows.confirmed_rows(one, untyped=True)]
        at_heads = (row for row in self._rows.at_heads(streams) if row.kind in kinds)
        found = [*(row for row in kept if row.kind in kinds or row.kept != KEPT), *at_heads]
        found.sort(key=lambda row: (-row.first_seen, -row.order, row.position, row.item_id))
        lasting = {row.item_id for row in kept if row.kept}
        self._rows.wordings.read_ahead(people[0], found)
        sketches = {id(sketch.note): sketch for sketch in self._rows.sketches(found)}
        notes = [
            note
            for note, *_ in sketches.values()
            if note.is_open and not note.about
            if note.standing or (note.kind in kinds and (note.current or note.item_id in lasting))
        ]
        withheld = {
            self._rows.wordings.of(row).ids[0]
            for row in (found if self.rules.gate.quarantined else ())
            if self._rows.ruling(self._rows.wordings.rows(row)[0]) == "quarantined"
        }
        updated = max(one.updated for one in people)
        return Current(
            notes, len(withheld), updated, lambda n: self._rows.complete(sketches[id(n)])
        )

    def topic(self, person: Person) -> Note | None:
        found = queries.by_item_id(self._index, person.streams, self._rows.topic_id(person) or "")
        return next((note for note in self._rows.notes(found) if note.is_open), None)

    # Notes

    def by_id(self, item_id: str, *, own: bool = False) -> list[Note]:
        """Any id that a note has had leads to it. Several when two authors wrote the same words."""
        streams = self._streams.own() if own else self._streams
        return self._any_wording(queries.by_item_id(self._index, streams, item_id))

    def by_authors(self, pairs: Iterable[tuple[str, str]]) -> Iterator[Note]:
        """By author and id, which is far quicker for thousands."""
        ids = defaultdict(list)
        for author, item_id in pairs:
            ids[author].append(item_id)
        return self._alone(
            row
            for number, stream in self._streams.items()
            for row in queries.by_item_ids(self._index, [number], ids[stream.author])
        )

    def ids_starting(self, prefix: str) -> set[str]:
        """Also of quarantined notes, so that an act on one is refused by name."""
        found = queries.by_id_prefix(self._index, self._streams, prefix)
        present = (row for row in found if self._rows.ruling(row) != "gone")
        return {self._rows.wordings.of(row).ids[0] for row in present}

    def by_key(self, *keys: str) -> list[Note]:
        found = (row for key in keys for row in queries.by_key(self._index, self._streams, key))
        return self._any_wording(found)

    def with_reason(self, *keys: str) -> list[Note]:
        """Return the notes whose reason has one of those values."""
        found = (r for key in keys for r in queries.by_side_key(self._index, self._streams, key))
        return list(self._rows.notes(found))

    def superseded_by(self, note: Note) -> list[Note]:
        """Return the notes that this one says it supersedes."""
        rows = queries.by_item_ids(self._index, self._streams, note.ids)
        targets = queries.superseded_targets(self._index, (row.id for row in rows))
        return [old for name in targets for old in self.by_id(name) or self.by_key(name)]

    def _any_wording(self, found: Iterable[Row]) -> list[Note]:
        return list(self._rows.notes(found, by_any_wording=True))

    def standing(self) -> list[Note]:
        """In every state."""
        return [note for note in self._any_wording(self._rows.standing_rows()) if note.standing]

    def own_since(self, moment: float) -> list[Note]:
        return list(
            self._rows.notes(queries.stated_since(self._index, self._streams.own(), moment))
        )

    def private(self) -> list[Note]:
        """Each wording on its own."""
        streams = [number for number, stream in self._streams.items() if stream.folder.private]
        found = queries.kept(self._index, streams) + queries.remarks(self._index, streams)
        return [self._rows.as_written(row) for row in found if self._rows.ruling(row) == "shown"]

    def acted_on(self) -> list[Note]:
        """The user's notes that somebody has linked to, settled or confirmed."""
        confirmed = self.rules.confirmations.get(self.roster.me, ())
        ids = {*self._rows.links.targets, *self.rules.verdicts, *confirmed}
        return self._any_wording(queries.by_item_ids(self._index, self._streams.own(), ids))

    def discussed(self) -> list[Note]:
        """The notes that the user has replied to."""
        ids = {row.about or "" for row in queries.remarks(self._index, self._streams.own())}
        return self._any_wording(queries.by_item_ids(self._index, self._streams, ids))

    def forgotten_by_others(self) -> list[Forgotten]:
        """The user's notes that a teammate's tombstone hides."""
        others = [p for p in self.disk.ledgers.published if p.folder.author not in self.disk.mine]
        others = [one for one in others if one.tombstones]
        found = {
            self._rows.wordings.of(row).ids[0]: Forgotten(
                row.item_id, row.kind, row.first_seen, self.roster.name_of(one.folder), when
            )
            for row in (queries.forgotten(self._index, self._streams.own()) if others else ())
            for one in others
            if (when := max(one.tombstones.get(key, 0) for key in row.keys.split()))
        }
        return list(found.values())

    def earlier_wordings(self, note: Note) -> list[Note]:
        """Newest first, less any that is withheld."""
        rows = {row.item_id: row for row in reversed(self._rows.rows_of(note))}
        earlier = (rows[item_id] for item_id in note.earlier_ids if item_id in rows)
        return [
            self._rows.as_written(r) for r in earlier if self._rows.ruling_at_any_age(r) == "shown"
        ]

    def ages_out(self, note: Note) -> float | None:
        """When the note will leave the retention window, unless something renews it."""
        if note.own or not self.oldest:
            return None
        return self._rows.renewed(self._rows.rows_of(note)[0]) + time.time() - self.oldest

    def with_all_words(self, query: Query, limit: int) -> Found:
        return all_words.with_all_words(self._rows, query, limit)

    def with_any_word(
        self, query: Query, limit: int, rerank: questions.Rerank | None = None
    ) -> Found:
        return questions.with_any_word(self._rows, query, limit, rerank)

    def corrections(self, query: Query) -> dict[Word, Word]:
        return questions.corrections(self._rows, query)

    def vectors(self, model_id: str) -> "Vectors":
        from daimon_ls.memory.snapshot.search.vectors import Vectors  # meaning is usually off

        return Vectors(self._rows, self.disk.forgotten, model_id)

    @cached_property
    def without_retention(self) -> "Snapshot | None":
        """For counting what is too old to show. None when nothing is."""
        if not (self.oldest and queries.files_before(self._index, self.oldest)):
            return None
        return Snapshot(
            self._index, self.disk, self.author, 0, self._everywhere, self._with_private
        )

    def pinned(self) -> Iterator[Note]:
        moved = (
            row
            for person in self._streams.people.values()
            for row in self._rows.confirmed_rows(person)
        )
        found = chain(queries.pinned(self._index, self._streams), moved)
        notes = self._rows.notes(found, by_any_wording=True)
        return (note for note in notes if note.pin or note.anchor or note.before_confirmation)

    def remarks(self) -> Iterator[Note]:
        """Answers too."""
        return self._rows.notes(queries.remarks(self._index, self._streams))

    def answers_to(self, question: Note) -> Iterator[Note]:
        ids = (said.item_id for said in question.thread if said.role == "answers")
        return (note for item_id in ids for note in self.by_id(item_id))

    def mentioning(self, key: str) -> Generator[Note, None, None]:
        """The open notes that are filed under that name, newest first."""
        with closing(queries.mentioning(self._index, self._streams, key)) as found:
            yield from (note for note in self._alone(found) if note.is_open)

    def standing_mentioning(self, key: str) -> Iterator[Note]:
        """Newest first, however many working notes are newer."""
        filed = queries.filed_under(self._index, key, self._standing_rows.keys())
        notes = self._rows.notes(self._standing_rows[number] for number in filed)
        return (note for note in notes if note.is_open and note.standing)

    @cached_property
    def _standing_rows(self) -> dict[int, Row]:
        return {row.id: row for row in self._rows.standing_rows()}

    @cached_property
    def teammates_standing_ids(self) -> set[str]:
        """Of every wording of each teammate's note that may be standing. Nothing is gated."""
        theirs = (row for row in self._rows.standing_rows() if not self._streams[row.stream].own)
        return {item_id for row in theirs for item_id in self._rows.wordings.of(row).ids}

    def everything(self) -> Generator[Note, None, None]:
        with closing(queries.everything(self._index, self._streams)) as found:
            yield from self._alone(found)

    def concerning(
        self,
        keys: Iterable[str],
        phrases: Iterable[Sequence[str]],
        worked: Iterable[str],
        spells: Iterable[tuple[Person | None, float, float]],
        only: Container[str] | None = None,
    ) -> Generator[Note, None, None]:
        """Open ones filed under a key, with all of a phrase, on a worked file, or in a spell.

        `only` are the ids that are wanted.
        """

        def candidates() -> Rows:
            yield from queries.mentioning_any(self._index, self._streams, keys)
            for phrase in phrases:
                with closing(queries.spelling(self._index, self._streams, phrase)) as spelled:
                    yield from islice(spelled, _PHRASE_ROWS)
            yield from queries.working_on(self._index, self._streams, worked)
            for person, first, last in spells:
                streams = person.streams if person else self._streams.own()
                yield from queries.stated_between(self._index, streams, first, last)

        with closing(candidates()) as found:
            wanted = found if only is None else (row for row in found if row.item_id in only)
            alone = self._rows.sketches(row for row in wanted if row.role not in REMARKS)
            yield from (self._rows.complete(one) for one in alone if one.note.is_open)

    def _alone(self, found: Iterable[Row]) -> Iterator[Note]:
        """A reply has no place of its own."""
        return self._rows.notes(row for row in found if row.role not in REMARKS)
