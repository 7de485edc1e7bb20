"""Decides where a whole note gets a lens. A wrong lens costs more than a missing one."""

import re
import string
from collections.abc import Collection, Iterable
from functools import cached_property, lru_cache
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

from daimon_ls.code.catalog import file_names
from daimon_ls.code.catalog.buffers import Sources
from daimon_ls.code.catalog.names import Names
from daimon_ls.code.catalog.store import Catalog
from daimon_ls.code.mentions import sentence
from daimon_ls.code.mentions.absent import absent_in
from daimon_ls.code.mentions.parse import Mention, find_mentions, member_key
from daimon_ls.code.mentions.resolve import (
    CodeLink,
    Meaning,
    Strength,
    meaning_of,
    type_with_own_file,
)
from daimon_ls.code.mentions.sentence import LinkCandidate
from daimon_ls.code.syntax.definitions import TYPES
from daimon_ls.code.text import hashes
from daimon_ls.code.text.hashes import is_code_shaped
from daimon_ls.model.formats.work import MOST_NAMES
from daimon_ls.model.notes import DocumentPart

if TYPE_CHECKING:  # `fit` and `best_file` are imported on use, since a pinned note needs neither
    from daimon_ls.code.mentions.fit import Fit

_MOST_NAMES_TRIED = 5
_MOST_LENSES = 2
_MEMO_SIZE = 50_000
_SPACES = str.maketrans(string.punctuation, " " * len(string.punctuation))
_NAME = re.compile(r"\w+")
_CAPITALISED = re.compile(r" (?<=[a-z,] )([A-Z][a-z]{2,})\b(?![-.:]*\w| [A-Z])")


class SearchKeys(NamedTuple):
    """The index keys and phrases by which the notes on a file can be found."""

    keys: set[str]
    phrases: list[tuple[str, ...]]


class Linker:
    """Links notes to code. It caches answers, so it serves one version of the project's names."""

    def __init__(self, names: Names, catalog: Catalog, sources: Sources) -> None:
        self._names, self._catalog, self._sources = names, catalog, sources
        self._meanings: dict[Mention, Meaning] = {}
        self._types: dict[str, CodeLink | None] = {}
        self._mentions = lru_cache(256)(find_mentions)  # `links` and later hovers ask again
        self._absent = lru_cache(_MEMO_SIZE)(lambda mention: absent_in(mention, names))

    @cached_property
    def _fit(self) -> "Fit":
        from daimon_ls.code.mentions.fit import Fit

        return Fit(self._catalog, self._sources)

    def absent(self, text: str) -> dict[str, bool]:
        """Return the undefined names and files in a note, each with whether it is also unused."""
        found = (each for mention in self._mentions(text) for each in self._absent(mention).items())
        return dict(islice(found, MOST_NAMES))

    def links(self, text: str, in_progress: Collection[str], within: str | None) -> list[CodeLink]:
        """Return the code that a note is about: one link, or one for each name joined by "and".

        `in_progress` are the files that its author was working on. With `within`, only links to
        that file are returned.
        """
        meanings = {mention: self._meaning(mention) for mention in self._mentions(text)}
        candidates = self._candidates(meanings, text)
        subject = self._subject(meanings, text)
        path = self._test_file_meant(text, meanings, candidates, in_progress)
        if not (path or in_progress or subject or len(candidates) > 1):
            return [each.link for each in candidates if within in (None, each.link.path)]
        from daimon_ls.code.mentions.best_file import best_file

        path = path or best_file(self._fit, text, candidates, subject, in_progress)
        if path is None:
            return []
        if here := [each for each in (*subject, *candidates) if each.link.path == path]:
            links = _with_joined_names(_main_candidate(here, subject), candidates, text)
            return [link for link in links if within in (None, link.path)]
        return [self._by_words(text, path, meanings)] if within in (None, path) else []

    def document_links(self, part: DocumentPart, summary: str) -> list[CodeLink]:
        """Return the code that a document is about. `summary` is the part of it that is shown."""
        from daimon_ls.code.mentions.documents import links_of

        return links_of(part, summary, self._names, self._meaning)

    def _candidates(self, meanings: dict[Mention, Meaning], text: str) -> list[LinkCandidate]:
        """Return the places that the note's names refer to, each judged on its own."""
        found = [
            LinkCandidate(link, meaning.strength, mention.written)
            for mention, meaning in meanings.items()
            if meaning.options and (link := _choose(meaning, mention, text))
        ]
        if found:
            return sentence.likely_subjects(found, text)
        return [LinkCandidate(link, Strength.HINT, "") for link in self._in_prose(text)]

    def _subject(self, meanings: dict[Mention, Meaning], text: str) -> list[LinkCandidate]:
        """Return what the name that opens the note may mean, however many files use it."""
        mention, meaning = next(iter(meanings.items()), (None, Meaning()))
        if not (mention and meaning.can_be_subject and sentence.opens(mention.written, text)):
            return []
        chosen = _choose(meaning._replace(needs_context=False), mention, text)
        options = [chosen] if chosen else meaning.options
        return [LinkCandidate(link, meaning.strength, mention.written) for link in options]

    def _test_file_meant(
        self,
        text: str,
        mentions: Iterable[Mention],
        candidates: list[LinkCandidate],
        in_progress: Collection[str],
    ) -> str | None:
        """Return the test file meant by a note such as "The tests of charge_card need a clock"."""
        names = [part for m in mentions for part in m.parts[-1:] if is_code_shaped(part)]
        if not (names and sentence.opens_on_tests(text)):
            return None
        if any(file_names.is_test(each.link.path) for each in candidates):
            return None
        from daimon_ls.code.mentions.best_file import clear_best

        users = {path for name in names[:_MOST_NAMES_TRIED] for path in self._names.users(name)}
        tests = {path for path in users if file_names.is_test(path) and file_names.is_source(path)}
        return clear_best(
            self._fit, text, tests.intersection(in_progress) if in_progress else tests
        )

    def _by_words(self, text: str, path: str, meanings: dict[Mention, Meaning]) -> CodeLink:
        """Return a link to the definition in the file that best fits the note's words."""
        options = (link for meaning in meanings.values() for link in meaning.options)
        named = {link.symbol for link in options if link.path == path and link.symbol}
        return CodeLink(path, self._fit.definition(self._fit.weights(text), path, named))

    def wanted(self, path: str, text: str) -> SearchKeys:
        """Return the keys and phrases by which a note could name this file or its contents."""
        keys = {file_names.base_name(path), member_key(file_names.stem(path))}
        keys |= hashes.code_words(text)
        phrases = {file_names.phrase_of(path)} - {()}
        for name, _, kind in self._names.defined_in(path):
            keys |= {name, member_key(name)}
            if kind in TYPES and not is_code_shaped(name) and file_names.is_named_after(path, name):
                phrases.add((name.lower(),))
        return SearchKeys(keys, sorted(phrases))

    def _meaning(self, mention: Mention) -> Meaning:
        meaning = self._meanings.get(mention)
        if meaning is None:
            if len(self._meanings) >= _MEMO_SIZE:
                self._meanings.clear()
            meaning = self._meanings[mention] = meaning_of(mention, self._names)
        return meaning

    def _in_prose(self, text: str) -> list[CodeLink]:
        """Return the code that prose names, as in "the retry policy" or "when the Session ends"."""
        words = text.lower().translate(_SPACES).split()
        links = [CodeLink(path, None) for path in self._names.files.spelled_by(words)]
        for word in _CAPITALISED.findall(text):
            if word not in self._types:
                self._types[word] = type_with_own_file(word, self._names)
            if link := self._types[word]:
                links.append(link)
        return links if len({link.path for link in links}) == 1 else []


