"""Decodes a checkpoint file leniently, encodes one, and walks its items."""

import json
from collections.abc import Iterator
from typing import Any, NamedTuple

from daimon_ls.model import limits
from daimon_ls.model.errors import BadInput
from daimon_ls.model.keys import item_id, value_key
from daimon_ls.model.notes import Json
from daimon_ls.model.redaction import redact
from daimon_ls.model.times import iso_time, parse_time

FORMAT_VERSION = "D-019"
WORKING, EPISTEMIC, TOPIC = "working_context", "epistemic_snapshot", "active_topic"
FOLLOWS = "follows"  # the dates of the checkpoints that were newest when this one was written
CARRY_DEFERRED = "carry_deferred"  # written while a damaged ledger hid every note
WRITTEN = "written_us"  # the true date of a sidecar's copy that `moved_back` has changed
_USUAL_ID_CHARS, _ID_CHARS = 14, 64


class Slot(NamedTuple):
    section: str
    key: str


LISTS = {
    "question": Slot(WORKING, "open_questions"),
    "decision": Slot(WORKING, "recent_decisions"),
    "belief": Slot(EPISTEMIC, "strong_beliefs"),
    "uncertainty": Slot(EPISTEMIC, "uncertainties"),
    "contradiction": Slot(EPISTEMIC, "contradictions_flagged"),
}


def decode(data: bytes) -> Json:
    """Return a checkpoint whose sections and lists are sound, or raise BadInput with the cause."""
    if len(data) > limits.CHECKPOINT_BYTES:
        raise BadInput(limits.too_large(limits.CHECKPOINT_BYTES))
    try:
        document = json.loads(data, strict=False)
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise BadInput(f"not UTF-8 (line {line}); save it as UTF-8") from None
    except json.JSONDecodeError as error:
        raise BadInput(f"not valid JSON (line {error.lineno}): {error.msg}") from None
    except RecursionError:
        raise BadInput(_TOO_DEEP) from None
    except ValueError:
        raise BadInput("holds a number that is too long") from None
    if _may_break_limits(data):
        check_limits(document)
    check_shape(document)
    return document  # type: ignore[no-any-return]


def decode_or_none(data: bytes) -> Json | None:
    try:
        return decode(data)
    except BadInput:
        return None


def encode(document: Json) -> bytes:
    """Return the file's bytes, indented like daimon's unless that would pass the size limit."""
    return _indented(document) or _compact(document)


def _compact(document: Json) -> bytes:
    return (json.dumps(document, ensure_ascii=False, separators=(",", ":")) + "\n").encode()


def _indented(document: Json) -> bytes | None:
    """Return indented JSON, or None at the size limit. Indenting can multiply the size by 100."""
    data = bytearray()
    for piece in json.JSONEncoder(indent=2, ensure_ascii=False).iterencode(document):
        data += piece.encode()
        if len(data) >= limits.CHECKPOINT_BYTES:
            return None
    return bytes(data + b"\n")


def fits(document: Json, room: int = 0) -> bool:
    """Tell whether the stored checkpoint is within the limit, with `room` bytes to spare."""
    data = _indented(document)
    return data is not None and len(data) + room <= limits.CHECKPOINT_BYTES


_TOO_DEEP = f"nested deeper than the limit of {limits.CHECKPOINT_DEPTH} levels"


def _may_break_limits(data: bytes) -> bool:
    """Tell whether `check_limits` is needed. Most files are small and hold no surrogate."""
    return (
        len(data) > limits.FIELD_CHARS
        or data.count(b"{") + data.count(b"[") > limits.CHECKPOINT_DEPTH
        or b"\xed" in data
        or (b"\\" in data and b"\\ud" in data.lower())
        or b"\0" in data  # UTF-16, in which the tests above see nothing
    )


def check_limits(value: Any, field: str = "", depth: int = 1) -> None:
    if isinstance(value, str):
        if len(value) > limits.FIELD_CHARS:
            raise BadInput(f"{field} is longer than the limit of {limits.FIELD_CHARS:,} characters")
        try:
            value.encode()
        except UnicodeEncodeError:
            raise BadInput(f"{field} holds a lone surrogate, which is not text") from None
    elif isinstance(value, dict | list):
        if depth > limits.CHECKPOINT_DEPTH:
            raise BadInput(_TOO_DEEP)
        if isinstance(value, list):
            for index, element in enumerate(value):
                check_limits(element, f"{field}[{index}]", depth + 1)
            return
        for key, member in value.items():
            check_limits(key, f"a key in {field or 'the checkpoint'}")
            # An odd key may be a secret or a note, so the message does not repeat it.
            name = key if key.isidentifier() and key.islower() and len(key) < 24 else "…"
            check_limits(member, f"{field}.{name}" if field else name, depth + 1)


