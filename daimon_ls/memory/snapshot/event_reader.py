"""Reads the index's rows and the ledgers as the events of `model/events.py`."""

import json
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property
from operator import attrgetter
from typing import NamedTuple

from daimon_ls.index import queries
from daimon_ls.index.queries import LinkRow, Row
from daimon_ls.index.schema import BY_AGENT, TYPED, Index
from daimon_ls.memory.snapshot.edit_chains import EditChains
from daimon_ls.memory.snapshot.ledger_state import LedgersOf
from daimon_ls.memory.snapshot.sources import Person, Sources
from daimon_ls.model import events, fold
from daimon_ls.model.events import Event, Stated, StoredPin, Visibility
from daimon_ls.model.formats.checkpoint import same_moment
from daimon_ls.model.formats.replies import REPLY_ROLES
from daimon_ls.model.formats.scrub import keys_of
from daimon_ls.model.notes import QUESTIONS, NoteKey

_NO_PINS: dict[str, StoredPin] = {}
_ORDER = attrgetter("order")


class StoredNote(NamedTuple):
    key: NoteKey
    person: Person
    rows: list[Row]  # one for each revision in each source
    copies: list[Stated]  # the same as events

    @property
    def is_for_other_projects(self) -> bool:
        """Tell whether what people do to it in other projects counts."""
        for copy in self.copies:
            if copy.applies_to and copy.applies_to.value.get("projects"):
                return True
        return False


