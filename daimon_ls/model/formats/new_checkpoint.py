"""Checks the user's new checkpoint strictly, and gives its items ids and origins."""

import math
from typing import Any

from daimon_ls.model import limits
from daimon_ls.model.errors import BadInput
from daimon_ls.model.formats import applies_to, checkpoint
from daimon_ls.model.formats.checkpoint import EPISTEMIC, LISTS, TOPIC, WORKING
from daimon_ls.model.keys import EMPTY_KEY, full_text_key, value_key
from daimon_ls.model.notes import Json
from daimon_ls.model.path_names import checkpoint_file_name, is_pointer

# daimon prunes old checkpoints, but never one that holds an item this important.
NEVER_PRUNED = 9
ORIGIN_FIELDS = ("id", "first_seen", "origin_session", "origin_author")
_ADDITIONS = ("because", "quote", "links", "code_ref", "applies_to")
_SESSION_BYTES = 200
TOO_LARGE = f"the checkpoint, as stored, is {limits.too_large(limits.CHECKPOINT_BYTES)}"

Statement = tuple[str, str, str]  # its kind, the key of its text, and the question that it answers


def empty() -> Json:
    document: Json = {WORKING: {TOPIC: {"text": "", "trust": "inferred"}}, EPISTEMIC: {}}
    for section, key in LISTS.values():
        document[section][key] = []
    return document


def holding(notes: list[tuple[str, Json]]) -> Json:
    """Return a checkpoint with just these items, each given with its kind."""
    document = empty()
    for kind, item in notes:
        if kind == "topic":
            document[WORKING][TOPIC] = item
        else:
            document[LISTS[kind].section][LISTS[kind].key].append(item)
    return document


def validate(document: Any) -> None:
    """Raise BadInput, naming the field, unless the checkpoint may be stored."""
    checkpoint.check_limits(document)
    checkpoint.check_shape(document)
    if not checkpoint.fits(document):
        raise BadInput(TOO_LARGE)
    _check_numbers(document)
    _check_session(document.get("session_id"))
    for section in (WORKING, EPISTEMIC):
        if document.get(section) is None:
            raise BadInput(f"{section} is missing")
    _check_item(document[WORKING].get(TOPIC), f"{WORKING}.{TOPIC}", may_be_empty=True)
    for kind, (section, key) in LISTS.items():
        if section == WORKING and document[section].get(key) is None:
            raise BadInput(f"{section}.{key} is missing")
        for index, entry in enumerate(checkpoint.entries(document, kind)):
            if kind == "contradiction" and isinstance(entry, str):
                entry = {"text": entry, "trust": "inferred"}
            _check_item(entry, f"{section}.{key}[{index}]")


def _check_numbers(value: Any) -> None:
    if isinstance(value, float) and not math.isfinite(value):
        raise BadInput("the checkpoint holds NaN or Infinity, which are not JSON")
    if isinstance(value, dict | list):
        for member in value.values() if isinstance(value, dict) else value:
            _check_numbers(member)


def _check_session(session: Any) -> None:
    if session is None:
        return
    if not isinstance(session, str) or not session.strip():
        raise BadInput("session_id must be a string that is not empty")
    if len(session.encode()) > _SESSION_BYTES:
        raise BadInput(f"session_id is longer than the limit of {_SESSION_BYTES} bytes")
    if is_pointer(checkpoint_file_name(session)):
        raise BadInput("session_id cannot be `latest` or `prev-N`: those name the pointers")


