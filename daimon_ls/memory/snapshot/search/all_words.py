"""Search for notes with every word of a query. A withheld field never counts as a match."""

import time
from collections.abc import Callable, Iterable
from contextlib import closing
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

from daimon_ls.index import search
from daimon_ls.index.queries import Row, Rows
from daimon_ls.memory.snapshot.loader import Loader
from daimon_ls.model.notes import Note
from daimon_ls.model.search import ranking
from daimon_ls.model.search.query import Query, Word, names_author
from daimon_ls.model.search.ranking import Term

if TYPE_CHECKING:
    from daimon_ls.model.search.relevance import Candidate

_FEWEST_RANKED = 150  # of a word with more matches than are ranked, the newest are taken
_RANKED_PER_RESULT = 15
_ROWS_PER_MATCH = 40  # a phrase may be absent from most notes that have its words

Rerank = Callable[[Query, list["Candidate"]], list["Candidate"]]
_Ranked = dict[object, tuple[ranking.Rank, Note]]


class Found(NamedTuple):
    notes: list[Note]
    terms: list[Term]  # for `ranking.highlights`
    notices: tuple[str, ...] = ()  # what the reader should know about this answer


def sources_for(loader: Loader, query: Query) -> set[int]:
    if not query.authors:
        return set(loader.sources)
    return {
        number
        for number, source in loader.sources.items()
        for name in query.authors
        if (source.own if name == "me" else names_author(name, source.author))
    }


def standing_for(loader: Loader, query: Query) -> dict[int, Row]:
    """Return the rows that newer ones must not hide: standing notes, and with `since`, old notes
    that may have been acted on."""
    sources = sources_for(loader, query)
    acted_on = loader.acted_on_rows(sources) if query.since else []
    return {
        row.id: row
        for row in (*loader.standing_rows.values(), *acted_on)
        if row.source in sources and (not query.kinds or row.kind in query.kinds)
    }


def passes_filters(note: Note, query: Query) -> bool:
    """Tell whether the note passes the filters that its index row alone cannot decide."""
    return note.last_activity >= int(query.since or 0) and (note.standing or not query.standing)


def terms_for(loader: Loader, query: Query, words: Iterable[Word]) -> list[Term]:
    terms = [search.term_for(loader.index, word, word == query.words[-1]) for word in words]
    if not searches_documents(loader, query):
        return terms
    from daimon_ls.memory.snapshot.search import documents

    return [documents.widened(loader, term) for term in terms]


def searches_documents(loader: Loader, query: Query) -> bool:
    """Tell whether there are documents, and the query's filters let them through."""
    is_wanted = not query.authors and (not query.kinds or "decision" in query.kinds)
    return query.with_documents and is_wanted and bool(loader.documents.listed)


def with_all_words(loader: Loader, query: Query, limit: int) -> Found:
    if not (query.words or query.has_filters()):
        return Found([], [])
    terms = terms_for(loader, query, query.words)
    most = max(_FEWEST_RANKED, limit * _RANKED_PER_RESULT)
    ranked = {} if query.standing else _newest(loader, query, terms, most)
    # Newer notes must not hide the standing ones.
    is_partial = query.standing or query.since or len(ranked) >= most
    if is_partial or search.exceeds(loader.index, terms, most):
        sources = sources_for(loader, query)
        rows = loader.confirmed_working_rows + (
            loader.acted_on_rows(sources) if query.since else []
        )
        passes = search.with_all_standing(loader.index, query, sources, terms, (r.id for r in rows))
        ranked |= _matching(loader, query, passes, terms, most)
    ranked |= _in_documents(loader, query, terms, limit)
    best = sorted(ranked.values(), key=lambda pair: pair[0])
    return Found([note for _, note in best[:limit]], terms)


def among(loader: Loader, query: Query, notes: Iterable[Note]) -> Found:
    """Return those of the notes that have every word and pass the filters, in their order."""
    terms = terms_for(loader, query, query.words)
    people = {loader.sources[number].person for number in sources_for(loader, query)}

    def is_by_them(note: Note) -> bool:
        if note.is_document:
            return not query.authors
        return loader.sources.author_of(note.identity) in people

    found = [
        note
        for note in notes
        if is_by_them(note) and passes_filters(note, query)
        if not query.kinds or note.kind in query.kinds
        if ranking.match(note, terms).terms == len(terms)
    ]
    return Found(found, terms)


def any_has_all(loader: Loader, terms: list[Term]) -> bool:
    return bool(_newest(loader, Query(), terms, 1) or _in_documents(loader, Query(), terms, 1))


def _in_documents(loader: Loader, query: Query, terms: list[Term], limit: int) -> _Ranked:
    if not searches_documents(loader, query):
        return {}
    from daimon_ls.memory.snapshot.search import documents

    ranked: _Ranked = {}
    passes = partial(passes_filters, query=query)
    for note in documents.likeliest(loader, terms, limit, passes, every=True):
        matched = ranking.match(note, terms)
        if matched.terms == len(terms):
            # A long file has many words by chance, which must not put it before all working notes.
            as_ranked = note._replace(standing=False) if note.quote else note
            ranked[identity(note)] = ranking.rank(as_ranked, matched, time.time()), note
    return ranked


def _newest(loader: Loader, query: Query, terms: list[Term], most: int) -> _Ranked:
    passes = search.with_all(loader.index, query, sources_for(loader, query), terms)
    return _matching(loader, query, passes, terms, most)


def _matching(
    loader: Loader, query: Query, passes: Iterable[Rows], terms: list[Term], most: int
) -> _Ranked:
    ranked: _Ranked = {}
    now, most_rows = time.time(), max(most, _FEWEST_RANKED) * _ROWS_PER_MATCH
    for candidates in passes:
        with closing(candidates):
            for note in loader.notes(islice(candidates, most_rows)):
                matched = ranking.match(note, terms)
                if matched.terms == len(terms) and passes_filters(note, query):
                    ranked[identity(note)] = ranking.rank(note, matched, now), note
                if len(ranked) >= most:
                    return ranked
    return ranked


def identity(note: Note) -> tuple[object, ...]:
    """Return a value that is equal for one person's notes which say the same."""
    return note.identity.project, note.identity.person, *note.duplicate_key
