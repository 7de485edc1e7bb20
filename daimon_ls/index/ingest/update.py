"""Brings the index up to date. Every step commits, so that work resumes after a kill."""

import gc
import os
import time
from collections.abc import Generator, Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from daimon_ls.index import changes
from daimon_ls.index.changes import Changes, Listing, Wanted
from daimon_ls.index.ingest import load
from daimon_ls.index.ingest.batch import Batch, prepare
from daimon_ls.index.ingest.load import CheckpointFile
from daimon_ls.index.ingest.writer import Writer
from daimon_ls.index.schema import Index, has_search
from daimon_ls.model.notes import Progress
from daimon_ls.system.sqlite import CACHE_KIB, Connection

_FIRST_BATCH = 200  # small, so that the newest notes show at once
_LARGEST_BATCH = 1_600
_STALLED_SECONDS = 30  # after this long with no progress, the other writer is taken to be stopped
_BULK_CACHE_KIB = 32_000


def apply(index: Index, wanted: Wanted, team_dir: Path, progress: Progress) -> None:
    with _write_lock(index, wanted, progress):
        _adopt_tombstones(index, wanted.forgotten)
        found = changes.find(index, wanted)
        _drop(index, found.vanished)
        with _bulk_mode(index, found.files_to_read):
            _read(index, found, wanted.forgotten, team_dir, progress)
        if index.meta("unscrubbed") and not wanted.is_partial:
            _scrub(index)


@contextmanager
def _write_lock(index: Index, wanted: Wanted, progress: Progress) -> Iterator[None]:
    with ExitStack() as stack:
        total, generation, deadline = 0, -1, 0.0
        while True:
            try:
                stack.enter_context(index.writer_lock(timeout=0.5))
                break
            except TimeoutError:  # another process is doing the same work: show how far it is
                left = changes.find(index, wanted._replace(thorough=False)).files_to_read
                total = max(total, left)
                progress(total - left, total)
                before, generation = generation, index.meta("generation")
                if generation != before:
                    deadline = time.monotonic() + _STALLED_SECONDS
                elif time.monotonic() > deadline:
                    raise
        index.follow_replacement()
        yield


@contextmanager
def _bulk_mode(index: Index, files: int) -> Iterator[None]:
    """Use a larger page cache and collect no garbage while many files are read."""
    if files <= _FIRST_BATCH:
        yield
        return
    index.connection.execute(f"PRAGMA cache_size = -{_BULK_CACHE_KIB}")
    was_collecting = gc.isenabled()
    gc.disable()  # a batch has no cycles, and each collection would walk all of it
    try:
        yield
    finally:
        if was_collecting:
            gc.enable()
    index.connection.execute(f"PRAGMA cache_size = -{CACHE_KIB}")
    index.connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")


def _adopt_tombstones(index: Index, forgotten: frozenset[str]) -> None:
    """Mark for reading again each folder that holds a value newly forgotten or unforgotten."""
    applied = {key for (key,) in index.all("SELECT key FROM forgotten")}
    if not (changed := applied ^ forgotten):
        return
    with index.transaction() as db:
        keyed = db.execute(
            "SELECT source, keys || ' ' || ifnull(side_keys, '') FROM notes UNION ALL"
            " SELECT source, detail FROM scopes s JOIN notes ON id = note WHERE s.kind = 'when'"
        )
        sources = {source for source, keys in keyed if not changed.isdisjoint(keys.split())}
        # A signature that no file has makes the folder differ, and the next step rebuilds it.
        for source in sources:
            db.execute("UPDATE files SET signature = -1 WHERE source = ?", (source,))
            db.execute(
                "UPDATE folders SET signature = NULL, fingerprint = NULL"
                " WHERE id = (SELECT folder FROM sources WHERE id = ?)",
                (source,),
            )
        db.execute("DELETE FROM forgotten")
        db.executemany("INSERT INTO forgotten VALUES (?)", zip(forgotten))
        if forgotten - applied and db.execute("SELECT 1 FROM folders").fetchone():
            db.execute("UPDATE meta SET value = 1 WHERE name = 'unscrubbed'")


