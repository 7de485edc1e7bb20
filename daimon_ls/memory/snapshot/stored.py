"""The files and ledgers behind a snapshot, for writes and diagnoses. It gives no note's text."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from daimon_ls.index import queries
from daimon_ls.index.queries import SourceRow
from daimon_ls.index.schema import REDACTED
from daimon_ls.memory.snapshot.disk_state import DiskState
from daimon_ls.memory.snapshot.ledger_state import LedgerState
from daimon_ls.memory.snapshot.loader import Folded, Loader
from daimon_ls.memory.snapshot.sources import People
from daimon_ls.model import revisions
from daimon_ls.model.events import Field, Visibility
from daimon_ls.model.formats import applies_to
from daimon_ls.model.keys import value_key
from daimon_ls.model.notes import AppliesTo, Json, NoteKey, as_code_ref, pins_in
from daimon_ls.model.printable import encodable
from daimon_ls.store.layout import Folder


class StoredCopy(NamedTuple):
    """One revision of a note in one folder, for the acts that must also reach withheld notes."""

    note: NoteKey
    item_id: str
    kind: str
    author: str
    folder: Folder
    own: bool
    keys: list[str]  # of its text first, then of its quote and scene
    text_keys: list[str]  # two where we redact what a teammate stored
    visibility: Visibility


class AuthorsFields(NamedTuple):
    """A note's reason, pin and scope as its author left them, whatever a confirmation did since."""

    reason_key: str | None = None
    pin: Json | None = None
    applies_to: AppliesTo | None = None

    @property
    def pins(self) -> list[Json]:
        """Return each of its places as a pin of its own."""
        return [as_code_ref([pin]) for pin in pins_in(self.pin)]


class ForgottenByOther(NamedTuple):
    item_id: str
    kind: str
    first_seen: float
    by: str
    when: float


class Stored:
    def __init__(
        self,
        disk: DiskState,
        indexed: list[tuple[SourceRow, Folder]],
        people: People,
        ledgers: LedgerState,
        loader: Loader,
    ) -> None:
        self.disk = disk
        self.local = ledgers.local  # with only the rows that bear on this project
        self.privacy_filter = ledgers.privacy_filter
        self.resolutions, self._undone_ids = ledgers.resolutions, ledgers.undone_ids
        self.indexed, self.people = indexed, people
        self.own_order = loader.sources.own_order  # of the user's last checkpoint in the project
        self._loader, self._index, self._sources = loader, loader.index, loader.sources

    # Copies of any note

    def copies(self, item_id: str) -> list[StoredCopy]:
        """Return the copies of every revision of the notes with that id, the newest first."""
        return self._copies(self._loader.fold_ids([encodable(item_id)], self._sources))

    def copies_of(self, note: NoteKey) -> list[StoredCopy]:
        return self._copies(self._loader.fold_keys([note]))

    def copies_with_value(self, key: str) -> list[StoredCopy]:
        folded = self._loader.fold_each(queries.by_key(self._index, self._sources, key))
        copies = self._copies({one.key: one for _, one in folded}.values())
        return [copy for copy in copies if key in copy.keys]

    def _copies(self, notes: Iterable[Folded]) -> list[StoredCopy]:
        found = []
        for one in notes:
            ids, pairs = one.state.revision.ids, list(zip(one.rows, one.copies, strict=True))
            pairs.sort(key=lambda pair: (ids.index(pair[0].item_id), -pair[0].order))
            for row, copy in pairs:
                source, keys = self._sources[row.source], row.keys.split()
                whose = source.author, source.folder, source.own
                text_keys = keys[: 2 if row.flags & REDACTED else 1]
                shows = self._loader.visibility(one, copy)
                which = one.key, row.item_id, row.kind
                found.append(StoredCopy(*which, *whose, keys, text_keys, shows))
        return found

    def is_undone(self, item_id: str) -> bool:
        """Tell whether the user undid recording their note with that id."""
        ids = self._loader.reader.chains.related([item_id])
        if self._undone_ids.isdisjoint(ids):
            return False
        found = self._loader.fold_ids([item_id], self._sources.own())
        return any(one.state.revision.copy.visibility == "undone" for one in found)

    def id_in(self, sidecar: str, item_id: str, whose: str = "") -> str | None:
        """Return the note's id in that sidecar. Its other ids are hashes of unshared text."""
        for copy in self.copies(item_id):
            if copy.folder.sidecar == sidecar and self.people.key(whose) in ("", copy.note.person):
                return copy.item_id
        return None

    def authors_fields(self, note: NoteKey, sidecar: str | None = None) -> AuthorsFields:
        """Return the note's reason and pin, from all its copies or only those in that sidecar."""
        copies = [
            copy
            for one in self._loader.fold_keys([note])
            for copy in one.copies
            if sidecar in (None, self._sources[copy.source[1]].folder.sidecar)
        ]
        if not copies:
            return AuthorsFields()
        present = revisions.present(copies, self._loader.reader.chains.edits(note))
        reason_key = present.because and value_key(present.because)
        return AuthorsFields(reason_key, present.pin, applies_to.read(present.applies_to))

    def versions_after_edit(self, note: NoteKey, changed: Sequence[Field], now: float) -> Json:
        [one], edits = self._loader.fold_keys([note]), self._loader.reader.chains.edits(note)
        versions = revisions.versions_after_edit(one.copies, edits, changed, now)
        return {str(field): known for field, known in versions.items()}

    # The user's own files

    def own_folders(self) -> set[Folder]:
        """Return the user's checkpoint folders, except the private one."""
        return {f for n in self._sources.own() if not (f := self._sources[n].folder).private}

    def last_checkpoints(self) -> dict[float, list[Path]]:
        """Return the user's last checkpoint from each of their machines, newest first."""
        own = self._sources.own()
        orders = (self._sources[number].newest for number in self._sources.latest(own))
        return {order: queries.checkpoint_paths(self._index, own, order) for order in orders}

    def shared_since(self, sidecar: str, order: float) -> list[Path]:
        """Return the user's checkpoints in that sidecar from that moment on."""
        return queries.checkpoints_since(self._index, self._sources.own(sidecar), order)

    def last_shared_in(self, sidecar: str, item_id: str) -> list[Path]:
        """Return the user's newest checkpoint in that sidecar that holds the note."""
        there = self._sources.own(sidecar)
        orders = [row.order for row in queries.by_item_ids(self._index, there, [item_id])]
        return queries.checkpoint_paths(self._index, there, max(orders)) if orders else []

    def forgotten_by_others(self) -> list[ForgottenByOther]:
        """Return the user's notes that a teammate's tombstone hides."""
        published, own_slugs = self.disk.ledgers.published, self.disk.own_slugs
        others = [p for p in published if p.tombstones and p.folder.author not in own_slugs]
        rows = queries.forgotten(self._index, self._sources.own()) if others else []
        found = {
            self._loader.reader.key_of(row): ForgottenByOther(
                row.item_id, row.kind, row.first_seen, self.people.name_of(one.folder), when
            )
            for row in rows
            for one in others
            if (when := max(one.tombstones.get(key, 0) for key in row.keys.split()))
        }
        return list(found.values())
