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


def _version_of(sidecar: Path) -> str | None:
    """Return a value that changes whenever git has changed a large clone's files, or else None.

    Our sync writes git's index before the files, and moves the branch after them.
    """
    if not (signature := _index_signature(sidecar)):
        return None
    head = clones.ref_from_files(sidecar, "HEAD") or git.query(sidecar, "rev-parse", "HEAD")
    return f"{signature} {head}"


def version_of_large_clones(settings: Settings) -> str:
    return ascii([(one.name, _version_of(one)) for one in layout.directories(settings.team_dir)])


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
    return digest(ascii(found) + version_of_large_clones(settings))
