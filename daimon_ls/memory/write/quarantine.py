"""Quarantines, by which a person says that a text is unsafe to act on. No file is rewritten."""

import os
import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from daimon_ls.memory.memory import Memory
from daimon_ls.memory.read import lookup
from daimon_ls.memory.snapshot import selections
from daimon_ls.memory.snapshot.ledger_state import teammates_claims
from daimon_ls.memory.write import events, routes
from daimon_ls.memory.write.outcome import Outcome, redaction_lines
from daimon_ls.memory.write.transaction import Transaction, recording, writing
from daimon_ls.model import keys
from daimon_ls.model.errors import BadInput, Refused
from daimon_ls.model.formats import checkpoint, ledger_folds
from daimon_ls.model.formats.ledger_folds import Quarantine
from daimon_ls.model.formats.replies import stored_text
from daimon_ls.model.notes import KINDS, Json, Note
from daimon_ls.model.printable import one_line, plural
from daimon_ls.model.redaction import redact
from daimon_ls.model.times import iso_time
from daimon_ls.store import layout

EVIDENCE_TYPES = ("message", "transcript", "artifact", "issue", "measurement", "receipt", "url")
WARNING = (
    "A quarantine withholds this text from you in this project, and from every teammate in every"
    " project, until you release it. Only a hash is published; the text stays in git."
)
_NEEDS = {"confirmed": "candidate", "dismissed": "candidate", "released": "active"}
_STATES = ("candidate", "active", "released", "dismissed")
_REPUBLISH = "daimon-ls trust republish"


class TeammateQuarantine(NamedTuple):
    """What the user may be told of a teammate's quarantine."""

    kind: str
    author: str
    ts: str


def teammates_quarantines(memory: Memory) -> list[TeammateQuarantine]:
    claims = teammates_claims(memory.snapshot().disk.ledgers, memory.snapshot().people)
    distinct = {(author, claim.kind, claim.key): claim for author, claim in claims}
    return sorted(
        TeammateQuarantine(c.kind, who, ledger_folds.string(c.row, "ts"))
        for (who, *_), c in distinct.items()
    )


def _quarantines(memory: Memory) -> list[tuple[Path, Quarantine]]:
    """Return the quarantines of every worktree of the project, each with its ledger's path."""
    return [
        (one.bucket / layout.TRUST, quarantine)
        for one in memory.snapshot().stored.local
        for quarantine in ledger_folds.fold_trust(one.trust.rows).values()
    ]


def _find(memory: Memory, quarantine_id: str) -> tuple[Path, Quarantine]:
    known = _quarantines(memory)
    if found := next((pair for pair in known if pair[1].id == quarantine_id.strip()), None):
        return found
    listed = [f"{q.id} {q.kind} ({q.state})" for _, q in known]
    raise BadInput(f"this project has no quarantine {one_line(quarantine_id, 40)}", listed)


def _as_json(quarantine: Quarantine) -> Json:
    """Return the quarantine with the keys of daimon's `trust list --json`."""
    proposal, activation = quarantine.proposal, quarantine.activation or {}
    return {
        "quarantine_id": quarantine.id,
        "state": quarantine.state,
        "value_key": quarantine.key,
        "item_id": ledger_folds.string(proposal, "item_id"),
        "kind": quarantine.kind,
        "scope_slug": proposal.get("scope_slug"),
        "reason": ledger_folds.string(proposal, "reason"),
        "evidence": proposal.get("evidence"),
        "proposed_by": proposal.get("authority"),
        "proposed_channel": proposal.get("channel"),
        "proposed_author": proposal.get("author"),
        "activation": "ratified (interactive)" if activation else None,
        "activation_channel": activation.get("channel"),
        "activation_author": activation.get("author"),
        "activated_at": activation.get("ts"),
        "created_at": proposal.get("ts"),
        "updated_at": quarantine.history[-1].get("ts"),
        "history_count": len(quarantine.history),
    }


def records(memory: Memory) -> list[Json]:
    """Return this project's quarantines as JSON, with the candidates first."""
    found = sorted((q for _, q in _quarantines(memory)), key=lambda q: _STATES.index(q.state))
    return [_as_json(quarantine) for quarantine in found]


def record(memory: Memory, quarantine_id: str) -> Json:
    return _as_json(_find(memory, quarantine_id)[1])


def _require_sound_ledger(memory: Memory) -> None:
    for one in memory.snapshot().stored.local:
        if one.trust.garbage:
            raise Refused(f"{one.trust.problems[0]}; first run: daimon-ls ledger repair trust")


