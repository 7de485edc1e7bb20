"""Where things are under the checkpoint and team directories. Links are never followed."""

import errno
import os
from collections import defaultdict
from collections.abc import Container, Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from daimon_ls.model.errors import Problem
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


def authors_directories(sidecar: Path, problems: list[Problem]) -> list[Folder]:
    """Return the `authors` directory of each project in a sidecar, and that of the flat layout."""
    found = []
    pending: list[tuple[Path, tuple[str, ...] | None]] = [(sidecar, None)]
    while pending:
        directory, segments = pending.pop()
        for name in _subdirectories(directory, problems):
            child = directory / name
            if name == AUTHORS and segments != ():
                found.append(Folder(child, sidecar.name, "/".join(segments) if segments else None))
            elif segments is None and name == PROJECTS:
                pending.append((child, ()))
            elif segments is not None and name != AUTHORS:
                pending.append((child, (*segments, name)))
    return found


def folders_in(authors: Folder, problems: list[Problem]) -> list[Folder]:
    """Return the folder of each author in an `authors` directory."""
    return [_child(authors, name) for name in _subdirectories(authors.path, problems)]


def _child(authors: Folder, name: str) -> Folder:
    return Folder(authors.path / name, authors.sidecar, authors.project, name)


def folders_of_people(
    directories: list[Folder], keys: Container[str], also: Iterable[Path] = ()
) -> list[Folder]:
    """Return the folders in those `authors` directories whose `person_key` is one of the keys.

    It is quick even among tens of thousands. `also` names more folders to return.
    """
    names: dict[Folder, list[str]] = {}
    for directory in directories:
        with suppress(OSError):
            names[directory] = os.listdir(directory.path)
    wanted = {name for name in set[str]().union(*names.values()) if person_key(name) in keys}
    more: defaultdict[Path, set[str]] = defaultdict(set)
    for path in also:
        more[path.parent].add(path.name)
    found = (
        _child(directory, name)
        for directory, present in names.items()
        for name in sorted((wanted | more[directory.path]).intersection(present))
        if not name.startswith(".")
    )
    return [f for f in found if os.path.isdir(f.path) and not os.path.islink(f.path)]


def author_folders(sidecar: Path, problems: list[Problem]) -> list[Folder]:
    """Return every author's folder in one clone or in the mirror, in both layouts."""
    return [f for one in authors_directories(sidecar, problems) for f in folders_in(one, problems)]


def folders_named(sidecars: Iterable[Path], authors: Iterable[str]) -> list[Folder]:
    """Return the folders that have one of those names, in any spelling and in any project."""
    found = [one for sidecar in sidecars for one in authors_directories(sidecar, [])]
    return folders_of_people(found, set(map(person_key, authors)))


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
