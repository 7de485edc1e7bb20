"""What the readers find in a checkout: documents, and the files that they had to skip."""

from collections.abc import Callable
from typing import Literal, NamedTuple

from daimon_ls.code.documents import globs

Kind = Literal["record", "rule", "passage"]
Status = Literal["standing", "proposed", "replaced"]


class DocumentText(NamedTuple):
    """The long parts of a document, which are loaded only when somebody asks for them."""

    decision: str = ""
    reason: str | None = None
    body: str = ""
    mentions: tuple[str, ...] = ()


class Document(NamedTuple):
    """A decision record, a rule file that has a scope, or a section of an instruction file.

    Every text in it is redacted. Paths are relative to the checkout, with forward slashes.
    """

    item_id: str  # depends on the path, and on no text but a heading
    path: str
    line: int  # counted from 1
    end_line: int  # the last line, included
    kind: Kind
    title: str
    status: Status
    date: str | None  # YYYY-MM-DD
    scope: tuple[str, ...]  # what it declares, as patterns of `globs`; empty if it declares none
    hosts: tuple[str, ...]  # the keys of `hosts.table.HOSTS` that load it, or a copy, by themselves
    successor: str | None  # the path of the record that replaced it
    copies: tuple[str, ...]  # the other files that hold the same rule or passage
    fingerprint: str  # differs whenever its text does
    load_text: Callable[[str], DocumentText]  # takes the fingerprint

    @property
    def decision(self) -> str:
        """Return the decision, or how a rule or passage starts, as short plain text."""
        return self.load_text(self.fingerprint).decision

    @property
    def reason(self) -> str | None:
        """Return the reason for the decision, if the record gives one."""
        return self.load_text(self.fingerprint).reason

    @property
    def body(self) -> str:
        """Return the whole text, for searching."""
        return self.load_text(self.fingerprint).body

    @property
    def mentions(self) -> tuple[str, ...]:
        """Return the names and paths that it mentions, those in its title and decision first.

        One that it marks as code is in backticks, so `CodeIndex.links` can read them when joined.
        """
        return self.load_text(self.fingerprint).mentions

    def covers(self, path: str) -> bool:
        """Tell whether the scope that it declares covers this file."""
        return globs.covers(self.scope, path)


class Skipped(NamedTuple):
    """A file that looks like a document and was not read."""

    path: str
    cause: str  # completes a sentence that starts with the path, such as "is larger than 512 KB"
