"""Reads a note's phrasing, to tell the name that it is about from names used in passing."""

import re
from collections import Counter
from typing import NamedTuple

from daimon_ls.code.mentions.parse import find_mentions
from daimon_ls.code.mentions.resolve import CodeLink, Strength

_EARLY_WORDS = 12
_MOST_FILES = 3  # a note that names more is a list
_LONG_NOTE = 1000  # characters; such a note is about what its first sentence names
_SENTENCE_END = re.compile(r"\n|(?<!\.\w)[.!?] ")
_AS_A_TOOL = re.compile(
    r"(?:\b(?:uses?|using|with|via|like|than|instead of) (?:an? |the )?|@)`?$", re.I
)
_AS_AN_ARGUMENT = re.compile(r"[a-z][A-Z]\w*[(<]$|_\w+[(<]$|\.\w+[(<]$")  # of a function or a type
_BEFORE_THE_SUBJECT = re.compile(r"\W*(?:\S+ +){0,2}\W*")
_ARTICLE = re.compile(r"(?:the |an? )?`?", re.I)
_AS_A_PLACE = re.compile(r"\b(?:in|inside|within) (?:the )?`?$", re.I)
_AND = re.compile(r"(?:\(\))?`?(?:,|,? and|,? or| &| y) `?")
_OF_TESTS = re.compile(r"\b(?:sub)?test(?:s|ing)?\b", re.I)
_OF_A_REMOVAL = re.compile(r"\b(?:remov|delet|replac|renam|inlin|eliminat|dropp|retir)ed\b", re.I)


class LinkCandidate(NamedTuple):
    link: CodeLink
    strength: Strength
    written: str


def opens(written: str, text: str) -> bool:
    """Tell whether the name is among the first three words, and is not a tool or an argument."""
    is_early = _BEFORE_THE_SUBJECT.fullmatch(text, 0, min(max(text.find(written), 0), 120))
    return bool(is_early) and not any(
        _follows(words, written, text) for words in (_AS_A_TOOL, _AS_AN_ARGUMENT)
    )


def starts_with(written: str, text: str) -> bool:
    """Tell whether the note starts with the name, after at most an article."""
    return _ARTICLE.fullmatch(text, 0, max(text.find(written), 0)) is not None


def follows_in(written: str, text: str) -> bool:
    """Tell whether the name follows "in", as in "Hide the sentinel in lookup_default"."""
    return _follows(_AS_A_PLACE, written, text)


def is_aside(candidate: LinkCandidate, text: str) -> bool:
    """Tell whether the name comes late in the note, or after other code was named."""
    before = text[: max(text.find(candidate.written), 0)]
    is_late = len(before.split()) > _EARLY_WORDS or bool(find_mentions(before))
    return is_late and not ("/" in candidate.written or candidate.link.symbol is None)


def are_joined(one: str, other: str, text: str) -> bool:
    """Tell whether two names are listed together, as in "charge_card and refund must agree"."""
    (at, first), (end, _) = sorted((text.find(written), written) for written in (one, other))
    return _AND.fullmatch(text, at + len(first), end) is not None


def is_of_tests(text: str) -> bool:
    return _OF_TESTS.search(text) is not None


def opens_on_tests(text: str) -> bool:
    """Tell whether the first sentence speaks of tests, and does not start with a name."""
    opening = _SENTENCE_END.split(text, 1)[0]
    return is_of_tests(opening) and not find_mentions(opening.partition(" ")[0])


def describes_a_removal(text: str) -> bool:
    return _OF_A_REMOVAL.search(text) is not None


def likely_subjects(candidates: list[LinkCandidate], text: str) -> list[LinkCandidate]:
    """Return the candidates that the note may be about."""
    candidates = [each for each in candidates if not _follows(_AS_AN_ARGUMENT, each.written, text)]
    if len(candidates) > 1 or len(text) > _LONG_NOTE:
        candidates = _strongest(_without_tools(_in_opening(candidates, text), text))
    return candidates


def _follows(words: re.Pattern[str], written: str, text: str) -> bool:
    """Tell whether the name comes right after words that match the pattern."""
    at = text.find(written)
    return at > 0 and words.search(text, max(0, at - 20), at) is not None


def _in_opening(candidates: list[LinkCandidate], text: str) -> list[LinkCandidate]:
    """Keep the files that the first sentence names, and in a short note explicit ones too."""
    end = _SENTENCE_END.search(text)
    opening = text[: end.start()] if end else text
    paths = {each.link.path for each in candidates if each.written in opening}
    if len(text) > _LONG_NOTE:
        return [each for each in candidates if each.link.path in paths]
    return [
        each
        for each in candidates
        if not paths or each.link.path in paths or each.strength is Strength.EXPLICIT
    ]


def _without_tools(candidates: list[LinkCandidate], text: str) -> list[LinkCandidate]:
    """Drop names used as a tool: "Use RetryPolicy in charge_card" is about charge_card."""
    paths = {each.link.path for each in candidates if not _follows(_AS_A_TOOL, each.written, text)}
    return [each for each in candidates if each.link.path in paths] or candidates


def _strongest(candidates: list[LinkCandidate]) -> list[LinkCandidate]:
    """Keep the candidates that are named most clearly, or whose file is named repeatedly."""
    times = Counter(each.link.path for each in candidates)
    if len(times) > _MOST_FILES:
        needed = Strength.EXPLICIT
    else:
        needed = min(
            Strength.NAME,
            max((each.strength for each in candidates), default=Strength.NAME),
        )
    return [each for each in candidates if each.strength >= needed or times[each.link.path] > 1]
