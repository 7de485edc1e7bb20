"""The patterns of a document's scope, in one form for all the tools that declare them.

A pattern is relative to the root of the checkout and must match a whole path. `*`, `?` and `[ab]`
stay within one name, `**` stands for any number of folders, and a leading `!` excludes. It has no
braces. One without wildcards names a file, or a folder with all that is in it.

`pathspec` cannot match these, since in `.gitignore` `src/*` covers every depth.
"""

import functools
import re
from collections.abc import Sequence
from fnmatch import fnmatchcase

_WILDCARD = re.compile(r"[*?\[]")


def covers(scope: Sequence[str], path: str) -> bool:
    """Tell whether a pattern of the scope matches the file, and none excludes it."""
    if not any(matches(pattern, path) for pattern in scope if pattern[0] != "!"):
        return False
    return not any(matches(pattern[1:], path) for pattern in scope if pattern[0] == "!")


def matches(pattern: str, path: str) -> bool:
    """Tell whether one pattern matches the path, in time that no pattern can make exponential."""
    start, end = _fixed_ends(pattern)
    if start == pattern:
        return f"{path}/".startswith(f"{pattern}/")
    if not (path.startswith(start) and path.endswith(end)):
        return False
    names = path.split("/")
    reached = {0}  # how many of the names the parts so far can have matched
    for part in pattern.split("/"):
        if part == "**":
            reached = set(range(min(reached), len(names) + 1))
        else:
            reached = {at + 1 for at in reached if at < len(names) and _fits(names[at], part)}
        if not reached:
            return False
    if pattern.endswith("/**") and len(reached) == 1:  # `a/**` is what is below `a`, not `a` itself
        return False
    return len(names) in reached


def _fits(name: str, part: str) -> bool:
    # Web frameworks have folders such as `[id]`, which people write as they are.
    return part in ("*", name) or (_WILDCARD.search(part) is not None and fnmatchcase(name, part))


@functools.lru_cache(maxsize=8192)
def _fixed_ends(pattern: str) -> tuple[str, str]:
    """Return the texts that every matching path starts and ends with."""
    pieces = re.split(r"[*?\[\]]", pattern)
    return pieces[0], pieces[-1].lstrip("/")
