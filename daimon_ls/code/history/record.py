"""Records the files in progress for a new checkpoint, as paths and hashes but never source text."""

import os
import time
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from daimon_ls.code.catalog.file_names import FileNames, is_prose, is_source
from daimon_ls.code.catalog.indexed import indexed_text
from daimon_ls.code.text import project_files
from daimon_ls.code.text.hashes import uses
from daimon_ls.code.text.local_git import LocalGit
from daimon_ls.model.formats import work
from daimon_ls.model.formats.work import MOST_CHANGED, SITTING
from daimon_ls.model.notes import Json
from daimon_ls.model.redaction import redact
from daimon_ls.model.times import DAY

_TIMEOUT_SECONDS = 3
_MOST_COMMITS = 30
_LONGEST_PATH = 300


class Recorded(NamedTuple):
    record: Json
    names: set[str]  # the requested names that occur in the recorded files


def record_work(
    root: Path,
    previous: float,
    pinned: Collection[str],
    names: Collection[str],
    unsaved: Collection[str] = (),
) -> Recorded | None:
    """Return a record of the files in progress, or None if git has no commit here.

    `previous` is the date of the author's last checkpoint.
    """
    git = LocalGit(root, _TIMEOUT_SECONDS)
    status = git.status()
    if status.commit is None:
        return None
    changed = {path for change in status.changes for path in change[:2] if path}
    uncommitted = {*changed, *status.untracked, *unsaved}
    committed = _recently_committed(git, previous, is_idle=not uncommitted)
    recent = sorted(uncommitted, key=lambda path: -_modified_time(root, path))
    paths = [p for p in dict.fromkeys([*recent, *committed]) if project_files.is_own(p)]
    if len(paths) > MOST_CHANGED:
        paths = [path for path in paths if path in pinned]
    paths.sort(key=lambda path: (path not in pinned, not is_source(path)))
    paths = _not_ignored(git, paths[: work.MOST_FILES])
    untracked = {*status.untracked, *(path for path in unsaved if not (root / path).exists())}
    files = [_entry(path, path in uncommitted, path in untracked) for path in paths]
    record = {"v": work.VERSION, "head_commit": status.commit, "files": files}
    return Recorded(record, _names_found_in(root, paths, names))


def _recently_committed(git: LocalGit, previous: float, *, is_idle: bool) -> list[str]:
    """Return the paths that the user committed since their `previous` checkpoint, newest first.

    If that is over a week old, look back one day. With no new work at all, consecutive notes share
    the last commit before the first of them.
    """
    now = time.time()
    since = previous if now - 7 * DAY < previous else now - DAY
    author = git.config.get("user.email")
    options = (f"<{author}>", "-F") if author else (git.config.get("user.name", ""), "-F")
    log = git.ask(
        *("log", f"-{_MOST_COMMITS}", "--no-merges", "--no-renames", "--name-only", "-z"),
        *(f"--since=@{int(min(since, now - SITTING))}", "--author", *options),
        *("--format=%x01%at", "HEAD", "--"),
    )
    listed = (entry.replace("\0\n", "\0").split("\0") for entry in log.split("\x01")[1:])
    commits = [
        (int(at), paths) for at, *paths in listed if at.isdigit() and len(paths) <= MOST_CHANGED
    ]
    new = [paths for written, paths in commits if written >= int(since)]
    if is_idle and not new:
        new = [paths for _, paths in commits[:1]]
    return [path for paths in new for path in paths if path]


def _modified_time(root: Path, path: str) -> float:
    with suppress(OSError):
        return os.lstat(f"{root}/{path}").st_mtime
    return 0.0


def _not_ignored(git: LocalGit, paths: list[str]) -> list[str]:
    """Drop ignored files, which git still lists if they were added by force."""
    options = "-z", "--cached", "--ignored", "--exclude-standard"
    ignored = git.ask("ls-files", *options, "--", *paths).split("\0") if paths else []
    return [path for path in paths if path not in ignored]


def _entry(path: str, is_uncommitted: bool, is_untracked: bool) -> Json:
    """Return a file's entry in the record. A path that may be private is stored as a hash."""
    is_hidden = is_untracked or len(path) > _LONGEST_PATH or redact(path) != path
    named: Json = {"path_hash": work.path_hash(path)} if is_hidden else {"path": path}
    return named | ({"uncommitted": True} if is_uncommitted else {})


def _names_found_in(root: Path, paths: list[str], names: Collection[str]) -> set[str]:
    """Return those of the names that are one of the files, or are used in one."""
    present = FileNames(path for path in paths if (root / path).exists())
    found = set(filter(present.ending_with, names))
    for path in present.paths:
        wanted = [name for name in names if name not in found and "." not in name]
        if wanted and not is_prose(path) and (text := indexed_text(root, path)):
            found.update(name for name in wanted if uses(text, name))
    return found
