"""Finds out whether the index is out of date, and brings it up to date."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from daimon_ls.index import changes, queries
from daimon_ls.index.changes import Wanted
from daimon_ls.index.schema import Index
from daimon_ls.model.errors import Problem
from daimon_ls.model.notes import Progress

_SCRUB_COST = 1_000  # in files; a scrub rewrites the whole index


def version(index: Index, oldest: float) -> tuple[int, int]:
    """Return a value that changes with the index, and when a checkpoint gets too old."""
    index.follow_replacement()
    return index.meta("generation"), queries.files_before(index, oldest)


def problems(index: Index) -> list[Problem]:
    return queries.problems(index)


def ask_for_scrub(index: Index) -> None:
    """Make the next refresh rewrite the index, so that no deleted text lingers in it."""
    with index.transaction() as db:
        db.execute("UPDATE meta SET value = 1 WHERE name = 'unscrubbed'")


@contextmanager
def keeping_indexed(index: Index, path: Path) -> Iterator[None]:
    """Take the file to hold the same notes afterwards, which spares reading its whole folder."""
    before = changes.file_signature(path)
    yield
    folder = "(SELECT id FROM folders WHERE path = ?)"
    update = (
        f"UPDATE files SET signature = ? WHERE signature = ? AND name = ? AND folder = {folder}"
    )
    values = changes.file_signature(path), before, os.fsencode(path.name), os.fsencode(path.parent)
    index.run(lambda: index.all(update, values))


def last_whole(index: Index) -> str | None:
    """Return the mark of the last refresh of every folder, or None if there has been none.

    It is empty while deleted text lingers, which only another such refresh removes.
    """
    index.follow_replacement()
    found = index.all("SELECT value FROM meta WHERE name = 'whole'")
    return ("" if index.meta("unscrubbed") else found[0][0]) if found else None


def mark_whole(index: Index, mark: str) -> None:
    def write() -> None:
        with index.transaction() as db:
            db.execute("INSERT OR REPLACE INTO meta VALUES ('whole', ?)", (mark,))

    index.run(write)


def backlog(index: Index, wanted: Wanted) -> int:
    """Estimate the work of a refresh, as a number of files. Return 0 if there is none."""
    index.follow_replacement()
    found = changes.find(index, wanted)
    applied = {key for (key,) in index.all("SELECT key FROM forgotten")}
    is_to_scrub = index.meta("unscrubbed") and not wanted.is_partial
    rewrites = applied != wanted.forgotten or is_to_scrub or found.vanished
    indexed = index.all("SELECT total(size) FROM folders")[0][0] if rewrites else 0
    return found.files_to_read + bool(found.listings or rewrites) + min(int(indexed), _SCRUB_COST)


def refresh(index: Index, wanted: Wanted, team_dir: Path, progress: Progress | None = None) -> None:
    """Bring the index up to date."""

    def attempt() -> None:
        if backlog(index, wanted):
            from daimon_ls.index.ingest import update

            update.apply(index, wanted, team_dir, progress or (lambda done, total: None))

    index.run(attempt)
