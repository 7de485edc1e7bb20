"""Turns the globs that people write for each tool into the patterns of `globs`."""

import glob
import re
from collections.abc import Iterator

MOST_PATTERNS = 1000
_LONGEST = 20_000
_LONGEST_PATTERN = 500
_INNERMOST_BRACES = re.compile(r"\{([^{}]*)\}")
_ESCAPED = re.compile(r"\\+([\[\]() ])")
_EVERYTHING = frozenset({"**", "**/*", "**/*.*"})


class UnreadableScope(ValueError):
    """The patterns are too many or too long. The message completes a sentence about the file."""


def normalise(written: str, base: str = "", *, any_depth: bool = False) -> tuple[str, ...]:
    """Return the patterns of a field, which may be a list or be separated by commas.

    They start from the folder `base`. With `any_depth`, one without a slash matches in any folder.
    """
    if len(written) > _LONGEST:
        raise UnreadableScope(f"has patterns of over {_LONGEST:,} characters")
    patterns: list[str] = []
    for item in _items(written):
        sign = "!" if item.startswith("!") else ""
        for expanded in _expand(item.removeprefix("!"), MOST_PATTERNS - len(patterns)):
            patterns.append(sign + _from_root(expanded, base, any_depth))
    if patterns and all(pattern.startswith("!") for pattern in patterns):
        patterns.insert(0, below(base))
    return tuple(dict.fromkeys(pattern for pattern in patterns if pattern.strip("!")))


def below(folder: str) -> str:
    """Return the pattern for all that is in a folder, given with a final slash."""
    return f"{glob.escape(folder)}**"


def is_everywhere(scope: tuple[str, ...]) -> bool:
    """Tell whether a scope covers the whole checkout, which is the same as having none."""
    return not _EVERYTHING.isdisjoint(scope) and not any(one[0] == "!" for one in scope)


def _items(written: str) -> Iterator[str]:
    """Split at commas, semicolons and line ends outside braces, and take the quotes off."""
    written = written.strip()
    if written[:1] == "[" and written[-1:] == "]":
        written = written[1:-1]
    depth = start = 0
    for mark in re.finditer(r"[{},;\n]", f"{written}\n"):
        if mark[0] in "{}":
            depth = depth + 1 if mark[0] == "{" else max(depth - 1, 0)
        elif depth == 0 or mark[0] == "\n":
            if item := written[start : mark.start()].strip(" \t\"'`"):
                yield item
            depth, start = 0, mark.end()


def _expand(pattern: str, limit: int) -> list[str]:
    """Return the patterns that the braces stand for."""
    if len(pattern) > _LONGEST_PATTERN:
        raise UnreadableScope(f"has a pattern of over {_LONGEST_PATTERN} characters")
    patterns = [pattern]
    while len(patterns) <= limit:
        expanded: list[str] = []
        for one in patterns:
            if found := _INNERMOST_BRACES.search(one):
                start, end = one[: found.start()], one[found.end() :]
                expanded += (start + choice.strip() + end for choice in found[1].split(","))
            else:
                expanded.append(one)
        if expanded == patterns:
            return patterns
        patterns = list(dict.fromkeys(expanded))
    raise UnreadableScope(f"has more than {MOST_PATTERNS:,} patterns")


def _from_root(pattern: str, base: str, any_depth: bool) -> str:
    pattern = _ESCAPED.sub(lambda found: glob.escape(found[1]), pattern)
    pattern = pattern.replace("\\", "/").replace("[^", "[!")
    if any_depth and "/" not in pattern:
        pattern = f"**/{pattern}"
    if pattern.endswith("/"):
        pattern += "**"
    pattern = "/".join(name for name in pattern.split("/") if name not in ("", "."))
    pattern = re.sub(r"(?<![^/])\*\*(?:/\*\*)+(?![^/])", "**", pattern)
    # In a subfolder's rules, some people write patterns from the root all the same.
    return pattern if pattern.startswith(base) else glob.escape(base) + pattern
