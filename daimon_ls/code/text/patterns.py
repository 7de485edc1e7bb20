"""Decides which files the paths and patterns of a note's scope cover."""

import functools
import re
from collections.abc import Callable, Mapping

from daimon_ls.model.notes import REPOSITORY, AppliesTo

Moves = Mapping[str, str]  # the present name of each file or folder that was renamed

_NOT_LITERAL = re.compile(r"\[.*\]|\\.|[*?/\[ ]")


def folders_of(path: str) -> list[str]:
    """Return each folder that holds the path, outermost first, with a final slash."""
    return [path[: at + 1] for at, char in enumerate(path) if char == "/"]


def matching_entry(scope: AppliesTo, path: str, moves: Moves) -> str | None:
    """Return the narrowest entry that covers the file, under its present name, or None."""
    found = []
    for entry in scope.paths:
        now = present_name(scope, entry, moves)
        if not scope.is_pattern(entry):
            is_in_folder = entry.endswith("/") and path.startswith((entry, now))
            if entry == REPOSITORY or is_in_folder or path in (entry, now):
                found.append((scope.breadth(entry), now))
        elif any(matches(pattern.removeprefix("!"), path) for pattern in {entry, now}):
            if entry.startswith("!"):
                return None
            found.append((scope.breadth(entry), now))
    return min(found)[1] if found else None


def present_name(scope: AppliesTo, entry: str, moves: Moves) -> str:
    """Return the entry as it reads after its file, or the folder that it starts in, was renamed."""
    if entry.startswith("!") and scope.is_pattern(entry):
        return "!" + present_name(scope, entry[1:], moves)
    fixed = scope.fixed_part(entry)
    return entry.replace(fixed, moves[fixed], 1) if fixed in moves else entry


def matches(pattern: str, path: str) -> bool:
    """Tell whether a pattern matches by the rules of `.gitignore`. An invalid one never does."""
    # Most patterns are ruled out here, which saves compiling them.
    if not all(piece in path for piece in _literal_pieces(pattern)):
        return False
    matcher = compiled(pattern)
    return matcher is not None and matcher(path)


def longest_piece(pattern: str) -> str:
    """Return a text that is in the path of every file that the pattern matches."""
    return max(_literal_pieces(pattern), key=len, default="")


@functools.lru_cache(maxsize=8192)
def _literal_pieces(pattern: str) -> list[str]:
    return [piece for piece in _NOT_LITERAL.split(pattern) if piece]


@functools.lru_cache(maxsize=8192)
def compiled(pattern: str) -> Callable[[str], bool] | None:
    """Return the function that matches a pattern, or None if the pattern is invalid."""
    from pathspec import GitIgnoreSpec

    try:
        spec = GitIgnoreSpec.from_lines([re.sub("^#", r"\\#", pattern)])
    except (ValueError, re.error):
        return None
    return spec.match_file if all(one.include for one in spec.patterns) else None
