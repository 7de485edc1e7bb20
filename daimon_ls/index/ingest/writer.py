"""Adding batches to the index and taking folders out, inside the caller's transaction."""

import json
from operator import itemgetter
from typing import Any, NamedTuple

from daimon_ls.code.mentions.parse import mention_keys
from daimon_ls.index.ingest import work
from daimon_ls.index.ingest.batch import Batch, Findable, NoteRow
from daimon_ls.index.ingest.merge import Link, Pin
from daimon_ls.index.ingest.notes import NoteContent, searchable
from daimon_ls.index.schema import ids_of_day
from daimon_ls.model.formats.checkpoint import mark
from daimon_ls.model.search.terms import terms_of
from daimon_ls.system.sqlite import Connection

_ADD_STREAM = """
INSERT INTO streams VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT (id) DO UPDATE SET
  newest = max(newest, excluded.newest), mark = max(mark, excluded.mark),
  updated = max(updated, excluded.updated), stated = max(stated, excluded.stated)
"""
_UPDATE_NOTE = "UPDATE notes SET first_seen = ?, kept = ?, file = ?, position = ? WHERE id = ?"


class _Stored(NamedTuple):
    """What the index already has of a note."""

    id: int
    first_seen: float
    kept: int
    file: int
    position: int
    order: float  # of that file
    name: bytes
    is_stated: bool
    content_order: float
    content_name: bytes


_New = tuple[int, tuple[Any, ...], Findable | None]  # id, its row, what finds it


