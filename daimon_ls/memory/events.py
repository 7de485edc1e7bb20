"""Rows of `events.jsonl`, in the forms that daimon reads."""

import time
from collections.abc import Collection
from pathlib import Path

from daimon_ls.memory.session import Memory
from daimon_ls.model import checkpoint, folds
from daimon_ls.model.notes import Json
from daimon_ls.model.redaction import redact
from daimon_ls.model.times import stamp
from daimon_ls.store import checkpoints, journal, layout


def bucket_of(memory: Memory) -> Path:
    return memory.settings.checkpoint_dir / memory.project.bucket


def next_second(memory: Memory, refs: Collection[str], after: int = 0) -> int:
    """Events count whole seconds, so one that must win is dated after the last on its item."""
    ledgers = memory.view().ground.ledgers
    rows = (row for one in ledgers.local for row in one.events.rows)
    earlier = (folds.seconds_of(row) for row in rows if folds.string(row, "item_ref") in refs)
    return max(int(time.time()), max(earlier, default=0) + 1, after + 1)


def row(second: int, kind: str, ref: str, status: str, source: str, note: str | None) -> Json:
    checkpoint.check_limits({"note": note, "status": status})
    event = {"ts": stamp(second), "kind": kind, "item_ref": ref, "status": status, "source": source}
    return {**event, "note": redact(note)} if note else event


def append(memory: Memory, rows: list[Json], ledger: str = layout.EVENTS) -> None:
    journal.append(bucket_of(memory) / ledger, rows)
    checkpoints.record_root(bucket_of(memory), memory.project.root)
