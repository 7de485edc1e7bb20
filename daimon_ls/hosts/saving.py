"""Changes several of a user's files, so that either all of them change or none does."""

import errno
import os
import stat
import sys
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path

from daimon_ls.system import files

# Why a file that can be written cannot be replaced: it is a mount, or its folder is read-only.
_CANNOT_REPLACE = (errno.EBUSY, errno.EXDEV, errno.EACCES, errno.EPERM, errno.EROFS)


def read(path: Path) -> bytes | None:
    """Return a file's bytes, or None if it is missing. Raise OSError for a folder or a device."""
    try:
        return files.read_bounded(path, sys.maxsize, follow=True)
    except FileNotFoundError:
        return None


class FileTransaction(ExitStack):
    """A context manager that restores every file saved through it if its block raises."""

    def on_failure(self, undo: Callable[[], object]) -> None:
        def finish(kind: type[BaseException] | None, *_: object) -> None:
            if kind:
                undo()

        self.push(finish)

    def protect(self, path: Path) -> None:
        """Arrange for the file to be put back as it is now."""
        target = Path(os.path.realpath(path))
        before, missing = read(target), [one for one in target.parents if not one.exists()]

        def restore() -> None:
            if before is None:
                remove(target, missing)
            elif read(target) != before:
                _write(target, before)

        self.on_failure(restore)

    def save(self, path: Path, data: bytes) -> None:
        self.protect(path)
        _write(Path(os.path.realpath(path)), data)  # dotfile managers make it a link


def remove(path: Path, folders: list[Path]) -> None:
    """Remove the file if it can be removed, and then those of the folders that are empty."""
    with suppress(OSError):
        path.unlink()
    for folder in folders:
        with suppress(OSError):
            folder.rmdir()


def _write(path: Path, data: bytes) -> None:
    """Replace the file in one step where that keeps its owner and its links."""
    if not path.exists():
        files.write_atomic(path, data)
        return
    status = path.stat()
    if not status.st_mode & 0o222 or not os.access(path, os.W_OK):
        raise PermissionError(errno.EACCES, "is read-only", str(path))
    if status.st_nlink == 1 and _is_own(status):
        try:
            files.write_atomic(path, data)
        except OSError as error:
            if error.errno not in _CANNOT_REPLACE:
                raise
        else:
            path.chmod(stat.S_IMODE(status.st_mode))
            return
    _overwrite(path, data)


def _is_own(status: os.stat_result) -> bool:
    if sys.platform == "win32":
        return True
    return (status.st_uid, status.st_gid) == (os.geteuid(), os.getegid())


def _overwrite(path: Path, data: bytes) -> None:
    """Write over the old bytes before cutting any, so that a full disk still has room for them."""
    try:
        with path.open("r+b") as file:
            file.write(data)
            file.truncate()
            file.flush()
            os.fsync(file.fileno())
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from error
