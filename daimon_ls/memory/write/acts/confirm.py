"""Confirms that a note is still true, and takes a confirmation back."""

import os
import time
from collections.abc import Iterable, Sequence
from pathlib import Path

from daimon_ls.memory.inbox import waiting
from daimon_ls.memory.memory import Memory
from daimon_ls.memory.read import lookup
from daimon_ls.memory.read.confirmed_code import describe_code
from daimon_ls.memory.write import routes
from daimon_ls.memory.write.acts import suggestions
from daimon_ls.memory.write.outcome import Outcome, together
from daimon_ls.memory.write.recording import pins, places
from daimon_ls.memory.write.transaction import OutgoingRow, Transaction, recording
from daimon_ls.model.errors import Refused
from daimon_ls.model.formats import applies_to, confirmations, work
from daimon_ls.model.formats.confirmations import CONFIRMED, WITHDRAWN
from daimon_ls.model.formats.ledger_folds import SECOND_NS
from daimon_ls.model.formats.provenance import KEY as REPOSITORY
from daimon_ls.model.notes import Json, Note, objection_digest
from daimon_ls.model.times import iso_time
from daimon_ls.store import layout
from daimon_ls.system import git

UNIQUE_BY = ("event_id",)
_REPEATED_SECONDS = 60
_AGENTS_REPLY = "an agent can reply to it"


def confirm(
    memory: Memory, targets: Sequence[str], *, at: places.At = None, cwd: Path | None = None
) -> Outcome:
    """Confirm the notes. Nothing is written unless every target is sound."""
    memory.actor.require_person("confirm", _AGENTS_REPLY)
    suggested, targets = waiting.split(memory, targets)
    where = places.for_existing(memory, at if targets else None, cwd, may_be_absent=False)
    paths = applies_to.as_stored(where.in_place_of(None))
    pin = where.new_pin()
    with recording(memory) as transaction:
        notes = lookup.open_notes(transaction.snapshot, targets)
        for note in notes if where else ():
            places.require_own_project(note)
        done = [confirm_note(transaction, note, pin, paths) for note in notes]
    done += (suggestions.accept(memory, one, places.each_of(at), cwd) for one in suggested)
    outcome = together(done)
    outcome.notices += where.notices
    return outcome


def confirm_note(
    transaction: Transaction, note: Note, pin: Json | None = None, paths: Json | None = None
) -> Outcome:
    """Confirm one note. A pin, or a scope with only paths, moves it there."""
    memory = transaction.memory
    place: Json = {}
    if pin or paths or note.pin or note.anchor:
        authors = transaction.snapshot.stored.authors_fields(note.identity)
        place["pin"] = pin if pin or paths else pins.as_they_are_now(memory, note)
        place["replaces"] = confirmations.pin_digest(authors.pin)
        if authors.applies_to:
            place["replaces_paths"] = confirmations.paths_digest(authors.applies_to.paths)
        if paths or (pin and note.is_broad):
            place["moves_to"] = paths or {}
    if note.objections:
        place["overrules"] = " ".join(objection_digest(one.item_id) for one in note.objections)
    commit = git.query(memory.project.root, "rev-parse", "--verify", "--quiet", "HEAD")
    fields = {"state": CONFIRMED, "commit": commit, **place, **_names_lacking(memory, note)}
    fields["reason_hash"] = confirmations.reason_digest(note.because)
    fields["code"] = describe_code(memory, _as_confirmed(note, fields))
    if _repeats_last(note, fields):
        return Outcome(note.item_id, f"confirmed {note.item_id} a moment ago")
    outcome = _record(transaction, note, fields, "confirmed")
    if "pin" in place and not (place["pin"] or paths):
        advice = f"daimon-ls confirm {note.item_id} --at PATH:START-END"
        outcome.notices.append(f"its code is gone, so it is no longer pinned; to pin it: {advice}")
    return outcome


def _repeats_last(note: Note, fields: Json) -> bool:
    """Tell whether the user has just confirmed exactly this, as a double click does."""
    if not note.confirmations or note.conflicts:
        return False
    last, [new] = note.confirmations[-1], _as_confirmed(note, fields).confirmations
    paths = list(note.applies_to.paths) if note.applies_to else []
    is_moved = fields.get("pin", note.pin) != note.pin or (
        "moves_to" in fields and fields["moves_to"].get("paths", []) != paths
    )
    is_same = new._replace(author=last.author, when=last.when, event_id=last.event_id) == last
    return is_same and not is_moved and new.when - last.when < _REPEATED_SECONDS


def _as_confirmed(note: Note, fields: Json) -> Note:
    """Return the note as it will be once that row is recorded."""
    confirmation = confirmations.as_confirmation({**fields, "order": time.time_ns()}, own=True)
    moved = note._replace(pin=fields["pin"], anchor=None) if "pin" in fields else note
    return moved._replace(confirmations=(confirmation,), before_confirmation=None)


def _names_lacking(memory: Memory, note: Note) -> Json:
    """Return a field with the note's names that the code lacks. The commit may still have them."""
    memory.placer.code.refresh()
    gone = memory.placer.at(note._replace(confirmations=()), None).gone_names
    return {work.NAMES: " ".join(map(work.name_hash, gone))} if gone else {}


def withdraw(memory: Memory, targets: Sequence[str]) -> Outcome:
    """Take back the user's last confirmation of each note."""
    memory.actor.require_person("confirm --undo", _AGENTS_REPLY)
    with recording(memory) as transaction:
        snapshot, last = transaction.snapshot, []
        for target in targets:
            note = lookup.one_note(snapshot, target, prefer=lambda n: bool(n.confirmations))
            if not (own := [one for one in note.confirmations if one.own]):
                advice = f"see daimon-ls show {note.item_id}"
                raise Refused(f"you have not confirmed {note.item_id}; {advice}")
            last.append((note, {"state": WITHDRAWN, "undoes": own[-1].event_id}))
        verb = "took back your confirmation of"
        return together([_record(transaction, *each, verb) for each in last])


def _record(transaction: Transaction, note: Note, fields: Json, verb: str) -> Outcome:
    add_row(transaction, note, fields)
    return transaction.commit(Outcome(note.item_id, f"{verb} {note.item_id}"))


def add_row(transaction: Transaction, note: Note, fields: Json) -> None:
    """Add a row about the note to the ledgers of confirmations. The caller commits it."""
    memory = transaction.memory
    after = max(note.last_event, note.first_seen)
    order = max(time.time_ns(), int(after * SECOND_NS) + 1_000_000)
    row = {"version": 1, "ts": iso_time(order // SECOND_NS), "order": order}
    row |= {"event_id": os.urandom(16).hex(), "item_id": note.item_id, "whose": note.whose}
    row |= {"author": memory.author, **fields}
    transaction.append(layout.CONFIRMATIONS, [row], private=True)
    transaction.publish_rows(layout.CONFIRMATIONS, outgoing(memory, [row]), UNIQUE_BY)


def outgoing(memory: Memory, local_rows: Iterable[Json]) -> list[OutgoingRow]:
    """Return the published form of those rows, for each sidecar that holds their note."""
    records = memory.snapshot().stored
    rows = [{k: v for k, v in row.items() if k != REPOSITORY} for row in local_rows]
    return [
        (route, memory.slug, row | {"item_id": shared})
        for route in routes.for_ledgers(memory)
        for row in rows
        if (shared := records.id_in(route.sidecar.name, row["item_id"], row["whose"]))
    ]
