"""Reads a record's title, and tells templates and indexes by their titles and file names."""

import re

from daimon_ls.code.documents.markup import front_matter
from daimon_ls.code.documents.markup.markdown import plain
from daimon_ls.code.documents.records.sections import Sections, values_of

_RECORD = r"(?i:adr|nr\.|decision(?: record)?|architectur\w+ decision record(?: \(adr\))?)"
_NUMBER_AFTER_TITLE = re.compile(r"(?<=\S) [-–—(] ?ADR[- ]?\d+\)?$")
_NUMBER_BEFORE_TITLE = re.compile(
    rf"(?:\[?{_RECORD}[-_ #]*\d[\d.-]*\]?[:.\s—–-]*|{_RECORD}\s*[:—–-]\s|Title:\s"
    r"|(?:[A-Z]+-)+\d+\s*[:.—–-]\s|(?:\d{1,4}|n)(?:[.:)]|\s[—–-])\s|0\d+[-\s])\s*"
)
_TEMPLATE = r"template|vorlage|mod[eè]le|gabarit|plantilla|modelo|skeleton|example|sample"
_TEMPLATE_NAME = re.compile(
    r"(?:[\W\d_]|m?adr|architectur(?:e|al)|decisions?|records?|bare|minimal|short|long|full|new"
    rf"|de|[xn]{{3,4}}|(?P<word>{_TEMPLATE}))*+"
)
_UNNUMBERED_TEMPLATE = re.compile(
    rf"(?:[a-z]+[-_]){{0,2}}(?:adr)?[\W_]*(?:0+|x+|n+)[\W_].*(?:{_TEMPLATE})|.*\.template$"
)
_PLACEHOLDER = re.compile(
    r"(?:adr)?(?:[\W\d]|[xn]{3,4})*?"
    r"(?:\[[^\]]*\]|\{+[^{}]*\}+|<[^<>]*>|(?:short |decision )?title(?: of .*| here)?|titre|titel)"
)
_INDEX_NAME = re.compile(
    r"[\W\d_]*(?:adrs?[-_])?(?:index|toc|about|readme|summary|overview|contributing|changelog"
    r"|license|process|guide(?:lines)?)"
)


def title_of(name: str, fields: dict[str, str], sections: Sections) -> str:
    """Return the title without its number. `name` is the file's, which is the last resort."""
    labelled = [*sections.lines_under("title"), *values_of("title", sections.header), ""][0]
    for title in (front_matter.scalar(fields.get("title", "")), plain(labelled), sections.heading):
        for _ in range(2):  # "7. ADR-007: …"
            title = title[found.end() :] if (found := _NUMBER_BEFORE_TITLE.match(title)) else title
        if title and not re.fullmatch(_RECORD, title):
            return _NUMBER_AFTER_TITLE.sub("", title[:1000])
    words = re.sub(r"^(?:adr)?[\W\d_]*", "", name)
    return re.sub("[-_]+", " ", words).capitalize() or name


def is_template(name: str, title: str) -> bool:
    """Tell whether this is a form to fill in. A record about templates is none."""
    title = title.lower()[:200]
    if any((found := _TEMPLATE_NAME.fullmatch(one)) and found["word"] for one in (name, title)):
        return True
    return bool(_UNNUMBERED_TEMPLATE.match(name) or _PLACEHOLDER.fullmatch(title))


def is_index(name: str) -> bool:
    """Tell whether a file's name is that of a page about the records."""
    return _INDEX_NAME.fullmatch(name) is not None
