"""Briefs and notes as Markdown files, written again whenever the notes change."""

import os
import re
import threading
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from daimon_ls.lsp.documents import Document
from daimon_ls.lsp.rendering import Linker
from daimon_ls.memory import rendered
from daimon_ls.memory.session import Memory
from daimon_ls.model.notes import Location

Render = Callable[[Memory, Linker], str]

_REMEMBERED = 100
_KEPT_CURRENT = 10  # the newest; an older page is written again only after it was deleted
_ID_AT_END = re.compile(r"  — .* · `([^`]+)`")


class Page(NamedTuple):
    path: Path
    markdown: str


def note_id_at(page: Document, line: int) -> str | None:
    """The note whose entry holds that line. An entry ends with its id, and then a blank line."""
    if not page.line(line).strip():
        return None
    while page.line(line + 1).strip():
        line += 1
    found = _ID_AT_END.fullmatch(page.line(line))
    return found[1] if found else None


class Pages:
    """Safe in several threads."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._lock = threading.Lock()
        self._shown: dict[str, Render] = {}
        self._offered: dict[str, Render] = {}
        self._folder: Path | None = None

    def holds(self, path: Path) -> bool:
        return path.parent == self._folder

    def opened(self, path: Path) -> None:
        """The user followed a search result, so its page is now on screen."""
        if render := self._offered.get(path.name):
            self._shown = _with_newest(self._shown, path.name, render, _REMEMBERED)

    def write(self, memory: Memory, name: str, render: Render, *, shown: bool = True) -> Page:
        with self._lock:
            if shown:
                self._shown = _with_newest(self._shown, name, render, _REMEMBERED)
            else:
                self._offered = _with_newest(self._offered, name, render, _KEPT_CURRENT)
            return self._save(memory, name, render)

    def rewrite(self, memory: Memory) -> None:
        """Whatever is withheld deletes every page, and an open one must then lose that text."""
        older = list(self._shown)[:-_KEPT_CURRENT]
        for name, render in {**self._offered, **self._shown}.items():
            with self._lock:
                if not (name in older and self._folder and (self._folder / name).exists()):
                    self._save(memory, name, render)

    def _save(self, memory: Memory, name: str, render: Render) -> Page:
        # A page lies one level below this directory, whatever its own folder is called.
        beside = rendered.directory(memory.settings) / "project"
        markdown = render(memory, lambda where: self._link(beside, where))
        path = rendered.save(memory, name, markdown)
        self._folder = Path(os.path.realpath(path.parent))
        return Page(path, markdown)

    def _link(self, folder: Path, where: Location) -> str:
        """Relative, because VS Code's preview does not follow `file:` links."""
        file = self._root / where.path
        try:
            target = quote(os.fsencode(Path(os.path.relpath(file, folder)).as_posix()))
        except ValueError:  # on another drive
            target = file.as_uri()
        return f"{target}#L{where.start}"


def _with_newest(
    pages: dict[str, Render], name: str, render: Render, most: int
) -> dict[str, Render]:
    others = [(other, its) for other, its in pages.items() if other != name]
    return dict([*others, (name, render)][-most:])
