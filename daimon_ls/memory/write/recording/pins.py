"""Makes a new note's pins, finds the repository that they are in, and keeps earlier pins."""

import copy
from collections import defaultdict
from pathlib import Path

from daimon_ls.code.text.locations import parse_at, relative_path
from daimon_ls.memory.memory import Memory
from daimon_ls.memory.snapshot.snapshot import Snapshot
from daimon_ls.model.formats import checkpoint, new_checkpoint
from daimon_ls.model.notes import Json, Location, Note, as_code_ref, pins_in

_MOST_REFRESH_SECONDS = 10  # one for each pin


def owner_of(memory: Memory, at: str, cwd: Path | None) -> tuple[Memory, str]:
    """Return the innermost repository that holds the place, and the place with a full path."""
    path, start, end = parse_at(at)
    file = memory.project.root / relative_path(memory.project.root, path, cwd)
    return memory.holding(file), f"{file}:{start}-{end}"


def new_pins(memory: Memory, places: list[str]) -> list[Json]:
    """Return a pin for each `PATH:START-END`, after one refresh of the code's index."""
    from daimon_ls.code.pins.create import make_pin  # slow to import, and most notes have no pin

    placer, root = memory.placer, memory.project.root
    ranges = [(relative_path(root, path), a, b) for path, a, b in map(parse_at, places)]
    placer.code.refresh(seconds=min(len(places), _MOST_REFRESH_SECONDS))
    repository = {"repo": placer.repository} if placer.repository else {}
    return [make_pin(placer.code, *each) | repository for each in ranges]


def new_pin(memory: Memory, at: str) -> Json:
    return new_pins(memory, [at])[0]


def as_they_are_now(memory: Memory, note: Note) -> Json | None:
    """Return the note's pins, made anew on its code as that is now.

    A pin whose code is lost is left out. One whose code is only absent here stays as it is.
    """
    from daimon_ls.memory.placement.pinned import once_per_pin

    kept = []
    for one in once_per_pin(note):
        where = memory.placer.pin_location(one)
        if where and where.start:
            kept.append(new_pin(memory, f"{where.path}:{where.start}-{where.end}"))
        elif one.pin and one._replace(location=where).stale != "lost":
            kept.append(one.pin)
    return as_code_ref(kept) if kept else None


def inherited(memory: Memory, old: Note, text: str) -> Json | None:
    """Return the pin with which a replacement or an answer takes the old note's place.

    Where the old note only names a definition, it is pinned there unless it names code itself.
    """
    memory.placer.code.refresh(seconds=_MOST_REFRESH_SECONDS)
    if old.pin or old.anchor:
        return as_they_are_now(memory, old)
    if old.is_broad:
        return None
    by_name_alone = old._replace(state="open", work=None, kind="topic")
    where = memory.placer.locate(by_name_alone).location
    if not (where and where.symbol) or memory.placer.links(by_name_alone._replace(text=text))[1]:
        return None
    return new_pin(memory, f"{where.path}:{where.start}-{where.end}")


def lens_place(memory: Memory, note: Note) -> Location | None:
    """Return where a note without a pin or a scope is shown, by its words and its author's work."""
    if note.pin or note.anchor or note.applies_to:
        return None
    return memory.placer.locate(note._replace(state="open")).location


def is_at(memory: Memory, note: Note, pin: Json) -> bool:
    """Tell whether one of the note's pins is now on lines that the new pin covers."""
    from daimon_ls.memory.placement.pinned import once_per_pin

    places = map(memory.placer.pin_location, once_per_pin(note))
    return any(_overlaps(pin, *where[:3]) for where in places if where)


def keep_earlier_places(memory: Memory, document: Json) -> list[str]:
    """Add its earlier pins to a note that is pinned again. Return a notice for each lost one."""
    notices = []
    stated: dict[tuple[str, str, str, str | None], list[Json]] = defaultdict(list)
    for kind, item in checkpoint.items(document):
        stated[*new_checkpoint.statement(kind, item), item.get("because")].append(item)
    for (kind, *_), items in stated.items():
        pins = [pin for item in items for pin in pins_in(item.get("code_ref"))]
        item_id = checkpoint.id_of(kind, items[0])
        notes = memory.snapshot().by_id(item_id, own=True) if pins else []
        for old in memory.snapshot().stored.authors_fields(notes[0].identity).pins if notes else ():
            as_it_was = notes[0]._replace(pin=old, anchor=None, before_confirmation=None)
            spot = memory.placer.pin_location(as_it_was)
            if spot and spot.drift == "lost" and old.get("repo") == pins[0].get("repo"):
                notices.append(f"its earlier pin in {spot.path} had lost its code, and is dropped")
            elif not (spot and any(_overlaps(pin, *spot[:3]) for pin in pins)):
                pins.append(old)
        for item in items if pins else ():
            item["code_ref"] = as_code_ref(pins)
    return notices


def _overlaps(pin: Json, path: str, start: int | None, end: int | None) -> bool:
    first, last = pin.get("start"), pin.get("end")
    if not (isinstance(first, int) and isinstance(last, int) and start and end):
        return False
    return pin.get("path") == path and first <= end and start <= last


def without_private_pins(snapshot: Snapshot, document: Json, sidecar: str) -> Json:
    """Return a copy of the checkpoint without the earlier pins that the sidecar never had."""
    document = copy.deepcopy(document)
    for kind, item in checkpoint.items(document):
        if len(pins := pins_in(item.get("code_ref"))) > 1:
            for note in snapshot.by_id(checkpoint.id_of(kind, item), own=True)[:1]:
                known = snapshot.stored.authors_fields(note.identity).pins
                shared = snapshot.stored.authors_fields(note.identity, sidecar).pins
                others = [pin for pin in pins[1:] if pin in shared or pin not in known]
                item["code_ref"] = as_code_ref([pins[0], *others])
    return document
