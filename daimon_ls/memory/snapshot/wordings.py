"""Which ids are one note. An edit is a new item that names the one before it."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

from daimon_ls.index import queries
from daimon_ls.index.queries import Row
from daimon_ls.index.schema import Index
from daimon_ls.memory.snapshot.streams import Person, Streams


class Edited(NamedTuple):
    ids: tuple[str, ...]  # newest first
    when: float


class Wordings:
    def __init__(self, index: Index, streams: Streams) -> None:
        self._index, self._streams = index, streams
        self._ahead: dict[tuple[Person, str], list[Row]] = {}

    @cached_property
    def _edited(self) -> dict[tuple[Person, str], Edited]:
        """Of two edits made at once, on two machines, the later is the note for everybody."""
        found: dict[tuple[Person, str], Edited] = {}
        for when, number, new, old in queries.edits(self._index):
            if stream := self._streams.get(number):
                known = (found.get((stream.person, item_id)) for item_id in (old, new))
                earlier = (item_id for one in known if one for item_id in one.ids)
                edited = Edited(tuple(dict.fromkeys([new, *earlier, old])), when)
                found.update({(stream.person, item_id): edited for item_id in edited.ids})
        return found

    def newest_ids(self, item_id: str) -> set[str]:
        return {item_id, *(e.ids[0] for (_, old), e in self._edited.items() if old == item_id)}

    def of(self, row: Row) -> Edited:
        person = self._streams[row.stream].person
        return self._edited.get((person, row.item_id)) or Edited((row.item_id,), 0.0)

    def rows(self, row: Row) -> list[Row]:
        """Each wording in each of its author's folders, the newest first."""
        ids, person = self.of(row).ids, self._streams[row.stream].person
        if len(ids) == len(person.streams) == 1:
            return [row]

        def newest(copy: Row) -> tuple[int, float, bool, int]:
            is_local = self._streams[copy.stream].folder.is_local
            return -ids.index(copy.item_id), copy.order, is_local, copy.stream

        if not (found := self._ahead.get((person, ids[0]))):
            found = queries.by_item_ids(self._index, person.streams, ids) or [row]
        return sorted(found, key=newest, reverse=True)

    def read_ahead(self, person: Person, found: Iterable[Row]) -> None:
        """One query for all that `rows` will be asked of these, in place of one for each."""
        notes = {self.of(row).ids for row in found}
        wanted = {i for ids in notes if len(ids) * len(person.streams) > 1 for i in ids}
        ahead = defaultdict(list)
        for row in queries.by_item_ids(self._index, person.streams, wanted) if wanted else ():
            ahead[person, self.of(row).ids[0]].append(row)
        self._ahead = ahead
