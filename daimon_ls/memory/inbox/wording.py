"""Compares the words of suggestions, notes and documents."""

import re
from typing import TYPE_CHECKING

from daimon_ls.memory.inbox.prompts import RUN, words_of
from daimon_ls.model.search import languages

if TYPE_CHECKING:
    from daimon_ls.code.documents.library import Library

_NEGATIONS = {"no", "not", "never", "t", "without", "avoid", "stop", "cannot"}
_FILLERS = {"yes", "yeah", "ok", "okay", "please", "thanks", "let", "go", "ahead", "sure", "s"}
_FILLERS |= {"good", "great", "fine", "sounds", "looks", "thank", "just", "now", "right"}
_SHORTEST_QUOTE = 16  # characters
_DOCUMENTED = 0.75  # of a suggestion's words are in one section


def key_words(text: str) -> list[str]:
    """Return the words that carry a text's meaning, in order. Every negation becomes "not"."""
    words = words_of(text)
    small = (languages.small_words(words) | {"don", "doesn", "always", "must"}) - _NEGATIONS
    kept = (word for word in words if word not in small)
    return ["not" if word in _NEGATIONS else word.removesuffix("s") for word in kept]


def is_distinctive(quote: str) -> bool:
    """Tell whether a quote is more than a few common words, which any prompt might hold."""
    words = words_of(quote)
    uncommon = set(words) - languages.small_words(words) - _FILLERS
    return len(words) >= RUN and len(" ".join(words)) >= _SHORTEST_QUOTE and len(uncommon) >= 2


def overlap(one: str, other: str) -> float:
    """Return the share of two texts' key words that both have."""
    ours, theirs = set(key_words(one)), set(key_words(other))
    return len(ours & theirs) / max(1, len(ours | theirs))


def holds(text: str, part: str) -> bool:
    """Tell whether the text has all the words of the part, one after another."""
    wanted = " ".join(words_of(part))
    return bool(wanted) and f" {wanted} " in f" {' '.join(words_of(text))} "


def document_that_says(library: "Library", text: str) -> str | None:
    """Return a decision record or instruction file in which one section has the text's words."""
    wanted = set(key_words(text))
    for document in library.containing(wanted):
        for section in re.split(r"\n(?=#)", document.body) if document.status != "replaced" else ():
            if len(wanted.intersection(key_words(section))) >= max(2, _DOCUMENTED * len(wanted)):
                return document.path
    return None
