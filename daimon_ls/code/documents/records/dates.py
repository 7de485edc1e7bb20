"""Reads dates as people write them in records."""

import datetime
import re

_YEAR_FIRST = re.compile(r"(?<!\d)((?:19|20)\d\d)(?:[-/.年]|(?=\d{4}))(\d\d?)[-/.月]?(\d\d?)(?!\d)")
_YEAR_LAST = re.compile(r"(?<!\d)(\d\d?)([-/.])(\d\d?)\2(\d{4})")
_WITH_MONTH = re.compile(
    r"(?:(\d\d?)\w{0,2} )?([A-Z][a-z]{2})[a-z]*\.?,? (?:(\d\d?)\w{0,2},? )?(\d{4})"
)
_MONTHS = "JanFebMarAprMayJunJulAugSepOctNovDec"


def date_in(text: str) -> str | None:
    """Return a date in the text as YYYY-MM-DD, unless its day and month could be swapped."""
    text = text[:200]
    if (found := _YEAR_FIRST.search(text)) and len(found[0]) >= len("20200101"):
        year, month, day = map(int, found.groups())
    elif (found := _WITH_MONTH.search(text)) and found[2] in _MONTHS:
        year, day = int(found[4]), int(found[1] or found[3] or 0)
        month = _MONTHS.index(found[2]) // 3 + 1
    elif found := _YEAR_LAST.search(text):
        day, month, year = int(found[1]), int(found[3]), int(found[4])
        if month > 12:
            day, month = month, day
        elif found[2] != "." and day <= 12 and day != month:
            return None
    else:
        return None
    try:
        return datetime.date(year, month, day).isoformat()
    except ValueError:
        return None
