"""Finds the folders in the sidecars that a write goes to."""

from contextlib import suppress

from daimon_ls.memory.memory import Memory
from daimon_ls.store import layout
from daimon_ls.store.layout import Folder
from daimon_ls.team.scope import writes
from daimon_ls.team.scope.writes import Route


def for_ledgers(memory: Memory, *, mirror: bool = False) -> list[Route]:
    """Return where this project's ledger rows go, which is nowhere with the team off."""
    if not memory.settings.team:
        return []
    routed = writes.route(memory.settings, memory.project)
    return routed.routes if mirror else routed.granted


def filed_as(memory: Memory, route: Route) -> str:
    """Return the name of the user's folder there, which may be spelled in another case."""
    with suppress(OSError):  # writing to it will name the cause
        return layout.author_folder(route.sidecar, route.project, memory.slug).path.name
    return memory.slug


def to_folder(memory: Memory, folder: Folder) -> Route:
    return Route(memory.settings.team_dir / (folder.sidecar or ""), folder.project)
