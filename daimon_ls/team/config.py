"""`daimon-team.toml`. A mistake in it is reported and can only narrow the scope."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from daimon_ls import files
from daimon_ls.model import limits, urls
from daimon_ls.model.errors import Problem
from daimon_ls.model.names import AUTHORS, path_segments, project_path
from daimon_ls.model.redaction import redact
from daimon_ls.model.text import one_line

FILE_NAME = "daimon-team.toml"


@dataclass
class Config:
    """URLs are kept without credentials."""

    scope: list[str] = field(default_factory=list)
    projects: dict[str, list[str]] = field(default_factory=dict)
    problems: list[Problem] = field(default_factory=list)
    broken: bool = False  # nothing could be read from it

    def members(self) -> list[str]:
        return [*self.scope, *(url for repos in self.projects.values() for url in repos)]

    def admits(self, origin: str) -> bool:
        return any(urls.same_repository(origin, url) for url in self.members())

    def mappings(self, origin: str) -> list[str]:
        """The projects that list the repository; first the one that daimon would write to."""
        exact, equivalent = [], []
        for path, repos in self.projects.items():
            if urls.normalize(origin) in map(urls.normalize, repos):
                exact.append(path)
            elif any(urls.same_repository(origin, url) for url in repos):
                equivalent.append(path)
        return exact + equivalent


def load(clone: Path) -> Config:
    path = clone / FILE_NAME
    try:
        data = files.read_bounded(path, limits.CONFIG_BYTES)
    except FileNotFoundError:
        return Config()
    except OSError as error:
        return Config(problems=[Problem(str(path), str(error.strerror))], broken=True)
    if len(data) > limits.CONFIG_BYTES:
        return Config(problems=[Problem(str(path), "larger than the limit of 1 MiB")], broken=True)
    return parse(files.as_text(data), str(path))


def parse(text: str, path: str) -> Config:
    import tomli

    text = re.sub(r"\r\n?", "\n", text)
    try:
        document = tomli.loads(text)
    except tomli.TOMLDecodeError as error:
        problem = Problem(path, f"not valid TOML: {redact(error.msg)}", error.lineno)
        return Config(problems=[problem], broken=True)
    except (ValueError, RecursionError):
        return Config(problems=[Problem(path, "not valid TOML")], broken=True)
    return _Checker(text, path).check(document)


class _Checker:
    def __init__(self, text: str, path: str) -> None:
        self.text, self.path, self.config = text, path, Config()

    def report(self, cause: str, *landmarks: str) -> None:
        """tomli keeps no positions, so the line is found by the names that lead to it."""
        offset = 0
        for landmark in landmarks:
            found = re.compile(rf"(?m)^[^#\n]*?{re.escape(landmark)}").search(self.text, offset)
            offset = found.start() if found else offset
        line = self.text.count("\n", 0, offset) + 1
        self.config.problems.append(Problem(self.path, one_line(redact(cause), 300), line))

    def check(self, document: dict[str, Any]) -> Config:
        for key, value in document.items():
            if key == "scope":
                self.config.scope = self.repos(value, "[scope]", key)
            elif key == "projects" and isinstance(value, dict):
                for name, table in value.items():
                    self.project(name, table)
            else:
                self.report(f'{key} is ignored; expected [scope] or [projects."PATH"]', key)
        return self.config

    def project(self, name: str, table: Any) -> None:
        title = f'[projects."{name}"]'
        repos = self.repos(table, title, name)
        if path := project_path(name):
            self.config.projects.setdefault(path, []).extend(repos)
        elif AUTHORS in path_segments(name):
            self.report(f"{title} is ignored: the segment `{AUTHORS}` is reserved", name)
        else:
            self.report(f"{title} is ignored: its path is empty", "projects")

    def repos(self, table: Any, title: str, landmark: str) -> list[str]:
        if not isinstance(table, dict):
            self.report(f"{title} is ignored: it must be a table with a repos list", landmark)
            return []
        for key in sorted(table.keys() - {"repos"}):
            nested = isinstance(table[key], dict)
            hint = 'write a path in quotes, as [projects."a/b"]' if nested else "expected repos"
            self.report(f"{key} in {title} is ignored; {hint}", landmark, key)
        listed = table.get("repos", [])
        if not isinstance(listed, list):
            cause = f'repos in {title} is ignored: it must be a list, as repos = ["URL"]'
            self.report(cause, landmark, "repos")
            return []
        sound = [url for url in listed if _is_url(url)]
        if len(sound) < len(listed):
            self.report(f"an entry of repos in {title} is ignored: not one URL", landmark, "repos")
        return [urls.without_credentials(url) for url in sound]


def _is_url(value: Any) -> bool:
    if not isinstance(value, str) or re.search(r"[\ufffd,*\n]", value.strip()):
        return False
    return "/" in urls.normalize(value)
