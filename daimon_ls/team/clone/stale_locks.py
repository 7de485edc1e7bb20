"""Git's lock files that a killed command of ours left, told apart from anyone else's.

Each command that may take a lock holds a guard file, which the git process inherits. A guard that
nobody holds marks a command that died, and the locks made while it ran are abandoned.
"""

import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from daimon_ls.store import layout
from daimon_ls.system import files

_LOCAL = "local-"  # only these are waited for; `team status` may be fetching beside a pass
_LONGEST_COMMAND = 600  # seconds; no git holds a lock that long, whoever started it
_SETTLED = 0.5  # a lock this young may be that of a live git that updates a ref


def _guard_folder(clone: Path) -> Path:
    return layout.scratch_dir(clone) / "running"


@contextmanager
def guard(clone: Path, *, local: bool) -> Iterator[tuple[int, ...]]:
    """Hold a guard file and yield the descriptors for git to inherit. A kill leaves the file."""
    path = (
        files.private_dir(_guard_folder(clone)) / f"{_LOCAL if local else ''}{os.urandom(8).hex()}"
    )
    with open(path, "xb") as file:
        if sys.platform == "win32":
            yield ()
        else:
            import fcntl

            fcntl.flock(file, fcntl.LOCK_EX)
            yield (file.fileno(),)
    path.unlink(missing_ok=True)


def _is_held(path: Path) -> bool:
    try:
        if sys.platform == "win32":
            path.rename(path)  # refused while the file is open
        else:
            import fcntl

            with open(path, "rb") as file:
                fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except FileNotFoundError:
        return False
    except OSError:
        return True
    return False


def wait_for_orphans(clone: Path, seconds: float) -> None:
    """Wait for git processes that outlived the pass that started them."""
    deadline = time.monotonic() + seconds
    while (
        any(map(_is_held, _guard_folder(clone).glob(f"{_LOCAL}*"))) and time.monotonic() < deadline
    ):
        time.sleep(0.02)


def _modification_times(paths: list[Path]) -> dict[Path, float]:
    times = {}
    for path in paths:
        with suppress(OSError):
            times[path] = path.stat().st_mtime
    return times


def sweep(clone: Path) -> None:
    """Remove abandoned locks."""
    git_dir = clone / ".git"
    dead = _modification_times(
        [path for path in _guard_folder(clone).glob("*") if not _is_held(path)]
    )
    locks = [*git_dir.glob("*.lock"), *git_dir.glob("ref*/**/*.lock")]
    for lock, made in _modification_times(locks).items():
        age = time.time() - made
        if age > _LONGEST_COMMAND or any(0 <= made - at < _LONGEST_COMMAND for at in dead.values()):
            time.sleep(min(max(_SETTLED - age, 0), _SETTLED))
            if _modification_times([lock]) == {lock: made}:
                with suppress(OSError):  # Windows refuses while its owner lives
                    lock.unlink()
    for path in dead:
        with suppress(OSError):
            path.unlink()
