"""The notes on a file. Paths are relative to the project, and lines count from 1."""

import time
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import Concatenate, NamedTuple, ParamSpec, TypeVar

from daimon_ls.code.syntax.definitions import Definition
from daimon_ls.code.text.locations import relative_path
from daimon_ls.memory.memory import Memory
from daimon_ls.memory.placement.file_cache import RECENT
from daimon_ls.memory.placement.placer import mention_location
from daimon_ls.memory.snapshot import selections
from daimon_ls.memory.snapshot.snapshot import Snapshot
from daimon_ls.model.errors import BadInput
from daimon_ls.model.notes import FileNotes, Location, Note, Place, Progress, RecentAuthor
from daimon_ls.model.order import is_shown_unasked, relevance

P = ParamSpec("P")
T = TypeVar("T")

_FEW_FILES = 50
_BROAD_IN_A_PLACE = 8


class NamedLines(NamedTuple):
    kind: str  # such as `function` or `class`
    name: str
    start: int
    end: int


def open_buffer(memory: Memory, path: str, text: str | None) -> None:
    """Use that text in place of the file on disk, or the file again if the text is None."""
    memory.placer.code.set_buffer(path, text)
    if text is None:
        memory.placer.forget_file(path)


def follow_documents(memory: Memory) -> None:
    """Take a new snapshot if an open buffer has changed a document."""
    if memory.has_outdated_documents:
        memory.reread()


def index_code(
    memory: Memory, seconds: float | None = None, progress: Progress | None = None
) -> bool:
    """Index the changed definitions for about `seconds` at most. Tell whether that finished."""
    return memory.placer.code.refresh(seconds=seconds, progress=progress)


def catch_up(memory: Memory) -> bool:
    """Redo the placing that was put off while the user typed. Tell whether anything changed."""
    return memory.placer.catch_up(memory.snapshot())


def when_git_is_needed(memory: Memory, wake: Callable[[], object]) -> None:
    """Make `at_once` call `wake` and not wait for git. `wake` must lead to a `catch_up`."""
    memory.placer.code.history.on_question = wake


def at_once(
    memory: Memory, ask: Callable[Concatenate[Memory, P], T], /, *args: P.args, **kwargs: P.kwargs
) -> T:
    """Call `ask` with only what is already known of the checkout's history."""
    with memory.placer.code.history.without_waiting():
        return ask(memory, *args, **kwargs)


def definition_around(memory: Memory, path: str, first: int, last: int) -> NamedLines | None:
    """Return the innermost function or type that holds those lines."""
    found = memory.placer.code.outline(path).enclosing(first, last)
    return found and NamedLines(found.kind, found.qualified, found.start, found.end)


def project_paths(memory: Memory, given: str, cwd: Path | None = None) -> list[str]:
    """Return the file that a user's path names, or the files in that directory."""
    root = memory.project.root
    if "\0" not in given and ((cwd or root) / given).resolve() == root:
        return memory.placer.code.files()
    path = relative_path(root, given, cwd)
    if (root / path).is_dir():
        return [file for file in memory.placer.code.files() if file.startswith(f"{path}/")]
    if not (root / path).exists() and path not in map(_path_of, pinned_notes(memory)):
        raise BadInput(f"{path} is not a file in the project")
    return [path]


def by_repository(
    memory: Memory, given: list[str], cwd: Path | None = None
) -> list[tuple[Memory, list[str]]]:
    """Return the files that a user's paths name, grouped by their innermost repository."""
    asked: dict[Path, tuple[Memory, list[str]]] = {}
    for path in given:
        owner = memory.holding(path, cwd)
        if owner is not memory:
            path = str(memory.project.root / relative_path(memory.project.root, path, cwd))
            index_code(owner)
        _, paths = asked.setdefault(owner.project.root, (owner, []))
        paths += project_paths(owner, path, cwd)
    return list(asked.values())


def notes_under(memory: Memory, given: list[str], cwd: Path | None = None) -> list[Note]:
    asked = by_repository(memory, given, cwd)
    return [note for owner, paths in asked for note in all_notes(owner, paths)]


def _path_of(note: Note) -> str:
    return note.location.path if note.location else ""


def _lens_line(where: Location, definitions: dict[str, Definition]) -> tuple[int, str | None]:
    """Return a pin's lens line and symbol. A pin at a definition's head shares its lens."""
    start = where.start or 1
    for symbol, definition in definitions.items():
        if definition.start <= start <= definition.line:
            return definition.line, symbol
    return start, None


