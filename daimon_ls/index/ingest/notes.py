"""Decides what the index may store of an item: its redacted text, and nothing forgotten."""

import json
from collections.abc import Collection, Iterator
from typing import NamedTuple

from daimon_ls.code.text.patterns import longest_piece
from daimon_ls.index.schema import BY_AGENT, REDACTED, VERBATIM
from daimon_ls.model.events import FIELDS
from daimon_ls.model.formats import applies_to
from daimon_ls.model.formats.checkpoint import is_microseconds, text_field
from daimon_ls.model.formats.replies import WITH_ID, shown_text
from daimon_ls.model.formats.scrub import redacted_keeping_paths
from daimon_ls.model.keys import value_key
from daimon_ls.model.notes import ROLES, Json
from daimon_ls.model.redaction import redact
from daimon_ls.model.times import parse_time

PIN_FIELDS = {"pin": "code_ref", "anchor": "anchored_to", "scope": "applies_to"}
_IMPORTANCE = {spelling: n for n in range(1, 11) for spelling in (f"{n}", f"{n}.0")}
_PIN_BYTES = 200_000
_NAME_CHARS = 200
_LINK_TYPES = ("supersedes", "edits", "to", "replaces_again", *ROLES)


class NoteContent(NamedTuple):
    """A note's stored fields. A forgotten one keeps its keys, so no older revision replaces it."""

    keys: str  # of text, quote and scene, separated by blanks; the shown text's key is first
    side_keys: str | None = None  # of because and stated_by
    flags: int = 0
    importance: int | None = None
    text: str | None = None
    because: str | None = None
    quote: str | None = None
    stated_by: str | None = None
    role: str | None = None  # of an answer or a reply
    about: str | None = None  # the id of its note
    versions: str | None = None  # of an edit's fields, as JSON


def _clean(raw: object, keys: list[str]) -> str | None:
    """Return the redacted text, and add the keys of its shown and stored forms to `keys`."""
    if not isinstance(raw, str) or not raw or raw.isspace():
        return None
    shown = redact(raw)
    keys.append(value_key(shown))
    if shown is not raw:
        keys.append(value_key(raw))
    return shown


def _side_field(raw: object, side_keys: list[str], forgotten: Collection[str]) -> str | None:
    known = len(side_keys)
    shown = _clean(raw, side_keys)
    return None if shown is None or any(key in forgotten for key in side_keys[known:]) else shown


def content_of(item: Json, forgotten: frozenset[str]) -> NoteContent:
    keys: list[str] = []
    text = _clean(item["text"], keys)
    redacted = len(keys) > 1
    quote = _clean(item.get("quote"), keys)
    if "scene" in item:
        _clean(item["scene"], keys)
    if not forgotten.isdisjoint(keys):
        return NoteContent(" ".join(keys))
    side_keys: list[str] = []
    because = stated_by = role = about = None
    if "because" in item or "stated_by" in item:
        because = _side_field(item.get("because"), side_keys, forgotten)
        stated_by = _side_field(item.get("stated_by"), side_keys, forgotten)
    if "links" in item:
        role, about = next((x[:2] for x in links_of(item) if x[0] in WITH_ID), (None, None))
        text = shown_text(text, role, about) if text and role and about else text
    flags = REDACTED if redacted else 0
    if quote is not None and item.get("trust") == "verbatim":
        flags |= VERBATIM
    if item.get("recorded_by") == "agent":
        flags |= BY_AGENT
    importance = _IMPORTANCE.get(str(item.get("importance")))
    sides = " ".join(side_keys) or None
    shown = text, because, quote, stated_by
    versions = _versions(item["versions"]) if "versions" in item else None
    return NoteContent(" ".join(keys), sides, flags, importance, *shown, role, about, versions)


def _versions(stored: object) -> str | None:
    if not isinstance(stored, dict):
        return None
    lists = {f: stored.get(f) for f in FIELDS if f in stored or f != applies_to.KEY}
    if all(isinstance(v, list) and all(map(is_microseconds, v)) for v in lists.values()):
        return json.dumps(lists)
    return None


def _looks_like_id(target: str) -> bool:
    letter, dash, digits = target.partition("-")
    is_hex = not digits.replace("-", "").strip("0123456789abcdef")
    return len(letter) == 1 and bool(dash) and 0 < len(digits) <= 48 and is_hex


def links_of(item: Json) -> list[tuple[str, str, str, float]]:
    """Return each link's type, its target, whose that is, and the moment that it comes after.

    A target is an id, or the key of a text, which is never stored.
    """
    links = item.get("links")
    found = []
    for link in [links] if isinstance(links, dict) else links if isinstance(links, list) else ():
        target = text_field(link, "target") if isinstance(link, dict) else None
        if target and link.get("type") in _LINK_TYPES:
            named = target if _looks_like_id(target) else value_key(redact(target))
            whose = redact(text_field(link, "whose") or "")[:_NAME_CHARS]
            found.append((link["type"], named, whose, parse_time(link.get("after")) or 0.0))
    return found


def pins_of(item: Json) -> dict[str, str]:
    """Return the item's pin, anchor and scope, as JSON."""
    places = redacted_keeping_paths({field: item.get(field) for field in PIN_FIELDS.values()})
    found = {via: places[field] for via, field in PIN_FIELDS.items()}
    if found["scope"] is not None:
        found["scope"] = applies_to.as_stored(applies_to.read(found["scope"]))
    bodies = {via: json.dumps(v) for via, v in found.items() if isinstance(v, dict)}
    return {via: body for via, body in bodies.items() if len(body) <= _PIN_BYTES}


def without_forgotten_triggers(body: str, forgotten: frozenset[str]) -> str:
    scope = json.loads(body)
    if scope.get("when"):
        scope["when"] = [one for one in scope["when"] if value_key(one) not in forgotten]
    return json.dumps(scope)


def scope_keys(body: str) -> Iterator[tuple[str, str, str]]:
    """Yield the kind, the key and the detail of each row by which a scope is found.

    A pattern's detail is a piece of every path that it matches, and a trigger's is its value key.
    """
    if scope := applies_to.read(json.loads(body)):
        for entry in scope.paths:
            if not scope.is_pattern(entry):
                yield "path", entry, ""
            elif not entry.startswith("!"):
                start = scope.fixed_part(entry)
                yield "path", start, longest_piece(entry.lstrip("/").removeprefix(start))
        yield from (("when", trigger, value_key(trigger)) for trigger in scope.when)
        if scope.projects:
            yield "for", scope.projects, ""


def searchable(text: str | None, because: str | None, quote: str | None) -> str:
    return f"{text or ''} {because or ''} {quote or ''}"
