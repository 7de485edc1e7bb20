"""The notes on what an agent has just read or changed. Nothing here waits for long indexing."""

import os
import threading
import time
from collections.abc import Callable, Container, Iterator
from contextlib import suppress
from functools import partial
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from daimon_ls.code.mentions.parse import mention_keys
from daimon_ls.code.syntax.difference import Difference
from daimon_ls.code.text import versions
from daimon_ls.code.text.git_dir import head_files
from daimon_ls.code.text.lines import read_text, unify_newlines
from daimon_ls.memory.change import files_with_notes, sessions, touched, triggers
from daimon_ls.memory.memory import Memory
from daimon_ls.memory.read import file_notes
from daimon_ls.memory.snapshot import selections
from daimon_ls.model.actor import AGENT
from daimon_ls.model.notes import Note, NoteKey
from daimon_ls.model.touches import END, Span, Touch
from daimon_ls.settings import Settings
from daimon_ls.store import layout
from daimon_ls.system import files
from daimon_ls.system.spawn import Parent

_INLINE_FILES = 60
_INLINE_CODE_SECONDS = 0.2
_PLACING_SECONDS = 2  # for current work
_COUNTING_SECONDS = 0.3  # for older working notes
_GRACE_SECONDS = 0.2
_UPDATE_SECONDS = 3  # of processor time; the next update goes on from the file that asks for it

_Ids = Callable[[Memory], Container[str]]


def opened(settings: Settings, root: Path, *, is_cached: bool = False) -> Memory:
    """Open a project's memory. With much to index, it uses the old index and today's ledgers.

    If the files-with-notes cache is valid, the index is current too, unless it was deleted since.
    """
    memory = Memory(settings, root, AGENT)
    is_current = is_cached and memory.snapshot().has_stored_notes
    if not is_current and 0 < memory.backlog() <= _INLINE_FILES:
        memory.refresh()
    return memory


def top_decisions(memory: Memory, most: int) -> tuple[list[Note], int]:
    """Return the best standing decisions with their locations, and how many there are.

    Those on no code come first, since no file will bring them up later in the session. The
    newest decision records come last.
    """
    standing = memory.snapshot().select(selections.standing)
    found = [note for note in standing if note.kind == "decision" and note.is_open]
    records, record_count = memory.snapshot().select(selections.newest_records, most)
    if found or records:
        file_notes.index_code(memory, _INLINE_CODE_SECONDS)
    found = sorted(file_notes.best_first(found), key=_how_likely_on_code)
    likeliest = file_notes.best_first(list(map(memory.placer.locate, found[: 2 * most])))
    likeliest.sort(key=lambda n: (not _is_rule(n), not n.is_repository_wide, _comes_up_later(n)))
    likeliest += sorted(map(memory.placer.locate, records), key=_comes_up_later)
    return likeliest[:most], len(found) + record_count


def _is_rule(note: Note) -> bool:
    """Tell whether a note is for the whole repository, and no trigger will bring it up."""
    return note.is_repository_wide and not (note.applies_to and note.applies_to.when)


def _how_likely_on_code(note: Note) -> tuple[bool, bool, bool, bool]:
    is_placed = bool(note.pin or note.anchor or note.is_broad)
    return not _is_rule(note), not note.is_repository_wide, is_placed, bool(mention_keys(note.text))


def _comes_up_later(note: Note) -> bool:
    """Tell whether a note is on code. A stale one that has lost its code is not preferred."""
    return bool(note.location or note.stale)


class Found(NamedTuple):
    """What an agent can be told about some code."""

    notes: list[Note]  # standing notes and current work, best first
    older: list[Note]  # working notes that are only counted
    was_cut: bool  # time ran out, so there may be more


class _AllBut:
    def __init__(self, left_out: set[str]) -> None:
        self.left_out = left_out

    def __contains__(self, item_id: object) -> bool:
        return item_id not in self.left_out