class Writer:
    def __init__(self, connection: Connection) -> None:
        self.db = connection
        self._next_ids: dict[int, int] = {}
        connection.execute("UPDATE meta SET value = value + 1 WHERE name = 'generation'")

    def add(self, batch: Batch) -> None:
        file_ids = self._add_files(batch)
        new: list[_New] = []
        replaced: list[int] = []
        for stream, entries in batch.notes.items():
            known = self._stored(stream, entries)
            for item_id, entry in entries.items():
                file, kind, first_seen, kept, position, content_file, is_stated = entry[:7]
                content, findable, pins, links = entry[7:]
                last, source, file_id = batch.files[file], batch.files[content_file], file_ids[file]
                if stored := known.get(item_id):
                    first_seen, kept = min(first_seen, stored.first_seen), max(kept, stored.kept)
                    if (last.order, last.name) < (stored.order, stored.name):
                        file_id, position = stored.file, stored.position
                note = stored.id if stored else self._allocate(first_seen)
                if stored and (is_stated, source.order, source.name) < stored[-3:]:
                    self.db.execute(_UPDATE_NOTE, (first_seen, kept, file_id, position, note))
                else:
                    replaced += [note] if stored else ()
                    head = note, stream, file_id, item_id, kind, first_seen, kept, position
                    origin = file_ids[content_file], source.order if is_stated else 0.0
                    new.append((note, (*head, *origin, *content), findable))
                if pins:
                    self._add_pins(note, pins)
                if links:
                    self._add_links(note, links)
        # At once and in order: the full-text table writes a segment for each id out of order.
        self._remove_notes("id IN (SELECT value FROM json_each(?))", json.dumps(replaced))
        self._insert(sorted(new, key=itemgetter(0)))
        batch.origins.store(self.db, file_ids)
        self.db.executemany("INSERT OR IGNORE INTO words VALUES (?)", zip(batch.words))

    def _add_files(self, batch: Batch) -> list[int | None]:
        for number, new in batch.streams.items():
            dates = new.newest, mark(new.newest), new.updated, new.stated
            self.db.execute(_ADD_STREAM, (number, new.folder, *new.writer, *dates))
            followed = ((earlier, number) for earlier in new.follows)
            self.db.executemany("INSERT OR IGNORE INTO follows VALUES (?, ?)", followed)
        insert = "INSERT INTO files VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?)"
        return [self.db.execute(insert, file).lastrowid for file in batch.files]

    def _stored(self, stream: int, entries: dict[str, NoteRow]) -> dict[str, _Stored]:
        found = self.db.execute(
            "SELECT item_id, n.id, first_seen, kept, file, position, f.ordinal, f.name, stated > 0,"
            " c.ordinal, c.name FROM json_each(?) wanted"
            " CROSS JOIN notes n ON n.stream = ? AND item_id = wanted.value"
            " CROSS JOIN files f ON f.id = n.file CROSS JOIN files c ON c.id = content_file",
            (json.dumps(list(entries)), stream),
        )
        return {row[0]: _Stored._make(row[1:]) for row in found}

    def _allocate(self, first_seen: float) -> int:
        ids = ids_of_day(first_seen)
        if (first := ids.start) not in self._next_ids:
            span = (first, ids.stop)
            last = self.db.execute("SELECT max(id) FROM notes WHERE id >= ? AND id < ?", span)
            self._next_ids[first] = last.fetchone()[0] or first
        self._next_ids[first] += 1
        return self._next_ids[first]

    def _add_pins(self, note: int, pins: dict[str, Pin]) -> None:
        self.db.executemany(
            "INSERT INTO pins VALUES (?, ?, ?, ?, ?) ON CONFLICT (note, via) DO UPDATE"
            " SET stated = excluded.stated, held = excluded.held, body = excluded.body"
            " WHERE (excluded.stated, excluded.held, excluded.body) > (stated, held, body)",
            [(note, via, *pin) for via, pin in pins.items()],
        )

    def _add_links(self, note: int, links: dict[Link, float]) -> None:
        self.db.executemany(
            "INSERT INTO links VALUES (?, ?, ?, ?, ?) ON CONFLICT (note, type, target, whose)"
            " DO UPDATE SET stated = max(stated, excluded.stated)",
            [(note, *link, stated) for link, stated in links.items()],
        )

    def _insert(self, new: list[_New]) -> None:
        findable = [(note, found) for note, _, found in new if found]
        terms = [(note, found[0]) for note, found in findable]
        mentions = sorted((key, note) for note, found in findable for key in found[1])
        blanks = ", ".join("?" * (10 + len(NoteContent._fields)))
        self.db.executemany(f"INSERT INTO notes VALUES ({blanks})", map(itemgetter(1), new))
        self.db.executemany("INSERT INTO search (rowid, terms) VALUES (?, ?)", terms)
        self.db.executemany("INSERT INTO mentions VALUES (?, ?)", mentions)

    def _remove_notes(self, where: str, value: int | str) -> None:
        rows = self.db.execute(
            f"SELECT id, text, because, quote FROM notes WHERE {where} AND text IS NOT NULL"
            " ORDER BY id",
            (value,),
        ).fetchall()
        # The full-text table keeps no content, so it must be told what it is deleting.
        self.db.executemany(
            "INSERT INTO search (search, rowid, terms) VALUES ('delete', ?, ?)",
            ((note, terms_of(searchable(*fields))) for note, *fields in rows),
        )
        self.db.executemany(
            "DELETE FROM mentions WHERE key = ? AND note = ?",
            ((key, row[0]) for row in rows for key in mention_keys(row[1])),
        )
        self.db.execute(f"DELETE FROM notes WHERE {where}", (value,))

    def empty_folder(self, folder: int) -> None:
        in_folder = "stream IN (SELECT id FROM streams WHERE folder = ?)"
        for table in ("pins", "links"):
            of_notes = f"note IN (SELECT id FROM notes WHERE {in_folder})"
            self.db.execute(f"DELETE FROM {table} WHERE {of_notes}", (folder,))
        self._remove_notes(in_folder, folder)
        work.remove_folder(self.db, folder)
        self.db.execute(f"DELETE FROM follows WHERE {in_folder}", (folder,))
        self.db.execute("DELETE FROM streams WHERE folder = ?", (folder,))
        self.db.execute("DELETE FROM files WHERE folder = ?", (folder,))
