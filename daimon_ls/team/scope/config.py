"""`daimon-team.toml`. A mistake in it is reported and can only narrow the scope."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from daimon_ls.model import limits, urls
from daimon_ls.model.errors import Problem
from daimon_ls.model.path_names import AUTHORS, path_segments, project_path
from daimon_ls.model.printable import one_line
from daimon_ls.model.redaction import redact
from daimon_ls.system import files

FILE_NAME = "daimon-team.toml"


class Config:
    """What a team's scope file says. Its URLs are kept without credentials."""

    def __init__(self, unreadable: Problem | None = None) -> None:
        self.scope: list[str] = []
        self.projects: dict[str, list[str]] = {}
        self.problems = [unreadable] if unreadable else []
        self.broken = unreadable is not None  # nothing could be read from it

    def repository_urls(self) -> list[str]:
        """Return the URL of every repository that the team's scope admits."""
        return [*self.scope, *(url for repos in self.projects.values() for url in repos)]

    def admits(self, origin: str) -> bool:
        return any(urls.same_repository(origin, url) for url in self.repository_urls())

    def mappings(self, origin: str) -> list[str]:
        """Return the projects that list the repository, first the one that daimon writes to."""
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
        return Config(unreadable=Problem(str(path), str(error.strerror)))
    if len(data) > limits.CONFIG_BYTES:
        return Config(unreadable=Problem(str(path), limits.too_large(limits.CONFIG_BYTES)))
    return parse(files.as_text(data), str(path))


def parse(text: str, path: str) -> Config:
    import tomli

    text = re.sub(r"\r\n?", "\n", text)
    try:
        document = tomli.loads(text)
    except tomli.TOMLDecodeError as error:
        problem = Problem(path, f"not valid TOML: {redact(error.msg)}", error.lineno)
        return Config(unreadable=problem)
    except (ValueError, RecursionError):
        return Config(unreadable=Problem(path, "not valid TOML"))
    return _Checker(text, path).check(document)


def _lines_of_keys(text: str) -> dict[tuple[str, ...], int]:
    """Return the line of each key. tomli keeps no positions, so each statement is parsed alone."""
    import tomli

    found: dict[tuple[str, ...], int] = {}
    table: tuple[str, ...] = ()
    pending: list[str] = []
    for number, line in enumerate(text.split("\n"), 1):
        pending.append(line)
        if len(pending) > 1 and not re.search(r"[\]}]|\"\"\"|'''", line):
            continue  # this line cannot end a value of several lines
        try:
            paths = list(_key_paths(tomli.loads("\n".join(pending))))
        except tomli.TOMLDecodeError:
            continue
        is_header = pending[0].lstrip().startswith("[")
        for path in paths:
            found.setdefault(path if is_header else table + path, number - len(pending) + 1)
        table, pending = paths[-1] if is_header else table, []
    return found


def _key_paths(table: dict[str, Any]) -> Iterator[tuple[str, ...]]:
    for key, value in table.items():
        yield (key,)
        yield from ((key, *path) for path in (_key_paths(value) if isinstance(value, dict) else ()))


class _Checker:
    def __init__(self, text: str, path: str) -> None:
        self.text, self.path, self.config = text, path, Config()
        self.lines: dict[tuple[str, ...], int] = {}

    def report(self, cause: str, *keys: str) -> None:
        """Record a problem at the line that `keys` lead to from the top of the file."""
        self.lines = self.lines or _lines_of_keys(self.text)
        line = next(filter(None, (self.lines.get(keys[:n]) for n in range(len(keys), 0, -1))), None)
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
        repos = self.repos(table, title, "projects", name)
        if path := project_path(name):
            self.config.projects.setdefault(path, []).extend(repos)
        elif AUTHORS in path_segments(name):
            self.report(
                f"{title} is ignored: the segment `{AUTHORS}` is reserved", "projects", name
            )
        else:
            self.report(f"{title} is ignored: its path is empty", "projects", name)

    def repos(self, table: Any, title: str, *keys: str) -> list[str]:
        if not isinstance(table, dict):
            self.report(f"{title} is ignored: it must be a table with a repos list", *keys)
            return []
        for key in sorted(table.keys() - {"repos"}):
            nested = isinstance(table[key], dict)
            hint = 'write a path in quotes, as [projects."a/b"]' if nested else "expected repos"
            self.report(f"{key} in {title} is ignored; {hint}", *keys, key)
        listed = table.get("repos", [])
        if not isinstance(listed, list):
            cause = f'repos in {title} is ignored: it must be a list, as repos = ["URL"]'
            self.report(cause, *keys, "repos")
            return []
        sound = [url for url in listed if _is_url(url)]
        if len(sound) < len(listed):
            self.report(f"an entry of repos in {title} is ignored: not one URL", *keys, "repos")
        return [urls.without_credentials(url) for url in sound]


def _is_url(value: Any) -> bool:
    if not isinstance(value, str) or re.search(r"[\ufffd,*\n]", value.strip()):
        return False
    return "/" in urls.normalize(value)
