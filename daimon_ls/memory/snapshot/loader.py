"""The only way from index rows to a `Note`: read its events, fold them, and apply retention."""

from collections.abc import Callable, Collection, Iterable, Iterator
from functools import cached_property, lru_cache
from itertools import chain, islice
from typing import TYPE_CHECKING, NamedTuple

from daimon_ls.index import queries
from daimon_ls.index.queries import Row
from daimon_ls.index.schema import BY_AGENT, TYPED, VERBATIM, Index
from daimon_ls.memory.snapshot.documents import DocumentNotes
from daimon_ls.memory.snapshot.event_reader import EventReader
from daimon_ls.memory.snapshot.ledger_state import LedgersOf
from daimon_ls.memory.snapshot.sources import Person, Sources
from daimon_ls.model.events import Event, QuestionReopened, Stated, Visibility
from daimon_ls.model.fold import Closing, NoteState, fold
from daimon_ls.model.formats import applies_to
from daimon_ls.model.formats.replies import REPLY_ROLES
from daimon_ls.model.notes import QUESTIONS, REPOSITORY, AppliesTo, Note, NoteKey
from daimon_ls.model.redaction import redact

if TYPE_CHECKING:
    from daimon_ls.code.documents.library import Library

_FIRST_BATCH, _LARGEST_BATCH = 8, 256  # many callers stop after a few notes
_REMEMBERED_NOTES = 3_000
_OPEN = Closing("open")
_redacted_once = lru_cache(1024)(redact)  # for what many notes share


class Folded(NamedTuple):
    """One note's state, with the rows that it was made from."""

    key: NoteKey
    person: Person
    rows: list[Row]  # one for each revision in each source
    copies: list[Stated]  # the same as events
    state: NoteState

    @property
    def row(self) -> Row:
        """Return the newest row of the present text."""
        if len(self.rows) == 1:
            return self.rows[0]
        return self.rows[self.copies.index(self.state.revision.copy)]


