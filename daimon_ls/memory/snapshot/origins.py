"""Finds the repository that each note was written in. A project can pool several."""

from collections.abc import Iterable

from daimon_ls.index import queries
from daimon_ls.memory.snapshot.loader import Loader
from daimon_ls.model.notes import NoteKey


def origins(loader: Loader, notes: Iterable[NoteKey]) -> dict[NoteKey, str]:
    """Return the origin that each note's checkpoint records, or an empty text."""
    rows = queries.sources(loader.index, {source.folder.path for source in loader.sources.values()})
    by_source = {row.id: row.written.repository.origin for row in rows}
    return {one.key: by_source.get(one.row.source, "") for one in loader.fold_keys(notes)}
