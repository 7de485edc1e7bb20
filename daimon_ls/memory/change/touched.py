"""The notes on the code that a change alters or deletes. They are placed in its old version."""

import copy
import functools
import time
from collections import Counter
from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager

from daimon_ls.code.mentions.resolve import CodeLink
from daimon_ls.code.text import versions
from daimon_ls.code.text.lines import is_inside
from daimon_ls.memory.change import triggers
from daimon_ls.memory.change.comparison import Comparison, compare, text_of
from daimon_ls.memory.memory import Memory
from daimon_ls.memory.placement.placer import span
from daimon_ls.model.notes import Location, Note, NoteKey, pins_in
from daimon_ls.model.order import relevance
from daimon_ls.model.touches import END

Wanted = Callable[[int, int], object]  # true for the first and last line of code that matters


class Limit:
    """A deadline for a caller that cannot wait for a file with thousands of working notes."""

    def __init__(self, ends: float) -> None:
        self.ends, self.was_reached = ends, False


def by_diff(
    memory: Memory,
    arguments: Sequence[str] = (),
    *,
    staged: bool = False,
    unsaved: Iterable[str] = (),
) -> list[Note]:
    """Return the notes that a change touches, best first. The arguments are those of `compare`."""
    change = compare(memory, arguments, staged=staged, unsaved=unsaved)
    return listed(memory, change, on_change(memory, change))


def on_change(memory: Memory, change: Comparison) -> list[Note]:
    """Return the notes that a change touches, once for each place."""
    files = {
        file.change.old_path: (text_of(file.old), file.difference.within)
        for file in change.files
        if file.difference
    }
    if not files or memory.snapshot().is_empty:
        return []
    # The checkout may have a pin's code in another file than the old version does.
    pinned = memory.placer.pinned_notes(memory.snapshot()) if change.base != "HEAD" else []
    homes = {
        path for note in filter(is_teammates_standing_note, pinned) for path in pinned_in(note)
    }
    return in_version(memory, change.base, files, also=homes)


def listed(memory: Memory, change: Comparison, found: list[Note]) -> list[Note]:
    """Return the found and the broad notes once each, and one for each triggered line, in order."""
    notes = [_unless_confirmed(memory, note) for note in distinct(found) if _is_listed(note)]
    return sorted(notes + triggers.on_change(memory, change, notes), key=relevance)


def _is_listed(note: Note) -> bool:
    """Tell whether a change brings the note up. A passage shows only to whoever asks."""
    return note.gets_a_lens or not note.document


def pinned_in(note: Note) -> Iterator[str]:
    """Yield the files that the note's pins and anchor were made in."""
    paths = [*(pin.get("path") for pin in pins_in(note.pin)), (note.anchor or {}).get("file")]
    yield from (path for path in paths if isinstance(path, str) and is_inside(path))


def _unless_confirmed(memory: Memory, note: Note) -> Note:
    """Clear the note's "changed" label if it was confirmed on the new code."""
    if note.confirmations and note.location and note.location.drift == "changed":
        now = memory.placer.pin_location(note)
        if now and now.drift == "none":
            return note._replace(location=note.location._replace(drift="none"))
    return note


def placed_now(memory: Memory, notes: list[Note]) -> list[Note]:
    """Return the notes on today's code. One with several definitions stays on the changed one."""

    def now(note: Note) -> Note:
        was, placer = note.location, memory.placer
        if was and was.via in ("scope", "trigger"):
            return note
        same = was and was.via == "mention" and placer.place_of(CodeLink(was.path, was.symbol))
        return placer.at(note, same) if same else placer.locate(note)

    return list(map(now, notes))


def in_version(
    memory: Memory,
    commit: str,
    files: Mapping[str, tuple[str, Wanted]],
    limit: Limit | None = None,
    only: Container[str] | None = None,
    also: Iterable[str] = (),
) -> list[Note]:
    """Return the notes on the wanted lines of those files, placed in their texts of that commit."""
    with as_it_was(memory, commit, files, also) as past:
        found = (placed(past, path, wanted, limit, only) for path, (_, wanted) in files.items())
        return [note for notes in found for note in notes]


@contextmanager
def as_it_was(
    memory: Memory, commit: str, files: Mapping[str, tuple[str, Wanted]], also: Iterable[str] = ()
) -> Iterator[Memory]:
    """Yield a memory that places notes in those texts, which the files had in that commit.

    A file that has the same definitions now is read there too, since they may have moved to it,
    and so are the files in `also`.
    """
    past = copy.copy(memory)
    vars(past).pop("placer", None)  # the copy makes its own
    past.placer.read_an_old_version()
    with closing(past.placer.code) as code:
        names = set()
        for path, (text, is_wanted) in files.items():
            code.set_buffer(path, text)
            defined = past.placer.definitions(path).items()
            names |= {name for name, found in defined if is_wanted(found.start, found.end)}
        rivals = {path for name in names for path in code.files_defining(name)}
        rivals = rivals.union(also) - files.keys()
        then = versions.texts(code.root, commit, rivals)
        for path in rivals:
            if (text := then.get(path, "")) != code.text(path):
                code.set_buffer(path, text)
        yield past


def placed(
    memory: Memory,
    path: str,
    is_wanted: Wanted,
    limit: Limit | None = None,
    only: Container[str] | None = None,
) -> list[Note]:
    """Return the notes on the wanted lines. `only` limits them by id."""
    snapshot, placer = memory.snapshot(), memory.placer
    found = [note for note, at in placer.pins_in(snapshot, path, only) if is_wanted(*span(at))]

    @functools.cache
    def wanted_place(symbol: str | None) -> Location | None:
        where = placer.place_of(CodeLink(path, symbol))
        return where if where and is_wanted(*span(where)) else None

    ignored = _elsewhere(memory, path, is_wanted)
    for note, symbol in placer.mentioning(snapshot, path, ignored, only):
        if where := wanted_place(symbol):
            found.append(note._replace(location=where))
        if limit and time.monotonic() > limit.ends:
            limit.was_reached = True
            break
    return found


def _elsewhere(memory: Memory, path: str, is_wanted: Wanted) -> set[str]:
    """Return the names that can only mean unwanted code. A shared name can mean the file."""
    if is_wanted(1, 1) and is_wanted(END, END):  # a whole file need not be parsed
        return set()
    defined = memory.placer.code.outline(path).definitions
    times = Counter(found.name for found in defined)
    return {d.name for d in defined if times[d.name] == 1 and not is_wanted(d.start, d.end)}


def distinct(notes: Iterable[Note]) -> list[Note]:
    best: dict[NoteKey, Note] = {}
    for note in sorted(notes, key=relevance):
        best.setdefault(note.identity, note)
    return list(best.values())


def is_teammates_standing_note(note: Note) -> bool:
    return note.standing and not (note.own or note.document)
