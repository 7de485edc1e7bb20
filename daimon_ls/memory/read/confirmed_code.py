"""What a confirmation records of a note's code: one word of hashes for each place."""

from typing import NamedTuple

from daimon_ls.code.text.hashes import exact_hash
from daimon_ls.code.text.local_git import LocalGit
from daimon_ls.memory.memory import Memory
from daimon_ls.memory.placement.placer import span
from daimon_ls.model.formats.work import path_hash
from daimon_ls.model.notes import Confirmation, Note

ID_DIGITS = 12
_NEIGHBOURS = 3  # lines on each side


class ConfirmedPlace(NamedTuple):
    path: str
    lines: str
    surroundings: str  # the lines with their neighbours
    blob: str  # the start of the file's id in git


def describe_code(memory: Memory, note: Note) -> str:
    """Return the `code` of a confirmation that is made now."""
    code, git, words = memory.placer.code, LocalGit(memory.project.root), []
    for where in memory.placer.places(note):
        if where.start and (text := code.text(where.path)):
            blob = git.id_if_added(where.path)[:ID_DIGITS]
            words.append(":".join((path_hash(where.path), *hashes_of(text, *span(where)), blob)))
    return " ".join(words)


def hashes_of(text: str, start: int, end: int) -> tuple[str, str]:
    """Hash those lines alone, and with their neighbours."""
    return exact_hash(text, start, end), exact_hash(text, start - _NEIGHBOURS, end + _NEIGHBOURS)


def places_of(confirmation: Confirmation) -> list[ConfirmedPlace]:
    words = (word.split(":") for word in confirmation.code.split())
    return [ConfirmedPlace(*parts[:4]) for parts in words if len(parts) >= 4]
