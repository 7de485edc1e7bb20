"""Makes a pin from a range of lines."""

from typing import Any

from daimon_ls.code.code_index import CodeIndex
from daimon_ls.code.pins import format
from daimon_ls.code.pins.align import Alignment, candidates, weight
from daimon_ls.code.pins.comments import NO_CODE, code_hash, code_lines
from daimon_ls.code.pins.format import HashedLine, Pin
from daimon_ls.code.pins.hashed_file import HashedFile, hashed_file_of, symbol_hash
from daimon_ls.code.pins.locate import files_like
from daimon_ls.code.text.hashes import exact_hash
from daimon_ls.code.text.lines import MAX_BYTES
from daimon_ls.code.text.locations import check_range, relative_path
from daimon_ls.model.errors import BadInput

_CONTEXT = 3
_UNIQUE_LINE_REACH = 60
_EDGE = 4  # a long range keeps this many lines at each end,
_SAMPLES = 16  # and this many from its middle
_SCOPES = 6


def make_pin(code: CodeIndex, path: str, start: int, end: int) -> dict[str, Any]:
    """Return the `code_ref` for these lines. Blank lines alone stand for the code that follows.

    Similar code in other files is found through the index, as of its last refresh.
    """
    check_range(start, end)
    path = relative_path(code.root, path)
    file = _file_to_pin(code, path)
    if end > file.line_count:
        raise BadInput(f"{path!r} ends at line {file.line_count}, so it has no line {end}")
    first, last = file.span(start, end)
    if first > last:
        first = last = min(first, file.last)
        start = end = file.numbers[first]
    pin = _describe(file, path, start, end)
    copies = file.copies(pin)
    rivals = [(file, found) for found in candidates(pin, file) if not found.overlaps(first, last)]
    in_other_files = _look_alikes_elsewhere(code, pin)
    fields = format.to_json(
        pin._replace(
            nth=copies.index(first),
            copies=len(copies),
            rival=max((found.score for _, found in rivals), default=0),
            elsewhere=max((found.score for _, found in in_other_files), default=0),
            others=" ".join(_scopes(rivals + in_other_files, file.scope(first, last))),
        )
    )
    source = code.sources.get(path)
    bare = code_hash(code_lines(source, start, end)) if source else ""
    return fields | {
        "exact": exact_hash(code.text(path) or "", start, end),
        "code": bare or NO_CODE,
    }


def _file_to_pin(code: CodeIndex, path: str) -> HashedFile:
    """Return the file to pin, or raise BadInput with the reason why it cannot be pinned."""
    source = code.sources.get(path)
    if source is None:
        if (code.root / path).is_file():
            cause = f"it is binary, unreadable or over {MAX_BYTES // 2**20} MiB"
            raise BadInput(f"{path!r} cannot be pinned: {cause}")
        raise BadInput(f"there is no file {path!r:.200} in the project")
    file = hashed_file_of(source)
    if file.last < 1:
        raise BadInput(f"{path!r} is empty, so there is nothing to pin")
    return file


def _describe(file: HashedFile, path: str, start: int, end: int) -> Pin:
    """Return a pin for the lines, without the fields that describe similar code."""
    first, last = file.span(start, end)
    top, bottom = file.numbers[first], file.numbers[last]
    around = file.enclosing(first, last)
    is_whole = around is not None and top <= around.line and bottom == around.end
    flat, flat_size = file.flat(first, last)
    pin = Pin(
        path=path,
        start=start,
        end=end,
        size=last - first + 1,
        above=top - start,
        below=end - bottom,
        body=file.body_hash(first, last - first + 1),
        symbol=symbol_hash(around),
        whole=int(is_whole and len(file.definitions_called(symbol_hash(around))) == 1),
        nth=0,
        copies=1,
        rival=0,
        elsewhere=0,
        others="",
        flat=flat,
        flat_size=flat_size,
        marks=(),
    )
    before = _context(file, range(first - 1, -1, -1), first)
    after = _context(file, range(last + 1, file.last + 2), first)
    body = _sample(pin, [file.mark(position, first) for position in range(first, last + 1)])
    return pin._replace(marks=(*reversed(before), *body, *after))


def _context(file: HashedFile, outwards: range, origin: int) -> list[HashedLine]:
    """Return the nearest lines, plus a unique one if they have none, to tell copies apart."""
    near = [file.mark(position, origin) for position in outwards[:_CONTEXT]]
    if any(mark.line_class == "U" for mark in near):
        return near
    further = (file.mark(position, origin) for position in outwards[_CONTEXT:_UNIQUE_LINE_REACH])
    unique = next((mark for mark in further if mark.line_class == "U"), None)
    return [*near, unique] if unique else near


def _sample(pin: Pin, marks: list[HashedLine]) -> list[HashedLine]:
    """Return the lines at both ends of a long range, and distinctive ones from its middle."""
    middle = marks[_EDGE:-_EDGE]
    if len(middle) <= _SAMPLES:
        return marks
    bounds = [len(middle) * n // _SAMPLES for n in range(_SAMPLES + 1)]
    stretches = (middle[bounds[n] : bounds[n + 1]] for n in range(_SAMPLES))
    best = (max(stretch, key=lambda mark: weight(pin, mark)) for stretch in stretches)
    return [*marks[:_EDGE], *best, *marks[-_EDGE:]]


def _look_alikes_elsewhere(code: CodeIndex, pin: Pin) -> list[tuple[HashedFile, Alignment]]:
    files = map(hashed_file_of, filter(None, map(code.sources.get, files_like(code, pin))))
    return [(file, found) for file in files for found in candidates(pin, file)]


def _scopes(look_alikes: list[tuple[HashedFile, Alignment]], own: str) -> list[str]:
    """Return the scopes of the most similar code, so that it is never mistaken for the original."""
    ranked = sorted(look_alikes, key=lambda pair: -pair[1].score)
    scopes = (file.scope(found.first, found.last) for file, found in ranked if found.share >= 0.5)
    return [scope for scope in dict.fromkeys(scopes) if scope != own][:_SCOPES]
