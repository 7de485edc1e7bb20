"""What is known of the files on disk: their definitions, and hashes of their words and lines."""

import os
import sqlite3
import threading
from collections import Counter
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from daimon_ls.code.database import Database
from daimon_ls.code.hashes import digest, word_hash

T = TypeVar("T")

# Raise it when the schema, the queries or the hashes change: it is part of the file's name.
FORMAT = 3
_SPARE_CONTENTS = 2000  # kept for files of other branches
_SCHEMA = """
CREATE TABLE IF NOT EXISTS state (ready INTEGER, names TEXT, texts TEXT);
INSERT INTO state SELECT 0, '', '' WHERE NOT EXISTS (SELECT * FROM state);
CREATE TABLE IF NOT EXISTS files (
    path TEXT PRIMARY KEY, stamp TEXT, content INTEGER, shape TEXT) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS files_by_content ON files (content);
CREATE TABLE IF NOT EXISTS contents (id INTEGER PRIMARY KEY, digest TEXT UNIQUE, shape TEXT);
CREATE TABLE IF NOT EXISTS definitions (content INTEGER, name TEXT, qualified TEXT, kind TEXT);
CREATE INDEX IF NOT EXISTS definitions_by_name ON definitions (name);
CREATE INDEX IF NOT EXISTS definitions_by_content ON definitions (content);
CREATE VIRTUAL TABLE IF NOT EXISTS words USING fts5 (hashes, detail=none, columnsize=0);
CREATE VIRTUAL TABLE IF NOT EXISTS lines USING fts5 (hashes, detail=none, columnsize=0);
"""


class Name(NamedTuple):
    name: str
    qualified: str
    kind: str


class Site(NamedTuple):
    path: str
    qualified: str
    kind: str


class Content(NamedTuple):
    names: list[Name]
    words: set[int]
    lines: set[int]


class Entry(NamedTuple):
    path: str
    stamp: str
    digest: str | None  # None for a binary, huge or generated file
    content: Content | None  # None when the catalog has that digest already


class State(NamedTuple):
    ready: bool
    names: str  # changes with the files, their definitions or their words
    texts: str  # changes with any text


class Catalog:
    def __init__(self, root: Path, cache_dir: Path) -> None:
        name = f"code-{FORMAT}-{digest(os.fsencode(root), 16)}.sqlite"
        self._database = Database(cache_dir / name, _SCHEMA)
        self._lock = threading.Lock()

    def close(self) -> None:
        with self._lock:
            self._database.close()

    def state(self) -> State:
        with self._lock:
            self._database.follow_replacement()
        ready, names, texts = self._rows("SELECT * FROM state")[0]
        return State(bool(ready), names, texts)

    def stamps(self) -> dict[str, str]:
        return dict(self._rows("SELECT path, stamp FROM files"))

    def paths(self) -> list[str]:
        return [path for (path,) in self._rows("SELECT path FROM files WHERE content NOT NULL")]

    def has_file(self, path: str) -> bool:
        return bool(self._rows("SELECT 1 FROM files WHERE path = ? AND content NOT NULL", path))

    def has_content(self, content_digest: str) -> bool:
        return bool(self._rows("SELECT 1 FROM contents WHERE digest = ?", content_digest))

    def sites(self, name: str) -> list[Site]:
        query = """SELECT path, qualified, kind FROM definitions JOIN files USING (content)
                   WHERE name = ? ORDER BY path, definitions.rowid"""
        return [Site(*row) for row in self._rows(query, name)]

    def names_in(self, path: str) -> list[Name]:
        query = """SELECT name, qualified, kind FROM files JOIN definitions USING (content)
                   WHERE path = ? ORDER BY definitions.rowid"""
        return [Name(*row) for row in self._rows(query, path)]

    def words_in(self, path: str) -> set[int]:
        query = "SELECT hashes FROM files JOIN words ON words.rowid = content WHERE path = ?"
        return {int(word) for (words,) in self._rows(query, path) for word in words.split()}

    def files_with_word(self, word: str, limit: int) -> list[str]:
        return self._files_with("words", word_hash(word), limit)

    def files_with_lines(self, hashes: Iterable[int], limit: int) -> Counter[str]:
        """How many of these lines each file has. A line in over `limit` files says nothing."""
        found = (self._files_with("lines", line, limit + 1) for line in hashes)
        return Counter(path for paths in found if len(paths) <= limit for path in paths)

    def store(self, entries: list[Entry], gone: Iterable[str] = ()) -> None:
        def write(db: sqlite3.Connection) -> None:
            db.execute("BEGIN IMMEDIATE")
            changes = {column for entry in entries for column in _store(db, entry)}
            for path in gone:
                if _file_row(db, path) != (None, None):
                    changes |= {"names", "texts"}
                db.execute("DELETE FROM files WHERE path = ?", (path,))
            for column in changes:
                db.execute(f"UPDATE state SET {column} = hex(randomblob(8))")

        self._run(write)

    def finish(self, file_count: int) -> bool:
        """Ends a refresh. False if rows are missing, as when the cache was deleted meanwhile."""

        def write(db: sqlite3.Connection) -> bool:
            db.execute("BEGIN IMMEDIATE")
            if db.execute("SELECT count(*) FROM files").fetchone()[0] < file_count:
                return False
            db.execute("UPDATE state SET ready = 1")
            _prune(db)
            return True

        return self._run(write)

    def _files_with(self, table: str, value: int, limit: int) -> list[str]:
        query = f"""SELECT path FROM {table} CROSS JOIN files ON content = {table}.rowid
                    WHERE {table} MATCH ? LIMIT ?"""
        return [path for (path,) in self._rows(query, str(value), limit)]

    def _rows(self, query: str, *values: object) -> list[Any]:
        return self._run(lambda db: db.execute(query, values).fetchall())

    def _run(self, work: Callable[[sqlite3.Connection], T]) -> T:
        with self._lock:
            return self._database.run(work)


