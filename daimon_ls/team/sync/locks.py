"""The pass lock, which lets one sync at a time work in a clone."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from daimon_ls.store import layout
from daimon_ls.system import files

_LONGEST_WAIT = 900  # a pass ends by itself; this is for one that was suspended


def _lock_file(clone: Path) -> Path:
    return layout.scratch_dir(clone) / "pass.lock"


def _try_lock(held: ExitStack, path: Path) -> bool:
    try:
        held.enter_context(files.locked(path, timeout=0))
    except TimeoutError:
        return False
    return True


@contextmanager
def pass_lock(clone: Path, on_wait: Callable[[], None] = lambda: None) -> Iterator[None]:
    with ExitStack() as held:
        if not _try_lock(held, _lock_file(clone)):
            on_wait()
            held.enter_context(files.locked(_lock_file(clone), _LONGEST_WAIT))
        yield


@contextmanager
def pass_lock_unless_queued(clone: Path, wait: Callable[[], None]) -> Iterator[bool]:
    """Call `wait`, take the lock and yield True. Yield False if another background sync waits."""
    with ExitStack() as held:
        with ExitStack() as waiting:
            if is_next := _try_lock(waiting, layout.scratch_dir(clone) / "next.lock"):
                wait()
                held.enter_context(pass_lock(clone))
        yield is_next


@contextmanager
def pass_lock_if_free(clone: Path) -> Iterator[bool]:
    """Take the lock and yield True, or yield False at once if a pass is running."""
    with ExitStack() as held:
        yield _try_lock(held, _lock_file(clone))
