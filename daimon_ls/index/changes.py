"""Finds what differs between the folders on disk and the index."""

import os
import time
import zlib
from pathlib import Path
from typing import NamedTuple

from daimon_ls.index.schema import Index
from daimon_ls.store import layout
from daimon_ls.store.layout import Folder
from daimon_ls.system import files

# Git and daimon replace files, which changes the directory's time. An edit in place does not, so
# every refresh also looks at each file of the most recently changed folders, up to this many.
_SWEPT_FILES = 600
# A directory can change again within one tick of its clock, so a fresh time proves nothing.
_SETTLE_NS = 2_000_000_000
_MASK = 2**62 - 1


class Wanted(NamedTuple):
    """What the index should hold."""

    folders: list[Folder]
    forgotten: frozenset[str]
    is_partial: bool = False  # there are more folders, which are left as they are
    thorough: bool = False  # look at every file, to find edits made in place


class _Known(NamedTuple):
    id: int
    signature: int | None
    fingerprint: int | None
    size: int


class Listing:
    """A folder whose files must be read, or whose signature must be recorded."""

    def __init__(self, folder: Folder, signature: int | None, files: dict[str, int]) -> None:
        self.folder, self.signature = folder, signature
        self.files = files  # the signature of each checkpoint
        self.new: list[str] = []
        self.rebuild = False  # a file was changed or removed, so the folder is read again

    @property
    def fingerprint(self) -> int:
        return sum(self.files.values()) & _MASK


class Changes(NamedTuple):
    listings: list[Listing]
    vanished: list[int]

    @property
    def files_to_read(self) -> int:
        return sum(len(each.files if each.rebuild else each.new) for each in self.listings)


def _modified(folder: Folder) -> int:
    try:
        status = os.stat(folder.path)
    except OSError:
        return 0
    return max(status.st_mtime_ns, status.st_ctime_ns)


def list_files(folder: Folder) -> dict[str, int]:
    """Return the signature of each checkpoint in the folder, by its name."""
    signatures = {}
    try:
        with os.scandir(folder.path) as entries:
            for entry in entries:
                if layout.is_checkpoint(entry.name) and entry.name not in folder.skipped:
                    signatures[entry.name] = file_signature(entry)
    except OSError:
        return {}
    return signatures


def file_signature(entry: os.DirEntry[str] | Path) -> int:
    try:
        status = entry.stat(follow_symlinks=False)
    except OSError:
        return 0
    name = zlib.crc32(os.fsencode(entry.name))
    return hash((name, *files.signature(status))) & _MASK


def find(index: Index, wanted: Wanted) -> Changes:
    folders, select = wanted.folders, "SELECT path, id, signature, fingerprint, size FROM folders"
    rows = (
        index.for_paths(select, (f.path for f in folders))
        if wanted.is_partial
        else index.all(select)
    )
    known = {os.fsdecode(path): _Known(*rest) for path, *rest in rows}
    troubled = {f for (f,) in index.all("SELECT folder FROM files WHERE problem IS NOT NULL")}
    dated = sorted(((_modified(f), f) for f in folders), key=lambda pair: pair[0], reverse=True)
    listings, swept = [], 0
    for modified, folder in dated:
        before = known.pop(str(folder.path), None)
        swept += before.size if before else 0
        sweep = wanted.thorough or swept <= _SWEPT_FILES or (before and before.id in troubled)
        if before and before.signature == modified and not (sweep or folder.skipped):
            continue
        if listing := _compare(index, folder, modified, before):
            listings.append(listing)
    return Changes(listings, [gone.id for gone in known.values()])


def _compare(index: Index, folder: Folder, modified: int, before: _Known | None) -> Listing | None:
    signature = modified if abs(time.time_ns() - modified) > _SETTLE_NS else None
    listing = Listing(folder, signature, list_files(folder))
    if before is None:
        listing.new = list(listing.files)
    elif before.fingerprint != listing.fingerprint:
        rows = index.all("SELECT name, signature FROM files WHERE folder = ?", (before.id,))
        indexed = {os.fsdecode(name): signature for name, signature in rows}
        listing.new = [name for name in listing.files if name not in indexed]
        listing.rebuild = not indexed.items() <= listing.files.items()
    elif before.signature == signature:
        return None
    return listing
