"""What the listed files say now: from the cache, from the disk, or from unsaved buffers."""

from collections.abc import Collection, Iterator, Mapping
from pathlib import Path

from daimon_ls.code.catalog.buffers import SourceText
from daimon_ls.code.documents import store
from daimon_ls.code.documents.document import Document, DocumentText
from daimon_ls.code.documents.entries import Entry, Reading
from daimon_ls.code.documents.listing import Listing
from daimon_ls.code.documents.relations import relate
from daimon_ls.code.text.lines import UNSETTLED, file_signature

_BATCH = 200  # files in one transaction, so that an interrupted first reading is not lost
_KEPT_TEXTS = 500


class Contents:
    """The documents in the files of a listing. Only a checkout that has some imports this."""

    def __init__(self, root: Path, cache_dir: Path, listing: Listing) -> None:
        self._root, self._listing = root, listing
        self.store = store.DocumentStore(root, cache_dir)
        self._stored: dict[str, tuple[str, str]] = {}
        self._saved: dict[str, Reading] = {}
        self._buffers: dict[str, SourceText] = {}
        self._unsaved: dict[str, tuple[Reading, list[DocumentText]]] = {}
        self._texts: dict[str, DocumentText] = {}
        self.readings: dict[str, Reading] = {}
        self.documents: list[Document] = []

    def read_disk(self) -> None:
        """Read the files that differ from what the cache has."""
        root, record_folders = str(self._root), " ".join(self._listing.record_folders)
        stored = self.store.files()
        present, stale = set(), {}
        for path in self._listing.files:
            if (signature := file_signature(f"{root}/{path}")) is None:
                continue
            present.add(path)
            is_settled = signature != UNSETTLED
            signature = f"{signature} {record_folders}" if is_settled else UNSETTLED
            if not is_settled or stored.get(path, " ")[0] != signature:
                stale[path] = signature
        if stale or len(stored) != len(present):
            self._store(stale, stored.keys() - present)
            stored = {path: row for path, row in self.store.files().items() if path in present}
        if stored != self._stored:
            self._stored = stored
            readings = store.decode([reading for _, reading in stored.values()])
            self._saved = dict(zip(stored, readings, strict=True))
            self._relate()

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
        self.readings = self._saved | {path: found[0] for path, found in self._unsaved.items()}
        self.documents = relate(self.readings, self._listing.files, self._load_text)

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
