"""Of the things that a note names, picks those that it is about."""

import re
from collections import Counter
from typing import NamedTuple

from daimon_ls.code.meanings import Link, Strength

_MOST_FILES = 3  # a note that names more is a list
_LONG_NOTE = 1000  # characters; such a note is about what its first sentence names
_SENTENCE_END = re.compile(r"\n|(?<!\.\w)[.!?] ")
_AS_A_MEANS = re.compile(
    r"(?:\b(?:uses?|using|with|via|like|than|instead of) (?:an? |the )?|@)`?$", re.I
)
_AS_AN_ARGUMENT = re.compile(r"[a-z][A-Z]\w*[(<]$|_\w+[(<]$|\.\w+[(<]$")  # of a function or a type


class Claim(NamedTuple):
    link: Link
    strength: Strength
    written: str


def weigh(claims: list[Claim], text: str) -> list[Link]:
    claims = [claim for claim in claims if not _follows(_AS_AN_ARGUMENT, claim, text)]
    if len(claims) > 1 or len(text) > _LONG_NOTE:
        claims = _strongest(_not_means(_in_opening(claims, text), text))
    return [claim.link for claim in claims]


def _follows(words: re.Pattern[str], claim: Claim, text: str) -> bool:
    at = text.find(claim.written)
    return at > 0 and words.search(text, max(0, at - 20), at) is not None


def _in_opening(claims: list[Claim], text: str) -> list[Claim]:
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


def _not_means(claims: list[Claim], text: str) -> list[Claim]:
    """The note "Use RetryPolicy in charge_card" is about charge_card."""
    paths = {claim.link.path for claim in claims if not _follows(_AS_A_MEANS, claim, text)}
    return [claim for claim in claims if claim.link.path in paths] or claims


def _strongest(claims: list[Claim]) -> list[Claim]:
    times = Counter(claim.link.path for claim in claims)
    if len(times) > _MOST_FILES:
        needed = Strength.EXPLICIT
    else:
        needed = min(
            Strength.NAME, max((claim.strength for claim in claims), default=Strength.NAME)
        )
    return [claim for claim in claims if claim.strength >= needed or times[claim.link.path] > 1]
