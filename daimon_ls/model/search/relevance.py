"""Ranks the notes that have only some of a query's words, by BM25 and by meaning if it is known.

The constants were tuned with `benchmarks/search.py`.
"""

import math
from collections.abc import Iterable

from daimon_ls.model.notes import Note
from daimon_ls.model.search.ranking import Field, Term

_SATURATION, _LENGTH_COST = 1.2, 0.5  # BM25's k1 and b
_USUAL_CHARS = 110
_IMAGINED_NOTES = 30  # without them, every word of a team's first notes would be common
_REASON = 0.5  # what a reason or a quote counts for, in matches and in length
_STANDING, _CLOSED = 1.7, 0.8

# Shares of the query's weight.
_NOISE_SHARE, _WEAK_SHARE, _SURE_SHARE = 0.05, 1 / 3, 0.6
_FAR_BEHIND = 0.5  # of the best score: that is weak too
_WEAK_PLACES = 5  # a weak match is shown only among the first so many

_MEANING = 0.6  # the cosine's part of a score
_STANDING_BY_MEANING = 1.5
_UNRELATED, _ALONE, _ON_TOPIC, _CLOSE = 0.25, 0.3, 0.35, 0.5  # cosines
_CLEAR_LEAD, _RIVAL = 0.1, 3  # the lead over the standing note that many places behind the first


class Candidate:
    def __init__(self, note: Note, score: float = 0.0, share: float = 0.0) -> None:
        self.note = note
        self.score = score  # by its words
        self.share = share  # how much of the query's weight it holds
        self.cosine: float | None = None


def rarity(term: Term, notes: int) -> float:
    """Return a term's inverse document frequency among that many notes."""
    return math.log(1 + (notes + _IMAGINED_NOTES - term.notes + 0.5) / (term.notes + 0.5))


def _damped(frequency: float, text_chars: int, reason_chars: int) -> float:
    """Return BM25's term frequency, corrected for the note's length."""
    length = (text_chars + _REASON * reason_chars) / _USUAL_CHARS
    damping = _SATURATION * (1 - _LENGTH_COST + _LENGTH_COST * length)
    return frequency * (_SATURATION + 1) / (frequency + damping)


def estimate(rarities: float, text_chars: int, reason_chars: int) -> float:
    """Estimate a note's score from the index alone, for choosing which notes to read."""
    return rarities * _damped(1, text_chars, reason_chars)


def by_words(note: Note, terms: list[Term], notes: int) -> Candidate:
    """Score a note by BM25, where `notes` is how many were searched.

    A word counts once in each field, because counting repeats ranked worse.
    """
    reason = f"{note.because or ''} \0 {note.quote or ''}" if note.because or note.quote else ""
    text, rest = Field(note.text, any_language=True), Field(reason, any_language=True)
    score = held = whole = 0.0
    for term in terms:
        weight = rarity(term, notes)
        frequency = text.presence(term) + (_REASON * rest.presence(term) if reason else 0)
        score += weight * _damped(frequency, len(note.text), len(reason))
        whole += weight
        if frequency:
            held += weight
    return Candidate(note, score, held / whole)


def _total(one: Candidate, best_by_words: float) -> float:
    """Return a candidate's final score, from its words, its meaning and its state."""
    score, standing = one.score / best_by_words, _STANDING
    if one.cosine is not None:
        score, standing = _MEANING * one.cosine + (1 - _MEANING) * score, _STANDING_BY_MEANING
    return score * (standing if one.note.standing else 1) * (1 if one.note.is_open else _CLOSED)


def best_first(candidates: Iterable[Candidate], best_by_words: float = 1) -> list[Candidate]:
    def order(one: Candidate) -> tuple[float, float, float, str, str]:
        note = one.note
        age = -note.first_seen, -note.written
        return -_total(one, best_by_words), *age, note.item_id, note.author

    return sorted(candidates, key=order)


def stands_out(cosines: list[float]) -> int:
    """Count the standing notes whose meaning is so close that they need share no word.

    `cosines` must be sorted nearest first.
    """
    rival = cosines[_RIVAL] if len(cosines) > _RIVAL else 0
    return sum(cosine >= max(_ALONE, rival + _CLEAR_LEAD) for cosine in cosines)


def _is_relevant(one: Candidate, cosine: float) -> bool:
    """Tell whether a candidate is relevant enough, given the least cosine that counts.

    The model does not know a team's own names, so it cannot overrule a match of most words.
    """
    if one.cosine is None:
        return one.share >= _NOISE_SHARE
    return one.cosine >= cosine or one.share >= _SURE_SHARE or not one.score


def chosen(candidates: list[Candidate], limit: int) -> list[Note]:
    """Return the notes to show, best first, with only a few weak matches.

    A candidate that shares no word must have been picked for its meaning.
    """
    if not any(_is_relevant(one, _ON_TOPIC) for one in candidates):
        return []
    most = max(one.score for one in candidates) or 1
    related = best_first((one for one in candidates if _is_relevant(one, _UNRELATED)), most)
    notes: list[Note] = []
    for one in related:
        is_close = one.share >= _WEAK_SHARE or (one.share and (one.cosine or 0) >= _CLOSE)
        weak = not is_close or _total(one, most) < _FAR_BEHIND * _total(related[0], most)
        if not weak or len(notes) < _WEAK_PLACES:
            notes.append(one.note._replace(partial=True, weak=weak))
    return notes[:limit]