def file_notes(memory: Memory, path: str) -> FileNotes:
    """Return one place for each definition or pinned range, each with its best few notes.

    Working notes that are not current work have no place, and are only counted.
    """
    snapshot, placer = memory.snapshot(), memory.placer
    mentions = placer.mentions(snapshot, path)
    pins = list(placer.pins_in(snapshot, path))
    older = {note.identity for note, _ in pins if note.is_older_work} | mentions.older
    pins = [(note, where) for note, where in pins if note.gets_a_lens]
    definitions = placer.definitions(path) if pins or mentions.best else {}
    places: dict[int, Place] = {}

    def add(line: int, symbol: str | None, where: Location, notes: list[Note], count: int) -> None:
        whole_file = where.via == "mention" and symbol is None
        start, end = where.start or 1, where.end or 1
        place = places.setdefault(
            0 if whole_file else line, Place(start, end, line, symbol, whole_file)
        )
        place.start, place.end = min(place.start, start), max(place.end, end)
        notes = [note._replace(location=where) for note in notes]
        place.notes = sorted([*place.notes, *notes], key=relevance) if place.notes else [*notes]
        place.count += count

    for symbol, best in mentions.best.items():
        shown = _with_a_lens(best)
        if shown and (where := mention_location(path, symbol, definitions)):
            line = definitions[symbol].line if symbol else 1
            add(line, symbol, where, shown, mentions.with_lens[symbol])
    older |= {n.identity for n in placer.scopes.on_file(snapshot, path) if n.is_older_work}
    if broad := _with_a_lens(placer.scopes.on_file(snapshot, path)):
        top = places.setdefault(0, Place(1, 1, 1, None, whole_file=True))
        top.notes = best_first([*top.notes, *broad[:_BROAD_IN_A_PLACE]])
        top.count += len(broad)
    for note, where in pins:
        add(*_lens_line(where, definitions), where, [note], 1)
    recent = [(at, who) for (s, who), at in mentions.latest.items() if not s or s in definitions]
    recent += [(at, who) for at, who, own in (_pinned_by(note) for note, _ in pins) if not own]
    in_order = [places[line] for line in sorted(places)]
    return FileNotes(in_order, _visitors(snapshot, recent), len(older), mentions.lacks_older_work)


def _pinned_by(note: Note) -> tuple[float, str, bool]:
    """Return when the note was put in its file, by whom, and whether that is the user."""
    while before := note.before_confirmation:
        if (before.pin or {}).get("path") != (note.pin or {}).get("path"):
            move = note.confirmations[len(before.confirmations)]
            return move.when, move.author, move.own
        note = before
    if adopted := [one for one in note.adoptions if one.when < note.edited]:
        return note.edited, adopted[-1].author, adopted[-1].own
    return note.first_seen, note.author, note.own


def _with_a_lens(notes: list[Note]) -> list[Note]:
    return [note for note in notes if note.gets_a_lens]


def _visitors(snapshot: Snapshot, recent: list[tuple[float, str]]) -> list[RecentAuthor]:
    """Return the teammates who recently wrote notes here. Only the latest gets a topic."""
    since = time.time() - RECENT
    names = list(dict.fromkeys(who for at, who in sorted(recent, reverse=True) if at > since))
    visitors = [RecentAuthor(name, None) for name in names]
    if newest := next((p for p in snapshot.teammates() if names and p.name == names[0]), None):
        visitors[0] = RecentAuthor(newest.name, snapshot.select(selections.topic, newest))
    return visitors


def notes_in(memory: Memory, path: str) -> list[Note]:
    """Return the notes on the file, with or without a lens, once for each place, in line order."""
    snapshot, placer = memory.snapshot(), memory.placer
    placed = [note for note, _ in placer.pins_in(snapshot, path)]
    named = list(placer.mentioning(snapshot, path))
    definitions = placer.definitions(path) if named else {}
    for note, symbol in named:
        if where := mention_location(path, symbol, definitions):
            placed.append(note._replace(location=where))
    return sorted([*placed, *placer.scopes.on_file(snapshot, path)], key=_in_line_order)


def older_notes_in(memory: Memory, path: str) -> list[Note]:
    """Return each working note on the file that is not current work, once, in line order."""
    older = (note for note in notes_in(memory, path) if note.is_older_work)
    return list({note.identity: note for note in older}.values())


