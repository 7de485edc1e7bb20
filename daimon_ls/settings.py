"""Settings: a process variable wins, even when empty; then the env file; then the default."""

import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from daimon_ls.model import limits
from daimon_ls.model.errors import Problem, Refused
from daimon_ls.model.formats import envfile
from daimon_ls.model.keys import digest
from daimon_ls.system import files

_TRUE = ("1", "true", "yes", "on")
_FALSE = ("", "0", "false", "no", "off")
# These say whether, where and under which name a note is stored or sent, so no guess is safe.
_SAFETY_SETTINGS = frozenset(
    f"DAIMON_{name}"
    for name in (
        *("DISABLE", "TEAM", "AUTHOR", "TEAM_PROJECT", "LS_AUTOSYNC", "PROJECT_DIR"),
        *("TEAM_DIR", "CHECKPOINT_DIR", "LS_CACHE_DIR", "LS_STATE_DIR"),
    )
)
_HOME_VARIABLE = r"^\$(?:HOME\b|\{HOME\})"
_NOT_EXPANDED = "holds a variable or a command, which is not expanded; write the value itself"


class SettingValue(NamedTuple):
    """A setting's value in force, and where it came from."""

    value: str
    origin: str  # "environment", "FILE:LINE" or "default"


class Settings(NamedTuple):  # not a dataclass, whose import would slow the hook before each prompt
    env_file: Path
    team: bool
    author: str | None
    team_dir: Path
    team_project: str | None
    retention_days: int
    checkpoint_dir: Path
    project_dir: Path | None
    history: int
    carry: bool
    carry_max: int
    disabled: bool
    autosync: bool
    documents: bool
    record_folders: tuple[str, ...]  # besides the usual ones
    cache_dir: Path
    state_dir: Path
    sources: dict[str, SettingValue]
    problems: tuple[Problem, ...]
    daimon_differs: tuple[Problem, ...]  # where daimon reads the same setting otherwise
    unreadable: tuple[Problem, ...]  # the problems that stop every write and background sync

    @property
    def why_not_recording(self) -> str | None:
        if self.unreadable:
            return f"the settings cannot be read ({self.unreadable[0]})"
        return "DAIMON_DISABLE is on" if self.disabled else None

    @property
    def stores_id(self) -> str:
        """Return a digest of the two folders that hold notes, to name what is derived from them."""
        return digest(f"{self.checkpoint_dir}\0{self.team_dir}")

    @property
    def journal_file(self) -> Path:
        return self.state_dir / "writing" / f"{self.stores_id}.json"

    @property
    def inbox_file(self) -> Path:
        return self.state_dir / "inbox" / f"{self.stores_id}.json"

    def require_readable(self) -> None:
        """Raise Refused if a setting that decides where notes go could not be read."""
        if self.unreadable:
            raise Refused(f"nothing was written: {self.why_not_recording}")

    def as_variables(self) -> dict[str, str]:
        """Return the variables that make a child process use the same folders."""
        if self.unreadable:  # the child must meet the same problem, and not our defaults
            return {}
        return {
            "DAIMON_ENV_FILE": str(self.env_file),
            "DAIMON_TEAM_DIR": str(self.team_dir),
            "DAIMON_CHECKPOINT_DIR": str(self.checkpoint_dir),
            "DAIMON_LS_CACHE_DIR": str(self.cache_dir),
            "DAIMON_LS_STATE_DIR": str(self.state_dir),
        }


