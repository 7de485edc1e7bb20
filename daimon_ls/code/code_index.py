"""One project's code: its files, their definitions, and where a note's text points."""

import os
import threading
import time
from collections.abc import Collection
from pathlib import Path
from typing import Any

from daimon_ls.code.catalog.buffers import Sources
from daimon_ls.code.catalog.names import Names
from daimon_ls.code.catalog.scan import scan
from daimon_ls.code.catalog.store import Catalog
from daimon_ls.code.history.history import HistoryCache
from daimon_ls.code.mentions.choose import Linker, Wanted
from daimon_ls.code.mentions.fit import Fit
from daimon_ls.code.mentions.resolve import CodeLink
from daimon_ls.code.syntax.outline import Outline
from daimon_ls.code.text.lines import read_text
from daimon_ls.model.notes import Progress

_RECHECK_SECONDS = 0.02  # within it, a run of `links` calls asks the catalog only once


class CodeIndex:
    """Cheap to construct, safe in several threads, and shared with other processes on disk."""

    def __init__(self, root: Path, cache_dir: Path) -> None:
        self.root = Path(os.path.realpath(root))
        self.sources = Sources(self.root)
        self.catalog = Catalog(self.root, cache_dir)
        self.history = HistoryCache(self.root, cache_dir)
        self.memo: dict[object, Any] = {}  # where pins were last found
        self._lock = threading.RLock()
        self._names = Names(self.root, self.catalog, self.sources)
        self._linker = Linker(self._names, Fit(self.catalog, self.sources))
        self._recheck_at = 0.0

    def refresh(self, *, seconds: float | None = None, progress: Progress | None = None) -> bool:
        """Reads what changed on disk, for at most about `seconds`. Returns whether it is done."""
        complete = scan(self.root, self.catalog, seconds, progress)
        if not complete and seconds is None:  # the cache was lost under us
            complete = scan(self.root, self.catalog, seconds, progress)
        self._recheck_at = 0.0
        self.history.look_again()
        return complete

    @property
    def ready(self) -> bool:
        """Whether a refresh has ever completed. Until then no name is known to be unique."""
        return self.catalog.state().ready

    @property
    def version(self) -> int:
        """Changes whenever `links` could answer differently."""
        with self._lock:
            return self._current().version + self.history.version

    def set_buffer(self, path: str, text: str | None) -> None:
        """An open buffer counts over the file on disk. None closes it."""
        self.sources.set_buffer(path, text)
        self._recheck_at = 0.0

    def text(self, path: str) -> str | None:
        """None for a binary, huge or missing file, and for anything outside the project."""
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
        """A definition's first and last line. Only a file that has changed is parsed for it."""
        revision = self.sources.revision(path)
        if isinstance(revision, str) and (known := self.catalog.span(path, revision, symbol)):
            return known
        found = self.outline(path).by_name.get(symbol)
        return (found.start, found.end) if found else None

    def files(self) -> list[str]:
        """The project's own text files, as of the last refresh, and new unsaved ones."""
        with self._lock:
            return list(self._current().files.paths)

    def files_defining(self, qualified: str) -> list[str]:
        with self._lock:
            sites = self._current().sites(qualified.rpartition(".")[2])
        return sorted({site.path for site in sites if site.qualified == qualified})

    def links(
        self, text: str, worked: Collection[str] = (), within: str | None = None
    ) -> list[CodeLink]:
        """Where a note with this text gets a lens, given the files that its author worked on."""
        with self._lock:
            return self._linker.links(text, worked, within) if self._can_link() else []

    def absent(self, text: str) -> dict[str, bool]:
        """The files and definitions in a note that the project lacks. False: it is still used."""
        with self._lock:
            return self._linker.absent(text) if self._can_link() else {}

    def files_by_hash(self) -> dict[str, str]:
        with self._lock:
            return self._linker.files_by_hash() if self._can_link() else {}

    def _can_link(self) -> bool:
        if time.monotonic() >= self._recheck_at:
            self._current()
        return self._names.state.ready

    def wanted(self, path: str) -> Wanted:
        """A filter that passes at least every note that `links` would place in this file."""
        with self._lock:
            self._current()
            return self._linker.wanted(path, self.text(path) or "")

    def close(self) -> None:
        """Releases the cache file. Any later call opens it again."""
        self.catalog.close()
        self.history.facts.close()

    def _current(self) -> Names:
        self._recheck_at = time.monotonic() + _RECHECK_SECONDS
        before = self._names.version
        self._names.update()
        if self._names.version != before:
            self._linker = Linker(self._names, Fit(self.catalog, self.sources))
        return self._names
