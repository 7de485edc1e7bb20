"""Changing a bucket's local ledgers, under the lock that daimon also takes."""

import json
import re
import time
from collections.abc import Collection, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from daimon_ls.model import limits
from daimon_ls.model.errors import BadInput
from daimon_ls.model.formats.scrub import keys_of
from daimon_ls.model.notes import Json
from daimon_ls.model.times import iso_time
from daimon_ls.store import jsonl
from daimon_ls.store.checkpoints import pointer_lock

_SET_ASIDE = ".quarantined-lines"
_PROSE_FIELDS = ("note", "item_text", "reason", "evidence", "text")
_JSON_STRING = r'"((?:[^"\\]++|\\.)*+)"?'


def append(ledger: Path, rows: Iterable[Json]) -> None:
    with pointer_lock(ledger.parent):
        jsonl.append(ledger, rows)


def _lines(path: Path) -> list[jsonl.Line]:
    data = jsonl.load(path)
    if len(data) > limits.LEDGER_BYTES:
        raise BadInput(f"{path} is {limits.too_large(limits.LEDGER_BYTES)}; shorten it by hand")
    return list(jsonl.lines(data))


def set_aside_bad_lines(ledger: Path, *, dry_run: bool) -> int:
    """Move bad lines to another file and count them. They are copied first, in case of a kill."""
    if dry_run or not ledger.exists():
        return len([line for line in _lines(ledger) if line.row is None])
    with pointer_lock(ledger.parent):
        lines = _lines(ledger)
        bad = [line for line in lines if line.row is None]
        if bad:
            head = {"ledger": ledger.name, "quarantined_at": iso_time(time.time())}
            rows = [{**head, "kind": line.fault, "text": line.text} for line in bad]
            jsonl.append(ledger.with_suffix(_SET_ASIDE), rows)
            jsonl.write(ledger, (line.text for line in lines if line.row is not None))
    return len(bad)


def _forgotten_key(text: str, keys: Collection[str]) -> str | None:
    """Return the forgotten key that matches the text or a string quoted in it, or None."""
    candidates = [text, text.removeprefix("evidence:")]
    for quoted in re.findall(_JSON_STRING, text):
        with suppress(ValueError):
            candidates.append(json.loads(f'"{quoted}"', strict=False))
    return next(
        (key for candidate in candidates for key in keys_of(candidate) if key in keys), None
    )


def _without_forgotten(value: Any, keys: Collection[str]) -> Any:
    if isinstance(value, list):
        return [_without_forgotten(element, keys) for element in value]
    key = _forgotten_key(value, keys) if isinstance(value, str) and value else None
    return f"[forgotten:{key}]" if key else value


def _scrubbed(line: jsonl.Line, keys: Collection[str]) -> str:
    if line.row is None:
        cleaned: str = _without_forgotten(line.text, keys)
        return cleaned if cleaned == line.text or line.fault == "garbage" else "{" + cleaned
    row = {k: _without_forgotten(v, keys) if k in _PROSE_FIELDS else v for k, v in line.row.items()}
    return line.text if row == line.row else json.dumps(row)


def scrub(bucket: Path, keys: Collection[str]) -> None:
    """Replace forgotten values in every ledger of the bucket, daimon's own ones included."""
    for path in (*bucket.glob("*.jsonl"), *bucket.glob(f"*{_SET_ASIDE}")):
        if any(_scrubbed(line, keys) != line.text for line in _lines(path)):
            with pointer_lock(bucket):
                jsonl.write(path, [_scrubbed(line, keys) for line in _lines(path)])
