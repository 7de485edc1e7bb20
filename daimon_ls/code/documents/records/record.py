"""Decides whether a file or a section is a decision record, and puts its parts together."""

import re

from daimon_ls.code.documents.document import DocumentText
from daimon_ls.code.documents.entries import Entry, Found
from daimon_ls.code.documents.markup import front_matter
from daimon_ls.code.documents.markup.blocks import Block
from daimon_ls.code.documents.mentioned import mentioned
from daimon_ls.code.documents.records import titles
from daimon_ls.code.documents.records.decision_text import decision_and_reason
from daimon_ls.code.documents.records.declared_scope import declared_scope
from daimon_ls.code.documents.records.labels import LABEL_LEVEL
from daimon_ls.code.documents.records.references import numbers_in, stem
from daimon_ls.code.documents.records.sections import Sections
from daimon_ls.code.documents.records.status import StatusReader

_CALLED_A_RECORD = re.compile(r"(?i)\W*adr[\W_]*\d")
_NUMBERED = re.compile(r"(?:[a-z]+[-_]){0,3}\d")
_LINK = re.compile(r"\]\(|\.md\b|ADR-?\d")
_STUB_CHARACTERS = 200
_MOST_REFERENCES = 50
_PARTLY_REPLACED = "(A later record replaces part of this.)"


class NotARecord(ValueError):
    """The file is no decision record. The message completes a sentence about the file."""


def read_record(
    path: str, lines: list[str], fields: dict[str, str], blocks: list[Block], is_expected: bool
) -> Found:
    """Read a file that holds one record. One outside a folder of records must clearly be one."""
    record, name = Record(path, fields, blocks), stem(path)
    sections = record.sections
    is_unfilled = record.status.claims.lists_every_status and not re.search("[1-9]", name)
    if is_unfilled or titles.is_template(name, record.title):
        raise NotARecord("is a template")
    has_decision = bool(sections.named("decision"))
    is_called_one = any(map(_CALLED_A_RECORD.match, (name, sections.heading)))
    if not is_expected:
        has_usual_sections = bool(sections.named("context") and sections.named("consequences"))
        signs = [is_called_one, has_decision, record.has_status or has_usual_sections]
        is_record = signs.count(True) >= 2
    elif titles.is_index(name):
        is_record = has_decision and record.has_status and bool(numbers_in(name))
    else:
        may_be_one = bool(_NUMBERED.match(name) or sections.named("context"))
        is_record = record.has_status or has_decision or (may_be_one and not only_links(blocks))
    if not is_record:
        raise NotARecord("states no decision")
    own_id = front_matter.scalar(fields.get("id", ""))
    numbers = numbers_in(name) or numbers_in(sections.heading)
    return record.found(1, lines, [name, *numbers_in(own_id), *numbers])


class Record:
    """The parts of what may be a record."""

    def __init__(self, path: str, fields: dict[str, str], blocks: list[Block]) -> None:
        self._path, self._fields = path, fields
        self.sections = Sections(blocks)
        self.status = StatusReader(path, fields, self.sections)
        self.has_status = self.status.claims.status is not None
        self.title = titles.title_of(stem(path), fields, self.sections)

    def states_a_decision(self) -> bool:
        """Tell whether it has a section for a decision that is not inside another section."""
        levels = {at: self.sections.blocks[at].level for at in self.sections.labels}
        highest = min(levels.values(), default=0)
        return any(levels[at] == highest for at in self.sections.named("decision"))

    def found(self, line: int, lines: list[str], names: list[str]) -> Found:
        """Return the record, which has these lines and starts at `line`."""
        sections, claims = self.sections, self.status.claims
        kept = dict(sections.without_options())
        labels = {  # an option may have a line such as "Decision: rejected"
            at: label if at in kept or sections.blocks[at].level < LABEL_LEVEL else "options"
            for at, label in sections.labels.items()
        }
        decision, reason = decision_and_reason(sections.blocks, labels)
        if claims.is_partly_replaced and self.status.status == "standing":
            decision = f"{decision} {_PARTLY_REPLACED}"
        entry = Entry(
            line=line,
            end_line=line + len(lines) - 1,
            kind="record",
            title=self.title,
            status=self.status.status,
            date=self.status.date,
            scope=declared_scope(self._path, self._fields, sections.top),
            names=tuple(dict.fromkeys(names)),
            replaced_by=tuple(claims.replaced_by[:_MOST_REFERENCES]),
            replaces=tuple(claims.replaces[:_MOST_REFERENCES]),
        )
        mentions = mentioned(self._path, [self.title, decision], kept.values())
        return entry, DocumentText(decision, reason, "\n".join(lines), mentions)


def only_links(blocks: list[Block]) -> bool:
    """Tell whether the file is an index or a stub: it has links, and little else."""
    lines = [line for one in blocks if one.kind != "heading" for line in one.text.split("\n")]
    prose = [line for line in lines if len(line) > _STUB_CHARACTERS or not _LINK.search(line)]
    return not lines or (len(prose) < len(lines) and len("".join(prose)) < _STUB_CHARACTERS)
