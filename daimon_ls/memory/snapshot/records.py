"""What a write must know of what is stored: ids, keys, pins, files and dates, and no text."""

from pathlib import Path
from typing import NamedTuple

from daimon_ls.index import queries
from daimon_ls.index.queries import Row
from daimon_ls.index.schema import REDACTED
from daimon_ls.memory.snapshot.gated_rows import GatedRows
from daimon_ls.memory.snapshot.rules import Rules
from daimon_ls.model.formats.ledger_folds import SECOND_NS
from daimon_ls.model.gate import Ruling
from daimon_ls.model.notes import Json, Note, as_code_ref, pins_in
from daimon_ls.model.people import person_key
from daimon_ls.model.printable import encodable
from daimon_ls.store.layout import Folder


class Holder(NamedTuple):
    """A stored copy of a note without its text, for the acts that must reach withheld ones."""

    item_id: str
    kind: str
    author: str
    folder: Folder
    own: bool
    keys: list[str]  # of its text first, then of its quote and scene
    text_keys: list[str]  # two where we redact what a teammate stored
    ruling: Ruling

    @property
    def sidecar(self) -> str | None:
        return self.folder.sidecar

    @property
    def private(self) -> bool:
        return self.folder.private

    @property
    def in_clone(self) -> bool:
        return self.folder.in_clone


class Records:
    def __init__(self, rows: GatedRows, rules: Rules) -> None:
        self._index, self._streams, self._rows, self._rules = rows.index, rows.streams, rows, rules

    def copies(self, item_id: str) -> list[Holder]:
        """Of every wording that the note has had, the newest first."""
        ids = self._rows.wordings.newest_ids(encodable(item_id))
        found = queries.by_item_ids(self._index, self._streams, ids)
        wordings = (each for row in found for each in self._rows.wordings.rows(row))
        return self._holders(list(dict.fromkeys(wordings)))

    def id_in(self, sidecar: str, item_id: str, whose: str = "") -> str | None:
        """Return the id under which a sidecar knows the note. Any other hashes unshared text."""
        for copy in self.copies(item_id):
            if copy.sidecar == sidecar and person_key(whose) in ("", person_key(copy.author)):
                return copy.item_id
        return None

    def holders(self, key: str) -> list[Holder]:
        return self._holders(queries.by_key(self._index, self._streams, key))

    def _holders(self, found: list[Row]) -> list[Holder]:
        return [
            Holder(
                row.item_id,
                row.kind,
                self._streams[row.stream].author,
                self._streams[row.stream].folder,
                self._streams[row.stream].own,
                keys := row.keys.split(),
                keys[: 2 if row.flags & REDACTED else 1],
                self._rows.ruling(row),
            )
            for row in found
        ]

    @property
    def own_order(self) -> float:
        return self._streams.own_order

    def own_folders(self) -> set[Folder]:
        """Less the private one."""
        return {s.folder for s in self._streams.values() if s.own and not s.folder.private}

    def last_checkpoints(self) -> dict[float, list[Path]]:
        """The user's by their order, newest first: one for each machine that wrote on its own."""
        own = self._streams.own()
        orders = (self._streams[number].newest for number in self._streams.heads(own))
        return {order: queries.checkpoint_paths(self._index, own, order) for order in orders}

    def last_shared_in(self, sidecar: str, item_id: str) -> list[Path]:
        """The user's newest checkpoint there that holds the note."""
        there = self._streams.own(sidecar)
        orders = [row.order for row in queries.by_item_id(self._index, there, item_id)]
        return queries.checkpoint_paths(self._index, there, max(orders)) if orders else []

    def own_pins(self, item_id: str, sidecar: str | None = None) -> list[Json]:
        """Each pin of the user's note on its own, everywhere or as that sidecar has them."""
        copies = queries.by_item_id(self._index, self._streams.own(sidecar), item_id)
        pins = pins_in(queries.pins(self._index, (row.id for row in copies)).get("pin"))
        return [as_code_ref([pin]) for pin in pins]

    def authors_pin(self, note: Note) -> Json | None:
        """Where its author put it, wherever a confirmation has moved it since."""
        copies = (row.id for row in self._rows.rows_of(note) if row.item_id == note.item_id)
        return queries.pins(self._index, copies).get("pin")

    def last_word(self, note: Note) -> float:
        """The date of the latest record that bears on the note. The next must be later."""
        verdicts = (verdict for i in note.ids for _, verdict in self._rules.verdicts.get(i, ()))
        dates = [verdict.order / SECOND_NS for verdict in verdicts]
        dates += [confirmation.when for confirmation in note.confirmations]
        if rows := self._rows.rows_of(note):
            person = self._streams[rows[0].stream].person
            dates += [link.stated for link in self._rows.links.to(note, person)]
            dates += queries.link_dates(self._index, (row.id for row in rows))
            dates += [person.newest] if note.state == "lapsed" else []
        return max(dates, default=0.0)
