"""The words in which the command line, the editors and the agents describe a note."""

from __future__ import annotations

from typing import TYPE_CHECKING

from daimon_ls.model.notes import ROLES, Conflict, Location, Note
from daimon_ls.model.printable import plural
from daimon_ls.model.scope_labels import origin_label

if TYPE_CHECKING:
    from daimon_ls.model.briefs import Act, PersonBrief

HEADINGS = {
    "decision": "Decisions",
    "question": "Open questions",
    "uncertainty": "Uncertainties",
    "belief": "Beliefs",
    "contradiction": "Contradictions",
}
WORKING = "Working notes"
OLDER_WORK = "older working note"
ACTS = {
    "asked": "asks you about",
    "recorded": "recorded",
    "edited": "edited",
    "reopened": "reopened",
    "adopted": "adopted",
    "answered": "answered",
    "replied": "replied to",
    "doubted": "doubts",
    "proposed": "proposed to replace",
    "confirmed": "confirmed",
    "resolved": "resolved",
    "superseded": "replaced",
    "retired": "retired",
    "forgot": "forgot",
}
NOT_ACCEPTED = "not yet accepted"
FIRST_DAY = (
    "A coding agent can propose the first notes from this repository's documents and history: "
    "run the MCP prompt `first_day` in it."
)
PARTIAL = "No note has all of those words. These have some:"
WEAK = "No note has much of that. These weak matches may be unrelated:"


def matches_heading(found: list[Note]) -> str | None:
    """Return a heading for search results whose best is only a weak or partial match."""
    if found and all(note.weak for note in found):
        return WEAK
    return PARTIAL if found and found[0].partial and not found[0].corrected else None


def match_label(note: Note) -> str | None:
    """Return how the note matched, or None if it has every word of the query as typed."""
    strength = "weak match" if note.weak else "match"
    if note.corrected:
        return f"{strength} for " + ", ".join(f'"{meant}"' for _, meant in note.corrected)
    return strength if note.weak else "partial match" if note.partial else None


def correction(typed: str, meant: str) -> str:
    return f'No note has "{typed}"; searched for "{meant}" instead.'


def too_old(count: int, at_least: bool) -> str:
    number = f"{count}+" if at_least else count
    notes = "1 matching note is" if count == 1 else f"{number} matching notes are"
    return f"{notes} past the retention window; DAIMON_TEAM_RETENTION_DAYS=0 shows everything."


def byline(note: Note) -> str:
    return f"{note.author}'s agent" if note.agent else note.author


def trust_label(note: Note) -> str | None:
    """Return how far the note can be trusted, or None if a person typed or confirmed it."""
    if note.claims_verbatim:
        return "verbatim by their claim"
    return None if note.standing or (note.about and not note.agent) else note.trust


def kind_label(note: Note) -> str:
    return ROLES[note.role] if note.role else note.kind


def state_label(note: Note) -> str | None:
    """Return a text such as `resolved by Ada Lovelace`, or None for an open note."""
    if note.is_open:
        return None
    return f"{note.state} by {note.settled_by}" if note.settled_by else note.state


def place_label(where: Location) -> str:
    if where.via == "scope" and where.drift == "none":
        return where.path
    if where.via == "scope" and where.drift == "lost":
        return f"{where.path} (matches no file)"
    if where.start is None:
        return f"{where.path} ({where.whereabouts or 'code lost'})"
    lines = f"{where.start}" if where.end == where.start else f"{where.start}-{where.end}"
    if where.whereabouts:
        return f"{where.path}:{lines} (as it is {where.whereabouts})"
    return f"{where.path}:{lines}" + (" (code changed)" if where.drift == "changed" else "")


def suggestions_label(count: int) -> str:
    return f"Your inbox has {plural(count, 'suggested decision')}; run daimon-ls review"


