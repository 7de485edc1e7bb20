"""Removing a clone, once nothing in it would be lost."""

import sys
from collections.abc import Callable, Collection
from contextlib import ExitStack
from pathlib import Path

from daimon_ls.settings import Settings
from daimon_ls.system import files
from daimon_ls.team.clone.refs import read_refs
from daimon_ls.team.clone.repo import GitFailed, Repo
from daimon_ls.team.membership.stage import staging
from daimon_ls.team.scope import clones
from daimon_ls.team.sync.commit import uncommitted, unpushed_paths
from daimon_ls.team.sync.locks import pass_lock


def waiting(clone: Path, authors: Collection[str]) -> list[str]:
    """Return the files that the remote lacks. For a damaged clone, return its name."""
    try:
        repo = Repo(clone)
        return sorted({*unpushed_paths(repo, read_refs(repo)), *uncommitted(repo, authors)})
    except GitFailed:
        return [clone.name]


def remove(
    settings: Settings,
    clone: Path,
    authors: Collection[str],
    clear_copies: Callable[[], None],
    *,
    force: bool,
) -> list[str]:
    """Remove the clone and the copies of its notes, or return the files that are not pushed."""
    with staging(settings) as stage, ExitStack() as locks:
        locks.enter_context(pass_lock(clone))
        locks.enter_context(clones.worktree_lock(clone))
        if not force and (left := waiting(clone, authors)):
            return left
        if sys.platform == "win32":
            locks.close()  # it cannot move a directory that holds an open file
        files.move_directory(clone, stage / clone.name)  # so that nobody reads half a clone
        clear_copies()  # while the stage is there to tell the next command that this was killed
    return []
