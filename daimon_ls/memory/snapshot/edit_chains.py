"""Finds which ids are one note. An edit is stored as a new item that names the one before it."""

from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

from daimon_ls.index import queries
from daimon_ls.index.schema import Index
from daimon_ls.memory.snapshot.ledger_state import LedgersOf
from daimon_ls.memory.snapshot.sources import Person, Sources
from daimon_ls.model.events import Edited
from daimon_ls.model.notes import NoteKey


class _Chain(NamedTuple):
    first: NoteKey
    ids: set[str]
    edits: list[Edited]


_Chains = dict[str, dict[tuple[str, str], _Chain]]  # by any of its ids, and then by whose it is


def _add(chains: _Chains, whose: tuple[str, str], edit: Edited) -> None:
    def chain_of(item_id: str) -> _Chain:
        return chains.get(item_id, {}).get(whose) or _Chain(NoteKey(*whose, item_id), {item_id}, [])

    chain, other = chain_of(edit.old_id), chain_of(edit.new_id)
    if other is not chain:
        chain.ids.update(other.ids)
        chain.edits.extend(other.edits)
    chain.edits.append(edit)
    for item_id in (edit.old_id, *other.ids):
        chains.setdefault(item_id, {})[whose] = chain


class EditChains:
    def __init__(self, index: Index, sources: Sources, ledgers_of: LedgersOf) -> None:
        self._index, self._sources, self._ledgers_of = index, sources, ledgers_of

    @cached_property
    def _chains(self) -> _Chains:
        """Return the chain of each edited note. A teammate's edit counts if they adopted it."""
        chains: _Chains = {}
        by_others: list[tuple[Person, tuple[str, str], Edited]] = []
        for at, number, new_id, old_id, name in queries.edits(self._index):  # oldest first
            if source := self._sources.get(number):
                editor, edit = source.person, Edited(new_id, old_id, at, number)
                whose = editor.project_key, self._sources.names.key(name) or editor.key
                if whose[1] == editor.key:
                    _add(chains, whose, edit)
                elif whose in self._sources.people:
                    by_others.append((editor, whose, edit))
        counted = []
        for editor, whose, edit in by_others:
            chain = chains.get(edit.old_id, {}).get(whose)
            adopted = self._ledgers_of(editor).adopted.get(editor.key, ())
            if any((whose[1], one) in adopted for one in (chain.ids if chain else [edit.old_id])):
                _add(chains, whose, edit)
                counted.append((editor, whose, edit.new_id))
        for editor, whose, new_id in counted:
            chains[new_id][editor.project_key, editor.key] = chains[new_id][whose]
        return chains

    def held_by_adopters(self, key: NoteKey) -> set[tuple[int, str]]:
        """Return each source and id under which somebody who adopted the note may hold it."""
        editors = ((self._sources[edit.source].person, edit.new_id) for edit in self.edits(key))
        return {
            (number, item_id)
            for editor, item_id in editors
            if editor.key != key.person
            for number in editor.source_ids
        }

    def _chain(self, key: NoteKey) -> _Chain | None:
        return self._chains[key.first_id].get((key.project, key.person))

    def key(self, person: Person, item_id: str) -> NoteKey:
        """Return the key of that person's note which has, or once had, that id."""
        key = NoteKey(person.project_key, person.key, item_id)
        return chain.first if item_id in self._chains and (chain := self._chain(key)) else key

    def ids(self, key: NoteKey) -> set[str]:
        first = key.first_id
        return chain.ids if first in self._chains and (chain := self._chain(key)) else {first}

    def edits(self, key: NoteKey) -> list[Edited]:
        return chain.edits if key.first_id in self._chains and (chain := self._chain(key)) else []

    def related(self, item_ids: Iterable[str]) -> set[str]:
        """Return those ids, and every other id of anybody's note that has one of them."""
        related = set(item_ids)
        chains = (self._chains[item_id].values() for item_id in related & self._chains.keys())
        return related.union(*(chain.ids for by_person in chains for chain in by_person))
