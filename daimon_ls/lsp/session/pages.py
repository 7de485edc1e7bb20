"""Briefs and notes as Markdown files, written again whenever the notes change."""

import os
import threading
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from daimon_ls.lsp.protocol import log
from daimon_ls.lsp.protocol.documents import Document
from daimon_ls.lsp.render.notes import Rendered
from daimon_ls.lsp.session import page_contents
from daimon_ls.memory.inbox import waiting
from daimon_ls.memory.memory import Memory
from daimon_ls.memory.read import lookup, pages
from daimon_ls.memory.read.pages import PageSpec
from daimon_ls.model.errors import explain
from daimon_ls.model.keys import digest
from daimon_ls.model.notes import Location, Note
from daimon_ls.settings import Settings

_KEPT_CURRENT = 10  # the newest; an older page, unless a brief, is only filled again once emptied
_RECENT = 60


class Page(NamedTuple):
    path: Path
    markdown: str
    entries: dict[int, Note]  # by the line on which each starts


class Pages:
    """One checkout's pages, whichever server showed them. Several threads may use it."""

    def __init__(self, root: Path, spelled_root: Path, settings: Callable[[], Settings]) -> None:
        self._root, self._spelled_root, self._settings = root, spelled_root, settings
        self._lock = threading.Lock()
        self._reports: dict[str, Rendered] = {}  # one-off pages that no later server rewrites
        # The notes on each line, by a digest of the page: an editor may show an earlier text.
        self._recent: dict[str, dict[int, tuple[str, str]]] = {}

    @property
    def _folder(self) -> Path:
        return pages.folder(self._settings(), self._root)

    def holds(self, path: Path) -> bool:
        return path.parent.name == self._folder.name and pages.is_page(self._settings(), path)

    def write(self, memory: Memory, spec: PageSpec) -> Page:
        return self.write_all(memory, [spec], shown=True)[0]

    def write_all(self, memory: Memory, specs: list[PageSpec], *, shown: bool) -> list[Page]:
        """Write and list the pages. Those that only a search leads to are not yet `shown`."""
        named = self._add(specs, shown=shown) if specs else []
        saved = self._save_all(memory, _renderers(named)) if named else {}
        return [saved[spec.name] for spec in named]

    def write_report(self, memory: Memory, name: str, markdown: Rendered) -> Page:
        self._reports = {**self._reports, name: markdown}
        return self._save(memory, name, _fixed(markdown))

    def has_report(self, name: str) -> bool:
        return name in self._reports

    def drop_report(self, name: str) -> Path:
        """Forget a report that is out of date, and return its path."""
        self._reports = {other: text for other, text in self._reports.items() if other != name}
        return self._folder / name

    def opened(self, name: str) -> None:
        """Add a page that is on screen to those that are kept current."""
        if spec := {spec.name: spec for spec in self._specs()}.get(name):
            self._add([spec], shown=True)

    def rewrite(self, memory: Memory) -> None:
        shown, offered = pages.load_list(self._settings(), self._folder)
        briefs = [spec for spec in shown if spec.kind == "brief"]
        for name, render in _renderers([*briefs, *shown[-_KEPT_CURRENT:], *offered]).items():
            self._save(memory, name, render)

    def refill(self, memory: Memory) -> bool:
        """Rewrite the pages emptied when a note was withheld. Tell whether there were any."""
        reports = {name: _fixed(markdown) for name, markdown in self._reports.items()}
        known = {**_renderers(self._specs()), **reports}
        empty = [name for name in known if pages.needs_filling(self._folder / name)]
        for name in empty:
            self._save(memory, name, known[name])
        return bool(empty)

    def _specs(self) -> list[PageSpec]:
        shown, offered = pages.load_list(self._settings(), self._folder)
        return [*offered, *shown]

    def _add(self, specs: list[PageSpec], *, shown: bool) -> list[PageSpec]:
        try:
            return pages.add_to_list(self._settings(), self._spelled_root, specs, shown=shown)
        except OSError as error:  # the page can still be read, and emptied
            log.info("a page will not be kept current: %s", explain(error))
            return specs

    def _save(self, memory: Memory, name: str, render: page_contents.Render) -> Page:
        return self._save_all(memory, {name: render})[name]

    def _save_all(
        self, memory: Memory, renderers: dict[str, page_contents.Render]
    ) -> dict[str, Page]:
        folder, saved = self._folder, {}

        def markdown(name: str) -> str:
            rendered = renderers[name](memory, partial(self._link, folder))
            entries = {lines.start: note for lines, note in rendered.entries}
            saved[name] = Page(folder / name, rendered.markdown, entries)
            self._recent = dict(
                [*self._recent.items(), (_key(rendered.markdown), _by_line(rendered))][-_RECENT:]
            )
            return rendered.markdown

        with self._lock:
            pages.save(memory, {folder / name: partial(markdown, name) for name in renderers})
        return saved

    def read(self, memory: Memory, name: str) -> tuple[str, dict[int, Note]] | None:
        """Return the page's current text, and the note of the entry that starts on each line."""
        report = self._reports.get(name)
        render = _fixed(report) if report else _renderers(self._specs()).get(name)
        if not render:
            return None
        rendered = render(memory, partial(self._link, self._folder))
        return rendered.markdown, {lines.start: note for lines, note in rendered.entries}

    def note_at(self, memory: Memory, name: str, shown: Document, line: int) -> Note | None:
        """Return the note whose entry holds that line, in the text that the editor has."""
        key = _key("\n".join(shown.lines))
        if key not in self._recent and (render := _renderers(self._specs()).get(name)):
            self._save(memory, name, render)
        item_id, author = self._recent.get(key, {}).get(line, ("", ""))
        if suggestion := waiting.find(memory, item_id):
            return waiting.as_note(memory, suggestion)
        notes = lookup.notes_by_id(memory, [item_id])  # for a reply, the note that it is under
        entries = (one for note in notes for one in (note, *note.thread))
        return next((one for one in entries if one.author == author and item_id in one.ids), None)

    def _link(self, folder: Path, where: Location) -> str:
        """Return a relative link to the code, since VS Code's preview ignores `file:` links."""
        file = self._spelled_root / where.path
        try:
            target = quote(os.fsencode(Path(os.path.relpath(file, folder)).as_posix()))
        except ValueError:  # on another drive
            target = file.as_uri()
        return f"{target}#L{where.start}"


def _by_line(rendered: Rendered) -> dict[int, tuple[str, str]]:
    """Map each line to its note's id and author. No text is kept, since it may be forgotten."""
    return {line: (note.item_id, note.author) for lines, note in rendered.entries for line in lines}


def _key(markdown: str) -> str:
    return digest(markdown.rstrip())


def _fixed(markdown: Rendered) -> page_contents.Render:
    return lambda memory, link: markdown


def _renderers(specs: list[PageSpec]) -> dict[str, page_contents.Render]:
    return {spec.name: render for spec in specs if (render := page_contents.renderer(spec))}