def _drop(index: Index, folders: list[int]) -> None:
    for folder in folders:
        with index.transaction() as db:
            Writer(db).empty_folder(folder)
            db.execute("DELETE FROM folders WHERE id = ?", (folder,))
            db.execute("UPDATE meta SET value = 1 WHERE name = 'unscrubbed'")


def _read(
    index: Index, found: Changes, forgotten: frozenset[str], team_dir: Path, progress: Progress
) -> None:
    if not found.listings:
        return
    with index.transaction() as db:
        ids = [_begin_folder(db, listing) for listing in found.listings]
        with_search = has_search(db)
    done, total, new = 0, found.files_to_read, []
    for folder_id, listing in zip(ids, found.listings, strict=True):
        names = list(listing.files) if listing.rebuild else listing.new
        files = [
            CheckpointFile(listing.folder, folder_id, name, listing.files[name]) for name in names
        ]
        if not listing.rebuild:
            new += files
            continue
        with index.transaction() as db:  # one step, so that its notes are never missing
            writer = Writer(db)
            writer.empty_folder(folder_id)
            for batch in _batches(files):
                writer.add(prepare(batch, forgotten, team_dir, with_search))
        progress(done := done + len(files), total)
    batches = list(_batches(load.newest_first(new) if len(new) > _FIRST_BATCH else new))
    with closing(_prepared(batches, forgotten, team_dir, with_search)) as ready:
        for prepared in ready:
            with index.transaction() as db:
                Writer(db).add(prepared)
            progress(done := done + len(prepared.files), total)
    with index.transaction() as db:
        db.executemany(
            "UPDATE folders SET signature = ?, fingerprint = ?, size = ? WHERE id = ?",
            [
                (listing.signature, listing.fingerprint, len(listing.files), folder_id)
                for folder_id, listing in zip(ids, found.listings, strict=True)
            ],
        )


def _prepared(
    batches: list[list[CheckpointFile]],
    forgotten: frozenset[str],
    team_dir: Path,
    with_search: bool,
) -> Generator[Batch, None, None]:
    if len(batches) > 1:
        from daimon_ls.index.ingest import workers

        return workers.prepared(batches, forgotten, team_dir, with_search)
    return (prepare(batch, forgotten, team_dir, with_search) for batch in batches)


def _begin_folder(db: Connection, listing: Listing) -> int:
    """Mark the folder unfinished, and return its id."""
    path = os.fsencode(listing.folder.path)
    db.execute(
        "INSERT INTO folders (path, size) VALUES (?, 0)"
        " ON CONFLICT (path) DO UPDATE SET signature = NULL, fingerprint = NULL",
        (path,),
    )
    return int(db.execute("SELECT id FROM folders WHERE path = ?", (path,)).fetchone()[0])


def _batches(files: list[CheckpointFile]) -> Iterator[list[CheckpointFile]]:
    """Yield batches that grow. Large ones merge more repeats, and small ones share work better."""
    start, size = 0, _FIRST_BATCH
    largest = min(max(len(files) // 8, _FIRST_BATCH), _LARGEST_BATCH)
    while start < len(files):
        yield files[start : start + size]
        start, size = start + size, min(size * 2, largest)


def _scrub(index: Index) -> None:
    """Rewrite the full-text segments, free pages and log, where deleted text would linger."""
    from daimon_ls.index import vectors

    with index.transaction() as db:
        for table in ("search", "typed"):
            db.execute(f"INSERT INTO {table} ({table}) VALUES ('optimize')")
        db.execute("DELETE FROM words")
        db.execute("INSERT INTO words SELECT term FROM search_terms")
        vectors.drop_orphans(db)
    db.execute("VACUUM")
    index.discard_siblings()
    blocked = db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]
    if not blocked:
        db.execute("UPDATE meta SET value = 0 WHERE name = 'unscrubbed'")
