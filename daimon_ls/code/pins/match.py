"""Decides whether a pin's code is in a given file. A doubtful match is rejected."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from daimon_ls.code.pins.format import Pin
from daimon_ls.code.pins.hashed_file import HashedFile

if TYPE_CHECKING:
    from daimon_ls.code.pins.align import Alignment

_LEAST_SCORE_ELSEWHERE = 30  # more than one line alone can give


class PinMatch(NamedTuple):
    score: int
    start: int
    end: int
    exact: bool


def match_in_own_file(pin: Pin, file: HashedFile) -> PinMatch | None:
    """Find the pinned code in a version of the file in which it was pinned."""
    copies = file.copies(pin)
    is_distinctive = any(mark.line_class == "U" and pin.holds(mark) for mark in pin.marks)
    if is_distinctive and len(copies) == 1 and file.body_hash(copies[0], pin.size) == pin.body:
        return _match(pin, file, 0, copies[0], copies[0] + pin.size - 1, exact=True)
    if pin.flat and not copies and (span := file.rewrapped(pin)):
        return _match(pin, file, 0, *span, exact=True)
    if found := _choose(pin, file):
        return _match(pin, file, found.score, found.first, found.last, exact=found.exact)
    # A pin on a whole definition follows its name through a rewrite.
    named = file.definitions_called(pin.symbol) if pin.whole else []
    return PinMatch(0, named[0].start, named[0].end, exact=False) if len(named) == 1 else None


def match_elsewhere(pin: Pin, file: HashedFile) -> PinMatch | None:
    """Find the pinned code in another file, which takes stronger evidence."""
    if not any(mark.is_substantial and mark.hash in file.positions for mark in pin.marks):
        return None
    found = _choose(pin, file)
    if found is None or found.score <= pin.elsewhere or found.score < _LEAST_SCORE_ELSEWHERE:
        return None
    return _match(pin, file, found.score, found.first, found.last, exact=found.exact)


def _choose(pin: Pin, file: HashedFile) -> Alignment | None:
    """Return the best alignment, unless it ties or is no better than a known look-alike."""
    from daimon_ls.code.pins.align import align, candidates  # most pins match exactly

    ranked = [each for each in candidates(pin, file) if _is_plausible(pin, file, each)]
    if not ranked:
        return None
    best = ranked[0]
    copies = file.copies(pin)
    if len(copies) == pin.copies > 1:  # identical copies may differ only in their order
        nth = align(pin, file, copies[pin.nth])
        if nth.score >= max(best.score, pin.rival):
            return nth
    others = (each for each in ranked if not each.overlaps(best.first, best.last))
    is_tie = any(each.score == best.score for each in others)
    return None if is_tie or best.score <= pin.rival else best


def _is_plausible(pin: Pin, file: HashedFile, found: Alignment) -> bool:
    if found.first > found.last or file.scope(found.first, found.last) in pin.others.split():
        return False
    if found.exact:
        return True
    is_framed = bool(found.before and found.after)
    if found.share >= 0.5 and any(mark.is_substantial for mark, _ in found.pinned):
        distinctive = sum(mark.line_class == "U" for mark, _ in found.pinned)
        return found.same_symbol or is_framed or distinctive > 1
    return found.same_symbol and is_framed and _is_rewrite(pin, file, found)


def _is_rewrite(pin: Pin, file: HashedFile, found: Alignment) -> bool:
    """Tell whether the lines between the old context are new code, and not left by a deletion."""
    if found.last - found.first >= 2 * pin.size + 3:
        return False
    context = {mark.hash for mark in pin.marks if not pin.holds(mark)}
    between = (file.mark(position, 0) for position in range(found.first, found.last + 1))
    return any(mark.line_class != "s" and mark.hash not in context for mark in between)


def _match(
    pin: Pin, file: HashedFile, score: int, first: int, last: int, *, exact: bool
) -> PinMatch:
    """Turn positions into line numbers, restoring the blank lines at the range's ends."""
    around = file.enclosing(first, first) if pin.whole else None
    if around and file.symbol(first, first) == pin.symbol and around.end != file.numbers[last]:
        return PinMatch(score, file.numbers[first], around.end, exact=False)  # it grew or shrank
    start = max(file.numbers[first] - pin.above, file.numbers[first - 1] + 1)
    end = min(file.numbers[last] + pin.below, file.numbers[last + 1] - 1)
    return PinMatch(score, start, end, exact)
