"""A pin and its JSON form, `code_ref`, which docs/reference/placement.md describes."""

import functools
import re
from typing import Any, NamedTuple

from daimon_ls.code.text.lines import is_inside

VERSION = 1
MAX_MARKS = 64

# A line's class: whether it is unique in its file, and whether it is substantial.
CLASSES = {(True, True): "U", (False, True): "S", (True, False): "u", (False, False): "s"}

_MARK = re.compile(r"(-?[0-9]{1,7})([USus])([0-9a-f]{6})")
_HASH = re.compile(r"[0-9a-f]{0,16}")
_MAX_NUMBER = 10_000_000
_MAX_TEXT = 4096


class HashedLine(NamedTuple):
    """The hash of one line in or near a pinned range. A pin stores these as its `marks`."""

    offset: int  # in non-blank lines from the first pinned one; outside 0..size-1 it is context
    line_class: str
    hash: int

    @property
    def is_substantial(self) -> bool:
        return self.line_class.isupper()


class Pin(NamedTuple):
    path: str
    start: int
    end: int
    size: int  # non-blank lines
    above: int  # blank lines that begin the range
    below: int  # and that end it
    body: str  # hash of all the pinned lines
    symbol: str  # hash of the enclosing definition's qualified name, or empty
    whole: int  # 1 when the range is that whole definition
    nth: int  # which of the file's identical copies this is, from 0
    copies: int
    rival: int  # score of the best look-alike in the file
    elsewhere: int  # and in other files
    others: str  # hashes of the scopes that those look-alikes are in
    flat: str  # hash of the pinned code without its layout, unless the file has that twice
    flat_size: int
    marks: tuple[HashedLine, ...]

    def holds(self, mark: HashedLine) -> bool:
        """Tell whether the line is inside the pinned range, and not context."""
        return 0 <= mark.offset < self.size


_TEXTS = ("path", "body", "symbol", "others", "flat", "marks")


def to_json(pin: Pin) -> dict[str, Any]:
    marks = " ".join(f"{offset}{line_class}{line:06x}" for offset, line_class, line in pin.marks)
    fields = {**pin._asdict(), "marks": marks}
    return {"v": VERSION, **{name: value for name, value in fields.items() if value}}


def from_json(value: object) -> Pin | None:
    """Return the pin, or None if it is malformed or of another version. Ignore unknown keys."""
    if not isinstance(value, dict) or type(value.get("v")) is not int or value["v"] != VERSION:
        return None
    fields = []
    for name in Pin._fields:
        default = "" if name in _TEXTS else 0
        field = value.get(name, default)
        if type(field) is not type(default) or (isinstance(field, str) and len(field) > _MAX_TEXT):
            return None
        fields.append(field)
    return _checked(*fields)


@functools.lru_cache(maxsize=2048)
def _checked(*fields: Any) -> Pin | None:
    """Build a pin from its fields, or return None if they are inconsistent."""
    written = [_MARK.fullmatch(mark) for mark in fields[-1].split(" ")]
    marks = tuple(HashedLine(int(mark[1]), mark[2], int(mark[3], 16)) for mark in written if mark)
    pin = Pin._make((*fields[:-1], marks))
    offsets = [mark.offset for mark in marks]
    is_sound = (
        len(marks) == len(written) <= MAX_MARKS
        and offsets == sorted(set(offsets))
        and {0, pin.size - 1} <= set(offsets)
        and all(0 <= field <= _MAX_NUMBER for field in fields if isinstance(field, int))
        and 1 <= pin.start <= pin.end
        and pin.size >= 1
        and pin.nth < pin.copies
        and _HASH.fullmatch(pin.body)
        and _HASH.fullmatch(pin.symbol)
        and is_inside(pin.path)
    )
    return pin if is_sound else None
