"""`team leave`."""

from collections.abc import Callable
from pathlib import Path

from daimon_ls.memory.memory import Memory
from daimon_ls.memory.teams.after_sync import finish_interrupted_write
from daimon_ls.memory.teams.summary import NO_TEAM
from daimon_ls.memory.teams.sync import sync
from daimon_ls.memory.write.outcome import Outcome
from daimon_ls.model.errors import BadInput, NotPublished
from daimon_ls.model.notes import Json
from daimon_ls.model.printable import one_line, plural
from daimon_ls.system.spawn import Parent
from daimon_ls.team.membership import leave as leaving
from daimon_ls.team.scope import clones
from daimon_ls.team.sync import state

_STAYS = "your notes stay on this machine, and those that you shared stay with the team"


def leave(
    memory: Memory, name: str | None, confirm: Callable[[list[str]], None], *, force: bool = False
) -> Outcome:
    """Push what is waiting, then remove the team's clone and its notes from this machine.

    `confirm` gets the preview, and raises to decline. `force` gives up what cannot be pushed.
    """
    if memory.finished_leaving and not clones.all_clones(memory.settings):
        return Outcome(None, "finished leaving the team", [_STAYS], {"clone": name})
    finish_interrupted_write(memory)
    clone, own = _clone_named(memory, name), memory.own_authors()
    team = clones.address_of(clone)
    confirm(_preview(clone, leaving.waiting(clone, own), force))
    synced = None
    if leaving.waiting(clone, own):
        synced = sync(memory.settings, memory.project.root, memory.actor)
    if left := leaving.remove(memory.settings, clone, own, memory.clear_removed_teams, force=force):
        why = "; ".join([*synced.lines, *synced.warnings]) if synced else "they are new"
        cure = "try again later, or add --force to leave without them"
        raise NotPublished(
            one_line(f"still a member: {plural(len(left), 'file')} not pushed ({why}); {cure}")
        )
    state.touch(memory.settings)
    return Outcome(None, f"left {team}", [_STAYS], {"clone": clone.name})


def preview_for(parent: Parent, root: str, name: str) -> list[str]:
    """Return the preview of leaving a team, in a child process for an editor."""
    memory = Memory.at(root)
    clone = _clone_named(memory, name or None)
    return _preview(clone, leaving.waiting(clone, memory.own_authors()), force=False)


def leave_for(parent: Parent, root: str, name: str) -> Json:
    return leave(Memory.at(root), name or None, lambda preview: None).as_json()


def _clone_named(memory: Memory, name: str | None) -> Path:
    found = clones.all_clones(memory.settings)
    if not found:
        raise BadInput(NO_TEAM)
    chosen = [clone for clone in found if name in (None, clone.name, _name_to_type(clone))]
    if len(chosen) != 1:
        names = ", ".join(map(_name_to_type, found))
        raise BadInput(one_line(f"name the team to leave, as one of: {names}"))
    return chosen[0]


def _name_to_type(clone: Path) -> str:
    return clone.name.lstrip("-")  # or it would be taken for an option


def _preview(clone: Path, waiting: list[str], force: bool) -> list[str]:
    otherwise = "you leave without them." if force else "nothing is removed."
    pushing = f"{plural(len(waiting), 'file')} of yours will be pushed first; if that fails, "
    return [
        pushing + otherwise if waiting else "Everything of yours has been pushed.",
        one_line(f"The clone {clone} will be removed, and teammates' notes leave this machine."),
        "What you shared stays with the team. To take a note back, forget it before you leave.",
    ]
