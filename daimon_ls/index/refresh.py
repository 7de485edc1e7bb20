"""Finds out whether the index is out of date, and brings it up to date."""

from pathlib import Path

from daimon_ls.index import changes, queries
from daimon_ls.index.schema import Index
from daimon_ls.model.errors import Problem
from daimon_ls.model.notes import Progress
from daimon_ls.store.layout import Folder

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


def backlog(
    index: Index, folders: list[Folder], forgotten: frozenset[str], *, thorough: bool = False
) -> int:
    """Estimate the work of a refresh, as a number of files. Return 0 if there is none."""
    index.follow_replacement()
    found = changes.find(index, folders, thorough=thorough)
    applied = {key for (key,) in index.all("SELECT key FROM forgotten")}
    rewrites = applied != forgotten or index.meta("unscrubbed") or found.vanished
    indexed = index.all("SELECT total(size) FROM folders")[0][0] if rewrites else 0
    return found.files_to_read + bool(found.listings or rewrites) + min(int(indexed), _SCRUB_COST)


def refresh(
    index: Index,
    folders: list[Folder],
    forgotten: frozenset[str],
    team_dir: Path,
    *,
    thorough: bool = False,
    progress: Progress | None = None,
) -> None:
    """Bring the index up to date. `thorough` checks every file, to find edits made in place."""

    def attempt() -> None:
        if not backlog(index, folders, forgotten, thorough=thorough):
            return
        from daimon_ls.index.ingest import update

        report = progress or (lambda done, total: None)
        update.apply(index, folders, forgotten, team_dir, thorough=thorough, progress=report)

    index.run(attempt)
