"""The places that a new note can apply to, each as the action that records a note there."""

from pathlib import PurePosixPath
from typing import NamedTuple

from daimon_ls.lsp.protocol.action import Action
from daimon_ls.memory.read.file_notes import NamedLines
from daimon_ls.model.formats.applies_to import MOST_CHARS
from daimon_ls.model.notes import REPOSITORY, Json
from daimon_ls.model.printable import one_line

_QUOTED_WIDTH = 40


class SelectedCode(NamedTuple):
    first: int  # from 1
    last: int
    text: str  # empty if it spans several lines
    definition: NamedLines | None  # the innermost one that holds it


def _lines(first: int, last: int) -> Json:
    start, end = ({"line": line, "character": 0} for line in (first - 1, last))
    return {"range": {"start": start, "end": end}}


def _choice(name: str, title: str, description: str, arguments: Json) -> Action:
    return Action(name, title, "remember", arguments, description=one_line(description))


def of_path(path: str, *, is_folder: bool) -> list[Action]:
    """Return the choices for a file or a folder of the project, narrowest first."""
    folder = path if is_folder else PurePosixPath(path).parent.as_posix()
    choices = [] if is_folder else [_choice("file", "This file", path, {"at": path})]
    if folder != REPOSITORY:
        choices.append(_choice("folder", "This folder", f"{folder}/", {"at": f"{folder}/"}))
    return [*choices, _choice("repository", "The whole repository", "", {"at": REPOSITORY})]


def of_selection(path: str, selected: SelectedCode) -> list[Action]:
    """Return the choices for selected code, narrowest first, and then those with a trigger."""
    first, last, text, definition = selected
    lines = _lines(first, last)
    numbers = f"{first}-{last}" if last > first else str(first)
    pinned = [_choice("lines", "These lines", f"{path}:{numbers}", lines)]
    if definition:
        whole = _lines(definition.start, definition.end)
        pinned.append(_choice("definition", f"This {definition.kind}", definition.name, whole))
    broad = of_path(path, is_folder=False)
    if len(text) <= MOST_CHARS and text.splitlines() == [text]:
        title = f"Warn when someone adds “{one_line(text, _QUOTED_WIDTH)}”"
        broad += [
            _choice("trigger", title, _within(wide), wide.arguments | {"when": text})
            for wide in reversed(broad[1:])
        ]
    # `at` decides where the note applies. The range only says where the user is typing it.
    return [*pinned, *(one._replace(arguments=one.arguments | lines) for one in broad)]


def _within(choice: Action) -> str:
    return f"in {choice.description or 'the whole repository'}"


def as_code_action(choice: Action) -> Action:
    """Give the choice a title that is clear in a menu of other actions."""
    if choice.name == "trigger":
        return choice._replace(title=f"{choice.title} {choice.description}")
    return choice._replace(title=f"Record a rule for {choice.title.lower()}")
