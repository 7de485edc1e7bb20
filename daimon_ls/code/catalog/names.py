"""A project's names as they are now: the catalog, corrected by the open buffers."""

import os
import re
from pathlib import Path
from typing import NamedTuple

from daimon_ls.code.catalog.buffers import Sources, SourceText
from daimon_ls.code.catalog.file_names import FileNames
from daimon_ls.code.catalog.scan import names_of
from daimon_ls.code.catalog.store import Catalog, CatalogVersion, Name, Site
from daimon_ls.code.text import hashes, project_files
from daimon_ls.code.text.lines import split_lines

MANY_FILES = 40  # the most files that are listed as using a word


class _Unsaved(NamedTuple):
    """How a buffer differs from its file.

    A new word counts only once it is saved, or each keystroke in a name would change the links.
    """

    names: frozenset[Name]
    removed_words: frozenset[int]


class Names:
    """Says where names are defined and used, including in open buffers. It is not thread-safe."""

    def __init__(self, root: Path, catalog: Catalog, sources: Sources) -> None:
        self._root = root
        self._catalog = catalog
        self._sources = sources
        self.state = CatalogVersion(False, "", "")
        self.version = 0
        self._edits = 0
        self._files: FileNames | None = None
        self._compared: dict[str, tuple[SourceText, _Unsaved | None]] = {}
        self._unsaved: dict[str, _Unsaved] = {}
        self._owners: dict[str, tuple[object, dict[str, str | None]]] = {}

    def update(self) -> None:
        """Take in changes to the catalog and the buffers, and raise `version` if they matter."""
        state, edits = self._catalog.state(), self._sources.edits
        if state == self.state and edits == self._edits:
            return
        saved_changed = state[:2] != self.state[:2]
        if saved_changed:
            self._files, self._compared = None, {}
        self.state, self._edits = state, edits
        if not state.ready and not saved_changed:
            return
        unsaved = self._compare_buffers()
        if unsaved.keys() != self._unsaved.keys():
            self._files = None
        if self._update_owners() or saved_changed or unsaved != self._unsaved:
            self.version += 1
        self._unsaved = unsaved

    @property
    def files(self) -> FileNames:
        if self._files is None:
            self._files = FileNames(self._unsaved, self._catalog)
        return self._files

    def sites(self, name: str) -> list[Site]:
        """Return the places where a name is defined."""
        found = [site for site in self._catalog.sites(name) if site.path not in self._unsaved]
        for path, unsaved in self._unsaved.items():
            found += sorted(Site(path, *each[1:]) for each in unsaved.names if each.name == name)
        return found

    def defined_in(self, path: str) -> frozenset[Name]:
        unsaved = self._unsaved.get(path)
        return unsaved.names if unsaved else frozenset(self._catalog.names_in(path))

    def users(self, word: str) -> list[str]:
        """Return the files in which an identifier occurs, up to MANY_FILES."""
        hashed = hashes.word_hash(word)
        removed = {path for path, file in self._unsaved.items() if hashed in file.removed_words}
        paths = self._catalog.files_with_word(word, MANY_FILES)
        return [path for path in paths if path not in removed]

    def uses(self, path: str, word: str) -> bool:
        source = self._sources.get(path)
        return source is not None and hashes.uses(source.text, word)

    def owner_of_word(self, path: str, word: str) -> str | None:
        """Return the one definition that holds every use of a word in a file, if there is one."""
        _, owners = self._owners.setdefault(path, (self._sources.revision(path), {}))
        if word not in owners:
            owners[word] = _owner_of_word(self._sources.get(path), word)
        return owners[word]

    def _update_owners(self) -> bool:
        """Recompute `owner_of_word` for changed files, and tell whether any answer differs."""
        moved = False
        for path, (revision, owners) in list(self._owners.items()):
            if (now := self._sources.revision(path)) != revision:
                source = self._sources.get(path)
                current = {word: _owner_of_word(source, word) for word in owners}
                self._owners[path] = now, current
                moved |= current != owners
        return moved

    def _compare_buffers(self) -> dict[str, _Unsaved]:
        compared = {}
        for path, source in self._sources.buffers().items():
            last = self._compared.get(path)
            compared[path] = last if last and last[0] is source else (source, self._compare(source))
        self._compared = compared
        return {path: unsaved for path, (_, unsaved) in compared.items() if unsaved}

    def _compare(self, source: SourceText) -> _Unsaved | None:
        """Return how a buffer differs from the catalog, or None if that changes no name."""
        path = source.path
        is_saved = self._catalog.has_file(path)
        if not is_saved and (not project_files.is_own(path) or os.path.lexists(self._root / path)):
            return None  # opening an ignored or vendored file does not make it ours
        names = frozenset(names_of(source.outline))
        words = map(hashes.word_hash, hashes.code_words(source.text))
        removed = frozenset(self._catalog.words_in(path).difference(words))
        if is_saved and not removed and names == frozenset(self._catalog.names_in(path)):
            return None
        return _Unsaved(names, removed)


def _owner_of_word(source: SourceText | None, word: str) -> str | None:
    if source is None:
        return None
    whole = re.compile(rf"(?<!\w){re.escape(word)}(?!\w)")
    lines = enumerate(split_lines(source.text), 1)
    uses = [number for number, line in lines if word in line and whole.search(line)]
    found = source.outline.enclosing(uses[0], uses[-1]) if uses else None
    return found.qualified if found else None
