"""Records what an act changes, by comparing each note before and after every commit."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from daimon_ls.memory.inbox.store import Suggestion
from daimon_ls.memory.memory import Memory
from daimon_ls.memory.snapshot.snapshot import Snapshot
from daimon_ls.memory.write import quarantine, transaction
from daimon_ls.model.formats import applies_to, checkpoint, ledger_folds
from daimon_ls.model.formats.ledger_folds import UNDOES
from daimon_ls.model.notes import Json, Note, NoteKey
from daimon_ls.store import layout


class Seen(NamedTuple):
    """A note at one moment."""

    note: Note
    fields: Json  # what an edit can change, as its owner left it

    @property
    def wording(self) -> object:
        """Return a value that differs after any edit."""
        return self.fields, self.note.edited

    @property
    def closing(self) -> object:
        """Return a value that differs once somebody has closed or reopened the note."""
        note = self.note
        return note.is_settled and (note.state, note.settled_by, note.settled_at)

    @property
    def ledger_rows(self) -> set[str]:
        """Return the ids of its confirmations and adoptions."""
        note = self.note
        return {one.event_id for one in note.confirmations} | {a.event_id for a in note.adoptions}


def seen(snapshot: Snapshot, note: Note) -> Seen:
    authors = snapshot.stored.authors_fields(note.identity)
    fields: Json = {"text": note.text, "because": note.because or "", "code_ref": authors.pin or {}}
    return Seen(note, fields | {applies_to.KEY: applies_to.as_stored(authors.applies_to)})


@dataclass
class NoteChange:
    before: Seen | None  # None if the act made the note
    after: Seen
    expected: Seen  # `after`, or its equal that undoing a later act left
    resolutions: list[str] = field(default_factory=list)  # the dates of the act's rows on it

    @property
    def is_edited(self) -> bool:
        return self.before is not None and self.before.fields != self.after.fields

    @property
    def is_closed_or_reopened(self) -> bool:
        return self.before is not None and self.before.closing != self.after.closing

    @property
    def added_rows(self) -> set[str]:
        return self.after.ledger_rows - (self.before.ledger_rows if self.before else set())

    @property
    def is_new(self) -> bool:
        """Tell whether the act recorded the note, which may have been a working note until then."""
        if self.before is None:
            return True
        is_restated = self.before.note.edited == self.after.note.edited and not self.added_rows
        return is_restated and self.after.note.standing and not self.before.note.standing

    @property
    def is_empty(self) -> bool:
        return not (self.is_new or self.is_edited or self.is_closed_or_reopened or self.added_rows)


class InboxChange(NamedTuple):
    before: Suggestion
    after: Suggestion | None  # None if it was accepted or dropped


@dataclass
class Changes:
    """All that one act did. It holds text, so it is kept only in memory and never shown."""

    root: Path | None = None  # of the repository that it was done in
    notes: dict[NoteKey, NoteChange] = field(default_factory=dict)
    suggestions: dict[str, InboxChange] = field(default_factory=dict)
    quarantines: dict[str, str] = field(default_factory=dict)  # the state that each was left in
    is_final: bool = False  # it forgot something, set a topic, or was itself an undo
    has_written: bool = False

    @property
    def is_empty(self) -> bool:
        has_notes = not all(change.is_empty for change in self.notes.values())
        return not (has_notes or self.suggestions or self.quarantines)

    def repeats(self, earlier: "Changes", item_id: str | None) -> bool:
        """Tell whether this act on that note added nothing to the earlier one on the same note."""
        ids = {change.after.note.item_id for change in earlier.notes.values()}
        return self.is_empty and not self.is_final and item_id in ids

    def inbox_changed(self, memory: Memory, before: Suggestion, after: Suggestion | None) -> None:
        self.root, self.has_written = self.root or memory.project.root, True
        first = self.suggestions.get(before.item_id, InboxChange(before, after))
        self.suggestions[before.item_id] = first._replace(after=after)

    @contextmanager
    def committing(self, memory: Memory, steps: list[Json]) -> Iterator[None]:
        """Record what those steps of the journal do to the notes that they name."""
        items = [each for step in steps if step["do"] == "store" for each in _stated(step)]
        rows = {
            name: [row for step in steps if _is_append(step, name) for row in step["rows"]]
            for name in (layout.EVENTS, layout.CONFIRMATIONS, layout.TRUST)
        }
        ids = [checkpoint.id_of(*each) for each in items]
        ids += [link["target"] for _, item in items for link in item.get("links") or ()]
        ids += [row["item_ref"] for row in rows[layout.EVENTS]]
        ids += [row["item_id"] for row in rows[layout.CONFIRMATIONS]]
        before = _seen_by_key(memory.snapshot(), ids)
        yield
        self.root, self.has_written = memory.project.root, True
        self.is_final |= any(kind == "topic" or UNDOES in item for kind, item in items)
        self.is_final |= any(UNDOES in row for row in rows[layout.CONFIRMATIONS])
        self.is_final |= any(map(ledger_folds.forgotten_key, rows[layout.EVENTS]))
        for key, after in _seen_by_key(memory.snapshot(), ids).items():
            # Indexing may also bring in a teammate's note that has the same id.
            if key in before or after.note.own:
                change = self.notes.setdefault(key, NoteChange(before.get(key), after, after))
                change.after = change.expected = after
                named = after.note.item_id, after.note.whose
                its = (r for r in rows[layout.EVENTS] if (r["item_ref"], r.get("whose")) == named)
                change.resolutions += (row["ts"] for row in its)
        for name in (row["quarantine_id"] for row in rows[layout.TRUST]):
            self.quarantines[name] = quarantine.record(memory, name)["state"]


def _is_append(step: Json, ledger: str) -> bool:
    return step["do"] == "append" and Path(step["path"]).name == ledger


def _stated(step: Json) -> list[tuple[str, Json]]:
    return [each for each in checkpoint.items(step["document"]) if "carried_from" not in each[1]]


def _seen_by_key(snapshot: Snapshot, ids: list[str]) -> dict[NoteKey, Seen]:
    notes = (note for item_id in dict.fromkeys(ids) for note in snapshot.by_id(item_id))
    # A record that was replaced comes back by itself once its replacement is taken back.
    return {note.identity: seen(snapshot, note) for note in notes if not note.is_document}


@contextmanager
def recorded(changes: Changes) -> Iterator[Changes]:
    """Add to `changes` whatever this thread writes meanwhile."""
    token = transaction.observer.set(changes)
    try:
        yield changes
    finally:
        transaction.observer.reset(token)
