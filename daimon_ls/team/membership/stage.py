"""The folder in which a clone is made or deleted, so that nobody reads half of one."""

import shutil
import stat
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path

from daimon_ls.model.errors import Refused
from daimon_ls.model.keys import digest
from daimon_ls.settings import Settings
from daimon_ls.store import layout
from daimon_ls.system import files, git


def _lock(settings: Settings, timeout: float = -1) -> AbstractContextManager[None]:
    name = f"joining-{digest(str(settings.team_dir / layout.STAGING))}.lock"
    return files.locked(settings.state_dir / name, timeout)


@contextmanager
def staging(settings: Settings) -> Iterator[Path]:
    """Yield an empty directory inside the team directory, which no reader takes for a sidecar."""
    settings.require_readable()
    if unfit := git.why_unfit(settings.cache_dir):
        raise Refused(f"{unfit}, and a team's memory is a git repository")
    stage = settings.team_dir / layout.STAGING
    with _lock(settings):
        created = [path for path in stage.parents if not path.exists()]
        delete(stage)  # what a killed run left
        try:
            yield files.private_dir(stage)
        finally:
            delete(stage)
            with suppress(OSError):
                for directory in created:
                    directory.rmdir()


def finish_interrupted(settings: Settings, clear_copies: Callable[[], None]) -> bool:
    """Remove what a killed `team leave`, `init` or `rejoin` left, and tell whether that was done.

    The folder goes last, so that it still marks the work as unfinished if this is killed too.
    """
    stage = settings.team_dir / layout.STAGING
    with suppress(OSError), _lock(settings, timeout=0):  # a running command holds the lock
        clear_copies()
        delete(stage)
        return True
    return False


def delete(directory: Path) -> None:
    shutil.rmtree(directory, ignore_errors=True)
    for path in directory.rglob("*"):  # Windows keeps read-only files, as git's objects are
        if path.is_file() and not path.is_symlink():
            path.chmod(stat.S_IWRITE)
    shutil.rmtree(directory, ignore_errors=True)
