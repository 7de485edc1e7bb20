"""Adding checkpoints to the index and taking folders out, inside the caller's transaction."""

import os
import sqlite3
from collections.abc import Iterable

from daimon_ls.code.mentions import mention_keys
from daimon_ls.index.content import Content, content_of, links_of, searchable
from daimon_ls.index.merging import Draft, Merger
from daimon_ls.index.reading import Loaded
from daimon_ls.model.checkpoint import text_field
from daimon_ls.model.keys import digest
from daimon_ls.model.names import UNKNOWN_AUTHOR
from daimon_ls.model.notes import KINDS, Json
from daimon_ls.model.redaction import redact
from daimon_ls.model.times import DAY
from daimon_ls.model.words import terms_of

# A note's id starts with its day, counted backwards, and the full-text table returns ids in
# order. So the newest matches come first, and a very common word costs no more than a rare one.
DAY_SHIFT = 24
_LAST_DAY = 2**16
_KIND_NUMBERS = {kind: number for number, kind in enumerate(KINDS)}
_NAME_CHARS = 200

_Row = tuple[int, int, str, Draft]  # note id, stream, item id


def _name(document: Json, field: str) -> str:
    return redact(text_field(document, field) or "").strip()[:_NAME_CHARS]


class Writer:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self.db = connection
        self.forgotten = frozenset(key for (key,) in connection.execute("SELECT * FROM forgotten"))
        self._next_ids: dict[int, int] = {}
        connection.execute("UPDATE meta SET value = value + 1 WHERE name = 'generation'")

    def add(self, checkpoints: Iterable[Loaded]) -> None:
        merger = Merger()
        for loaded in checkpoints:
            self._add_file(loaded, merger)
        rows: list[_Row] = []
        for stream, drafts in merger.streams.items():
            for item_id, draft in drafts.items():
                note, is_newest = self._reconcile(stream, item_id, draft)
                if is_newest:
                    rows.append((note, stream, item_id, draft))
                if draft.pins:
                    self._add_pins(note, draft)
        rows.sort(key=lambda row: row[0])
        self._insert(rows)

    def _add_file(self, loaded: Loaded, merger: Merger) -> None:
        source, document, name = loaded.source, loaded.document, os.fsencode(loaded.source.name)
        stream = session = None
        if document is not None:
            stream = self._add_stream(loaded, document)
            session = _name(document, "session_id") or redact(name[:-5].decode(errors="replace"))
        file = self.db.execute(
            "INSERT INTO files VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)",
            (source.folder_id, name, source.stamp, stream, loaded.created, session, loaded.problem),
        ).lastrowid
        if document is not None and stream is not None and file is not None:
            merger.add(stream, file, (loaded.created, name), document)

    def _add_stream(self, loaded: Loaded, document: Json) -> int:
        """A stream is what one author wrote from one checkout into one folder."""
        folder = loaded.source.folder
        bucket = text_field(document, "project_slug") or ""
        fallback = (folder.author or "").encode(errors="replace").decode() or UNKNOWN_AUTHOR
        author = _name(document, "author") or fallback
        # Derived, so that an id held by another process never comes to mean another stream.
        stream = int(digest(f"{folder.path}\0{bucket}\0{author}"), 16) >> 17
        self.db.execute(
            "INSERT INTO streams VALUES (?, ?, ?, ?, ?)"
            " ON CONFLICT DO UPDATE SET newest = max(newest, excluded.newest)",
            (stream, loaded.source.folder_id, bucket, author, loaded.created),
        )
        return stream

    def _reconcile(self, stream: int, item_id: str, draft: Draft) -> tuple[int, bool]:
        """The note's id, and whether the draft's wording is to be written under it."""
        stored = self.db.execute(
            "SELECT n.id, first_seen, kept, created, name FROM notes n"
            " JOIN files f ON f.id = n.file WHERE n.stream = ? AND item_id = ?",
            (stream, item_id),
        ).fetchone()
        if stored is None:
            return self._allocate(draft.first_seen), True
        note, first_seen, kept = stored[:3]
        draft.first_seen, draft.kept = min(draft.first_seen, first_seen), draft.kept or bool(kept)
        if draft.version > stored[3:]:
            self._remove_notes("id = ?", note)
            return note, True
        if (draft.first_seen, draft.kept) != (first_seen, kept):
            update = "UPDATE notes SET first_seen = ?, kept = ? WHERE id = ?"
            self.db.execute(update, (draft.first_seen, draft.kept, note))
        return note, False

    def _allocate(self, first_seen: float) -> int:
        first = max(0, _LAST_DAY - int(first_seen // DAY)) << DAY_SHIFT
        if first not in self._next_ids:
            span = (first, first + (1 << DAY_SHIFT))
            last = self.db.execute("SELECT max(id) FROM notes WHERE id >= ? AND id < ?", span)
            self._next_ids[first] = last.fetchone()[0] or first
        self._next_ids[first] += 1
        return self._next_ids[first]

    def _add_pins(self, note: int, draft: Draft) -> None:
        self.db.executemany(
            "INSERT INTO pins VALUES (?, ?, ?, ?) ON CONFLICT DO UPDATE"
            " SET created = excluded.created, body = excluded.body"
            " WHERE (excluded.created, excluded.body) > (created, body)",
            [(note, via, created, body) for via, (created, body) in draft.pins.items()],
        )

    def _insert(self, rows: list[_Row]) -> None:
        notes, terms, mentions, links = [], [], [], []
        vocabulary: set[str] = set()
        for note, stream, item_id, draft in rows:
            content = content_of(draft.item, self.forgotten)
            head = (note, stream, draft.file, item_id, _KIND_NUMBERS[draft.kind], draft.first_seen)
            notes.append((*head, int(draft.kept), draft.position, *content))
            if content.text is None:
                continue
            spelled = terms_of(searchable(content.text, content.because, content.quote))
            terms.append((note, spelled))
            vocabulary.update(spelled.split())
            for key in mention_keys(content.text):
                mentions.append((key, note))
            if "links" in draft.item:
                links += [(note, *link) for link in links_of(draft.item)]
        blanks = ", ".join("?" * (8 + len(Content._fields)))
        self.db.executemany(f"INSERT INTO notes VALUES ({blanks})", notes)
        self.db.executemany("INSERT INTO search (rowid, terms) VALUES (?, ?)", terms)
        self.db.executemany("INSERT INTO mentions VALUES (?, ?)", sorted(mentions))
        self.db.executemany("INSERT OR IGNORE INTO links VALUES (?, ?, ?)", links)
        self.db.executemany("INSERT OR IGNORE INTO words VALUES (?)", zip(sorted(vocabulary)))

    def _remove_notes(self, where: str, value: int) -> None:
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
        self.db.executemany("DELETE FROM links WHERE note = ?", (row[:1] for row in rows))
        self.db.execute(f"DELETE FROM notes WHERE {where}", (value,))

    def empty_folder(self, folder: int) -> None:
        in_folder = "stream IN (SELECT id FROM streams WHERE folder = ?)"
        pinned = f"DELETE FROM pins WHERE note IN (SELECT id FROM notes WHERE {in_folder})"
        self.db.execute(pinned, (folder,))
        self._remove_notes(in_folder, folder)
        self.db.execute("DELETE FROM streams WHERE folder = ?", (folder,))
        self.db.execute("DELETE FROM files WHERE folder = ?", (folder,))
