"""The notes on the user's own changes: those not yet committed, and those of the branch."""

from collections.abc import Iterable
from typing import NamedTuple

from daimon_ls.code.text import versions
from daimon_ls.memory.change import touched
from daimon_ls.memory.memory import Memory
from daimon_ls.model.notes import Note


class OwnChanges(NamedTuple):
    """Each note is in one of the lists, once, and is placed in the change's old version."""

    uncommitted: list[Note]
    committed: list[Note]
    trunk: str | None  # the branch that lacks those commits, such as `origin/main`


def own_changes(memory: Memory, unsaved: Iterable[str] = ()) -> OwnChanges:
    """Return the notes that the working tree touches, and the others that the branch does."""
    uncommitted = touched.distinct(touched.by_diff(memory, unsaved=unsaved))
    if not (start := versions.branch_start(memory.project.root)):
        return OwnChanges(uncommitted, [], None)
    listed = {note.identity for note in uncommitted}
    on_branch = touched.distinct(touched.by_diff(memory, [start.commit, "--"]))
    committed = [note for note in on_branch if note.identity not in listed]
    return OwnChanges(uncommitted, committed, start.trunk)
