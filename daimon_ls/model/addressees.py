"""Works out which teammate a note is addressed to, by `--to` or by `@Name` in its text."""

import re
from collections.abc import Iterator, Mapping

from daimon_ls.model.errors import BadInput
from daimon_ls.model.printable import one_line
from daimon_ls.model.search.query import names_author
from daimon_ls.model.search.terms import fold

_LISTED = 20
_CODE = r"```.*?```|`[^`]*`"
_AT_SIGN = r"(?<![^\s(\[,;:\"“¿])@(?=\w)"  # never inside an address or a path
_NAME_ENDS = r"(?![\w(/@=]|[.-]\w)"  # as `@retry(3)`, `@app.route` and `@types/node` do not

Names = Mapping[str, str]  # each name that a teammate has had, and the one that they have now


def named(typed: str, teammates: Names) -> str:
    """Return the one teammate with that name or part of a name, or else raise BadInput."""
    wanted = fold(typed).removeprefix("@").split()
    matches = (
        {now for name, now in teammates.items() if name == typed}
        or {now for name, now in teammates.items() if fold(name).split() == wanted}
        or {
            now
            for name, now in teammates.items()
            if wanted and wanted[0] in fold(name).split()
            if names_author(typed, name)
        }
        or {now for name, now in teammates.items() if names_author(typed, name)}
    )
    if len(matches) == 1:
        return matches.pop()
    shown = one_line(typed, 80)
    if matches:
        raise BadInput(f"“{shown}” could be {listing(matches, 'or')}; give more of the name")
    if not teammates:
        raise BadInput(f"no teammate is called “{shown}”, as none has shared a note yet")
    known = listing(set(teammates.values()), "and")
    raise BadInput(f"no teammate is called “{shown}”; the team has notes from {known}")


def mentioned(text: str, teammates: Names) -> Iterator[set[str]]:
    """Yield the teammates that each `@Name` could mean: those with the longest match."""
    prose = " ".join(fold(re.sub(_CODE, " ", text, flags=re.DOTALL)).split())
    for sign in re.finditer(_AT_SIGN, prose):
        by_length: dict[int, set[str]] = {}
        for name, now in teammates.items():
            words = fold(name).split()
            for count in range(1, len(words) + 1):
                start = "[ .-]?".join(map(re.escape, words[:count]))
                if found := re.compile(start + _NAME_ENDS).match(prose, sign.end()):
                    by_length.setdefault(found.end(), set()).add(now)
        if by_length:
            yield by_length[max(by_length)]


def listing(names: set[str], conjunction: str) -> str:
    shown = [one_line(name, 80) for name in sorted(names)[:_LISTED]]
    if len(names) > _LISTED:
        shown.append(f"{len(names) - _LISTED} more")
    *others, last = shown
    return f"{', '.join(others)} {conjunction} {last}" if others else last
