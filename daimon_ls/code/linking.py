"""Decides where a whole note gets a lens. A wrong lens costs more than a missing one."""

import re
import string
from typing import NamedTuple

from daimon_ls.code import filenames, hashes
from daimon_ls.code.definitions import TYPES
from daimon_ls.code.meanings import Link, Meaning, meaning_of, type_with_own_file
from daimon_ls.code.mentions import Mention, find_mentions, is_code_shaped, member_key
from daimon_ls.code.names import Names
from daimon_ls.code.weighing import Claim, weigh

_MEMO_SIZE = 50_000
_SPACES = str.maketrans(string.punctuation, " " * len(string.punctuation))
_NAME = re.compile(r"\w+")
_CAPITALISED = re.compile(r" (?<=[a-z,] )([A-Z][a-z]{2,})\b(?![-.:]*\w| [A-Z])")


class Wanted(NamedTuple):
    keys: set[str]
    phrases: list[tuple[str, ...]]


class Linker:
    """Answers for one version of the project's names."""

    def __init__(self, names: Names) -> None:
        self._names = names
        self._meanings: dict[Mention, Meaning] = {}
        self._types: dict[str, Link | None] = {}

    def links(self, text: str) -> list[Link]:
        found = []
        for mention in dict.fromkeys(find_mentions(text)):
            meaning = self._meaning(mention)
            if meaning.options and (link := _choose(meaning, mention, text)):
                found.append(Claim(link, meaning.strength, mention.written))
        links = weigh(found, text) if found else self._in_prose(text)
        if len(links) < 2:
            return links
        precise = {link.path for link in links if link.symbol}
        return [link for link in dict.fromkeys(links) if link.symbol or link.path not in precise]

    def wanted(self, path: str, text: str) -> Wanted:
        keys = {filenames.base_name(path), member_key(filenames.stem(path))}
        keys |= hashes.code_words(text)
        phrases = {filenames.phrase_of(path)} - {()}
        for name, _, kind in self._names.defined_in(path):
            keys |= {name, member_key(name)}
            if kind in TYPES and not is_code_shaped(name) and filenames.is_named_after(path, name):
                phrases.add((name.lower(),))
        return Wanted(keys, sorted(phrases))

    def _meaning(self, mention: Mention) -> Meaning:
        meaning = self._meanings.get(mention)
        if meaning is None:
            if len(self._meanings) >= _MEMO_SIZE:
                self._meanings.clear()
            meaning = self._meanings[mention] = meaning_of(mention, self._names)
        return meaning

    def _in_prose(self, text: str) -> list[Link]:
        """For a note with no usable name: "the retry policy", "when the Session expires"."""
        words = text.lower().translate(_SPACES).split()
        links = [Link(path, None) for path in self._names.files.spelled_by(words)]
        for word in _CAPITALISED.findall(text):
            if word not in self._types:
                self._types[word] = type_with_own_file(word, self._names)
            if link := self._types[word]:
                links.append(link)
        return links if len({link.path for link in links}) == 1 else []


def _choose(meaning: Meaning, mention: Mention, text: str) -> Link | None:
    options = meaning.options
    if len(options) == 1 and not meaning.needs_context:
        return options[0]
    mark = text.partition(mention.written)[2][:1]
    ending = mention.parts[-1] + (mark if mark in "?!" else "") if mention.parts else ""
    # Ruby's `save` and `save!`.
    options = tuple(link for link in options if (link.symbol or "").endswith(ending)) or options
    said = set(_NAME.findall(text.replace(mention.written, " ")))
    hinted = [link for link in options if not said.isdisjoint(_owners(link))]
    hinted = hinted or [link for link in options if filenames.module_name(link.path) in said]
    if not hinted and meaning.needs_context:
        return None
    return _outermost(hinted or list(options), is_code_shaped(mention.written))


def _owners(link: Link) -> list[str]:
    """The class around a definition, or the folder around a file."""
    return (link.symbol.split(".") if link.symbol else link.path.split("/"))[-2:-1]


def _outermost(links: list[Link], is_distinctive: bool) -> Link | None:
    """One link, if these are all in one file. Methods of sibling classes leave only the file."""
    if any(link.path != links[0].path for link in links):
        return None
    depths = [(link.symbol or "").count(".") for link in links]
    if depths.count(min(depths)) == 1:
        return links[depths.index(min(depths))]
    return Link(links[0].path, None) if is_distinctive else None
