"""Understands the lines in which a record states its status, or that it replaces another."""

import re
from collections.abc import Iterator

from daimon_ls.code.documents.document import Status
from daimon_ls.code.documents.records.dates import date_in
from daimon_ls.code.documents.records.references import Links, references
from daimon_ls.code.documents.records.status_words import STATUS_WORD, meaning, status_of_word

_PRECEDENCE: tuple[Status, ...] = ("replaced", "standing", "proposed")
_LINK = re.compile(r"\[((?:[^\[\]]|\[[^\[\]]*\]){0,200})\]\(<?([^()<>]{0,300})>?\)")
_NOT_CHOSEN = re.compile(r"~~[^~]{1,200}~~|\[ \][^\[]{0,40}")
_DECORATION = re.compile(r'[*`"]|(?<!\w)_+|_+(?!\w)|\[[xX]\]')
_CLAUSE_END = re.compile(r"[;,(→—–|]|->|\s-\s|\.\s")
_FILLERS = re.compile(r"(?:[\W\d_]|(?:and|but|then|later|now|fully|note|warning|status|update)\b)*")
_ABOUT_ITSELF = re.compile(
    r"this (?:adr|decision|record|document|proposal)(?: record)? (?:is|was|has been) "
    r"(?:now |since |later |fully )?"
)
_SUPERSEDES = re.compile(
    r"(?:this (?:adr |decision |record )?)?(?:super[sc]edes|replaces|obsoletes|invalidates)\b"
)
_AFTER_A_STATUS = re.compile(r"[\W_]*(?:$|\d|(?:by|on|in|as|with|see|since|par|durch|por)\b)")
_PARTLY = re.compile(
    r"\b(?:part(?:ly|ial|ially|s)?|sections?|aspects?|portions?|clauses?|only)\b|['’]s\b"
    r"|[\d§]\W{1,3}(?:decision|point|item)s? #?\d"
)
# As in "Superseded by (the name only): ADR-9", and "Superseded by ADR-9, only its last clause".
_BY_FOR_ONE_PART = re.compile(r"\W*by(?: ?\([^()]*\bonly\)|[^;]*?[\d§]\W+only (?:the|its)\b)")
_FIELD_VALUE = re.compile(r"(?:[ _-]*by\s*(?:[:|]|$)|\s*[:|])[\s:|]*(.*)")
_NO_VALUE = re.compile(r"\W*(?:none|n/?a|nothing|null|no|not)\b|[(\[{<]|\S*[\s|]*$")
_BY_A_RECORD = re.compile(r"\W*(?:by|par|durch|por)\W*(?:§|adr)|:\s*\d|[ .!]*$")
_EXPLAINS_THE_WORD = re.compile(r"\s*\|(?: +[^\s\d§|]+){3,}[ |]*$")  # a row of a table of statuses
_LIST_OF_CHOICES = re.compile(r"[|/].*[|/]|,.*,.*(?:,| or )")
_LONGEST_LINE = 1000
_MOST_CLAUSES = 30


class Claims:
    """What the lines that it has read say about one record."""

    def __init__(self, path: str) -> None:
        self._path = path
        self._said: set[Status] = set()
        self.replaced_by: list[str] = []  # paths and names, the most exact first
        self.replaces: list[str] = []  # for each record its paths and names, one on each line
        self.is_partly_replaced = False
        self.lists_every_status = False  # as a template does

    @property
    def status(self) -> Status | None:
        """Return the latest stage of those that were stated, since a status may be a history."""
        return next((status for status in _PRECEDENCE if status in self._said), None)

    def read(self, line: str, *, is_status: bool) -> None:
        """Read a line of the status, or another that may speak of a replacement."""
        text, links = _simplified(line)
        stated = set(map(meaning, STATUS_WORD.finditer(text))) if is_status and not links else ()
        if len(stated) == len(_PRECEDENCE) and _LIST_OF_CHOICES.search(text):
            self.lists_every_status = True
            return
        for at, (clause, rest) in enumerate(_clauses(text)):
            if verb := _SUPERSEDES.match(clause):
                if not _PARTLY.search(rest.partition(";")[0]):
                    listed = references(self._path, rest[verb.end() :], links, only_listed=True)
                    self.replaces += map("\n".join, listed)
                continue
            if itself := _ABOUT_ITSELF.match(clause):
                clause, rest = clause[itself.end() :], rest[itself.end() :]
            # The first clause is about the status whatever its form. Later ones may be any prose.
            is_first = is_status and not self._said
            word = STATUS_WORD.search(clause) if is_first and at == 0 else STATUS_WORD.match(clause)
            if not word or not (is_first or itself or _AFTER_A_STATUS.match(clause, word.end())):
                continue
            start, after = clause[: word.end() + len(" in part")], rest[word.end() :]
            if meaning(word) != "replaced":
                if is_status and (is_first or at == 0 or "→" in text or "->" in text):
                    self._said.add(meaning(word))
            elif _PARTLY.search(start) or _BY_FOR_ONE_PART.match(after):
                self.is_partly_replaced = True
                self._said.add("standing")
            elif not is_first and self._is_empty_field(after, links):
                continue
            elif is_status or itself or (at == 0 and _is_notice(word[0], after)):
                self._said.add("replaced")
                for names in references(self._path, after, links):
                    self.replaced_by += names

    def _is_empty_field(self, after: str, links: Links) -> bool:
        """Tell whether this follows the first word of `Superseded by: none`, in any language."""
        if not (value := _FIELD_VALUE.match(after)) or not _NO_VALUE.match(value[1]):
            return False
        return not date_in(after) and not any(references(self._path, value[1], links))


def _is_notice(word: str, after: str) -> bool:
    """Tell whether a line outside the status, which starts with this word, is about the record."""
    if _EXPLAINS_THE_WORD.match(after):
        return False
    return word.startswith("super") or _BY_A_RECORD.match(after) is not None


def _simplified(line: str) -> tuple[str, Links]:
    """Return the line, plain and in lower case with `§0§` for its first link, and the links."""
    links: Links = []

    def replace(link: re.Match[str]) -> str:
        links.append((link[1], link[2]))
        words = link[1].lower().removeprefix("status:").strip()  # a badge may state the status
        return f"{words if status_of_word(words) else ''} §{len(links) - 1}§"

    text = _NOT_CHOSEN.sub("", line[:_LONGEST_LINE]).replace("§", " section ")
    return _DECORATION.sub("", _LINK.sub(replace, text)).lower(), links


def _clauses(text: str) -> Iterator[tuple[str, str]]:
    """Yield each clause from its first telling word, alone and with the rest of the line."""
    start = 0
    for end in [*(found.end() for found in _CLAUSE_END.finditer(text)), len(text)][:_MOST_CLAUSES]:
        fillers = _FILLERS.match(text, start, end)
        if (first := fillers.end() if fillers else start) < end:
            yield text[first:end], text[first:]
        start = end
