"""What sync remembers between passes, for status and the editor. No decision rests on it."""

import json
import time
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from daimon_ls import files
from daimon_ls.model.keys import digest
from daimon_ls.model.times import DAY, stamp
from daimon_ls.settings import Settings

VERSION = 1
FRESH, OFFLINE, DENIED, REWRITTEN, FAILED = (
    "fresh",
    "offline",
    "credentials refused",
    "rewritten",
    "failed",
)
_NOTICES_KEPT = 50
_LOG_BYTES = 256 * 1024


@dataclass
class Notice:
    """Something that happened once, where a warning is something that still holds."""

    text: str
    at: float
    told: bool = False


@dataclass
class State:
    clone: str
    running: bool = False  # also true after a kill; only the lock tells the two apart
    outcome: str | None = None
    last_sync: float | None = None  # when a pass last took in all that the remote had
    warnings: list[str] = field(default_factory=list)
    notices: list[Notice] = field(default_factory=list)
    noticed: list[str] = field(default_factory=list)  # digests of what is never said again

    def has_noticed(self, once: str) -> bool:
        return digest(once) in self.noticed

    def notice(self, text: str, *, once: str | None = None) -> None:
        if once and self.has_noticed(once):
            return
        self.noticed += [digest(once)] if once else []
        self.notices = [*self.notices, Notice(text, time.time())][-_NOTICES_KEPT:]

    def mark_told(self) -> None:
        for notice in self.notices:
            notice.told = True

    def untold(self) -> list[str]:
        return [n.text for n in self.notices if not n.told and time.time() - n.at < DAY]


def just_cloned(clone: Path) -> State:
    return State(str(clone), outcome=FRESH, last_sync=time.time())


def directory(settings: Settings) -> Path:
    """The server watches it: whatever changes the summary touches a file here."""
    return settings.state_dir / "sync"


def read_record(path: Path) -> dict[str, Any]:
    """A file of ours. One that is missing or damaged is empty; later versions only add keys."""
    try:
        record = json.loads(path.read_bytes())
    except (OSError, ValueError):
        return {}
    return record if isinstance(record, dict) else {}


def write_record(path: Path, record: dict[str, Any]) -> None:
    files.write_atomic(path, json.dumps({"version": VERSION, **record}, indent=1).encode())


def strings(record: dict[str, Any], key: str) -> list[str]:
    value = record.get(key)
    return [text for text in value if isinstance(text, str)] if isinstance(value, list) else []


def _path(settings: Settings, clone: Path) -> Path:
    return directory(settings) / f"{digest(str(clone))}.json"


def load(settings: Settings, clone: Path) -> State:
    record = read_record(_path(settings, clone))
    try:
        return State(
            str(clone),
            bool(record["running"]),
            record["outcome"] and str(record["outcome"]),
            record["last_sync"] and float(record["last_sync"]),
            strings(record, "warnings"),
            [Notice(str(n["text"]), float(n["at"]), bool(n["told"])) for n in record["notices"]],
            strings(record, "noticed"),
        )
    except (LookupError, TypeError, ValueError):
        return State(str(clone))


def save(settings: Settings, state: State) -> None:
    """Hold the clone's pass lock. A state directory that cannot be written never stops a sync."""
    with suppress(OSError):
        write_record(_path(settings, Path(state.clone)), asdict(state))


def touch(settings: Settings) -> None:
    with suppress(OSError):
        (files.private_dir(directory(settings)) / "changed").touch(mode=0o600)


def log_path(settings: Settings) -> Path:
    return settings.state_dir / "sync.log"


def log(settings: Settings, lines: list[str]) -> None:
    """Two files of bounded size. Callers pass no note text and no credentials."""
    path = log_path(settings)
    with suppress(OSError):
        files.private_dir(path.parent)
        if path.exists() and path.stat().st_size > _LOG_BYTES:
            path.replace(path.with_suffix(".log.1"))
        path.touch(mode=0o600)
        with path.open("a", encoding="utf-8", errors="backslashreplace") as file:
            file.write("".join(f"{stamp(time.time())} {line}\n" for line in lines))
