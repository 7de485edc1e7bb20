"""Places documents: by the scope that one declares, or else by the code that it names.

Git's history is asked only for `checked`. A document means what it says today, so unlike a note it
does not follow a renamed file.
"""

import re

from daimon_ls.code.code_index import CodeIndex
from daimon_ls.code.documents import globs
from daimon_ls.code.mentions.absent import is_file_name
from daimon_ls.code.mentions.resolve import CodeLink
from daimon_ls.model.notes import AppliesTo, Location, Note
from daimon_ls.model.search.terms import fold

_OF_A_REMOVAL = re.compile(
    r"(?i)\b(?:(?:remov|delet|replac|renam|eliminat|retir|deprecat)(?:e[ds]?|ing|al)|drop(?:s|ped)?)\b"
)


def links(code: CodeIndex, note: Note) -> list[CodeLink]:
    """Return the code that a document without a scope is about."""
    if not note.document or note.is_broad:
        return []
    return code.document_links(note.document, f"{note.text}\n{note.because or ''}")


def on_first_covered(note: Note, paths: list[str]) -> Note:
    """Return a document on the first of the files that its scope covers. It must cover one."""
    scope = note.applies_to or AppliesTo()
    path = next(path for path in paths if globs.covers(scope.paths, path))
    breadth = min(scope.breadth(entry) for entry in scope.paths if globs.matches(entry, path))
    return note._replace(location=Location(path, 1, 1, "scope", breadth=breadth))


def scope_places(note: Note) -> list[Location]:
    """Return a location for each pattern that a document declares, whether or not it matches."""
    scope = note.applies_to or AppliesTo()
    entries = (entry for entry in scope.paths if not entry.startswith("!"))
    return [Location(one, None, None, "scope", breadth=scope.breadth(one)) for one in entries]


def checked(code: CodeIndex, note: Note, files: list[str]) -> Note:
    """Return an open document as stale if it names code that is gone, or covers none of `files`."""
    if not (part := note.document) or not note.is_open:
        return note
    if note.location and note.applies_to and not covered(note, files):
        note = note._replace(location=note.location._replace(drift="lost"))
    if part.kind != "record":
        return note
    absent = (name for one in part.mentions for name in code.absent(one).items())
    unused = dict.fromkeys(name for name, is_unused in absent if is_unused)
    gone = (name for name in unused if _is_gone(code, name, files))
    return note._replace(gone_names=tuple(n for n in gone if not _is_to_go(n, part.body)))


def _is_to_go(name: str, body: str) -> bool:
    """Tell whether the record itself speaks of removing the name, and so has been carried out."""
    from daimon_ls.model.excerpts import sentences_with

    return any(map(_OF_A_REMOVAL.search, sentences_with([fold(name)], body)))


def covered(note: Note, files: list[str]) -> list[str]:
    """Return those of the sorted files that a document's scope covers."""
    scope = note.applies_to or AppliesTo()
    starts = tuple(scope.fixed_part(entry) for entry in scope.paths if not entry.startswith("!"))
    return [path for path in files if path.startswith(starts) and globs.covers(scope.paths, path)]


def _is_gone(code: CodeIndex, name: str, files: list[str]) -> bool:
    """Tell whether the project once had a name that it lacks. Most such names are a library's."""
    from daimon_ls.code.history import removals

    if not is_file_name(name):
        # A plain word, such as `count`, may well mean something else than the removed definition.
        is_plain = name.isalpha() and name.islower()
        return not is_plain and bool(code.history.ask(removals.was_once_defined, name))
    is_there = any(f"/{path}".endswith(f"/{name}") for path in files)  # but it is not indexed
    return not is_there and bool(code.history.ask(removals.was_once_a_file, name))
