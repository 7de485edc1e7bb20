"""A cache of what each file says, with the long texts apart, so that few are ever loaded."""

import json
import os
from collections.abc import Callable, Collection, Iterable
from pathlib import Path
from typing import Any, NamedTuple

from daimon_ls.code.documents.document import Document, DocumentText
from daimon_ls.code.documents.entries import Entry, Reading
from daimon_ls.code.mentions.parse import mention_keys
from daimon_ls.code.text.hashes import digest
from daimon_ls.model.search.terms import terms_of
from daimon_ls.system.sqlite import Cache, Connection

# Raise this when readers, relations, redaction, search terms or mention keys change.
_CACHE_VERSION = "7"
_SCHEMA = """
CREATE TABLE files (path TEXT PRIMARY KEY, signature TEXT, reading TEXT) WITHOUT ROWID;
CREATE TABLE related (version TEXT, documents TEXT, faults TEXT);
CREATE TABLE texts (id INTEGER PRIMARY KEY, path TEXT, fingerprint TEXT);
CREATE INDEX texts_by_path ON texts (path);
CREATE INDEX texts_by_fingerprint ON texts (fingerprint);
CREATE TABLE contents (id INTEGER PRIMARY KEY, decision, reason, mentions, body);
CREATE TABLE keys (key TEXT, id INTEGER, PRIMARY KEY (key, id)) WITHOUT ROWID;
CREATE INDEX keys_by_id ON keys (id);
CREATE VIRTUAL TABLE terms USING fts5 (
    words, detail=none, columnsize=0, tokenize="ascii tokenchars '+#'");
CREATE VIRTUAL TABLE vocabulary USING fts5vocab (terms, row);
"""

Related = tuple[list[Document], dict[str, str]]  # and why each huge or broken file was not read


class StoredFile(NamedTuple):
    path: str
    signature: str
    reading: Reading
    texts: list[DocumentText]  # one for each entry


class DocumentStore:
    """The cache of one checkout. It holds only redacted text."""

    def __init__(self, root: Path, cache_dir: Path) -> None:
        path = cache_dir / f"{digest(os.fsencode(root), 16)}.sqlite"
        self._cache = Cache(path, _SCHEMA, _CACHE_VERSION)

    def close(self) -> None:
        self._cache.close()

    def files(self) -> dict[str, tuple[str, str]]:
        """Return each file's signature, and its reading in the form that `decode` takes."""
        return {row[0]: row[1:] for row in self._rows("SELECT * FROM files")}

    def has_related(self, version: str | None) -> bool:
        """Tell whether the cache has all the files in that version, with how they are related."""
        self._cache.follow_replacement()
        return bool(self._rows("SELECT 1 FROM related WHERE version = ?", version))

    def related(
        self, version: str | None, load_text: Callable[[str], DocumentText]
    ) -> Related | None:
        """Return what `keep_related` stored for that version, if it is still there."""
        query = "SELECT documents, faults FROM related WHERE version = ?"
        for documents, faults in self._rows(query, version):
            return [_document(one, load_text) for one in json.loads(documents)], json.loads(faults)
        return None

    def keep_related(self, version: str, related: Related) -> None:
        """Store the documents and faults of all the files, until one of the files changes."""
        documents, faults = related
        row = version, json.dumps([one[:-1] for one in documents]), json.dumps(faults)

        def write() -> None:
            with self._cache.transaction() as db:
                # A cache that was deleted meanwhile has lost the texts of these documents.
                if not documents or db.execute("SELECT 1 FROM texts LIMIT 1").fetchall():
                    db.execute("DELETE FROM related")
                    db.execute("INSERT INTO related VALUES (?, ?, ?)", row)

        self._cache.run(write)

    def text(self, fingerprint: str) -> DocumentText | None:
        query = """SELECT decision, reason, body, mentions FROM texts JOIN contents USING (id)
                   WHERE fingerprint = ? LIMIT 1"""
        for decision, reason, body, mentions in self._rows(query, fingerprint):
            return DocumentText(decision, reason, body, tuple(mentions.split()))
        return None

    def mentioning(self, keys: Collection[str]) -> set[str]:
        """Return the fingerprints of the texts that have one of these mention keys."""
        query = """SELECT fingerprint FROM json_each(?) CROSS JOIN keys ON keys.key = value
                   JOIN texts ON texts.id = keys.id"""
        return {found for (found,) in self._rows(query, json.dumps(list(keys)))}

    def containing(self, prefixes: Collection[str]) -> set[str]:
        """Return the fingerprints of the texts with a term that starts with one of the prefixes."""
        # In an index without positions, a prefix must be a single token.
        tokens = (
            one for one in prefixes if all(c.isalnum() or c in "+#" or c > "\x7f" for c in one)
        )
        if not (expression := " OR ".join(f'"{token}"*' for token in tokens if token)):
            return set()
        query = "SELECT fingerprint FROM terms JOIN texts ON id = terms.rowid WHERE terms MATCH ?"
        return {found for (found,) in self._rows(query, expression)}

    def terms_starting(self, start: str) -> set[str]:
        query = "SELECT term FROM vocabulary WHERE term >= ? AND term < ?"
        return {term for (term,) in self._rows(query, start, f"{start}\U0010ffff")}

    def update(self, changed: list[StoredFile], gone: Iterable[str]) -> None:
        """Store what these files say now, and delete all that is left of the others."""
        outdated = [*gone, *(file.path for file in changed)]

        def write() -> None:
            with self._cache.transaction() as db:
                db.execute("DELETE FROM related")
                for path in outdated:
                    _delete(db, path)
                for file in changed:
                    _insert(db, file)

        self._cache.run(write)

    def _rows(self, query: str, *values: object) -> list[Any]:
        return self._cache.run(lambda: self._cache.all(query, values))


