"""What an agent has been told in one session, as files that are named by hashes.

Hosts run hooks at the same time, and only one of them can create a file, so nothing is locked.
"""

import os
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from daimon_ls.model.keys import digest
from daimon_ls.model.notes import Json
from daimon_ls.model.times import DAY
from daimon_ls.settings import Settings
from daimon_ls.system import files
from daimon_ls.system.state_files import StateFile

# A host that fires twice does so within this. A call without an id may really come again soon.
_SAME_SECONDS, _SAME_WITHOUT_ID_SECONDS = 60, 5
_KEPT = 30 * DAY


class Session:
    """One agent session. It has a numbered folder for each context that the model has had."""

    def __init__(self, settings: Settings, name: str) -> None:
        self._folder = settings.state_dir / "sessions" / digest(name)
        self._context = 0
        while (self._folder / str(self._context + 1)).exists():
            self._context += 1

    @property
    def _context_folder(self) -> Path:
        return self._folder / str(self._context)

    def forget(self) -> None:
        """Begin a new context, unless this is the second report of one compaction."""
        is_new = self._context and _age(self._context_folder) < _SAME_SECONDS
        if not is_new or any(self._context_folder.glob("call-*")):
            self._context += 1
        files.private_dir(self._context_folder)

    def is_repeat(self, call_id: str, what: str) -> bool:
        """Record a tool call, and tell whether the host has just reported the same one."""
        file = self._context_folder / f"call-{digest(call_id + what)}"
        if self._create(file):
            return False
        repeated = _age(file) < (_SAME_SECONDS if call_id else _SAME_WITHOUT_ID_SECONDS)
        file.touch()
        return repeated

    def count_unknown(self, names: Iterable[str]) -> int:
        """Count the names that have not been claimed in this context."""
        return len(set(map(digest, names)).difference(os.listdir(self._context_folder)))

    def claim(self, name: str) -> bool:
        """Record that something is being told to the agent. Return False if it was told before."""
        return self._create(self._context_folder / digest(name))

    def keep(self, name: str, record: Json) -> None:
        """Store a record for as long as this context lasts. It must hold no note's text."""
        StateFile(self._context_folder / f"kept-{digest(name)}", durable=False).write(record)

    def kept(self) -> list[Json]:
        paths = sorted(self._context_folder.glob("kept-*"))
        return list(filter(None, (StateFile(path).read() for path in paths)))

    def _create(self, file: Path) -> bool:
        """Create an empty file, and return False if it existed."""
        files.private_dir(self._context_folder)
        try:
            file.touch(0o600, exist_ok=False)
        except FileExistsError:
            return False
        return True


def _age(path: Path) -> float:
    return abs(time.time() - path.stat().st_mtime)


def remove_old(settings: Settings) -> None:
    """Delete the folders of sessions that have been idle for 30 days."""
    from shutil import rmtree  # slow to import

    for folder in (settings.state_dir / "sessions").glob("*"):
        with suppress(OSError):
            if max(map(os.path.getmtime, [folder, *folder.iterdir()])) < time.time() - _KEPT:
                rmtree(folder)
