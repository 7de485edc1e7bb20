"""Deciding whether the index needs work, and recovering when the work fails."""

import sqlite3
from collections.abc import Callable
from pathlib import Path

from daimon_ls.index import changes
from daimon_ls.index.database import Index, is_damage, is_unwritable
from daimon_ls.model.errors import IndexDamaged
from daimon_ls.store.layout import Folder

Progress = Callable[[int, int], None]
_SCRUB_COST = 1_000  # in files; a scrub rewrites the whole index


def backlog(
    index: Index, folders: list[Folder], forgotten: frozenset[str], *, thorough: bool = False
) -> int:
    """Roughly how many files' worth of work a refresh has. Zero when there is none."""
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
    """`thorough` looks at every file, for edits made in place."""

    def attempt() -> None:
        if not backlog(index, folders, forgotten, thorough=thorough):
            return
        from daimon_ls.index import update  # most commands find nothing to do

        report = progress or (lambda done, total: None)
        update.apply(index, folders, forgotten, team_dir, thorough=thorough, progress=report)

    for _ in range(2):
        try:
            return attempt()
        except IndexDamaged:
            continue
        except (OSError, sqlite3.DatabaseError) as error:
            if isinstance(error, TimeoutError):
                index.move_to_memory()
            elif is_unwritable(error):
                index.discard()  # what cannot be kept current may come to hold forgotten text
                index.move_to_memory()
            elif is_damage(error):
                index.discard()
            else:
                raise
    return attempt()
