"""A file as pins see it: a sequence of hashes of its non-blank lines."""

import bisect
from collections import defaultdict
from functools import cached_property
from itertools import accumulate

from daimon_ls.code.catalog.buffers import SourceText
from daimon_ls.code.pins.format import CLASSES, Mark, Pin
from daimon_ls.code.syntax.definitions import Definition
from daimon_ls.code.text import hashes

# The file's two ends serve as context, like lines. No normal line holds a space.
_TOP, _BOTTOM = b" top", b" end"
_LAYOUT = b",;()\\"  # what a formatter adds or drops when it wraps a line


class HashedFile:
    """A position is an index into `lines`; position 0 and the last are the file's ends."""

    def __init__(self, source: SourceText) -> None:
        self._source = source
        normal = hashes.normal_lines(source.text)
        self.line_count = len(normal) - (source.text[-1:] in ("", "\n", "\r"))
        self.lines = [_TOP, *filter(None, normal), _BOTTOM]
        self.numbers = [0, *(n for n, line in enumerate(normal, 1) if line), self.line_count + 1]
        self.hashes = list(map(hashes.line_hash, self.lines))
        positions = defaultdict(list)
        for position, line in enumerate(self.hashes):
            positions[line].append(position)
        self.positions = dict(positions)
        self.last = len(self.lines) - 2

    def span(self, start: int, end: int) -> tuple[int, int]:
        """The first and last position within these line numbers."""
        return bisect.bisect_left(self.numbers, start), bisect.bisect(self.numbers, end) - 1

    def mark(self, position: int, origin: int) -> Mark:
        line = self.hashes[position]
        is_unique = len(self.positions[line]) == 1
        line_class = CLASSES[is_unique, hashes.is_substantial(self.lines[position])]
        return Mark(position - origin, line_class, line)

    def body_hash(self, first: int, size: int) -> str:
        return hashes.digest(b"\n".join(self.lines[first : first + size]), 8)

    def copies(self, pin: Pin) -> list[int]:
        """The first position of each exact occurrence of the pinned lines."""
        body = [mark for mark in pin.marks if pin.holds(mark)]
        rarest = min(body, key=lambda mark: len(self.positions.get(mark.hash, ())))
        firsts = [at - rarest.offset for at in self.positions.get(rarest.hash, ())]
        firsts = [first for first in firsts if 1 <= first <= self.last - pin.size + 1]
        for offset, _, line in body:
            firsts = [first for first in firsts if self.hashes[first + offset] == line]
        return firsts

    @cached_property
    def _flat(self) -> tuple[bytes, list[int]]:
        """The text without layout, and where the line at each position begins in it."""
        lines = [b"", *(line.translate(None, _LAYOUT) for line in self.lines[1:-1])]
        return b"".join(lines), list(accumulate(map(len, lines), initial=0))

    def flat(self, first: int, last: int) -> tuple[str, int]:
        """A hash and a size, which stay the same however a formatter wraps these lines."""
        text, starts = self._flat
        piece = text[starts[first] : starts[last + 1]]
        is_telling = hashes.is_substantial(piece) and text.count(piece) == 1
        return (hashes.digest(piece, 8), len(piece)) if is_telling else ("", 0)

    def rewrapped(self, pin: Pin) -> tuple[int, int] | None:
        """The first and last position of the pinned code, on another number of lines."""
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
        while starts[last + 1] == starts[min(last + 2, self.last + 1)] and self._is_open(
            first, last
        ):
            last += 1  # a line of closing brackets
        return (first, last) if last - first + 1 != pin.size else None

    def _is_open(self, first: int, last: int) -> bool:
        text = b"".join(self.lines[first : last + 1])
        return last < self.last and text.count(b"(") > text.count(b")")

    def enclosing(self, first: int, last: int) -> Definition | None:
        return self._source.outline.enclosing(self.numbers[first], self.numbers[last])

    def symbol(self, first: int, last: int) -> str:
        return symbol_hash(self.enclosing(first, last))

    def scope(self, first: int, last: int) -> str:
        """Stands for this file together with the definition that these lines begin in."""
        symbol = self.symbol(first, last) or self.symbol(first, first)
        return f"{hashes.word_hash(self._source.path + symbol):08x}"

    def definitions_called(self, symbol: str) -> list[Definition]:
        return [found for found in self._source.outline.definitions if symbol_hash(found) == symbol]


def hashed_file_of(source: SourceText) -> HashedFile:
    page: HashedFile = source.derived.get(HashedFile) or source.derived.setdefault(
        HashedFile, HashedFile(source)
    )
    return page


def symbol_hash(definition: Definition | None) -> str:
    return f"{hashes.word_hash(definition.qualified):08x}" if definition else ""
