"""Reads a log, which is one file with many decisions: in sections, or in the rows of a table."""

import re
from collections import Counter
from collections.abc import Iterator

from daimon_ls.code.documents.entries import Found
from daimon_ls.code.documents.markup.blocks import Block, section
from daimon_ls.code.documents.markup.markdown import plain, summary
from daimon_ls.code.documents.records import titles
from daimon_ls.code.documents.records.labels import field, label_of
from daimon_ls.code.documents.records.record import NotARecord, Record, only_links
from daimon_ls.code.documents.records.references import numbers_in

_CALLED_AN_ENTRY = re.compile(r"\W*(?:(?:ADR|DEC|D)[- ]?\d|Decision(?: #?\d+)?\s*[:—–-]\s*\S)")
# The name in capitals is a convention, as README's is. Any `decisions.md` may be a manual's page.
_NAMED_IN_CAPITALS = re.compile(r"(?:^|/)[A-Z_-]*DECISION[A-Z_-]*\.\w+$")
_ABOUT_THE_LOG = re.compile(
    r"(?i)\W*(?:how to|when to|adding (?:a|new)|open (?:questions|/)|pending|to ?do)"
    r"|\W*(?:about|format|index|introduction|overview|purpose|(?:table of )?contents)\W*$"
    r"|.*entry template$"
)
_NUMBER_COLUMN = re.compile(r"(?i)\W*(?:#|id|n[or]|number|adr)\W*")
_LINK_TO_A_RECORD = re.compile(r"(?i)\]\((?:[^()\s]*/)?(?:adr[-_]?)?\d[^()\s/]*\.(?:md|rst|adoc)")
_BETWEEN_CELLS = re.compile(r"(?<!\\)\|")


def read_log(path: str, lines: list[str], blocks: list[Block]) -> list[Found]:
    """Return the log's records, in the first of three forms that it has."""
    found = _labelled_sections(path, lines, blocks) or list(_table_rows(path, lines, blocks))
    if not found and _NAMED_IN_CAPITALS.search(path):
        sections = list(_plain_sections(path, lines, blocks))
        found = sections if len(sections) > 1 else []
    if not found:
        raise NotARecord("has no sections that state decisions")
    return found


def _labelled_sections(path: str, lines: list[str], blocks: list[Block]) -> list[Found]:
    """Return the sections that have a status, a decision, or a heading such as `ADR-7`."""
    found: list[Found] = []
    is_certain, end = False, 0
    for at, block in enumerate(blocks):
        if block.kind != "heading" or at < end or not (below := _entry_at(blocks, at)):
            continue
        record = Record(path, {}, [block, *below])
        is_marked = record.has_status or _CALLED_AN_ENTRY.match(block.text) is not None
        if titles.is_template("", record.title) or not (is_marked or record.states_a_decision()):
            continue
        is_certain, end = is_certain or is_marked, at + 1 + len(below)
        found.append(_as_found(record, lines, blocks, at, end))
    # A page that explains how to write records has one section about their decision.
    return found if is_certain or len(found) > 1 else []


def _plain_sections(path: str, lines: list[str], blocks: list[Block]) -> Iterator[Found]:
    """Yield each section at the commonest level of heading. Its start is taken as its decision."""
    levels = Counter(block.level for block in blocks[1:] if block.kind == "heading")
    level = max(levels, key=levels.__getitem__, default=0)
    for at, block in enumerate(blocks):
        below = _entry_at(blocks, at) if block.kind == "heading" and block.level == level else []
        is_no_decision = _ABOUT_THE_LOG.match(block.text) or titles.is_template("", block.text)
        if below and not (is_no_decision or only_links(below)):
            record = Record(path, {}, [block, *below])
            entry, text = _as_found(record, lines, blocks, at, at + 1 + len(below))
            yield entry, text._replace(decision=summary(below))


def _table_rows(path: str, lines: list[str], blocks: list[Block]) -> Iterator[Found]:
    """Yield each row of a numbered or dated table of decisions, unless it links to a record."""
    for block in blocks:
        if block.kind != "paragraph" or not block.text.startswith("|"):
            continue
        names, *rows = (_BETWEEN_CELLS.split(row.strip("| ")) for row in block.text.split("\n"))
        labels = [label_of(name.partition(" and ")[0].strip()) for name in names]
        if "decision" not in labels or not ("date" in labels or _NUMBER_COLUMN.fullmatch(names[0])):
            continue
        for number, row in enumerate(rows[1:], block.line + 2):
            cells = dict(zip(labels, map(str.strip, row), strict=False))
            if cells.get("decision") and not any(map(_LINK_TO_A_RECORD.search, row)):
                record = Record(path, {}, _row_as_blocks(cells, number))
                yield record.found(number, lines[number - 1 : number], numbers_in(row[0].strip()))


def _row_as_blocks(cells: dict[str | None, str], line: int) -> list[Block]:
    """Return a row as a section. Beside a column for the choice, `Decision` names the subject."""
    title = plain(cells.get("title") or cells["decision"]).partition(". ")[0]
    found = [Block("heading", title, line, 1)]
    cells = cells | {"decision": cells.get("outcome") or cells["decision"]}
    for label in ("status", "date", "decision", "reason"):
        if cells.get(label):
            found += [Block("heading", label, line, 2), Block("paragraph", cells[label], line)]
    return found


def _as_found(record: Record, lines: list[str], blocks: list[Block], at: int, end: int) -> Found:
    """Return the record that the log holds in its blocks from `at` to before `end`."""
    first = blocks[at].line
    last = blocks[end].line - 1 if end < len(blocks) else len(lines)
    return record.found(first, lines[first - 1 : last], numbers_in(record.sections.heading))


def _entry_at(blocks: list[Block], at: int) -> list[Block]:
    """Return what is under a heading, unless that heads the file, a group or a part of an entry."""
    label, value = field(blocks[at].text)
    if (label and not value) or (at == 0 and not _CALLED_AN_ENTRY.match(blocks[at].text)):
        return []
    below = list(section(blocks, at))
    headings = (block.text for block in below if block.kind == "heading")
    return [] if any(map(_CALLED_AN_ENTRY.match, headings)) else below
