"""Adds batches to the index and removes folders from it, inside the caller's transaction."""

import json
from collections.abc import Iterable, Iterator
from operator import itemgetter
from typing import Any, NamedTuple

from daimon_ls.code.mentions.parse import mention_keys
from daimon_ls.index.ingest import work
from daimon_ls.index.ingest.batch import Batch, Findable, NoteRow
from daimon_ls.index.ingest.merge import Link, Pin
from daimon_ls.index.ingest.notes import NoteContent, scope_keys, searchable
from daimon_ls.index.schema import TYPED, has_search, ids_of_day
from daimon_ls.model.formats.checkpoint import in_microseconds
from daimon_ls.model.search.terms import terms_of
from daimon_ls.system.sqlite import Connection

_ADD_SOURCE = """
INSERT INTO sources VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT (id) DO UPDATE SET
  newest = max(newest, excluded.newest), newest_us = max(newest_us, excluded.newest_us),
  updated = max(updated, excluded.updated), stated = max(stated, excluded.stated)
"""
_UPDATE = "UPDATE notes SET first_seen = ?, permanence = ?, file = ?, position = ? WHERE id = ?"
_PERMANENCE = 6  # its place among the columns of `notes`


class _Stored(NamedTuple):
    """What the index already has of a note."""

    id: int
    first_seen: float
    permanence: int
    file: int
    position: int
    order: float  # of that file
    name: bytes
    is_stated: bool
    content_order: float
    content_name: bytes


_New = tuple[int, tuple[Any, ...], Findable | None]  # its id, its row and its search terms


