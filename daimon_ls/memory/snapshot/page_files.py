"""Emptying the editors' pages whenever anything is withheld.

They are not deleted, because an editor goes on showing the text of a file that is gone.
"""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from daimon_ls.settings import Settings
from daimon_ls.store.ledgers import Ledgers
from daimon_ls.system import files

_MARKER = ".ledgers"
_LOCK = ".lock"
_LOCK_SECONDS = 5
_EMPTIED = b"This page is out of date. If it does not fill again by itself, ask for it again.\n"


def directory(settings: Settings) -> Path:
    return settings.cache_dir / "notes"


def is_empty(page: Path) -> bool:
    """Tell whether a page was emptied or is gone."""
    try:
        return files.read_bounded(page, len(_EMPTIED)) == _EMPTIED
    except OSError:
        return True


def empty(page: Path) -> None:
    """Empty a page in place, which is quick for hundreds of pages and works on a full disk."""
    with suppress(FileNotFoundError), page.open("r+b") as file:
        file.truncate()
        with suppress(OSError):
            os.write(file.fileno(), _EMPTIED)


def empty_all(settings: Settings) -> None:
    for page in directory(settings).glob("*/*"):
        if page.is_file() and not page.is_symlink() and not is_empty(page):
            empty(page)


def is_stale(settings: Settings, ledgers: Ledgers) -> bool:
    try:
        return (directory(settings) / _MARKER).read_bytes() != ledgers.privacy_version().encode()
    except OSError:
        return directory(settings).is_dir()


@contextmanager
def locked_and_current(settings: Settings, ledgers: Ledgers) -> Iterator[None]:
    """Lock the pages, and empty them all if they may hold what these ledgers withhold."""
    with files.locked(directory(settings) / _LOCK, _LOCK_SECONDS):
        if is_stale(settings, ledgers):
            empty_all(settings)
            files.write_atomic(directory(settings) / _MARKER, ledgers.privacy_version().encode())
        yield


def empty_if_stale(settings: Settings, ledgers: Ledgers) -> None:
    if is_stale(settings, ledgers):
        with suppress(OSError), locked_and_current(settings, ledgers):
            pass
