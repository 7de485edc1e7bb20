"""Briefs and notes saved as files for an editor to open."""

import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from daimon_ls.memory.memory import Memory
from daimon_ls.memory.snapshot import page_files
from daimon_ls.memory.snapshot.page_files import directory, empty, is_stale
from daimon_ls.model.keys import digest
from daimon_ls.settings import Settings
from daimon_ls.system import files

_KEPT_FILES = 200  # for each checkout


def folder(settings: Settings, checkout: Path) -> Path:
    """`checkout` is a real path. Its bucket would not do, since two checkouts can share one."""
    return directory(settings) / digest(ascii(str(checkout)))


def is_page(settings: Settings, real: Path) -> bool:
    return real.suffix == ".md" and str(real.parent.parent) == os.path.realpath(directory(settings))


def replace_missing(pages: list[Path]) -> bool:
    """Give editors an empty page to read in place of each that is gone. True if any was."""
    missing = [page for page in pages if not page.exists()]
    for page in missing:
        files.private_dir(page.parent)
        with suppress(FileExistsError):  # a server has just filled it
            page.touch(0o600, exist_ok=False)
            empty(page)
    return bool(missing)


def save(memory: Memory, page: Path, render: Callable[[], str]) -> str:
    """Write what `render` returns to a page in a `folder`, and return it."""
    settings = memory.settings
    if is_stale(settings, memory.snapshot().stored.disk.ledgers):
        memory.reread()  # another process knows of something withheld that we do not
    ledgers = memory.snapshot().stored.disk.ledgers  # taken first, so never newer than the text
    text = render()
    with page_files.locked_and_current(settings, ledgers):
        if not page.exists():
            _make_room(page.parent)
        files.write_if_changed(page, text.encode(errors="replace"), durable=False)
    return text


def _make_room(pages: Path) -> None:
    with suppress(OSError):
        for old in sorted(pages.iterdir(), key=os.path.getmtime)[:-_KEPT_FILES]:
            old.unlink()


def needs_filling(page: Path) -> bool:
    return page_files.is_empty(page)
