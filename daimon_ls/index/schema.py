"""The index's tables. It is only a cache: when they change, it is thrown away."""

import os
import unicodedata
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from daimon_ls.model.printable import encodable
from daimon_ls.model.times import DAY
from daimon_ls.system.sqlite import Cache, Connection

VERBATIM, BY_AGENT, REDACTED = 1, 2, 4  # with REDACTED the second key is of the text as stored
NEVER_LAPSES, TYPED = 1, 2  # values of `permanence`; a typed note never lapses either
NO_SEARCH = "no search"  # a row of `meta` in an index that leaves out the words of notes
_MOST_VALUES = 900  # in one statement, for an old SQLite
_RULES = 9  # raise when redaction, keys, terms or mention keys change what a checkpoint becomes
# `typed` repeats `search` for the notes that people typed, so that they are found at any age.
# A column that is joined to an id needs a type, or SQLite will not use its index.
_SCHEMA = """
CREATE TABLE meta (name TEXT PRIMARY KEY, value) WITHOUT ROWID;
CREATE TABLE forgotten (key TEXT PRIMARY KEY) WITHOUT ROWID;
CREATE TABLE folders (id INTEGER PRIMARY KEY, path BLOB UNIQUE, signature, fingerprint, size);
CREATE TABLE sources (
  id INTEGER PRIMARY KEY, folder INT, author, deferred, bucket, checkout_name, origin, clone, place,
  newest, newest_us INT, updated, stated);
CREATE INDEX sources_by_folder ON sources (folder);
CREATE TABLE follows (newest_us INT, source INT, PRIMARY KEY (newest_us, source)) WITHOUT ROWID;
CREATE TABLE files (
  id INTEGER PRIMARY KEY, folder INT, name BLOB, signature, source INT, created, ordinal, session,
  problem, full_kinds);
CREATE UNIQUE INDEX files_by_name ON files (folder, name);
CREATE INDEX files_by_date ON files (source, ordinal, created);
CREATE INDEX files_by_age ON files (created);
CREATE INDEX files_full ON files (source) WHERE full_kinds;
CREATE INDEX files_with_problems ON files (folder) WHERE problem IS NOT NULL;
CREATE TABLE notes (
  id INTEGER PRIMARY KEY, source INT, file INT, item_id, kind, first_seen, permanence, position,
  content_file INT, stated, keys, side_keys, flags, importance, text, because, quote, stated_by,
  role, about, versions);
CREATE UNIQUE INDEX notes_by_id ON notes (source, item_id);
CREATE INDEX notes_by_file ON notes (file);
CREATE INDEX notes_lasting ON notes (source, permanence) WHERE permanence;
CREATE TABLE pins (
  note INT, via, stated, held, body, PRIMARY KEY (note, via)) WITHOUT ROWID;
CREATE TABLE scopes (
  kind, key, note INT, detail, PRIMARY KEY (kind, key, note, detail)) WITHOUT ROWID;
CREATE TABLE links (
  note INT, type, target, whose, stated, PRIMARY KEY (note, type, target, whose)) WITHOUT ROWID;
CREATE INDEX links_by_target ON links (target);
CREATE TABLE mentions (key, note INT, PRIMARY KEY (key, note)) WITHOUT ROWID;
CREATE TABLE works (file INTEGER PRIMARY KEY, body);
CREATE TABLE worked (key, file INT, PRIMARY KEY (key, file)) WITHOUT ROWID;
CREATE INDEX worked_by_file ON worked (file);
CREATE TABLE origins (note INTEGER PRIMARY KEY, stated, file INT, names);
CREATE INDEX origins_by_file ON origins (file);
CREATE TABLE words (word TEXT PRIMARY KEY) WITHOUT ROWID;
CREATE TABLE vectors (text_key TEXT PRIMARY KEY, model, vector);
CREATE VIRTUAL TABLE search USING fts5 (
  terms, content='', detail=none, columnsize=0, tokenize="ascii tokenchars '+#'");
CREATE VIRTUAL TABLE typed USING fts5 (
  terms, content='', detail=none, columnsize=0, tokenize="ascii tokenchars '+#'");
CREATE VIRTUAL TABLE search_terms USING fts5vocab (search, row);
INSERT INTO meta VALUES ('generation', abs(random() / 2)), ('unscrubbed', 0);
"""


# A note's id starts with its day, counted backwards, and the full-text table returns ids in
# order. So the newest matches come first, and a very common word costs no more than a rare one.
_DAY_SHIFT = 24
_LAST_DAY = 2**16


def ids_of_day(moment: float) -> range:
    first = max(0, _LAST_DAY - int(moment // DAY)) << _DAY_SHIFT
    return range(first, first + (1 << _DAY_SHIFT))


def has_search(db: Connection) -> bool:
    return not db.execute("SELECT 1 FROM meta WHERE name = ?", (NO_SEARCH,)).fetchall()


class Index(Cache):
    def __init__(self, directory: Path, name: str) -> None:
        # Terms depend on Unicode's tables, so each Python's version of them has its own file.
        path = directory / f"{name}-{unicodedata.unidata_version}.sqlite"
        super().__init__(path, _SCHEMA, version=str(_RULES))
        self._family = f"{name}-*.sqlite"

    def discard_siblings(self) -> None:
        """Delete the indexes of other Python versions, which could keep forgotten text."""
        for sibling in set(self.path.parent.glob(self._family)) - {self.path}:
            Cache(sibling, "", "").discard()

    def has_trigger_in(self, text: str) -> bool | None:
        """Tell whether the text holds any note's trigger. Return None if no note has one."""
        query = "SELECT max(instr(?, key)) FROM scopes WHERE kind = 'when'"
        position = self.all(query, (encodable(text),))[0][0]
        return None if position is None else position > 0

    def for_paths(self, select: str, paths: Iterable[Path | str]) -> list[Any]:
        """Return the rows of a query on `folders`, for only the folders with those paths."""
        wanted, found = list(map(os.fsencode, paths)), []
        for start in range(0, len(wanted), _MOST_VALUES):
            some = wanted[start : start + _MOST_VALUES]
            found += self.all(f"{select} WHERE path IN ({','.join('?' * len(some))})", some)
        return found

    def meta(self, name: str) -> int:
        return int(self.all("SELECT value FROM meta WHERE name = ?", (name,))[0][0])
