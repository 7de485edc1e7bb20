"""The steps of one search: every word, then the words that were meant, then the nearest notes."""

from daimon_ls.memory.meaning import model
from daimon_ls.memory.memory import Memory
from daimon_ls.memory.snapshot.search.all_words import Found, Rerank, identity, with_all_words
from daimon_ls.memory.snapshot.snapshot import Snapshot
from daimon_ls.model.notes import Note
from daimon_ls.model.search import ranking
from daimon_ls.model.search.query import Query, Word
from daimon_ls.model.search.ranking import Term
from daimon_ls.model.search.terms import accented

_COUNTED = 100  # of the matches that are too old to show


def search(memory: Memory, snapshot: Snapshot, query: Query, limit: int, by_meaning: bool) -> Found:
    if not (by_meaning and model.in_use(memory.settings)):
        return _search(snapshot, query, limit, None)
    from daimon_ls.memory.meaning.vectors import Reranker

    rerank = Reranker(memory, snapshot)
    found = _search(snapshot, query, limit, rerank)
    return found._replace(notices=(*found.notices, *rerank.notices))


def _search(snapshot: Snapshot, query: Query, limit: int, rerank: Rerank | None) -> Found:
    found = snapshot.select_once(with_all_words, query, limit)
    if found.notes:
        return _with_nearest(snapshot, query, limit, rerank, found)
    from daimon_ls.memory.snapshot.search.questions import corrections, with_any_word

    timeless = snapshot.without_retention
    aged = len(timeless.select(with_all_words, query, _COUNTED).notes) if timeless else 0
    meant = {} if aged else snapshot.select(corrections, query)
    if meant:
        query = query._replace(words=tuple(meant.get(word, word) for word in query.words))
        found = snapshot.select(with_all_words, query, limit)
    found = _with_nearest(snapshot, query, limit, rerank, found)
    if timeless and not aged and all(note.weak for note in found.notes):
        nearest = timeless.select(with_any_word, query, _COUNTED).notes
        aged = sum(not note.weak and not snapshot.by_id(note.item_id) for note in nearest)
    found = _with_corrections(found, meant)
    notices = [_too_old(aged, aged >= _COUNTED)] if aged else []
    return found._replace(notices=(*found.notices, *notices))


def _with_nearest(
    snapshot: Snapshot, query: Query, limit: int, rerank: Rerank | None, complete: Found
) -> Found:
    """Add the nearest notes to a question's matches, which may have every word by chance."""
    if complete.notes and (not query.is_question or len(complete.notes) >= limit):
        return complete
    from daimon_ls.memory.snapshot.search.questions import with_any_word

    nearest = snapshot.select(with_any_word, query, limit, rerank)
    shown = set(map(identity, complete.notes))
    others = [note for note in nearest.notes if identity(note) not in shown]
    return nearest._replace(notes=[*complete.notes, *others][:limit])


def _with_corrections(found: Found, meant: dict[Word, Word]) -> Found:
    """Mark the notes as partial matches, and report each correction that one of them has."""
    terms = {term.word: term for term in found.terms}

    def corrected(note: Note) -> tuple[tuple[str, str], ...]:
        return tuple(
            (min(accented(typed.written), default=typed.joined), other.written)
            for typed, other in meant.items()
            if ranking.match(note, [terms.get(other) or Term(other)]).terms
        )

    notes = [note._replace(partial=True, corrected=corrected(note)) for note in found.notes]
    used = dict(pair for note in notes for pair in note.corrected)
    return Found(notes, found.terms, tuple(_correction(*pair) for pair in used.items()))


def _correction(typed: str, meant: str) -> str:
    return f'No note has "{typed}"; searched for "{meant}" instead.'


def _too_old(count: int, at_least: bool) -> str:
    number = f"{count}+" if at_least else count
    notes = "1 matching note is" if count == 1 else f"{number} matching notes are"
    return f"{notes} past the retention window; DAIMON_TEAM_RETENTION_DAYS=0 shows everything."