def decode(stored: dict[str, tuple[str, str]]) -> dict[str, Reading]:
    """Return the readings that `DocumentStore.files` gave as text."""
    decoded = json.loads(f"[{','.join(reading for _, reading in stored.values())}]")
    readings = (
        Reading(tuple(map(_entry, entries)), tuple(hosts), tuple(imports), why_not_read, is_fault)
        for entries, hosts, imports, why_not_read, is_fault in decoded
    )
    return dict(zip(stored, readings, strict=True))


def _entry(values: list[Any]) -> Entry:
    for at in (6, 7, 9, 10, 11):  # the fields that JSON has turned into lists
        values[at] = tuple(values[at])
    return Entry._make(values)


def _document(values: list[Any], load_text: Callable[[str], DocumentText]) -> Document:
    for at in (8, 9, 11):  # the fields that JSON has turned into lists
        values[at] = tuple(values[at])
    return Document._make([*values, load_text])


def keys_in(text: DocumentText) -> set[str]:
    """Return the keys under which a document's mentions are found."""
    return mention_keys(" ".join(text.mentions))


def terms_in(entry: Entry, text: DocumentText) -> set[str]:
    """Return the search terms of a document."""
    return set(terms_of(f"{entry.title} {text.body}").split())


def _delete(db: Connection, path: str) -> None:
    rows = db.execute("SELECT id FROM texts WHERE path = ?", (path,)).fetchall()
    for table, column in (("texts", "id"), ("contents", "id"), ("keys", "id"), ("terms", "rowid")):
        db.executemany(f"DELETE FROM {table} WHERE {column} = ?", rows)
    db.execute("DELETE FROM files WHERE path = ?", (path,))


def _insert(db: Connection, file: StoredFile) -> None:
    db.execute("INSERT INTO files VALUES (?, ?, ?)", (*file[:2], json.dumps(file.reading)))
    for entry, text in zip(file.reading.entries, file.texts, strict=True):
        row = db.execute(
            "INSERT INTO texts VALUES (NULL, ?, ?)", (file.path, entry.fingerprint)
        ).lastrowid
        contents = row, text.decision, text.reason, " ".join(text.mentions), text.body
        db.execute("INSERT INTO contents VALUES (?, ?, ?, ?, ?)", contents)
        db.executemany("INSERT INTO keys VALUES (?, ?)", ((key, row) for key in keys_in(text)))
        db.execute(
            "INSERT INTO terms (rowid, words) VALUES (?, ?)", (row, " ".join(terms_in(entry, text)))
        )
