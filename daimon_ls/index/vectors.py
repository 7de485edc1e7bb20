"""Stored vectors. Each is filed under the keys of the text and reason that it was made from."""

from collections.abc import Iterable

from daimon_ls.index.queries import Row
from daimon_ls.index.schema import Index
from daimon_ls.system.sqlite import Connection

_KEY = 16  # digits
_TEXT_KEY = f"substr(keys, 1, {_KEY}) || iif(because NOT NULL, substr(side_keys, 1, {_KEY}), '')"


def key_of(row: Row) -> str:
    return row.value_key + (row.side_keys[:_KEY] if row.because and row.side_keys else "")


def stored(index: Index, model: str) -> dict[str, bytes]:
    return dict(index.all("SELECT text_key, vector FROM vectors WHERE model = ?", (model,)))


def stored_keys(index: Index, model: str) -> set[str]:
    return {key for (key,) in index.all("SELECT text_key FROM vectors WHERE model = ?", (model,))}


def add(
    index: Index, model: str, vectors: Iterable[tuple[str, bytes]], forgotten: frozenset[str]
) -> bool:
    """Store the vectors. Return False instead if they could hold a text forgotten meanwhile."""
    with index.transaction() as db:
        if not forgotten.issuperset(key for (key,) in db.execute("SELECT key FROM forgotten")):
            return False
        rows = ((text_key, model, vector) for text_key, vector in vectors)
        db.executemany("INSERT OR REPLACE INTO vectors VALUES (?, ?, ?)", rows)
    return True


def drop_orphans(db: Connection) -> None:
    """Delete the vectors whose text is gone, since a vector gives away much of its text."""
    held = f"SELECT {_TEXT_KEY} FROM notes WHERE text NOT NULL"
    db.execute(f"DELETE FROM vectors WHERE text_key NOT IN ({held})")


def clear(index: Index) -> None:
    with index.transaction() as db:
        db.execute("DELETE FROM vectors")
