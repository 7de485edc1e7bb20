"""Briefs and notes saved as files for an editor to open, and the list of those pages.

Each checkout's list is a state file that lets any server write the pages again. It holds ids,
paths and names, and never the text of a note.
"""

import os
import re
from collections.abc import Callable
from contextlib import suppress
from itertools import chain, count
from pathlib import Path
from typing import NamedTuple

from daimon_ls.memory.memory import Memory
from daimon_ls.memory.snapshot import page_files
from daimon_ls.memory.snapshot.page_files import (
    directory,
    empty,
    is_stale,
    locked_and_current,
)
from daimon_ls.model.keys import digest
from daimon_ls.model.notes import Json
from daimon_ls.settings import Settings
from daimon_ls.system import files
from daimon_ls.system.state_files import StateFile

needs_filling = page_files.is_empty

_KEPT_FILES = 200  # for each checkout
_SPARE_FILES = 50  # so that the oldest need not be looked for at each new page
_MOST_SHOWN = 100
_MOST_OFFERED = 10


class PageSpec(NamedTuple):
    """How to render one page from the current notes."""

    name: str  # the page's file name
    kind: str
    arguments: Json

    @property
    def subject(self) -> tuple[str, Json]:
        """Return a value that is equal for a page that is asked for again."""
        return self.kind, {
            k: v for k, v in self.arguments.items() if k not in ("since", "followed")
        }


class PageList(NamedTuple):
    """A checkout's pages. Each list has the newest last."""

    shown: list[PageSpec]
    offered: list[PageSpec]  # as results of a search, which the user may have followed


def folder(settings: Settings, checkout: Path) -> Path:
    """Return the folder of a checkout's pages by its real path. Checkouts can share a bucket."""
    return directory(settings) / digest(ascii(str(checkout)))


def is_page(settings: Settings, real: Path) -> bool:
    return real.suffix == ".md" and str(real.parent.parent) == os.path.realpath(directory(settings))


def replace_missing(pages: list[Path]) -> bool:
    """Put an empty page in place of each that is gone. Tell whether any was."""
    missing = [page for page in pages if not page.exists()]
    for page in missing:
        files.private_dir(page.parent)
        with suppress(FileExistsError):  # a server has just filled it
            page.touch(0o600, exist_ok=False)
            empty(page)
    return bool(missing)


def save(memory: Memory, renderers: dict[Path, Callable[[], str]]) -> None:
    """Write what each function returns to its page in a `folder`."""
    settings = memory.settings
    if is_stale(settings, memory.snapshot().disk.ledgers):
        memory.reread()  # another process knows of something withheld that we do not
    ledgers = memory.snapshot().disk.ledgers  # taken first, so never newer than the texts
    texts = {page: render() for page, render in renderers.items()}
    with locked_and_current(settings, ledgers):
        for pages in {page.parent for page in texts if not page.exists()}:
            _make_room(pages)
        for page, text in texts.items():
            files.write_if_changed(page, text.encode(errors="replace"), durable=False)


def _make_room(pages: Path) -> None:
    with suppress(OSError):
        if len(os.listdir(pages)) > _KEPT_FILES + _SPARE_FILES:
            for old in sorted(pages.iterdir(), key=os.path.getmtime)[:-_KEPT_FILES]:
                old.unlink()


def _lists_directory(settings: Settings) -> Path:
    return settings.state_dir / "pages"


def _list_file(settings: Settings, folder: Path) -> StateFile:
    return StateFile(_lists_directory(settings) / f"{folder.name}.json")


def _specs(entries: object) -> list[PageSpec]:
    found = []
    for entry in entries if isinstance(entries, list) else []:
        match entry:
            case {"name": str(name), "kind": str(kind), "arguments": dict(arguments)}:
                if re.fullmatch(r"[\w-][\w .()-]*\.md", name):
                    found.append(PageSpec(name, kind, arguments))
    return found


def load_list(settings: Settings, folder: Path) -> PageList:
    record = _list_file(settings, folder).read()
    return PageList(_specs(record.get("shown")), _specs(record.get("offered")))


def add_to_list(
    settings: Settings, checkout: Path, specs: list[PageSpec], *, shown: bool
) -> list[PageSpec]:
    """List the pages and return them with unique names. `checkout` is in the editor's spelling."""
    pages = folder(settings, Path(os.path.realpath(checkout)))
    key, most = ("shown", _MOST_SHOWN) if shown else ("offered", _MOST_OFFERED)
    named: list[PageSpec] = []

    def with_newest(record: Json) -> Json:
        named.clear()
        listed = _specs(record.get("shown")) + _specs(record.get("offered"))
        for spec in specs:
            named.append(_named_apart(spec, listed + named))
        newest = {one.name: one for one in named}
        others = (other for other in _specs(record.get(key)) if other.name not in newest)
        kept = [one._asdict() for one in (*others, *newest.values())]
        return {"checkout": str(checkout), key: kept[-most:]}

    # Each key that is typed in a picker offers pages, and must not wait for the disk.
    _list_file(settings, pages)._replace(durable=shown).update(with_newest)
    return named


def _named_apart(spec: PageSpec, listed: list[PageSpec]) -> PageSpec:
    """Number the page's name if another has it. Case is ignored, since the disk may ignore it."""
    taken = {one.name.casefold() for one in listed if one.subject != spec.subject}
    numbered = (f"{spec.name.removesuffix('.md')} ({number}).md" for number in count(2))
    names = chain([spec.name], numbered)
    return spec._replace(name=next(name for name in names if name.casefold() not in taken))


def _checkout_in(file: StateFile) -> Path | None:
    checkout = file.read().get("checkout")
    return Path(checkout) if isinstance(checkout, str) and os.path.isdir(checkout) else None


def checkout_of_page(settings: Settings, page: Path) -> Path | None:
    return _checkout_in(_list_file(settings, page.parent))


def checkouts(settings: Settings) -> list[Path]:
    """Return the existing checkouts that have pages, the most recently used first."""
    with suppress(OSError):
        lists = sorted(
            _lists_directory(settings).glob("*.json"), key=os.path.getmtime, reverse=True
        )
        return list(filter(None, map(_checkout_in, map(StateFile, lists))))
    return []
