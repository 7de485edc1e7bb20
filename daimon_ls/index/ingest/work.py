"""Ties each note to the files in progress of the checkpoint that first stated it."""

from dataclasses import dataclass, field

from daimon_ls.model.formats import checkpoint, work
from daimon_ls.model.notes import Json, Work
from daimon_ls.system.sqlite import Connection

_ADD_ORIGIN = """
INSERT INTO origins SELECT id, ?, ?, ? FROM notes WHERE source = ? AND item_id = ? AND text NOT NULL
ON CONFLICT (note) DO UPDATE SET stated = excluded.stated, file = excluded.file,
  names = excluded.names WHERE excluded.stated < stated
"""


@dataclass
class Origins:
    """The files in progress for one batch's new notes. A `file` is a position in the batch."""

    records: dict[int, Work] = field(default_factory=dict)
    stated: list[tuple[float, int, str, int, str]] = field(default_factory=list)

    def add(self, source: int, file: int, order: float, document: Json) -> None:
        if (record := work.work_of(document)) is None:
            return
        created = checkpoint.true_created(document)
        for kind, item in checkpoint.items(document):
            if item.get("first_seen", created) == created and "carried_from" not in item:
                self.records[file] = record
                item_id = checkpoint.id_of(kind, item)
                self.stated.append((order, file, work.names_of(item), source, item_id))

    def store(self, db: Connection, file_ids: list[int | None]) -> None:
        """Write the records to the index. The batch's notes must be there already."""
        for file, record in self.records.items():
            db.execute("INSERT INTO works VALUES (?, ?)", (file_ids[file], work.encode(record)))
            worked = ((changed.key, file_ids[file]) for changed in record.files)
            db.executemany("INSERT OR IGNORE INTO worked VALUES (?, ?)", worked)
        rows = ((order, file_ids[file], *rest) for order, file, *rest in self.stated)
        db.executemany(_ADD_ORIGIN, rows)


def remove_folder(db: Connection, folder: int) -> None:
    in_folder = "file IN (SELECT id FROM files WHERE folder = ?)"
    for table in ("origins", "works", "worked"):
        db.execute(f"DELETE FROM {table} WHERE {in_folder}", (folder,))
