"""Finds the places in a file that resemble a pin, and scores them.

Pins store these scores, so changing a weight needs a new `code_ref` version.
"""

import bisect
from collections import Counter
from typing import NamedTuple

from daimon_ls.code.pins.format import HashedLine, Pin
from daimon_ls.code.pins.hashed_file import HashedFile

_PINNED_WEIGHT = {"U": 20, "S": 12, "u": 10, "s": 4}
_CONTEXT_WEIGHT = {"U": 10, "S": 5, "u": 5, "s": 2}
_SYMBOL_WEIGHT = 12
_MAX_SHIFT = 24  # lines added or removed between two marks
_COMMON = 200  # a line that occurs more often suggests no place
_CANDIDATES = 6

_Pair = tuple[HashedLine, int]  # a mark, and the position where it was found


class Alignment(NamedTuple):
    """One way to line up a pin with a file, and its score."""

    score: int
    first: int
    last: int  # before `first` when the pinned lines are gone from between the context
    exact: bool
    share: float  # of the pinned lines' weight that is still there
    pinned: tuple[_Pair, ...]
    before: tuple[_Pair, ...]
    after: tuple[_Pair, ...]
    same_symbol: bool

    def overlaps(self, first: int, last: int) -> bool:
        return self.first <= last and first <= self.last


def weight(pin: Pin, mark: HashedLine) -> int:
    """Return what one matching line adds to a score."""
    return (_PINNED_WEIGHT if pin.holds(mark) else _CONTEXT_WEIGHT)[mark.line_class]


def candidates(pin: Pin, file: HashedFile) -> list[Alignment]:
    """Return the likely alignments of the pin in a file, best first."""
    votes: Counter[int] = Counter()
    for mark in pin.marks:
        positions = file.positions.get(mark.hash, ())
        if len(positions) <= _COMMON:
            vote = weight(pin, mark)
            for position in positions:
                votes[position - mark.offset] += vote
    origins = [origin for origin, _ in votes.most_common(_CANDIDATES)]
    origins += sorted(file.copies(pin), key=lambda origin: -votes[origin])[:_CANDIDATES]
    found = {align(pin, file, origin) for origin in origins}
    return sorted(found, reverse=True)


def align(pin: Pin, file: HashedFile, origin: int) -> Alignment:
    """Return the best alignment that has at least one line where it would be from `origin`."""
    in_place = [
        mark
        for mark in pin.marks
        if 0 <= origin + mark.offset < len(file.hashes)
        and file.hashes[origin + mark.offset] == mark.hash
    ]
    seed = max(in_place, key=lambda mark: (pin.holds(mark), weight(pin, mark)))
    at, pair = pin.marks.index(seed), (seed, origin + seed.offset)
    up_score, up = _extend(pin, file, pair, pin.marks[:at][::-1], -1)
    down_score, down = _extend(pin, file, pair, pin.marks[at + 1 :], 1)
    return _describe(pin, file, weight(pin, seed) + up_score + down_score, [*up[::-1], pair, *down])


def _extend(
    pin: Pin, file: HashedFile, seed: _Pair, marks: tuple[HashedLine, ...], direction: int
) -> tuple[int, tuple[_Pair, ...]]:
    """Return the best ordered chain of matching lines that leads away from the seed."""
    chains: list[tuple[int, tuple[_Pair, ...]]] = [(0, (seed,))]
    for mark in marks:
        positions = file.positions.get(mark.hash)
        if not positions:
            continue
        gain = weight(pin, mark)
        longer: dict[int, tuple[int, tuple[_Pair, ...]]] = {}
        for score, chain in chains:
            last_mark, last_position = chain[-1]
            distance = mark.offset - last_mark.offset
            expected = last_position + distance
            nearest = bisect.bisect_left(positions, expected)
            for position in positions[max(0, nearest - 1) : nearest + 1]:
                shift = abs(position - expected)
                if (position - last_position) * direction > 0 and shift <= _reach(distance):
                    total = score + gain - _shift_cost(shift)
                    if position not in longer or total > longer[position][0]:
                        longer[position] = total, (*chain, (mark, position))
        chains = sorted([*chains, *longer.values()], key=lambda chain: -chain[0])[:4]
    score, chain = chains[0]
    return score, chain[1:]


def _reach(distance: int) -> int:
    return _MAX_SHIFT + abs(distance)


def _shift_cost(shift: int) -> int:
    return 2 * shift.bit_length() + 1 if shift else 0


def _describe(pin: Pin, file: HashedFile, score: int, chain: list[_Pair]) -> Alignment:
    """Return the alignment that a chain of matching lines makes."""
    before = tuple(pair for pair in chain if pair[0].offset < 0)
    pinned = tuple(pair for pair in chain if pin.holds(pair[0]))
    after = tuple(pair for pair in chain if pair[0].offset >= pin.size)
    first, last = _extent(pin, file, before, pinned, after)
    exact = last - first + 1 == pin.size and file.body_hash(first, pin.size) == pin.body
    total = sum(weight(pin, mark) for mark in pin.marks if pin.holds(mark))
    share = sum(weight(pin, mark) for mark, _ in pinned) / total
    inner = (pinned[0][1], pinned[-1][1]) if pinned else (first, last)
    same_symbol = first <= last and (
        pin.symbol == file.symbol(first, last) or pin.symbol == file.symbol(*inner)
    )
    if same_symbol and pin.symbol:
        score += _SYMBOL_WEIGHT
    return Alignment(score, first, last, exact, share, pinned, before, after, same_symbol)


def _extent(
    pin: Pin,
    file: HashedFile,
    before: tuple[_Pair, ...],
    pinned: tuple[_Pair, ...],
    after: tuple[_Pair, ...],
) -> tuple[int, int]:
    """Return the range's positions. Edited lines at its ends count as far as the context allows."""
    lowest = before[-1][1] - before[-1][0].offset if before else None
    highest = after[0][1] - after[0][0].offset + pin.size - 1 if after else None
    if pinned:
        (head, top), (tail, bottom) = pinned[0], pinned[-1]
        first, last = top - head.offset, bottom + pin.size - 1 - tail.offset
        first = min(top, max(first, lowest or 1))
        last = max(bottom, min(last, file.last if highest is None else highest))
    elif lowest is not None:
        first, last = lowest, lowest + pin.size - 1 if highest is None else highest
    else:
        last = highest or 0
        first = last - pin.size + 1
    return max(first, 1), min(last, file.last)
