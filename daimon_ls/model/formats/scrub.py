"""Makes copies of a checkpoint with something taken out. The original is never changed."""

from collections.abc import Callable, Collection, Iterator
from typing import Any

from daimon_ls.model.formats import checkpoint, work
from daimon_ls.model.formats.checkpoint import LISTS, TOPIC, WORKING, as_item, id_of, items
from daimon_ls.model.keys import value_key
from daimon_ls.model.notes import Json, pins_in
from daimon_ls.model.redaction import redact, redact_json

IDENTITY_FIELDS = ("text", "quote", "scene")
# These say what a file is. A note that happens to equal one of them must not break the file.
_STRUCTURE = frozenset(
    {"session_id", "format_version", "created", "author", "project_slug", "team_project"}
    | {"id", "trust", "type", "first_seen", "carried_from", "code_ref", "recorded_by"}
    | {"source", "origin_session", "origin_author", "repository", "granted_by"}
    | {"head_commit", "path_hash", "name_hashes", "whose", "versions"}
)


def keys_of(text: str) -> set[str]:
    """Return the value keys of a text as it is stored and as we would redact it."""
    redacted = redact(text)
    return {value_key(text)} if redacted is text else {value_key(text), value_key(redacted)}


def redacted_keeping_paths(item: Json) -> Json:
    """Redact an item, except for the paths of its pins and scope, which can look like tokens."""
    redacted: Json = redact_json(item)
    for field, name in (("code_ref", "path"), ("anchored_to", "file")):
        for stored, cleared in zip(
            pins_in(item.get(field)), pins_in(redacted.get(field)), strict=True
        ):
            if isinstance(stored.get(name), str):
                cleared[name] = stored[name]
    restore_scope_paths(item, redacted)
    return redacted


def restore_scope_paths(item: Json, redacted: Json) -> None:
    """Put the names of a scope's files back into the redacted item. Its triggers stay redacted."""
    if isinstance(scope := item.get("applies_to"), dict):
        redacted["applies_to"] |= {key: scope[key] for key in ("paths", "literal") if key in scope}


def identity_keys(item: Json) -> set[str]:
    """Return the value keys for which a ledger withholds the whole note."""
    texts = filter(None, (checkpoint.text_field(item, name) for name in IDENTITY_FIELDS))
    return {key for text in texts for key in keys_of(text)}


def without_items(document: Json, unwanted: Callable[[str, Json], bool]) -> Json:
    def stays(kind: str, entry: Any) -> bool:
        item = as_item(entry)
        return item is None or not unwanted(kind, item)

    copy = {name: dict(v) if isinstance(v, dict) else v for name, v in document.items()}
    for kind, (section, key) in LISTS.items():
        if stored := (copy.get(section) or {}).get(key):
            copy[section][key] = [entry for entry in stored if stays(kind, entry)]
    topic = (copy.get(WORKING) or {}).get(TOPIC)
    if not stays("topic", topic):
        # The topic's importance is what keeps daimon from pruning the checkpoint.
        pinned = isinstance(topic, dict) and topic.get("importance")
        blank = {"text": "", "trust": "inferred"}
        copy[WORKING][TOPIC] = {**blank, "importance": pinned} if pinned else blank
    return copy


def without_fields(value: Any, keys: Collection[str]) -> Any:
    """Remove every string that has one of the keys, and every link that pointed at one."""

    def is_unwanted(member: Any) -> bool:
        if isinstance(member, dict):
            return is_unwanted(member.get("target"))
        return isinstance(member, str) and bool(member) and any(k in keys for k in keys_of(member))

    def stays(name: str, member: Any) -> bool:
        # A key that is one word may be part of the format, so it never counts as the value.
        by_name = not name.isidentifier() and is_unwanted(name)
        return name in _STRUCTURE or not (
            by_name or (isinstance(member, str) and is_unwanted(member))
        )

    if isinstance(value, list):
        return [without_fields(element, keys) for element in value if not is_unwanted(element)]
    if isinstance(value, dict):
        return {
            name: member if name in _STRUCTURE else without_fields(member, keys)
            for name, member in value.items()
            if stays(name, member)
        }
    return value


def prose(value: Any, name: str = "") -> Iterator[tuple[str, str]]:
    """Yield the field name and the text of every string that a person may have written."""
    if isinstance(value, str) and value.strip():
        yield name, value
    elif isinstance(value, list):
        for element in value:
            yield from prose(element, name)
    elif isinstance(value, dict):
        for key, member in value.items():
            if key not in _STRUCTURE:
                yield from prose(member, key)


def _states_a_note(document: Json) -> bool:
    return any("carried_from" not in item for _, item in items(document))


def without_values(document: Json, keys: Collection[str], ids: Collection[str] = ()) -> Json:
    """Return the checkpoint without those values, and without the notes that have those ids."""
    if not keys and not ids:
        return document

    def forgotten(kind: str, item: Json) -> bool:
        return id_of(kind, item) in ids or any(key in keys for key in identity_keys(item))

    scrubbed: Json = without_fields(without_items(document, forgotten), keys)
    if work.KEY in scrubbed and _states_a_note(document) and not _states_a_note(scrubbed):
        del scrubbed[work.KEY]  # it would still say what the forgotten note was about
    return scrubbed


def publishable(document: Json, published: Collection[str]) -> Json:
    """Return the copy for a sidecar, which carries only values that the sidecar already holds."""

    def private(_: str, item: Json) -> bool:
        return "carried_from" in item and value_key(item["text"]) not in published

    return without_items(document, private)
