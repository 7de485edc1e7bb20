"""Finds a bounded number of candidate rows for a query. `model.search` then ranks them."""

import json
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import partial
from typing import NamedTuple

from daimon_ls.index import queries, vocabulary
from daimon_ls.index.queries import Rows
from daimon_ls.index.schema import Index
from daimon_ls.model.notes import KINDS
from daimon_ls.model.search.query import Query, Word
from daimon_ls.model.search.ranking import Term
from daimon_ls.model.search.terms import pairs

_LISTED_WORDS = 400
_COUNTED_NOTES = 2_000  # past this a word is simply common
_LISTED_NOTES = 10_000  # a word that would make them more is very common, if there are enough
_ENOUGH_NOTES = 300
_MEASURED_NOTES = 1_500  # at a time, of those with the rarest words
_RECENT_TERMS = 100

_recent: dict[tuple[int, Word, bool], Term] = {}
_Filter = Callable[[Iterable[int]], set[int]]


class Overlap(NamedTuple):
    """The notes that have any of a query's words."""

    terms: list[Term]  # each counted among those notes
    notes: int  # how many were searched
    rarities: dict[int, float]  # by note: the sum over the words that it has


def _quoted(term: str) -> str:
    return f'"{term}"'  # a term holds letters, digits, `+` and `#` only


def _any_of(terms: Iterable[str]) -> str:
    return f"({' OR '.join(sorted(terms))})"


def _expression(term: Term, prefixes: bool) -> str:
    """Return a full-text query for every note that the term can match, and a few more."""
    star = "*" if prefixes and term.prefix else ""
    word, parts = term.word, term.word.parts
    if len(word.units) == 1 and word.units[0].whole is None:
        # A prefix query reads every match before it gives the first; a list of words does not.
        listed = term.completions if star and term.completions else ()
        spellings = {*term.inflections, *listed, *(w for w, _ in term.foreign)} - {parts[0]}
        return _any_of({_quoted(parts[0]) + ("" if listed else star), *map(_quoted, spellings)})
    if len(parts) == 1:
        return _quoted(word.units[0].whole or "")
    needed = [*map(_quoted, [*pairs(parts), *parts[:-1]]), _quoted(parts[-1]) + star]
    joined = _quoted("".join(parts)) + star
    return f"({' AND '.join(dict.fromkeys(needed))} OR {joined})"


def term_for(index: Index, word: Word, is_last: bool) -> Term:
    """Return the word's search term. It is cached, since each step and keystroke asks again."""
    key = index.meta("generation"), word, is_last
    if not (term := _recent.get(key)):
        if len(_recent) >= _RECENT_TERMS:
            _recent.clear()
        term = _recent[key] = _term(index, word, is_last)
    return term


def _term(index: Index, word: Word, is_last: bool) -> Term:
    parts = word.parts
    if not parts:
        return Term(word)
    prefix = not word.quoted and len("".join(parts)) >= (2 if is_last else 3)
    term = Term(word, prefix=prefix)
    if word.is_plain:
        inflections, foreign = vocabulary.inflections(partial(vocabulary.starting, index), word)
        longer = vocabulary.starting(index, parts[0], _LISTED_WORDS + 1) if prefix else []
        listed = tuple(bare for bare, _ in longer) if len(longer) <= _LISTED_WORDS else ()
        term = term._replace(inflections=inflections, foreign=foreign, completions=listed)
    return term._replace(notes=_count(index, _expression(term, False), _COUNTED_NOTES))


def _count(index: Index, expression: str, most: int) -> int:
    counted = "SELECT count(*) FROM (SELECT 1 FROM search WHERE search MATCH ? LIMIT ?)"
    return int(index.all(counted, (expression, most))[0][0])


def _condition(query: Query, sources: Iterable[int]) -> str:
    clauses = [f"+n.source IN {queries.among(sources)}"]
    if query.kinds:
        clauses.append(f"kind IN {queries.among(map(KINDS.index, query.kinds))}")
    if query.since:
        clauses.append(f"first_seen >= {int(query.since)}")
    return " AND ".join(clauses)


def _queries_for_all(terms: list[Term]) -> list[str]:
    """Return the queries for all the terms: whole words first, or prefixes would crowd them out."""
    worded = [term for term in terms if term.word.units]
    passes = (" AND ".join(_expression(t, prefixes) for t in worded) for prefixes in (False, True))
    return list(dict.fromkeys(filter(None, passes)))


def with_all(
    index: Index, query: Query, sources: Iterable[int], terms: list[Term]
) -> Iterator[Rows]:
    """Yield batches of the rows that may have every term. Each batch is newest first."""
    condition = _condition(query, sources)
    if not (expressions := _queries_for_all(terms)):
        yield queries.containing(index, condition, terms[0].word.literal if terms else "")
    for expression in expressions:
        yield queries.matching(index, condition, expression)


