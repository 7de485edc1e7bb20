"""Finds the places in which a record states its status and its date."""

import posixpath
import re
from collections.abc import Iterator
from itertools import islice

from daimon_ls.code.documents.document import Status
from daimon_ls.code.documents.markup import front_matter
from daimon_ls.code.documents.records.claims import Claims
from daimon_ls.code.documents.records.dates import date_in
from daimon_ls.code.documents.records.labels import LABEL_LEVEL, field
from daimon_ls.code.documents.records.sections import MOST_LINES, Sections, statements, values_of
from daimon_ls.code.documents.records.status_words import status_of_word

_RELATION_FIELDS = {
    "supersededby": "Superseded by:",
    "replacedby": "Superseded by:",
    "supersedes": "Supersedes",
    "replaces": "Supersedes",
}
_DATE_FIELDS = ("date", "revdate", "created", "decided", "decisiondate")
_MARK_IN_TITLE = re.compile(r"[\[(]([A-Za-z]+)(?: by [^\[\]()]*)?[\])]|^([A-Z]+):")
_RELATION_HEADING = re.compile(r"(?i)super[sc]ede(?:s|d by)")
_RELATION_LINE = re.compile(r"(?i)\W*(?:super[sc]ede|replace[sd]|this )")
_BANNER = re.compile(
    r"(?i)\W*(?:\w+\W+)?this (?:adr|record|decision) (?:is|was|has been) (?:now )?\W*super"
)
_ABOUT_ANOTHER_DATE = re.compile(r"(?i)super[sc]ede|\]\(")


class StatusReader:
    """Reads the status and the date of one record."""

    def __init__(self, path: str, fields: dict[str, str], sections: Sections) -> None:
        self._path, self._fields, self._sections = path, fields, sections
        self._lines = list(islice(self._status_lines(), MOST_LINES))
        self.claims = Claims(path)
        for line in self._lines:
            self.claims.read(line, is_status=True)
        for line in islice(self._other_lines(), 2 * MOST_LINES):
            self.claims.read(line, is_status=False)

    @property
    def status(self) -> Status:
        """Return the status. A record that states none, and is in no folder for one, stands."""
        by_folder = status_of_word(posixpath.basename(posixpath.dirname(self._path)).lstrip("_."))
        if "replaced" in (by_folder, self.claims.status):
            return "replaced"
        if front_matter.scalar(self._fields.get("draft", "")).lower() == "true":
            return "proposed"
        return self.claims.status or by_folder or "standing"

    @property
    def date(self) -> str | None:
        """Return the date that the record gives itself, or else one in its path."""
        header = self._sections.header
        written = [
            *(value for key, value in self._fields.items() if key.startswith(_DATE_FIELDS)),
            *values_of("date", header + self._lines),
            *(line for line in self._lines if not _ABOUT_ANOTHER_DATE.search(line)),
            *(line for line in header if len(line) < len("Wednesday, 30 September 2026")),
            *reversed(self._path.split("/")[-2:]),
        ]
        return next(filter(None, map(date_in, written)), None)

    def _status_lines(self) -> Iterator[str]:
        sections, blocks = self._sections, self._sections.blocks
        stated = self._fields.get("status", "").splitlines() + values_of("status", sections.header)
        yield from stated
        # A status in a subsection further down is that of an option or of a task.
        main_levels = (blocks[at].level for at in sections.named("decision", "context"))
        lowest = min(main_levels, default=LABEL_LEVEL)
        for at in sorted(sections.named("status"), key=lambda at: blocks[at].level)[:1]:
            if blocks[at].level <= lowest or at == min(sections.labels):
                yield from filter(None, [field(blocks[at].text)[1]])
                yield from sections.lines_at(at)
                return
        if not stated:
            lines = list(sections.lines_under("decision", "context", "summary", "consequences"))
            lines += () if sections.named("options") else statements(blocks[-2:])
            yield from values_of("status", lines)[:1]

    def _other_lines(self) -> Iterator[str]:
        """Yield the lines outside the status that may speak of a replacement."""
        sections = self._sections
        for key, words in _RELATION_FIELDS.items():
            if value := front_matter.scalar(self._fields.get(key, "")):
                yield f"{words} {value}"
        mark = _MARK_IN_TITLE.search(sections.heading)
        if mark and status_of_word(mark[1] or mark[2]) == "replaced":
            yield f"This record is {mark[0].strip('[]():')}"
        yield from sections.header
        yield from filter(_RELATION_LINE.match, sections.lines_under("links"))
        for at, block in enumerate(sections.blocks):
            if block.kind == "heading" and _RELATION_HEADING.fullmatch(block.text):
                yield from (f"{block.text}: {line}" for line in sections.lines_at(at))
            elif block.kind == "paragraph" and _BANNER.match(block.text[:100]):
                yield " ".join(block.text.split())
