"""The rows of `confirmations.jsonl`: ids, hashes and places, and never a note's text."""

import json
from collections.abc import Sequence
from functools import lru_cache

from daimon_ls.model.formats import work
from daimon_ls.model.formats.ledger_folds import SECOND_NS, order_of, string
from daimon_ls.model.keys import canonical, digest
from daimon_ls.model.notes import Adoption, Confirmation, Json, as_code_ref
from daimon_ls.model.redaction import redact

_shown_name = lru_cache(1000)(redact)
CONFIRMED, WITHDRAWN = "confirmed", "withdrawn"
ADOPTED = "adopted"  # in `as`, on a withdrawn row that names no confirmation


def is_usable(row: Json) -> bool:
    is_named = (
        type(row.get("item_id")) is type(row.get("event_id")) is type(row.get("whose")) is str
    )
    return is_named and row.get("state") in (CONFIRMED, WITHDRAWN) and 0 < order_of(row) < 2**63


def as_confirmation(row: Json, own: bool = False) -> Confirmation:
    commit = string(row, "commit")
    is_hash = len(commit) in (40, 64) and not commit.strip("0123456789abcdef")
    author = _shown_name(string(row, "author"))
    absent, overrules = work.names_of(row), string(row, "overrules")
    when, code = order_of(row) / SECOND_NS, string(row, "code")
    commit_id, event_id = commit if is_hash else None, string(row, "event_id")
    return Confirmation(author, when, commit_id, absent, overrules, own, code, event_id)


def is_adoption(row: Json) -> bool:
    return row.get("as") == ADOPTED and row["state"] == WITHDRAWN


def as_adoption(row: Json, own: bool) -> Adoption:
    author = _shown_name(string(row, "author"))
    return Adoption(author, order_of(row) / SECOND_NS, row["event_id"], own)


def reason_digest(because: str | None) -> str:
    """Return a digest of a note's reason that is too short to give its words away."""
    return digest(canonical(because or ""), 6)


def pin_digest(pin: Json | None) -> str:
    """Return a digest of the author's pin. A confirmation moves a note only until that changes."""
    return digest(json.dumps(pin and as_code_ref([pin]), sort_keys=True), 12)


def paths_digest(paths: Sequence[str] | None) -> str:
    """Return the same for the paths of the author's scope."""
    return digest(json.dumps(list(paths or ())), 12)
