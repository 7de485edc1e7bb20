"""Finds the lines of a file that an edit changes, ignoring what is certainly only formatting."""

import functools
import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from daimon_ls.code.syntax.tokens import Token, tokens_by_line
from daimon_ls.code.text.lines import comparable, split_lines

_LAYOUT = re.compile(r"""[\s,;'"()\\]""")  # a formatter changes nothing else
_DECORATORS = ("@", "#[")
_PIECES = 4  # a line-by-line comparison can cut one reformatted statement into this many hunks


class _Lines(NamedTuple):
    """A text's lines that are not blank."""

    path: str
    text: str
    written: list[str]
    keys: list[str]  # without spaces and quote style, for lining two versions up
    numbers: list[int]
    indents: list[int]

    def span(self, first: int, end: int) -> range:
        """Return the numbers of those lines, and of the blank ones before each."""
        numbers = self.numbers[first:end]
        start = self.numbers[first - 1] + 1 if first else 1
        return range(start, numbers[-1] + 1) if numbers else range(0)

    def tokens(self, numbers: range) -> list[Token]:
        by_line = tokens_by_line(self.path, self.text)
        return [token for number in numbers for token in by_line.get(number, ())]


class _Hunk(NamedTuple):
    """A changed stretch, as positions in the old and new `_Lines`. The ends are exclusive."""

    old: int
    old_end: int
    new: int
    new_end: int


class Difference:
    """The changes from one text to another.

    `others` are the other parents of a merge. What was taken from them is not a change.
    """

    def __init__(self, path: str, old: str, new: str, others: Sequence[str] = ()) -> None:
        self._old, self._new = _read(path, old), _read(path, new)
        self._hunks = _real_hunks(self._old, self._new)
        for other in others:
            theirs = _real_hunks(_read(path, other), self._new)
            self._hunks = [ours for ours in self._hunks if any(_overlap(ours, t) for t in theirs)]

    def __bool__(self) -> bool:
        return bool(self._hunks)

    def within(self, start: int, end: int) -> tuple[int, int] | None:
        """Return the new lines of the first change to those old lines, or None if there is none.

        Where lines were only deleted, the span ends before it starts.
        """
        for hunk in self._hunks:
            if all(self._reaches(slid, start, end) for slid in self._extremes(hunk)):
                numbers = self._new.numbers or [1]
                first = numbers[min(hunk.new, len(numbers) - 1)]
                return first, numbers[hunk.new_end - 1] if hunk.new < hunk.new_end else first - 1
        return None

    def _extremes(self, hunk: _Hunk) -> list[_Hunk]:
        """Return the highest and lowest place of a hunk that can slide, as an added `}` can."""
        if hunk.old == hunk.old_end and hunk.new < hunk.new_end:
            lines, first, end = self._new.keys, hunk.new, hunk.new_end
        elif hunk.new == hunk.new_end and hunk.old < hunk.old_end:
            lines, first, end = self._old.keys, hunk.old, hunk.old_end
        else:
            return [hunk]
        up = down = 0
        while up < min(hunk.old, hunk.new) and lines[first - up - 1] == lines[end - up - 1]:
            up += 1
        while end + down < len(lines) and lines[first + down] == lines[end + down]:
            down += 1
        return [_Hunk(*(at + step for at in hunk)) for step in (-up, down)]

    def _reaches(self, hunk: _Hunk, start: int, end: int) -> bool:
        """Tell whether a hunk changes the code on those old lines."""
        old, new = self._old, self._new
        first, last = bisect_left(old.numbers, start), bisect_left(old.numbers, end + 1)
        if hunk.old < hunk.old_end:
            return hunk.old < last and first < hunk.old_end
        if hunk.new == hunk.new_end:  # only blank lines differ
            return first < hunk.old < last
        if first == last or not first <= hunk.old <= last:
            return False
        if hunk.old == last:  # more of its body
            return new.indents[hunk.new] > old.indents[first] < old.indents[last - 1]
        return hunk.old > first or new.keys[hunk.new_end - 1].startswith(_DECORATORS)


def _overlap(one: _Hunk, other: _Hunk) -> bool:
    """Tell whether two hunks overlap in the new text."""
    if one.new == one.new_end or other.new == other.new_end:
        return one.new <= other.new_end and other.new <= one.new_end
    return one.new < other.new_end and other.new < one.new_end


@functools.lru_cache(maxsize=4)
def _read(path: str, text: str) -> _Lines:
    found = _Lines(path, comparable(text), [], [], [], [])
    for number, line in enumerate(split_lines(found.text), 1):
        if key := "".join(line.split()):
            found.written.append(line)
            found.keys.append(key.replace("'", '"').rstrip(",;"))
            found.numbers.append(number)
            found.indents.append(len(line) - len(line.lstrip()))
    return found


def _hunks(old: list[str], new: list[str]) -> list[_Hunk]:
    most, head, tail = min(len(old), len(new)), 0, 0
    while head < most and old[head] == new[head]:
        head += 1
    while tail < most - head and old[-1 - tail] == new[-1 - tail]:
        tail += 1
    matcher = SequenceMatcher(None, old[head : len(old) - tail], new[head : len(new) - tail])
    steps = matcher.get_opcodes()
    return [_Hunk(*(head + at for at in ends)) for tag, *ends in steps if tag != "equal"]


def _real_hunks(old: _Lines, new: _Lines) -> list[_Hunk]:
    """Return the hunks that change more than formatting."""
    hunks = sorted([*(rough := _hunks(old.keys, new.keys)), *_fine_hunks(old, new, rough)])
    found, at = [], 0
    while at < len(hunks):
        pieces = enumerate(hunks[at : at + _PIECES], 1)
        same = (count for count, last in pieces if _has_same_tokens(old, new, hunks[at], last))
        if not (formatted := next(same, 0)):
            found.append(hunks[at])
        at += formatted or 1
    return found


def _fine_hunks(old: _Lines, new: _Lines, rough: list[_Hunk]) -> Iterator[_Hunk]:
    """Yield the changes between the rough hunks, where lines differ at most in their layout."""
    end = _Hunk(len(old.keys), 0, len(new.keys), 0)
    for before, after in zip([_Hunk(0, 0, 0, 0), *rough], [*rough, end], strict=True):
        for step in range(after.old - before.old_end):
            i, j = before.old_end + step, before.new_end + step
            was, now = old.span(i, i + 1), new.span(j, j + 1)
            if old.written[i] != new.written[j] and old.tokens(was[-1:]) != new.tokens(now[-1:]):
                yield _Hunk(i, i + 1, j, j + 1)
            elif step and len(was) != len(now) and old.tokens(was[:-1]) != new.tokens(now[:-1]):
                yield _Hunk(i, i, j, j)  # blank lines, where they may be data


def _has_same_tokens(old: _Lines, new: _Lines, first: _Hunk, last: _Hunk) -> bool:
    """Tell whether a run of hunks has the same tokens before and after."""
    before, after = old.keys[first.old : last.old_end], new.keys[first.new : last.new_end]
    if not (before or after) or _LAYOUT.sub("", "".join(before)) != _LAYOUT.sub("", "".join(after)):
        return False  # most edits end here, before anything is parsed
    was, now = old.span(first.old, last.old_end), new.span(first.new, last.new_end)
    return old.tokens(was) == new.tokens(now)
