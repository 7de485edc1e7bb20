"""A cache of which files have notes, so that a hook for any other file can end early.

A detached process fills it. It holds paths and hashes, and is valid only while no note, ledger,
document, setting or commit has changed.
"""

import os
import time
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from daimon_ls import __version__
from daimon_ls.code.documents.library import Library
from daimon_ls.code.text.lines import read_text, to_bytes, unify_newlines
from daimon_ls.model.keys import digest
from daimon_ls.model.touches import Touch
from daimon_ls.settings import Settings
from daimon_ls.system import files
from daimon_ls.system.state_files import StateFile

_VALID_SECONDS = 600  # an edit to one file can move a note to another

ByProject = dict[Path, list[Touch]]  # with paths relative to the project


def state_file(settings: Settings, root: Path) -> StateFile:
    return StateFile(settings.cache_dir / "surveys" / f"{digest(str(root))}.json")


def settings_digest(settings: Settings) -> str:
    values = {name: source.value for name, source in settings.sources.items()}
    return digest(f"{__version__} {values | settings.as_variables()}")


def file_signature(path: str) -> str:
    try:
        return str(files.signature(os.stat(path)))
    except OSError:
        return ""


def text_hash(text: str) -> int:
    return zlib.crc32(to_bytes(text))


def read_current(settings: Settings, root: Path) -> dict[str, Any]:
    """Return the project's cache, or an empty one if it is missing or out of date.

    Documents take longer to check, so a caller that relies on them compares `documents` itself.
    """
    record = state_file(settings, root).read()
    is_recent = 0 <= time.time() - record.get("made", 0) < _VALID_SECONDS
    if not is_recent or record["terms"] != settings_digest(settings):
        return {}
    return (
        record
        if all(file_signature(path) == was for path, was in record["watched"].items())
        else {}
    )


def version(settings: Settings, root: Path) -> str | None:
    """Return a value that changes with any note or document, or None if that cannot be told."""
    made = read_current(settings, root).get("made")
    documents = Library(root, settings).version_on_disk() if made else None
    return f"{made} {documents}" if documents else None


def start_update(settings: Settings, root: Path, near: list[str]) -> None:
    """Start a process that updates the index, however long that takes, and then the cache."""
    from daimon_ls.system import spawn

    with suppress(OSError):
        arguments = {"root": str(root), "near": near}
        spawn.leave(spawn.start("survey", arguments, settings.as_variables(), detached=True))


@contextmanager
def files_that_may_have_notes(
    settings: Settings, folders: list[str], touches: list[Touch]
) -> Iterator[ByProject]:
    """Yield the touched files, except those known to have no notes.

    Afterwards, start an update for the files that the cache does not know.
    """
    wanted: ByProject = {}
    unknown: dict[Path, list[str]] = {}
    for root, in_project in _by_project(folders, touches).items():
        record = read_current(settings, root)
        may_have_notes, changed = _look_up(settings, root, record, in_project)
        if may_have_notes != in_project and not _has_same_documents(
            settings, root, record, in_project
        ):
            may_have_notes, changed = _look_up(settings, root, {}, in_project)
        if may_have_notes:
            wanted[root] = may_have_notes
        if changed:
            unknown[root] = changed
    try:
        yield wanted
    finally:
        for root, paths in unknown.items():
            start_update(settings, root, paths)


def _look_up(
    settings: Settings, root: Path, record: dict[str, Any], touches: list[Touch]
) -> tuple[list[Touch], list[str]]:
    """Return the touches that may bring up a note, and the files whose text the cache lacks."""
    wanted, unknown = [], []
    for touch in () if record.get("empty") else touches:
        text = unify_newlines(read_text(root, touch.path) or "")
        known, has_notes = record.get("files", {}).get(touch.path, (None, True))
        before = touch.before(text) if touch.lines or touch.edits else None
        # Where a change cannot be undone, any other cached text must be from before it.
        saw_it_before = text_hash(text) != known if before is None else text_hash(before) == known
        may_trigger = record.get("triggers") and not touch.lines
        if has_notes or not saw_it_before or (may_trigger and _may_hold_trigger(settings, text)):
            wanted.append(touch)
        if text_hash(text) != known:
            unknown.append(touch.path)
    return wanted, unknown


def _has_same_documents(
    settings: Settings, root: Path, record: dict[str, Any], touches: list[Touch]
) -> bool:
    now = Library(root, settings).version_on_disk(near=[touch.path for touch in touches])
    return now is not None and now == record.get("documents")


def _may_hold_trigger(settings: Settings, text: str) -> bool:
    """Ask the index, since this cache holds no text. One without triggers has been deleted."""
    from daimon_ls.index.schema import Index

    index = Index(settings.cache_dir / "index", settings.stores_id)
    return index.run(lambda: index.has_trigger_in(text)) is not False


def _by_project(folders: list[str], touches: list[Touch]) -> ByProject:
    """Group files by their innermost repository, or else by the agent's folder that holds them."""
    found: ByProject = {}
    for touch in touches:
        file = Path(os.path.realpath(touch.path))
        repositories = [top for top in file.parents if os.path.lexists(top / ".git")]
        plain = [top for top in map(Path, map(os.path.realpath, folders)) if top in file.parents]
        # A file that was read is there. One that was changed may be gone.
        if (roots := repositories or plain) and (file.is_file() or not touch.lines):
            relative = file.relative_to(roots[0]).as_posix()
            found.setdefault(roots[0], []).append(touch._replace(path=relative))
    return found
