"""Replies and answers are stored with their note's id, or every "Yes" would be one value."""

from daimon_ls.model.keys import digest
from daimon_ls.model.notes import Json, Note
from daimon_ls.model.people import person_key

# Stored as beliefs, which neither daimon nor an earlier version puts in a teammate's brief.
REPLY_ROLES = ("replies", "retires", "doubts")
WITH_ID = ("answers", *REPLY_ROLES)


def stored_text(text: str, role: str, target: str) -> str:
    return f"{text} ({'replies to' if role == 'replies' else role} {target})"


def shown_text(stored: str, role: str, target: str) -> str:
    return stored.removesuffix(stored_text("", role, target)) or stored


def link(link_type: str, target: Note) -> Json:
    """Return a link to that note. It names the author, since two people's notes can share an id."""
    return {"type": link_type, "target": target.item_id, "whose": target.whose}


def person_id(name: str) -> str:
    """Return a link's target for a person. It has the form of an id, and is never a note's."""
    return f"p-{digest(person_key(name), 12)}"


def link_to_person(name: str) -> Json:
    return {"type": "to", "target": person_id(name), "whose": name}


def link_targets(item: Json, link_type: str) -> list[str]:
    """Return the targets of a stored item's links of that type, whatever shape they are in."""
    links = item.get("links")
    sound = (each for each in links if isinstance(each, dict)) if isinstance(links, list) else ()
    return [str(each.get("target")) for each in sound if each.get("type") == link_type]


def is_reply(item: Json) -> bool:
    """Tell whether a validated item shows only under another note."""
    return any(each["type"] in REPLY_ROLES for each in item.get("links") or ())