def _row(memory: Memory, event: str, quarantine_id: str) -> Json:
    _require_sound_ledger(memory)
    disk = memory.snapshot().disk
    earlier = [claim.row for one in disk.own_published for claim in one.claims.values()]
    earlier += [row for one in disk.ledgers.local for row in one.trust.rows]
    orders = map(ledger_folds.order_of, earlier)
    return {
        "version": 1,
        "ts": iso_time(time.time()),
        "order": max(time.time_ns(), max(orders, default=0) + 1),
        "event_id": os.urandom(16).hex(),
        "event": event,
        "quarantine_id": quarantine_id,
        "channel": memory.actor.channel,
        "authority": "human" if memory.actor.is_person else "agent",
        "author": memory.author,
    }


def _check(text: str, kind: str, reason: str, evidence: Sequence[str], item_id: str) -> None:
    given = {"text": text, "reason": reason, "evidence": list(evidence), "item_id": item_id}
    checkpoint.check_limits(given)
    if kind not in KINDS:
        raise BadInput(f"kind must be one of {', '.join(KINDS)}")
    if len(keys.canonical(text)) < keys.DISTINCTIVE_CHARS:
        least = keys.DISTINCTIVE_CHARS
        raise BadInput(f"text needs {least} characters; a shorter one would match too much")
    if not reason.strip():
        raise BadInput("reason is empty")
    typed = [entry.partition(":") for entry in evidence]
    if not typed or not all(name in EVIDENCE_TYPES and value.strip() for name, _, value in typed):
        raise BadInput(f"evidence must be TYPE:VALUE, with one of {', '.join(EVIDENCE_TYPES)}")


def propose(
    memory: Memory, text: str, kind: str, reason: str, evidence: Sequence[str], item_id: str = ""
) -> Outcome:
    """Quarantine a value at once for a person. An agent's proposal is only a candidate."""
    if not memory.actor.is_agent:
        memory.actor.require_person("a quarantine", "an agent passes --by agent to propose one")
    _check(text, kind, reason, evidence, item_id)
    proposal = _Proposal(kind, reason, evidence, item_id)
    with recording(memory) as transaction:
        stored = _keys_by_kind(memory, text)
        value_keys = sorted(stored.get(kind) or {keys.value_key(redact(text))})
        outcomes = [_propose(transaction, key, proposal) for key in value_keys]
    if stored and kind not in stored:
        advice = f"to withhold it, run this again with --kind {min(stored)}"
        outcomes[0].notices.append(f"that text is stored, but not as a {kind}; {advice}")
    outcomes[0].more += [line for other in outcomes[1:] for line in other.lines]
    outcomes[0].more += redaction_lines(reason, *evidence)
    return outcomes[0]


class _Proposal(NamedTuple):
    kind: str
    reason: str
    evidence: Sequence[str]
    item_id: str


def _keys_by_kind(memory: Memory, text: str) -> dict[str, set[str]]:
    """Return the keys that the text is stored under. A reply's includes its note's id."""
    snapshot, key = memory.snapshot(), keys.value_key(redact(text))
    found = {copy.kind: {key} for copy in snapshot.stored.copies_with_value(key)}
    for one in snapshot.select(selections.replies_and_answers):
        if keys.value_key(one.text) == key:
            found.setdefault(one.kind, set()).add(one.value_key)
    return found


def _propose(transaction: Transaction, key: str, proposal: _Proposal) -> Outcome:
    memory, kind = transaction.memory, proposal.kind
    is_person = memory.actor.is_person
    for _, known in _quarantines(memory):
        is_enough = known.state == "active" or (known.state == "candidate" and not is_person)
        if (known.kind, known.key) == (kind, key) and is_enough:
            return _commit(transaction, known, publish=is_person)
    row = _row(memory, "quarantined", keys.quarantine_id(kind, memory.project.bucket, key)) | {
        "value_key": key,
        "item_id": redact(proposal.item_id),
        "kind": kind,
        "scope_slug": memory.project.bucket,
        "reason": redact(proposal.reason),
        "evidence": [redact(entry) for entry in proposal.evidence],
    }
    if is_person:
        row["ratified"] = True
    transaction.append(layout.TRUST, [row])
    [quarantine] = ledger_folds.fold_trust([row]).values()
    return _commit(transaction, quarantine, publish=is_person)


def _stored_text(note: Note) -> str:
    parent = note.about or note.answers
    return stored_text(note.text, note.role, parent) if note.role and parent else note.text


def why_not_for(note: Note) -> str | None:
    """Return why the note cannot be quarantined, or None if it can."""
    if note.private:
        return f"a quarantine is published, and {note.item_id} is private"
    if len(keys.canonical(_stored_text(note))) < keys.DISTINCTIVE_CHARS:
        least = f"under {keys.DISTINCTIVE_CHARS} characters"
        return f"{note.item_id} is too short to quarantine: a text of {least} matches too much"
    return None