class Writer:
    def __init__(self, connection: Connection) -> None:
        self.db = connection
        self._has_search = has_search(connection)
        self._next_ids: dict[int, int] = {}
        connection.execute("UPDATE meta SET value = value + 1 WHERE name = 'generation'")

    def add(self, batch: Batch) -> None:
        file_ids = self._add_files(batch)
        new: list[_New] = []
        replaced: list[int] = []
        for source, entries in batch.notes.items():
            known = self._stored(source, entries)
            for item_id, entry in entries.items():
                file, kind, first_seen, permanence, position, content_file, is_stated = entry[:7]
                content, findable, pins, links = entry[7:]
                last, content_from = batch.files[file], batch.files[content_file]
                file_id = file_ids[file]
                if stored := known.get(item_id):
                    first_seen = min(first_seen, stored.first_seen)
                    permanence = max(permanence, stored.permanence)
                    if (last.order, last.name) < (stored.order, stored.name):
                        file_id, position = stored.file, stored.position
                note = stored.id if stored else self._allocate(first_seen)
                if stored and (is_stated, content_from.order, content_from.name) < stored[-3:]:
                    self.db.execute(_UPDATE, (first_seen, permanence, file_id, position, note))
                    if permanence == TYPED != stored.permanence:
                        self._add_terms("typed", self._terms(self._texts("id = ?", note)))
                else:
                    replaced += [note] if stored else ()
                    head = note, source, file_id, item_id, kind, first_seen, permanence, position
                    origin = file_ids[content_file], content_from.order if is_stated else 0.0
                    new.append((note, (*head, *origin, *content), findable))
                if pins:
                    self._add_pins(note, pins)
                if links:
                    self._add_links(note, links)
        # Write in order of id, since the full-text table adds a segment for each id out of order.
        self._remove_notes("id IN (SELECT value FROM json_each(?))", json.dumps(replaced))
        self._insert(sorted(new, key=itemgetter(0)))
        batch.origins.store(self.db, file_ids)
        self.db.executemany("INSERT OR IGNORE INTO words VALUES (?)", zip(batch.words))

    def _add_files(self, batch: Batch) -> list[int | None]:
        for number, new in batch.sources.items():
            dates = new.newest, in_microseconds(new.newest), new.updated, new.stated
            self.db.execute(_ADD_SOURCE, (number, new.folder, *new.writer, *dates))
            followed = ((earlier, number) for earlier in new.follows)
            self.db.executemany("INSERT OR IGNORE INTO follows VALUES (?, ?)", followed)
        insert = "INSERT INTO files VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?)"
        return [self.db.execute(insert, file).lastrowid for file in batch.files]

    def _stored(self, source: int, entries: dict[str, NoteRow]) -> dict[str, _Stored]:
        found = self.db.execute(
            "SELECT item_id, n.id, first_seen, permanence, file, position, f.ordinal, f.name,"
            " stated > 0, c.ordinal, c.name FROM json_each(?) wanted"
            " CROSS JOIN notes n ON n.source = ? AND item_id = wanted.value"
            " CROSS JOIN files f ON f.id = n.file CROSS JOIN files c ON c.id = content_file",
            (json.dumps(list(entries)), source),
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
        if "scope" in pins:
            rows = [(kind, key, note, detail) for kind, key, detail in scope_keys(pins["scope"][2])]
            self.db.executemany("INSERT OR IGNORE INTO scopes VALUES (?, ?, ?, ?)", rows)

    def _add_links(self, note: int, links: dict[Link, float]) -> None:
        self.db.executemany(
            "INSERT INTO links VALUES (?, ?, ?, ?, ?) ON CONFLICT (note, type, target, whose)"
            " DO UPDATE SET stated = max(stated, excluded.stated)",
            [(note, *link, stated) for link, stated in links.items()],
        )

    def _insert(self, new: list[_New]) -> None:
        findable = [(note, row, found) for note, row, found in new if found]
        mentions = sorted((key, note) for note, _, found in findable for key in found[1])
        blanks = ", ".join("?" * (10 + len(NoteContent._fields)))
        self.db.executemany(f"INSERT INTO notes VALUES ({blanks})", map(itemgetter(1), new))
        self._add_terms("search", ((note, found[0]) for note, _, found in findable))
        typed = ((note, found[0]) for note, row, found in findable if row[_PERMANENCE] == TYPED)
        self._add_terms("typed", typed)
        self.db.executemany("INSERT INTO mentions VALUES (?, ?)", mentions)

    def _add_terms(self, table: str, terms: Iterable[tuple[int, str]]) -> None:
        if self._has_search:
            self.db.executemany(f"INSERT INTO {table} (rowid, terms) VALUES (?, ?)", terms)

    def _texts(self, where: str, value: int | str) -> list[Any]:
        columns = "id, permanence, text, because, quote"
        query = f"SELECT {columns} FROM notes WHERE {where} AND text IS NOT NULL ORDER BY id"
        return self.db.execute(query, (value,)).fetchall()

    def _terms(self, texts: Iterable[Any]) -> Iterator[tuple[int, str]]:
        return ((note, terms_of(searchable(*fields))) for note, _, *fields in texts)

    def _remove_notes(self, where: str, value: int | str) -> None:
        rows = self._texts(where, value)
        typed = [row for row in rows if row[1] == TYPED]
        # A full-text table keeps no content, so it must be told what it is deleting.
        for table, some in (("search", rows), ("typed", typed)) if self._has_search else ():
            delete = f"INSERT INTO {table} ({table}, rowid, terms) VALUES ('delete', ?, ?)"
            self.db.executemany(delete, self._terms(some))
        self.db.executemany(
            "DELETE FROM mentions WHERE key = ? AND note = ?",
            ((key, row[0]) for row in rows for key in mention_keys(row[2])),
        )
        self.db.execute(f"DELETE FROM notes WHERE {where}", (value,))

    def empty_folder(self, folder: int) -> None:
        in_folder = "source IN (SELECT id FROM sources WHERE folder = ?)"
        for table in ("pins", "scopes", "links"):
            of_notes = f"note IN (SELECT id FROM notes WHERE {in_folder})"
            self.db.execute(f"DELETE FROM {table} WHERE {of_notes}", (folder,))
        self._remove_notes(in_folder, folder)
        work.remove_folder(self.db, folder)
        self.db.execute(f"DELETE FROM follows WHERE {in_folder}", (folder,))
        self.db.execute("DELETE FROM sources WHERE folder = ?", (folder,))
        self.db.execute("DELETE FROM files WHERE folder = ?", (folder,))
