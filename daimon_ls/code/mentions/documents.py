"""Decides which of the code that a document names it is about.

A document names far more than a note does, much of it in passing, so each name is judged alone.
One outside the title, the decision and the reason must be clearly code, and no mere example.
"""

import re
from collections.abc import Callable

from daimon_ls.code.catalog import file_names
from daimon_ls.code.catalog.names import Names
from daimon_ls.code.mentions.parse import Mention, find_mentions
from daimon_ls.code.mentions.resolve import CodeLink, Meaning, Strength
from daimon_ls.code.syntax.definitions import DATA
from daimon_ls.code.text.hashes import is_code_shaped
from daimon_ls.model.notes import DocumentPart

_MOST_LENSES = 8  # a record that names more is a list, apart from what its decision names
_AS_AN_EXAMPLE = re.compile(
    r"\b(?:for (?:example|instance)|e\.g\.|such as)(?:[^.\n]|\.(?! ))*$", re.IGNORECASE
)
_EXAMPLE_CHARS = 160


def links_of(
    part: DocumentPart, summary: str, names: Names, meaning_of: Callable[[Mention], Meaning]
) -> list[CodeLink]:
    """Return the places of a document. `summary` is its title, its decision and its reason."""
    central: dict[CodeLink, None] = {}
    others: dict[CodeLink, None] = {}
    for mention in dict.fromkeys(find_mentions(" ".join(part.mentions))):
        meaning = meaning_of(mention)
        if len(meaning.options) != 1 or meaning.strength < Strength.NAME:
            continue
        [link] = meaning.options
        if not _is_meant(link, mention, meaning, names, part.kind == "record"):
            continue
        if mention.written in summary:
            central[link] = None
        elif _is_clearly_code(link, mention) and not _is_only_an_example(mention, part.body):
            others[link] = None
    if part.kind != "record":  # it gets no lens, and shows only to whoever points at the name
        return list(central | others)
    found = _without_whole_files(list(central | others))
    return found if len(found) <= _MOST_LENSES else _without_whole_files(list(central))


def _is_meant(
    link: CodeLink, mention: Mention, meaning: Meaning, names: Names, is_record: bool
) -> bool:
    """Tell whether the name means this code, and is not a product or a word that it shares."""
    if file_names.is_prose(link.path) and not file_names.is_source(link.path):
        return False
    if link.symbol is None:
        is_module = mention.marked and file_names.is_source(link.path)
        return meaning.strength is Strength.EXPLICIT or is_module
    if meaning.strength is Strength.EXPLICIT:
        return True
    name, is_member = mention.parts[-1], "." in link.symbol
    kinds = {site.kind for site in names.sites(name) if site[:2] == link}
    if "field" in kinds or (is_record and file_names.is_test(link.path)):
        return False
    if not is_code_shaped(name):
        is_a_word = name.islower() and (is_member or not kinds.isdisjoint(DATA))
        return not (meaning.needs_context or is_a_word)
    return mention.marked or not (is_member and name[0].isupper())


def _is_clearly_code(link: CodeLink, mention: Mention) -> bool:
    """Tell whether it is written as code. A bare `package.json` is in every other document."""
    if link.symbol is None:
        return "/" in mention.written or file_names.is_source(link.path)
    return mention.marked or (mention.written.islower() and "_" in mention.written)


def _is_only_an_example(mention: Mention, body: str) -> bool:
    starts = [found.start() for found in re.finditer(re.escape(mention.written), body)]
    before = (body[max(0, at - _EXAMPLE_CHARS) : at] for at in starts)
    return bool(starts) and all(map(_AS_AN_EXAMPLE.search, before))


def _without_whole_files(links: list[CodeLink]) -> list[CodeLink]:
    """Drop each file in which a definition is named too, since one lens is enough."""
    with_definitions = {link.path for link in links if link.symbol}
    return [link for link in links if link.symbol or link.path not in with_definitions]
