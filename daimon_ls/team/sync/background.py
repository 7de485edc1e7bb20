"""Starting a sync that nobody waits for."""

import os
import time
from contextlib import suppress
from pathlib import Path

from daimon_ls.settings import Settings
from daimon_ls.system import spawn
from daimon_ls.team.scope import clones

_PAUSE_SECONDS, _LONGEST_WAIT_SECONDS = 1, 15


def wait_for_a_pause(settings: Settings) -> None:
    """Wait until no checkpoint has been stored for a second, so that a run of notes is one push.

    Committing one at once would also make the next write of that second wait.
    """
    deadline = time.monotonic() + _LONGEST_WAIT_SECONDS
    with suppress(OSError):
        while time.monotonic() < deadline:
            age = time.time() - os.path.getmtime(settings.checkpoint_dir)
            if not 0 <= age < _PAUSE_SECONDS:
                return
            time.sleep(_PAUSE_SECONDS - age)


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
