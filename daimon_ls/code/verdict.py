"""Decides whether a pin's code is in a given file. In doubt it is not."""

from typing import NamedTuple

from daimon_ls.code.alignment import Candidate, align, candidates
from daimon_ls.code.code_ref import Pin
from daimon_ls.code.page import Page


class Match(NamedTuple):
    score: int
    start: int
    end: int
    exact: bool


def match_at_home(pin: Pin, page: Page) -> Match | None:
    copies = page.copies(pin)
    is_distinctive = any(mark.line_class == "U" and pin.holds(mark) for mark in pin.marks)
    if is_distinctive and len(copies) == 1 and page.body_hash(copies[0], pin.size) == pin.body:
        return _lines(pin, page, 0, copies[0], copies[0] + pin.size - 1, exact=True)
    found = _choose(pin, page, pin.rival)
    if found:
        return _match(pin, page, found)
    return _same_definition(pin, page)


def match_elsewhere(pin: Pin, page: Page) -> Match | None:
    if not any(mark.is_substantial and mark.hash in page.positions for mark in pin.marks):
        return None
    found = _choose(pin, page, max(pin.elsewhere, 0))
    return _match(pin, page, found) if found and found.score >= 30 else None


def _choose(pin: Pin, page: Page, rival: int) -> Candidate | None:
    ranked = candidates(pin, page)
    copies = page.copies(pin)
    if len(copies) == pin.copies:
        nth = align(pin, page, copies[pin.nth])
        if nth.score >= ranked[0].score:
            return nth
    ranked = [each for each in ranked if _is_plausible(pin, each)]
    if not ranked or ranked[0].score <= rival:
        return None
    best = ranked[0]
    others = (each for each in ranked if not each.overlaps(best.first, best.last))
    return None if any(each.score == best.score for each in others) else best


def _is_plausible(pin: Pin, found: Candidate) -> bool:
    if found.first > found.last:
        return False
    substantial = sum(mark.is_substantial for mark, _ in found.pinned)
    if found.exact or (found.share >= 0.5 and substantial):
        return True
    return found.same_symbol and bool(found.before and found.after)


def _same_definition(pin: Pin, page: Page) -> Match | None:
    """A pin on a whole definition follows its name through a rewrite."""
    named = page.definitions_called(pin.symbol) if pin.whole else []
    return Match(0, named[0].start, named[0].end, exact=False) if len(named) == 1 else None


def _match(pin: Pin, page: Page, found: Candidate) -> Match:
    return _lines(pin, page, found.score, found.first, found.last, exact=found.exact)


def _lines(pin: Pin, page: Page, score: int, first: int, last: int, *, exact: bool) -> Match:
    """Line numbers for these positions, with the blank lines that the author included."""
    start = max(page.numbers[first] - pin.above, page.numbers[first - 1] + 1)
    end = min(page.numbers[last] + pin.below, page.numbers[last + 1] - 1)
    return Match(score, start, end, exact)
