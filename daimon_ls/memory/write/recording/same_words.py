"""Tells apart the user's notes that have the same words.

Words that are recorded again are the same note. The exception is a sentence such as "Do not
reorder" at a second place, with a reason of its own.
"""

from daimon_ls.memory.memory import Memory
from daimon_ls.memory.snapshot import selections
from daimon_ls.memory.write.recording import pins
from daimon_ls.model.formats import checkpoint
from daimon_ls.model.formats.replies import link_targets
from daimon_ls.model.keys import canonical, full_text_key, value_key
from daimon_ls.model.notes import Json, Note, pins_in
from daimon_ls.model.times import iso_time


def choose_id(memory: Memory, document: Json, kind: str, item: Json) -> None:
    """Give the item the id of the note that it restates, or a new id if it is a note apart."""
    reason, pin = canonical(item.get("because") or ""), item.get("code_ref")
    is_answer, snapshot = bool(link_targets(item, "answers")), memory.snapshot()
    if kind == "topic" or "id" not in item:  # a contradiction that is a bare string has none
        return
    avoid_undone_id(memory, kind, item)
    if not (reason or pin or is_answer) or not (known := snapshot.by_id(item["id"], own=True)):
        return
    words = full_text_key(item["text"])
    alike = [
        note
        for note in snapshot.select(selections.with_value, [value_key(item["text"])])
        if note.own and (note.kind, note.private) == (kind, known[0].private)
        if note.item_id == item["id"] or full_text_key(note.text) == words
    ]

    def fit(note: Note) -> tuple[bool, bool, bool]:
        """Tell whether it is only at that place, has that reason, and may be the same note."""
        has_that_reason = bool(reason) and canonical(note.because or "") == reason
        is_there = bool(pin) and pins.is_at(memory, note, item["code_ref"])
        is_only_there = is_there and (not reason or len(pins_in(note.pin)) == 1)
        return is_only_there, has_that_reason, not (pin and reason and _is_on_code(memory, note))

    if alike:
        best = max(alike, key=lambda note: (fit(note), note.item_id == item["id"]))
        is_apart = not any(fit(best))
    else:  # the note that had these words has been edited
        best = known[0]
        is_apart = is_answer or bool(
            pin and _is_on_code(memory, best) and not pins.is_at(memory, best, pin)
        )
    if is_apart:
        seed = f"{item['id']}\0{reason}\0{checkpoint.created_at(document)}"
        item["id"] = checkpoint.new_id(kind, seed)
        item.update(first_seen=document["created"], origin_session=document["session_id"])
    elif alike and best.item_id != item["id"]:
        item.update(id=best.item_id, first_seen=iso_time(best.first_seen))


def avoid_undone_id(memory: Memory, kind: str, item: Json) -> None:
    """Give the item another id if it has that of an undone note, of which nothing may come back."""
    while memory.snapshot().stored.is_undone(item["id"]):
        item["id"] = checkpoint.new_id(kind, f"{item['id']}\0again")


def _is_on_code(memory: Memory, note: Note) -> bool:
    """Tell whether the note is pinned to code that has not been lost."""
    where = memory.placer.pin_location(note) if note.pin else None
    return where is not None and where.drift != "lost"