def notes_on(settings: Settings, wanted: files_with_notes.ByProject) -> Found:
    """Return the notes on the code that a tool used.

    Standing notes are placed first. Working notes get a limited time, so they cannot hold those up.
    """
    projects = []
    for root, touches in wanted.items():
        cached = files_with_notes.read_current(settings, root).get("files", {})
        memory = opened(settings, root, is_cached=bool(cached))
        memory.library.refresh(near=[touch.path for touch in touches])
        if not memory.snapshot().is_empty:
            is_known = all(touch.path in cached for touch in touches)
            is_indexed = not is_known and file_notes.index_code(memory, _INLINE_CODE_SECONDS)
            projects.append((memory, touches, cached, is_indexed))

    def place(ids_of: _Ids, limit: touched.Limit | None = None) -> Iterator[Note]:
        for memory, touches, cached, is_indexed in projects:
            only = ids_of(memory)
            for touch in touches if only else ():
                yield from _on_one(memory, touch, cached.get(touch.path, is_indexed), only, limit)

    added: list[Note] = []
    broad: list[Note] = []
    for memory, touches, *_ in projects:
        for touch in touches:
            added += _on_added_lines(memory, touch)
            broad += memory.placer.scopes.on_file(memory.snapshot(), touch.path)
    found = list(place(_standing_ids))
    recent, was_cut = _within(_PLACING_SECONDS, partial(place, _recent_ids))
    found += recent
    notes = touched.distinct(note for note in found if note.gets_a_lens)
    if notes and not was_cut:
        rest, was_cut = _within(_COUNTING_SECONDS, partial(place, _other_ids))
        found += rest
    # Notes on the very lines come first, even working ones.
    in_order: dict[NoteKey, Note] = {}
    for note in chain(touched.distinct(added), notes, touched.distinct(broad)):
        if note.gets_a_lens:
            in_order.setdefault(note.identity, note)
    older = [note for note in touched.distinct(found + broad) if note.is_older_work]
    return Found(list(in_order.values()), older, was_cut)


def _on_added_lines(memory: Memory, touch: Touch) -> list[Note]:
    """Return the notes whose trigger an edit or a write has added."""
    if touch.lines or not triggers.has_triggers(memory):
        return []
    file_notes.open_buffer(memory, touch.path, None)
    now = unify_newlines(memory.placer.code.text(touch.path) or "")
    before = touch.before(now) if touch.edits else None
    return triggers.in_file(memory, touch.path, before or "", now)


def _standing_ids(memory: Memory) -> set[str]:
    return memory.snapshot().select(selections.standing_ids)


def _recent_ids(memory: Memory) -> set[str]:
    return memory.placer.current_work.candidate_ids(memory.snapshot()) - _standing_ids(memory)


def _other_ids(memory: Memory) -> _AllBut:
    return _AllBut(_standing_ids(memory) | _recent_ids(memory))


def _within(
    seconds: float, place: Callable[[touched.Limit], Iterator[Note]]
) -> tuple[list[Note], bool]:
    """Return the notes that are placed in that time, and whether it ran out.

    One question to git can take longer than that, so the placing is left behind in a thread.
    """
    limit = touched.Limit(time.monotonic() + seconds)
    found: list[Note] = []
    placing = threading.Thread(target=lambda: found.extend(place(limit)), daemon=True)
    placing.start()
    placing.join(seconds + _GRACE_SECONDS)
    return list(found), limit.was_reached or placing.is_alive()


