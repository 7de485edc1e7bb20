"""Dates a new checkpoint after its author's last, so that daimon reads it as the newest too.

A teammate's daimon reads one checkpoint of each author, and knows only whole seconds. So the newest
must be alone in its second. Others of that second are moved back a little if they are not committed
yet. Otherwise the new one is dated in the next second, and the write waits for that.
"""

import time
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from daimon_ls.memory.memory import Memory
from daimon_ls.model.formats import checkpoint
from daimon_ls.store import checkpoints
from daimon_ls.system import git


class Date(NamedTuple):
    when: float
    to_move_back: dict[Path, list[Path]]  # by clone


def next_date(memory: Memory, clones: Collection[Path]) -> Date:
    """Return the date for a checkpoint that goes to those clones."""
    stored, now = memory.snapshot().stored, time.time()
    when = max(now, stored.own_order + 0.001)
    if not clones or int(when) > int(stored.own_order):
        return Date(when, {})
    if int(when) == int(now):
        found = {
            clone: _movable(clone, stored.shared_since(clone.name, int(now))) for clone in clones
        }
        if None not in found.values():
            return Date(when, {clone: paths for clone, paths in found.items() if paths})
    return Date(int(stored.own_order) + 1.001, {})


def _movable(clone: Path, paths: list[Path]) -> list[Path] | None:
    """Return those that have not been moved yet, or None if one is daimon's or is committed."""
    documents = {path: checkpoints.read_or_none(path) or {} for path in paths}
    left = [path for path, document in documents.items() if checkpoint.WRITTEN not in document]
    if not all("created_us" in documents[path] for path in left):
        return None
    names = (f":(literal){path.relative_to(clone).as_posix()}" for path in left)
    is_committed = left and git.query(clone, "--git-dir=.git", "ls-files", "--", *names) != ""
    return None if is_committed else left
