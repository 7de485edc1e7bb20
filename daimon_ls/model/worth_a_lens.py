"""Tells from its words whether a working note says anything that its code does not."""

import re

from daimon_ls.model.notes import Note
from daimon_ls.model.search import languages

_CLAUSE_END = re.compile(r"[,;] | [-–—] | (?:because|since|so|as|when|if|after|that|which) ")
_PAST_CHANGE = re.compile(
    r"^(?:Added|Created|Implemented|Renamed|Moved|Removed|Updated|Fixed|Refactored|Extracted)\b"
    r"|\b(?:was|were|previously|originally|needed to|caused|produced|added to)\b"
)
_STEP_OF_A_PLAN = re.compile(
    r"\b(?:(?:task|step|phase) \d|in progress|(?:to be|not yet) implemented)", re.IGNORECASE
)
_FAULT = re.compile(
    r"\b(?:bug|caus(?:es|ed|ing)|wrong|incorrect(?:ly)?|broken|missing|needs?|should|fix(?:ed)?)\b",
    re.IGNORECASE,
)
_RULE_OR_REASON = re.compile(
    r"^(?:use|keep|prefer|chose|decided)\b"
    r"|\b(?:must|never|cannot|can't|do not|don't|avoid|rather than|because|so that|risky?)\b",
    re.IGNORECASE,
)


def reports_a_change(note: Note) -> bool:
    """Tell whether a note's first clause says what was done, or how the code used to be."""
    first_clause = _CLAUSE_END.split(note.text, maxsplit=1)[0]
    return note.kind != "topic" and _PAST_CHANGE.search(first_clause) is not None


def stands_out_in_a_summary(note: Note, only_names_the_file: bool) -> bool:
    """Tell whether a note of a long summary asks something, or gives a rule or a reason.

    The others describe the code, or a fault that the session went on to fix: what it left
    unfixed is among its questions. A statement in another language than English is kept.
    """
    if note.kind not in ("decision", "belief"):
        return note.kind == "topic" or not _STEP_OF_A_PLAN.search(note.text)
    if only_names_the_file:  # most often as the source of a fact, or as an example
        return False
    if note.because or note.quote or not languages.could_be_english(note.text.lower().split()):
        return True
    return bool(_RULE_OR_REASON.search(note.text)) and not _FAULT.search(note.text)
