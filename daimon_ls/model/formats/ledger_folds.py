"""Reduces each ledger's rows to their effect. Row order and duplicates never matter."""

import json
from collections.abc import Iterable
from typing import Any, Literal, NamedTuple

from daimon_ls.model.notes import KINDS, Json, State
from daimon_ls.model.people import person_key
from daimon_ls.model.printable import encodable
from daimon_ls.model.times import parse_time

HUMAN_CHANNELS = ("cli-tty", "ui", "signed")
FORGOTTEN = "forgotten:"
LIFTED = "reopened:unforget"
RETIRED = "retired"
FORGOTTEN_NOTE = "forgotten"  # in `as`, on a published resolution that names a forgotten note
UNDOES = "undoes"  # on a resolution: the `ts` of the row that it undoes, or one of the next two
UNDOES_NOTE = "note"  # the note was recorded by mistake
UNDOES_LINK = "link"  # a link closed the note; only earlier versions need this row
REACH = "reach"  # on a local tombstone that does not reach everywhere
# A forget of a shared note hides its words everywhere. One of a note that was never shared reaches
# only other such notes, and one of a private note only private notes.
Reach = Literal["everywhere", "unshared", "private"]
SECOND_NS = 1_000_000_000
_CANDIDATES = ("resolving-candidate", "supersede-candidate", "corroborat")
_TRUST_RANKS = {"quarantined": 0, "confirmed": 1, "dismissed": 2, "released": 2}
_TRANSITIONS = {
    ("candidate", "confirmed"): "active",
    ("candidate", "dismissed"): "dismissed",
    ("active", "released"): "released",
}


def string(row: Json, name: str) -> str:
    value = row.get(name)
    if not isinstance(value, str):
        return ""
    return (value if value.isascii() else encodable(value)).strip()


def order_of(row: Json) -> int:
    order: Any = row.get("order")
    try:
        return int(order)
    except (TypeError, ValueError, OverflowError):
        return 0


def seconds_of(row: Json) -> int:
    return int(parse_time(row.get("ts")) or 0)


def _as_text(row: Json) -> str:
    return json.dumps(row, sort_keys=True)


def status_of(row: Json) -> str:
    return string(row, "status").lower()


def closes(status: str) -> bool:
    """Tell whether a status closes a note. Any does, unless it reopens or is only a claim."""
    return bool(status) and not status.startswith(("reopen", *_CANDIDATES))


def state_after(status: str) -> State:
    """Return the state of a note that has been given that status."""
    if not closes(status):
        return "open"
    if status == RETIRED:
        return "retired"
    return "superseded" if status.startswith("supersed") else "resolved"


def is_candidate(status: str) -> bool:
    return status.startswith(_CANDIDATES)


def latest_events(rows: Iterable[Json]) -> dict[str, Json]:
    """Return the row of `events.jsonl` that is in force for each item."""

    def rank(row: Json) -> tuple[int, int, str]:
        status = status_of(row)
        tie = 2 if status.startswith("reopen") else 0 if is_candidate(status) else 1
        return seconds_of(row), tie, _as_text(row)

    return {ref: row for row in sorted(rows, key=rank) if (ref := string(row, "item_ref"))}


def forgotten_key(row: Json) -> str | None:
    status = status_of(row)
    return status.removeprefix(FORGOTTEN).strip() if status.startswith(FORGOTTEN) else None


class Forget(NamedTuple):
    key: str
    reach: Reach


class ForgottenNote(NamedTuple):
    """A note that is forgotten in every revision, for as long as the value is."""

    whose: str
    item_id: str
    key: str

    def is_of(self, author: str) -> bool:
        return person_key(self.whose) == person_key(author)


class Forgets(NamedTuple):
    refs: dict[str, Forget]  # by item id, or by the name of a row on a value
    notes: list[ForgottenNote]
    lifted: dict[str, int]  # value key -> the date of the newest tombstone that was lifted


def fold_forgets(rows: list[Json], *, private: bool = False) -> Forgets:
    """Return the forgets that stand. `private` says that the ledger is in the private store."""
    latest = latest_events(rows)
    refs, notes = {}, []
    for ref, row in latest.items():
        if key := forgotten_key(row):
            refs[ref] = Forget(key, _reach_of(row, private))
            if refs[ref].reach == "everywhere" and (whose := string(row, "whose")):
                notes.append(ForgottenNote(whose, ref, key))
    standing = {forget.key for forget in refs.values()}
    lifted: dict[str, int] = {}
    for row in rows:
        key, last = forgotten_key(row), latest.get(string(row, "item_ref"))
        if key and last and key not in standing and status_of(last) == LIFTED:
            lifted[key] = max(lifted.get(key, 0), _lifted_through(last))
    return Forgets(refs, notes, lifted)


def _reach_of(tombstone: Json, private: bool) -> Reach:
    if tombstone.get(REACH) == "unshared":
        return "unshared"
    return "private" if private or tombstone.get(REACH) == "private" else "everywhere"


