"""Files of one JSON object per line."""

import json
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Literal, NamedTuple

from daimon_ls.model import limits
from daimon_ls.model.errors import BadInput, Problem
from daimon_ls.model.notes import Json
from daimon_ls.system import files

_TOO_LARGE = limits.too_large(limits.LEDGER_BYTES)
_UNUSABLE = "row ignored: its key, kind, state or order is missing or not understood"
_FAULTS = {"torn": "this line is cut short", "garbage": "this line is not a JSON object"}
_REPORTED_LINES = 20
_DECODER = json.JSONDecoder()  # `json.loads` would look for blanks, which a line no longer has
_BYTE_ORDER_MARKS = "\ufeff\udcff\udcfe"
_NUL_BLOCK = "\0" * 4  # more than any encoding puts between two characters


class Line(NamedTuple):
    number: int
    text: str
    row: Json | None

    @property
    def fault(self) -> Literal["torn", "garbage"]:
        return "torn" if self.text.startswith("{") else "garbage"


class Ledger(NamedTuple):
    rows: list[Json]
    problems: list[Problem]
    garbage: bool = False  # worse than a torn line: part of the file cannot be accounted for
    ignored: tuple[Problem, ...] = ()  # sound rows that say nothing we know


def _parse_row(text: str) -> Json | None:
    if not text.startswith("{"):
        return None
    try:
        row, end = _DECODER.raw_decode(text)
    except (ValueError, RecursionError):
        return None
    return row if end == len(text) else None


def lines(data: bytes) -> Iterable[Line]:
    """Yield the lines that are not blank. Each keeps its bytes, so that a rewrite changes none."""
    for number, line in enumerate(data.decode(errors="surrogateescape").split("\n"), 1):
        # A crash can leave a block of NULs, which is a bad line, and spoils no row beside it.
        for piece in line.split(_NUL_BLOCK):
            # A union merge can leave a byte order mark in the middle of a file.
            if text := piece.replace("\0", "").strip().lstrip(_BYTE_ORDER_MARKS):
                yield Line(number, text, _parse_row(text))
        if _NUL_BLOCK in line:
            yield Line(number, _NUL_BLOCK, None)


def load(path: Path) -> bytes:
    """Return the file's bytes, up to one past the size limit. A missing file is empty."""
    try:
        return files.read_bounded(path, limits.LEDGER_BYTES)
    except FileNotFoundError:
        return b""


def read(
    path: Path, *, versioned: bool = False, usable: Callable[[Json], object] | None = None
) -> Ledger:
    try:
        data = load(path)
    except OSError as error:
        return Ledger([], [Problem(str(path), str(error.strerror))], garbage=True)
    if not data:
        return Ledger([], [])
    rows, problems, garbage = [], [], len(data) > limits.LEDGER_BYTES
    if garbage:
        problems.append(Problem(str(path), _TOO_LARGE))
        data = data[: data.rfind(b"\n") + 1]
    ignored: list[Problem] = []
    for line in lines(data):
        if (row := line.row) is not None and not (versioned and row.get("version", 1) != 1):
            if not usable or usable(row):
                rows.append(row)
            elif len(ignored) < _REPORTED_LINES:
                ignored.append(Problem(str(path), _UNUSABLE, line.number))
            continue
        garbage = garbage or line.row is not None or line.fault == "garbage"
        if len(problems) < _REPORTED_LINES:
            cause = (
                _FAULTS[line.fault]
                if line.row is None
                else "unknown row version; upgrade daimon-ls"
            )
            problems.append(Problem(str(path), cause, line.number))
    return Ledger(rows, problems, garbage, tuple(ignored))


def write(path: Path, texts: Iterable[str], *, scratch: Path | None = None) -> None:
    data = "".join(f"{text}\n" for text in texts).encode(errors="surrogateescape")
    files.write_atomic(path, data, scratch=scratch)


def append(path: Path, rows: Iterable[Json], *, scratch: Path | None = None) -> None:
    """Add rows by replacing the whole file, so that a kill cuts no line. Hold its lock."""
    data = load(path).removeprefix("\ufeff".encode())  # daimon misreads it
    if data and not data.endswith(b"\n"):
        data += b"\n"
    data += "".join(f"{json.dumps(row)}\n" for row in rows).encode()
    if len(data) > limits.LEDGER_BYTES:
        raise BadInput(f"{path} would be {_TOO_LARGE}")
    files.write_atomic(path, data, scratch=scratch)
