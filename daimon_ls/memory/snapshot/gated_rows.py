"""The only way from an index row to a `Note`: through the gate."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from daimon_ls.index import queries
from daimon_ls.index.queries import Link, Row
from daimon_ls.index.schema import BY_AGENT, TYPED, VERBATIM, Index
from daimon_ls.memory.snapshot.links import Links
from daimon_ls.memory.snapshot.note_state import History, set_state
from daimon_ls.memory.snapshot.rules import Rules
from daimon_ls.memory.snapshot.streams import Person, Streams
from daimon_ls.memory.snapshot.wordings import Wordings
from daimon_ls.model.formats import confirmations
from daimon_ls.model.formats.checkpoint import same_moment
from daimon_ls.model.formats.ledger_folds import string
from daimon_ls.model.formats.remarks import REMARKS
from daimon_ls.model.formats.scrub import keys_of
from daimon_ls.model.gate import Ruling
from daimon_ls.model.notes import Confirmation, Json, Note
from daimon_ls.model.people import person_key


class Sketch(NamedTuple):
    """Enough of a note to rank it: its words and its state. A pin is only marked, by `{}`."""

    note: Note
    rows: list[Row]
    confirmed: list[Json]


class GatedRows:
    def __init__(
        self, index: Index, streams: Streams, rules_of: Callable[[bool], Rules], oldest: float
    ) -> None:
        """`rules_of` gives the rules of this project, or of the others."""
        self.index, self.streams, self._rules_of, self.oldest = index, streams, rules_of, oldest
        self.wordings = Wordings(index, streams)
        self.links = Links(index, streams, self.wordings, self.ruling_at_any_age)
        self._topics: dict[Person, str | None] = {}

    def _person(self, row: Row) -> Person:
        return self.streams[row.stream].person

    def rules(self, person: Person) -> Rules:
        return self._rules_of(person.in_project)

    # What may be seen

    def ruling(self, row: Row) -> Ruling:
        ruling = self.ruling_at_any_age(row)
        return "gone" if ruling == "gone" or self.has_aged_out(row) else ruling

    def ruling_at_any_age(self, row: Row) -> Ruling:
        if row.stream not in self.streams or row.text is None:
            return "gone"
        person, keys = self._person(row), row.keys.split()
        gate = self.rules(person).gate
        ids = self.wordings.of(row).ids if gate.forgotten_notes else ()
        if any((person.key, item_id) in gate.forgotten_notes for item_id in ids):
            return "gone"
        if self.streams[row.stream].folder.private and not gate.forgotten_private.isdisjoint(keys):
            return "gone"
        if not gate.forgotten_unshared.isdisjoint(keys) and not any(
            self.streams[copy.stream].folder.in_clone for copy in self.wordings.rows(row)
        ):
            return "gone"
        return gate.rule(row.kind, row.item_id, keys)

    def has_aged_out(self, row: Row) -> bool:
        is_recent = self.streams[row.stream].own or row.created >= self.oldest
        return not is_recent and self.renewed(row) < self.oldest

    def renewed(self, row: Row) -> float:
        """A standing note is as recent as its author's last checkpoint, or its confirmation."""
        person, rows = self._person(row), self.wordings.rows(row)
        confirmed = self.rules(person).confirmed(person.key, {each.item_id for each in rows})
        dates = [confirmations.as_confirmation(one).when for one in confirmed]
        dates += [person.updated] if confirmed or _is_typed(rows) else []
        return max(dates + [each.created for each in rows])

    # Notes

    def notes(self, found: Iterable[Row], *, by_any_wording: bool = False) -> Iterator[Note]:
        """Each as it now reads. A note that was carried, mirrored or restated comes once."""
        return map(self.complete, self.sketches(found, by_any_wording=by_any_wording))

    def sketches(self, found: Iterable[Row], *, by_any_wording: bool = False) -> Iterator[Sketch]:
        seen: defaultdict[Person, set[object]] = defaultdict(set)
        for row in found:
            stream = self.streams.get(row.stream)
            if stream is None or row.item_id in (known := seen[stream.person]):
                continue
            known.add(row.item_id)
            is_wanted = by_any_wording or self.wordings.of(row).ids[0] == row.item_id
            if is_wanted and (one := self._sketch(row)) and one.note.wording not in known:
                known.add(one.note.wording)
                yield one

    def _sketch(self, row: Row, *, at_any_age: bool = False) -> Sketch | None:
        rows, person = self.wordings.rows(row), self._person(row)
        if (self.ruling_at_any_age if at_any_age else self.ruling)(rows[0]) != "shown":
            return None
        note, edited = self.as_written(rows[0]), self.wordings.of(row)
        copies = [each for each in rows if each.item_id == note.item_id]
        confirmed = self.rules(person).confirmed(person.key, edited.ids)
        note.earlier_ids, note.edited = edited.ids[1:], edited.when
        note.confirmations = tuple(map(self._confirmation, confirmed))
        note.current = self._is_current(copies)
        note.standing = bool(confirmed or _is_typed(rows)) and not note.about
        note.first_seen = min(each.first_seen for each in rows)
        moved = [one["pin"] for one in confirmed if "pin" in one]
        is_pinned = moved[-1] if moved else any(copy.id in self._pinned for copy in copies)
        note.pin = {} if is_pinned else None
        set_state(note, self._history(note, person, any(copy.kept for copy in copies)))
        return Sketch(note, rows, confirmed)

    def _confirmation(self, row: Json) -> Confirmation:
        own = person_key(string(row, "author")) == self.streams.me
        return confirmations.as_confirmation(row, own)

    def complete(self, sketch: Sketch) -> Note:
        """Add its pin and its work, what stands under it, and the question that it answers."""
        note, person = self._placeable(sketch), self._person(sketch.rows[0])
        thread: dict[tuple[Person, str], Note] = {}
        for link in self.links.to(note, person):
            role = self._role_of(link, note, person)
            if role and (said := self._sketch(link.source)) and said.note.is_open:
                said.note.role = role
                thread[self._person(link.source), said.note.item_id] = self._placeable(said)
        note.thread = tuple(sorted(thread.values(), key=lambda said: said.first_seen))
        if note.answers:
            asked = queries.by_item_id(self.index, self.streams.beside(person), note.answers)
            questions = filter(None, (self._sketch(row, at_any_age=True) for row in asked))
            note.question = next(map(self._placeable, questions), None)
        return note

    def _placeable(self, sketch: Sketch) -> Note:
        note, rows, confirmed = sketch
        pinned = [row.id for row in rows if row.item_id == note.item_id and row.id in self._pinned]
        pins = queries.pins(self.index, pinned) if pinned else {}
        note.pin, note.anchor = pins.get("pin"), pins.get("anchor")
        mark = confirmed and confirmations.place_mark(note.pin)
        note.work = None if note.about else queries.work_of(rows)
        for at, row in enumerate(confirmed):
            if "pin" in row and row.get("replaces") == mark:
                note.before_confirmation = replace(note, confirmations=note.confirmations[:at])
                note.pin, note.anchor = row["pin"] if type(row["pin"]) is dict else None, None
        return note

    def as_written(self, row: Row) -> Note:
        """One wording, which the caller has put through the gate."""
        stream, because, stated_by = self.streams[row.stream], row.because, row.stated_by
        gate = self.rules(stream.person).gate
        if row.side_keys and gate.removes(row.kind, row.side_keys.split()):
            by_is_clear = stated_by and not gate.removes(row.kind, keys_of(stated_by))
            because, stated_by = None, stated_by if by_is_clear else None
        verbatim = bool(row.flags & VERBATIM)
        return Note(
            item_id=row.item_id,
            kind=row.kind,
            text=row.text or "",
            author=stream.author,
            first_seen=row.first_seen,
            created=row.created,
            because=because,
            quote=row.quote,
            trust="verbatim" if verbatim and stream.own else "inferred",
            claims_verbatim=verbatim and not stream.own,
            importance=row.importance,
            stated_by=stated_by,
            session_id=row.session,
            project=stream.person.project,
            project_slug=stream.bucket or None,
            own=stream.own,
            agent=bool(row.flags & BY_AGENT),
            private=stream.folder.private,
            answers=row.about if row.role == "answers" else None,
            about=row.about if row.role in REMARKS else None,
            role=row.role,
            key=row.key,
        )

    def _role_of(self, link: Link, note: Note, person: Person) -> str | None:
        if link.type != "supersedes":
            return None if link.type == "retires" else link.type
        if link.source.role == "retires":  # only this link is dated after any reopening
            is_undone = link.stated <= self.rules(person).reopened_at(note)
            return "retires" if note.state == "retired" and not is_undone else None
        return "proposes" if note.standing and link.source.flags & BY_AGENT else None

    # State

    def _history(self, note: Note, person: Person, kept: bool) -> History:
        rules = self.rules(person)
        return History(
            rules.verdict_on(note, person),
            self.links.successors(note, person),
            note.kind == "topic" and note.item_id == self.topic_id(person),
            # A quarantine stops a note from being carried, which is not its author letting it go.
            kept or note.standing or (note.kind, note.key) in rules.released,
            person.newest,
        )

    # Sets of rows

    def rows_of(self, note: Note) -> list[Row]:
        found = queries.by_item_id(self.index, self.streams, note.item_id)
        row = next((r for r in found if self.streams[r.stream].author == note.author), None)
        return self.wordings.rows(row) if row else []

    def confirmed_rows(self, person: Person, *, untyped: bool = False) -> list[Row]:
        ids = self.rules(person).confirmations.get(person.key)
        return queries.by_item_ids(self.index, person.streams, ids, untyped=untyped) if ids else []

    def standing_rows(self) -> list[Row]:
        """Every copy of every note that may be standing, before the gate and in no order."""
        return self._standing

    @cached_property
    def _standing(self) -> list[Row]:
        typed = (row for row in queries.typed(self.index, self.streams) if row.kind != "topic")
        people = self.streams.people.values()
        return [*typed, *(row for one in people for row in self.confirmed_rows(one, untyped=True))]

    def at_heads(self, streams: Iterable[int]) -> list[Row]:
        """Where an author stands: the notes of the last checkpoint from each of their machines."""
        return [
            row
            for number in self.streams.heads(streams)
            for row in queries.held_at(self.index, [number], self.streams[number].newest)
        ]

    def topic_id(self, person: Person) -> str | None:
        if person not in self._topics:
            topics = [
                row
                for row in self.at_heads(person.streams)
                if row.kind == "topic" and self._is_current(self.wordings.rows(row))
            ]
            newest = max(topics, key=lambda row: (row.order, row.session, row.keys), default=None)
            self._topics[person] = newest.item_id if newest else None
        return self._topics[person]

    def _is_current(self, copies: list[Row]) -> bool:
        """Only a checkpoint that knew a note can let it go. `copies` has the newest first."""
        for copy in copies:
            stream = self.streams[copy.stream]
            is_last = stream.is_head and copy.order in same_moment(stream.newest)
            if copy.order == copies[0].order and not is_last:
                return False
        return True

    @cached_property
    def _pinned(self) -> frozenset[int]:
        return queries.pinned_ids(self.index)


def _is_typed(rows: list[Row]) -> bool:
    return rows[0].kind != "topic" and any(row.kept == TYPED for row in rows)
