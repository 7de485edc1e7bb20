"""Counts the user's acts that a remote lacks. One act can change no checkpoint, or a great many."""

import time
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from daimon_ls.model.keys import digest
from daimon_ls.model.notes import Json
from daimon_ls.settings import Settings
from daimon_ls.system.state_files import StateFile
from daimon_ls.team.sync import state


def _file(settings: Settings, clone: Path) -> StateFile:
    return StateFile(state.directory(settings) / f"{digest(str(clone))}-queued.json", durable=False)


def _acts(record: Json) -> dict[str, list[str]]:
    acts = record.get("acts")
    listed = acts.items() if isinstance(acts, dict) else ()
    return {name: files for name, files in listed if isinstance(files, list)}


def add(settings: Settings, clone: Path, checkpoints: Collection[str]) -> None:
    """Record one act, with the names of the checkpoints that it put in the clone."""
    act = {str(time.time_ns()): sorted(checkpoints)}
    with suppress(OSError):
        _file(settings, clone).update(lambda record: {"acts": _acts(record) | act})


def waiting(settings: Settings, clone: Path) -> dict[str, list[str]]:
    """Return each recorded act that no sync has pushed, with its checkpoints."""
    return _acts(_file(settings, clone).read())


def remove(settings: Settings, clone: Path, pushed: Collection[str]) -> None:
    def without_them(record: Json) -> Json:
        return {"acts": {name: act for name, act in _acts(record).items() if name not in pushed}}

    if pushed:
        with suppress(OSError):
            _file(settings, clone).update(without_them)


def count(settings: Settings, clone: Path, new_checkpoints: Collection[str]) -> int:
    """Count the acts that wait. A new checkpoint that another program wrote counts as one."""
    acts = waiting(settings, clone).values()
    return len(acts) + len(set(new_checkpoints).difference(*acts))
