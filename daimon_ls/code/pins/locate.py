"""Finds a pin again: in its own file, then wherever the index has seen its lines."""

from collections.abc import Callable
from typing import TypeVar

from daimon_ls.code.code_index import CodeIndex
from daimon_ls.code.pins import comments, format
from daimon_ls.code.pins.format import Pin
from daimon_ls.code.pins.hashed_file import hashed_file_of
from daimon_ls.code.pins.match import PinMatch, match_elsewhere, match_in_own_file
from daimon_ls.code.text import project_files
from daimon_ls.code.text.hashes import exact_hash
from daimon_ls.code.text.locations import Spot

T = TypeVar("T")

_FILES_TRIED = 4  # moved code is in the files that share most of its lines, or nowhere
_TOO_COMMON = 30  # files that hold one line
_MEMO_SIZE = 20_000


def locate_pin(code: CodeIndex, pin: object) -> Spot | None:
    """Return where a pin is now, or None if it is malformed or of an unknown version."""
    if not isinstance(pin, dict):
        return None
    if spot := code.cached_spot(pin):
        return spot
    known = format.from_json(pin)
    if known is None:
        return None
    revision = code.sources.revision(known.path)
    hashes = str(pin.get("exact")), str(pin.get("code"))
    if found := _match_in(code, known, known.path, hashes):
        spot = _spot(known.path, found)
        if isinstance(revision, str) and revision == code.sources.revision(known.path):
            code.pin_spots.keep(pin, revision, spot)
        return spot
    likely = _cached(code, known, code.catalog.state().texts, lambda: files_like(code, known))
    paths = {*likely, *filter(project_files.is_own, code.sources.buffers())} - {known.path}
    matches = [(found, path) for path in paths if (found := _match_in(code, known, path, hashes))]
    matches.sort(reverse=True)
    if not matches or (len(matches) > 1 and matches[0][0].score == matches[1][0].score):
        return Spot(known.path, None, None, "lost")
    return _spot(matches[0][1], matches[0][0])


def files_like(code: CodeIndex, pin: Pin) -> list[str]:
    """Return the other files that hold most of the pin's lines. A pinned line counts double."""
    marks = [mark for mark in pin.marks if mark.is_substantial]
    lines = [mark.hash for mark in marks] + [mark.hash for mark in marks if pin.holds(mark)]
    counts = code.catalog.files_with_lines(lines, _TOO_COMMON)
    del counts[pin.path]
    return sorted(counts, key=lambda path: (-counts[path], path))[:_FILES_TRIED]


def _spot(path: str, found: PinMatch) -> Spot:
    return Spot(path, found.start, found.end, "none" if found.exact else "changed")


def _match_in(code: CodeIndex, pin: Pin, path: str, hashes: tuple[str, str]) -> PinMatch | None:
    """Find the pin in one file. `hashes` are its `exact` and its `code`, which see indentation."""

    def search() -> PinMatch | None:
        source = code.sources.get(path)
        match = match_in_own_file if path == pin.path else match_elsewhere
        if not (source and (found := match(pin, hashed_file_of(source)))):
            return None
        lines, (exact, bare) = (found.start, found.end), hashes
        if found.exact and ":" in bare and exact_hash(source.text, *lines) != exact:
            return found._replace(exact=not comments.is_nested_otherwise(source, *lines, bare))
        return found

    return _cached(code, (pin, path, hashes), code.sources.revision(path), search)


def _cached(code: CodeIndex, key: object, revision: object, work: Callable[[], T]) -> T:
    """Return the result of `work`, which is cached until the revision changes."""
    entry: tuple[object, T] | None = code.memo.get(key)
    if entry is None or entry[0] != revision:
        if len(code.memo) >= _MEMO_SIZE:
            code.memo.clear()
        entry = code.memo[key] = revision, work()
    return entry[1]
