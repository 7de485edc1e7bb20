"""Merges checkpoints into their distinct notes. The result does not depend on their order."""

from dataclasses import dataclass
from functools import cache

from daimon_ls.index.ingest.notes import PIN_FIELDS, links_of, pins_of
from daimon_ls.index.schema import NEVER_LAPSES, TYPED
from daimon_ls.model.errors import BadInput
from daimon_ls.model.formats import applies_to, checkpoint
from daimon_ls.model.notes import KINDS, QUESTIONS, Json
from daimon_ls.model.times import parse_time

Version = tuple[float, bytes]  # a checkpoint's order and file name: the greatest is the newest


Pin = tuple[float, float, str]  # the order that stated it, or 0; the order that holds it; its JSON
Link = tuple[str, str, str]  # its type, its target, and whose note that is

_DAIMONS_ROOM = 24  # how many notes of one kind daimon carries


@dataclass(slots=True)
class Draft:
    """A note as it was last stated, with what any checkpoint said of its age, place and links.

    A carried copy never replaces a stated one, since its machine may not have known of an edit.
    """

    kind: str
    item: Json
    content_file: int
    content_version: tuple[bool, Version]  # whether that file stated it, and the file's version
    position: int
    file: int  # the last that holds it
    version: Version
    first_seen: float
    permanence: int = 0  # NEVER_LAPSES if pinned or from `remember`, and TYPED if by a person
    pins: dict[str, Pin] | None = None
    links: dict[Link, float] | None = None  # with when each was last stated


def full_kinds(document: Json) -> int:
    """Return a bit for each kind of question that the checkpoint may have had no room to carry.

    We leave an open question out for no other reason, unless carrying is off.
    """
    room, bits = 1 if "created_us" in document else _DAIMONS_ROOM, 0
    for kind in QUESTIONS:
        entries = checkpoint.entries(document, kind)
        if len(entries) >= room and any(type(e) is dict and "carried_from" in e for e in entries):
            bits |= 1 << KINDS.index(kind)
    return bits


class Merger:
    def __init__(self) -> None:
        self.sources: dict[int, dict[str, Draft]] = {}
        self._parse_time = cache(parse_time)

    def add(
        self, source: int, file: int, version: Version, created: float, document: Json
    ) -> str | None:
        """Add the checkpoint's notes, and return why one was skipped, if any was."""
        problem = None
        drafts = self.sources.setdefault(source, {})
        order = version[0]
        texts: dict[str, str] = {}
        for position, (kind, item) in enumerate(checkpoint.items(document)):
            item_id = checkpoint.id_of(kind, item)
            if texts.setdefault(item_id, item["text"]) != item["text"]:  # one id on two notes
                item_id = checkpoint.new_id(kind, item["text"])
            if item.get(applies_to.KEY) is not None:
                try:
                    applies_to.parse(item[applies_to.KEY])
                except BadInput as error:
                    problem = f"the note {checkpoint.id_of(kind, item):.20} is skipped: {error}"
                    continue
            stated = item.get("first_seen")
            first_seen = (self._parse_time(stated) if type(stated) is str else None) or created
            first_seen = min(first_seen, created)
            # A topic is never edited, and its carried copy may have another importance.
            content = kind == "topic" or "carried_from" not in item, version
            draft = drafts.get(item_id)
            if draft is None:
                draft = Draft(kind, item, file, content, position, file, version, first_seen)
                drafts[item_id] = draft
            else:
                if content > draft.content_version:
                    draft.kind, draft.item = kind, item
                    draft.content_file, draft.content_version = file, content
                if version > draft.version:
                    draft.position, draft.file, draft.version = position, file, version
                draft.first_seen = min(draft.first_seen, first_seen)
            if "remembered" in item or not item.keys().isdisjoint(PIN_FIELDS.values()):
                _add_places(draft, item, order)
            if "links" in item:
                _add_links(draft, item, first_seen if "carried_from" in item else order)
        return problem


def _add_links(draft: Draft, item: Json, stated: float) -> None:
    """Add the item's links. Restating a note without one does not bring back what it replaced."""
    draft.links = draft.links or {}
    for link_type, target, whose, after in links_of(item):
        link = link_type, target, whose
        draft.links[link] = max(stated, after, draft.links.get(link, 0))


def _add_places(draft: Draft, item: Json, order: float) -> None:
    """Add the item's pin, anchor and scope. daimon drops them when it restates a note."""
    pins, remembered = pins_of(item), item.get("remembered") is True
    if remembered and item.get("recorded_by") != "agent":
        draft.permanence = TYPED
    elif remembered or "pin" in pins or "scope" in pins:
        draft.permanence = max(draft.permanence, NEVER_LAPSES)
    draft.pins = draft.pins or {}
    for via, body in pins.items():
        # daimon adds an anchor to a note in place, even where that is only carried.
        is_stated = via == "anchor" or "carried_from" not in item
        pin = order if is_stated else 0.0, order, body
        draft.pins[via] = max(draft.pins.get(via, pin), pin)
