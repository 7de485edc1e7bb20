"""Makes a pin from a range of lines."""

from typing import Any

from daimon_ls.code.code_index import CodeIndex
from daimon_ls.code.pins import format
from daimon_ls.code.pins.align import Alignment, candidates, weight
from daimon_ls.code.pins.format import Mark, Pin
from daimon_ls.code.pins.hashed_file import HashedFile, hashed_file_of, symbol_hash
from daimon_ls.code.pins.locate import files_like
from daimon_ls.code.text.hashes import exact_hash
from daimon_ls.code.text.lines import MAX_BYTES
from daimon_ls.code.text.locations import check_range, relative_path
from daimon_ls.model.errors import BadInput

_CONTEXT = 3
_LANDMARK_REACH = 60
_EDGE = 4  # a long range keeps this many lines at each end,
_SAMPLES = 16  # and this many from its middle
_SCOPES = 6


def make_pin(code: CodeIndex, path: str, start: int, end: int) -> dict[str, Any]:
    """The `code_ref` for these lines. A range of blank lines stands for the code that follows.

    It learns of look-alikes in other files from the index, as of its last refresh.
    """
    check_range(start, end)
    path = relative_path(code.root, path)
    page = _page(code, path)
    if end > page.line_count:
        raise BadInput(f"{path!r} ends at line {page.line_count}, so it has no line {end}")
    first, last = page.span(start, end)
    if first > last:
        first = last = min(first, page.last)
        start = end = page.numbers[first]
    pin = _describe(page, path, start, end)
    copies = page.copies(pin)
    rivals = [(page, found) for found in candidates(pin, page) if not found.overlaps(first, last)]
    abroad = _look_alikes_elsewhere(code, pin)
    fields = format.to_json(
        pin._replace(
            nth=copies.index(first),
            copies=len(copies),
            rival=max((found.score for _, found in rivals), default=0),
            elsewhere=max((found.score for _, found in abroad), default=0),
            others=" ".join(_scopes(rivals + abroad, page.scope(first, last))),
        )
    )
    return fields | {"exact": exact_hash(code.text(path) or "", start, end)}


def _page(code: CodeIndex, path: str) -> HashedFile:
    source = code.sources.get(path)
    if source is None:
        if (code.root / path).is_file():
            cause = f"it is binary, unreadable or over {MAX_BYTES // 2**20} MiB"
            raise BadInput(f"{path!r} cannot be pinned: {cause}")
        raise BadInput(f"there is no file {path!r:.200} in the project")
    page = hashed_file_of(source)
    if page.last < 1:
        raise BadInput(f"{path!r} is empty, so there is nothing to pin")
    return page


def _describe(page: HashedFile, path: str, start: int, end: int) -> Pin:
    first, last = page.span(start, end)
    top, bottom = page.numbers[first], page.numbers[last]
    around = page.enclosing(first, last)
    is_whole = around is not None and top <= around.line and bottom == around.end
    flat, flat_size = page.flat(first, last)
    pin = Pin(
        path=path,
        start=start,
        end=end,
        size=last - first + 1,
        above=top - start,
        below=end - bottom,
        body=page.body_hash(first, last - first + 1),
        symbol=symbol_hash(around),
        whole=int(is_whole and len(page.definitions_called(symbol_hash(around))) == 1),
        nth=0,
        copies=1,
        rival=0,
        elsewhere=0,
        others="",
        flat=flat,
        flat_size=flat_size,
        marks=(),
    )
    before = _context(page, range(first - 1, -1, -1), first)
    after = _context(page, range(last + 1, page.last + 2), first)
    body = _sample(pin, [page.mark(position, first) for position in range(first, last + 1)])
    return pin._replace(marks=(*reversed(before), *body, *after))


def _context(page: HashedFile, outwards: range, origin: int) -> list[Mark]:
    """The nearest lines and, if none is distinctive, the next that is: it tells twins apart."""
    near = [page.mark(position, origin) for position in outwards[:_CONTEXT]]
    if any(mark.line_class == "U" for mark in near):
        return near
    further = (page.mark(position, origin) for position in outwards[_CONTEXT:_LANDMARK_REACH])
    landmark = next((mark for mark in further if mark.line_class == "U"), None)
    return [*near, landmark] if landmark else near


def _sample(pin: Pin, marks: list[Mark]) -> list[Mark]:
    middle = marks[_EDGE:-_EDGE]
    if len(middle) <= _SAMPLES:
        return marks
    bounds = [len(middle) * n // _SAMPLES for n in range(_SAMPLES + 1)]
    stretches = (middle[bounds[n] : bounds[n + 1]] for n in range(_SAMPLES))
    best = (max(stretch, key=lambda mark: weight(pin, mark)) for stretch in stretches)
    return [*marks[:_EDGE], *best, *marks[-_EDGE:]]


def _look_alikes_elsewhere(code: CodeIndex, pin: Pin) -> list[tuple[HashedFile, Alignment]]:
    pages = map(hashed_file_of, filter(None, map(code.sources.get, files_like(code, pin))))
    return [(page, found) for page in pages for found in candidates(pin, page)]


def _scopes(look_alikes: list[tuple[HashedFile, Alignment]], own: str) -> list[str]:
    """Where the closest look-alikes are. They would inherit the context of a deleted original."""
    ranked = sorted(look_alikes, key=lambda pair: -pair[1].score)
    scopes = (page.scope(found.first, found.last) for page, found in ranked if found.share >= 0.5)
    return [scope for scope in dict.fromkeys(scopes) if scope != own][:_SCOPES]
