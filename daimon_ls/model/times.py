"""Writes times in daimon's one form, and reads them in many."""

import time
from datetime import UTC, datetime

from daimon_ls.model.printable import plural

DAY = 86_400
CLOCK_SKEW = 300  # seconds by which sound clocks may differ
UNDATED = "undated"  # a document that gives no date has the time 0
_LATEST = 253_402_214_400  # the year 9999
_UNITS = (("year", 365 * DAY), ("month", 30 * DAY), ("day", DAY), ("hour", 3600), ("minute", 60))


def iso_time(epoch: float) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(epoch))


def iso_day(epoch: float) -> str:
    return iso_time(epoch)[:10] if epoch else UNDATED


def parse_time(value: object) -> float | None:
    """Read ISO 8601, which is UTC unless it says otherwise, or seconds since the epoch."""
    epoch = _epoch(value)
    return float(epoch) if epoch is not None and 0 < epoch < _LATEST else None


def _epoch(value: object) -> float | None:
    if isinstance(value, int | float) and not isinstance(value, bool):
        return value
    if not isinstance(value, str):
        return None
    try:
        moment = datetime.fromisoformat(value.strip().upper().removesuffix(" UTC"))
        return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
    except (ValueError, OverflowError):
        return None


def age(epoch: float) -> str:
    if not epoch:
        return UNDATED
    seconds = time.time() - epoch
    for unit, size in _UNITS:
        if (count := int(seconds // size)) >= 1:
            return f"{plural(count, unit)} ago"
    return "just now"
