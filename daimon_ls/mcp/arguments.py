"""Normalises the tool arguments that hosts send, and makes schemas that every host accepts."""

import re
from collections.abc import Iterator
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from daimon_ls.model.errors import BadInput
from daimon_ls.model.notes import Json

# Names that a model uses by mistake for our arguments. Any other key may be the host's own.
_MISTAKEN_NAMES = {
    **dict.fromkeys(("reason", "reasons", "why", "rationale", "justification"), "because"),
    **dict.fromkeys(("path", "file", "file_path", "location", "pin"), "at"),
    **dict.fromkeys(("type", "category"), "kind"),
    "for": "projects",
}
_PLACES = ("path", "at")


def plain_schema(schema: Json) -> Json:
    """Give each argument one type, because Gemini's hosts reject `anyOf` with null."""

    def plain(argument: Json) -> Json:
        [kind] = [one for one in argument.get("anyOf", [{}]) if one.get("type") != "null"]
        return {k: v for k, v in {**kind, **argument}.items() if k != "anyOf" and v is not None}

    properties = schema.get("properties", {})
    return {**schema, "properties": {name: plain(one) for name, one in properties.items()}}


def tidy(tool: str, schema: Json, sent: Json) -> tuple[Json, list[str]]:
    """Return the arguments to call with, and the names of non-empty ones that were ignored.

    Raise BadInput for an unknown argument that seems to be meant as one of the tool's own.
    """
    known: Json = schema["properties"]
    given = {
        name: _coerced(value, known[name])
        for name, value in _without_nulls(sent).items()
        if name in known and (value not in ("", "null") or name in schema.get("required", ()))
    }
    unknown = sorted(name for name in sent.keys() - known.keys() if sent[name])
    missing = [name for name in known if name not in given]
    for name in unknown:
        if _MISTAKEN_NAMES.get(name) in missing or get_close_matches(name, missing, cutoff=0.8):
            raise BadInput(f"unknown argument {name!r:.60}; {tool} takes {', '.join(known)}")
    for name, value in given.items():
        if isinstance(value, str) and _holds_rest_of_call(name, value, missing):
            advice = "call again, with each argument by itself; put markup that you mean in `…`"
            raise BadInput(f"{name} holds the markup of the rest of this call; {advice}")
    return given, [name for name in unknown if sent[name] is not True]


def _holds_rest_of_call(name: str, value: str, missing: list[str]) -> bool:
    """Tell whether the text closes its own argument, and goes on with another or ends the call."""
    prose, others = re.sub(r"`[^`]*`", "", value), "|".join(missing)
    closing = rf"</(?:{name}|(?:\w+:)?parameter)>\s*"
    following = rf"""<(?:\w+:)?parameter name=["']?\w|<(?:{others})>|</(?:\w+:)?invoke>"""
    found = re.search(rf"{closing}(?:{following})", prose)
    opening = rf"<(?:{name}|(?:\w+:)?parameter)[ >]"
    return bool(found and not re.search(opening, prose[: found.start()]))


def _without_nulls(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _without_nulls(one) for key, one in value.items() if one is not None}
    return list(map(_without_nulls, value)) if isinstance(value, list) else value


def _coerced(value: object, schema: Json) -> object:
    """Normalise a choice, or wrap a lone string in a list. The SDK itself decodes JSON text."""
    if isinstance(value, str) and "enum" in schema:
        return value.strip().lower()
    if (
        isinstance(value, str)
        and schema.get("type") == "array"
        and not re.match(r'\[\s*["\]]', value)
    ):
        return [value]
    return value


def absolute_paths(value: object) -> Iterator[Path]:
    """Yield the absolute paths in a call's arguments, at any depth. Any `:LINES` suffix stays."""
    if isinstance(value, list):
        for one in value:
            yield from absolute_paths(one)
    elif isinstance(value, dict):
        for key, one in value.items():
            for place in (one if isinstance(one, list) else [one]) if key in _PLACES else ():
                if isinstance(place, str) and Path(place).is_absolute():
                    yield Path(place)
            yield from absolute_paths(one)
