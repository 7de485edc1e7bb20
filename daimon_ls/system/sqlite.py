"""A SQLite cache that several processes share, and that anyone may delete or damage."""

import os
import sqlite3
import threading
import weakref
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext, suppress
from functools import cached_property
from pathlib import Path
from typing import Any, NoReturn, TypeVar

from daimon_ls.model.errors import IndexDamaged
from daimon_ls.system import disks, files

T = TypeVar("T")
Connection = sqlite3.Connection

# A server has a connection for each thread, and the system caches the file for all of them.
CACHE_KIB = 400
_BUSY_SECONDS = 30
_SHARED_MEMDB = (3, 36)  # the first SQLite in which several connections can open one memdb
_BUSY = ("SQLITE_BUSY", "SQLITE_LOCKED", "SQLITE_PROTOCOL")
_UNWRITABLE = ("SQLITE_FULL", "SQLITE_IOERR", "SQLITE_READONLY", "SQLITE_CANTOPEN", "SQLITE_PERM")

# Without an adapter, each NULL is bound only after a search for one: a third of an insert's time.
sqlite3.register_adapter(type(None), lambda _: None)


def _is_unwritable(error: Exception) -> bool:
    return isinstance(error, OSError) or _error_name(error).startswith(_UNWRITABLE)


def _is_damage(error: Exception) -> bool:
    ours = isinstance(error, sqlite3.ProgrammingError)
    return not ours and not _error_name(error).startswith((*_BUSY, *_UNWRITABLE, "SQLITE_NOMEM"))


def _error_name(error: Exception) -> str:
    return getattr(error, "sqlite_errorname", "")


_caches: "weakref.WeakSet[Cache]" = weakref.WeakSet()
_listing = threading.Lock()
_losses = 0


def losses() -> int:
    """Count the times that a cache of this process was found deleted, emptied or damaged."""
    with _listing:
        caches = list(_caches)
    for cache in caches:
        cache.follow_replacement()
    return _losses


def _count_loss() -> None:
    global _losses
    _losses += 1


