"""File plumbing: private directories, bounded reads, atomic writes and locks."""

import codecs
import errno
import os
import stat
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar

import locket
import platformdirs
import webencodings

T = TypeVar("T")

TEMPORARY_SUFFIX = ".daimon-ls-tmp"
_APP = "daimon-ls"
_NO_FOLLOW = getattr(os, "O_NOFOLLOW", 0)  # not on Windows
_READ_FLAGS = os.O_RDONLY | getattr(os, "O_NONBLOCK", 0) | getattr(os, "O_BINARY", 0)
_HELD_SECONDS = 1 if sys.platform == "win32" else 0


def cache_dir() -> Path:
    return platformdirs.user_cache_path(_APP, appauthor=False)


def state_dir() -> Path:
    return platformdirs.user_state_path(_APP, appauthor=False)


def private_dir(path: Path) -> Path:
    """Create the directory and its missing parents, each for the user alone."""
    if not path.is_dir():
        if path.parent != path:
            private_dir(path.parent)
        path.mkdir(mode=0o700, exist_ok=True)
    return path


def retry_while_locked(act: Callable[[], T], times: int = 1) -> T:
    """Call the function, and on Windows retry briefly while another program holds the file."""
    deadline = time.monotonic() + _HELD_SECONDS * times
    while True:
        try:
            return act()
        except PermissionError:
            if time.monotonic() >= deadline:
                raise
            time.sleep(0.02)


def move_directory(source: Path, target: Path) -> None:
    """Move a directory whole or not at all. `shutil.move` would copy after any failure."""
    try:
        retry_while_locked(lambda: source.rename(target), times=5)
    except PermissionError as error:
        cause = f"{error.strerror}; close any program that has a file or folder open in it"
        raise OSError(error.errno, cause, str(source)) from error
    except OSError as error:
        if error.errno != errno.EXDEV:
            raise
        import shutil

        shutil.move(source, target)


def open_unlinked(path: Path | str) -> int:
    """Open a file for reading and return its descriptor. Raise OSError for a symbolic link."""
    try:
        if _NO_FOLLOW or not os.path.islink(path):
            return os.open(path, _READ_FLAGS | _NO_FOLLOW)
    except OSError:
        if not os.path.islink(path):
            raise
    raise OSError(errno.ELOOP, "is a symbolic link, which is never followed", str(path))


def read_bounded(path: Path | str, limit: int, *, follow: bool = False) -> bytes:
    """Read at most `limit` + 1 bytes of a regular file, so that a longer one can be told."""
    descriptor = retry_while_locked(
        lambda: os.open(path, _READ_FLAGS) if follow else open_unlinked(path)
    )
    try:
        status = os.fstat(descriptor)
        if not stat.S_ISREG(status.st_mode):
            raise OSError(errno.EINVAL, "is not a regular file", str(path))
        with open(descriptor, "rb", closefd=False) as file:
            return file.read(min(status.st_size, limit) + 1)
    finally:
        os.close(descriptor)


def signature(status: os.stat_result) -> tuple[int, int, int, int]:
    """Return a value that differs after any write to the file, or any replacement of it."""
    return status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino


def as_text(data: bytes, errors: str = "replace") -> str:
    """Decode UTF-8, or the UTF-16 that PowerShell writes. `errors` handles other bytes."""
    text: str = webencodings.decode(data, "utf-8", errors)[0]
    return text


def source_text(data: bytes) -> str:
    """Decode source code, with Windows-1252 for bytes that are not UTF-8. Pins hash the result.

    A binary file, which callers know by its NUL, is spared that: it would take a second a megabyte.
    """
    text = as_text(data)
    has_other_bytes = "\ufffd" in text and "\0" not in text
    return as_text(data, "daimon-ls-cp1252") if has_other_bytes else text


def _as_windows_1252(error: Any) -> tuple[str, int]:
    return error.object[error.start : error.end].decode("cp1252", "replace"), error.end


codecs.register_error("daimon-ls-cp1252", _as_windows_1252)


def edit_text(path: Path, edit: Callable[[str], str]) -> None:
    """Change a file that a person keeps, in its own encoding. Untouched lines keep their bytes."""
    write_atomic(path, edited(path.read_bytes() if path.exists() else b"", edit))


def edited(data: bytes, edit: Callable[[str], str]) -> bytes:
    """Return the bytes with their text changed, in the same encoding."""
    keep = "surrogateescape"
    text, encoding = webencodings.decode(data, "utf-8", keep)
    mark = data.removesuffix(webencodings.encode(text, encoding, keep))
    result: bytes = mark + webencodings.encode(edit(text), encoding, keep)
    return result


def write_atomic(
    path: Path, data: bytes, *, scratch: Path | None = None, new: bool = False, durable: bool = True
) -> None:
    """Write the file whole or not at all. `scratch` holds the temporary file.

    With `new`, a file that is there already raises FileExistsError.
    Without `durable` nothing waits for the disk, so a power cut can lose the file.
    """
    from tempfile import mkstemp  # slow to import, and most commands only read

    private_dir(path.parent)
    try:
        descriptor, temporary = mkstemp(TEMPORARY_SUFFIX, ".", private_dir(scratch or path.parent))
        try:
            with open(descriptor, "wb") as file:
                file.write(data)
                file.flush()
                if durable:
                    os.fsync(descriptor)
            _put_in_place(temporary, path, new)
        finally:
            with suppress(OSError):
                os.unlink(temporary)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from error
    if durable:
        _sync_directory(path.parent)


def _put_in_place(temporary: str, path: Path, new: bool) -> None:
    if new:
        try:
            os.link(temporary, path)
            return
        except OSError:  # it is there, or this file system has no hard links
            if os.path.lexists(path):
                raise
    retry_while_locked(lambda: os.replace(temporary, path))


def _sync_directory(directory: Path) -> None:
    with suppress(OSError):  # Windows and some file systems cannot
        descriptor = os.open(directory, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def write_if_changed(path: Path, data: bytes, *, durable: bool = True) -> None:
    with suppress(OSError):
        if path.read_bytes() == data:
            return
    write_atomic(path, data, durable=durable)


@contextmanager
def locked(path: Path, timeout: float = -1) -> Iterator[None]:
    """Hold an OS lock, which dies with its process. Raises TimeoutError; not reentrant."""
    private_dir(path.parent)
    os.close(os.open(path, os.O_WRONLY | os.O_CREAT | _NO_FOLLOW, 0o600))  # private, and no link
    lock = locket.lock_file(str(path), timeout=None if timeout < 0 else timeout, retry_period=0.01)
    try:
        lock.acquire()
    except locket.LockError:
        raise TimeoutError(errno.ETIMEDOUT, "is locked by another process", str(path)) from None
    try:
        yield
    finally:
        lock.release()
