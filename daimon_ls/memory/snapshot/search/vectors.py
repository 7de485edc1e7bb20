"""Search by meaning. Standing notes have stored vectors; others get one when they are needed."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import TYPE_CHECKING

from daimon_ls.index import vectors
from daimon_ls.index.queries import Row
from daimon_ls.memory.snapshot.loader import Loader
from daimon_ls.memory.snapshot.search.all_words import identity, passes_filters, standing_for
from daimon_ls.model.keys import value_key
from daimon_ls.model.notes import Note
from daimon_ls.model.search import relevance
from daimon_ls.model.search.query import Query
from daimon_ls.model.search.relevance import Candidate

if TYPE_CHECKING:
    from daimon_ls.system.sentence_model import SentenceModel

_RERANKED = 50
_NEAREST_STANDING = 10
MADE_ON_THE_SPOT = 50  # of the standing notes that have no stored vector yet


def _vector_key(note: Note) -> str:
    """Return the key of the note's vector. A withheld reason makes it differ from its row's."""
    return note.value_key + (value_key(note.because) if note.because else "")


def _text_to_embed(note: Note) -> str:
    return f"{note.text}. {note.because}" if note.because else note.text


class Vectors:
    def __init__(self, loader: Loader, model_id: str) -> None:
        self._loader, self._model_id = loader, model_id

    def missing(self) -> Iterator[Note]:
        """Yield the standing notes that have no stored vector, newest first."""
        have = vectors.stored_keys(self._loader.index, self._model_id)
        rows = self._loader.standing_rows.values()
        lacking = sorted(row for row in rows if vectors.key_of(row) not in have)
        return (note for note in self._loader.notes(lacking) if _vector_key(note) not in have)

    def store(
        self, model: "SentenceModel", notes: Iterable[Note], forgotten: frozenset[str]
    ) -> bool:
        """Store the notes' vectors. Return False instead if anything was forgotten meanwhile."""
        made = [(_vector_key(note), model.vector(_text_to_embed(note))) for note in notes]
        return vectors.add(self._loader.index, self._model_id, made, forgotten)

    def clear(self) -> None:
        vectors.clear(self._loader.index)

    def rerank(
        self, model: "SentenceModel", query: Query, best: list[Candidate]
    ) -> list[Candidate]:
        """Return the best matches by words and the nearest standing notes, with cosines."""
        asked = model.vector(query.text)
        stored = vectors.stored(self._loader.index, self._model_id)

        def measure(candidates: list[Candidate]) -> list[Candidate]:
            notes = (one.note for one in candidates)
            theirs = [stored.get(_vector_key(n)) or model.vector(_text_to_embed(n)) for n in notes]
            for one, cosine in zip(candidates, model.cosines(asked, theirs), strict=True):
                one.cosine = cosine
            return sorted(candidates, key=lambda one: -(one.cosine or 0))

        standing = sorted(standing_for(self._loader, query).values())
        known = [row for row in standing if vectors.key_of(row) in stored]
        cosines = model.cosines(asked, [stored[vectors.key_of(row)] for row in known])
        ranked = sorted(zip(cosines, known, strict=True), key=lambda pair: -pair[0])
        unknown = (row for row in standing if vectors.key_of(row) not in stored)
        near = self._first(query, (row for _, row in ranked), _NEAREST_STANDING)
        near |= self._first(query, unknown, MADE_ON_THE_SPOT)
        by_words: dict[object, Candidate] = {identity(one.note): one for one in best}
        nearest = measure([by_words.get(key) or Candidate(note) for key, note in near.items()])
        clear = relevance.stands_out([one.cosine or 0 for one in nearest])
        kept = [one for n, one in enumerate(nearest[:_NEAREST_STANDING]) if one.score or n < clear]
        return list({identity(one.note): one for one in kept + measure(best[:_RERANKED])}.values())

    def _first(self, query: Query, found: Iterable[Row], most: int) -> dict[object, Note]:
        notes = (note for note in self._loader.notes(found) if passes_filters(note, query))
        return {identity(note): note for note in islice(notes, most)}
