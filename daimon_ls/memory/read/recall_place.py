"""Search by place: the notes on a file or in a folder that a query names."""

import os

from daimon_ls.code.text.locations import relative_path
from daimon_ls.memory.memory import Memory
from daimon_ls.memory.snapshot import selections
from daimon_ls.model.errors import BadInput
from daimon_ls.model.notes import Note
from daimon_ls.model.order import relevance


def existing(memory: Memory, typed: str) -> str | None:
    """Return the file or folder of the project that the text names, if it names one."""
    try:
        path = relative_path(memory.project.root, typed)
    except BadInput:
        return None
    return path if os.path.exists(memory.project.root / path) else None


def notes_in(memory: Memory, paths: list[str]) -> list[Note]:
    """Return the standing, pinned and broad notes on those files and folders, open ones first."""
    snapshot, placer = memory.snapshot(), memory.placer
    folders = tuple(f"{path}/" for path in paths)

    def is_inside(path: str) -> bool:
        return f"{path}/".startswith(folders)

    def is_there(note: Note) -> bool:
        as_if_open = note._replace(state="open")  # a closed note has no place by its names
        places = [*placer.places(as_if_open), *placer.scopes.places(as_if_open)]
        return any(is_inside(where.path) for where in places)

    notes = [*snapshot.select(selections.standing), *snapshot.select(selections.pinned)]
    notes += (note for note in snapshot.select(selections.documents) if not note.is_broad)
    found = [note for note in notes if note.project == snapshot.project and is_there(note)]
    found += placer.scopes.on_files(snapshot, list(filter(is_inside, placer.code.every_file())))
    distinct = {note.identity: note._replace(location=None) for note in found}
    return sorted(distinct.values(), key=lambda note: (not note.is_open, relevance(note)))
