"""A SQLite cache that several processes share, and that anyone may delete or damage."""

import contextlib
import os
import sqlite3
import time
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from daimon_ls.files import private_dir

T = TypeVar("T")

_BUSY = (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED, sqlite3.SQLITE_PROTOCOL)
_DAMAGED = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR)
_WAIT_SECONDS = 10.0


class Database:
    """Opens on first use. The caller serialises its threads."""

    def __init__(self, file: Path, schema: str) -> None:
        self._file = file
        self._schema = schema
        self._connection: sqlite3.Connection | None = None
        self._inode: int | None = None
        self._in_memory = False

    def run(self, work: Callable[[sqlite3.Connection], T]) -> T:
        """Runs `work`, again on a new database if this one is damaged or cannot be written."""
        deadline = time.monotonic() + _WAIT_SECONDS
        rebuilt = False
        while True:
            try:
                self._connection = self._connection or self._open()
                with self._connection:
                    return work(self._connection)
            except (sqlite3.DatabaseError, OSError) as error:
                if self._in_memory:
                    raise
                code = getattr(error, "sqlite_errorcode", sqlite3.SQLITE_CANTOPEN) & 0xFF
                if code in _BUSY and time.monotonic() < deadline:
                    time.sleep(0.02)  # switching to WAL does not honour the busy timeout
                    continue
                self.close()
                if code in _DAMAGED and not rebuilt:
                    rebuilt = True
                    self._delete()
                else:
                    self._in_memory = True

    def follow_replacement(self) -> None:
        """Lets go of a file that was deleted or rebuilt, so that we share the new one."""
        if self._connection and not self._in_memory and self._inode != self._current_inode():
            self.close()

    def close(self) -> None:
        if self._connection:
            self._connection.close()
        self._connection = None

    def _current_inode(self) -> int | None:
        try:
            return os.stat(self._file).st_ino
        except OSError:
            return None

    def _delete(self) -> None:
        for suffix in ("-wal", "-shm", ""):
            with contextlib.suppress(OSError):
                os.unlink(f"{self._file}{suffix}")

    def _open(self) -> sqlite3.Connection:
        if not self._in_memory:
            private_dir(self._file.parent)
            # Only if new: closing a descriptor drops every lock this process has on the file.
            with contextlib.suppress(FileExistsError):
                self._file.touch(0o600, exist_ok=False)
            self._inode = self._current_inode()
        name = ":memory:" if self._in_memory else self._file
        connection = sqlite3.connect(name, timeout=1, check_same_thread=False)
        try:
            connection.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;")
            if not connection.execute("PRAGMA user_version").fetchone()[0]:
                connection.executescript(
                    f"BEGIN IMMEDIATE; {self._schema} PRAGMA user_version = 1; COMMIT;"
                )
        except sqlite3.Error:
            connection.close()
            raise
        return connection
