"""Keeps track of a buffer's definitions while it has syntax errors."""

import bisect
import re
from collections import Counter
from collections.abc import Iterable, Sequence

from daimon_ls.code.syntax.definitions import Definition


def common_ends(old: bytes, new: bytes) -> tuple[int, int]:
    """Return the lengths of the common prefix, and of the common suffix after it."""
    limit = min(len(old), len(new))
    prefix = bisect.bisect(range(1, limit + 1), False, key=lambda n: old[:n] != new[:n])
    rest = range(1, limit - prefix + 1)
    return prefix, bisect.bisect(rest, False, key=lambda n: old[-n:] != new[-n:])


def carry_over(
    earlier: Iterable[Definition], parsed: Iterable[Definition], old: list[str], new: list[str]
) -> tuple[Definition, ...]:
    """Return the definitions of a text that does not parse.

    The earlier ones move with their lines. Error recovery invents and renames definitions, so those
    `parsed` from the new text count only on lines that were just edited.
    """
    moved = _surviving_lines(old, new)
    survivors = sorted(moved)
    untouched = set(moved.values())
    kept: dict[tuple[int, str], Definition] = {}
    for definition in earlier:
        line = moved.get(definition.line) or _edited_line(definition, old, new, moved, survivors)
        if line:
            start = min(line, moved.get(definition.start, line))
            end = moved.get(definition.end) or _gap(definition.end, moved, survivors, new).stop - 1
            kept[line, definition.name] = Definition(*definition[:3], start, max(line, end), line)
    for definition in parsed:
        if definition.line not in untouched:
            kept.setdefault((definition.line, definition.name), definition)
    return tuple(sorted(kept.values(), key=lambda found: (found.start, -found.end)))


def _surviving_lines(old: Sequence[str], new: Sequence[str]) -> dict[int, int]:
    """Map each unchanged line's old number to its new one, in linear time."""
    limit = min(len(old), len(new))
    head = next((n for n in range(limit) if old[n] != new[n]), limit)
    tail = next((n for n in range(limit - head) if old[-1 - n] != new[-1 - n]), limit - head)
    moved = {n: n for n in range(1, head + 1)}
    moved.update((len(old) - n, len(new) - n) for n in range(tail))
    old_end, new_end = len(old) - tail, len(new) - tail
    old_counts, new_counts = Counter(old[head:old_end]), Counter(new[head:new_end])
    position = {new[n]: n for n in range(head, new_end)}
    following = head
    for n in range(head, old_end):
        if old_counts[old[n]] == 1 == new_counts[old[n]]:
            following = position[old[n]]
        if following < new_end and new[following] == old[n]:
            following += 1
            moved[n + 1] = following
    return moved


def _gap(line: int, moved: dict[int, int], survivors: list[int], new: list[str]) -> range:
    """Return the new lines that stand where an edited old line stood."""
    at = bisect.bisect(survivors, line)
    first = moved[survivors[at - 1]] + 1 if at else 1
    return range(first, moved[survivors[at]] if at < len(survivors) else len(new) + 1)


def _edited_line(
    definition: Definition,
    old: list[str],
    new: list[str],
    moved: dict[int, int],
    survivors: list[int],
) -> int | None:
    """Return the new line of a definition whose header was edited after its name."""
    name = re.escape(definition.name)
    header = re.match(rf".*?(?<!\w){name}(?!\w)", old[definition.line - 1].lstrip())
    if header is None:
        return None
    same = re.compile(rf"\s*{re.escape(header[0])}(?!\w)")
    gap = _gap(definition.line, moved, survivors, new)
    return next((line for line in gap if same.match(new[line - 1])), None)
