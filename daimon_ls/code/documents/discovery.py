"""Searches a checkout for the files that may be documents, and chooses what to watch for more."""

import os
import posixpath
import re
from collections import deque
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from daimon_ls.code.documents.file_times import changed_at, size_of
from daimon_ls.code.documents.places import is_record_folder, place_of
from daimon_ls.code.text.git_dir import own_git_dir
from daimon_ls.code.text.hashes import digest
from daimon_ls.code.text.lines import is_inside, read_text, split_lines
from daimon_ls.code.text.local_git import LocalGit
from daimon_ls.code.text.patterns import folders_of
from daimon_ls.code.text.project_files import every_file
from daimon_ls.model.errors import BadInput

MOST_FILES = 10_000
MOST_WATCHED_FOLDERS = 300  # besides those that hold documents

_POINTERS = (".adr-dir", ".log4brains.yml")
_CONFIGURATION = (".gitignore", *_POINTERS)
_DOT_NAMES = (
    *(".adr", ".archgate", ".claude", ".cursor", ".decispher", ".github"),
    *(".clinerules", ".cursorrules", ".windsurfrules", *_POINTERS),
)
_LOG4BRAINS_FOLDER = re.compile(r"""^[ \t-]*adrFolder:[ \t]*["']?([^"'#\r\n]+)""", re.MULTILINE)
_SECOND = 1_000_000_000
_UNSETTLED = -1


class FolderDescription(NamedTuple):
    """What a folder holds, as far as it matters to the search for documents."""

    changed_at: int
    names: str  # a digest of its subfolders, possible documents and files of configuration
    subfolders: list[str]
    has_files: bool


def discover(root: Path, configured: Sequence[str], started: int) -> dict[str, Any]:
    """Return the state of a `Listing`. `started` is the time just before this call."""
    git_folder = str(own_git_dir(root))
    index = f"{git_folder}/index", size_of(f"{git_folder}/index")
    left_out: dict[str, str] = {}
    try:
        listed = _files_of_the_team(root)
    except BadInput as error:
        listed, index = [], ("", _UNSETTLED)  # so that the next command tries again
        left_out["This checkout"] = f"cannot be searched for documents ({error})"
    holding_files = {
        folder for one in {posixpath.dirname(p) for p in listed} for folder in folders_of(f"{one}/")
    }
    record_folders: list[str] = []
    for folder, named_by in _named_folders(root, listed, configured):
        if not folder or folder in holding_files:
            record_folders.append(folder)
        elif folder.isprintable():
            left_out[folder] = f"is named by {named_by}, but holds no file of this repository"
    files: dict[str, str] = {}
    bad_links = []
    known = set(listed)
    for path in listed:
        if not path.isprintable() or not (place := place_of(path, record_folders)):
            continue
        target = _real_path(root, path)
        if place.why_left_out:
            left_out[path] = place.why_left_out
        elif target not in known:
            bad_links.append(path)
        elif len(files) >= MOST_FILES:
            left_out[path] = f"comes after the first {MOST_FILES:,} documents"
        else:
            files[path] = "" if target == path else target

    wanted = {folder for path in (*files, *left_out, *bad_links) for folder in folders_of(path)}
    watched = [f"{root}/{path}" for path in listed if posixpath.basename(path) in _CONFIGURATION]
    watched = [*sorted(watched, key=len)[:MOST_WATCHED_FOLDERS], *_exclude_files(git_folder)]
    folders = _watched_folders(root, holding_files, wanted, record_folders, started)
    return {
        "files": files,
        "left_out": left_out,
        "bad_links": bad_links,
        "record_folders": record_folders,
        "index": index,
        "watched": {path: _settled(changed_at(path), started) for path in watched},
        # What changed while git was listing may be missing from its answer.
        "folders": {
            folder: (found.changed_at, None if found.changed_at == _UNSETTLED else found.names)
            for folder, found in folders
        },
    }


