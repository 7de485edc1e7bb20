"""Indexes a large team's other projects in the background, after a first answer for this one."""

from contextlib import suppress

from daimon_ls.memory.memory import Memory
from daimon_ls.system import files, spawn

_UNFINISHED = (
    "the team's other projects are still being indexed, so a note that they recorded for this one"
    " too may be missing; `daimon-ls team sync` waits for that"
)


def start_on_other_projects(memory: Memory) -> str:
    """Start the indexing in a detached process, and return what to tell the user meanwhile."""
    arguments, variables = {"root": str(memory.project.root)}, memory.settings.as_variables()
    with suppress(OSError):
        spawn.leave(spawn.start("index other projects", arguments, variables, detached=True))
    return _UNFINISHED


def index_other_projects(parent: spawn.Parent, root: str) -> None:
    """Index every project, unless an earlier such process still does."""
    memory = Memory.at(root)
    lock = memory.settings.cache_dir / "index" / "other-projects.lock"
    with suppress(TimeoutError), files.locked(lock, 0):
        memory.refresh()