def _on_one(
    memory: Memory,
    touch: Touch,
    indexed: list[int] | bool,
    only: Container[str],
    limit: touched.Limit | None,
) -> list[Note]:
    """Return the notes on one read or edit. An edit's are placed in the text from before it.

    `indexed` is the file's entry in the cache, or else whether the code's index is up to date.
    """
    path, project = touch.path, memory.project
    now = unify_newlines(read_text(project.root, path) or "")  # an earlier pass leaves a buffer
    is_indexed = indexed
    if isinstance(indexed, list):
        is_indexed = indexed[0] == files_with_notes.text_hash(now)

    def on_lines(text: str, spans: list[Span]) -> list[Note]:
        def is_wanted(start: int, end: int) -> bool:
            return any(first <= end and start <= last for first, last in spans)

        file_notes.open_buffer(memory, path, None if is_indexed and text == now else text)
        return touched.placed(memory, path, is_wanted, limit, only)

    before = touch.before(now)
    if before is not None and (spans := touch.spans(before)):
        return on_lines(before, spans)
    in_git = versions.texts(project.root, "HEAD", [path]) if project.git.git_dir else {}
    committed = unify_newlines(in_git.get(path, now))
    if spans := touch.spans(committed):
        return on_lines(committed, spans)
    found = []
    if difference := Difference(path, committed, now):
        found = touched.in_version(
            memory, "HEAD", {path: (committed, difference.within)}, limit, only
        )
    return found if touch.edits else found + on_lines(now, [(1, END)])


def update_files_with_notes(parent: Parent, root: str, near: list[str]) -> None:
    """Index notes and code, and cache which files have notes. This runs in a detached process."""
    memory = Memory.at(root, AGENT)
    record = files_with_notes.state_file(memory.settings, memory.project.root)
    with suppress(TimeoutError), files.locked(record.path.with_suffix(".lock"), 0):
        sessions.remove_old(memory.settings)
        documents = memory.library.version_on_disk(thorough=True)
        found = files_with_notes.read_current(memory.settings, memory.project.root)
        if not (documents and documents == found.get("documents")):
            found = {
                "made": time.time(),
                "terms": files_with_notes.settings_digest(memory.settings),
                "watched": {
                    path: files_with_notes.file_signature(path) for path in _sources(memory)
                },
                "documents": documents,
                "files": {},
            }
        found["empty"] = memory.refresh().is_empty
        found["triggers"] = triggers.has_triggers(memory)
        if not found["empty"]:
            file_notes.index_code(memory)
            unseen = set(memory.placer.code.files()) - found["files"].keys()
            found["files"].update(_looked_at(memory, near, unseen))
        record.write(found)


def _sources(memory: Memory) -> Iterator[str]:
    """Yield the paths that change when notes do: folders, ledgers, and git's own state."""
    settings, project = memory.settings, memory.project
    stores = (folder.path for folder in layout.local_folders(settings.checkpoint_dir))
    disk = memory.snapshot().disk
    skipped = {str(one.path) for one in disk.skipped}
    kept = (folder.path for folder in disk.folders if str(folder.path.parent) in skipped)
    for top in (settings.team_dir, *stores, *kept):
        yield str(top)
        for folder, folders, names in os.walk(top):
            folders[:] = (
                n for n in folders if n != ".git" and os.path.join(folder, n) not in skipped
            )
            yield folder
            yield from (os.path.join(folder, n) for n in names if not layout.is_checkpoint(n))
    for clone in {settings.team_dir / (one.sidecar or "") for one in disk.skipped}:
        yield from map(str, (clone / ".git" / "index", *head_files(clone)))
    if project.git.git_dir:
        yield from map(str, (project.git.git_dir / "config", *head_files(project.root)))


def _looked_at(
    memory: Memory, near: list[str], others: set[str]
) -> Iterator[tuple[str, tuple[int, bool]]]:
    """Yield each file with its hash and whether it has notes, nearest first, until time is up."""
    snapshot, placer, started = memory.snapshot(), memory.placer, time.process_time()
    folders = {folder for path in near for folder in Path(path).parents}
    nearest = sorted(others, key=lambda p: (-len(folders.intersection(Path(p).parents)), p))
    only = _standing_ids(memory) | _recent_ids(memory)
    for path in (*near, *nearest):
        text = unify_newlines(placer.code.text(path) or "")
        has_notes = any(placer.pins_in(snapshot, path, only)) or any(
            note.gets_a_lens or not note.document
            for note, _ in placer.mentioning(snapshot, path, only=only)
        )
        has_notes = has_notes or bool(placer.scopes.on_file(snapshot, path))
        yield path, (files_with_notes.text_hash(text), has_notes)
        if time.process_time() - started > _UPDATE_SECONDS:
            return