class Cache:
    """Gives each thread its own connection. On a local disk, readers never wait for a writer."""

    def __init__(self, path: Path, schema: str, version: str) -> None:
        """Describe the cache. A file with another schema or `version` is replaced when opened."""
        self.path, self._schema = path, schema
        self._version = zlib.crc32(f"{version} {schema}".encode()) >> 1
        self.in_memory = False
        self._threads = threading.local()
        self._opening = threading.RLock()
        self._access_lock: AbstractContextManager[object] = nullcontext()
        self._epoch = 0
        self._inode: int | None = None
        self._keepalive: sqlite3.Connection | None = None
        with _listing:
            _caches.add(self)

    @property
    def connection(self) -> sqlite3.Connection:
        held: tuple[int, sqlite3.Connection] | None = getattr(self._threads, "held", None)
        if held is None or held[0] != self._epoch:
            if held:
                held[1].close()
            with self._opening:
                connection = self._open()
                if not self.in_memory and self._is_on_network:
                    # Without WAL, writing pages before the commit would lock readers out until it.
                    connection.execute("PRAGMA cache_spill = OFF")
                held = self._threads.held = (self._epoch, connection)
        return held[1]

    def _open(self) -> sqlite3.Connection:
        if not self.in_memory:
            try:
                return self._open_file()
            except (OSError, sqlite3.Error):
                self.move_to_memory()
        return self._connect_memory()

    def _open_file(self) -> sqlite3.Connection:
        if connection := self._connect_if_current():
            return connection
        # Switching to WAL fails at once beside another process, so creation takes a lock.
        with files.locked(self.path.with_suffix(".create"), _BUSY_SECONDS):
            if connection := self._connect_if_current():
                return connection
            _remove(self.path)
            os.close(os.open(self.path, os.O_CREAT | os.O_WRONLY, 0o600))
            connection = _connect(str(self.path))
            if not self._is_on_network:
                connection.execute("PRAGMA journal_mode = WAL")
            self._create_schema(connection)
            self._inode = self.path.stat().st_ino
            return connection

    def _connect_if_current(self) -> sqlite3.Connection | None:
        if not self.path.exists():
            return None
        connection = None
        try:
            connection = _connect(str(self.path))
            version = connection.execute("PRAGMA user_version").fetchone()[0]
            if version == self._version and self._has_safe_journal(connection):
                self._inode = self.path.stat().st_ino
                return connection
        except sqlite3.DatabaseError as error:
            if _is_unwritable(error):
                raise
        if connection:
            connection.close()
        return None

    @cached_property
    def _is_on_network(self) -> bool:
        return disks.is_on_network(self.path)

    def _has_safe_journal(self, connection: sqlite3.Connection) -> bool:
        """Refuse WAL on a network disk, since it needs memory that all of its users share."""
        is_wal = connection.execute("PRAGMA journal_mode").fetchone()[0] == "wal"
        return not (is_wal and self._is_on_network)

    def _connect_memory(self) -> sqlite3.Connection:
        name = f"file:/cache-{id(self)}-{self._epoch}"
        if sqlite3.sqlite_version_info >= _SHARED_MEMDB:
            return _connect(f"{name}?vfs=memdb", uri=True)
        # These connections fail on each other's locks instead of waiting, so threads take turns.
        connection = _connect(f"{name}?mode=memory&cache=shared", uri=True)
        connection.execute("PRAGMA read_uncommitted = ON")
        return connection

    def move_to_memory(self) -> None:
        """Switch to a cache in this process's memory, for a full or read-only disk."""
        with self._opening:
            if sqlite3.sqlite_version_info < _SHARED_MEMDB:
                self._access_lock = self._opening
            self.in_memory = True
            self._epoch += 1
            self._keepalive = self._connect_memory()
            self._create_schema(self._keepalive)

    def copy_to_memory(self, source: "Cache") -> None:
        """Switch to a copy of `source` in memory. It is empty if `source` cannot be read."""
        self.move_to_memory()
        try:
            with closing(self._connect_memory()) as copy:
                # The copy arrives in WAL mode, which memory allows only under an exclusive lock.
                copy.execute("PRAGMA locking_mode = EXCLUSIVE")
                source.connection.backup(copy)
                copy.execute("PRAGMA journal_mode = MEMORY")
        except sqlite3.DatabaseError:
            self.move_to_memory()

    def discard(self) -> None:
        _count_loss()
        if self.in_memory:
            self.move_to_memory()
            return
        self.close()
        with suppress(OSError):
            _remove(self.path)

    def close(self) -> None:
        """Close this thread's connection, and make every thread reopen the file at its next use."""
        if held := self._threads.__dict__.pop("held", None):
            held[1].close()
        if not self.in_memory:
            self._epoch += 1

    def run(self, work: Callable[[], T]) -> T:
        """Run `work`, and again on a new database if this one is damaged or cannot be written."""
        for _ in range(2):
            try:
                return work()
            except IndexDamaged:
                continue
            except (OSError, sqlite3.DatabaseError) as error:
                if isinstance(error, TimeoutError) or _error_name(error).startswith(_BUSY):
                    self.move_to_memory()
                elif _is_unwritable(error):
                    self.discard()  # what cannot be kept current may come to hold forgotten text
                    self.move_to_memory()
                elif _is_damage(error):
                    self.discard()
                else:
                    raise
        return work()

    def follow_replacement(self) -> None:
        """Reconnect if the file was deleted, emptied or replaced since it was opened."""
        if self.in_memory or (inode := self._inode) is None:
            return
        with suppress(OSError):
            status = self.path.stat()
            if status.st_ino == inode and status.st_size:
                return
            if status.st_ino == inode:  # SQLite has the log's index mapped, and would crash on it
                _remove(self.path)
        self._inode = None
        self._epoch += 1
        _count_loss()

    def writer_lock(self, timeout: float) -> AbstractContextManager[None]:
        if self.in_memory:
            return nullcontext()
        return files.locked(self.path.with_suffix(".write"), timeout)

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        connection = self.connection
        with self._access_lock:
            connection.execute("BEGIN IMMEDIATE")
            with connection:
                yield connection

    @contextmanager
    def cursor(self, sql: str, values: Sequence[object] = ()) -> Iterator[Iterator[Any]]:
        """Yield a cursor for a long result, and close it, since an open one blocks scrubbing."""
        if self._access_lock is self._opening:  # a slow caller must not hold that lock
            yield iter(self.all(sql, values))
            return
        try:
            with closing(self.connection.execute(sql, values)) as cursor:
                yield cursor
        except sqlite3.DatabaseError as error:
            self._raise_after_failure(error)

    def all(self, sql: str, values: Sequence[object] = ()) -> list[Any]:
        try:
            with self._access_lock:
                return self.connection.execute(sql, values).fetchall()
        except sqlite3.DatabaseError as error:
            self._raise_after_failure(error)

    def _raise_after_failure(self, error: sqlite3.DatabaseError) -> NoReturn:
        if not _is_damage(error):
            raise error
        self.discard()
        raise IndexDamaged("the index was damaged and is being rebuilt; try again") from error

    def _create_schema(self, connection: sqlite3.Connection) -> None:
        script = f"BEGIN; {self._schema} PRAGMA user_version = {self._version}; COMMIT;"
        connection.executescript(script)


def _connect(target: str, uri: bool = False) -> sqlite3.Connection:
    connection = sqlite3.connect(target, _BUSY_SECONDS, isolation_level=None, uri=uri)
    try:
        connection.execute("PRAGMA synchronous = NORMAL")
        connection.execute("PRAGMA secure_delete = ON")
        connection.execute(f"PRAGMA cache_size = -{CACHE_KIB}")
    except sqlite3.Error:
        connection.close()  # or Windows could not delete the damaged file
        raise
    return connection


def _remove(database: Path) -> None:
    for suffix in ("-wal", "-shm", "-journal", ""):
        Path(f"{database}{suffix}").unlink(missing_ok=True)
