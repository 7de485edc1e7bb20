"""Finds which ids are one note. An edit is stored as a new item that names the one before it."""

from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

from daimon_ls.index import queries
from daimon_ls.index.schema import Index
from daimon_ls.memory.snapshot.sources import Person, Sources
from daimon_ls.model.events import Edited
from daimon_ls.model.notes import NoteKey


class _Chain(NamedTuple):
    first_id: str
    ids: set[str]
    edits: list[Edited]


class EditChains:
    def __init__(self, index: Index, sources: Sources) -> None:
        self._index, self._sources = index, sources

    @cached_property
    def _chains(self) -> dict[str, dict[tuple[str, str], _Chain]]:
        """Return the chain of each edited note, by any of its ids and then by whose it is."""
        chains: dict[str, dict[tuple[str, str], _Chain]] = {}
        for at, number, new_id, old_id in queries.edits(self._index):  # oldest first
            if source := self._sources.get(number):
                whose = source.person.project_key, source.person.key
                chain = chains.get(old_id, {}).get(whose) or _Chain(old_id, {old_id}, [])
                other = chains.get(new_id, {}).get(whose) or _Chain(new_id, {new_id}, [])
                if other is not chain:
                    chain.ids.update(other.ids)
                    chain.edits.extend(other.edits)
                chain.edits.append(Edited(new_id, old_id, at, number))
                for item_id in (old_id, *other.ids):
                    chains.setdefault(item_id, {})[whose] = chain
        return chains

    def _chain(self, key: NoteKey) -> _Chain | None:
        by_person = self._chains.get(key.first_id)
        return by_person.get((key.project, key.person)) if by_person else None

    def key(self, person: Person, item_id: str) -> NoteKey:
        """Return the key of that person's note which has, or once had, that id."""
        key = NoteKey(person.project_key, person.key, item_id)
        chain = self._chain(key)
        return key._replace(first_id=chain.first_id) if chain else key

    def ids(self, key: NoteKey) -> set[str]:
        chain = self._chain(key)
        return chain.ids if chain else {key.first_id}

    def edits(self, key: NoteKey) -> list[Edited]:
        chain = self._chain(key)
        return chain.edits if chain else []

    def related(self, item_ids: Iterable[str]) -> set[str]:
        """Return those ids, and every other id of anybody's note that has one of them."""
        related = set(item_ids)
        chains = (self._chains[item_id].values() for item_id in related & self._chains.keys())
        return related.union(*(chain.ids for by_person in chains for chain in by_person))
