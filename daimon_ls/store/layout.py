"""Where things are under the checkpoint and team directories. Links are never followed."""

import errno
import os
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from daimon_ls.model.errors import Problem
from daimon_ls.model.keys import digest
from daimon_ls.model.path_names import AUTHORS, is_pointer
from daimon_ls.model.people import person_key
from daimon_ls.system import files

MIRROR = "local"
STAGING = ".joining"  # in the team directory, while a clone is being made or removed
PROJECTS = "projects"
TOMBSTONES = "tombstones.jsonl"
QUARANTINES = "quarantines.jsonl"
RESOLUTIONS = "resolutions.jsonl"
CONFIRMATIONS = "confirmations.jsonl"
NAMES = "names.jsonl"
PUBLISHED_LEDGERS = (TOMBSTONES, QUARANTINES, RESOLUTIONS, CONFIRMATIONS, NAMES)
EVENTS = "events.jsonl"
TRUST = "trust.jsonl"
LOCAL_LEDGERS = (EVENTS, TRUST, CONFIRMATIONS)
POINTER_LOCK = ".pointer.lock"
LINK_CAUSE = "is a symbolic link, which is never followed"


class Folder(NamedTuple):
    """A directory of checkpoints: the local store, or one author's in a sidecar or the mirror."""

    path: Path
    sidecar: str | None = None  # the name under the team directory; None for the local store
    project: str | None = None  # None in the flat layout
    author: str | None = None  # the slug
    private: bool = False
    skipped: frozenset[str] = frozenset()  # the names of files that are not to be indexed

    @property
    def is_local(self) -> bool:
        return self.sidecar is None

    @property
    def in_clone(self) -> bool:
        return self.sidecar not in (None, MIRROR)


def private_store(checkpoint_dir: Path) -> Path:
    """Return the folder of private notes: beside the checkpoints, where daimon never looks."""
    return Path(f"{checkpoint_dir}-private")


def local_folders(checkpoint_dir: Path) -> list[Folder]:
    return [Folder(checkpoint_dir), Folder(private_store(checkpoint_dir), private=True)]


def _entries(directory: Path | str, problems: list[Problem]) -> list[os.DirEntry[str]]:
    try:
        with os.scandir(directory) as found:
            return sorted(found, key=lambda entry: entry.name)
    except (FileNotFoundError, NotADirectoryError):
        return []
    except OSError as error:
        problems.append(Problem(str(directory), str(error.strerror)))
        return []


def _subdirectories(directory: Path, problems: list[Problem]) -> list[str]:
    names = []
    for entry in _entries(directory, problems):
        if entry.name.startswith("."):
            continue
        if entry.is_symlink():
            problems.append(Problem(entry.path, LINK_CAUSE))
        elif entry.is_dir():
            names.append(entry.name)
    return names


def directories(parent: Path) -> list[Path]:
    """Return the visible subdirectories, such as the sidecars of a team directory."""
    found = _entries(parent, [])
    return [Path(entry.path) for entry in found if entry.is_dir() and entry.name[0] != "."]


def author_folders(sidecar: Path, problems: list[Problem]) -> list[Folder]:
    """Return every author's folder in one clone or in the mirror, in both layouts."""
    folders = []
    pending: list[tuple[Path, tuple[str, ...] | None]] = [(sidecar, None)]
    while pending:
        directory, segments = pending.pop()
        for name in _subdirectories(directory, problems):
            child = directory / name
            if name == AUTHORS and segments != ():
                project = "/".join(segments) if segments else None
                authors = _subdirectories(child, problems)
                folders += [Folder(child / slug, sidecar.name, project, slug) for slug in authors]
            elif segments is None and name == PROJECTS:
                pending.append((child, ()))
            elif segments is not None and name != AUTHORS:
                pending.append((child, (*segments, name)))
    return folders


def team_folders(team_dir: Path, problems: list[Problem]) -> list[Folder]:
    return [f for sidecar in directories(team_dir) for f in author_folders(sidecar, problems)]


def author_folder(sidecar: Path, project: str | None, author: str) -> Folder:
    """Return the folder that an author writes to. Raise OSError if a link leads there."""
    segments = [PROJECTS, *project.split("/")] if project else []
    # Two spellings would be one directory on a disk that ignores case, and two to git.
    existing = _subdirectories(sidecar.joinpath(*segments, AUTHORS), [])
    if author not in existing:
        author = next((name for name in existing if person_key(name) == person_key(author)), author)
    path = sidecar
    for segment in (*segments, AUTHORS, author):
        path = path / segment
        if path.is_symlink():
            raise OSError(errno.ELOOP, LINK_CAUSE, str(path))
    return Folder(path, sidecar.name, project, author)


def is_checkpoint(name: str) -> bool:
    """Tell whether a file name is a checkpoint's, and not a pointer or macOS's `._` file."""
    return name[-5:].lower() == ".json" and not name.startswith("._") and not is_pointer(name)


def checkpoint_files(folder: Path) -> list[Path]:
    return [Path(entry.path) for entry in _entries(folder, []) if is_checkpoint(entry.name)]


def pointer_files(directory: Path) -> list[Path]:
    return [Path(entry.path) for entry in _entries(directory, []) if is_pointer(entry.name)]


def scratch_dir(sidecar: Path) -> Path:
    """Return a folder for temporary files and locks, where daimon will not commit them."""
    git_dir = sidecar / ".git"
    return git_dir / "daimon-ls" if git_dir.is_dir() else sidecar / ".daimon-ls"


def signatures(directory: Path, names: Iterable[str]) -> tuple[object, ...]:
    """Return the name and signature of each of those files that exists."""
    found = []
    for name in names:
        try:
            found.append((name, *files.signature(os.lstat(f"{directory}{os.sep}{name}"))))
        except (FileNotFoundError, NotADirectoryError):
            continue
        except OSError:
            found.append((name, 0, 0, 0, 0))  # reading it will name the cause
    return tuple(found)


def signature(checkpoint_dir: Path, team_dir: Path) -> str:
    """Return a digest that changes when a checkpoint comes or goes, or a ledger is written."""
    stores = [store.path for store in local_folders(checkpoint_dir)]
    buckets = [bucket for store in stores for bucket in directories(store)]
    shared = [folder.path for folder in team_folders(team_dir, [])]
    found = [(path, signatures(path, (".", *LOCAL_LEDGERS))) for path in (*stores, *buckets)]
    found += [(path, signatures(path, (".", *PUBLISHED_LEDGERS))) for path in shared]
    return digest(ascii(found))
