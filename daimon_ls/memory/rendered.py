"""Briefs and notes saved as files for an editor to open. They go when anything is withheld."""

import re
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from daimon_ls import files
from daimon_ls.model import folds
from daimon_ls.model.keys import digest
from daimon_ls.settings import Settings
from daimon_ls.store.ledgers import Ledgers

if TYPE_CHECKING:
    from daimon_ls.memory.session import Memory

_MARKER = ".ledgers"
_KEPT_FILES = 200


def directory(settings: Settings) -> Path:
    return settings.cache_dir / "notes"


def _state_of(ledgers: Ledgers) -> bytes:
    """Changes with anything that withholds a note, in any project."""
    local = [
        (
            sorted(one.forgets.refs.items()),
            sorted(q.id for q in folds.fold_trust(one.trust.rows).values() if q.state == "active"),
            one.events.garbage or one.trust.garbage,
        )
        for one in ledgers.local
    ]
    published = [
        (sorted(one.tombstones), sorted(c.id for c in one.claims.values() if c.active), one.damaged)
        for one in ledgers.published
    ]
    return digest(repr([part for part in (*local, *published) if any(part)])).encode()


def _saved(settings: Settings) -> list[Path]:
    return [path for path in directory(settings).glob("*/*") if path.is_file()]


def drop_if_stale(settings: Settings, ledgers: Ledgers) -> None:
    marker = directory(settings) / _MARKER
    with suppress(OSError):  # no marker: nothing was saved
        if marker.read_bytes() != _state_of(ledgers):
            for path in _saved(settings):
                path.unlink(missing_ok=True)
            marker.unlink()


def save(memory: "Memory", name: str, text: str) -> Path:
    """Write `name`, such as `brief.md`, among this project's files. Same name, same path."""
    settings, ledgers = memory.settings, memory.view().ground.ledgers
    drop_if_stale(settings, ledgers)
    marker = directory(settings) / _MARKER
    if not marker.exists():
        files.write_atomic(marker, _state_of(ledgers))
    path = marker.parent / digest(memory.project.bucket, 8) / re.sub(r"[^\w. -]|^\.", "-", name)
    data = text.encode(errors="replace")
    with suppress(OSError):
        if path.read_bytes() == data:
            return path
    with suppress(OSError):
        for old in sorted(_saved(settings), key=lambda p: p.stat().st_mtime)[:-_KEPT_FILES]:
            old.unlink()
    files.write_atomic(path, data)
    return path
