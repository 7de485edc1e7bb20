"""Decides whether a file or a section is a decision record, and puts its parts together."""

import re
from collections import Counter
from collections.abc import Iterator

from daimon_ls.code.documents.document import DocumentText
from daimon_ls.code.documents.entries import Entry, Found
from daimon_ls.code.documents.markup import front_matter
from daimon_ls.code.documents.markup.blocks import Block, section
from daimon_ls.code.documents.mentioned import mentioned
from daimon_ls.code.documents.records import titles
from daimon_ls.code.documents.records.decision_text import decision_and_reason
from daimon_ls.code.documents.records.declared_scope import declared_scope
from daimon_ls.code.documents.records.labels import LABEL_LEVEL, field
from daimon_ls.code.documents.records.references import numbers_in, stem
from daimon_ls.code.documents.records.sections import Sections
from daimon_ls.code.documents.records.status import StatusReader

_CALLED_A_RECORD = re.compile(r"(?i)\W*adr[\W_]*\d")
_CALLED_AN_ENTRY = re.compile(r"\W*(?:(?:ADR|DEC|D)[- ]?\d|Decision(?: #?\d+)?\s*[:—–-]\s*\S)")
# The name in capitals is a convention, as README's is. Any `decisions.md` may be a manual's page.
_PLAIN_LOG = re.compile(r"(?:^|/)[A-Z_-]*DECISION[A-Z_-]*\.\w+$")
_ABOUT_THE_LOG = re.compile(
    r"(?i)\W*(?:how to|when to|adding (?:a|new)|open questions|pending|to ?do)\b"
    r"|\W*(?:about|format|index|introduction|overview|purpose|(?:table of )?contents)\W*$"
)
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
    record, name = _Record(path, fields, blocks), stem(path)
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
        is_record = record.has_status or has_decision or (may_be_one and not _only_links(blocks))
    if not is_record:
        raise NotARecord("states no decision")
    own_id = front_matter.scalar(fields.get("id", ""))
    numbers = numbers_in(name) or numbers_in(sections.heading)
    return record.found(1, lines, [name, *numbers_in(own_id), *numbers])


def read_log(path: str, lines: list[str], blocks: list[Block]) -> list[Found]:
    """Read a file that holds a record under each of several headings."""
    found: list[Found] = []
    is_certain, end = False, 0
    for at, block in enumerate(blocks):
        if block.kind != "heading" or at < end or not (below := _entry_at(blocks, at)):
            continue
        record = _Record(path, {}, [block, *below])
        is_marked = record.has_status or _CALLED_AN_ENTRY.match(block.text) is not None
        if titles.is_template("", record.title) or not (is_marked or record.states_a_decision()):
            continue
        is_certain, end = is_certain or is_marked, at + 1 + len(below)
        found.append(_entry(record, lines, blocks, at, end))
    # A page that explains how to write records has one section about their decision.
    if is_certain or len(found) > 1:
        return found
    if not found and _PLAIN_LOG.search(path) and len(plain := list(_plain_entries(blocks))) > 1:
        return [
            _entry(_Record(path, {}, blocks[at:end]), lines, blocks, at, end) for at, end in plain
        ]
    raise NotARecord("has no sections that state decisions")


def _entry(record: "_Record", lines: list[str], blocks: list[Block], at: int, end: int) -> Found:
    """Return the record that a log holds in its blocks from `at` to before `end`."""
    first = blocks[at].line
    last = blocks[end].line - 1 if end < len(blocks) else len(lines)
    return record.found(first, lines[first - 1 : last], numbers_in(record.sections.heading))


def _plain_entries(blocks: list[Block]) -> Iterator[tuple[int, int]]:
    """Yield where each section of a log starts and ends, at its commonest level of heading."""
    levels = Counter(block.level for block in blocks[1:] if block.kind == "heading")
    for level, _ in levels.most_common(1):
        for at, block in enumerate(blocks):
            is_entry = block.kind == "heading" and block.level == level
            if is_entry and (below := _entry_at(blocks, at)) and not _only_links(below):
                is_about_the_log = _ABOUT_THE_LOG.match(block.text) is not None
                if not (is_about_the_log or titles.is_template("", block.text)):
                    yield at, at + 1 + len(below)


def _entry_at(blocks: list[Block], at: int) -> list[Block]:
    """Return what is under a heading, unless that heads the file, a group or a part of an entry."""
    label, value = field(blocks[at].text)
    if (label and not value) or (at == 0 and not _CALLED_AN_ENTRY.match(blocks[at].text)):
        return []
    below = list(section(blocks, at))
    headings = (block.text for block in below if block.kind == "heading")
    return [] if any(map(_CALLED_AN_ENTRY.match, headings)) else below


class _Record:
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


def _only_links(blocks: list[Block]) -> bool:
    """Tell whether the file is an index or a stub: it has links, and little else."""
    lines = [line for one in blocks if one.kind != "heading" for line in one.text.split("\n")]
    prose = [line for line in lines if len(line) > _STUB_CHARACTERS or not _LINK.search(line)]
    return not lines or (len(prose) < len(lines) and len("".join(prose)) < _STUB_CHARACTERS)
