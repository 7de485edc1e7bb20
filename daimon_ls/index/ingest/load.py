"""Reads checkpoint files for the index, and gives each a date and an order."""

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
    file: CheckpointFile
    document: Json | None
    problem: str | None = None
    created: float = 0.0  # the date to show, which is never after the file arrived
    order: float = 0.0  # its place among its author's checkpoints
    stated: float = 0.0  # the date that it claims


def _peek_created(file: CheckpointFile) -> bytes:
    """Return `created` from either end of the file. It decides only which files are read first."""
    try:
        descriptor = files.open_unlinked(file.path)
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


def newest_first(to_read: list[CheckpointFile]) -> list[CheckpointFile]:
    return sorted(to_read, key=_peek_created, reverse=True)


def load(to_read: Iterable[CheckpointFile], team_dir: Path) -> Iterator[Loaded]:
    """Yield the files one at a time, to bound memory. Those with an unusable date come last."""
    undated = []
    for file in to_read:
        loaded = _read(file)
        if loaded.document is None:
            yield loaded
            continue
        stated = checkpoint.created_at(loaded.document)
        if stated and stated <= loaded.created + CLOCK_SKEW:
            yield Loaded(file, loaded.document, None, stated, stated, stated)
        else:
            undated.append((stated or 0.0, file))
    yield from _dated_by_arrival(undated, team_dir)


def _dated_by_arrival(
    undated: list[tuple[float, CheckpointFile]], team_dir: Path
) -> Iterator[Loaded]:
    """Yield the files that are undated or dated in the future, each shown as of its arrival.

    We date each checkpoint after those that it knew, so ours keep their order. Any other would stay
    the newest for ever, so it is ordered by its arrival, and then by its own date.
    """
    committed = _commit_times([file for _, file in undated], team_dir)
    last: dict[int, float] = {}  # by folder
    for stated, file in sorted(undated, key=itemgetter(0)):
        loaded = _read(file)
        order = arrived = min(loaded.created, committed.get(file.path, math.inf))
        if stated and "created_us" in (loaded.document or {}):
            order = stated
        elif stated:
            order = last[file.folder_id] = max(arrived, last.get(file.folder_id, 0) + 0.001)
        yield loaded._replace(created=arrived, order=order, stated=stated)


def _read(file: CheckpointFile) -> Loaded:
    try:
        return Loaded(file, checkpoints.read(file.path), created=os.stat(file.path).st_mtime)
    except BadInput as error:
        return Loaded(file, None, str(error))
    except OSError as error:
        return Loaded(file, None, error.strerror)


def _commit_times(to_read: list[CheckpointFile], team_dir: Path) -> dict[str, float]:
    by_clone: dict[Path, dict[str, str]] = defaultdict(dict)
    for file in to_read:
        clone = team_dir / (file.folder.sidecar or "")
        if file.folder.sidecar and (clone / ".git").exists():
            by_clone[clone][Path(file.path).relative_to(clone).as_posix()] = file.path
    times: dict[str, float] = {}
    for clone, paths in by_clone.items():
        from daimon_ls.team.clone.repo import commit_times  # few checkpoints lack a usable date

        found = commit_times(clone, list(paths))
        times.update((paths[name], when) for name, when in found.items() if name in paths)
    return times
