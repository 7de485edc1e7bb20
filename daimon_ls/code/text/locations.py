"""Places in a project: as users write them, and as we report them."""

import os
import re
from pathlib import Path
from typing import Literal, NamedTuple

from daimon_ls.code.text.lines import is_inside
from daimon_ls.model.errors import BadInput

Drift = Literal["none", "changed", "lost"]

_AT = re.compile(r"([^\0]+):([0-9]{1,9})(?:-([0-9]{1,9}))?")


class Spot(NamedTuple):
    """Where a pin or an anchor is now. If it is lost, it keeps its old path and has no lines."""

    path: str
    start: int | None
    end: int | None
    drift: Drift


def parse_at(spec: str) -> tuple[str, int, int]:
    """Return the path, first line and last line of `PATH:START-END` or `PATH:LINE`."""
    match = _AT.fullmatch(spec.strip()) if isinstance(spec, str) else None
    if match is None:
        raise BadInput(f"{spec!r:.200} is not a place: write PATH:START-END or PATH:LINE")
    start, end = int(match[2]), int(match[3] or match[2])
    check_range(start, end)
    return match[1], start, end


def check_range(start: int, end: int) -> None:
    if start < 1:
        raise BadInput(f"there is no line {start}: lines count from 1")
    if end < start:
        raise BadInput(f"the range {start}-{end} ends before it starts")


def relative_path(root: Path, path: str | Path, cwd: Path | None = None) -> str:
    """Return a path relative to the project. It is tried against `cwd` and then `root`."""
    try:
        top = Path(os.path.realpath(root))
        tried = [Path(os.path.realpath(base / path)) for base in (cwd, top) if base]
    except (OSError, ValueError) as error:
        raise BadInput(f"{str(path)!r:.200} is not a usable path") from error
    inside = [real for real in tried if real.is_relative_to(top)]
    existing = [real for real in inside if os.path.exists(real)]
    if inside and (existing or not os.path.exists(tried[0])):
        relative = (existing or inside)[0].relative_to(top).as_posix()
        if is_inside(relative):
            return relative
        raise BadInput(f"{str(path)!r:.200} is not one of the project's files")
    raise BadInput(f"{str(path)!r:.200} is outside the project at {top}")