def _file_row(db: sqlite3.Connection, path: str) -> tuple[int | None, str | None]:
    row = db.execute("SELECT content, shape FROM files WHERE path = ?", (path,)).fetchone()
    return row or (None, None)


def _store(db: sqlite3.Connection, entry: Entry) -> list[str]:
    """Stores one file, and returns the columns of `state` that it changes."""
    row = db.execute("SELECT id, shape FROM contents WHERE digest = ?", (entry.digest,)).fetchone()
    if row is None and entry.digest:
        if entry.content is None:
            return []  # pruned by another process; the next refresh reads it again
        row = _add_content(db, entry.digest, entry.content)
    new, old = row or (None, None), _file_row(db, entry.path)
    db.execute("REPLACE INTO files VALUES (?, ?, ?, ?)", (entry.path, entry.stamp, *new))
    return [column for column, a, b in zip(("texts", "names"), old, new, strict=True) if a != b]


def _add_content(db: sqlite3.Connection, key: str, content: Content) -> tuple[int | None, str]:
    words = " ".join(map(str, sorted(content.words)))
    names = " ".join(sorted({name.qualified + name.kind for name in content.names}))
    shape = digest(f"{names} {words}".encode(), 16)
    row = db.execute("INSERT INTO contents VALUES (NULL, ?, ?)", (key, shape)).lastrowid
    db.executemany(f"INSERT INTO definitions VALUES ({row}, ?, ?, ?)", content.names)
    db.execute("INSERT INTO words (rowid, hashes) VALUES (?, ?)", (row, words))
    lines = " ".join(map(str, content.lines))
    db.execute("INSERT INTO lines (rowid, hashes) VALUES (?, ?)", (row, lines))
    return row, shape


def _prune(db: sqlite3.Connection) -> None:
    unused = db.execute(
        """SELECT id FROM contents WHERE NOT EXISTS (SELECT * FROM files WHERE content = id)
           ORDER BY id DESC LIMIT -1 OFFSET ?""",
        (_SPARE_CONTENTS,),
    ).fetchall()
    db.executemany("DELETE FROM definitions WHERE content = ?", unused)
    for table in ("words", "lines", "contents"):
        db.executemany(f"DELETE FROM {table} WHERE rowid = ?", unused)
