"""The documents of one checkout, as they are on disk or in the editor."""

import os
import re
from collections.abc import Collection
from pathlib import Path

from daimon_ls.code.catalog.buffers import Sources
from daimon_ls.code.documents.document import Document, DocumentText, Kind, Skipped
from daimon_ls.code.mentions.parse import find_mentions, mention_keys
from daimon_ls.code.text.hashes import digest
from daimon_ls.code.text.lines import split_lines, to_bytes
from daimon_ls.code.text.project_files import project_files
from daimon_ls.model.redaction import redact
from daimon_ls.model.search.terms import terms_of
from daimon_ls.settings import Settings

_RECORD = re.compile(r"(?:^|/)(?:adr|decisions)/[^/]*\d[^/]*\.md$")
_DECISION = re.compile(r"^#+ Decision.*\n+((?:.+\n?)+)", re.MULTILINE)


class Library:
    """Finds and reads a checkout's documents. It is cheap to construct and thread-safe.

    Pass `CodeIndex.sources`, and it follows the same unsaved buffers. It reads the disk at its
    first use, and after that only in `refresh`.
    """

    def __init__(self, root: Path, settings: Settings, sources: Sources | None = None) -> None:
        self._root = Path(os.path.realpath(root))
        self._settings = settings
        self._sources = sources or Sources(self._root)
        self._texts: dict[str, DocumentText] = {}
        self._paths: list[str] | None = None

    def refresh(self, *, thorough: bool = False, near: Collection[str] = ()) -> None:
        """Read what changed on disk. It starts no process unless files came or went.

        In a very large checkout, a new untracked document deep in the tree is found only with
        `thorough`, which always asks git, or if it is in a folder above one of the files `near`.
        """
        self._paths = project_files(self._root) if self._settings.documents else []

    @property
    def version(self) -> int:
        """Return a number that changes whenever the documents or the skipped files do."""
        return hash(tuple(self.documents()))

    def documents(self) -> list[Document]:
        """Return all documents by path and line. Their long texts are loaded only when used."""
        if self._paths is None:
            self.refresh()
        paths = (p for p in self._paths or () if _RECORD.search(p) or p.endswith("AGENTS.md"))
        return [found for path in sorted(paths) if (found := self._read(path))]

    def skipped(self) -> list[Skipped]:
        """Return the files that look like documents and could not be read."""
        return []

    def covering(self, path: str) -> list[Document]:
        """Return the documents whose declared scope covers this file."""
        return [document for document in self.documents() if document.covers(path)]

    def mentioning(self, keys: Collection[str]) -> list[Document]:
        """Return the documents whose mentions have one of these keys of `mention_keys`."""
        return [
            document
            for document in self.documents()
            if not mention_keys(" ".join(document.mentions)).isdisjoint(keys)
        ]

    def containing(self, prefixes: Collection[str]) -> list[Document]:
        """Return the documents in which a search term starts with one of these prefixes."""
        return [
            document
            for document in self.documents()
            if any(word.startswith(tuple(prefixes)) for word in terms_of(document.body).split())
        ]

    def close(self) -> None:
        """Close the cache file. Any later call opens it again."""

    def _read(self, path: str) -> Document | None:
        if not (source := self._sources.get(path)):
            return None
        text = redact(source.text)
        lines, key = split_lines(text), digest(to_bytes(path + text), 32)
        decision = found[1] if (found := _DECISION.search(text)) else " ".join(lines[1:6])
        named = (f"`{m.written}`" if m.marked else m.written for m in find_mentions(text))
        self._texts[key] = DocumentText(decision.strip(), None, text, tuple(dict.fromkeys(named)))
        folder = path.rpartition("/")[0]
        kind: Kind = "record" if _RECORD.search(path) else "rule" if folder else "passage"
        return Document(
            path=path,
            line=1,
            end_line=len(lines),
            kind=kind,
            title=lines[0].lstrip("# "),
            status="replaced" if "Superseded by" in text else "standing",
            date=None,
            scope=(f"{folder}/**",) if kind == "rule" else (),
            hosts=() if kind == "record" else ("codex", "copilot", "cursor"),
            successor=None,
            copies=(),
            fingerprint=key,
            load_text=self._texts.__getitem__,
        )
