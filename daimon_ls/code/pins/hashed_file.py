"""A file as pins see it: a sequence of hashes of its non-blank lines."""

import bisect
import weakref
from collections import defaultdict
from functools import cached_property
from itertools import accumulate

from daimon_ls.code.catalog.buffers import SourceText
from daimon_ls.code.pins.format import CLASSES, HashedLine, Pin
from daimon_ls.code.syntax.definitions import Definition
from daimon_ls.code.syntax.outline import Outline
from daimon_ls.code.text import hashes

# The file's two ends serve as context, like lines. No normal line holds a space.
_TOP, _BOTTOM = b" top", b" end"
_LAYOUT = b",;()\\"  # what a formatter adds or drops when it wraps a line


class HashedFile:
    """A file's non-blank lines. A position indexes `lines`, whose first and last are sentinels."""

    def __init__(self, source: SourceText) -> None:
        # The source keeps this, so a strong reference would leave both to the garbage collector.
        self._source, self._path, self._text = weakref.ref(source), source.path, source.text
        normal = hashes.normal_lines(source.text)
        ends_in_newline = source.text[-1:] in ("", "\n", "\r")
        self.line_count = len(normal) - 1 if ends_in_newline else len(normal)
        self.lines = [_TOP, *filter(None, normal), _BOTTOM]
        self.numbers = [0, *(n for n, line in enumerate(normal, 1) if line), self.line_count + 1]
        self.hashes = list(map(hashes.line_hash, self.lines))
        positions = defaultdict(list)
        for position, line in enumerate(self.hashes):
            positions[line].append(position)
        self.positions = dict(positions)
        self.last = len(self.lines) - 2

    def span(self, start: int, end: int) -> tuple[int, int]:
        """Return the first and last position within these line numbers."""
        return bisect.bisect_left(self.numbers, start), bisect.bisect(self.numbers, end) - 1

    def mark(self, position: int, origin: int) -> HashedLine:
        """Return the hash and class of the line at a position, with its offset from `origin`."""
        line = self.hashes[position]
        is_unique = len(self.positions[line]) == 1
        line_class = CLASSES[is_unique, hashes.is_substantial(self.lines[position])]
        return HashedLine(position - origin, line_class, line)

    def body_hash(self, first: int, size: int) -> str:
        return hashes.digest(b"\n".join(self.lines[first : first + size]), 8)

    def copies(self, pin: Pin) -> list[int]:
        """Return the first position of each exact occurrence of the pinned lines."""
        body = [mark for mark in pin.marks if pin.holds(mark)]
        rarest = min(body, key=lambda mark: len(self.positions.get(mark.hash, ())))
        firsts = [at - rarest.offset for at in self.positions.get(rarest.hash, ())]
        firsts = [first for first in firsts if 1 <= first <= self.last - pin.size + 1]
        for offset, _, line in body:
            firsts = [first for first in firsts if self.hashes[first + offset] == line]
        return firsts

    @cached_property
    def _flat(self) -> tuple[bytes, list[int]]:
        """Return the text without layout, and where the line at each position begins in it."""
        lines = [b"", *(line.translate(None, _LAYOUT) for line in self.lines[1:-1])]
        return b"".join(lines), list(accumulate(map(len, lines), initial=0))

    def flat(self, first: int, last: int) -> tuple[str, int]:
        """Return a hash and a size that stay the same however a formatter wraps these lines."""
        text, starts = self._flat
        piece = text[starts[first] : starts[last + 1]]
        is_distinctive = hashes.is_substantial(piece) and text.count(piece) == 1
        return (hashes.digest(piece, 8), len(piece)) if is_distinctive else ("", 0)

    def rewrapped(self, pin: Pin) -> tuple[int, int] | None:
        """Return the positions of the pinned code, if it is now on another number of lines."""
        text, starts = self._flat
        ends = {end: position for position, end in reversed(list(enumerate(starts[1:])))}
        found = [
            (first, ends[end])
            for first, start in enumerate(starts[:-1])
            if (end := start + pin.flat_size) in ends and start < starts[first + 1]
            if hashes.digest(text[start:end], 8) == pin.flat
        ]
        if len(found) != 1:
            return None
        first, last = found[0]
        while self._has_open_bracket(first, last) and starts[last + 1] == starts[last + 2]:
            last += 1  # a line of closing brackets
        return (first, last) if last - first + 1 != pin.size else None

    def _has_open_bracket(self, first: int, last: int) -> bool:
        text = b"".join(self.lines[first : last + 1])
        return last < self.last and text.count(b"(") > text.count(b")")

    @cached_property
    def _outline(self) -> Outline:
        return (self._source() or SourceText(self._path, self._text)).outline

    def enclosing(self, first: int, last: int) -> Definition | None:
        return self._outline.enclosing(self.numbers[first], self.numbers[last])

    def symbol(self, first: int, last: int) -> str:
        """Return the hash of the name of the definition around these positions."""
        return symbol_hash(self.enclosing(first, last))

    def scope(self, first: int, last: int) -> str:
        """Return a hash of this file's path and the definition that these lines begin in."""
        symbol = self.symbol(first, last) or self.symbol(first, first)
        return f"{hashes.word_hash(self._path + symbol):08x}"

    def definitions_called(self, symbol: str) -> list[Definition]:
        return [found for found in self._outline.definitions if symbol_hash(found) == symbol]


def hashed_file_of(source: SourceText) -> HashedFile:
    """Return the hashed lines of a text, which are computed only once."""
    file: HashedFile = source.derived.get(HashedFile) or source.derived.setdefault(
        HashedFile, HashedFile(source)
    )
    return file


def symbol_hash(definition: Definition | None) -> str:
    return f"{hashes.word_hash(definition.qualified):08x}" if definition else ""
