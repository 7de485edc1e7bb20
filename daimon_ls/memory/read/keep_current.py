"""Keeping a long-lived memory current without holding up the answers that it gives."""

import os
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from daimon_ls.memory.meaning import vectors
from daimon_ls.memory.memory import Memory
from daimon_ls.memory.read import file_notes
from daimon_ls.model.errors import UserError, once_more_if_damaged
from daimon_ls.model.notes import Progress
from daimon_ls.settings import Settings
from daimon_ls.store import layout
from daimon_ls.system import files, spawn, sqlite
from daimon_ls.system.spawn import Parent
from daimon_ls.team.scope import config

# More work than this goes to a child process, which shares neither our interpreter nor memory.
_INLINE_FILES = 60
_INLINE_CODE_SECONDS = 0.1
_SNAPSHOT_EVERY = 2.0
_THOROUGH_EVERY = 600.0


def watched(settings: Settings) -> list[Path]:
    """Return the directories in which notes can change. They may not exist yet."""
    stores = (folder.path for folder in layout.local_folders(settings.checkpoint_dir))
    return [settings.team_dir, *stores, settings.state_dir / "sync", settings.inbox_file.parent]


def matters(path: Path | str) -> bool:
    """Tell whether a change at this path, under a watched directory, can change an answer."""
    name, parts = os.path.basename(path), Path(path).parts
    if ".git" in parts or name.endswith((files.TEMPORARY_SUFFIX, ".lock", ".tmp", ".log")):
        return False
    is_data = layout.is_checkpoint(name) or name.endswith(".jsonl") or name == config.FILE_NAME
    return is_data or "sync" in parts[-3:] or "inbox" in parts[-2:] or not os.path.isfile(path)


def cache_losses() -> int:
    """Count the caches lost so far. After a loss, answers are incomplete until `keep_current`."""
    return sqlite.losses()


def keep_current(memory: Memory, on_progress: Progress, on_change: Callable[[], None]) -> None:
    """Index the notes and the code, and call `on_change` whenever answers may differ."""
    once_more_if_damaged(lambda: _keep_current(memory, on_progress, on_change))


def _keep_current(memory: Memory, on_progress: Progress, on_change: Callable[[], None]) -> None:
    shown = memory.snapshot()

    def announce() -> None:
        nonlocal shown
        before, shown = shown, memory.reread()
        if shown is not before:
            on_change()

    announce()  # a tombstone takes effect now, however long the indexing takes
    memory.library.refresh(thorough=True)
    announce()
    if thorough := time.monotonic() - memory.last_thorough > _THOROUGH_EVERY:
        memory.last_thorough = time.monotonic()
    version = memory.placer.code.version
    backlog = memory.backlog(thorough=thorough)
    if backlog > _INLINE_FILES:
        _in_child(memory, "notes", on_progress, announce)
    if backlog:
        memory.refresh(on_progress if backlog > _INLINE_FILES else None, thorough=thorough)
        announce()
    vectors.catch_up(memory)
    # With no notes there is nothing to place, so the project's code is left alone.
    if not shown.is_empty and not file_notes.index_code(memory, _INLINE_CODE_SECONDS):
        _in_child(memory, "code", on_progress, announce)
        file_notes.index_code(memory)
    if memory.placer.catch_up(shown) or memory.placer.code.version != version:
        on_change()


def _in_child(memory: Memory, what: str, on_progress: Progress, tick: Callable[[], None]) -> None:
    """Index in a child process. A failure is ignored, since the caller then does the work."""
    last_tick = 0.0

    def report(done: int, total: int) -> None:
        nonlocal last_tick
        on_progress(done, total)
        if time.monotonic() - last_tick > _SNAPSHOT_EVERY:
            tick()
            last_tick = time.monotonic()

    if memory.shares_index:
        arguments = {"what": what, "root": str(memory.project.root)}
        with suppress(OSError, UserError):
            spawn.answer_of(spawn.start("index", arguments, memory.settings.as_variables()), report)


def index_for(parent: Parent, what: str, root: str) -> None:
    """Index the `notes` or the `code`. This runs in a child process."""
    if what == "notes":
        Memory.at(root).refresh(parent.report, thorough=True)
    else:
        file_notes.index_code(Memory.at(root), progress=parent.report)
