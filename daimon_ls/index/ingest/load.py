"""Checkpoint files on their way into the index."""

import math
import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from operator import itemgetter
from pathlib import Path
from typing import NamedTuple

from daimon_ls.model.errors import BadInput
from daimon_ls.model.formats import checkpoint
from daimon_ls.model.notes import Json
from daimon_ls.model.times import CLOCK_SKEW
from daimon_ls.store import checkpoints
from daimon_ls.store.layout import Folder
from daimon_ls.system import files
from daimon_ls.team.clone.repo import commit_times

_PEEK_BYTES = 768
_CREATED = re.compile(rb'"created": ?"([^"]{4,40})"')


class CheckpointFile(NamedTuple):
    folder: Folder
    folder_id: int
    name: str
    signature: int

    @property
    def path(self) -> str:
        return f"{self.folder.path}{os.sep}{self.name}"


class Loaded(NamedTuple):
    checkpoint_file: CheckpointFile
    document: Json | None
    problem: str | None = None
    created: float = 0.0  # the date to show, which is never after the file arrived
    order: float = 0.0  # its place among its author's checkpoints
    stated: float = 0.0  # the date that it gives itself


def _peek_created(checkpoint_file: CheckpointFile) -> bytes:
    """Both tools write `created` near one end of the file. Only the order of work hangs on it."""
    try:
        descriptor = files.open_unlinked(checkpoint_file.path)
    except OSError:
        return b""
    try:
        found = _CREATED.search(os.read(descriptor, _PEEK_BYTES))
        if not found:
            os.lseek(descriptor, -_PEEK_BYTES, os.SEEK_END)
            found = _CREATED.search(os.read(descriptor, _PEEK_BYTES))
        return found[1] if found else b""
    except OSError:
        return b""
    finally:
        os.close(descriptor)


def newest_first(checkpoint_files: list[CheckpointFile]) -> list[CheckpointFile]:
    return sorted(checkpoint_files, key=_peek_created, reverse=True)


def load(checkpoint_files: Iterable[CheckpointFile], team_dir: Path) -> Iterator[Loaded]:
    """One at a time, to bound memory. Files whose own date is unusable come last."""
    undated = []
    for checkpoint_file in checkpoint_files:
        loaded = _read(checkpoint_file)
        if loaded.document is None:
            yield loaded
            continue
        stated = checkpoint.created_at(loaded.document)
        if stated and stated <= loaded.created + CLOCK_SKEW:
            yield Loaded(checkpoint_file, loaded.document, None, stated, stated, stated)
        else:
            undated.append((stated or 0.0, checkpoint_file))
    yield from _dated_by_arrival(undated, team_dir)


def _dated_by_arrival(
    undated: list[tuple[float, CheckpointFile]], team_dir: Path
) -> Iterator[Loaded]:
    """We date each checkpoint after those that it knew, so ours keep their order.

    Any other with a date in the future would stay the newest for ever. It takes its place by its
    arrival, and among those that arrive together by its own date.
    """
    committed = _commit_times([checkpoint_file for _, checkpoint_file in undated], team_dir)
    last: dict[int, float] = {}  # by folder
    for stated, checkpoint_file in sorted(undated, key=itemgetter(0)):
        loaded = _read(checkpoint_file)
        order = arrived = min(loaded.created, committed.get(checkpoint_file.path, math.inf))
        if stated and "created_us" in (loaded.document or {}):
            order = stated
        elif stated:
            order = last[checkpoint_file.folder_id] = max(
                arrived, last.get(checkpoint_file.folder_id, 0) + 0.001
            )
        yield loaded._replace(created=arrived, order=order, stated=stated)


def _read(checkpoint_file: CheckpointFile) -> Loaded:
    try:
        return Loaded(
            checkpoint_file,
            checkpoints.read(checkpoint_file.path),
            created=os.stat(checkpoint_file.path).st_mtime,
        )
    except BadInput as error:
        return Loaded(checkpoint_file, None, str(error))
    except OSError as error:
        return Loaded(checkpoint_file, None, error.strerror)


def _commit_times(checkpoint_files: list[CheckpointFile], team_dir: Path) -> dict[str, float]:
    by_clone: dict[Path, dict[str, str]] = defaultdict(dict)
    for checkpoint_file in checkpoint_files:
        clone = team_dir / (checkpoint_file.folder.sidecar or "")
        if checkpoint_file.folder.sidecar and (clone / ".git").exists():
            by_clone[clone][Path(checkpoint_file.path).relative_to(clone).as_posix()] = (
                checkpoint_file.path
            )
    times: dict[str, float] = {}
    for clone, paths in by_clone.items():
        found = commit_times(clone, list(paths))
        times.update((paths[name], when) for name, when in found.items() if name in paths)
    return times
