"""The index of one project's code: its files, their definitions, and what notes refer to."""

import os
import threading
import time
from collections.abc import Callable, Collection
from pathlib import Path
from typing import Any

from daimon_ls.code.catalog.buffers import Sources
from daimon_ls.code.catalog.names import Names
from daimon_ls.code.catalog.pin_spots import PinSpots
from daimon_ls.code.catalog.scan import scan
from daimon_ls.code.catalog.store import Catalog
from daimon_ls.code.history.history import HistoryCache
from daimon_ls.code.mentions.choose import Linker, SearchKeys
from daimon_ls.code.mentions.resolve import CodeLink
from daimon_ls.code.syntax.outline import Outline
from daimon_ls.code.text.lines import read_text
from daimon_ls.code.text.local_git import LocalGit
from daimon_ls.code.text.locations import Spot
from daimon_ls.code.text.project_files import every_file
from daimon_ls.model.notes import DocumentPart, Json, Progress

_RECHECK_SECONDS = 0.02  # within it, a run of `links` calls asks the catalog only once


class CodeIndex:
    """Answers questions about a project's code.

    It is cheap to construct and thread-safe, and shares its disk cache with other processes.
    """

    def __init__(self, root: Path, cache_dir: Path) -> None:
        self.root = Path(os.path.realpath(root))
        self.sources = Sources(self.root)
        self.catalog = Catalog(self.root, cache_dir)
        self._git = LocalGit(self.root)
        self.history = HistoryCache(self.root, self._git, cache_dir)
        self.pin_spots = PinSpots(self.root, cache_dir)
        self.memo: dict[object, Any] = {}  # where pins were last found
        self._lock = threading.RLock()
        self._names = Names(self.root, self.catalog, self.sources)
        self._linker = Linker(self._names, self.catalog, self.sources)
        self._recheck_at = 0.0

    def refresh(self, *, seconds: float | None = None, progress: Progress | None = None) -> bool:
        """Read what changed on disk, for about `seconds` at most. Return whether it finished."""
        status = self._git.status() if self.catalog.is_large() else None
        complete = scan(self.root, self.catalog, status, seconds, progress)
        if not complete and seconds is None:  # the cache was deleted during the scan
            complete = scan(self.root, self.catalog, status, seconds, progress)
        self._recheck_at = 0.0
        self.history.look_again(status)
        return complete

    @property
    def ready(self) -> bool:
        """Tell whether a refresh has ever finished. Until then no name is known to be unique."""
        return self.catalog.state().ready

    @property
    def version(self) -> int:
        """Return a number that changes whenever `links` could answer differently."""
        with self._lock:
            return self._updated_names().version + self.history.version

    def set_buffer(self, path: str, text: str | None) -> None:
        """Use an editor's text in place of the file on disk, or stop doing so if it is None."""
        self.sources.set_buffer(path, text)
        self._recheck_at = 0.0

    def text(self, path: str) -> str | None:
        """Return a file's text, or None if it is binary, huge, missing or outside the project."""
        source = self.sources.get(path)
        return source.text if source else None

    def unsaved(self, paths: Collection[str]) -> list[str]:
        """Return those of the files whose open buffer differs from the disk."""
        buffers = self.sources.buffers()
        return [p for p in paths if p in buffers and buffers[p].text != read_text(self.root, p)]

    def outline(self, path: str) -> Outline:
        source = self.sources.get(path)
        return source.outline if source else Outline()

    def span(self, path: str, symbol: str) -> tuple[int, int] | None:
        """Return a definition's first and last line. The file is parsed only if it has changed."""
        revision = self.sources.revision(path)
        if isinstance(revision, str) and (known := self.catalog.span(path, revision, symbol)):
            return known
        found = self.outline(path).by_name.get(symbol)
        return (found.start, found.end) if found else None

    def cached_spot(
        self, pin: Json, revision: Callable[[str], object] | None = None
    ) -> Spot | None:
        """Return where a pin was found in its own file, if that is unchanged and has no buffer.

        A caller with many pins can give a cached `sources.revision`, to look at each file once.
        """
        path, revision = pin.get("path"), revision or self.sources.revision
        signature = revision(path) if isinstance(path, str) else None
        return self.pin_spots.get(pin, signature) if isinstance(signature, str) else None

    def files(self) -> list[str]:
        """Return the project's own text files as of the last refresh, and new unsaved ones."""
        with self._lock:
            return list(self._updated_names().files.paths)

    def every_file(self) -> list[str]:
        """Return every file that git does not ignore, also vendored and binary ones, in order."""
        return every_file(self.root)

    def present_files(self) -> list[str]:
        """Return `every_file` without those that were deleted."""
        return [path for path in self.every_file() if os.path.lexists(f"{self.root}/{path}")]

    def files_defining(self, qualified: str) -> list[str]:
        with self._lock:
            sites = self._updated_names().sites(qualified.rpartition(".")[2])
        return sorted({site.path for site in sites if site.qualified == qualified})

    def links(
        self, text: str, in_progress: Collection[str] = (), within: str | None = None
    ) -> list[CodeLink]:
        """Return the code that a note's text is about. See `Linker.links`."""
        with self._lock:
            return self._linker.links(text, in_progress, within) if self._can_link() else []

    def document_links(self, part: DocumentPart, summary: str) -> list[CodeLink]:
        """Return the code that a document is about. See `Linker.document_links`."""
        with self._lock:
            return self._linker.document_links(part, summary) if self._can_link() else []

    def absent(self, text: str) -> dict[str, bool]:
        """Return the undefined names and files in a note, each with whether it is also unused."""
        with self._lock:
            return self._linker.absent(text) if self._can_link() else {}

    def file_with_hash(self, hashed: str) -> str | None:
        with self._lock:
            return self._names.files.with_hash(hashed) if self._can_link() else None

    def _can_link(self) -> bool:
        if time.monotonic() >= self._recheck_at:
            self._updated_names()
        return self._names.state.ready

    def wanted(self, path: str) -> SearchKeys:
        """Return search keys that find at least every note that `links` places in this file."""
        with self._lock:
            self._updated_names()
            return self._linker.wanted(path, self.text(path) or "")

    def close(self) -> None:
        """Close the cache files. Any later call opens them again."""
        self.catalog.close()
        self.history.cache.close()
        self.pin_spots.close()

    def _updated_names(self) -> Names:
        """Bring the names up to date with the catalog and the open buffers, and return them."""
        self._recheck_at = time.monotonic() + _RECHECK_SECONDS
        before = self._names.version
        self._names.update()
        if self._names.version != before:
            self._linker = Linker(self._names, self.catalog, self.sources)
        return self._names
