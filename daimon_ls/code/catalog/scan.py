"""Brings the catalog up to date with the files on disk."""

import os
import time
from collections.abc import Callable, Generator
from pathlib import Path

from daimon_ls.code.catalog.store import Catalog, FileContent, Name, ScannedFile
from daimon_ls.code.syntax.languages import grammar_for
from daimon_ls.code.syntax.outline import Outline, outline
from daimon_ls.code.text import hashes, project_files
from daimon_ls.code.text.lines import UNSETTLED, file_signature, to_bytes
from daimon_ls.code.text.local_git import CheckoutStatus
from daimon_ls.model.notes import Progress

_BATCH_SECONDS = 0.25
_CHUNK = 64
_MOST_THREADS = 3


def scan(
    root: Path,
    catalog: Catalog,
    status: CheckoutStatus | None,
    seconds: float | None,
    progress: Progress | None,
) -> bool:
    """Update the catalog, and return whether it finished. Each call reads at least one file.

    Given git's `status`, it looks only at the files that can have changed, if it can tell which.
    """
    started = time.monotonic()
    was_ready = catalog.state().ready
    shortlist = None
    if status:
        from daimon_ls.code.catalog.shortlist import Shortlist

        shortlist = Shortlist(root, catalog, status)
    paths = shortlist.paths if shortlist else None
    known = catalog.signatures(paths)
    to_check = project_files.project_files(root) if paths is None else known
    listed = {path: file_signature(f"{root}/{path}") for path in to_check}
    present = {path: found for path, found in listed.items() if found is not None}
    stale = [path for path, now in present.items() if now == UNSETTLED or known.get(path) != now]
    stale.sort(key=known.__contains__)
    gone = known.keys() - present.keys()
    if stale or gone or not was_ready:
        if gone:
            catalog.store([], gone)
        deadline = None if seconds is None else started + seconds
        is_read = _read_all(
            root, catalog, {path: present[path] for path in stale}, deadline, progress
        )
        if not (is_read and catalog.finish(len(present))):
            return False
    if shortlist:
        shortlist.record(present, stale)
    return True


def _read_all(
    root: Path,
    catalog: Catalog,
    stale: dict[str, str],
    deadline: float | None,
    progress: Progress | None,
) -> bool:
    """Store the files, which are given with their signatures. Return False if time ran out."""
    batch: list[ScannedFile] = []
    stored_at = time.monotonic()
    entries = _in_parallel(lambda path: _read(root, catalog, path, stale[path]), list(stale))
    for done, entry in enumerate(entries, 1):
        batch.append(entry)
        now = time.monotonic()
        out_of_time = deadline is not None and now >= deadline
        if out_of_time or done == len(stale) or now - stored_at >= _BATCH_SECONDS:
            catalog.store(batch)
            batch, stored_at = [], time.monotonic()
            if progress:
                progress(done, len(stale))
        if out_of_time and done < len(stale):
            entries.close()
            return False
    return True


def names_of(found: Outline) -> list[Name]:
    """Return the names that an outline defines.

    Ruby's `paid?` is filed as `paid`, since in a note the `?` could be punctuation.
    """
    names = (Name(each.name.rstrip("?!"), each.qualified, each.kind) for each in found.definitions)
    return list(dict.fromkeys(names))


def _in_parallel(
    read: Callable[[str], ScannedFile], paths: list[str]
) -> Generator[ScannedFile, None, None]:
    """Read files in threads, and yield them in order. tree-sitter releases the GIL as it parses."""
    if len(paths) < _CHUNK // 4:
        yield from map(read, paths)
        return
    from concurrent.futures import ThreadPoolExecutor

    with ThreadPoolExecutor(min(_MOST_THREADS, os.cpu_count() or 1)) as pool:
        for first in range(0, len(paths), _CHUNK):
            yield from pool.map(read, paths[first : first + _CHUNK])


def _read(root: Path, catalog: Catalog, path: str, signature: str) -> ScannedFile:
    from daimon_ls.code.catalog.indexed import indexed_text  # most scans read no file

    if (text := indexed_text(root, path)) is None:
        return ScannedFile(path, signature, None, None)
    key = hashes.digest(to_bytes(f"{grammar_for(path, text)}\n{text}"), 32)
    return ScannedFile(
        path, signature, key, None if catalog.has_content(key) else _content(path, text)
    )


def _content(path: str, text: str) -> FileContent:
    from daimon_ls.code.text.terms import terms_in

    lines = filter(hashes.is_substantial, set(hashes.normal_lines(text)))
    found = outline(path, text)
    return FileContent(
        names_of(found),
        set(map(hashes.word_hash, hashes.code_words(text))),
        terms_in(text),
        set(map(hashes.line_hash, lines)),
        [(name, each.start, each.end) for name, each in found.by_name.items()],
    )
