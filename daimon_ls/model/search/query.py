"""Parses a search query. There are no syntax errors: whatever is not a filter is words to find."""

import re
import time
from collections.abc import Iterable
from typing import NamedTuple

from daimon_ls.model import limits
from daimon_ls.model.errors import BadInput
from daimon_ls.model.notes import KINDS
from daimon_ls.model.printable import encodable
from daimon_ls.model.search import languages
from daimon_ls.model.search.terms import Unit, accented, fold, parts_of, units
from daimon_ls.model.times import DAY, parse_time

_TOKEN = r'(?i)(?:(author|kind|since|is|in):)?(?:["“]([^"“”]+)["”]|(\S+))'
_SPANS = {"h": 3600, "d": DAY, "w": 7 * DAY, "m": 30 * DAY, "y": 365 * DAY}
_PLURALS = {"uncertainties": "uncertainty"}


class Word(NamedTuple):
    """A piece of a query between spaces, or a quoted phrase."""

    literal: str  # folded, with its punctuation
    units: tuple[Unit, ...]  # none when it is all punctuation
    quoted: bool = False
    written: str = ""  # in its own case and accents

    @property
    def parts(self) -> list[str]:
        return [part for unit in self.units for part in unit.parts]

    @property
    def joined(self) -> str:
        return "".join(self.parts)

    @property
    def is_plain(self) -> bool:
        """Tell whether it is one ordinary word, whose other forms match too."""
        return len(self.parts) == 1 and self.units[0].whole is None and not self.quoted

    @property
    def spellings(self) -> set[str]:
        return {self.joined, *accented(self.written)}


class Query(NamedTuple):
    words: tuple[Word, ...] = ()
    authors: tuple[str, ...] = ()  # folded
    kinds: tuple[str, ...] = ()
    since: float | None = None
    standing: bool = False
    paths: tuple[str, ...] = ()  # files and folders, from the top of the project
    with_documents: bool = True

    def has_filters(self) -> bool:
        return bool(self.authors or self.kinds or self.since or self.standing or self.paths)

    @property
    def text(self) -> str:
        """Return the query without its filters."""
        return " ".join(piece.written for piece in self.words)

    @property
    def is_question(self) -> bool:
        """Tell whether the query is a question, whose answer need not have all of its words."""
        if len(self.words) < 3 or any(piece.quoted for piece in self.words):
            return False
        return self.text.endswith(("?", "？", "؟")) or languages.asks(self.words[0].joined)


def word(text: str, quoted: bool = False) -> Word:
    return Word(" ".join(fold(text).split()), tuple(units(text)), quoted, text)


def parse_kind(text: str) -> str | None:
    """Return the kind that is named in full, in the plural, or by its first letters."""
    typed = _PLURALS.get(text.lower(), text.lower())
    return next((kind for kind in KINDS if typed and f"{kind}s".startswith(typed)), None)


def parse_since(text: str, now: float | None = None) -> float | None:
    """Return the time meant by a date, a month, `today`, `yesterday`, or a span such as `3d`."""
    now, text = now or time.time(), text.strip().lower()
    if span := re.fullmatch(r"([0-9]{1,5}) ?([hdwmy])(?:ours?|ays?|eeks?|onths?|ears?)?", text):
        return max(1.0, now - int(span[1]) * _SPANS[span[2]])
    if text in ("today", "yesterday"):
        midnight = time.mktime((*time.localtime(now)[:3], 0, 0, 0, 0, 0, -1))
        return midnight - (DAY if text == "yesterday" else 0)
    padding = {4: "-01-01", 7: "-01"}.get(len(text), "")
    return parse_time(text + padding)


def required_since(text: str) -> float:
    """Return the time that a `--since` value means, or raise BadInput."""
    if (moment := parse_since(text)) is None:
        raise BadInput("--since must be a date such as 2026-03-01, or a span such as 3d or 2w")
    return moment


def parse(text: str) -> Query:
    if len(text) > limits.QUERY_CHARS:
        raise BadInput(f"the query is longer than the limit of {limits.QUERY_CHARS:,} characters")
    text = encodable(text).replace("\0", " ")
    found, authors, kinds, since, standing = [], [], [], None, False
    paths = []
    for token in re.finditer(_TOKEN, text):
        name, value = (token[1] or "").lower(), token[2] or token[3]
        if name == "author":
            authors.append(fold(value))
        elif name == "kind" and (kind := parse_kind(value)):
            kinds.append(kind)
        elif name == "since" and (moment := parse_since(value)):
            since = moment
        elif name == "in":
            paths.append(value)
        elif name == "is" and value.lower() == "standing":
            standing = True
        else:
            found.append(word(token[0]) if name else word(value, quoted=bool(token[2])))
    unique = distinct(piece for piece in found if piece.literal)
    return Query(tuple(unique), tuple(authors), tuple(kinds), since, standing, tuple(paths))


def distinct(words: Iterable[Word]) -> list[Word]:
    """Drop the words that differ from another only in case or accents."""
    return list({piece._replace(written=""): piece for piece in words}.values())


def names_author(typed: str, author: str) -> bool:
    """Tell whether typed text names an author, as `ada` and `love` name Ada Lovelace."""
    wanted, name = parts_of(typed), parts_of(author)
    joined = name.replace(" ", "")
    return bool(wanted) and (f" {wanted}" in f" {name}" or joined.startswith(wanted))
