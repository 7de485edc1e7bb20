"""What sync remembers between passes, for status and the editor. No decision rests on it."""

import time
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from daimon_ls.model.keys import digest
from daimon_ls.model.notes import Json
from daimon_ls.model.times import DAY
from daimon_ls.settings import Settings
from daimon_ls.system import files
from daimon_ls.system.state_files import StateFile, strings
from daimon_ls.team.sync.state_paths import directory, state_file

FRESH, OFFLINE, REWRITTEN, FAILED = "fresh", "offline", "rewritten", "failed"
DENIED, REFUSED = "credentials refused", "refused"
_NOTICES_KEPT = 50


class Notice(NamedTuple):
    """Something that happened once, where a warning is something that still holds."""

    text: str
    at: float
    told: bool = False


class SyncState:  # not a dataclass, whose import would slow every sync
    def __init__(self, clone: Path) -> None:
        self.clone = str(clone)
        self.running = False  # also true after a kill; only the lock tells the two apart
        self.outcome: str | None = None
        self.last_sync: float | None = None  # when a pass last took in all that the remote had
        self.warnings: list[str] = []
        self.notices: list[Notice] = []
        self.noticed: list[str] = []  # digests of what is never said again
        self.refused_push: str | None = None  # the warning, until nothing is left to push
        self.last_packed = 0.0  # when git was last asked to pack the clone

    def has_noticed(self, once: str) -> bool:
        return digest(once) in self.noticed

    def notice(self, text: str, *, once: str | None = None) -> None:
        if once and self.has_noticed(once):
            return
        if once:
            self.noticed.append(digest(once))
        self.notices = [*self.notices, Notice(text, time.time())][-_NOTICES_KEPT:]

    def mark_told(self) -> None:
        self.notices = [notice._replace(told=True) for notice in self.notices]

    def untold(self) -> list[str]:
        """Return the notices of the last day that no person has seen."""
        return [n.text for n in self.notices if not n.told and time.time() - n.at < DAY]


def just_cloned(clone: Path) -> SyncState:
    state = SyncState(clone)
    state.outcome, state.last_sync, state.last_packed = FRESH, time.time(), time.time()
    return state


def load(settings: Settings, clone: Path) -> SyncState:
    record, state = state_file(settings, clone).read(), SyncState(clone)
    try:
        state.running = bool(record["running"])
        state.outcome = record["outcome"] and str(record["outcome"])
        state.last_sync = record["last_sync"] and float(record["last_sync"])
        state.warnings, state.noticed = strings(record, "warnings"), strings(record, "noticed")
        notices = record["notices"]
        state.notices = [Notice(str(n["text"]), float(n["at"]), bool(n["told"])) for n in notices]
        state.refused_push = str(record.get("refused_push") or "") or None
        state.last_packed = float(record.get("last_packed", 0))
    except (LookupError, TypeError, ValueError):
        return SyncState(clone)
    return state


def save(settings: Settings, state: SyncState) -> None:
    """Write the state under the pass lock. A failure to write never stops a sync."""
    record = vars(state) | {"notices": [notice._asdict() for notice in state.notices]}
    with suppress(OSError):
        state_file(settings, Path(state.clone)).write(record)


def _queue_file(settings: Settings, clone: Path) -> StateFile:
    return StateFile(directory(settings) / f"{digest(str(clone))}-queued.json", durable=False)


def _acts_in(record: Json) -> dict[str, list[str]]:
    acts = record.get("acts")
    return {name: strings(acts, name) for name in acts} if isinstance(acts, dict) else {}


def queued_acts(settings: Settings, clone: Path) -> dict[str, list[str]]:
    """Return each act that no sync has pushed, with the checkpoints that it added.

    The files alone cannot tell, since one act can change no checkpoint or a great many.
    """
    return _acts_in(_queue_file(settings, clone).read())


def queue_act(settings: Settings, clone: Path, checkpoints: Collection[str]) -> None:
    act = {str(time.time_ns()): sorted(checkpoints)}
    with suppress(OSError):
        _queue_file(settings, clone).update(lambda record: {"acts": _acts_in(record) | act})


def mark_pushed(settings: Settings, clone: Path, acts: Collection[str]) -> None:
    def without_them(record: Json) -> Json:
        return {"acts": {name: act for name, act in _acts_in(record).items() if name not in acts}}

    if acts:
        with suppress(OSError):
            _queue_file(settings, clone).update(without_them)


def touch(settings: Settings) -> None:
    with suppress(OSError):
        (files.private_dir(directory(settings)) / "changed").touch(mode=0o600)


def log_path(settings: Settings) -> Path:
    return settings.state_dir / "sync.log"


def log(settings: Settings, lines: list[str]) -> None:
    """Append lines to the sync log. They must hold no note text and no credentials."""
    from daimon_ls.system import logs

    logs.append(log_path(settings), lines)
