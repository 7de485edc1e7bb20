"""Open documents: their paths, their lines, and columns in the client's encoding."""

import os
import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from lsprotocol import types
from pygls.uris import to_fs_path

_CODECS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}


def spelled_path(uri: str) -> Path | None:
    """Return the path as the editor spells it, or None if the URI is not a local file."""
    try:
        path = to_fs_path(re.sub(r"^file://localhost/", "file:///", uri))
    except ValueError:
        return None
    return Path(path) if path and "\0" not in path else None


def real_path(uri: str) -> Path | None:
    """Return the path with its links resolved, or None if the URI is not a local file."""
    path = spelled_path(uri)
    return path and Path(os.path.realpath(path))


@dataclass(frozen=True)
class Document:
    text: str

    @cached_property
    def lines(self) -> list[str]:
        """Split the text at LSP's three line endings. `str.splitlines` knows several more."""
        return self.text.replace("\r\n", "\n").replace("\r", "\n").split("\n")

    def line(self, number: int) -> str:
        """Return the line with that zero-based number, or an empty one past the end."""
        return self.lines[number] if 0 <= number < len(self.lines) else ""


def to_units(line: str, column: int, encoding: str) -> int:
    """Convert a column in code points to the client's encoding."""
    codec, size = _CODECS[encoding]
    return len(line[:column].encode(codec, "replace")) // size


def to_column(line: str, units: int, encoding: str) -> int:
    """Convert the client's column to code points, rounding down inside a character."""
    codec, size = _CODECS[encoding]
    return len(line.encode(codec, "replace")[: units * size].decode(codec, "ignore"))


def span(line: int, start: int = 0, end: int = 0) -> types.Range:
    return types.Range(
        start=types.Position(line=line, character=start),
        end=types.Position(line=line, character=end),
    )