def stale_label(note: Note) -> str | None:
    """Return why the note may no longer be true, or None."""
    if note.stale == "lost" and note.location and note.location.via == "scope":
        return "it matches no file any more"
    if note.stale == "names-gone":
        names = " and ".join(f"`{name}`" for name in note.gone_names[:2])
        return f"{names} no longer {'exists' if len(note.gone_names) == 1 else 'exist'}"
    return note.stale and {"changed": "its code changed", "lost": "its code is gone"}[note.stale]


def conflict_label(conflict: Conflict) -> str:
    field = {"text": "words", "because": "reason", "code_ref": "place", "applies_to": "scope"}[
        conflict.field
    ]
    other = f"the other gave it: {conflict.lost}" if conflict.lost else "the other removed it"
    return f"two edits changed its {field} at once; {other}"


def replies_label(note: Note) -> str | None:
    """Return the number of replies in words. A lone answer is shown whole, so it gets None."""
    if not note.replies or (note.replies == 1 and note.answer):
        return None
    return "1 reply" if note.replies == 1 else f"{note.replies} replies"


def status_labels(note: Note, *, beside_place: bool = False) -> list[str]:
    """Return labels such as `private`. With `beside_place`, leave out what a place's label says."""
    confirmed = note.confirmed[-1].author if note.confirmed else None
    found = [
        note.private and "private",
        note.suggested and NOT_ACCEPTED,
        note.is_older_work and OLDER_WORK,
        origin_label(note),
        state_label(note),
        (note.stale == "names-gone" or not beside_place) and stale_label(note),
        confirmed and f"confirmed by {confirmed}",
        bool(note.adoptions) and f"adopted by {note.owner}",
        bool(note.to) and note.is_open and f"for {', '.join(note.to)}",
        "edited twice at once" if note.conflicts else bool(note.edited) and "edited",
        replies_label(note),
    ]
    return [label for label in found if isinstance(label, str)]


def counterpart(note: Note) -> tuple[str, str] | None:
    """Return a label and a text for an answer's question, or for a question's answer."""
    if note.answers:
        return "question", note.question.text if note.question else "[no longer here]"
    return (f"answer by {byline(note.answer)}", note.answer.text) if note.answer else None


def act_label(act: Act) -> str:
    """Return a text such as `Bob Stone replied to your decision`."""
    if act.what == "asked" and not act.related:
        return f"{actor(act)} has a {'question' if act.note.kind == 'question' else 'note'} for you"
    if act.what == "recorded":
        article = "an" if act.note.kind == "uncertainty" else "a"
        return f"{actor(act)} recorded {article} {act.note.kind}"
    whose = "your" if act.note.is_users else f"{act.note.author}'s"
    return f"{actor(act)} {ACTS[act.what]} {whose} {act.note.kind}"


def short_act_label(act: Act) -> str:
    """Return a text such as `Bob Stone replied to it`, to show under the note."""
    what = "an earlier wording" if act.of_earlier_text else "it"
    return f"{actor(act)} {ACTS[act.what]} {what}"


def actor(act: Act) -> str:
    return f"{act.by}'s agent" if act.agent else act.by


def related_label(act: Act) -> str:
    label = {"retired": "because", "superseded": "now", "edited": "earlier"}.get(act.what)
    return label or kind_label(act.related or act.note)


def sections(notes: list[Note]) -> dict[str, list[Note]]:
    """Group the notes by kind. If any are standing, the working ones go last, in one group."""
    has_standing = any(note.standing for note in notes)
    found: dict[str, list[Note]] = {heading: [] for heading in (*HEADINGS.values(), WORKING)}
    for note in notes:
        found[WORKING if has_standing and not note.standing else HEADINGS[note.kind]].append(note)
    return {heading: listed for heading, listed in found.items() if listed}


def more_label(block: PersonBrief) -> str:
    standing = block.more - block.more_working
    counts = (standing, "more standing note"), (block.more_working, "more working note")
    return " and ".join(plural(*count) for count in counts if count[0])
