"""Gathers everything about one note: its places, its earlier revisions and its history."""

from typing import NamedTuple

from daimon_ls.code.text.lines import read_text, split_lines
from daimon_ls.memory.inbox import waiting
from daimon_ls.memory.memory import Memory
from daimon_ls.memory.placement.pinned import once_per_pin
from daimon_ls.memory.read import acts, documents, lookup, recall
from daimon_ls.memory.snapshot import selections
from daimon_ls.model.briefs import Act, act_json
from daimon_ls.model.notes import Json, Location, Note, location_json, note_json
from daimon_ls.model.times import iso_time


class NoteDetails(NamedTuple):
    note: Note
    places: list[Location]
    revisions: list[Note]  # the earlier ones, newest first
    acts: list[Act]  # oldest first
    matching_lines: int | None = None  # that hold one of its triggers today

    def as_json(self) -> Json:
        revisions = (
            {
                "item_id": w.item_id,
                "text": w.text,
                "because": w.because,
                "written": iso_time(w.first_seen),
            }
            for w in self.revisions
        )
        return {
            **note_json(self.note),
            "ids": list(self.note.ids),
            "places": list(map(location_json, self.places)),
            "matching_lines": self.matching_lines,
            "wordings": list(revisions),
            "conflicts": [{"field": one.field, "other": one.lost} for one in self.note.conflicts],
            "acts": [{k: v for k, v in act_json(act).items() if k != "note"} for act in self.acts],
        }


def show(memory: Memory, target: str) -> NoteDetails:
    if suggestion := waiting.find(memory, target):
        return NoteDetails(waiting.as_note(memory, suggestion), [], [], [])
    snapshot = memory.snapshot()
    found = lookup.one_note(snapshot, target, prefer=lambda note: True)
    return whole(memory, lookup.shown_under(snapshot, found))


def whole(memory: Memory, note: Note) -> NoteDetails:
    snapshot = memory.snapshot()
    [note] = recall.locate(memory, [note])
    at_each_pin = [one.location for one in recall.locate(memory, once_per_pin(note))]
    if note.document:
        [note] = documents.checked(memory, [note])
        at_each_pin += memory.placer.places(note)
    places = list(dict.fromkeys(filter(None, [*at_each_pin, *memory.placer.scopes.places(note)])))
    revisions = snapshot.select(selections.earlier_revisions, note)
    return NoteDetails(
        note, places, revisions, acts.on(snapshot, note), _matching_lines(memory, note)
    )


def _matching_lines(memory: Memory, note: Note) -> int | None:
    """Count the lines in the note's scope that hold a trigger, or return None if it has none."""
    if not (scope := note.applies_to) or not scope.when:
        return None
    placer, count = memory.placer, 0
    whole_files = set(placer.scopes.files_in(scope, placer.code.every_file()))
    for path in whole_files.union(where.path for where in placer.places(note)):
        text = read_text(memory.project.root, path) or ""
        if any(trigger in text for trigger in scope.when):
            pinned = placer.pinned_lines(note, path)
            for number, line in enumerate(split_lines(text), 1):
                is_in_scope = path in whole_files or any(number in lines for lines in pinned)
                if is_in_scope and any(trigger in line for trigger in scope.when):
                    count += 1
    return count
