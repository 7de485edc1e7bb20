"""Works out a note's present text, reason, pin and scope from its stored copies, for `fold.py`.

Each of the four has a version, which is the moment when it was set, in microseconds. The greatest
version wins, field by field, so edits of different fields on two machines both hold.
"""

from collections.abc import Sequence
from typing import NamedTuple

from daimon_ls.model.events import FIELDS, Edited, Field, Stated
from daimon_ls.model.formats.checkpoint import in_microseconds
from daimon_ls.model.formats.ledger_folds import UNDOES
from daimon_ls.model.notes import Conflict, Json


class _Value(NamedTuple):
    version: int
    copy: Stated


class Revision(NamedTuple):
    """The note as it now reads."""

    copy: Stated  # the newest copy of the present text
    ids: tuple[str, ...]  # of every text that it has had, newest first
    because: str | None
    pin: Json | None
    anchor: Json | None
    conflicts: tuple[Conflict, ...]
    applies_to: Json | None


def present(copies: Sequence[Stated], edits: Sequence[Edited]) -> Revision:
    """Return the text, reason, pin and scope after those edits, and any conflicts among them.

    Each field is chosen by itself. There must be at least one copy.
    """
    if len(copies) == 1 and not edits:  # as for most notes
        [only] = copies
        pin, anchor = only.pin and only.pin.value, only.anchor and only.anchor.value
        return Revision(only, (only.item_id,), only.because, pin, anchor, (), _scope_of(only))
    ids, counted = _ids(copies, edits), _that_count(copies)
    newest = max(counted, key=lambda copy: (-ids.index(copy.item_id), *_age(copy)))
    values = {field: _values(field, newest, counted, edits) for field in FIELDS}
    reasons, pins = values["because"], values["code_ref"]
    anchors = [copy.anchor for copy in copies if copy.anchor and copy.item_id == newest.item_id]
    return Revision(
        newest,
        ids,
        reasons[0].copy.because if reasons else None,
        _pin_of(pins[0].copy) if pins else None,
        max(anchors, key=lambda one: (one.held, str(one.value))).value if anchors else None,
        tuple(filter(None, (_conflict(field, values[field]) for field in FIELDS))),
        _scope_of(values["applies_to"][0].copy) if values["applies_to"] else None,
    )


def versions_after_edit(
    copies: Sequence[Stated], edits: Sequence[Edited], changed: Sequence[Field], now: float
) -> dict[Field, list[int]]:
    """Return the `versions` of a new edit, which overrides all that is known of those fields."""
    newest, versions = present(copies, edits).copy, {}
    for field in FIELDS:
        values = _values(field, newest, _that_count(copies), edits)
        if field in changed:
            known = {version for value in values for version in _known_to(value, field)}
            versions[field] = [*sorted(known), max(in_microseconds(now), max(known, default=0) + 1)]
        else:
            versions[field] = _known_to(values[0], field) if values else []
    return versions


def before_last_edit(statements: Sequence[tuple[Json, bool]]) -> Json | None:
    """Return the note's item as it was before its last edit that has not been undone.

    Each statement of the note, oldest first, is given with whether it was an edit.
    """
    kept: list[Json] = []
    for item, is_edit in statements:
        if is_edit and item.get(UNDOES):
            kept[-2:] = [item]
        elif is_edit or not kept:
            kept.append(item)
        elif item.get("id") == kept[-1].get("id"):
            kept[-1] = kept[-1] | item
    return kept[-2] if len(kept) > 1 else None


def _that_count(copies: Sequence[Stated]) -> list[Stated]:
    """Return the copies that say what the note is. Only a person changes what a person typed."""

    def is_persons(copy: Stated) -> bool:
        return copy.typed and not copy.by_agent

    typed = {copy.item_id for copy in copies if is_persons(copy)}
    return [copy for copy in copies if is_persons(copy) or copy.item_id not in typed]


def _age(copy: Stated) -> tuple[object, ...]:
    """Return a sort key for copies of one text. A local one wins a tie, since it is whole."""
    return copy.stated, copy.held, copy.source


