"""Reading source text, and splitting it into lines as an editor does."""

import os
import re
import stat
import time
from pathlib import Path

from daimon_ls.system import files

MAX_BYTES = 2 * 1024 * 1024
UNSETTLED = ""

_FORBIDDEN_PARTS = frozenset({"", ".", "..", ".git"})
_SECOND = 1_000_000_000
_IDENT = re.compile(r"\$Id: [0-9a-f]{40,64} \$")


def unify_newlines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def split_lines(text: str) -> list[str]:
    """Return lines without endings. As in LSP, a final newline is followed by an empty line."""
    return unify_newlines(text).split("\n")


def comparable(text: str) -> str:
    """Return the text without what differs between checkouts: line endings, a BOM, git's `$Id$`."""
    return _IDENT.sub("$Id$", unify_newlines(text).removeprefix("\ufeff"))


def to_bytes(text: str) -> bytes:
    """Encode as UTF-8 without failing on the lone surrogates that an editor's buffer may hold."""
    return text.encode("utf-8", "replace")


def is_inside(path: str) -> bool:
    """Tell whether this is a relative POSIX path that stays in the project and out of `.git`."""
    if "\0" in path or (os.name == "nt" and ("\\" in path or ":" in path)):
        return False
    return _FORBIDDEN_PARTS.isdisjoint(path.lower().split("/"))


def file_signature(file: str) -> str | None:
    """Return a value that differs after any write, or None if there is no regular file.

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
    return "{} {} {} {}".format(*files.signature(status))


def read_text(root: Path, path: str) -> str | None:
    """Return a file's text, or None if it is binary, huge, missing or outside resolved `root`."""
    if not is_inside(path):
        return None
    try:
        real = Path(os.path.realpath(root / path))
        if not is_inside(real.relative_to(root).as_posix()):
            return None
        data = files.read_bounded(real, MAX_BYTES)
    except (OSError, ValueError):
        return None
    text = files.source_text(data)
    return None if len(data) > MAX_BYTES or "\0" in text else text
