"""The words in which the command line, the editors and the agents describe a note."""

from __future__ import annotations

from typing import TYPE_CHECKING

from daimon_ls.model.notes import ROLES, Conflict, Location, Note
from daimon_ls.model.printable import one_line, plural
from daimon_ls.model.scope_labels import origin_label
from daimon_ls.model.times import age, iso_day

if TYPE_CHECKING:
    from daimon_ls.model.briefs import Act, DocumentCounts, PersonBrief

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
DOCUMENT_KINDS = {"record": "decision record", "rule": "rule", "passage": "instruction"}
SEE_DOCUMENTS = "To list them: daimon-ls documents. For those on a file: daimon-ls notes FILE"
NO_DOCUMENTS = (
    "This repository has no decision records (such as docs/adr/0001-title.md), rule files or"
    " AGENTS.md."
)
_RULE_CHARS = 120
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


def byline(note: Note) -> str:
    """Return who wrote the note, or the file that it is read from."""
    if note.document:
        return note.document.path
    return f"{note.author}'s agent" if note.agent else note.author


def when(note: Note) -> str | None:
    """Return a note's age, or the date that a document gives, since its status may be that old."""
    if note.is_document:
        return iso_day(note.first_seen) if note.first_seen else None
    return age(note.true_at)


def short_text(note: Note) -> str:
    """Return the text for a list of the notes on some code, where a rule gets one line."""
    is_rule = note.document and note.document.kind == "rule"
    return one_line(note.text, _RULE_CHARS) if is_rule else note.text


def excerpt(note: Note, shown: str) -> tuple[str, str] | None:
    """Return a label and the sentence in which a document names its code, unless that is shown."""
    if not note.document:
        return None
    from daimon_ls.model.excerpts import naming_its_code

    sentence = naming_its_code(note, shown)
    return ("on this code", sentence) if sentence else None


def proposed_label(note: Note) -> str | None:
    return "proposed" if note.document and note.document.status == "proposed" else None


def found_label(counts: DocumentCounts) -> str:
    """Return a sentence such as `This repository holds 2 rules, which reach 9 files.`"""
    kinds = (counts.records, "decision record"), (counts.rules, "rule")
    held = []
    if placed := " and ".join(plural(*kind) for kind in kinds if kind[0]):
        reach = "reaches" if counts.records + counts.rules == 1 else "reach"
        held.append(f"{placed}, which {reach} {plural(counts.files, 'file')}")
    if counts.passages:
        held.append(f"{plural(counts.passages, 'section')} of instructions")
    return f"This repository holds {', and '.join(held)}."


def document_sections(notes: list[Note]) -> dict[str, list[Note]]:
    """Group documents by kind, under their headings."""
    found = {
        f"{name.capitalize()}s": [n for n in notes if n.document and n.document.kind == kind]
        for kind, name in DOCUMENT_KINDS.items()
    }
    return {heading: listed for heading, listed in found.items() if listed}


def trust_label(note: Note) -> str | None:
    """Return how far the note can be trusted, or None if a person typed or confirmed it."""
    if note.claims_verbatim:
        return "verbatim by their claim"
    is_persons = note.standing or note.is_document or (note.about and not note.agent)
    return None if is_persons else note.trust


def kind_label(note: Note) -> str:
    if note.document:
        return DOCUMENT_KINDS[note.document.kind]
    return ROLES[note.role] if note.role else note.kind


def state_label(note: Note) -> str | None:
    """Return a text such as `resolved by Ada Lovelace`, or None for an open note."""
    if note.is_open:
        return None
    if note.document:
        later = note.superseded_by and f"replaced by {note.settled_by} ({note.superseded_by})"
        return later or "no longer in force"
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
        return "it matches no file" if note.document else "it matches no file any more"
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
        proposed_label(note),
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
    if act.note.is_document:
        return f"{actor(act)} {ACTS[act.what]} the {kind_label(act.note)}"
    if act.by == act.note.author and not act.agent:
        whose = "their own"
    else:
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
