"""Starting a sync that nobody waits for."""

import os
from pathlib import Path

from daimon_ls.settings import Settings
from daimon_ls.system import spawn
from daimon_ls.team.scope import clones


def start_sync(settings: Settings, root: Path | None) -> bool:
    """Start a detached sync for the project at `root`, and tell whether it started."""
    if not settings.autosync or settings.disabled or not clones.all_clones(settings):
        return False
    arguments, variables = {"root": os.path.abspath(root or os.sep)}, settings.as_variables()
    try:
        spawn.leave(
            spawn.start(
                "background sync", arguments, variables, detached=True, cwd=settings.team_dir
            )
        )
    except OSError:
        return False
    return True
