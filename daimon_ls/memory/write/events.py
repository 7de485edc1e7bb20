"""Rows of `events.jsonl`, in the forms that daimon reads."""

import os
import time
from collections.abc import Collection

from daimon_ls.memory.memory import Memory
from daimon_ls.model.formats import checkpoint, ledger_folds, provenance
from daimon_ls.model.notes import Json
from daimon_ls.model.redaction import redact
from daimon_ls.model.times import iso_time

KEY_REF = "forgotten-key:"


def next_second(memory: Memory, refs: Collection[str], after: int = 0) -> int:
    """Return a date later than `after` and than every event on those items.

    Events count whole seconds, so one that must win is dated after the last.
    """
    ledgers = memory.snapshot().disk.ledgers
    rows = (row for one in ledgers.local for row in one.events.rows)
    earlier = (
        ledger_folds.seconds_of(row) for row in rows if ledger_folds.string(row, "item_ref") in refs
    )
    return max(int(time.time()), max(earlier, default=0) + 1, after + 1)


def row(second: int, kind: str, ref: str, status: str, source: str, note: str | None) -> Json:
    checkpoint.check_limits({"note": note, "status": status})
    event = {
        "ts": iso_time(second),
        "kind": kind,
        "item_ref": ref,
        "status": status,
        "source": source,
    }
    return {**event, "note": redact(note)} if note else event


def after(earlier: Json, row: Json) -> Json:
    """Return the row with the repository of the earlier row that it follows."""
    return row | {key: earlier[key] for key in (provenance.KEY,) if key in earlier}


def tombstone(second: int, key: str, note: str | None, item_id: str | None = None) -> Json:
    """Return a tombstone on one id, or without an id, on the value whatever ids hold it."""
    ref = item_id or KEY_REF + os.urandom(8).hex()
    return row(second, "tombstone", ref, ledger_folds.FORGOTTEN + key, "cli", note)
