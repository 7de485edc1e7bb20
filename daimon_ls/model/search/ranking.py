"""Decides whether a note matches a query, and how well. It sees only notes that are visible."""

import math
import re
from functools import cached_property
from typing import NamedTuple

from daimon_ls.model.notes import Note
from daimon_ls.model.search import languages
from daimon_ls.model.search.query import Word, distinct, word
from daimon_ls.model.search.terms import INDIC, fold, is_unspaced, pairs, parts_of, terms_of
from daimon_ls.model.times import DAY

_AS_TYPED, _EXACT, _INFLECTED, _PREFIX = 1.5, 1.0, 0.8, 0.55
_OUTSIDE_TEXT = 0.5  # a match in `because` or `quote`
_IN_SEQUENCE = 1.3  # the query's words stand together
_HALF_LIFE = 90 * DAY
_SHORT_NOTE = 12  # words; up to here length costs nothing

Rank = tuple[int, int, bool, bool, float, float, float, str, str]


class Term(NamedTuple):
    """A word of a query, with what the index knows of it."""

    word: Word
    inflections: frozenset[str] = frozenset()
    prefix: bool = False
    notes: int = 0  # how many notes hold it
    completions: tuple[str, ...] = ()  # the indexed words that it begins, unless they are many
    foreign: frozenset[tuple[str, str]] = frozenset()  # inflections in a note of that language

    @property
    def weight(self) -> float:
        return 1 + 2 / math.log2(self.notes + 4)


def loosened(query_words: tuple[Word, ...]) -> list[Word]:
    """Split a query's words into parts and drop stop words, for when no note has them all.

    Quoted phrases stay whole.
    """
    filler = languages.small_words([w for one in query_words for w in (one.joined, *one.parts)])
    loose: list[Word] = []
    for whole in (one for one in query_words if one.units):
        parts = whole.parts
        if whole.quoted or len(parts) < 2:
            loose.append(whole)
        elif adjacent := pairs(parts):
            loose += map(word, [*adjacent, *(p for p in parts if not is_unspaced(p))])
        elif whole.joined not in filler:
            loose += [] if "'" in whole.literal else [whole]  # `Ada's` and `l'index` are one word
            loose += [word(part) for part in parts if len(part) > 2]
    kept = (w for w in loose if w.quoted or w.units[0].whole or w.joined not in filler)
    return distinct(kept)


class Field:
    """One text of a note, prepared for matching."""

    def __init__(self, text: str, *, any_language: bool = False) -> None:
        """Prepare a text. With `any_language`, one of unknown language may be in any."""
        self.text, self._any_language = text, any_language
        self.sequence = f" {parts_of(text)} "
        self._terms = ""

    @property
    def terms(self) -> str:
        """Return the text's search terms. Most matches are found without them."""
        self._terms = self._terms or f" {terms_of(self.text)} "
        return self._terms

    def quality(self, term: Term) -> float:
        """Return how closely the text matches a term, from as typed down to a prefix, or else 0."""
        found = term.word
        if not found.units:
            return _EXACT if found.literal in fold(self.text) else 0.0
        parts = found.parts
        signed = found.units[0].whole if len(parts) == 1 else None  # such as `c++`
        spaced, joined = signed or " ".join(parts), signed or "".join(parts)
        if f" {spaced} " in self.sequence or (f" {joined} " in self.terms and self._joins(found)):
            return _AS_TYPED if self._holds_as_typed(found, joined) else _EXACT
        for inflection in term.inflections:
            if f" {inflection} " in self.terms:
                return _INFLECTED
        for inflection, language in term.foreign:
            if f" {inflection} " in self.terms and language in self._languages:
                return _INFLECTED
        if term.prefix and (f" {spaced}" in self.sequence or f" {joined}" in self.terms):
            return _PREFIX
        return 0.0

    def presence(self, term: Term) -> float:
        """Return 1 if the text has the word in any form, and less if it only has a longer word."""
        return quality if (quality := self.quality(term)) < _INFLECTED else 1

    @cached_property
    def _languages(self) -> set[str]:
        shown = languages.of_text(self.sequence.split())
        return shown if self._any_language else shown - {languages.UNKNOWN}

    @staticmethod
    def _joins(found: Word) -> bool:
        """Tell whether parts may be joined: `rate-limit` finds `ratelimit`, `1.2` never `12`."""
        return len(found.units) == 1

    def _holds_as_typed(self, found: Word, joined: str) -> bool:
        return found.literal != joined and found.literal in " ".join(fold(self.text).split())


class QueryMatch(NamedTuple):
    terms: int  # how many of the query's terms it holds
    relevance: float
    guessed: int  # how many only as the start of a longer word


def match(note: Note, terms: list[Term]) -> QueryMatch:
    """Return how well a note's text, reason and quote match the terms."""
    text = Field(note.text)
    rest = None
    matched, guessed, relevance = 0, 0, 0.0
    for term in terms:
        quality = text.quality(term)
        if not quality and (note.because or note.quote):
            rest = rest or Field(f"{note.because or ''} \0 {note.quote or ''}")
            quality = rest.quality(term) * _OUTSIDE_TEXT
        if quality:
            matched += 1
        if quality in (_PREFIX, _PREFIX * _OUTSIDE_TEXT):
            guessed += 1
        relevance += quality * term.weight
    if len(terms) > 1 and " ".join(p for t in terms for p in t.word.parts) in text.sequence:
        relevance *= _IN_SEQUENCE
    length = max(1.0, text.sequence.count(" ") / _SHORT_NOTE)
    return QueryMatch(matched, relevance / (1 + 0.1 * math.log(length)), guessed)


def rank(note: Note, found: QueryMatch, now: float) -> Rank:
    """Return a sort key, best first. Recency and importance only order notes of like relevance."""
    recency = 0.10 * 0.5 ** (max(0.0, now - note.first_seen) / _HALF_LIFE)
    importance = 0.008 * ((note.importance or 5) - 5) if found.terms else 0
    score = (found.relevance or 1) * (1 + recency + importance)
    tier = -found.terms, found.guessed, not note.is_open, not note.standing
    return *tier, -score, -note.first_seen, -note.written, note.item_id, note.author


def _pieces(term: Term) -> tuple[str, ...]:
    """Return texts of which a word that matches the term holds one, once it is folded."""
    first = term.word.parts[0] if term.word.parts else term.word.literal
    return first, *term.inflections, *(form for form, _ in term.foreign)


def highlights(text: str, terms: list[Term]) -> list[tuple[int, int]]:
    """Return the spans of the text to highlight as the match."""
    spans = []
    parts = [
        Term(word(part), term.inflections | {w for w, _ in term.foreign}, term.prefix)
        for term in terms
        for part in term.word.parts
    ]
    pieces = {piece for term in (*parts, *terms) for piece in _pieces(term)}
    for token in re.finditer(rf"(?:[^\W_]|[{INDIC}])+", text):
        if token[0].isascii() and not any(piece in token[0].lower() for piece in pieces):
            continue  # most words are ruled out here, which saves preparing them
        if is_unspaced(token[0][0]) or is_unspaced(token[0][-1]):
            continue
        field = Field(token[0])
        if any(field.quality(term) for term in (*parts, *terms)):
            spans.append(token.span())
    for term in terms:
        if not term.word.literal.isascii() or not term.word.literal.isalnum():
            spans += [m.span() for m in re.finditer(re.escape(term.word.literal), text, re.I)]
    return sorted(spans)
