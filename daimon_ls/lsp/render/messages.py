"""Messages for an editor. A toast shows 55 characters, and its reader has no use for ids."""

import re
from typing import NamedTuple

from daimon_ls.lsp.protocol.action import Action
from daimon_ls.memory.teams.sharing import Why
from daimon_ls.model.errors import explain
from daimon_ls.model.printable import capital, plural

JOIN = Action("join", "Join a Team…", "join", {})
BACKFILL = Action("backfill", "Preview and Share…", "backfill", {})
STATUS = Action("status", "Team Status", "status", {"show": True})
SYNC = Action("sync", "Sync Now", "sync", {})
EDIT_TEAM = Action("editTeam", "Edit the Team's List", "editTeam", {})
PRIVATE = "Only you will read this: it is private."

_ID = r"\b[a-z]{1,2}-[0-9a-f]{6,}(?:-\d+)?\b"
_PATH = r"""(?<![^\s('"`])(?:~|[A-Za-z]:)?[/\\](?:[^\s/\\'"`]+[/\\])+"""  # up to its last name
# Advice for the command line: an editor has these actions on the note itself.
_ON_A_NOTE = re.compile(
    r"daimon-ls (show|recall|remember|reply|retire|resolve|reverify|confirm|trust list)"
    r"|--(because|supersedes|text)"
)
_STARTS_WITH_A_NAME = re.compile(r"\w+ must |\w*[._/]\w|git\b")  # of an argument, file or program
_BUTTONS = {
    "team backfill": BACKFILL,
    "team status": STATUS,
    "team sync": SYNC,
    "team init": JOIN,
    "team edit": EDIT_TEAM,
}


class Obstacle(NamedTuple):
    """What keeps notes on this machine."""

    label: str  # for a status bar
    reason: str
    remedy: Action


def _share(title: str) -> Action:
    return Action("share", title, "share", {})


OBSTACLES: dict[Why, Obstacle] = {
    "no-team": Obstacle("no team", "you have not joined a team", JOIN),
    "off": Obstacle("not sharing", "sharing is off", _share("Turn Sharing On…")),
    "out-of-scope": Obstacle(
        "not sharing", "the team does not list this project", _share("Add This Project…")
    ),
    "no-origin": Obstacle("not sharing", "this project has no origin", _share("How to Share…")),
    "unreadable": Obstacle("not sharing", "git cannot read this project", _share("How to Share…")),
    "disabled": Obstacle(
        "disabled", "DAIMON_DISABLE is on, or a setting cannot be read", _share("How to Share…")
    ),
}
UNSHARED_NOTE = Obstacle("", "the team does not have that note", BACKFILL)


def held_back(count: int) -> Obstacle:
    verb = "is" if count == 1 else "are"
    return Obstacle(f"{count} held back", f"{plural(count, 'note')} {verb} not shared", BACKFILL)


def uncommitted_list(team: str) -> Obstacle:
    remedy = Action("editTeam", "Check and Commit…", "editTeam", {"commit": True, "name": team})
    return Obstacle("list not committed", "your edit of the team's list is not committed", remedy)


def readers(obstacle: Obstacle | None) -> str:
    """Return the sentence that says who will read a note."""
    return f"Only on this machine: {obstacle.reason}." if obstacle else "Your team will read this."


def plain(sentence: str, *, has_buttons: bool) -> tuple[str, list[Action]]:
    """Reword a command-line message for an editor, and return the actions that it recommends."""
    first, *clauses = sentence.split("; ")
    kept, actions = [first], []
    for clause in clauses:
        buttons = [action for words, action in _BUTTONS.items() if f"daimon-ls {words}" in clause]
        actions += buttons
        if not (_ON_A_NOTE.search(clause) or (buttons and has_buttons)):
            kept.append(clause)
    text = re.sub(rf"the id {_ID}", "that id", "; ".join(kept))
    text = re.sub(_ID, "that note", text)
    # A command that is left for the user to type needs its paths.
    before, command, after = text.partition("daimon-ls ")
    text = (re.sub(_PATH, "", before) + command + after).rstrip(".") + "."
    return text if _STARTS_WITH_A_NAME.match(text) else capital(text), actions


def cause_of(error: Exception) -> str:
    """Describe an error with its cause first, since a file's name would fill a short message."""
    if isinstance(error, OSError) and error.strerror:
        return f"{error.strerror} ({error.filename})" if error.filename else error.strerror
    return explain(error)