def exceeds(index: Index, terms: list[Term], most: int) -> bool:
    """Tell whether `with_all` could yield more than `most` rows."""
    expressions = _queries_for_all(terms)
    return not expressions or _count(index, expressions[-1], most + 1) > most


def with_all_standing(
    index: Index, query: Query, sources: Collection[int], terms: list[Term], also: Iterable[int]
) -> Iterator[Rows]:
    """Do as `with_all` does, for the typed notes and those in `also`, and whatever their dates."""
    condition, also = _condition(query._replace(since=None), sources), list(also)
    for expression in _queries_for_all(terms) or [""]:
        yield queries.typed_or_among(index, sources, also, condition, expression)


def _ids(index: Index, table: str, *values: object) -> list[int]:
    """Return the table's row ids. One JSON text is several times faster than a row for each."""
    [(listed,)] = index.all(f"SELECT json_group_array(rowid) FROM {table}", values)
    return list(json.loads(listed))


def _matches(index: Index, expression: str, most: int = -1) -> list[int]:
    """Return the ids of the notes that match a full-text query, newest first."""
    return _ids(index, "(SELECT rowid FROM search WHERE search MATCH ? LIMIT ?)", expression, most)


def _searched(index: Index, sources: Collection[int]) -> tuple[int, int, _Filter]:
    """Return the number of all notes, the number in those sources, and a filter for the latter."""
    others = {number for (number,) in index.all("SELECT id FROM sources")}.difference(sources)
    every = index.all("SELECT count(*) FROM notes")[0][0]
    if len(others) < len(sources):  # it is quicker to list the notes that are left out
        left_out = set(_ids(index, f"notes WHERE source IN {queries.among(others)}"))
        return every, every - len(left_out), lambda ids: set(ids) - left_out
    wanted = set(_ids(index, f"notes WHERE source IN {queries.among(sources)}"))
    return every, len(wanted), wanted.intersection


def overlap(index: Index, query: Query, sources: Collection[int], terms: list[Term]) -> Overlap:
    """Find the notes of any age with some of the terms. A very common term alone is not enough."""
    from daimon_ls.model.search import relevance

    every, notes, among = _searched(index, sources)
    expressions = {term: _expression(term, True) for term in terms}
    counts = {term: _count(index, expression, -1) for term, expression in expressions.items()}
    rare: dict[Term, set[int]] = {}
    for term in sorted(terms, key=counts.__getitem__):
        listed = sum(map(len, rare.values()))
        if listed < _ENOUGH_NOTES or listed + counts[term] <= _LISTED_NOTES or query.has_filters():
            rare[term] = among(_matches(index, expressions[term]))
    common = [expressions[term] for term in terms if term not in rare]
    alone: set[int] = set()  # they have every common word, and perhaps no other
    if len(common) > 1:
        alone = among(_matches(index, " AND ".join(common), _ENOUGH_NOTES))
    found = Overlap([], notes, defaultdict(float))
    for term in terms:
        if term in rare:
            ids, count = rare[term], len(rare[term])
        else:
            beside = f"{expressions[term]} AND {_any_of(map(expressions.__getitem__, rare))}"
            ids, count = among(_matches(index, beside)) | alone, counts[term] * notes // every
        found.terms.append(term._replace(notes=count))
        rarity, sums = relevance.rarity(found.terms[-1], notes), found.rarities
        for note in ids:
            sums[note] += rarity
    return found


def likeliest(
    index: Index, query: Query, sources: Iterable[int], rarities: dict[int, float]
) -> Rows:
    """Yield the rows of the notes in `rarities`, roughly best first, and then newest first."""
    from daimon_ls.model.search import relevance

    wanted = "FROM json_each(?) wanted CROSS JOIN notes n ON n.id = wanted.value"
    lengths = "length(text), ifnull(length(because), 0) + ifnull(length(quote), 0)"
    condition = _condition(query, sources)
    measure = f"SELECT n.id, {lengths} {wanted} WHERE text NOT NULL AND {condition}"
    ids = sorted(sorted(rarities), key=rarities.__getitem__, reverse=True)
    for start in range(0, len(ids), _MEASURED_NOTES):
        measured = index.all(measure, (json.dumps(ids[start : start + _MEASURED_NOTES]),))
        measured.sort(key=lambda row: -relevance.estimate(rarities[row[0]], *row[1:]))
        best = json.dumps([row[0] for row in measured])
        yield from queries.lazy_rows(index, f"{wanted} CROSS JOIN files f ON f.id = n.file", best)
