"""How well a note's words fit a file, or a definition in it. A rare word counts for more."""

import math
from collections.abc import Collection
from functools import cache, lru_cache

from daimon_ls.code.catalog import file_names
from daimon_ls.code.catalog.buffers import Sources
from daimon_ls.code.catalog.store import Catalog
from daimon_ls.code.syntax.definitions import DATA
from daimon_ls.code.text.hashes import is_comment
from daimon_ls.code.text.lines import split_lines
from daimon_ls.code.text.terms import terms_in

Weights = dict[int, float]  # a note's terms; they add up to at most 1

_UNKNOWN = 0.3  # a word that no file has counts this much of the rarest one that some file has
_USUAL_TERMS = 200  # of a file. A large one has many words by chance.
_LARGE_FILE, _LARGE_DEFINITION = 0.15, 0.04
_IN_FILE_NAME, _IN_DEFINITION_NAME = 0.35, 0.5
_NAMED = 0.15
_LEAST_OF_FILE = 0.6  # of what its file shares with the note, for a definition to stand for it


class Fit:
    """Scores files and definitions against a note, for one version of the project's names."""

    def __init__(self, catalog: Catalog, sources: Sources) -> None:
        self._sources, self._file_count = sources, cache(catalog.count)
        self._having = lru_cache(50_000)(catalog.count_with_term)
        self._in_file = lru_cache(500)(catalog.terms_in)
        self._in_definitions = lru_cache(100)(self._read_definitions)

    def weights(self, text: str) -> Weights:
        """Return each term's share of the text's rarity. Unknown terms lower every share."""
        counts = {term: self._having(term) for term in terms_in(text)}
        known = {term: self._rarity(count) for term, count in counts.items() if count}
        total = sum(known.values()) + _UNKNOWN * self._rarity(1) * (len(counts) - len(known))
        return {term: weight / total for term, weight in known.items()}

    def _rarity(self, count: int) -> float:
        return math.log(1 + (max(self._file_count(), count) - count + 1) / (count + 0.5))

    def shared(self, weights: Weights, path: str) -> int:
        """Count the note's terms that the file has."""
        return len(self._in_file(path).intersection(weights))

    def of_file(self, weights: Weights, path: str) -> float:
        """Return how well the note fits a file. A small file with every word scores about 1."""
        terms, name = self._in_file(path), terms_in(file_names.module_name(path))
        size = math.log(1 + len(terms) / _USUAL_TERMS)
        return _share(weights, terms) + _IN_FILE_NAME * _share(weights, name) - _LARGE_FILE * size

    def definition(self, weights: Weights, path: str, named: Collection[str]) -> str | None:
        """Return the definition that fits best, or None if the words are spread over the file."""
        least = _LEAST_OF_FILE * _share(weights, self._in_file(path))
        scores = {
            symbol: share
            + _IN_DEFINITION_NAME * _share(weights, name)
            + (_NAMED if symbol in named else 0)
            - _LARGE_DEFINITION * math.log(1 + len(terms))
            for symbol, name, terms in self._in_definitions(path)
            if (share := _share(weights, terms)) >= least or symbol in named
        }
        return max(scores, key=scores.__getitem__, default=None)

    def _read_definitions(self, path: str) -> list[tuple[str, frozenset[int], frozenset[int]]]:
        """Return each definition's qualified name, the terms of its name, and all its terms."""
        source = self._sources.get(path)
        lines = split_lines(source.text) if source else []
        return [
            (
                symbol,
                frozenset() if found.kind in DATA else terms_in(found.name),
                terms_in("\n".join(lines[_comment_start(lines, found.start) - 1 : found.end])),
            )
            for symbol, found in (source.outline.by_name if source else {}).items()
        ]


def _comment_start(lines: list[str], start: int) -> int:
    """Return the first line of the comment above a definition."""
    while start > 1 and is_comment(lines[start - 2]):
        start -= 1
    return start


def _share(weights: Weights, terms: frozenset[int]) -> float:
    return sum(weight for term, weight in weights.items() if term in terms)
