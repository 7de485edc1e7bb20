"""Where git keeps a checkout's own state, found without starting git."""

import os
from pathlib import Path


def _named_in(file: Path, prefix: str = "") -> str:
    """Return the name that one of git's small files holds, or "" if it cannot be read."""
    try:
        return os.fsdecode(file.read_bytes()).removeprefix(prefix).strip()
    except OSError:
        return ""


def own_git_dir(root: Path) -> Path:
    """Return the folder that holds this worktree's HEAD and index."""
    return root / (_named_in(root / ".git", "gitdir:") or ".git")


def head_files(root: Path) -> list[Path]:
    """Return files of which one changes with each commit, checkout, pull and merge."""
    own = own_git_dir(root)
    common = own / _named_in(own / "commondir")
    branch = _named_in(own / "HEAD", "ref:")
    return [
        *(own / name for name in ("HEAD", "MERGE_HEAD", "reftable/tables.list")),
        *(common / name for name in (branch or "HEAD", "packed-refs", "reftable/tables.list")),
    ]