def _main_candidate(here: list[LinkCandidate], subject: list[LinkCandidate]) -> LinkCandidate:
    """Return the first definition, or only its file if the subject is defined there repeatedly."""
    lead = min(here, key=lambda each: each.link.symbol is None)
    is_split = lead in subject and sum(each.link.path == lead.link.path for each in subject) > 1
    return lead._replace(link=CodeLink(lead.link.path, None)) if is_split else lead


def _with_joined_names(
    lead: LinkCandidate, candidates: list[LinkCandidate], text: str
) -> list[CodeLink]:
    """Return the main link, and those whose names the note joins to it with "and"."""
    chosen = [lead]
    for each in candidates:
        is_new = all(each.link != other.link for other in chosen)
        if is_new and any(sentence.are_joined(each.written, c.written, text) for c in chosen):
            chosen.append(each)
    return [each.link for each in chosen[:_MOST_LENSES]]


def _choose(meaning: Meaning, mention: Mention, text: str) -> CodeLink | None:
    """Return the one meaning of a mention that the rest of the note supports, if any."""
    options = meaning.options
    if len(options) == 1 and not meaning.needs_context:
        return options[0]
    following = text.partition(mention.written)[2][:1]
    ending = mention.parts[-1] + (following if following in "?!" else "") if mention.parts else ""
    # Ruby's `save` and `save!`.
    options = tuple(link for link in options if (link.symbol or "").endswith(ending)) or options
    words = set(_NAME.findall(text.replace(mention.written, " ")))
    hinted = [link for link in options if not words.isdisjoint(_owners(link))]
    hinted = hinted or [link for link in options if file_names.module_name(link.path) in words]
    if not hinted and meaning.needs_context:
        return None
    return _outermost(hinted or list(options), is_code_shaped(mention.written))


def _owners(link: CodeLink) -> list[str]:
    """Return the class around a definition, or the folder around a file."""
    return (link.symbol.split(".") if link.symbol else link.path.split("/"))[-2:-1]


def _outermost(links: list[CodeLink], is_distinctive: bool) -> CodeLink | None:
    """Return the outermost link if all are in one file. A tie gives the file, or None."""
    if any(link.path != links[0].path for link in links):
        return None
    depths = [(link.symbol or "").count(".") for link in links]
    if depths.count(min(depths)) == 1:
        return links[depths.index(min(depths))]
    return CodeLink(links[0].path, None) if is_distinctive else None