def forgotten_note(row: Json) -> ForgottenNote | None:
    """Read a row of `resolutions.jsonl` that names a forgotten note.

    Earlier versions take it to resolve the note.
    """
    note = ForgottenNote(string(row, "whose"), string(row, "item_id"), string(row, "key"))
    return note if row.get("as") == FORGOTTEN_NOTE and all(note) else None


def _lifted_through(lift: Json) -> int:
    """Return the date of the last tombstone that a lift covers, even if it is dated ahead."""
    return int(parse_time(lift.get("through")) or seconds_of(lift))


class Quarantine(NamedTuple):
    id: str
    state: str  # candidate, active, dismissed or released
    kind: str
    key: str
    proposal: Json
    activation: Json | None
    history: tuple[Json, ...]  # the rows that changed its state, in order


def fold_trust(rows: Iterable[Json]) -> dict[str, Quarantine]:
    """Return the state of each quarantine in a local `trust.jsonl`."""
    known = {_as_text(row): row for row in rows if string(row, "event") in _TRUST_RANKS}

    def rank(text: str) -> tuple[int, int, str, str]:
        row = known[text]
        return order_of(row), _TRUST_RANKS[string(row, "event")], string(row, "event_id"), text

    records: dict[str, Quarantine] = {}
    for text in sorted(known, key=rank):
        row = known[text]
        if record := _advance(records.get(string(row, "quarantine_id")), row):
            records[record.id] = record
    return records


def _advance(record: Quarantine | None, row: Json) -> Quarantine | None:
    event, human = string(row, "event"), string(row, "channel") in HUMAN_CHANNELS
    history = (*(record.history if record else ()), row)
    if event == "quarantined":
        active = human and row.get("ratified") is True
        if record and (record.state == "active" or (record.state == "candidate" and not active)):
            return None
        name, kind, key = (string(row, f).lower() for f in ("quarantine_id", "kind", "value_key"))
        state = "active" if active else "candidate"
        return Quarantine(name, state, kind, key, row, row if active else None, history)
    if record and human and (after := _TRANSITIONS.get((record.state, event))):
        activation = row if after == "active" else record.activation
        return record._replace(state=after, activation=activation, history=history)
    return None


class QuarantineClaim(NamedTuple):
    """The last row that one author published about one quarantine."""

    id: str
    kind: str
    key: str
    active: bool
    row: Json


def fold_claims(rows: Iterable[Json]) -> dict[str, QuarantineClaim]:
    """Return the last claim on each quarantine in one author's `quarantines.jsonl`."""
    claims = []
    for row in rows:
        kind, key, state = (string(row, f).lower() for f in ("kind", "value_key", "state"))
        if kind in KINDS and key and state in ("active", "released"):
            name = string(row, "quarantine_id") or f"{kind}:{key}"
            claims.append(QuarantineClaim(name, kind, key, state == "active", row))
    claims.sort(
        key=lambda c: (order_of(c.row), not c.active, string(c.row, "event_id"), _as_text(c.row))
    )
    return {claim.id: claim for claim in claims}


class Resolution(NamedTuple):
    """A row that closes or reopens a note. The one that sorts last is in force."""

    order: int  # nanoseconds
    reopened: bool
    author: str
    status: str
    whose: str = ""  # the note's author; empty in rows from daimon and earlier versions
    undoes: str = ""


Resolutions = list[tuple[str, Resolution]]  # each with the id of its note


def local_resolutions(rows: list[Json], author: str) -> Resolutions:
    """Return the resolutions among local rows. An agent's claim neither makes nor undoes one.

    They are each note's last row that was not undone, and every row that undoes something.
    """
    final = [row for row in rows if status_of(row) and not is_candidate(status_of(row))]
    undos = [row for row in final if string(row, UNDOES)]
    undone = {(string(row, "item_ref"), row[UNDOES]) for row in undos}
    final = [
        row
        for row in final
        if not string(row, UNDOES) and (string(row, "item_ref"), string(row, "ts")) not in undone
    ]
    last = [
        row
        for whose in sorted({string(row, "whose") for row in final})
        for row in latest_events(r for r in final if string(r, "whose") == whose).values()
        if not status_of(row).startswith(FORGOTTEN)
    ]
    return [(string(row, "item_ref"), _as_resolution(row, author)) for row in (*last, *undos)]


def _as_resolution(row: Json, author: str) -> Resolution:
    order, status, whose = seconds_of(row) * SECOND_NS, status_of(row), string(row, "whose")
    return Resolution(order, not closes(status), author, status, whose, string(row, UNDOES))


def read_resolution(row: Json, author: str) -> tuple[str, Resolution] | None:
    """Read a row of `resolutions.jsonl`. Earlier versions read our `retired` as resolved."""
    ref, state, order = string(row, "item_id"), string(row, "state").lower(), order_of(row)
    if not (ref and state in ("resolved", "superseded", "reopened") and 0 <= order < 2**63):
        return None
    status = RETIRED if state == "resolved" and row.get("as") == RETIRED else state
    name, whose = string(row, "author") or author, string(row, "whose")
    return ref, Resolution(order, state == "reopened", name, status, whose, string(row, UNDOES))
