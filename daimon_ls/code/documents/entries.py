"""What one file says by itself, before it is compared with the others."""

from typing import NamedTuple

from daimon_ls.code.documents.document import DocumentText, Kind, Status


class Entry(NamedTuple):
    """One document of a file. It starts with the same fields as `Document`, but for the path."""

    line: int
    end_line: int
    kind: Kind
    title: str
    status: Status = "standing"
    date: str | None = None
    scope: tuple[str, ...] = ()
    hosts: tuple[str, ...] = ()
    fingerprint: str = ""
    names: tuple[str, ...] = ()  # what other records call it, or a hash that its copies share
    replaced_by: tuple[str, ...] = ()  # paths and names, the most exact first
    replaces: tuple[str, ...] = ()  # for each record its paths and names, one on each line


class Reading(NamedTuple):
    """The result of reading one file."""

    entries: tuple[Entry, ...] = ()
    hosts: tuple[str, ...] = ()
    imports: tuple[str, ...] = ()  # the instruction files that its host loads along with it
    why_not_read: str | None = None
    is_fault: bool = False  # it is huge or broken, rather than rightly left out


Found = tuple[Entry, DocumentText]
