"""`team edit`: changes which repositories a team shares, by a draft that a person edits."""

from pathlib import Path

from daimon_ls.memory.memory import Memory
from daimon_ls.memory.teams.summary import NO_TEAM
from daimon_ls.model.errors import BadInput
from daimon_ls.model.printable import one_line
from daimon_ls.team.membership.scope_draft import ScopeDraft
from daimon_ls.team.scope import clones, config, writes

UNCHANGED = f"{config.FILE_NAME} is unchanged"
COMMITTED = f"committed {config.FILE_NAME}"


def teams(memory: Memory) -> dict[str, Path]:
    """Return the clone of each team that this machine has joined, by the team's address."""
    found = {clones.address_of(group[0]): group[0] for group in clones.by_remote(memory.settings)}
    if not found:
        raise BadInput(NO_TEAM)
    return found


def begin(memory: Memory, name: str | None) -> ScopeDraft:
    """Return the team's draft, with a line ready for this repository if the team lacks it."""
    memory.actor.require_person("team edit")
    joined = teams(memory)
    named = [clone for address, clone in joined.items() if name in (address, clone.name)]
    named = named or [clone for address, clone in joined.items() if (name or "") in address]
    if len(named) != 1:
        raise BadInput(one_line(f"name one of your teams: {', '.join(joined)}"))
    draft, team, origin = ScopeDraft(named[0]), config.load(named[0]), memory.project.origin
    suggestion = None
    if origin and not team.admits(origin):
        related = writes.related_repositories(memory.project, team)
        table = f'[projects."{writes.path_of(related[0], team)}"]' if related else "[scope]"
        suggestion = table, origin
    draft.begin(suggestion)
    return draft


def changed_text(draft: ScopeDraft) -> str | None:
    """Return the checked text of the draft, or None if it changes nothing."""
    if draft.is_edited and draft.difference(text := draft.checked()):
        return text
    return None


def finished_text(draft: ScopeDraft) -> str | None:
    """Do as `changed_text` does, and discard a draft that changes nothing."""
    if (text := changed_text(draft)) is None:
        draft.discard()
    return text


def commit(memory: Memory, draft: ScopeDraft, text: str) -> None:
    memory.actor.require_person("team edit")
    draft.commit(memory.settings, text, memory.slug)