def check_shape(document: Any) -> None:
    if not isinstance(document, dict):
        raise BadInput("not a JSON object")
    if WORKING not in document and EPISTEMIC not in document:
        raise BadInput(f"{WORKING} is missing")
    for section, key in LISTS.values():
        if not isinstance(document.get(section), dict | None):
            raise BadInput(f"{section} must be an object")
        entries = (document.get(section) or {}).get(key)
        if not isinstance(entries, list | None):
            raise BadInput(f"{section}.{key} must be a list")
        for index, entry in enumerate(entries or ()):
            if not isinstance(entry.get("text") if isinstance(entry, dict) else entry, str | None):
                raise BadInput(f"{section}.{key}[{index}].text must be a string")


def entries(document: Json, kind: str) -> list[Any]:
    """Return the entries of one kind as they are stored: objects, bare strings or nulls."""
    if kind == "topic":
        return [(document.get(WORKING) or {}).get(TOPIC)]
    section, key = LISTS[kind]
    return (document.get(section) or {}).get(key) or []


def as_item(entry: Any) -> Json | None:
    """Return an entry as an object, or None if it has no text."""
    item = {"text": entry} if isinstance(entry, str) else entry
    text = item.get("text") if isinstance(item, dict) else None
    return item if isinstance(text, str) and text and not text.isspace() else None


def items(document: Json) -> Iterator[tuple[str, Json]]:
    """Yield the kind and the item of every note."""
    for kind in ("topic", *LISTS):
        for entry in entries(document, kind):
            if item := as_item(entry):
                yield kind, item


def id_of(kind: str, item: Json) -> str:
    """Return the stored id, or one derived from the text for topics and bare strings."""
    stored = item.get("id")
    if isinstance(stored, str) and 0 < len(stored) <= _ID_CHARS and stored.isprintable():
        return stored if len(stored) <= _USUAL_ID_CHARS else redact(stored)
    return new_id(kind, item["text"])


def new_id(kind: str, text: str, taken: set[str] | frozenset[str] = frozenset()) -> str:
    return item_id(kind if kind == "topic" else LISTS[kind].key, text, taken)


def value_keys(document: Json) -> set[str]:
    return {value_key(item["text"]) for _, item in items(document)}


def created_at(document: Json) -> float | None:
    """Return the checkpoint's date. `created_us` orders the writes within one second."""
    created = parse_time(document.get("created"))
    micros, written = document.get("created_us"), document.get(WRITTEN)
    if created and type(written) is int and written // 1_000_000 == int(created) + 1:
        created, micros = created + 1, written % 1_000_000
    if created and isinstance(micros, int) and 0 <= micros < 1_000_000:
        return int(created) + micros / 1e6
    return created


def moved_back(document: Json) -> Json:
    """Return our checkpoint with a date at the end of the second before, and its true one beside.

    daimon then takes a later checkpoint of the same second for the newest. Earlier versions read
    the new date too, so it keeps the order of the checkpoints that were moved.
    """
    written = in_microseconds(created_at(document) or 0)
    second, micros = divmod(written, 1_000_000)
    dates = {"created": iso_time(second - 1), "created_us": 999_000 + micros // 1_000}
    return document | dates | {WRITTEN: written}


def true_created(document: Json) -> object:
    """Return `created` as it was written, which a new note's `first_seen` repeats."""
    return iso_time(created_at(document) or 0) if WRITTEN in document else document.get("created")


def in_microseconds(order: float) -> int:
    """Return a date as `follows` stores it to name a checkpoint, since no merge changes it."""
    return round(order * 1e6)


def follows(document: Json) -> list[int]:
    moments = document.get(FOLLOWS)
    return list(filter(is_microseconds, moments)) if isinstance(moments, list) else []


def is_microseconds(value: object) -> bool:
    return type(value) is int and 0 < value < 2**62


def same_moment(created: float) -> tuple[float, float]:
    """Return the date with and without its fraction, since daimon's checkpoints have none."""
    return created, float(int(created))


def text_field(holder: Json, name: str) -> str | None:
    value = holder.get(name)
    return value if isinstance(value, str) and value.strip() else None