def _in_line_order(note: Note) -> tuple[object, ...]:
    where = note.location
    return (where.start or 0, where.end or 0) if where else (0, 0), relevance(note)


def notes_at(memory: Memory, path: str, line: int) -> list[Note]:
    """Return the notes of the lens on that line, or else of the places that hold the line."""
    snapshot, placer = memory.snapshot(), memory.placer
    places = file_notes(memory, path).places
    chosen = [place for place in places if place.line == line] or [
        place for place in places if not place.whole_file and place.start <= line <= place.end
    ]
    definitions = placer.definitions(path) if chosen else {}
    lines = {place.line for place in chosen if not place.whole_file}
    pins = placer.pins_in(snapshot, path)
    notes = [note for note, at in pins if _lens_line(at, definitions)[0] in lines]
    symbols: list[str | None] = [s for s, found in definitions.items() if found.line in lines]
    if any(place.whole_file for place in chosen):
        symbols.append(None)
        notes += placer.scopes.on_file(snapshot, path)
    for symbol in symbols:
        where = mention_location(path, symbol, definitions)
        notes += [note._replace(location=where) for note in placer.naming(snapshot, path, symbol)]
    return best_first(_with_a_lens(notes)) if chosen else _older_at(memory, path, line)


def _older_at(memory: Memory, path: str, line: int) -> list[Note]:
    """Return the older working notes on a line, for one who asks where no lens is."""
    placed = ((note, note.location) for note in notes_in(memory, path) if note.is_older_work)
    return best_first([n for n, at in placed if at and (at.start or 0) <= line <= (at.end or 0)])


def best_first(notes: list[Note]) -> list[Note]:
    return sorted(notes, key=relevance)


def pinned_notes(memory: Memory) -> list[Note]:
    """Return every open note with a pin or an anchor, whether or not its code was found."""
    placer = memory.placer
    located = ((note, placer.pin_location(note)) for note in placer.pinned_notes(memory.snapshot()))
    return [placer.at(note, where) for note, where in located if where]


def _unplaced(memory: Memory) -> list[Note]:
    """Return the pinned notes whose code is lost, or is not in this checkout."""
    shown = filter(is_shown_unasked, pinned_notes(memory))
    return best_first([note for note in shown if note.location and not note.location.start])


def lost_notes(memory: Memory) -> list[Note]:
    return [note for note in _unplaced(memory) if note.stale == "lost"]


def all_notes(memory: Memory, paths: list[str] | None = None) -> list[Note]:
    """Return the notes on those files, or in any, and then the unplaced pins."""
    listed = dict.fromkeys(paths or ())
    if paths is None or len(listed) > _FEW_FILES:
        by_file = _by_file(memory)
        wanted = [path for path in sorted(by_file) if paths is None or path in listed]
        placed = [note for path in wanted for note in by_file[path]]
    else:
        placed = [note for path in listed for note in notes_in(memory, path)]
    unplaced = _unplaced(memory)
    placed = [note for note in placed if not (note.location and note.location.via == "scope")]
    return (
        _broad(memory, paths)
        + placed
        + [note for note in unplaced if paths is None or _path_of(note) in listed]
    )


def _broad(memory: Memory, paths: list[str] | None) -> list[Note]:
    """Return each broad note on those files once, or without `paths` all that are on any file."""
    snapshot, placer = memory.snapshot(), memory.placer
    if paths is not None:
        return placer.scopes.on_files(snapshot, paths)
    scoped = (n for n in snapshot.select(selections.documents) if n.is_open and n.is_broad)
    located = (
        (n, placer.scopes.location(n)) for n in (*snapshot.select(selections.broad), *scoped)
    )
    return best_first([placer.at(note, where) for note, where in located if where])


def _by_file(memory: Memory) -> dict[str, list[Note]]:
    """Return `notes_in` for every file, by placing each note once."""
    placer = memory.placer
    placed = [note for note in pinned_notes(memory) if note.location and note.location.start]
    for note in memory.snapshot().select(selections.everything):
        read, links = placer.links(note)
        places = filter(None, map(placer.place_of, links))
        placed += [read._replace(location=where) for where in places]
    by_file = defaultdict(list)
    judged = (placer.judged(memory.snapshot(), note) for note in placed if is_shown_unasked(note))
    for note in sorted(judged, key=_in_line_order):
        by_file[_path_of(note)].append(note)
    return by_file
