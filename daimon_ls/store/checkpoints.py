"""Checkpoint files, and the pointers that daimon briefs from."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from daimon_ls.model import limits
from daimon_ls.model.errors import BadInput
from daimon_ls.model.formats import checkpoint
from daimon_ls.model.notes import Json
from daimon_ls.model.times import parse_time
from daimon_ls.store import layout
from daimon_ls.system import files

_LOCK_SECONDS = 10


def read(path: Path | str) -> Json:
    """Read a checkpoint file. Raise BadInput with the cause, whatever is wrong with it."""
    try:
        return checkpoint.decode(files.read_bounded(path, limits.CHECKPOINT_BYTES))
    except OSError as error:
        raise BadInput(str(error.strerror)) from None


def read_or_none(path: Path) -> Json | None:
    try:
        return read(path)
    except BadInput:
        return None


@contextmanager
def pointer_lock(directory: Path) -> Iterator[None]:
    """Hold the lock that daimon also takes. It waits only a second, so hold it briefly."""
    with files.locked(directory / layout.POINTER_LOCK, _LOCK_SECONDS):
        yield


def advance_pointers(directory: Path, document: Json, history: int) -> None:
    """Make the checkpoint `latest.json`. A pointer moves back only from a date in the future."""
    chain = [directory / "latest.json", *(directory / f"prev-{n}.json" for n in range(1, history))]
    with pointer_lock(directory):
        latest = read_or_none(chain[0]) or {}
        dates = [parse_time(each.get("created")) or 0 for each in (document, latest)]
        if latest == document or dates[0] < dates[1] <= time.time():
            return
        kept = [path for path in chain if path.exists()]
        # Copied rather than renamed, so that a kill never leaves the directory without a latest.
        for newer, older in reversed(list(zip(kept, chain[1:], strict=False))):
            with suppress(FileNotFoundError):
                files.write_atomic(older, newer.read_bytes())
        files.write_atomic(chain[0], checkpoint.encode(document))


def record_root(bucket: Path, root: Path) -> None:
    """Write the bucket's `root` file, through which daimon finds its checkout."""
    if not (bucket / "root").exists():
        files.write_atomic(bucket / "root", bytes(root) + b"\n")


def recorded_root(bucket: Path) -> Path | None:
    try:
        return Path(files.as_text((bucket / "root").read_bytes()).strip("\r\n"))
    except OSError:
        return None
