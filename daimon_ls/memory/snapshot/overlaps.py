"""Selections of standing notes that may repeat or clash with others."""

from collections.abc import Collection, Iterator
from itertools import chain

from daimon_ls.index import queries
from daimon_ls.memory.snapshot.loader import Loader
from daimon_ls.model import similar
from daimon_ls.model.notes import Note, pins_in


def saying(loader: Loader, text: str) -> list[Note]:
    """Return the open standing notes that say nearly the same as the text."""
    is_alike = similar.matcher(text)
    rows = (row for row in loader.standing_rows.values() if row.text and is_alike(row.text))
    return [note for note in loader.notes(rows) if note.is_open and note.standing]


def pinned_paths(loader: Loader) -> dict[str, set[int]]:
    """Return the rows of the standing notes by each path that a pin or a confirmation names."""
    found: dict[str, set[int]] = {}
    rows = loader.standing_rows
    for number, pins in queries.pins(loader.index, rows).items():
        for pin in chain.from_iterable(pins_in(stored.value) for stored in pins.values()):
            found.setdefault(str(pin.get("path")), set()).add(number)
    for person in loader.sources.people.values():
        confirmed = loader.ledgers_of(person).confirmations.get(person.key, {})
        for row in loader.confirmed_rows(person):
            for pin in chain.from_iterable(pins_in(c.get("pin")) for c in confirmed[row.item_id]):
                found.setdefault(str(pin.get("path")), set()).add(row.id)
    return found


def of_rows(loader: Loader, numbers: Collection[int]) -> list[Note]:
    """Return the open standing notes of rows that `pinned_paths` gave."""
    rows = (loader.standing_rows[n] for n in sorted(numbers) if n in loader.standing_rows)
    return [n for n in loader.notes(rows, any_revision=True) if n.is_open and n.standing]


def rival_replacements(loader: Loader) -> Iterator[list[Note]]:
    """Yield each set of open standing notes that replaced one note unaware of each other."""
    links = chain.from_iterable(queries.links_from(loader.index, loader.standing_rows).values())
    targets = {target for _, link_type, target in links if link_type == "supersedes"}
    for old in loader.fold_ids(targets, loader.sources) if targets else ():
        rivals = loader.fold_keys(old.state.rivals)
        seen = {one.key for one in rivals}
        for one in rivals:  # a rival that was replaced in turn passes the clash on
            closing = one.state.closing
            later = {closing.successor_key} - seen if closing else set()
            rivals += loader.fold_keys(filter(None, later))
            seen.update(filter(None, later))
        shown = (loader.note(one) for one in rivals if loader.visibility(one) == "shown")
        if len(standing := [note for note in shown if note.is_open and note.standing]) > 1:
            yield standing
