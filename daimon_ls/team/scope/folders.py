"""Lists the team's folders without looking at every project of a large clone.

In a clone, only git changes a teammate's folder. So while git has done nothing there, the folders
of other projects need no second look, except for their ledgers.
"""

import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from daimon_ls.model.errors import Problem
from daimon_ls.model.keys import digest
from daimon_ls.settings import Settings
from daimon_ls.store import layout
from daimon_ls.store.layout import Folder
from daimon_ls.system import files, git
from daimon_ls.system.state_files import StateFile, strings
from daimon_ls.team.scope import clones

_LARGE_INDEX_BYTES = 200_000  # git's index has that size at about 2,000 checkpoints

Versions = dict[str, list[str] | None]  # by sidecar


class Listed(NamedTuple):
    folders: list[Folder]
    skipped: list[Folder]  # the `authors` directories that were not listed
    with_ledgers: list[Path]  # the folders in those that have a ledger


def _index_signature(sidecar: Path) -> str | None:
    """Return the signature of git's index, or None unless the sidecar is a large clone."""
    with suppress(OSError):
        if (status := os.stat(sidecar / ".git" / "index")).st_size >= _LARGE_INDEX_BYTES:
            return str(files.signature(status))
    return None


def _version_of(sidecar: Path) -> list[str] | None:
    """Return a large clone's commit and the signature of git's index, or else None.

    Our sync writes git's index before the files, and moves the branch after them.
    """
    if not (signature := _index_signature(sidecar)):
        return None
    head = clones.ref_from_files(sidecar, "HEAD") or git.query(sidecar, "rev-parse", "HEAD")
    return [head or "", signature]


def versions(settings: Settings) -> Versions:
    """Return a value that changes whenever git has changed a large clone's files."""
    return {one.name: _version_of(one) for one in layout.directories(settings.team_dir)}


def grown_between(settings: Settings, before: Versions, after: Versions) -> list[Folder] | None:
    """Return the folders that new commits added files to, or None if git may have done more."""
    if before.keys() != after.keys():
        return None
    found: list[Folder] = []
    for name in (name for name in after if before[name] != after[name]):
        clone, old, new = settings.team_dir / name, before[name], after[name]
        if not (old and new and old[0] != new[0]):
            return None
        if (grown := _added_to(clone, old[0], new[0])) is None:
            return None
        found += layout.folders_of_people(layout.authors_directories(clone, []), (), grown)
    return found


def _added_to(clone: Path, old: str, new: str) -> list[Path] | None:
    """Return the folders that two commits differ in, or None if a checkpoint went or changed."""
    listed = git.query(clone, "--git-dir=.git", "diff-tree", "-r", "-z", "--name-status", old, new)
    if listed is None:
        return None
    fields = listed.split("\0")
    changes = dict(zip((clone / path for path in fields[1::2]), fields[::2], strict=False))
    is_added = all(how == "A" for path, how in changes.items() if layout.is_checkpoint(path.name))
    return [path.parent for path in changes] if is_added else None


def for_project(
    settings: Settings, is_wanted: Callable[[Folder], bool], problems: list[Problem]
) -> Listed:
    """Return every folder, except in the projects of a large clone that are not wanted."""
    found = Listed([], [], [])
    for sidecar in layout.directories(settings.team_dir):
        directories = layout.authors_directories(sidecar, problems)
        others = [one for one in directories if one.project and not is_wanted(one)]
        if others and (with_ledgers := _folders_with_ledgers(settings, sidecar)) is not None:
            directories = [one for one in directories if one not in others]
            found.skipped.extend(others)
            found.with_ledgers.extend(with_ledgers)
        found.folders.extend(f for one in directories for f in layout.folders_in(one, problems))
    return found


def _folders_with_ledgers(settings: Settings, sidecar: Path) -> list[Path] | None:
    """Return the folders of a large clone in which git has a ledger, or None if it cannot say."""
    if not (signature := _index_signature(sidecar)):
        return None
    cache = StateFile(
        settings.cache_dir / "ledgers" / f"{digest(str(sidecar))}.json", durable=False
    )
    if (record := cache.read()).get("index") != signature:
        listed = git.query(sidecar, "--git-dir=.git", "ls-files", "-z", "--", ":(icase)*.jsonl")
        if listed is None:
            return None
        folders = {path.rpartition("/")[0] for path in listed.split("\0") if path}
        record = {"index": signature, "folders": sorted(folders)}
        with suppress(OSError):
            cache.write(record)
    return [sidecar / folder for folder in strings(record, "folders")]


def signature(settings: Settings) -> str:
    """Return a digest that changes when a checkpoint comes or goes, or a ledger is written.

    What is written into a large clone counts once it is committed.
    """
    stores = [store.path for store in layout.local_folders(settings.checkpoint_dir)]
    buckets = [bucket for store in stores for bucket in layout.directories(store)]
    small = filter(lambda one: not _index_signature(one), layout.directories(settings.team_dir))
    shared = [folder.path for one in small for folder in layout.author_folders(one, [])]
    found = [(p, layout.signatures(p, (".", *layout.LOCAL_LEDGERS))) for p in (*stores, *buckets)]
    found += [(p, layout.signatures(p, (".", *layout.PUBLISHED_LEDGERS))) for p in shared]
    return digest(ascii((found, versions(settings))))
