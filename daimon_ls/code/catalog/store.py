"""The catalog: a cache of each file's definitions, and of hashes of its words and lines."""

import json
import os
from collections import Counter
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from daimon_ls.code.catalog.file_names import KEYS
from daimon_ls.code.syntax import languages
from daimon_ls.code.text.hashes import digest, word_hash
from daimon_ls.model.printable import encodable
from daimon_ls.system.sqlite import Cache, Connection

T = TypeVar("T")

_CACHE_VERSION = 5  # raise when the hashes or the reading of definitions change
_MANY_FILES = 250
_SPARE_CONTENTS = 2000  # kept for files of other branches
_SCHEMA = """
CREATE TABLE state (ready INTEGER, names TEXT, texts TEXT, files INTEGER, checked TEXT);
INSERT INTO state VALUES (0, '', '', 0, 'null');
CREATE TABLE files (
    path TEXT PRIMARY KEY, stamp TEXT, content INTEGER, shape TEXT, base, stem, word, hash
) WITHOUT ROWID;
CREATE INDEX files_by_base ON files (base) WHERE content NOT NULL;
CREATE INDEX files_by_stem ON files (stem) WHERE content NOT NULL;
CREATE INDEX files_by_word ON files (word) WHERE content NOT NULL;
CREATE INDEX files_by_hash ON files (hash) WHERE content NOT NULL;
CREATE INDEX files_by_content ON files (content);
CREATE TABLE contents (id INTEGER PRIMARY KEY, digest TEXT UNIQUE, shape TEXT);
CREATE TABLE definitions (content INTEGER, name TEXT, qualified TEXT, kind TEXT);
CREATE INDEX definitions_by_name ON definitions (name);
CREATE INDEX definitions_by_content ON definitions (content);
CREATE TABLE spans (
    content INTEGER, qualified TEXT, first, last, PRIMARY KEY (content, qualified)) WITHOUT ROWID;
CREATE VIRTUAL TABLE words USING fts5 (hashes, detail=none, columnsize=0);
CREATE VIRTUAL TABLE terms USING fts5 (hashes, detail=none, columnsize=0);
CREATE VIRTUAL TABLE lines USING fts5 (hashes, detail=none, columnsize=0);
"""


class Name(NamedTuple):
    name: str
    qualified: str
    kind: str


class Site(NamedTuple):
    """A place where a name is defined."""

    path: str
    qualified: str
    kind: str


class FileContent(NamedTuple):
    names: list[Name]
    words: set[int]
    terms: frozenset[int]
    lines: set[int]
    spans: list[tuple[str, int, int]]  # each definition's qualified name, first and last line


class ScannedFile(NamedTuple):
    path: str
    signature: str
    digest: str | None  # None for a binary, huge or generated file
    content: FileContent | None  # None when the catalog has that digest already


class CatalogVersion(NamedTuple):
    ready: bool
    names: str  # changes with the files, their definitions or their words
    texts: str  # changes with any text


