"""Decides which of the code that a document names it is about.

A document names far more than a note does, much of it in passing, so each name is judged alone.
"""

from collections.abc import Callable, Sequence

from daimon_ls.code.catalog import file_names
from daimon_ls.code.catalog.names import Names
from daimon_ls.code.mentions.parse import Mention, find_mentions
from daimon_ls.code.mentions.resolve import CodeLink, Meaning, Strength

MOST_MENTIONS = 60


def links_of(
    mentions: Sequence[str], summary: str, names: Names, meaning_of: Callable[[Mention], Meaning]
) -> list[CodeLink]:
    """Return the places of a document with those mentions. `summary` is its title and decision."""
    found = []
    for mention in find_mentions(" ".join(mentions[:MOST_MENTIONS])):
        meaning = meaning_of(mention)
        if len(meaning.options) == 1 and meaning.strength >= Strength.NAME:
            [link] = meaning.options
            if not file_names.is_prose(link.path):
                found.append(link)
    return list(dict.fromkeys(found))
