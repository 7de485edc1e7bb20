"""An index for CI jobs: it has no words for search, and can go from one job to the next."""

import os
from collections.abc import Container
from pathlib import Path

from daimon_ls.index import changes
from daimon_ls.index.schema import NO_SEARCH, Index
from daimon_ls.store.layout import Folder


def leave_out_search(index: Index) -> None:
    """Make a new index skip the words of notes. All else is found as before."""
    with index.transaction() as db:
        db.execute("INSERT OR REPLACE INTO meta VALUES (?, 1)", (NO_SEARCH,))


def as_one_file(index: Index) -> Path:
    """Move the index's log into its file, and return that file."""
    index.connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    return index.path


def accept_copies(index: Index, changed: Container[Path]) -> None:
    """Take each file to hold what was indexed under its path, unless it is in `changed`.

    A fresh checkout gives every file new times, which would make a refresh read them all again.
    """
    with index.transaction() as db:
        for number, path in db.execute("SELECT id, path FROM folders").fetchall():
            folder = Path(os.fsdecode(path))
            same = [
                (signature, number, os.fsencode(name))
                for name, signature in changes.list_files(Folder(folder)).items()
                if folder / name not in changed
            ]
            db.execute("UPDATE files SET signature = -1 WHERE folder = ?", (number,))
            db.executemany("UPDATE files SET signature = ? WHERE folder = ? AND name = ?", same)
        db.execute("UPDATE folders SET signature = NULL, fingerprint = NULL")