class EventReader:
    def __init__(self, index: Index, sources: Sources, ledgers_of: LedgersOf) -> None:
        self._index, self._sources, self._ledgers_of = index, sources, ledgers_of
        self.chains = EditChains(index, sources, ledgers_of)
        self._topics: dict[Person, str | None] = {}

    def key_of(self, row: Row) -> NoteKey:
        return self.chains.key(self._sources[row.source].person, row.item_id)

    def read(self, wanted: dict[NoteKey, Row | None]) -> Iterator[tuple[StoredNote, list[Event]]]:
        """Yield each of those notes with its events, after a few queries for all of them.

        A row of the note, where the caller has one, saves looking for it.
        """
        notes = self._stored(wanted)
        outgoing = queries.links_from(self._index, (row.id for one in notes for row in one.rows))
        ids = [self.chains.ids(one.key) for one in notes]
        names = {row.value_key for one in notes for row in one.rows}.union(*ids)
        incoming: defaultdict[str, list[LinkRow]] = defaultdict(list)
        for link in queries.links_to(self._index, names):
            incoming[link.target].append(link)
        for one, its_ids in zip(notes, ids, strict=True):
            found: list[Event] = [*one.copies, *self.chains.edits(one.key)]
            found += self._from_ledgers(one, its_ids)
            found += self._from_later_checkpoints(one)
            for row in one.rows if outgoing else ():
                found += (events.Linked(*link) for link in outgoing.get(row.id, ()))
            if incoming:
                for name in incoming.keys() & its_ids.union(row.value_key for row in one.rows):
                    found += filter(None, (self._from_link(link, one) for link in incoming[name]))
            yield one, found

    def links_to_document(self, key: NoteKey) -> list[Event]:
        """Return what stored notes do to a document. It has no author for a link to name."""
        document = StoredNote(key, Person(key.person, None, key.project), [], [])
        links = (link._replace(whose="") for link in queries.links_to(self._index, [key.first_id]))
        return list(filter(None, (self._from_link(link, document) for link in links)))

    # The stored copies

    def _stored(self, wanted: dict[NoteKey, Row | None]) -> list[StoredNote]:
        """Return every stored copy of those notes, withheld ones too, each with its visibility."""
        rows: defaultdict[NoteKey, list[Row]] = defaultdict(list)
        missing: list[tuple[int, str]] = []
        for key, row in wanted.items():
            numbers = self._sources.author_of(key).source_ids
            if row and len(numbers) == 1 and not self.chains.edits(key):
                rows[key].append(row)
            else:
                ids = self.chains.ids(key)
                missing += [(number, item_id) for number in numbers for item_id in ids]
                missing += sorted(self.chains.held_by_adopters(key))
        for row in queries.by_source_and_id(self._index, missing):
            rows[self.key_of(row)].append(row)
        pins = queries.pins(self._index, (row.id for some in rows.values() for row in some))
        notes = [
            StoredNote(key, self._sources.author_of(key), some, []) for key, some in rows.items()
        ]
        for key, _, some, copies in notes:
            for row in some:
                copies.append(self._stated(row, key, some, pins.get(row.id, _NO_PINS)))
        return notes

    def _stated(
        self, row: Row, key: NoteKey, copies: Sequence[Row], pins: dict[str, StoredPin]
    ) -> Stated:
        source = self._sources[row.source]
        stated = Stated(
            row.item_id,
            row.kind,
            row.text or "",
            row.because and self.visible_fields(row)[0],
            row.first_seen,
            row.created,
            held=row.order,
            stated=row.stated,
            typed=row.permanence == TYPED,
            by_agent=bool(row.flags & BY_AGENT),
            never_lapses=bool(row.permanence),
            is_latest=source.is_latest and row.order in same_moment(source.newest),
            visibility=self._visibility(row, key, copies),
            is_reply=row.role in REPLY_ROLES,
            pin=pins.get("pin"),
            versions=json.loads(row.versions) if row.versions else None,
            source=(source.folder.is_local, row.source),
        )
        if "anchor" not in pins and "scope" not in pins:
            return stated
        scope = self._visible_scope(row, pins.get("scope"))
        return stated._replace(anchor=pins.get("anchor"), applies_to=scope)

    def _visible_scope(self, row: Row, scope: StoredPin | None) -> StoredPin | None:
        """Return the scope without the triggers that are withheld."""
        if not (scope and scope.value.get("when")):
            return scope
        privacy_filter = self._ledgers_of(self._sources[row.source].person).privacy_filter
        when = [t for t in scope.value["when"] if not privacy_filter.removes(row.kind, keys_of(t))]
        return scope._replace(value=scope.value | {"when": when})

    def _visibility(self, row: Row, key: NoteKey, copies: Sequence[Row]) -> Visibility:
        source = self._sources[row.source]
        privacy_filter, keys = self._ledgers_of(source.person).privacy_filter, row.keys.split()
        if row.text is None:
            return "gone"
        if privacy_filter.forgotten_notes and privacy_filter.has_forgotten(
            key.person, self.chains.ids(key)
        ):
            return "gone"
        if privacy_filter.forgotten_private or privacy_filter.forgotten_unshared:
            is_shared = any(self._sources[copy.source].folder.in_clone for copy in copies)
            if privacy_filter.hides_unshared(
                keys, is_private=source.folder.private, is_shared=is_shared
            ):
                return "gone"
        visibility = privacy_filter.visibility(row.kind, row.item_id, keys)
        if visibility == "shown" and self._is_unrecorded(key):
            return "undone"
        return visibility

    def _is_unrecorded(self, key: NoteKey) -> bool:
        author = self._sources.author_of(key)
        ledgers = self._ledgers_of(author)
        return bool(ledgers.undone_ids) and ledgers.is_unrecorded(author, self.chains.ids(key))

    def visible_fields(self, row: Row) -> tuple[str | None, str | None]:
        """Return the row's `because` and `stated_by`, without either that is withheld."""
        privacy_filter = self._ledgers_of(self._sources[row.source].person).privacy_filter
        if not (row.side_keys and privacy_filter.removes(row.kind, row.side_keys.split())):
            return row.because, row.stated_by
        is_clear = row.stated_by and not privacy_filter.removes(row.kind, keys_of(row.stated_by))
        return None, row.stated_by if is_clear else None

    # What people did to it

    def _from_ledgers(self, one: StoredNote, ids: set[str]) -> list[Event]:
        ledgers = self._ledgers_of(None if one.is_for_other_projects else one.person)
        if ledgers.named_ids.isdisjoint(ids):
            return []

        def has_such_a_note(who: str, item_id: str, by_then: float) -> bool:
            return self._has_note(one.key.project, who, item_id, by_then)

        found: list[Event] = []
        for event in ledgers.events_of(one.person, ids, has_such_a_note):
            if isinstance(event, events.Adopted):
                owner = self._sources.people.get((one.key.project, event.person))
                found.append(event._replace(last_wrote=owner.updated) if owner else event)
            else:
                found.append(event)
        return found

    def _from_link(self, link: LinkRow, one: StoredNote) -> Event | None:
        """Return what another note's link does to this one, if it is meant for this one.

        A link counts at any age, or a note would come back once its successor had aged out.
        """
        row, target = link.row, one.key
        if row.source not in self._sources or (key := self.key_of(row)) == target:
            return None
        is_near = key.project == target.project or (link.whose and one.is_for_other_projects)
        if not is_near or self._visibility(row, key, [row]) != "shown":
            return None
        has_own = not link.whose and (
            link.target in self.chains.ids(key)
            or self._has_note(key.project, key.person, link.target, link.stated)
        )
        if not events.is_meant_for(
            target.person, self._sources.names.key(link.whose), key.person, has_own
        ):
            return None
        if link.type == "retires":  # the `supersedes` link beside it has the date that counts
            return None
        if link.type == "replaces_again":
            return events.ReplacedAgain(key)
        if link.type == "to":  # it names a person
            return None
        if link.type != "supersedes":
            return events.Replied(link.stated, key, link.type)
        return events.Replaced(
            at=link.stated,
            by=self._sources[row.source].author,
            note=key,
            names=(row.item_id, *sorted(self.chains.ids(key)), row.value_key),
            by_author=key.person == target.person,
            by_agent=bool(row.flags & BY_AGENT),
            typed=row.permanence == TYPED,
            retires=row.role == "retires",
        )

    def _has_note(self, project: str, who: str, name: str, by_then: float) -> bool:
        """Tell whether that person had a note with that id or value key at that time."""
        if not (person := self._sources.people.get((project, who))):
            return False
        if "-" in name:
            rows = queries.by_item_ids(self._index, person.source_ids, [name])
        else:
            rows = queries.by_key(self._index, person.source_ids, name)
        return any(row.first_seen <= by_then for row in rows)

    # What its author's later checkpoints did to it

    def _from_later_checkpoints(self, one: StoredNote) -> list[Event]:
        person, rows = one.person, one.rows
        last = rows[0] if len(rows) == 1 else max(rows, key=_ORDER)
        kind = last.kind
        topic_id = self.topic_id(person) if kind == "topic" else None
        found: list[Event] = [events.AuthorWrote(person.newest, person.updated, topic_id)]
        if kind in QUESTIONS and not fold.is_current(one.copies):
            if (kind, last.value_key) in self._ledgers_of(person).released:
                found.append(events.Overlooked("quarantined"))
            elif self._had_no_room(person, last):
                found.append(events.Overlooked("no room"))
        return found

    def _had_no_room(self, person: Person, last: Row) -> bool:
        if self._with_full_checkpoints.isdisjoint(person.source_ids):
            return False
        return queries.next_was_full(self._index, self._sources.not_private(person), last)

    @cached_property
    def _with_full_checkpoints(self) -> set[int]:
        return queries.with_full_checkpoints(self._index, self._sources)

    def topic_id(self, person: Person) -> str | None:
        """Return the id of the topic that the person has now."""
        if person not in self._topics:
            topics = self.last_rows(person.source_ids, ["topic"])
            if len(person.source_ids) > 1:  # another source's later checkpoint may have dropped it
                stored = self._stored({self.key_of(row): row for row in topics})
                current = {one.key for one in stored if fold.is_current(one.copies)}
                topics = [row for row in topics if self.key_of(row) in current]
            newest = max(topics, key=lambda row: (row.order, row.session, row.keys), default=None)
            self._topics[person] = newest.item_id if newest else None
        return self._topics[person]

    def last_rows(self, numbers: Collection[int], kinds: Collection[str]) -> list[Row]:
        """Return those kinds of rows in the last checkpoint from each of the sources' machines."""
        return [
            row
            for number in self._sources.latest(numbers)
            for row in queries.held_at(self._index, number, self._sources[number].newest, kinds)
        ]
