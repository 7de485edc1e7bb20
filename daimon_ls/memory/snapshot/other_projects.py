"""Finds what a project reads from the other projects of its team: notes that are for it too."""

from pathlib import Path
from typing import NamedTuple

from daimon_ls.index import queries
from daimon_ls.index.queries import SourceRow
from daimon_ls.index.schema import Index
from daimon_ls.model.formats.applies_to import covers_project
from daimon_ls.store.layout import Folder
from daimon_ls.team.scope.reads import ReadScope

_LINK_STEPS = 3  # an edit of the note, a reply to that, and an edit of the reply


class Borrowed(NamedTuple):
    """Other projects' folders, and the only ids that may be read from them."""

    folders: frozenset[Folder] = frozenset()
    ids: frozenset[str] = frozenset()


def folders_that_may_lend(index: Index) -> list[Path]:
    """Return each folder that `borrowed` may need, whichever project asks."""
    found = {(source, item_id) for source, item_id, _ in queries.for_projects(index)}
    for _ in range(_LINK_STEPS if found else 0):
        found.update(queries.linked_with(index, {item_id for _, item_id in found}))
    return queries.folders_of(index, {source for source, _ in found})


def borrowed(index: Index, indexed: list[tuple[SourceRow, Folder]], scope: ReadScope) -> Borrowed:
    """Return the notes that are for this project and others, with all that links to them."""
    in_team = {row.id: folder for row, folder in indexed if folder.sidecar in scope.teams}
    found = {
        (source, item_id)
        for source, item_id, prefix in (queries.for_projects(index) if in_team else ())
        if (folder := in_team.get(source))
        if scope.holds(folder) or covers_project(prefix, scope.teams[folder.sidecar or ""])
    }
    for _ in range(_LINK_STEPS if found else 0):
        linked = queries.linked_with(index, {item_id for _, item_id in found})
        found |= {pair for pair in linked if pair[0] in in_team}
    folders = {in_team[source] for source, _ in found}
    others = frozenset(f for f in folders if f.project and not scope.holds(f))
    return Borrowed(others, frozenset(item_id for _, item_id in found))
