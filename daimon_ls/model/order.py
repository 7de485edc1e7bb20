"""The order in which briefs, lenses, hovers, diffs and hooks list notes."""

from daimon_ls.model.notes import Note
from daimon_ls.model.times import DAY

_KIND_WEIGHTS = {"question": 14, "decision": 14, "contradiction": 7, "topic": -14}  # in days
_Age = tuple[float, float]


def relevance(note: Note) -> tuple[bool, bool, bool, bool, tuple[float, bool], _Age, str]:
    """Return a sort key: open, standing, fresh, current work, narrow, pinned, then recent."""
    days = _KIND_WEIGHTS.get(note.kind, 0) + 10 * ((note.importance or 5) - 5)
    placed = note.pin is not None or note.anchor is not None
    stands = note.standing and note.gets_a_lens  # a passage does not push out what has a lens
    tiers = not note.is_open, not stands, note.stale is not None, not note.gets_a_lens
    age = -note.true_at - days * DAY, -note.written
    return *tiers, (_breadth(note), not placed), age, note.item_id


def is_shown_unasked(note: Note) -> bool:
    """Tell whether a note is shown outside search. A stale working note is not."""
    return note.is_open and (note.standing or note.is_document or note.stale is None)


def _breadth(note: Note) -> float:
    """Return how much code the note is on where it was found. An added line is the least."""
    if where := note.location:
        return -1 if where.via == "trigger" else where.breadth
    scope = note.applies_to
    return min(map(scope.breadth, scope.paths), default=0) if scope and not note.pin else 0