def quarantine_note(memory: Memory, item_id: str, reason: str) -> Outcome:
    """Quarantine a note that the user has in front of them."""
    memory.actor.require_person("a quarantine")
    with recording(memory) as transaction:
        note = lookup.one_note(transaction.snapshot, item_id, by_query=False)
        lookup.refuse_document(note)
        proposal = _Proposal(note.kind, reason, [f"receipt:{note.item_id}"], note.item_id)
        if refusal := why_not_for(note):
            raise Refused(f"{refusal}; retire it or forget it")
        _check(_stored_text(note), note.kind, reason, proposal.evidence, note.item_id)
        return _propose(transaction, note.value_key, proposal)


def change(memory: Memory, quarantine_id: str, event: str) -> Outcome:
    """Record an `event` on a quarantine: `confirmed`, `dismissed` or `released`."""
    memory.actor.require_person("changing a quarantine")
    with recording(memory) as transaction:
        ledger, quarantine = _find(memory, quarantine_id)
        if quarantine.state != _NEEDS[event]:
            raise Refused(f"{quarantine.id} is {quarantine.state}, not {_NEEDS[event]}")
        row = events.after(quarantine.proposal, _row(memory, event, quarantine.id))
        transaction.append_to(ledger, [row])
        [changed] = ledger_folds.fold_trust([*quarantine.history, row]).values()
        return _commit(transaction, changed, publish=event != "dismissed")


def reverse(memory: Memory, quarantine_id: str) -> Outcome:
    """Release an active quarantine, or make a released one active again."""
    known = record(memory, quarantine_id)
    if known["state"] == "active":
        return change(memory, quarantine_id, "released")
    memory.actor.require_person("a quarantine")
    proposal = _Proposal(known["kind"], known["reason"], known["evidence"] or (), known["item_id"])
    with recording(memory) as transaction:
        return _propose(transaction, known["value_key"], proposal)


def _commit(transaction: Transaction, quarantine: Quarantine, *, publish: bool) -> Outcome:
    item_id = ledger_folds.string(quarantine.proposal, "item_id") or None
    details = {"quarantine_id": quarantine.id, "state": quarantine.state}
    if publish:
        _publish(transaction, [quarantine])
    done = Outcome(item_id, f"{quarantine.id}: {quarantine.state}", details=details)
    outcome = transaction.commit(done, "its hash", _REPUBLISH)
    if quarantine.state == "candidate":
        advice = f"daimon-ls trust confirm {quarantine.id}"
        outcome.more.append(f"it withholds nothing until a person runs: {advice}")
    elif publish and not transaction.teams_reached:
        outcome.more.append("not published: this project is not shared with a team")
    return outcome


def republish(memory: Memory) -> Outcome:
    memory.actor.require_person("trust republish")
    with writing(memory) as transaction:
        _require_sound_ledger(memory)
        _publish(transaction, [quarantine for _, quarantine in _quarantines(memory)])
        transaction.commit(Outcome(None, "the quarantines stand"), advice=_REPUBLISH)
    added, lines = transaction.result.added, []
    if not transaction.result.sidecars and not routes.for_ledgers(memory):
        lines.append("this project is not shared with a team; see daimon-ls team status")
    return Outcome(None, f"republished {plural(added, 'row')}", lines, {"published": added})


def _row_to_publish(quarantine: Quarantine) -> Json | None:
    """Return the activation that is in force, or else the last release. A candidate has neither."""
    if quarantine.state == "active":
        return quarantine.activation
    return next((r for r in reversed(quarantine.history) if r.get("event") == "released"), None)


def _publish(transaction: Transaction, quarantines: list[Quarantine]) -> None:
    memory = transaction.memory
    routed = [(route, routes.filed_as(memory, route)) for route in routes.for_ledgers(memory)]
    own = memory.own_authors()
    ours = [one for one in memory.snapshot().disk.ledgers.published if one.folder.author in own]
    outgoing = []
    for quarantine in quarantines:
        if (last := _row_to_publish(quarantine)) is None:
            continue
        active = quarantine.state == "active"
        # A release must reach every sidecar that holds the claim, routed there or not.
        claimed_in = [
            (routes.to_folder(memory, one.folder), one.folder.author or "")
            for one in ours
            if not active and (claim := one.claims.get(quarantine.id)) and claim.active
        ]
        row = {"version": 1, **{name: last.get(name) for name in ("ts", "order", "event_id")}}
        row.update(quarantine_id=quarantine.id, kind=quarantine.kind, value_key=quarantine.key)
        row["state"] = "active" if active else "released"
        outgoing += [
            (route, slug, {**row, "author": slug}) for route, slug in (*routed, *claimed_in)
        ]
    transaction.publish_rows(layout.QUARANTINES, outgoing, unique_by=("event_id",))
