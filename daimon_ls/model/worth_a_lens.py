"""Tells from its words whether a working note says anything that its code does not."""

import re

from daimon_ls.model.notes import Note
from daimon_ls.model.search import languages

_SHORT = 60  # characters: a statement that a lens shows whole
_CLAUSE_END = r"[,;] | [-–—] | (?:because|since|so|as|when|if|after|that|which) "
_PAST_CHANGE = (
    r"^(?:Added|Created|Implemented|Renamed|Moved|Removed|Updated|Fixed|Refactored|Extracted)\b"
    r"|\b(?:was|were|previously|originally|needed to|caused|produced|added to)\b"
)
_AFTER_THE_CHANGE = r"(?i)(?:[,;.]| [-–—]) (?:now|updated)\b"
_PROGRESS = (
    r"(?i)\b(?:(?:task|step|phase) \d|in progress|(?:to be|not yet) implemented"
    r"|uncommitted|unstaged)"
)
_FAULT = (
    r"(?i)\b(?:bug|caus(?:es|ed|ing)|wrong|incorrect(?:ly)?|broken|missing"
    r"|needs?|should|fix(?:ed)?)\b"
)
_RULE_OR_REASON = (
    r"(?i)^(?:use|keep|prefer|chose|decided)\b"
    r"|\b(?:must|never|cannot|can't|do not|don't|avoid|rather than|because|so that|risky?)\b"
)


def reports_a_change(note: Note) -> bool:
    """Tell whether a note says what was done, or how the code used to be."""
    first_clause = re.split(_CLAUSE_END, note.text, maxsplit=1)[0]
    found = re.search(_PAST_CHANGE, first_clause) or re.search(_AFTER_THE_CHANGE, note.text)
    return note.kind != "topic" and found is not None


def stands_out_in_a_summary(note: Note) -> bool:
    """Tell whether a note of a summary asks something, gives a rule or a reason, or is short.

    The others describe the code, or a fault that the session went on to fix: what it left
    unfixed is among its questions. A statement in another language than English is kept.
    """
    if note.kind not in ("decision", "belief"):
        return note.kind == "topic" or not re.search(_PROGRESS, note.text)
    if note.because or note.quote or not languages.could_be_english(note.text.lower().split()):
        return True
    is_pointed = len(note.text) <= _SHORT or re.search(_RULE_OR_REASON, note.text) is not None
    return is_pointed and not re.search(_FAULT, note.text)
