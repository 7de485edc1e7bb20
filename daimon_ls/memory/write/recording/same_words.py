"""Tells apart the user's notes that have the same words.

Words that are recorded again are the same note. The exception is a sentence such as "Do not
reorder" at a second place, with a reason of its own.
"""

from daimon_ls.memory.memory import Memory
from daimon_ls.memory.snapshot import selections
from daimon_ls.memory.write.recording import pins
from daimon_ls.model.formats import checkpoint
from daimon_ls.model.keys import canonical
from daimon_ls.model.notes import Json, Note
from daimon_ls.model.times import iso_time


def choose_id(memory: Memory, document: Json, kind: str, item: Json) -> None:
    """Give the item the id of the note that it restates, or a new id if it is a note apart."""
    reason, pin = canonical(item.get("because") or ""), item.get("code_ref")
    snapshot = memory.snapshot()
    known = snapshot.by_id(checkpoint.id_of(kind, item), own=True) if reason or pin else []
    if kind == "topic" or not known or known[0].item_id != item["id"]:
        return
    alike = [
        note
        for note in snapshot.select(selections.with_value, [known[0].value_key])
        if note.own and note.duplicate_key[:-1] == known[0].duplicate_key[:-1]
    ]

    def fit(note: Note) -> tuple[bool, bool, bool]:
        is_there = bool(pin) and pins.is_at(memory, note, item["code_ref"])
        has_that_reason = bool(reason) and canonical(note.because or "") == reason
        return is_there, has_that_reason, not (pin and reason and note.pin and note.because)

    best = max(alike or known, key=lambda note: (fit(note), note.item_id == item["id"]))
    if not any(fit(best)):
        item["id"] = checkpoint.new_id(kind, f"{item['text']}\0{item['id']}\0{reason}")
        item.update(first_seen=document["created"], origin_session=document["session_id"])
    elif best.item_id != item["id"]:
        item.update(id=best.item_id, first_seen=iso_time(best.first_seen))
