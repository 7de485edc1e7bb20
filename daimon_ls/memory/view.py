"""A snapshot of what may be seen. The only way from an index row to a `Note` is through here."""

import time
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from daimon_ls.index import rows
from daimon_ls.index.content import BY_AGENT, VERBATIM
from daimon_ls.index.database import Index
from daimon_ls.index.rows import Row
from daimon_ls.memory import standing
from daimon_ls.memory.rules import Rules, notices, rules_for
from daimon_ls.model.gate import Ruling
from daimon_ls.model.names import author_slug
from daimon_ls.model.notes import Note
from daimon_ls.model.redaction import redact
from daimon_ls.model.scrub import keys_of
from daimon_ls.model.times import DAY
from daimon_ls.store.layout import Folder
from daimon_ls.store.ledgers import Ledgers
from daimon_ls.team.reach import Reach


class Ground(NamedTuple):
    """What was read from disk for one snapshot."""

    folders: list[Folder]
    ledgers: Ledgers
    reach: Reach


@dataclass(eq=False)
class Person:
    """One author in one project, whose notes may lie in several folders."""

    slug: str
    project: str | None
    in_project: bool
    name: str = ""
    newest: float = 0.0
    streams: list[int] = field(default_factory=list)


class Stream(NamedTuple):
    folder: Folder
    bucket: str
    author: str
    newest: float
    own: bool
    person: Person


class View:
    def __init__(
        self, index: Index, ground: Ground, author: str, retention_days: int, everywhere: bool
    ) -> None:
        self.index, self.ground, self.author, self.me = index, ground, author, author_slug(author)
        self.oldest = time.time() - retention_days * DAY if retention_days else 0.0
        self.local = [
            one for one in ground.ledgers.local if one.bucket.name in ground.reach.buckets
        ]
        self.rules = self._rules(in_project=True)
        self.streams: dict[int, Stream] = {}
        self.people: dict[tuple[str, str | None, bool], Person] = {}
        self._admit_streams(everywhere)

    def _rules(self, in_project: bool) -> Rules:
        ledgers, reach = self.ground.ledgers, self.ground.reach
        local = [one for one in ledgers.local if (one in self.local) == in_project]
        published = [
            one
            for one in ledgers.published
            if one.folder.project is None or reach.holds(one.folder) == in_project
        ]
        return rules_for(ledgers, local, published, self.author, self.me)

    @cached_property
    def _rules_elsewhere(self) -> Rules:
        """Other projects cannot all be told apart from here, so each gets the ledgers of all."""
        return self._rules(in_project=False)

    def rules_of(self, person: Person) -> Rules:
        return self.rules if person.in_project else self._rules_elsewhere

    @property
    def notices(self) -> list[str]:
        return notices(self.ground.ledgers, self.local)

    def _admit_streams(self, everywhere: bool) -> None:
        folders, reach = {str(f.path): f for f in self.ground.folders}, self.ground.reach
        found = [(s, folders[s.folder]) for s in rows.streams(self.index) if s.folder in folders]
        logical = {s.bucket: f.project for s, f in found if f.project and f.author == self.me}
        for row, folder in sorted(found, key=lambda pair: pair[0].newest):
            in_project = reach.covers(folder, row.bucket, self.me)
            own = folder.author in (None, self.me)
            if not (in_project or everywhere) or not (own or row.newest >= self.oldest):
                continue
            slug = folder.author or author_slug(row.author)
            project = reach.name if in_project else folder.project or logical.get(row.bucket)
            group = (slug, None if in_project else project or row.bucket, in_project)
            person = self.people.get(group) or Person(slug, project, in_project)
            if self.rules_of(person).gate.admits_author(folder.author):
                self.people[group] = person
                person.name, person.newest = row.author, row.newest
                person.streams.append(row.id)
                bucket = redact(row.bucket)
                self.streams[row.id] = Stream(folder, bucket, row.author, row.newest, own, person)

    def own_streams(self) -> list[int]:
        return [number for number, stream in self.streams.items() if stream.own]

    def teammates(self) -> list[Person]:
        """Newest first."""
        others = (
            person
            for person in self.people.values()
            if not all(self.streams[number].own for number in person.streams)
        )
        return sorted(others, key=lambda person: (-person.newest, person.slug))

    def ruling(self, row: Row) -> Ruling:
        stream = self.streams.get(row.stream)
        if stream is None or row.text is None or not (stream.own or row.created >= self.oldest):
            return "gone"
        return self.rules_of(stream.person).gate.rule(row.kind, row.item_id, row.keys.split())

    def copies(self, row: Row) -> list[Row]:
        """The same note in each of its author's folders, newest first."""
        streams = self.streams[row.stream].person.streams
        found = (len(streams) > 1 and rows.by_item_id(self.index, streams, row.item_id)) or [row]

        def newest(copy: Row) -> tuple[float, bool, int]:
            return copy.created, self.streams[copy.stream].folder.sidecar is None, copy.stream

        return sorted(found, key=newest, reverse=True) if len(found) > 1 else found

    def note(self, row: Row) -> Note | None:
        """The note in its newest wording, or None if it may not be seen."""
        if row.stream not in self.streams:
            return None
        copies = self.copies(row)
        row = copies[0]
        if self.ruling(row) != "shown":
            return None
        stream = self.streams[row.stream]
        note = self._as_note(row, stream)
        for copy in copies[1:]:
            note.first_seen = min(note.first_seen, copy.first_seen)
        if self._pinned and any(copy.id in self._pinned for copy in copies):
            pins = rows.pins(self.index, (copy.id for copy in copies))
            note.pin, note.anchor = pins.get("pin"), pins.get("anchor")
        standing.settle(self, note, stream.person, kept=any(copy.kept for copy in copies))
        return note

    def notes(self, found: Iterable[Row]) -> Iterator[Note]:
        """A note that was carried, mirrored or restated comes once."""
        seen: defaultdict[Person, set[str]] = defaultdict(set)
        for row in found:
            stream = self.streams.get(row.stream)
            if stream is None or row.item_id in (known := seen[stream.person]):
                continue
            known.add(row.item_id)
            if (note := self.note(row)) and (
                value := f"{note.kind}{note.key}{note.answers}"
            ) not in known:
                known.add(value)
                yield note

    def _as_note(self, row: Row, stream: Stream) -> Note:
        because, stated_by = row.because, row.stated_by
        gate = self.rules_of(stream.person).gate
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
            answers=row.answers,
            key=row.keys[:16],
        )

    @cached_property
    def _pinned(self) -> frozenset[int]:
        return rows.pinned_ids(self.index)

    @cached_property
    def _link_targets(self) -> frozenset[str]:
        return rows.link_targets(self.index)

    def linking_to(self, item_id: str, key: str, link_type: str) -> list[tuple[float, Row]]:
        """The visible rows with a link of that type to a note's id or text, each with its date."""
        if item_id not in self._link_targets and key not in self._link_targets:
            return []
        found = [
            (when, row)
            for target in (item_id, key)
            for when, row in rows.linking_to(self.index, link_type, target)
            if row.item_id != item_id and self.ruling(row) == "shown"
        ]
        return sorted(found, key=lambda link: (link[0], link[1].item_id, link[1].stream))
