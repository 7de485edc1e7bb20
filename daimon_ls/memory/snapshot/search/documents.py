"""Finds the documents that may match a query. They are then ranked together with other notes."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import islice

from daimon_ls.code.documents.document import Document
from daimon_ls.index import vocabulary
from daimon_ls.memory.snapshot.loader import Loader
from daimon_ls.model.excerpts import sentences_with
from daimon_ls.model.notes import Note
from daimon_ls.model.search.ranking import Field, Term
from daimon_ls.model.search.relevance import rarity
from daimon_ls.model.search.terms import fold

_FEWEST_READ = 30
_READ_PER_RESULT = 2


def widened(loader: Loader, term: Term) -> Term:
    """Return the term with the forms that its word has in documents, and with those counted."""
    if term.word.is_plain:
        sure, foreign = vocabulary.inflections(loader.documents.words_starting, term.word)
        term = term._replace(inflections=term.inflections | sure, foreign=term.foreign | foreign)
    return counted(loader, term)


def counted(loader: Loader, term: Term) -> Term:
    return term._replace(notes=term.notes + len(_holding(loader, term)))


def _forms(term: Term) -> set[str]:
    return {term.word.joined, *term.inflections, *(form for form, _ in term.foreign)}


def _holding(loader: Loader, term: Term) -> set[Document]:
    """Return at least the documents that have the term."""

    def starting(*starts: str) -> set[Document]:
        return set(loader.documents.ask(lambda library: library.containing(starts)))

    if not (parts := term.word.parts):
        return {one for one in loader.documents.listed if term.word.literal in one.body}
    whole = starting(*_forms(term))
    return whole | set.intersection(*map(starting, parts)) if len(parts) > 1 else whole


def likeliest(
    loader: Loader, terms: list[Term], limit: int, passes: Callable[[Note], bool], *, every: bool
) -> Iterator[Note]:
    """Yield the documents with the rarest terms, or with `every` term. Titles count double.

    Each has as its quote the sentences of its file with the terms that its own text lacks.
    """
    listed = loader.documents.listed
    weights: defaultdict[Document, float] = defaultdict(float)
    wanted = set(listed)
    for term in terms:
        holding, forms = _holding(loader, term), _forms(term)
        weight = rarity(term._replace(notes=len(holding)), len(listed))
        wanted &= holding if every else wanted
        for one in holding & wanted:
            title = fold(one.title)
            weights[one] += 2 * weight if any(form in title for form in forms) else weight
    found = [one for one in listed if one in wanted and (every or one in weights)]
    found.sort(key=lambda one: (weights[one], one.status == "standing", one.date or ""))
    notes = loader.documents.notes(reversed(found))
    passing = (note for note in notes if passes(note))
    for note in islice(passing, max(_FEWEST_READ, _READ_PER_RESULT * limit)):
        shown = Field(f"{note.text} \0 {note.because or ''}")
        lacking = (term for term in terms if not shown.quality(term))
        quoted = dict.fromkeys(filter(None, (_sentence(note, term) for term in lacking)))
        yield note._replace(quote=" … ".join(quoted) or None)


def _sentence(note: Note, term: Term) -> str | None:
    """Return the first sentence of the note's document that has the term."""
    pieces = {*_forms(term), *term.word.parts[:1]} - {""} or {term.word.literal}
    body = note.document.body if note.document else ""
    return next((one for one in sentences_with(pieces, body) if Field(one).quality(term)), None)
