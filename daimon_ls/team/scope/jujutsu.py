"""Finds the git repository behind a Jujutsu workspace, which has no `.git` of its own."""

import os
from pathlib import Path

from daimon_ls.system import files

_PATH_BYTES = 8192


def git_dir_of(workspace: Path) -> Path | None:
    """Return the git directory that stores the workspace's commits, or None if there is none."""
    repo = workspace / ".jj" / "repo"
    try:
        if not repo.is_dir():  # a second workspace holds the path of the first one's folder
            repo = _follow(repo)
        git_dir = _follow(repo / "store" / "git_target")
        return git_dir if (git_dir / "HEAD").is_file() else None
    except (OSError, ValueError):
        return None


def _follow(pointer: Path) -> Path:
    named = os.fsdecode(files.read_bounded(pointer, _PATH_BYTES)).rstrip("\r\n")
    return (pointer.parent / named).resolve()