class Catalog:
    def __init__(self, root: Path, cache_dir: Path) -> None:
        path = cache_dir / f"code-{digest(os.fsencode(root), 16)}.sqlite"
        self._cache = Cache(path, _SCHEMA, f"{_CACHE_VERSION} {languages.checksum()}")

    def close(self) -> None:
        self._cache.close()

    def state(self) -> CatalogVersion:
        self._cache.follow_replacement()
        ready, names, texts = self._rows("SELECT ready, names, texts FROM state")[0]
        return CatalogVersion(bool(ready), names, texts)

    def is_large(self) -> bool:
        """Tell whether asking git what has changed is quicker than looking at every file."""
        return bool(self._rows("SELECT files FROM state")[0][0] >= _MANY_FILES)

    def last_checked(self) -> Any:
        return json.loads(self._rows("SELECT checked FROM state")[0][0])

    def set_checked(self, checked: object) -> None:
        if checked != self.last_checked():
            self._write(
                lambda db: db.execute("UPDATE state SET checked = ?", (json.dumps(checked),))
            )

    def signatures(self, paths: Iterable[str] | None = None) -> dict[str, str]:
        """Return the signature of every file, or of those of the paths that the catalog has."""
        if paths is None:
            return dict(self._rows("SELECT path, stamp FROM files"))
        query = "SELECT files.path, stamp FROM json_each(?) CROSS JOIN files ON files.path = value"
        return dict(self._rows(query, json.dumps(list(paths))))

    def paths_with(self, key: str, value: str) -> list[str]:
        """Return the files that have that value for one of `file_names.KEYS`."""
        query = f"SELECT path FROM files WHERE {key} = ? AND content NOT NULL"
        return [path for (path,) in self._rows(query, encodable(value))]

    def first_words(self) -> set[str]:
        query = "SELECT DISTINCT word FROM files WHERE word > '' AND content NOT NULL"
        return {word for (word,) in self._rows(query)}

    def paths(self) -> list[str]:
        return [path for (path,) in self._rows("SELECT path FROM files WHERE content NOT NULL")]

    def count(self) -> int:
        return int(self._rows("SELECT count(content) FROM files")[0][0])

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

    def span(self, path: str, signature: str, qualified: str) -> tuple[int, int] | None:
        """Return a definition's lines, if the file has not changed since it was read."""
        query = """SELECT first, last FROM files JOIN spans USING (content)
                   WHERE path = ? AND stamp = ? AND qualified = ?"""
        return next(iter(self._rows(query, path, signature, qualified)), None)

    def words_in(self, path: str) -> set[int]:
        return set(self._hashes_in("words", path))

    def terms_in(self, path: str) -> frozenset[int]:
        return frozenset(self._hashes_in("terms", path))

    def _hashes_in(self, table: str, path: str) -> Iterable[int]:
        query = f"SELECT hashes FROM files JOIN {table} ON {table}.rowid = content WHERE path = ?"
        return map(int, " ".join(hashes for (hashes,) in self._rows(query, path)).split())

    def count_with_term(self, term: int) -> int:
        query = """SELECT count(*) FROM terms CROSS JOIN files ON content = terms.rowid
                   WHERE terms MATCH ?"""
        return int(self._rows(query, str(term))[0][0])

    def files_with_word(self, word: str, limit: int) -> list[str]:
        return self._files_with("words", word_hash(word), limit)

    def files_with_lines(self, hashes: Iterable[int], limit: int) -> Counter[str]:
        """Count how many of these lines each file has, ignoring lines in over `limit` files."""
        found = (self._files_with("lines", line, limit + 1) for line in hashes)
        return Counter(path for paths in found if len(paths) <= limit for path in paths)

    def store(self, entries: list[ScannedFile], gone: Iterable[str] = ()) -> None:
        def write(db: Connection) -> None:
            changes = {column for entry in entries for column in _store(db, entry)}
            for path in gone:
                if _file_row(db, path) != (None, None):
                    changes |= {"names", "texts"}
                db.execute("DELETE FROM files WHERE path = ?", (path,))
            for column in changes:
                db.execute(f"UPDATE state SET {column} = hex(randomblob(8))")

        self._write(write)

    def finish(self, file_count: int) -> bool:
        """End a refresh. Return False if rows are missing, as when the cache was just deleted."""

        def write(db: Connection) -> bool:
            if (stored := db.execute("SELECT count(*) FROM files").fetchone()[0]) < file_count:
                return False
            db.execute("UPDATE state SET ready = 1, files = ?", (stored,))
            _prune(db)
            return True

        return self._write(write)

    def _files_with(self, table: str, value: int, limit: int) -> list[str]:
        query = f"""SELECT path FROM {table} CROSS JOIN files ON content = {table}.rowid
                    WHERE {table} MATCH ? LIMIT ?"""
        return [path for (path,) in self._rows(query, str(value), limit)]

    def _rows(self, query: str, *values: object) -> list[Any]:
        return self._cache.run(lambda: self._cache.all(query, values))

    def _write(self, work: Callable[[Connection], T]) -> T:
        def attempt() -> T:
            with self._cache.transaction() as db:
                return work(db)

        return self._cache.run(attempt)


def _file_row(db: Connection, path: str) -> tuple[int | None, str | None]:
    row = db.execute("SELECT content, shape FROM files WHERE path = ?", (path,)).fetchone()
    return row or (None, None)


def _store(db: Connection, entry: ScannedFile) -> list[str]:
    """Store one file, and return the columns of `state` that it changes."""
    row = db.execute("SELECT id, shape FROM contents WHERE digest = ?", (entry.digest,)).fetchone()
    if row is None and entry.digest:
        if entry.content is None:
            return []  # pruned by another process; the next refresh reads it again
        row = _add_content(db, entry.digest, entry.content)
    new, old = row or (None, None), _file_row(db, entry.path)
    values = entry.path, entry.signature, *new, *(key(entry.path) for key in KEYS.values())
    db.execute("REPLACE INTO files VALUES (?, ?, ?, ?, ?, ?, ?, ?)", values)
    return [column for column, a, b in zip(("texts", "names"), old, new, strict=True) if a != b]


def _add_content(db: Connection, key: str, content: FileContent) -> tuple[int | None, str]:
    words, terms = (" ".join(map(str, sorted(each))) for each in (content.words, content.terms))
    names = " ".join(sorted({name.qualified + name.kind for name in content.names}))
    shape = digest(f"{names} {words} {terms}".encode(), 16)
    row = db.execute("INSERT INTO contents VALUES (NULL, ?, ?)", (key, shape)).lastrowid
    db.executemany(f"INSERT INTO definitions VALUES ({row}, ?, ?, ?)", content.names)
    db.executemany(f"INSERT INTO spans VALUES ({row}, ?, ?, ?)", content.spans)
    db.execute("INSERT INTO words (rowid, hashes) VALUES (?, ?)", (row, words))
    db.execute("INSERT INTO terms (rowid, hashes) VALUES (?, ?)", (row, terms))
    lines = " ".join(map(str, content.lines))
    db.execute("INSERT INTO lines (rowid, hashes) VALUES (?, ?)", (row, lines))
    return row, shape


def _prune(db: Connection) -> None:
    """Delete the oldest contents that no file has any more."""
    unused = db.execute(
        """SELECT id FROM contents WHERE NOT EXISTS (SELECT * FROM files WHERE content = id)
           ORDER BY id DESC LIMIT -1 OFFSET ?""",
        (_SPARE_CONTENTS,),
    ).fetchall()
    for table in ("definitions", "spans"):
        db.executemany(f"DELETE FROM {table} WHERE content = ?", unused)
    for table in ("words", "terms", "lines", "contents"):
        db.executemany(f"DELETE FROM {table} WHERE rowid = ?", unused)
