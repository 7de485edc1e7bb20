"""The stored form of `applies_to`, which says where a note applies, and its limits."""

import re

from daimon_ls.model.errors import BadInput
from daimon_ls.model.notes import REPOSITORY, AppliesTo, Json

KEY = "applies_to"
EVERY_PROJECT = "*"
MOST_ENTRIES = 20  # of paths, and of triggers
MOST_CHARS = 200  # in a pattern, a trigger or a prefix of projects
MOST_PATH_CHARS = 1000
MOST_STARS = 3  # of `*`, and of `**`: each one multiplies the time that a match can take


def parse(stored: object) -> AppliesTo:
    """Return the stored value, or raise BadInput if it is malformed or passes a limit."""
    if not isinstance(stored, dict):
        raise BadInput(f"{KEY} must be an object")
    projects = stored.get("projects")
    if not isinstance(projects, str | None) or len(projects or "") > MOST_CHARS:
        raise BadInput(f"give the projects as one prefix of at most {MOST_CHARS} characters")
    paths, when, literal = (_texts(stored, name) for name in ("paths", "when", "literal"))
    found = AppliesTo(paths, when, projects or None, literal)
    for trigger in when:
        if len(trigger) > MOST_CHARS or trigger.splitlines() != [trigger]:
            raise BadInput(f"a trigger must be one line of at most {MOST_CHARS} characters")
    for entry in paths:
        _check_path(entry, found.is_pattern(entry))
    return found


def _texts(stored: Json, name: str) -> tuple[str, ...]:
    values, what = stored.get(name) or [], "trigger" if name == "when" else "path"
    if not isinstance(values, list) or not all(isinstance(value, str) for value in values):
        raise BadInput(f"{KEY}.{name} must be a list of texts")
    if len(values) > MOST_ENTRIES:
        raise BadInput(f"a note can have at most {MOST_ENTRIES} {what}s; split it in two")
    if not all(value.strip() for value in values):
        raise BadInput(f"a {what} cannot be empty; give the text to look for")
    return tuple(dict.fromkeys(values))


def _check_path(entry: str, is_pattern: bool) -> None:
    most = MOST_CHARS if is_pattern else MOST_PATH_CHARS
    if len(entry) > most:
        raise BadInput(f"a path or pattern is longer than {most:,} characters; shorten it")
    is_absolute = entry.startswith("/") and not is_pattern
    if is_absolute or ".." in entry.split("/") or re.search("[\0\n\r\ud800-\udfff]", entry):
        raise BadInput("a path or pattern must name files inside the repository")
    folders = entry.removeprefix("!").split("/").count("**")
    if is_pattern and max(folders, entry.count("*") - 2 * folders) > MOST_STARS:
        raise BadInput(f"a pattern can have at most {MOST_STARS} of * and {MOST_STARS} of **")


def read(stored: object) -> AppliesTo | None:
    """Return the stored value, or None if it is missing, empty or unusable."""
    try:
        found = parse(stored) if stored else None
    except BadInput:
        return None
    return found if found and any(found) else None


def as_stored(scope: AppliesTo | None) -> Json:
    """Return the stored form. That of no scope is empty, which is how an edit removes one."""
    if not (scope and any(scope)):
        return {}
    return scope.as_json() | ({"literal": list(scope.literal)} if scope.literal else {})


def merged(new: AppliesTo, old: AppliesTo) -> AppliesTo:
    """Return the scope of a restated note, with its earlier paths and triggers."""
    paths = tuple(dict.fromkeys(new.paths + old.paths))
    return AppliesTo(
        tuple(entry for entry in paths if entry != REPOSITORY) or paths,
        tuple(dict.fromkeys(new.when + old.when)),
        new.projects or old.projects,
        tuple(dict.fromkeys(new.literal + old.literal)),
    )


def covers_project(prefix: str | None, project: str) -> bool:
    """Tell whether a project's path in the team's repository is under that prefix."""
    return prefix == EVERY_PROJECT or bool(prefix and f"{project}/".startswith(f"{prefix}/"))
