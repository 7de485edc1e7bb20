"""The words that prose and code have in common: `retryBudgets` holds "retry" and "budget"."""

import functools
import re

from daimon_ls.code.text.hashes import word_hash, words_in
from daimon_ls.model.search.terms import parts_of

_ENDING = re.compile(r"(?<=...)(?:ing|[ei]ed|ies|e[ds]|[esy])$")
_LONGEST = 80
_FILLERS = frozenset(
    """the and for not but with that this from was were are when into has have had its now must
    should can use uses used using instead than only also all any via after before which needs need
    does did because will would""".split()  # noqa: SIM905
)


@functools.lru_cache(maxsize=100_000)
def _terms_of_word(word: str) -> tuple[int, ...]:
    parts = parts_of(word).split() if len(word) <= _LONGEST else []
    kept = (part for part in parts if len(part) > 2 and part.isalpha() and part not in _FILLERS)
    whole = ["_".join(parts)] if len(parts) > 1 else []
    return tuple(map(word_hash, [*(_ENDING.sub("", part) for part in kept), *whole]))


def terms_in(text: str) -> frozenset[int]:
    """Return hashes of each compound identifier, and of each word without its ending."""
    return frozenset().union(*map(_terms_of_word, words_in(text)))
