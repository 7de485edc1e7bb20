"""What sync remembers between passes, for status and the editor. No decision rests on it."""

import time
from collections.abc import Collection
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path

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


@dataclass
class Notice:
    """Something that happened once, where a warning is something that still holds."""

    text: str
    at: float
    told: bool = False


@dataclass
class SyncState:
    clone: str
    running: bool = False  # also true after a kill; only the lock tells the two apart
    outcome: str | None = None
    last_sync: float | None = None  # when a pass last took in all that the remote had
    warnings: list[str] = field(default_factory=list)
    notices: list[Notice] = field(default_factory=list)
    noticed: list[str] = field(default_factory=list)  # digests of what is never said again
    refused_push: str | None = None  # the warning, until nothing is left to push
    last_packed: float = 0  # when git was last asked to pack the clone

    def has_noticed(self, once: str) -> bool:
        return digest(once) in self.noticed

    def notice(self, text: str, *, once: str | None = None) -> None:
        if once and self.has_noticed(once):
            return
        if once:
            self.noticed.append(digest(once))
        self.notices = [*self.notices, Notice(text, time.time())][-_NOTICES_KEPT:]

    def mark_told(self) -> None:
        for notice in self.notices:
            notice.told = True

    def untold(self) -> list[str]:
        """Return the notices of the last day that no person has seen."""
        return [n.text for n in self.notices if not n.told and time.time() - n.at < DAY]


def just_cloned(clone: Path) -> SyncState:
    return SyncState(str(clone), outcome=FRESH, last_sync=time.time(), last_packed=time.time())


def load(settings: Settings, clone: Path) -> SyncState:
    record = state_file(settings, clone).read()
    try:
        return SyncState(
            str(clone),
            bool(record["running"]),
            record["outcome"] and str(record["outcome"]),
            record["last_sync"] and float(record["last_sync"]),
            strings(record, "warnings"),
            [Notice(str(n["text"]), float(n["at"]), bool(n["told"])) for n in record["notices"]],
            strings(record, "noticed"),
            str(record.get("refused_push") or "") or None,
            float(record.get("last_packed", 0)),
        )
    except (LookupError, TypeError, ValueError):
        return SyncState(str(clone))


def save(settings: Settings, state: SyncState) -> None:
    """Write the state under the pass lock. A failure to write never stops a sync."""
    with suppress(OSError):
        state_file(settings, Path(state.clone)).write(asdict(state))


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