class _Reader:
    """Reads only the settings that it is asked for, since the env file also holds API keys."""

    def __init__(self, environ: Mapping[str, str]) -> None:
        self.environ = environ
        self.sources: dict[str, SettingValue] = {}
        self.problems: list[Problem] = []
        self.differs: list[Problem] = []
        self.entries: dict[str, envfile.Assignment] = {}
        self.bad_lines: list[envfile.BadLine] = []
        self.unreadable: dict[str, Problem] = {}  # by the name of the setting that is in doubt
        self.file = self.path("ENV_FILE", Path.home() / ".daimon" / "env")
        if self.problems:
            self._mark_unreadable(self.problems[0], *_SAFETY_SETTINGS)
        elif cause := self._read_file():
            self._report(Problem(str(self.file), cause), *_SAFETY_SETTINGS - environ.keys())

    def _mark_unreadable(self, problem: Problem, *names: str) -> None:
        """Record that these settings cannot be trusted, if they decide where notes go."""
        for name in _SAFETY_SETTINGS.intersection(names):
            self.unreadable.setdefault(name, problem)

    def _report(self, problem: Problem, *names: str) -> None:
        self.problems.append(problem)
        self._mark_unreadable(problem, *names)

    def _reject(self, short_name: str, cause: str) -> None:
        name = f"DAIMON_{short_name}"
        self._report(self._problem_with(name, cause), name)

    def _read_file(self) -> str | None:
        """Read the entries. Return the cause if the file is there and cannot be read."""
        try:
            data = files.read_bounded(self.file, limits.CONFIG_BYTES, follow=True)
        except (FileNotFoundError, NotADirectoryError):
            return "is a link to a file that is missing" if self.file.is_symlink() else None
        except OSError as error:
            return None if str(self.file) == os.devnull else str(error.strerror)
        if len(data) > limits.CONFIG_BYTES:
            return limits.too_large(limits.CONFIG_BYTES)
        text = files.as_text(data)
        if "\0" in text:
            return "is not UTF-8 text; save it as UTF-8"
        self.entries, self.bad_lines = envfile.parse(text)
        if data.startswith((b"\xef\xbb\xbf", b"\xff\xfe", b"\xfe\xff")):
            cause = "daimon misreads a byte order mark; save the file as plain UTF-8"
            self.differs.append(Problem(str(self.file), cause, 1))
        return None

    def _problem_with(self, name: str, cause: str) -> Problem:
        if name in self.environ:
            return Problem("environment", f"{name} {cause}")
        return Problem(str(self.file), f"{name} {cause}", self.entries[name].line)

    def text(self, short_name: str, default: object = "") -> str | None:
        name = f"DAIMON_{short_name}"
        if name in self.environ:
            source = SettingValue(self.environ[name].strip(), "environment")
        elif entry := self.entries.get(name):
            source = SettingValue(entry.value, f"{self.file}:{entry.line}")
            if entry.quirk:
                self.differs.append(self._problem_with(name, entry.quirk))
        else:
            self.sources[name] = SettingValue(str(default), "default")
            return None
        self.sources[name] = source
        return source.value or None

    def name(self, short_name: str) -> str | None:
        value = self.text(short_name)
        if value and envfile.holds_variable(value):
            self._reject(short_name, _NOT_EXPANDED)
            return None
        return value

    def names(self, short_name: str) -> tuple[str, ...]:
        """Return the items of a list that is separated by commas."""
        return tuple(filter(None, map(str.strip, (self.name(short_name) or "").split(","))))

    def flag(self, short_name: str, default: bool) -> bool:
        value = self.text(short_name, int(default))
        if value is None:
            return default
        name, word = f"DAIMON_{short_name}", value.lower()
        if word not in _TRUE + _FALSE:
            self._reject(short_name, "must be 1 or 0")
            return default
        meaning = word in _TRUE
        to_daimon = value != "0" if default else value in _TRUE
        if to_daimon != meaning and not short_name.startswith("LS_"):
            cause = f"is {'on' if to_daimon else 'off'} to daimon; write {int(meaning)}"
            self.differs.append(self._problem_with(name, cause))
        return meaning

    def number(self, short_name: str, default: int, least: int = 0) -> int:
        value = self.text(short_name, default)
        if value is None:
            return default
        if re.fullmatch(r"\+?[0-9]{1,9}", value) and int(value) >= least:
            return int(value)
        self._reject(short_name, f"must be a whole number, {least} or more; using {default}")
        return default

    def path(self, short_name: str, default: Path) -> Path:
        return self.optional_path(short_name, default) or default

    def optional_path(self, short_name: str, default: object = "") -> Path | None:
        """Return the path, unless it is relative.

        daimon takes a relative path from the current folder, which puts private notes inside a
        checkout. Any other reading would give the two tools different folders.
        """
        if (value := self.text(short_name, default)) is None:
            return None
        name = f"DAIMON_{short_name}"
        in_file = name not in self.environ
        with_tilde = re.sub(_HOME_VARIABLE, "~", value)
        expanded = os.path.expanduser(with_tilde)
        if in_file and envfile.holds_variable(with_tilde):
            self._reject(short_name, _NOT_EXPANDED)
            return None
        # As a process variable, the project's folder is like `--project`: nothing is stored in it.
        if not os.path.isabs(expanded) and (in_file or short_name != "PROJECT_DIR"):
            self._reject(short_name, "is a relative path; write it in full, or start it with ~/")
            return None
        if with_tilde != value:
            self.differs.append(
                self._problem_with(name, "has $HOME, which daimon leaves as is; write ~")
            )
        return Path(os.path.abspath(expanded))

    def report_unused_lines(self) -> None:
        """Report the lines that could not be parsed, and the misspelled names."""
        for name, cause, line in self.bad_lines:
            self._report_line(envfile.likely_meant(name, self.sources) or name, cause, line)
        unknown = [name for name in self.entries if name not in self.sources]
        for name in unknown:
            if meant := envfile.likely_meant(name, self.sources):
                cause = f"{name} is not a setting; did you mean {meant}?"
                self._report_line(meant, cause, self.entries[name].line)

    def _report_line(self, name: str, cause: str, line: int) -> None:
        """Report a line. It leaves no doubt about a setting that a process variable decides."""
        self._report(Problem(str(self.file), cause, line), *{name} - self.environ.keys())


