"""Turns text into search terms. Notes and queries go through the same functions."""

import re
import unicodedata
from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple

# Scripts written without spaces: Thai, kana, Han and Hangul.
_UNSPACED = "\u0e01-\u0e5b\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\U00020000-\U0002ffff"
INDIC = "\u0900-\u0963\u0971-\u0dff"  # their vowel signs are no letters to `\w`
_ACCENTS = "[\u0300-\u036f\u05b0-\u05bd\u05bf\u05c1\u05c2\u064b-\u0655\u00ad\u200b-\u200f]"
_LETTERS = rf"(?:[^\W_{_UNSPACED}]|[{INDIC}])+"
_UNIT = rf"([{_UNSPACED}]+)|({_LETTERS}(?:[_'’-]+{_LETTERS})*)(\+\+|#(?!\w))?"
_ASCII_UNIT = r"()([A-Za-z0-9]+(?:[_'-]+[A-Za-z0-9]+)*)(\+\+|#(?!\w))?"
_PART_BREAK = r"[_'’-]+|(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})"
# Letters that Unicode does not take apart, and what people type for them on another keyboard.
_PLAIN_LETTERS = str.maketrans(
    dict(zip("ıøØłŁđĐðÐħĦŧŦŋŊəƏ", "ioOlLdDdDhHtTnNeE", strict=True))
    | {"æ": "ae", "Æ": "Ae", "œ": "oe", "Œ": "Oe", "þ": "th", "Þ": "Th"}
)
_TERM_CHARS = 64
_CACHED_CHUNKS = 30_000


class Unit(NamedTuple):
    """One word or identifier: `retryBudget` and `retry_budget` have the same parts."""

    parts: tuple[str, ...]
    whole: str | None  # the parts joined, or a spelling such as `c++`


def _unaccented(text: str) -> str:
    if text.isascii():
        return text
    bare = re.sub(_ACCENTS, "", unicodedata.normalize("NFKD", text))
    # In a word of capitals, a small letter would start a new part.
    bare = re.sub("(?<=[A-Z])[ÆŒÞ]|[ÆŒÞ](?=[A-Z])", lambda m: fold(m[0]).upper(), bare)
    return unicodedata.normalize("NFC", bare).translate(_PLAIN_LETTERS)


def fold(text: str) -> str:
    """Return the text without case or accents. Punctuation stays."""
    return _unaccented(text).casefold().replace("’", "'")


def units(text: str) -> list[Unit]:
    """Split text into words and identifiers. In an unspaced script, each character is one."""
    found = []
    text = _unaccented(text)
    for unspaced, name, sign in re.findall(_ASCII_UNIT if text.isascii() else _UNIT, text):
        if unspaced:
            found += [Unit((character,), None) for character in unspaced]
            continue
        parts = tuple(part.casefold()[:_TERM_CHARS] for part in re.split(_PART_BREAK, name))
        whole = ("".join(parts) + sign)[:_TERM_CHARS]
        found.append(Unit(parts, whole if sign or len(parts) > 1 else None))
    return found


def accented(text: str) -> list[str]:
    """Return the words that have accents, in lower case, as a stemmer needs them."""
    if text.isascii():
        return []
    found = re.findall(r"[^\W\d_]+", unicodedata.normalize("NFC", text).lower())
    return [w for w in found if len(w) <= _TERM_CHARS and w != fold(w) and fold(w).isalpha()]


def spellings(term: str) -> tuple[str, str]:
    """Return an indexed term's folded and written forms. The term `cafe+café` holds both."""
    bare, _, written = term.partition("+")
    return (bare, written) if written.isalpha() else (term, term)


def is_unspaced(part: str) -> bool:
    """Tell whether a word is in a script that is written without spaces."""
    return not part.isascii() and re.match(f"[{_UNSPACED}]", part) is not None


def pairs(parts: list[str]) -> list[str]:
    """Return the pairs of adjacent characters by which words of unspaced scripts are found."""
    return [a + b for a, b in pairwise(parts) if is_unspaced(a) and is_unspaced(b)]


class _TermCache(dict[str, str]):
    """A cache of the terms of each piece of text between spaces."""

    def __init__(self, with_wholes: bool) -> None:
        self.with_wholes = with_wholes

    def __missing__(self, chunk: str) -> str:
        is_plain = chunk.isascii() and chunk.isalpha() and chunk[1:].islower()
        terms = chunk.lower()[:_TERM_CHARS] if is_plain else self._split(chunk)
        if len(self) >= _CACHED_CHUNKS:
            self.clear()
        if len(chunk) <= _TERM_CHARS:
            self[chunk] = terms
        return terms

    def _split(self, chunk: str) -> str:
        found = units(chunk)
        terms = [part for unit in found for part in unit.parts]
        if self.with_wholes:
            terms += pairs(terms) + [unit.whole for unit in found if unit.whole]
            terms += [f"{fold(word)}+{word}" for word in accented(chunk)]
        return " ".join(terms)


_PARTS, _TERMS = _TermCache(with_wholes=False), _TermCache(with_wholes=True)


def parts_of(text: str) -> str:
    """Return the parts of every word, in order and separated by single spaces."""
    return " ".join(filter(None, map(_PARTS.__getitem__, text.split())))


def terms_of(text: str) -> str:
    """Return every term that the text is indexed under, separated by spaces."""
    return terms_of_chunks(text.split())


def terms_of_chunks(chunks: Iterable[str]) -> str:
    return " ".join(map(_TERMS.__getitem__, chunks))
