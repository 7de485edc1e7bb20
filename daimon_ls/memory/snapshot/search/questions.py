"""Handles a query that no note has every word of: corrects typos and finds the nearest notes."""

from collections.abc import Iterable
from contextlib import closing
from functools import partial
from itertools import islice

from daimon_ls.index import search, vocabulary
from daimon_ls.memory.snapshot.loader import Loader
from daimon_ls.memory.snapshot.search import all_words
from daimon_ls.memory.snapshot.search.all_words import Found, Rerank, any_has_all, identity
from daimon_ls.model.notes import Note
from daimon_ls.model.search import ranking, relevance, spelling
from daimon_ls.model.search.query import Query, Word, word
from daimon_ls.model.search.ranking import Term
from daimon_ls.model.search.relevance import Candidate

_TERMS = 24  # each costs a query, and a longer question is a pasted text
_SHORT = 4  # letters
_SCORED, _SCORED_STANDING = 70, 20
_ROWS_PER_NOTE = 40  # a phrase may be absent from most notes that have its words
_TYPOS = 3  # a query with more unknown words is about something else
_TRIED_WORDS = 8


def _terms(loader: Loader, query: Query) -> list[Term]:
    """Return terms for the query's first words, with compounds split and filler left out.

    A short word that notes have, such as `use`, is no prefix.
    """
    return [
        term._replace(prefix=False) if term.notes and len(term.word.joined) <= _SHORT else term
        for term in all_words.terms_for(loader, query, ranking.loosened(query.words)[:_TERMS])
    ]


def with_any_word(loader: Loader, query: Query, limit: int, rerank: Rerank | None = None) -> Found:
    if not (asked := _terms(loader, query)):
        return Found([], [])
    sources, standing = all_words.sources_for(loader, query), all_words.standing_for(loader, query)
    terms, searched, rarities = search.overlap(loader.index, query, sources, asked)
    in_documents: list[Note] = []
    if all_words.searches_documents(loader, query):
        from daimon_ls.memory.snapshot.search import documents

        terms = [documents.counted(loader, term) for term in terms]
        searched += len(loader.documents.listed)
        passes = partial(all_words.passes_filters, query=query)
        in_documents += documents.likeliest(loader, terms, limit, passes, every=False)

    def by_words(notes: Iterable[Note], most: int) -> dict[object, Candidate]:
        passing = (note for note in notes if all_words.passes_filters(note, query))
        each = (relevance.by_words(note, terms, searched) for note in passing)
        return {identity(c.note): c for c in islice((c for c in each if c.score), most)}

    def scored(notes: dict[int, float], most: int, of: Query) -> dict[object, Candidate]:
        with closing(search.likeliest(loader.index, of, sources, notes)) as found:
            return by_words(loader.notes(islice(found, most * _ROWS_PER_NOTE)), most)

    of_standing = {note: rarities[note] for note in standing if note in rarities}
    candidates = scored(of_standing, max(_SCORED_STANDING, limit), query._replace(since=None))
    if not query.standing:
        candidates |= scored(rarities, max(_SCORED, limit), query)
    candidates |= by_words(in_documents, len(in_documents))
    best = relevance.best_first(candidates.values())
    return Found(relevance.chosen(rerank(query, best) if rerank else best, limit), terms)


def corrections(loader: Loader, query: Query) -> dict[Word, Word]:
    """Return the likeliest correction for each word of the query that no note here has.

    Only words of visible notes are suggested, so that no withheld word is given away.
    """
    terms = _terms(loader, query)
    known = [term for term in terms if any_has_all(loader, [term])]
    typed = [t.word for t in terms if t.word in query.words]
    unknown = [w for w in typed if all(w != term.word for term in known)]
    if len(unknown) > _TYPOS:
        return {}
    plain = (w for w in unknown if len(w.units) == 1 and not w.quoted)
    needed = len(unknown) if len(typed) > 1 else 0
    meant = {w: _correction(loader, w.joined, known, needed) for w in plain}
    return {w: other for w, other in meant.items() if other}


def _correction(loader: Loader, typed: str, known: list[Term], needed: int) -> Word | None:
    """Return the likeliest correction. Unless it is evident, it must occur with `needed` terms."""
    near = vocabulary.resembling(loader.index, typed, loader.documents.words_starting(typed[:1]))

    def plausibility(text: str) -> tuple[bool, int, bool]:
        return not spelling.is_evident(typed, word(text).joined), near[text], text[0] != typed[0]

    guesses = []
    for text in sorted(near, key=plausibility)[:_TRIED_WORDS]:
        term = search.term_for(loader.index, word(text, quoted=True), is_last=False)
        if any_has_all(loader, [term]):
            support = sum(any_has_all(loader, [term, other]) for other in known)
            if support >= needed or spelling.is_evident(typed, term.word.joined):
                guesses.append((near[text], -support, plausibility(text), -term.notes, text))
    return word(min(guesses)[-1]) if guesses else None