def _ids(copies: Sequence[Stated], edits: Sequence[Edited]) -> tuple[str, ...]:
    """Return every id, the present one first. That one must still be stored."""
    versions = {edit.old_id: (False, 0) for edit in edits}
    for copy in copies:
        version = True, _version("text", copy, edits)
        versions[copy.item_id] = max(version, versions.get(copy.item_id, version))
    return tuple(sorted(versions, key=lambda item_id: (versions[item_id], item_id), reverse=True))


def _version(field: Field, copy: Stated, edits: Sequence[Edited]) -> int:
    if copy.versions is not None and field in copy.versions:
        return max(copy.versions[field], default=0)
    if field == "applies_to":  # daimon and earlier versions drop it without meaning to
        return in_microseconds(copy.applies_to.stated) if copy.applies_to else 0
    # An edit by an earlier version does not say what it changed, so it sets every field.
    own = [edit for edit in edits if (edit.new_id, edit.source) == (copy.item_id, copy.source[1])]
    if field == "text":
        return in_microseconds(
            max((edit.at for edit in own if edit.old_id != edit.new_id), default=0)
        )
    edited = max((edit.at for edit in own), default=0)
    if field == "because":
        return in_microseconds(max(edited, copy.stated if copy.because else 0))
    return in_microseconds(max(edited, copy.pin.stated)) if copy.pin else 0


def _values(
    field: Field, newest: Stated, copies: Sequence[Stated], edits: Sequence[Edited]
) -> list[_Value]:
    """Return the copies that count for that field, with the winner first."""
    values = [
        _Value(_version(field, copy, edits), copy)
        for copy in copies
        if copy.visibility == "shown"
        if copy.item_id == newest.item_id
        or copy.versions is not None
        or field in ("text", "applies_to")
    ]

    def rank(value: _Value) -> tuple[object, ...]:
        has_value = _value_of(value.copy, field) is not None
        if field == "applies_to":
            return value.version, value.copy.applies_to is not None, *_age(value.copy)
        return value.version, value.copy.item_id == newest.item_id, has_value, *_age(value.copy)

    return sorted(values, key=lambda value: (*rank(value), value.copy.item_id), reverse=True)


def _pin_of(copy: Stated) -> Json | None:
    """Return the copy's pin. A restatement keeps an earlier one, but an edit has just its own."""
    if copy.pin is None or (copy.versions is not None and copy.pin.stated < copy.stated):
        return None
    return copy.pin.value


def _scope_of(copy: Stated) -> Json | None:
    return (copy.applies_to.value or None) if copy.applies_to else None


def _value_of(copy: Stated, field: Field) -> object:
    if field == "applies_to":
        return _scope_of(copy)
    return _pin_of(copy) if field == "code_ref" else getattr(copy, field)


def _known_to(value: _Value, field: Field) -> list[int]:
    if value.copy.versions is not None:
        return value.copy.versions.get(field, [])
    return [value.version] if value.version else []


def _conflict(field: Field, values: list[_Value]) -> Conflict | None:
    """Return the edit that lost to one which did not know of it, if there is such an edit."""
    edited = [value for value in values if value.copy.versions is not None and value.version]
    if not edited or edited[0] is not values[0]:
        return None
    winner, *others = edited
    for other in others:
        is_unknown = other.version not in _known_to(winner, field)
        if is_unknown and _value_of(other.copy, field) != _value_of(winner.copy, field):
            pin = _pin_of(other.copy) or {}
            place = f"{pin.get('path')}:{pin.get('start')}-{pin.get('end')}" if pin else None
            lost = place if field == "code_ref" else getattr(other.copy, field)
            if field == "applies_to":
                scope = _scope_of(other.copy) or {}
                named = *scope.get("paths", ()), *scope.get("when", ()), scope.get("projects")
                lost = ", ".join(filter(None, named)) or None
            return Conflict(field, lost, winner.version / 1e6)
    return None