def _files_of_the_team(root: Path) -> list[str]:
    """List the files that are not personal. In a repository only git knows which are ignored."""
    if root == Path(os.path.realpath(Path.home())):
        return []
    if not os.path.lexists(root / ".git"):
        return every_file(root, _DOT_NAMES)
    listed = LocalGit(root).require("ls-files", "-z", "--cached", "--others", "--exclude-standard")
    return sorted(set(listed.split("\0")) - {""})


def describe_folder(
    root: Path, folder: str, record_folders: Collection[str], started: int
) -> FolderDescription:
    """Describe one folder, given with a final slash."""
    try:
        with os.scandir(f"{root}/{folder}") as found:
            entries = [(entry.name, entry.is_dir(follow_symlinks=False), entry) for entry in found]
    except OSError:
        entries = []
    subfolders = sorted(f"{folder}{name}/" for name, is_folder, _ in entries if is_folder)
    names = [
        f"{name} {_real_path(root, folder + name) if entry.is_symlink() else ''}"
        for name, is_folder, entry in entries
        if not is_folder and (name in _CONFIGURATION or place_of(folder + name, record_folders))
    ]
    return FolderDescription(
        _settled(changed_at(f"{root}/{folder}"), started),
        digest(os.fsencode("\0".join([*subfolders, *sorted(names)])), 12),
        subfolders,
        len(entries) > len(subfolders),
    )


def _watched_folders(
    root: Path, holding_files: set[str], wanted: set[str], record_folders: list[str], started: int
) -> Iterator[tuple[str, FolderDescription]]:
    """Yield the shallowest folders that git does not ignore, and all that lead to documents."""
    pending, budget = deque([""]), MOST_WATCHED_FOLDERS
    while pending:
        folder = pending.popleft()
        if folder not in wanted and (budget := budget - 1) < 0:
            continue
        found = describe_folder(root, folder, record_folders, started)
        is_ignored = found.has_files and folder not in holding_files
        if folder and is_ignored and folder not in wanted and not _may_get_documents(folder):
            continue
        yield folder, found
        pending += (one for one in found.subfolders if is_inside(one[:-1]))


def _may_get_documents(folder: str) -> bool:
    return posixpath.basename(folder[:-1]) in _DOT_NAMES or is_record_folder(folder)


def _settled(changed: int, started: int) -> int:
    """Return the time of a change, unless it is so recent that another could get the same time."""
    tick = _SECOND // 50 if changed % _SECOND else 2 * _SECOND
    return _UNSETTLED if started - tick < changed < started + 600 * _SECOND else changed


def _named_folders(
    root: Path, listed: list[str], configured: Sequence[str]
) -> Iterator[tuple[str, str]]:
    """Yield each folder of records that a setting or a file names, and what names it."""
    named = [("", folder, "DAIMON_LS_RECORD_FOLDERS") for folder in configured]
    for path in listed:
        base, name = posixpath.split(path)
        if name not in _POINTERS or _real_path(root, path) != path:
            continue
        if (place := place_of(posixpath.join(base, "adr/1.md"))) and place.why_left_out:
            continue
        text = read_text(root, path) or ""
        lines = [line for line in split_lines(text) if line.strip() and line.strip()[0] != "#"]
        folders = lines[:1] if name == ".adr-dir" else _LOG4BRAINS_FOLDER.findall("\n".join(lines))
        named += [(base, folder, path) for folder in folders]
    for base, folder, named_by in named:
        written = folder.strip().strip("\"'").replace("\\", "/")[:300]
        normal = posixpath.normpath(posixpath.join(base, written))
        yield "" if normal == "." else f"{normal}/", named_by


def _real_path(root: Path, path: str) -> str:
    """Return the path after following links. It is not relative if it leaves the checkout."""
    return os.path.realpath(f"{root}/{path}").removeprefix(f"{root}{os.sep}").replace(os.sep, "/")


def _exclude_files(git_folder: str) -> list[str]:
    """Return where git's other lists of ignored files usually are."""
    configuration = os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config"
    paths = [f"{git_folder}/{up}info/exclude" for up in ("", "../../")]  # or a worktree's parent
    return [*paths, f"{configuration}/git/ignore"]
