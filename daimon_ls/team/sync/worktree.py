"""Bringing the files of a clone to a new commit, path by path.

`git merge` would look at every file, refuse beside a stray one, and be unable to go on after a
kill. This can be run again from any point, because the branch moves only afterwards.
"""

import os
import re
import time
from collections.abc import Collection, Mapping
from contextlib import suppress
from pathlib import Path

from daimon_ls.model.printable import one_line
from daimon_ls.system import files
from daimon_ls.team.clone.repo import (
    FILE_MODE,
    Blob,
    FileChange,
    GitFailed,
    Repo,
    complaint,
    nul_separated,
)
from daimon_ls.team.scope.authors import is_ledger, owner_of

_LONGEST_NAME = 255
_FEW_FILES = 3
_IMPOSSIBLE_NAME = re.compile(
    r"not in the cache|File name too long|Invalid argument|Illegal byte sequence"
)


def is_inside(clone: Path, path: str) -> bool:
    """Tell whether a path from a commit is in the work tree, and reached through no link."""
    if any(part.lower().rstrip(". ") in ("", ".git") for part in re.split(r"[/\\]", path)):
        return False
    parent = (clone.resolve() / path).parent
    return parent.is_relative_to(clone.resolve()) and Path(os.path.realpath(parent)) == parent


def union(base: bytes, ours: bytes, theirs: bytes) -> bytes:
    """Merge two ledgers: keep the lines that either added, and drop those that either removed."""
    was, mine, other = ([*filter(None, text.split(b"\n"))] for text in (base, ours, theirs))
    removed, present = set(was) - set(mine), {*was, *other}
    lines = [line for line in other if line not in removed]
    lines += [line for line in mine if line not in present]
    return b"".join(line + b"\n" for line in lines)


def set_index(repo: Repo, entries: Mapping[str, Blob | None]) -> None:
    if entries:
        width = len(repo.empty_tree) if None in entries.values() else 0
        rows = (f"{' '.join(blob or ('0', '0' * width))}\t{path}" for path, blob in entries.items())
        repo.change("update-index", "-z", "--index-info", stdin=nul_separated(rows))


def check_out(
    repo: Repo, changes: Mapping[str, Blob | None], skip: Collection[str] = ()
) -> list[str]:
    """Write git's index and the files. Returns a notice if this system cannot name some."""
    possible = {path: blob for path, blob in changes.items() if _fits_name_limit(path)}
    set_index(repo, possible)
    wanted = [path for path, blob in possible.items() if blob and path not in skip]
    complete = len(possible) == len(changes)
    if wanted:
        # With `-u` git writes its whole index again, only to spare `git status` reading these.
        flags = "-fuz" if len(wanted) > _FEW_FILES else "-fz"
        done = repo.attempt_change("checkout-index", flags, "--stdin", stdin=nul_separated(wanted))
        if done.code != 0 and not all(map(_IMPOSSIBLE_NAME.search, done.err.splitlines() or [""])):
            raise GitFailed(f"git could not write the team's files: {complaint(done.err)}")
        complete = complete and done.code == 0
    return [] if complete else ["the remote holds a file whose name this system cannot store"]


def _fits_name_limit(path: str) -> bool:
    return len(path) < 64 or max(map(len, os.fsencode(path).split(b"/"))) <= _LONGEST_NAME


def update(repo: Repo, changes: Mapping[str, FileChange], authors: Collection[str]) -> list[str]:
    """Apply the changes to the files and return notices. The caller holds the work tree's lock."""
    root = str(repo.path)
    present = [
        p for p in changes if os.path.isfile(f"{root}/{p}") and _is_ordinary_path(repo.path, p)
    ]
    own = [
        path
        for path, (_, new) in changes.items()
        if new and new.mode == FILE_MODE and owner_of(path) in authors
        if _fits_name_limit(path) and _is_ordinary_path(repo.path, path)
    ]
    stored = repo.contents(blob.id for path in {*present, *own} for blob in changes[path] if blob)

    def versions(path: str) -> list[bytes]:
        return [stored.get(blob.id, b"") if blob else b"" for blob in changes[path]]

    mergeable = {path for path in own if is_ledger(path)}.intersection(present)
    notices = [
        _set_aside(repo, path)
        for path in present
        if path not in mergeable and _is_edited((repo.path / path).read_bytes(), *versions(path))
    ]
    for path in present:
        if changes[path].new is None:
            _remove(repo.path, path)
    # Git writes in place, and half a file in one's own directory would be committed.
    for path in own:
        old, new = versions(path)
        if path in mergeable and (current := (repo.path / path).read_bytes()) not in (old, new):
            new = union(old, current, new)
        files.write_atomic(repo.path / path, new, scratch=repo.scratch)
    return notices + check_out(repo, {path: new for path, (_, new) in changes.items()}, set(own))


def _is_ordinary_path(clone: Path, path: str) -> bool:
    target = f"{clone}/{path}"
    return is_inside(clone, path) and not os.path.islink(target) and not os.path.isdir(target)


def _is_edited(current: bytes, old: bytes, new: bytes) -> bool:
    """Tell whether a file is neither its old version nor the start of its new one."""
    current, old, new = (data.replace(b"\r\n", b"\n") for data in (current, old, new))
    return current != old and not new.startswith(current)


def keep_copy(repo: Repo, path: str, data: bytes) -> Path:
    name = f"{time.strftime('%Y%m%d-%H%M%S')}-{os.urandom(2).hex()}"
    copy = repo.scratch / "set-aside" / name / path.rpartition("/")[2]
    files.write_atomic(copy, data)
    return copy


def _set_aside(repo: Repo, path: str) -> str:
    copy = keep_copy(repo, path, (repo.path / path).read_bytes())
    return one_line(f"the team's {path} replaced your uncommitted edit, which is kept in {copy}")


def _remove(clone: Path, path: str) -> None:
    (clone / path).unlink(missing_ok=True)
    with suppress(OSError):
        for parent in Path(path).parents[:-1]:
            (clone / parent).rmdir()
