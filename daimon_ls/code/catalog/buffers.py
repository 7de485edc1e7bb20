"""The current text of a project's files: an open buffer, or else the disk."""

import functools
import os
import threading
from pathlib import Path
from typing import Any

from daimon_ls.code.syntax.outline import Outline, outline
from daimon_ls.code.text.lines import MAX_BYTES, UNSETTLED, file_signature, is_inside, read_text

_KEPT_FILES = 32


class SourceText:
    """One version of a file's text, with a cache of what was computed from it."""

    def __init__(self, path: str, text: str) -> None:
        self.path = path
        self.text = text
        self.derived: dict[object, Any] = {}

    @functools.cached_property
    def outline(self) -> Outline:
        found = outline(self.path, self.text)
        return Outline(found.definitions, found.clean)  # without the tree, which is large


class _Buffer(SourceText):
    def __init__(self, root: Path, path: str, text: str, previous: Outline | None) -> None:
        super().__init__(path, text)
        self._root = root
        self.last_outline = previous
        self._had_file = os.path.lexists(root / path)

    @property
    def is_left_over(self) -> bool:
        """Tell whether the file was moved or deleted since the buffer last changed."""
        return self._had_file and not os.path.lexists(f"{self._root}/{self.path}")

    @functools.cached_property
    def outline(self) -> Outline:
        found = outline(self.path, self.text, self.last_outline)
        # If the buffer is first seen with syntax errors, start from the saved file's outline.
        if not (found.clean or self.last_outline) and (saved := read_text(self._root, self.path)):
            found = outline(self.path, self.text, outline(self.path, saved))
        self.last_outline = found
        return found


class Sources:
    """Supplies each file's current text, from its open buffer or else from the disk."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._lock = threading.Lock()
        self._buffers: dict[str, _Buffer | None] = {}  # None: open, but binary or huge
        self._saved: dict[str, tuple[str, SourceText | None]] = {}  # least recently used first
        self.edits = 0

    def set_buffer(self, path: str, text: str | None) -> None:
        if not is_inside(path):
            return
        with self._lock:
            last = self._buffers.get(path)
            if text is None:
                self._buffers.pop(path, None)
            elif len(text) > MAX_BYTES or "\0" in text:
                self._buffers[path] = None
            elif last and last.text == text:
                return
            else:
                previous = last.last_outline if last else None
                self._buffers[path] = _Buffer(self._root, path, text, previous)
            self.edits += 1

    def buffers(self) -> dict[str, SourceText]:
        with self._lock:
            return {path: source for path in self._buffers if (source := self._open(path))}

    def _open(self, path: str) -> SourceText | None:
        source = self._buffers[path]
        return None if source is None or source.is_left_over else source

    def revision(self, path: str) -> object:
        """Return a value that stays equal while the text does, without reading the file."""
        with self._lock:
            if path in self._buffers:
                source = self._open(path)
                return source and (len(source.text), hash(source.text))
        found = file_signature(f"{self._root}/{path}") if is_inside(path) else None
        return object() if found == UNSETTLED else found

    def get(self, path: str) -> SourceText | None:
        with self._lock:
            if path in self._buffers:
                return self._open(path)
            now = file_signature(f"{self._root}/{path}") if is_inside(path) else None
            then, source = self._saved.pop(path, (None, None))
            if now is None:
                return None
            if now == UNSETTLED or now != then:
                text = read_text(self._root, path)
                if source is None or source.text != text:
                    source = None if text is None else SourceText(path, text)
            self._saved[path] = now, source
            if len(self._saved) > _KEPT_FILES:
                del self._saved[next(iter(self._saved))]
            return source
