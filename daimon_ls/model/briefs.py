"""The data of a brief, and its JSON form."""

from collections.abc import Sequence
from typing import NamedTuple

from daimon_ls.model.notes import WITHHELD, Json, Note, note_json
from daimon_ls.model.times import iso_time


class Act(NamedTuple):
    """Something that somebody did to a note, as a reader is told of it."""

    what: str  # a key of `labels.ACTS`
    by: str
    agent: bool
    when: float
    note: Note  # without its text, if it was forgotten
    related: Note | None = None  # the reply, the answer, the reason or the note that replaced it
    of_earlier_text: bool = False  # for a confirmation


class DocumentCounts(NamedTuple):
    records: int
    rules: int
    passages: int
    files: int  # that the open records and rules are on


class PersonBrief(NamedTuple):
    """One person's part of a brief."""

    author: str
    own: bool
    updated: float
    topic: Note | None
    notes: list[Note]  # the open ones, most relevant first
    more: int = 0  # left out of `notes`
    more_working: int = 0  # how many of those are working notes
    withheld: int = 0  # each is shown as WITHHELD, with no id


class Brief(NamedTuple):
    project: str
    own: PersonBrief | None
    teammates: list[PersonBrief]  # newest first
    notices: list[str]
    more_teammates: int = 0
    for_you: Sequence[Act] = ()  # newest first
    more_for_you: int = 0
    closed: Sequence[Act] = ()  # with `since`: standing notes that have gone
    areas: dict[str, list[Note]] | None = None  # only standing notes, by their part of the code
    suggestions: Sequence[Note] = ()  # they wait in the inbox
    from_other_projects: Sequence[Note] = ()  # they apply here too
    is_first_day: bool = False  # nobody has written a note in this project
    documents: DocumentCounts | None = None  # only in a brief that has no notes to show

    @property
    def blocks(self) -> list[PersonBrief]:
        return [self.own, *self.teammates] if self.own else self.teammates


def act_json(act: Act) -> Json:
    return {
        "act": act.what,
        "by": act.by,
        "agent": act.agent,
        "when": iso_time(act.when),
        "of_earlier_wording": act.of_earlier_text,
        "item_id": act.note.item_id,
        "note": None if act.what == "forgot" else note_json(act.note),
        "said": act.related and note_json(act.related),
    }


def block_json(block: PersonBrief) -> Json:
    return {
        "author": block.author,
        "updated": iso_time(block.updated),
        "topic": block.topic and note_json(block.topic),
        "notes": [note_json(note) for note in block.notes],
        "more": block.more,
        "more_working": block.more_working,
        "withheld": [WITHHELD] * block.withheld,
    }


def brief_json(brief: Brief) -> Json:
    answers = (act for act in brief.for_you if act.what == "answered" and act.note.own)
    return {
        "project": brief.project,
        "for_you": [act_json(act) for act in brief.for_you],
        "more_for_you": brief.more_for_you,
        "suggestions": len(brief.suggestions),
        "own": brief.own and block_json(brief.own),
        "answers": [
            {"question": note_json(a.note), "answer": note_json(a.related)}
            for a in answers
            if a.related
        ],
        "teammates": [block_json(block) for block in brief.teammates],
        "from_other_projects": list(map(note_json, brief.from_other_projects)),
        "closed": [act_json(act) for act in brief.closed],
        "areas": [
            {"area": area, "notes": list(map(note_json, notes))}
            for area, notes in (brief.areas or {}).items()
        ],
        "documents": brief.documents and brief.documents._asdict(),
        "notices": brief.notices,
    }
