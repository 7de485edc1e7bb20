"""Starting a sync that nobody waits for."""

import os
import subprocess
import sys
import threading
from pathlib import Path

import daimon_ls
from daimon_ls.settings import Settings
from daimon_ls.team import clones

# The package's own parent comes last, for a copy that no installed path leads to.
_CHILD = (
    "import sys; sys.path.append(sys.argv[1]); "
    "from daimon_ls.memory.team import sync_in_background; sync_in_background(sys.argv[2])"
)
_WINDOWS_FLAGS = ("CREATE_NO_WINDOW", "CREATE_NEW_PROCESS_GROUP")


def start_sync(settings: Settings, root: Path | None) -> bool:
    """Says whether a sync was started. `root` is the project whose author is at work."""
    if not settings.autosync or settings.disabled or not clones.all_clones(settings):
        return False
    package_parent = os.path.dirname(daimon_ls.__path__[0])
    try:
        child = subprocess.Popen(
            [sys.executable, "-P", "-c", _CHILD, package_parent, os.path.abspath(root or os.sep)],
            cwd=settings.team_dir,
            env=_environment(settings),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
            creationflags=sum(getattr(subprocess, name, 0) for name in _WINDOWS_FLAGS),
        )
    except OSError:
        return False
    threading.Thread(target=child.wait, name="reap-sync", daemon=True).start()
    return True


def _environment(settings: Settings) -> dict[str, str]:
    """The child starts in another directory, where a relative path would mean something else."""
    search = os.environ.get("PYTHONPATH", "").split(os.pathsep)
    return {
        **os.environ,
        "PYTHONPATH": os.pathsep.join(filter(os.path.isabs, search)),
        "DAIMON_ENV_FILE": str(settings.env_file),
        "DAIMON_TEAM_DIR": str(settings.team_dir),
        "DAIMON_CHECKPOINT_DIR": str(settings.checkpoint_dir),
        "DAIMON_LS_CACHE_DIR": str(settings.cache_dir),
        "DAIMON_LS_STATE_DIR": str(settings.state_dir),
    }
