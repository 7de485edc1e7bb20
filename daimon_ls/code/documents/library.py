"""The documents of one checkout, as they are on disk or in the editor."""

import os
import threading
from collections.abc import Callable, Collection, Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from daimon_ls.code.documents.document import Document, Skipped
from daimon_ls.code.documents.listing import Listing
from daimon_ls.settings import Settings

if TYPE_CHECKING:
    from daimon_ls.code.catalog.buffers import Sources
    from daimon_ls.code.documents.contents import Contents


class Library:
    """Finds and reads a checkout's documents. It is cheap to construct and thread-safe.

    Pass `CodeIndex.sources`, and it follows the same unsaved buffers. It reads the disk at its
    first use, and after that only in `refresh`.
    """

    def __init__(
        self,
        root: Path,
        settings: Settings,
        sources: "Sources | None" = None,
        newest_paths: Callable[[], Mapping[str, str]] = dict,
    ) -> None:
        self.newest_paths = newest_paths  # where the files that git saw renamed are now
        self._root = Path(os.path.realpath(root))
        self._is_on, self._sources = settings.documents, sources
        self._cache_dir = settings.cache_dir / "documents"
        self._listing = Listing(self._root, self._cache_dir, settings.record_folders)
        self._lock = threading.RLock()
        self._contents: Contents | None = None
        self._has_read = False
        self._edits: int | None = None
        self._documents: list[Document] = []
        self._skipped: list[Skipped] = []
        self._version = 0

    def refresh(self, *, thorough: bool = False, near: Collection[str] = ()) -> None:
        """Read what changed on disk. It starts no process unless files came or went.

        In a very large checkout, a new untracked document deep in the tree is found only with
        `thorough`, which always asks git, or if it is in a folder above one of the files `near`.
        """
        if not self._is_on:
            return
        with self._lock:
            had_files = self._listing.refresh(thorough, near)
            if self._contents or had_files or self._listing.files:
                self._read_contents()
            self._has_read, self._edits = True, None

    def _read_contents(self) -> None:
        from daimon_ls.code.documents.contents import Contents

        self._contents = self._contents or Contents(self._root, self._cache_dir, self._listing)
        self._contents.read_disk()

    def version_on_disk(self, *, thorough: bool = False, near: Collection[str] = ()) -> str | None:
        """Return a digest of the documents' files without reading them, or None if one is too new.

        Unlike `version`, it is the same in every process.
        """
        if not self._is_on:
            return "off"
        with self._lock:
            if self._listing.refresh(thorough, near) and not self._listing.files:
                self._read_contents()  # which takes the last documents out of the cache
            return self._listing.version(self._listing.signatures())

    @property
    def version(self) -> int:
        """Return a number that changes whenever the documents or the skipped files do."""
        self._update()
        return self._version

    def documents(self) -> list[Document]:
        """Return all documents by path and line. Their long texts are loaded only when used."""
        self._update()
        return self._documents

    def skipped(self) -> list[Skipped]:
        """Return the files that look like documents and could not be read."""
        self._update()
        return self._skipped

    def left_out(self) -> list[Skipped]:
        """Return the files that look like documents and are none, such as templates."""
        self._update()
        if not self._is_on:
            return []
        readings = self._contents.readings() if self._contents else {}
        causes = {path: one.why_not_read for path, one in readings.items() if not one.is_fault}
        causes |= self._listing.left_out
        return [Skipped(path, cause) for path, cause in sorted(causes.items()) if cause]

    def covering(self, path: str) -> list[Document]:
        """Return the documents whose declared scope covers this file."""
        return [one for one in self.documents() if one.scope and one.covers(path)]

    def mentioning(self, keys: Collection[str]) -> list[Document]:
        """Return the documents whose mentions have one of these keys of `mention_keys`."""
        documents = self.documents()
        found = self._contents.mentioning(keys) if self._contents else set()
        return [document for document in documents if document.fingerprint in found]

    def containing(self, prefixes: Collection[str]) -> list[Document]:
        """Return the documents in which a search term starts with one of these prefixes."""
        documents = self.documents()
        found = self._contents.containing(prefixes) if self._contents else set()
        return [document for document in documents if document.fingerprint in found]

    def terms_starting(self, start: str) -> set[str]:
        """Return the documents' search terms that start so, for finding a word's other forms."""
        self._update()
        return self._contents.terms_starting(start) if self._contents else set()

    def close(self) -> None:
        """Close the cache file. Any later call opens it again."""
        if self._contents:
            self._contents.store.close()

    def _update(self) -> None:
        """Take in the last refresh and the present buffers."""
        with self._lock:
            if not self._has_read:
                self.refresh()
            edits = self._sources.edits if self._sources else 0
            if not self._is_on or edits == self._edits:
                return
            self._edits = edits
            documents, causes = [], dict(self._listing.bad_links)
            if contents := self._contents:
                contents.read_buffers(self._sources.buffers() if self._sources else {})
                documents = contents.documents
                causes |= contents.faults
            skipped = [Skipped(*one) for one in sorted(causes.items())]
            if (documents, skipped) != (self._documents, self._skipped):
                self._documents, self._skipped = documents, skipped
                self._version += 1
