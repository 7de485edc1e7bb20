"""The filters that a search box offers."""

from collections.abc import Iterable

from daimon_ls.model.notes import Json
from daimon_ls.model.printable import one_line
from daimon_ls.model.search.query import Query


def offered(query: Query, folders: Iterable[str]) -> list[Json]:
    """Return the kinds of filter that the query lacks, or none once it has words to find."""
    possible = [
        (query.since, "since:1w", "recorded, changed or closed this week; also a date"),
        (query.standing, "is:standing", "typed or confirmed by a person"),
        (query.kinds, "kind:decision", "only decisions"),
        (query.kinds, "kind:question", "only questions"),
        (query.authors, "author:me", "your own; also a teammate's name"),
        *((query.paths, _in(folder), "on the code in this folder") for folder in folders),
    ]
    unused = ({"text": text, "about": about} for used, text, about in possible if not used)
    return [] if query.words else list(unused)


def _in(folder: str) -> str:
    return one_line(f'in:"{folder}"' if " " in folder else f"in:{folder}")
