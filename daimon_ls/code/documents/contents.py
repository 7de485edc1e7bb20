"""What the listed files say now: from the cache, from the disk, or from unsaved buffers."""

from collections.abc import Collection, Iterator, Mapping
from pathlib import Path

from daimon_ls.code.catalog.buffers import SourceText
from daimon_ls.code.documents import store
from daimon_ls.code.documents.document import Document, DocumentText
from daimon_ls.code.documents.entries import Entry, Reading
from daimon_ls.code.documents.listing import Listing
from daimon_ls.code.text.lines import UNSETTLED

_BATCH = 200  # files in one transaction, so that an interrupted first reading is not lost
_KEPT_TEXTS = 500


class Contents:
    """The documents in the files of a listing. Only a checkout that has some imports this."""

    def __init__(self, root: Path, cache_dir: Path, listing: Listing) -> None:
        self._root, self._listing = root, listing
        self.store = store.DocumentStore(root, cache_dir)
        self._version: str | None = None  # of the files on disk
        self._saved: dict[str, Reading] | None = None  # loaded only when it is needed
        self._buffers: dict[str, SourceText] = {}
        self._unsaved: dict[str, tuple[Reading, list[DocumentText]]] = {}
        self._texts: dict[str, DocumentText] = {}
        self.faults: dict[str, str] = {}  # why each huge or broken file was not read
        self.documents: list[Document] = []

    def read_disk(self) -> None:
        """Read the files that differ from what the cache has."""
        signatures = self._listing.signatures()
        version = self._listing.version(signatures)
        if not self.store.has_related(version):
            self._saved = self._read_changed(signatures)
            if version:
                self.store.keep_related(version, self._compare(self._saved))
        elif version == self._version:
            return
        else:
            self._saved = None
        self._version = version
        self._relate()

    def readings(self) -> dict[str, Reading]:
        """Return what each file says by itself."""
        if self._saved is None:
            self._saved = store.decode(self.store.files())
        return self._saved | {path: found[0] for path, found in self._unsaved.items()}

    def read_buffers(self, buffers: Mapping[str, SourceText]) -> None:
        """Use the text of open buffers in place of their files."""
        files = self._listing.files.items() if buffers else ()
        now = {path: buffers[real] for path, link in files if (real := link or path) in buffers}
        if now == self._buffers:
            return
        from daimon_ls.code.documents import places, reading

        unsaved = {}
        for path, buffer in now.items():
            if self._buffers.get(path) is buffer:
                unsaved[path] = self._unsaved[path]
            elif place := places.place_of(path, self._listing.record_folders):
                unsaved[path] = reading.read_text(path, buffer.text, place)
        self._buffers, self._unsaved = now, unsaved
        self._relate()

    def mentioning(self, keys: Collection[str]) -> set[str]:
        """Return the fingerprints of the texts that have one of these mention keys."""
        unsaved = self._unsaved_texts()
        found = {e.fingerprint for e, text in unsaved if not store.keys_in(text).isdisjoint(keys)}
        return found | self.store.mentioning(keys)

    def containing(self, prefixes: Collection[str]) -> set[str]:
        """Return the fingerprints of the texts with a term that starts with one of the prefixes."""
        starts = tuple(filter(None, prefixes))
        return self.store.containing(prefixes) | {
            entry.fingerprint
            for entry, text in self._unsaved_texts()
            if any(term.startswith(starts) for term in store.terms_in(entry, text))
        }

    def terms_starting(self, start: str) -> set[str]:
        unsaved = (term for pair in self._unsaved_texts() for term in store.terms_in(*pair))
        return self.store.terms_starting(start).union(t for t in unsaved if t.startswith(start))

    def _unsaved_texts(self) -> Iterator[tuple[Entry, DocumentText]]:
        for reading, texts in self._unsaved.values():
            yield from zip(reading.entries, texts, strict=True)

    def _load_text(self, fingerprint: str) -> DocumentText:
        """Return a document's text, or an empty one if its file has changed since it was listed."""
        if text := self._texts.get(fingerprint):
            return text
        unsaved = (
            text for entry, text in self._unsaved_texts() if entry.fingerprint == fingerprint
        )
        if not (text := next(unsaved, None) or self.store.text(fingerprint)):
            return DocumentText()
        if len(self._texts) >= _KEPT_TEXTS:
            self._texts = {}
        self._texts[fingerprint] = text
        return text

    def _relate(self) -> None:
        """Compare the files with each other, unless the cache has the result."""
        known = None if self._unsaved else self.store.related(self._version, self._load_text)
        self.documents, self.faults = known or self._compare(self.readings())

    def _compare(self, readings: dict[str, Reading]) -> store.Related:
        faults = {
            path: one.why_not_read
            for path, one in readings.items()
            if one.is_fault and one.why_not_read
        }
        from daimon_ls.code.documents.relations import relate  # the cache mostly has its answer

        return relate(readings, self._listing.files, self._load_text), faults

    def _read_changed(self, signatures: dict[str, str]) -> dict[str, Reading]:
        """Bring the cache up to date with the files that have these signatures, and return them."""
        stored, record_folders = self.store.files(), " ".join(self._listing.record_folders)
        stale = {}
        for path, signature in signatures.items():
            if signature == UNSETTLED:
                stale[path] = UNSETTLED
            elif stored.get(path, " ")[0] != (wanted := f"{signature} {record_folders}"):
                stale[path] = wanted
        if stale or stored.keys() != signatures.keys():
            self._store(stale, stored.keys() - signatures.keys())
            stored = {path: row for path, row in self.store.files().items() if path in signatures}
        return store.decode(stored)

    def _store(self, stale: dict[str, str], gone: Collection[str]) -> None:
        from daimon_ls.code.documents import places, reading

        batch: list[store.StoredFile] = []
        for path, signature in stale.items():
            if place := places.place_of(path, self._listing.record_folders):
                found = reading.read_file(
                    self._root, path, self._listing.files[path] or path, place
                )
                batch.append(store.StoredFile(path, signature, *found))
            if len(batch) == _BATCH:
                self.store.update(batch, ())
                batch = []
        self.store.update(batch, gone)
