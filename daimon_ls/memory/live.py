"""Keeping a long-lived memory current without holding up the answers that it gives."""

import os
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from weakref import WeakKeyDictionary

from daimon_ls import files
from daimon_ls.memory import places
from daimon_ls.memory.session import Memory, Progress
from daimon_ls.model.errors import IndexDamaged
from daimon_ls.settings import Settings
from daimon_ls.store import layout
from daimon_ls.team import config

# More work than this goes to a child process, which shares neither our interpreter nor memory.
_INLINE_FILES = 60
_INLINE_CODE_SECONDS = 0.1
_SNAPSHOT_EVERY = 2.0
_THOROUGH_EVERY = 600.0
_last_thorough: WeakKeyDictionary[Memory, float] = WeakKeyDictionary()


def watched(settings: Settings) -> list[Path]:
    """Where changes come from. They may not exist yet."""
    return [settings.team_dir, settings.checkpoint_dir, settings.state_dir / "sync"]


def matters(path: Path | str) -> bool:
    """Whether a change at this path, under one of those directories, can change an answer."""
    name, parts = os.path.basename(path), Path(path).parts
    if ".git" in parts or name.endswith((files.TEMPORARY_SUFFIX, ".lock", ".tmp", ".log")):
        return False
    is_data = layout.is_checkpoint(name) or name.endswith(".jsonl") or name == config.FILE_NAME
    return is_data or "sync" in parts[-3:] or not os.path.isfile(path)


def keep_current(memory: Memory, on_progress: Progress, on_change: Callable[[], None]) -> None:
    """Blocks until notes and code are indexed. Calls `on_change` whenever answers may differ."""
    try:
        _keep_current(memory, on_progress, on_change)
    except IndexDamaged:
        _keep_current(memory, on_progress, on_change)


def _keep_current(memory: Memory, on_progress: Progress, on_change: Callable[[], None]) -> None:
    shown = memory.view()

    def announce() -> None:
        nonlocal shown
        before, shown = shown, memory.reread()
        if shown is not before:
            on_change()

    announce()  # a tombstone takes effect now, however long the indexing takes
    now = time.monotonic()
    thorough = now - _last_thorough.setdefault(memory, now) > _THOROUGH_EVERY
    if thorough:
        _last_thorough[memory] = now
    version = memory.placer.code.version
    backlog = memory.backlog(thorough=thorough)
    if backlog > _INLINE_FILES:
        _in_child(memory, "notes", on_progress, announce)
    if backlog:
        memory.refresh(on_progress if backlog > _INLINE_FILES else None, thorough=thorough)
        announce()
    # With no notes there is nothing to place, so the project's code is left alone.
    if shown.streams and not places.index_code(memory, _INLINE_CODE_SECONDS):
        _in_child(memory, "code", on_progress, announce)
        places.index_code(memory)
    if memory.placer.catch_up(shown) or memory.placer.code.version != version:
        on_change()


def _in_child(memory: Memory, what: str, on_progress: Progress, tick: Callable[[], None]) -> None:
    """If the child fails, the caller does the same work itself."""
    if memory.index.in_memory:
        return
    module = "daimon_ls.memory.indexer"
    command = [sys.executable, "-P", "-m", module, what, str(memory.project.root)]
    try:
        child = subprocess.Popen(
            command,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
    except OSError:
        return
    last = 0.0
    with child:
        for line in child.stdout or ():
            done, _, total = line.strip().partition(b" ")
            if done.isdigit() and total.isdigit():
                on_progress(int(done), int(total))
            if time.monotonic() - last > _SNAPSHOT_EVERY:
                tick()
                last = time.monotonic()