class Loader:
    def __init__(
        self,
        index: Index,
        sources: Sources,
        ledgers_of: LedgersOf,
        oldest: float,
        *,
        standing_only: bool = False,
        library: "Callable[[], Library] | None" = None,
    ) -> None:
        """Make a loader that leaves out a teammate's note last renewed before `oldest`.

        With `standing_only` it gives only standing notes and people's replies, without quotes.
        """
        self._standing_only = standing_only
        self.index, self.sources, self.ledgers_of, self.oldest = index, sources, ledgers_of, oldest
        self.reader = EventReader(index, sources, ledgers_of)
        self.documents = DocumentNotes(self, library)
        self._folded: dict[NoteKey, Folded] = {}
        self._notes: dict[NoteKey, Note] = {}

    def notes(self, rows: Iterable[Row], *, any_revision: bool = False) -> Iterator[Note]:
        """Yield the visible note of each row, once, however often it was carried or restated.

        Without `any_revision`, a row whose text has since been edited leads to nothing.
        """
        seen: set[object] = set()
        for batch in self._fold_in_batches(rows):
            wanted = [
                one
                for row, one in batch
                if any_revision or row.item_id == one.state.revision.copy.item_id
            ]
            # One read for all the threads is much quicker than one for each.
            self.fold_keys(key for one in wanted for key, _ in one.state.thread)
            for one in wanted:
                if one.key not in seen and self.visibility(one) == "shown":
                    note = self.note(one)
                    if (same_words := (one.person, note.duplicate_key)) not in seen:
                        seen.update((one.key, same_words))
                        yield note

    def visibility(self, one: Folded, copy: Stated | None = None) -> Visibility:
        """Return whether the note, or that copy of it, shows. Retention counts here too."""
        copy = copy or one.state.revision.copy
        has_aged_out = one.state.has_aged_out(self.oldest) and not self.sources[copy.source[1]].own
        if has_aged_out or (one.person.is_borrowed and not self._applies_here(one)):
            return "gone"
        return "gone" if self._is_left_out(one) else copy.visibility

    def _is_left_out(self, one: Folded) -> bool:
        """Tell whether it is a working note or an agent's reply, and the reader wants neither."""
        if not self._standing_only or one.state.standing:
            return False
        copy = one.state.revision.copy
        return copy.by_agent or not copy.is_reply

    def _applies_here(self, one: Folded) -> bool:
        """Tell whether another project's note is for this one, or stands under one that is."""
        if (row := one.row).about in self.sources.borrowed_ids:
            return True
        prefix = (one.state.revision.applies_to or {}).get("projects")
        here = self.sources.teams.get(self.sources[row.source].folder.sidecar or "", "")
        return applies_to.covers_project(prefix, here)

    def fold_each(self, rows: Iterable[Row]) -> Iterator[tuple[Row, Folded]]:
        """Yield each row of the reader's sources with its note, which may be a withheld one."""
        return chain.from_iterable(self._fold_in_batches(rows))

    def _fold_in_batches(self, rows: Iterable[Row]) -> Iterator[list[tuple[Row, Folded]]]:
        waiting = filter(self.sources.holds, rows)
        size = _LARGEST_BATCH if isinstance(rows, list) else _FIRST_BATCH
        while batch := [(self.reader.key_of(row), row) for row in islice(waiting, size)]:
            found = self._fold(dict(batch))
            yield [(row, found[key]) for key, row in batch if key in found]
            size = min(4 * size, _LARGEST_BATCH)

    def fold_keys(self, keys: Iterable[NoteKey]) -> list[Folded]:
        known = (key for key in keys if (key.project, key.person) in self.sources.people)
        return list(self._fold(dict.fromkeys(known)).values())

    def closing_of(self, key: NoteKey) -> Closing | None:
        return next((one.state.closing for one in self.fold_keys([key])), None)

    def fold_ids(self, item_ids: Iterable[str], numbers: Iterable[int]) -> list[Folded]:
        """Return the notes in those sources that have, or once had, one of those ids."""
        wanted, chains = set(item_ids), self.reader.chains
        rows = queries.by_item_ids(self.index, numbers, chains.related(wanted))
        found = {one.key: one for _, one in self.fold_each(rows)}
        return [one for key, one in found.items() if not wanted.isdisjoint(chains.ids(key))]

    def _fold(self, wanted: dict[NoteKey, Row | None]) -> dict[NoteKey, Folded]:
        known = self._folded
        found = {key: known[key] for key in wanted if key in known}
        if missing := {key: row for key, row in wanted.items() if key not in found}:
            if len(known) > _REMEMBERED_NOTES:
                known = self._folded = {}
                self._notes = {}
            for stored, events in self.reader.read(missing):
                if stored.rows[0].about:
                    events += self._question_reopened(stored.key, stored.rows[0])
                found[stored.key] = known[stored.key] = Folded(*stored, fold(events))
        return found

    def _question_reopened(self, key: NoteKey, row: Row) -> list[Event]:
        question = self._question(key, row)
        reopened = question.state.reopened if question else None
        return [QuestionReopened(reopened.at, reopened.by)] if reopened else []

    def _question(self, key: NoteKey, row: Row) -> Folded | None:
        """Return the question that the note answers, whatever its age."""
        if row.role != "answers" or row.kind in QUESTIONS or not row.about:
            return None
        ids = self.reader.chains.related([row.about])
        asked = queries.by_item_ids(self.index, self.sources, ids)
        questions = self.fold_each(each for each in asked if each.kind in QUESTIONS)
        return next((one for _, one in questions if key in dict(one.state.thread)), None)

    # Making the `Note`

    def note(self, one: Folded) -> Note:
        """Return a visible note whole, with what stands under it and the question it answers."""
        if (note := self._notes.get(one.key)) is not None:
            return note
        note = self._without_thread(one)
        if one.state.thread:
            thread = self.thread(dict(one.state.thread))
            entries = [e._replace(question=note) if e.role == "answers" else e for e in thread]
            note = note._replace(thread=tuple(entries))
        question = self._question(one.key, one.row) if note.answers else None
        is_shown = question and question.state.revision.copy.visibility == "shown"
        if question and is_shown and not self._is_left_out(question):
            note = note._replace(question=self._without_thread(question))
        self._notes[one.key] = note
        return note

    def thread(self, roles: dict[NoteKey, str]) -> tuple[Note, ...]:
        """Return those of the notes that are open and visible, oldest first, in those roles."""
        entries = (
            self._without_thread(entry)._replace(role=roles[entry.key])
            for entry in self.fold_keys(roles)
            if entry.state.closing is None and self.visibility(entry) == "shown"
        )
        place = {key: at for at, key in enumerate(roles)}  # which is finer than a second
        return tuple(sorted(entries, key=lambda entry: (entry.first_seen, place[entry.identity])))

    def _without_thread(self, one: Folded) -> Note:
        state, row = one.state, one.row
        source, revision, closing = self.sources[row.source], state.revision, state.closing or _OPEN
        is_verbatim, is_reply = bool(row.flags & VERBATIM), row.role in REPLY_ROLES
        last = self._last_row(one) if len(one.rows) > 1 else row
        # After an adoption, its present text may be in the new owner's folder.
        authors = source if source.person is one.person else self.sources[one.person.source_ids[-1]]
        note = Note(
            row.item_id,
            row.kind,
            row.text or "",
            authors.author,
            state.first_seen,
            last.created,
            one.key,
            revision.because,
            None if self._standing_only else row.quote,
            written_as=authors.written_as,
            trust="verbatim" if is_verbatim and source.own else "inferred",
            claims_verbatim=is_verbatim and not source.own,
            importance=row.importance,
            stated_by=self.reader.visible_fields(row)[1] if row.stated_by else None,
            session_id=last.session,
            project=one.person.project,
            project_slug=_redacted_once(self.sources[last.source].bucket) or None,
            own=authors.own,
            adoptions=state.adoptions,
            to=state.to and tuple(map(self.sources.names.present_name, state.to)),
            agent=bool(row.flags & BY_AGENT),
            standing=state.standing,
            private=source.folder.private,
            confirmations=state.confirmations,
            state=closing.state,
            settled_by=closing.by,
            settled_at=closing.at,
            settled_by_agent=closing.by_agent,
            reopened_by=state.reopened.by if state.reopened else None,
            reopened_at=state.reopened.at if state.reopened else 0.0,
            superseded_by=closing.successor,
            answers=row.about if row.role == "answers" else None,
            about=row.about if is_reply else None,
            role=row.role,
            earlier_ids=revision.ids[1:],
            edited=state.edited,
            conflicts=state.conflicts,
            value_key=row.value_key,
            current=state.current,
            last_event=state.last_event,
            written=row.stated,
            ages_from=None if authors.own else state.renewed,
            pin=revision.pin,
            anchor=revision.anchor,
            applies_to=applies_to.read(revision.applies_to),
            work=None if is_reply else queries.work_of(one.rows),
        )
        for count, move in state.moves:
            before = note._replace(confirmations=state.confirmations[:count])
            note = note._replace(pin=move.pin, anchor=None, before_confirmation=before)
            if move.paths is not None:
                note = _with_paths(note, applies_to.read(move.paths) or AppliesTo())
        return _as_borrowed(note) if one.person.is_borrowed else note

    def _last_row(self, one: Folded) -> Row:
        """Return the row of the last checkpoint that holds the present text, stated or carried."""
        rows = (row for row in one.rows if row.item_id == one.state.revision.copy.item_id)
        return max(rows, key=lambda r: (r.order, self.sources[r.source].folder.is_local, r.source))

    # Rows that several selections need

    def confirmed_rows(self, person: Person, *, untyped: bool = False) -> list[Row]:
        ids = self.ledgers_of(person).confirmations.get(person.key)
        return (
            queries.by_item_ids(self.index, person.source_ids, ids, untyped=untyped) if ids else []
        )

    @cached_property
    def moved_rows(self) -> list[Row]:
        """Return the notes that a confirmation gave paths, which the index does not know of."""
        rows = []
        for person in self.sources.people.values():
            confirmed = self.ledgers_of(person).confirmations.get(person.key, {})
            if ids := [i for i, some in confirmed.items() if any("moves_to" in r for r in some)]:
                rows += queries.by_item_ids(self.index, person.source_ids, ids)
        return rows

    def acted_on_rows(self, numbers: Collection[int]) -> list[Row]:
        """Return the notes in those sources that a link or a ledger row names."""
        ids = queries.link_targets(self.index)
        for person in {self.sources[number].person for number in numbers}:
            ledgers = self.ledgers_of(person)
            ids.update(ledgers.resolutions, ledgers.confirmations.get(person.key, ()))
        return queries.by_item_ids(self.index, numbers, self.reader.chains.related(ids))

    def adopted_rows(self, person: Person | None) -> list[Row]:
        """Return the rows of the notes that a person has ever adopted. None is the user."""
        people = self.sources.people
        project, key = (person.project_key, person.key) if person else ("", self.sources.names.me)
        adopted = self.ledgers_of(Person(key, None, project)).adopted.get(key, ())
        keys = [
            self.reader.chains.key(people[project, author], item_id)
            for author, item_id in adopted
            if (project, author) in people
        ]
        return [one.row for one in self.fold_keys(sorted(keys))]

    @cached_property
    def standing_rows(self) -> dict[int, Row]:
        """Return every copy of every note that may be standing, by its number in the index."""
        typed = queries.never_lapsing(self.index, self.sources, TYPED)
        rows = [row for row in typed if row.kind != "topic"]
        return {row.id: row for row in rows + self.confirmed_working_rows}

    @cached_property
    def confirmed_working_rows(self) -> list[Row]:
        """Return the copies of the notes that nobody typed, but somebody confirmed."""
        people = self.sources.people.values()
        return [row for person in people for row in self.confirmed_rows(person, untyped=True)]


def _with_paths(note: Note, moved: AppliesTo) -> Note:
    scope = (note.applies_to or AppliesTo())._replace(paths=moved.paths, literal=moved.literal)
    before = note.before_confirmation if note.pin else None
    return note._replace(applies_to=scope if any(scope) else None, before_confirmation=before)


def _as_borrowed(note: Note) -> Note:
    """Return another project's note without what ties it to that project's code."""
    scope = note.applies_to
    if scope and not scope.paths:
        scope = scope._replace(paths=(REPOSITORY,))
    note = note._replace(pin=None, anchor=None, before_confirmation=None, work=None)
    return note._replace(applies_to=scope, from_project=note.project)
