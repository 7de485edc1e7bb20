"""Reading source text, and splitting it into lines as an editor does."""

import codecs
import os
import stat
import time
from pathlib import Path

MAX_BYTES = 2 * 1024 * 1024
UNSETTLED = ""

_OPEN_FLAGS = os.O_RDONLY | getattr(os, "O_NONBLOCK", 0) | getattr(os, "O_BINARY", 0)
_SECOND = 1_000_000_000


def unify_newlines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def split_lines(text: str) -> list[str]:
    """Lines without their endings. As in LSP, a final newline is followed by an empty line."""
    return unify_newlines(text).split("\n")


def to_bytes(text: str) -> bytes:
    """UTF-8 that cannot fail: an editor's buffer may hold lone surrogates."""
    return text.encode("utf-8", "replace")


def is_inside(path: str) -> bool:
    """Whether this is spelled as a project-relative POSIX path that stays in the project."""
    if "\0" in path or (os.name == "nt" and ("\\" in path or ":" in path)):
        return False
    return all(part not in ("", ".", "..") and part.lower() != ".git" for part in path.split("/"))


def stamp(file: str) -> str | None:
    """A value that differs after any write, or None when there is no regular file.

    It is UNSETTLED while the file is so new that another write could get the same time.
    """
    try:
        status = os.stat(file)
    except (OSError, ValueError):
        return None
    if not stat.S_ISREG(status.st_mode):
        return None
    tick = _SECOND // 50 if status.st_mtime_ns % _SECOND else 2 * _SECOND
    if abs(time.time_ns() - status.st_mtime_ns) < tick:
        return UNSETTLED
    return f"{status.st_mtime_ns} {status.st_ctime_ns} {status.st_size} {status.st_ino}"


def read_text(root: Path, path: str) -> str | None:
    """The text of a file under the resolved `root`; None if binary, huge, missing or outside."""
    if not is_inside(path):
        return None
    try:
        real = Path(os.path.realpath(root / path))
        if not is_inside(real.relative_to(root).as_posix()):
            return None
        # Non-blocking, so that a named pipe cannot hang us.
        with open(real, "rb", opener=lambda name, _: os.open(name, _OPEN_FLAGS)) as file:
            status = os.fstat(file.fileno())
            if not stat.S_ISREG(status.st_mode) or status.st_size > MAX_BYTES:
                return None
            return _decode(file.read())
    except (OSError, ValueError):
        return None


def _decode(data: bytes) -> str | None:
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        text = data.decode("utf-16", "replace")
    else:
        try:
            text = data.decode("utf-8-sig")
        except UnicodeDecodeError:
            text = data.decode("cp1252", "replace")
    return None if "\0" in text else text
