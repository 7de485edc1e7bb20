"""Checkpoint files on their way into the index."""

import math
import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from daimon_ls import files
from daimon_ls.model import checkpoint
from daimon_ls.model.errors import BadInput
from daimon_ls.model.notes import Json
from daimon_ls.store import checkpoints
from daimon_ls.store.layout import Folder

_CLOCK_SKEW = 300
_PEEK_BYTES = 768
_CREATED = re.compile(rb'"created": ?"([^"]{4,40})"')


class Source(NamedTuple):
    folder: Folder
    folder_id: int
    name: str
    stamp: int

    @property
    def path(self) -> str:
        return f"{self.folder.path}{os.sep}{self.name}"


class Loaded(NamedTuple):
    source: Source
    document: Json | None
    problem: str | None = None
    created: float = 0.0


def _peek_created(source: Source) -> bytes:
    """Both tools write `created` near one end of the file. Only the order of work hangs on it."""
    try:
        descriptor = files.open_unlinked(source.path)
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


def newest_first(sources: list[Source]) -> list[Source]:
    return sorted(sources, key=_peek_created, reverse=True)


def load(sources: Iterable[Source], team_dir: Path) -> Iterator[Loaded]:
    """One at a time, to bound memory. Files whose own date is unusable come last."""
    undated = []
    for source in sources:
        loaded = _read(source)
        if loaded.document is None:
            yield loaded
            continue
        stated = checkpoint.created_at(loaded.document)
        # A date in the future would stay newest for ever.
        if stated and stated <= loaded.created + _CLOCK_SKEW:
            yield Loaded(source, loaded.document, None, stated)
        else:
            undated.append(source)
    committed = _commit_times(undated, team_dir)
    for source in undated:
        loaded = _read(source)
        yield loaded._replace(created=min(loaded.created, committed.get(source.path, math.inf)))


def _read(source: Source) -> Loaded:
    try:
        return Loaded(source, checkpoints.read(source.path), created=os.stat(source.path).st_mtime)
    except BadInput as error:
        return Loaded(source, None, str(error))
    except OSError as error:
        return Loaded(source, None, error.strerror)


def _commit_times(sources: list[Source], team_dir: Path) -> dict[str, float]:
    by_clone: dict[Path, dict[str, str]] = defaultdict(dict)
    for source in sources:
        clone = team_dir / (source.folder.sidecar or "")
        if source.folder.sidecar and (clone / ".git").exists():
            by_clone[clone][Path(source.path).relative_to(clone).as_posix()] = source.path
    times: dict[str, float] = {}
    for clone, paths in by_clone.items():
        from daimon_ls.team.history import commit_times

        found = commit_times(clone, list(paths))
        times.update((paths[name], when) for name, when in found.items() if name in paths)
    return times