def _check_item(item: Any, field: str, may_be_empty: bool = False) -> None:
    if not isinstance(item, dict):
        wrong = "is missing" if item is None else "must be an object with text and trust"
        raise BadInput(f"{field} {wrong}")
    if not isinstance(item.get("text"), str):
        raise BadInput(f"{field}.text is missing")
    if not may_be_empty and value_key(item["text"]) == EMPTY_KEY:
        raise BadInput(f"{field}.text is empty")
    if item.get("trust") not in ("inferred", "verbatim"):
        raise BadInput(f'{field}.trust must be "inferred" or "verbatim"')
    if item["trust"] == "verbatim" and not checkpoint.text_field(item, "quote"):
        raise BadInput(f'{field}.quote is required with "verbatim"')
    for name in ("because", "quote", "scene", "stated_by"):
        if not isinstance(item.get(name), str | None):
            raise BadInput(f"{field}.{name} must be a string")
    at = item.get("at") or []
    if not all(isinstance(one, str) for one in (at if isinstance(at, list) else [at])):
        raise BadInput(f"{field}.at must be a string, or a list of them")
    if item.get(applies_to.KEY) is not None:
        applies_to.parse(item[applies_to.KEY])
    importance = item.get("importance")
    if importance is not None and (type(importance) is not int or not 1 <= importance <= 10):
        raise BadInput(f"{field}.importance must be a whole number from 1 to 10")
    links = item.get("links") or []
    if not isinstance(links, list) or not all(map(_is_link, links)):
        raise BadInput(f"{field}.links must be a list of objects with type and target")


def _is_link(link: Any) -> bool:
    return isinstance(link, dict) and all(isinstance(link.get(k), str) for k in ("type", "target"))


def statement(kind: str, item: Json) -> Statement:
    """Return a key that is equal for items that are one note. "Yes" to two questions is two."""
    links = item.get("links")
    answers = (
        (x["target"] for x in links if _is_link(x) and x["type"] == "answers")
        if isinstance(links, list)
        else ()
    )
    return kind, full_text_key(item["text"]), "".join(answers)


def assign_ids_and_origins(
    document: Json, earlier: dict[Statement, Json], *, private: bool = False
) -> None:
    """Give each new item its id and origin. `earlier` has the notes that it may restate.

    A private note never has the id of a shared one with the same words, nor an agent's that of a
    person's, which the agent cannot see.
    """
    fresh = {
        "first_seen": document["created"],
        "origin_session": document["session_id"],
        "origin_author": document["author"],
    }
    taken: set[str] = set()
    for kind, item in checkpoint.items(document):
        for name in (*ORIGIN_FIELDS, "carried_from"):
            item.pop(name, None)
        item["trust"] = "inferred"  # there is no transcript to check a quote against
        stated = statement(kind, item)
        before = earlier.get(stated, {})
        if before and "recorded_by" not in before and item.keys().isdisjoint(_ADDITIONS):
            item.pop("recorded_by", None)  # an agent that repeats a person's note adds nothing
        if kind == "topic":
            item["first_seen"] = before.get("first_seen", document["created"])
            continue
        item.update(fresh, **{name: before[name] for name in ORIGIN_FIELDS if name in before})
        if not isinstance(item.get("id"), str) or item["id"] in taken:
            seed = item["text"] + stated[2]
            salt = f"\0{item.get('recorded_by', '')}" if private else ""
            item["id"] = checkpoint.new_id(kind, seed + salt, taken)
        taken.add(item["id"])


def with_carried(document: Json, carried: list[tuple[str, Json]]) -> Json:
    """Return a copy with the carried notes after the new ones. A topic fills only an empty one.

    A carried note that the document restates lends it its reason, if it gives none.
    """
    stated = {checkpoint.text_field(item, "id") for _, item in checkpoint.items(document)} - {None}
    reasons = {
        i["id"]: i["because"] for _, i in carried if i.get("id") in stated and "because" in i
    }

    def with_reason(entry: Any) -> Any:
        lent = isinstance(entry, dict) and not entry.get("because") and reasons.get(entry.get("id"))
        return {**entry, "because": lent} if lent else entry

    copy = {**document, WORKING: dict(document[WORKING]), EPISTEMIC: dict(document[EPISTEMIC])}
    for kind, (section, key) in LISTS.items():
        extra = [
            item for of_kind, item in carried if of_kind == kind and item.get("id") not in stated
        ]
        copy[section][key] = [*map(with_reason, checkpoint.entries(document, kind)), *extra]
    topic = copy[WORKING][TOPIC]
    kept = next((item for kind, item in carried if kind == "topic"), None)
    if kept and not checkpoint.as_item(topic):
        copy[WORKING][TOPIC] = dict(kept)
        if isinstance(topic, dict) and "importance" in topic:
            copy[WORKING][TOPIC]["importance"] = topic["importance"]
    return copy