def _absolute(folder: Path, usual_parent: str) -> Path:
    """Ignore a relative XDG variable, as the XDG specification says."""
    return folder if folder.is_absolute() else Path.home() / usual_parent / folder.name


def load(environ: Mapping[str, str] = os.environ) -> Settings:
    read = _Reader(environ)
    home = Path.home() / ".daimon"
    values = {
        "team": read.flag("TEAM", False),
        "author": read.name("AUTHOR"),
        "team_dir": read.path("TEAM_DIR", home / "team"),
        "team_project": read.name("TEAM_PROJECT"),
        "retention_days": read.number("TEAM_RETENTION_DAYS", 365),
        "checkpoint_dir": read.path("CHECKPOINT_DIR", home / "checkpoints"),
        "project_dir": read.optional_path("PROJECT_DIR"),
        "history": read.number("CHECKPOINT_HISTORY", 3, least=1),
        "carry": read.flag("CARRY", True),
        "carry_max": read.number("CARRY_MAX", 24),
        "disabled": read.flag("DISABLE", False),
        "autosync": read.flag("LS_AUTOSYNC", True),
        "documents": read.flag("LS_DOCUMENTS", True),
        "record_folders": read.names("LS_RECORD_FOLDERS"),
        "cache_dir": read.path("LS_CACHE_DIR", _absolute(files.cache_dir(), ".cache")),
        "state_dir": read.path("LS_STATE_DIR", _absolute(files.state_dir(), ".local/state")),
    }
    read.report_unused_lines()
    if read.unreadable:
        values["autosync"] = False
    if "DAIMON_DISABLE" in read.unreadable:
        values["disabled"] = True
    return Settings(
        **values,  # type: ignore[arg-type]
        env_file=read.file,
        sources=read.sources,
        problems=tuple(read.problems),
        daimon_differs=tuple(read.differs),
        unreadable=tuple(dict.fromkeys(read.unreadable.values())),
    )


def enable_team(settings: Settings) -> None:
    """Set DAIMON_TEAM=1 in the env file, and leave every other byte of it as it is."""
    target = settings.env_file.resolve()  # dotfile managers make it a link
    files.edit_text(target, lambda text: envfile.with_setting(text, "DAIMON_TEAM", "1"))
