"""One pass at a time in a clone."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from daimon_ls import files
from daimon_ls.store import layout

_LONGEST_WAIT = 900  # a pass ends by itself; this is for one that was suspended


def _pass_lock(clone: Path) -> Path:
    return layout.scratch_dir(clone) / "pass.lock"


def _taken(held: ExitStack, path: Path) -> bool:
    try:
        held.enter_context(files.locked(path, timeout=0))
    except TimeoutError:
        return False
    return True


@contextmanager
def turn(clone: Path, on_wait: Callable[[], None] = lambda: None) -> Iterator[None]:
    with ExitStack() as held:
        if not _taken(held, _pass_lock(clone)):
            on_wait()
            held.enter_context(files.locked(_pass_lock(clone), _LONGEST_WAIT))
        yield


@contextmanager
def background_turn(clone: Path) -> Iterator[bool]:
    """Yields False when another background sync is waiting, whose pass has yet to begin."""
    with ExitStack() as held:
        with ExitStack() as waiting:
            if is_next := _taken(waiting, layout.scratch_dir(clone) / "next.lock"):
                held.enter_context(turn(clone))
        yield is_next


@contextmanager
def free_turn(clone: Path) -> Iterator[bool]:
    """Never waits. Yields False while a pass runs."""
    with ExitStack() as held:
        yield _taken(held, _pass_lock(clone))
