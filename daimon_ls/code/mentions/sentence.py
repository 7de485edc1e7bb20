"""What a note's wording says of the names in it: which is its subject, and which only a means."""

import re
from collections import Counter
from typing import NamedTuple

from daimon_ls.code.mentions.parse import find_mentions
from daimon_ls.code.mentions.resolve import CodeLink, Strength

_EARLY_WORDS = 12
_MOST_FILES = 3  # a note that names more is a list
_LONG_NOTE = 1000  # characters; such a note is about what its first sentence names
_SENTENCE_END = re.compile(r"\n|(?<!\.\w)[.!?] ")
_AS_A_MEANS = re.compile(
    r"(?:\b(?:uses?|using|with|via|like|than|instead of) (?:an? |the )?|@)`?$", re.I
)
_AS_AN_ARGUMENT = re.compile(r"[a-z][A-Z]\w*[(<]$|_\w+[(<]$|\.\w+[(<]$")  # of a function or a type
_BEFORE_THE_SUBJECT = re.compile(r"\W*(?:\S+ +){0,2}\W*")
_ARTICLE = re.compile(r"(?:the |an? )?`?", re.I)
_AS_A_SETTING = re.compile(r"\b(?:in|inside|within) (?:the )?`?$", re.I)
_AND = re.compile(r"(?:\(\))?`?(?:,|,? and|,? or| &| y) `?")
_OF_TESTS = re.compile(r"\b(?:sub)?test(?:s|ing)?\b", re.I)
_OF_A_REMOVAL = re.compile(r"\b(?:remov|delet|replac|renam|inlin|eliminat|dropp|retir)ed\b", re.I)


class LinkCandidate(NamedTuple):
    link: CodeLink
    strength: Strength
    written: str


def opens(written: str, text: str) -> bool:
    """Whether the name is among the first three words, and not as a means."""
    is_early = _BEFORE_THE_SUBJECT.fullmatch(text, 0, min(max(text.find(written), 0), 120))
    return bool(is_early) and not any(
        _follows(words, written, text) for words in (_AS_A_MEANS, _AS_AN_ARGUMENT)
    )


def starts_with(written: str, text: str) -> bool:
    return _ARTICLE.fullmatch(text, 0, max(text.find(written), 0)) is not None


def is_setting(written: str, text: str) -> bool:
    """As in "Hide the sentinel in lookup_default"."""
    return _follows(_AS_A_SETTING, written, text)


def is_aside(claim: LinkCandidate, text: str) -> bool:
    """Whether the note has spoken of other code, or at length, before it comes to this name."""
    before = text[: max(text.find(claim.written), 0)]
    is_late = len(before.split()) > _EARLY_WORDS or bool(find_mentions(before))
    return is_late and not ("/" in claim.written or claim.link.symbol is None)


def are_joined(one: str, other: str, text: str) -> bool:
    """As in "charge_card and refund_order must agree"."""
    (at, first), (end, _) = sorted((text.find(written), written) for written in (one, other))
    return _AND.fullmatch(text, at + len(first), end) is not None


def is_of_tests(text: str) -> bool:
    return _OF_TESTS.search(text) is not None


def opens_on_tests(text: str) -> bool:
    """Whether its first sentence speaks of tests, and does not start with a name."""
    opening = _SENTENCE_END.split(text, 1)[0]
    return is_of_tests(opening) and not find_mentions(opening.partition(" ")[0])


def describes_a_removal(text: str) -> bool:
    return _OF_A_REMOVAL.search(text) is not None


def weigh(claims: list[LinkCandidate], text: str) -> list[LinkCandidate]:
    """Those that the note may be about."""
    claims = [claim for claim in claims if not _follows(_AS_AN_ARGUMENT, claim.written, text)]
    if len(claims) > 1 or len(text) > _LONG_NOTE:
        claims = _strongest(_not_means(_in_opening(claims, text), text))
    return claims


def _follows(words: re.Pattern[str], written: str, text: str) -> bool:
    at = text.find(written)
    return at > 0 and words.search(text, max(0, at - 20), at) is not None


def _in_opening(claims: list[LinkCandidate], text: str) -> list[LinkCandidate]:
    """After a first sentence that names code, other files are background unless spelled out."""
    end = _SENTENCE_END.search(text)
    opening = text[: end.start()] if end else text
    paths = {claim.link.path for claim in claims if claim.written in opening}
    if len(text) > _LONG_NOTE:
        return [claim for claim in claims if claim.link.path in paths]
    return [
        claim
        for claim in claims
        if not paths or claim.link.path in paths or claim.strength is Strength.EXPLICIT
    ]


def _not_means(claims: list[LinkCandidate], text: str) -> list[LinkCandidate]:
    """The note "Use RetryPolicy in charge_card" is about charge_card."""
    paths = {claim.link.path for claim in claims if not _follows(_AS_A_MEANS, claim.written, text)}
    return [claim for claim in claims if claim.link.path in paths] or claims


def _strongest(claims: list[LinkCandidate]) -> list[LinkCandidate]:
    times = Counter(claim.link.path for claim in claims)
    if len(times) > _MOST_FILES:
        needed = Strength.EXPLICIT
    else:
        needed = min(
            Strength.NAME, max((claim.strength for claim in claims), default=Strength.NAME)
        )
    return [claim for claim in claims if claim.strength >= needed or times[claim.link.path] > 1]
