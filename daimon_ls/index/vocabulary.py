"""Inflections and corrections from the indexed words, which may come from withheld notes."""

from collections.abc import Callable, Iterator
from functools import cache

import snowballstemmer

from daimon_ls.index.schema import Index
from daimon_ls.model.search import languages
from daimon_ls.model.search.query import Word
from daimon_ls.model.search.terms import fold, spellings

Spelled = list[tuple[str, str]]  # each word folded, and as it was written

_SHORTEST_STEM = 3  # a shorter one is shared by unrelated words
_SHORTEST_FOREIGN_STEM = 4
_SURE_STEM = 5  # enough for a partial match in a note that does not show its language
_SCANNED_WORDS = 3_000


def starting(index: Index, start: str, most: int = _SCANNED_WORDS) -> Spelled:
    span = "SELECT word FROM words WHERE word >= ? AND word < ? LIMIT ?"
    return [spellings(word) for (word,) in index.all(span, (start, f"{start}\U0010ffff", most))]


def inflections(
    words_starting: Callable[[str], Spelled], word: Word
) -> tuple[frozenset[str], frozenset[tuple[str, str]]]:
    """Return two sets of the known words that share a stem with this one.

    Those in the second set count only in a note of the language that is given with each. Stemming
    at search time keeps the index small.
    """
    scan = cache(words_starting)
    forms = word.spellings | {written for bare, written in scan(f"{word.joined}+")}
    sure, possible = languages.candidates(word.joined)
    found = {w for name in sure for w, _ in _sharing_stem(scan, forms, name, _SHORTEST_STEM)}
    singular = word.joined.removesuffix("s")
    if len(singular) == 2 and word.joined.isascii():  # `ids` and `PRs` have no stem
        found |= {singular, f"{singular}s"}
    # In Spanish, `notes` has the stem of `not`.
    found = {w for w in found if w == word.joined or not languages.is_small_in_english(w)}
    foreign = set()
    for name in set(possible).intersection(snowballstemmer.algorithms()):
        for other, stem in _sharing_stem(scan, forms, name, _SHORTEST_FOREIGN_STEM):
            if other not in found:
                foreign.add((other, name))
                if len(stem) >= _SURE_STEM:
                    foreign.add((other, languages.UNKNOWN))
    return frozenset(found), frozenset(foreign)


def _sharing_stem(
    scan: Callable[[str], Spelled], forms: set[str], language: str, shortest: int
) -> Iterator[tuple[str, str]]:
    stemmer = snowballstemmer.stemmer(language)
    for form in forms:
        stem = fold(stemmer.stemWord(form))
        if len(stem) < shortest:
            continue
        # A stem's last letter may not be the word's: `retri` must find `retry`.
        kept = len(stem) - 1 if len(stem) > _SHORTEST_STEM or stem[-1] in "ie" else len(stem)
        prefixed = (prefix + stem[:kept] for prefix in languages.PREFIXES.get(language, ()))
        for start in {stem[:kept], fold(form)[:kept], *prefixed}:
            near = scan(start)
            stems = stemmer.stemWords([written for _, written in near])
            for (bare, _), other in zip(near, stems, strict=True):
                if other == stem or (not other.isascii() and fold(other) == stem):
                    yield bare, stem


def resembling(index: Index, typed: str, others: Spelled) -> dict[str, int]:
    """Return the known words that this could be a mistyping of, with their numbers of errors."""
    from daimon_ls.model.search import spelling

    if not (most := spelling.most_errors(typed)):
        return {}
    pieces = spelling.pieces(typed)
    has_piece = " OR ".join(["instr(word, ?)"] * len(pieces))
    near = index.all(f"SELECT word FROM words WHERE {has_piece} ORDER BY word", pieces)
    letters, found = set(typed), {}
    for bare, written in dict([*others, *(spellings(word) for (word,) in near)]).items():
        is_alike = abs(len(bare) - len(typed)) <= most and len(letters ^ set(bare)) <= 2 * most
        if is_alike and bare != typed and (errors := spelling.errors(typed, bare)):
            found[written] = errors
    return found
