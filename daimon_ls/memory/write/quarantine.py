"""Quarantines: a person's word that a value is unsafe to act on. Nothing is rewritten."""

import os
import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from daimon_ls.memory.memory import Memory
from daimon_ls.memory.read import lookup
from daimon_ls.memory.snapshot.rules import teammates_claims
from daimon_ls.memory.write import events, publish
from daimon_ls.memory.write.outcome import Outcome, redaction_lines
from daimon_ls.model import keys
from daimon_ls.model.errors import BadInput, Refused
from daimon_ls.model.formats import checkpoint, ledger_folds
from daimon_ls.model.formats.ledger_folds import Quarantine
from daimon_ls.model.formats.remarks import stored_text
from daimon_ls.model.notes import KINDS, Json
from daimon_ls.model.printable import one_line, plural
from daimon_ls.model.redaction import redact
from daimon_ls.model.times import stamp
from daimon_ls.store import layout, local_ledgers

EVIDENCE_TYPES = ("message", "transcript", "artifact", "issue", "measurement", "receipt", "url")
WARNING = (
    "A quarantine withholds this text from you in this project, and from every teammate in every"
    " project, until you release it. Only a hash is published; the text stays in git."
)
_NEEDS = {"confirmed": "candidate", "dismissed": "candidate", "released": "active"}
_STATES = ("candidate", "active", "released", "dismissed")
_CURE = "daimon-ls trust republish"


class TeammateQuarantine(NamedTuple):
    """A teammate's quarantine, as much as may be told of it."""

    kind: str
    author: str
    ts: str


def teammates_quarantines(memory: Memory) -> list[TeammateQuarantine]:
    claims = teammates_claims(memory.snapshot().disk.ledgers, memory.snapshot().roster)
    distinct = {(author, claim.kind, claim.key): claim for author, claim in claims}
    return sorted(
        TeammateQuarantine(c.kind, who, ledger_folds.string(c.row, "ts"))
        for (who, *_), c in distinct.items()
    )


def _quarantines(memory: Memory) -> list[tuple[Path, Quarantine]]:
    """Those of every worktree of the project, each with its ledger."""
    return [
        (one.bucket / layout.TRUST, quarantine)
        for one in memory.snapshot().local
        for quarantine in ledger_folds.fold_trust(one.trust.rows).values()
    ]


def _find(memory: Memory, quarantine_id: str) -> tuple[Path, Quarantine]:
    known = _quarantines(memory)
    if found := next((pair for pair in known if pair[1].id == quarantine_id.strip()), None):
        return found
    listed = [f"{q.id} {q.kind} ({q.state})" for _, q in known]
    raise BadInput(f"this project has no quarantine {one_line(quarantine_id, 40)}", listed)


def _as_json(quarantine: Quarantine) -> Json:
    """With the keys of daimon's `trust list --json`."""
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
    """Candidates first."""
    found = sorted((q for _, q in _quarantines(memory)), key=lambda q: _STATES.index(q.state))
    return [_as_json(quarantine) for quarantine in found]


def record(memory: Memory, quarantine_id: str) -> Json:
    return _as_json(_find(memory, quarantine_id)[1])


def _row(memory: Memory, event: str, quarantine_id: str, channel: str) -> Json:
    for one in memory.snapshot().local:
        if one.trust.garbage:
            raise Refused(f"{one.trust.problems[0]}; first run: daimon-ls ledger repair trust")
    disk = memory.snapshot().disk
    sent = (one for one in disk.ledgers.published if one.folder.author in disk.mine)
    earlier = [claim.row for one in sent for claim in one.claims.values()]
    earlier += [row for one in disk.ledgers.local for row in one.trust.rows]
    orders = map(ledger_folds.order_of, earlier)
    return {
        "version": 1,
        "ts": stamp(time.time()),
        "order": max(time.time_ns(), max(orders, default=0) + 1),
        "event_id": os.urandom(16).hex(),
        "event": event,
        "quarantine_id": quarantine_id,
        "channel": channel,
        "authority": "human" if channel in ledger_folds.HUMAN_CHANNELS else "agent",
        "author": memory.author,
    }


def _check(text: str, kind: str, reason: str, evidence: Sequence[str], item_id: str) -> None:
    given = {"text": text, "reason": reason, "evidence": list(evidence), "item_id": item_id}
    checkpoint.check_limits(given)
    if kind not in KINDS:
        raise BadInput(f"kind must be one of {', '.join(KINDS)}")
    if len(keys.canonical(text)) < keys.DISTINCTIVE_CHARS:
        raise BadInput(
            f"text needs {keys.DISTINCTIVE_CHARS} characters; a shorter one would match too much"
        )
    if not reason.strip():
        raise BadInput("reason is empty")
    typed = [entry.partition(":") for entry in evidence]
    if not typed or not all(name in EVIDENCE_TYPES and value.strip() for name, _, value in typed):
        raise BadInput(f"evidence must be TYPE:VALUE, with one of {', '.join(EVIDENCE_TYPES)}")


def propose(
    memory: Memory,
    text: str,
    kind: str,
    reason: str,
    evidence: Sequence[str],
    *,
    channel: str,
    item_id: str = "",
) -> Outcome:
    """Active at once from a person's channel; from any other, an inert candidate."""
    publish.require_enabled(memory)
    _check(text, kind, reason, evidence, item_id)
    said = _Proposal(kind, reason, evidence, channel, item_id)
    outcomes = [_propose(memory, key, said) for key in sorted(_keys_of(memory, text, kind))]
    outcomes[0].more += [line for other in outcomes[1:] for line in other.lines]
    outcomes[0].more += redaction_lines(reason, *evidence)
    return outcomes[0]


class _Proposal(NamedTuple):
    kind: str
    reason: str
    evidence: Sequence[str]
    channel: str
    item_id: str


def _keys_of(memory: Memory, text: str, kind: str) -> set[str]:
    """An answer or reply is stored with more than it shows, so its key is not its text's."""
    snapshot, key = memory.refresh(), keys.value_key(redact(text))
    answers = (said for said in snapshot.remarks() if said.kind == kind)
    alike = {answer.key for answer in answers if keys.value_key(answer.text) == key}
    return alike | {key} if snapshot.records.holders(key) or not alike else alike


def _propose(memory: Memory, key: str, said: _Proposal) -> Outcome:
    kind, human = said.kind, said.channel in ledger_folds.HUMAN_CHANNELS
    with publish.writing(memory):
        same = [q for _, q in _quarantines(memory) if (q.kind, q.key) == (kind, key)]
        standing = [
            q for q in same if q.state == "active" or (q.state == "candidate" and not human)
        ]
        name = standing[0].id if standing else keys.quarantine_id(kind, memory.project.bucket, key)
        if not standing:
            row = _row(memory, "quarantined", name, said.channel) | {
                "value_key": key,
                "item_id": redact(said.item_id),
                "kind": kind,
                "scope_slug": memory.project.bucket,
                "reason": redact(said.reason),
                "evidence": [redact(entry) for entry in said.evidence],
            }
            events.append(memory, [{**row, "ratified": True} if human else row], layout.TRUST)
    return _announce(memory, name, publish=human)


def quarantine_note(memory: Memory, item_id: str, reason: str, *, channel: str) -> Outcome:
    """`propose` for a note that the user has in front of them."""
    publish.require_enabled(memory)
    note = lookup.one_note(memory.refresh(), item_id, by_query=False)
    said = _Proposal(note.kind, reason, [f"receipt:{note.item_id}"], channel, item_id)
    if note.private:
        raise Refused(
            f"a quarantine is published, and {item_id} is private; retire it or forget it"
        )
    parent = note.about or note.answers
    stored = stored_text(note.text, note.role, parent) if note.role and parent else note.text
    _check(stored, note.kind, reason, said.evidence, item_id)
    return _propose(memory, note.key, said)


def change(memory: Memory, quarantine_id: str, event: str, *, channel: str) -> Outcome:
    """`event` is `confirmed`, `dismissed` or `released`."""
    publish.require_enabled(memory)
    if channel not in ledger_folds.HUMAN_CHANNELS:
        raise Refused("only a person changes the state of a quarantine")
    with publish.writing(memory):
        ledger, quarantine = _find(memory, quarantine_id)
        if quarantine.state != _NEEDS[event]:
            raise Refused(f"{quarantine.id} is {quarantine.state}, not {_NEEDS[event]}")
        row = _row(memory, event, quarantine.id, channel)
        local_ledgers.append(ledger, [events.after(quarantine.proposal, row)])
    return _announce(memory, quarantine.id, publish=event != "dismissed")


def _announce(memory: Memory, quarantine_id: str, *, publish: bool) -> Outcome:
    quarantine = _find(memory, quarantine_id)[1]
    done, lines = f"{quarantine.id}: {quarantine.state}", []
    if quarantine.state == "candidate":
        lines.append(
            f"it withholds nothing until a person runs: daimon-ls trust confirm {quarantine.id}"
        )
    elif publish:
        delivery = _publish(memory, [quarantine])
        delivery.require(f"{quarantine.id} is {quarantine.state} here", _CURE)
        lines += delivery.lines("its hash") or ["not published: this project reaches no sidecar"]
    details = {"quarantine_id": quarantine.id, "state": quarantine.state}
    return Outcome(
        ledger_folds.string(quarantine.proposal, "item_id") or None, done, lines, details
    )


def republish(memory: Memory) -> Outcome:
    if damaged := [
        p for one in memory.snapshot().local if one.trust.garbage for p in one.trust.problems
    ]:
        raise Refused(f"{damaged[0]}; first run: daimon-ls ledger repair trust")
    delivery = _publish(memory, [quarantine for _, quarantine in _quarantines(memory)])
    delivery.require("the quarantines stand here", _CURE)
    done, lines = f"republished {plural(delivery.added, 'row')}", []
    if not delivery.sidecars and not publish.routes(memory):
        lines.append("this project reaches no sidecar; see daimon-ls team status")
    return Outcome(None, done, lines, {"published": delivery.added})


def _last_word(quarantine: Quarantine) -> Json | None:
    """The activation that stands, or else the last release. Candidates publish nothing."""
    if quarantine.state == "active":
        return quarantine.activation
    return next((r for r in reversed(quarantine.history) if r.get("event") == "released"), None)


def _publish(memory: Memory, quarantines: list[Quarantine]) -> publish.Delivery:
    routed = [(route, publish.filed_as(memory, route)) for route in publish.routes(memory)]
    own = memory.own_authors()
    ours = [one for one in memory.snapshot().disk.ledgers.published if one.folder.author in own]
    outgoing = []
    for quarantine in quarantines:
        if (word := _last_word(quarantine)) is None:
            continue
        active = quarantine.state == "active"
        # A release must reach every sidecar that holds the claim, routed there or not.
        holders = [
            (publish.route_of(memory, one.folder), one.folder.author or "")
            for one in ours
            if not active and (claim := one.claims.get(quarantine.id)) and claim.active
        ]
        row = {"version": 1, **{name: word.get(name) for name in ("ts", "order", "event_id")}}
        row |= {
            "quarantine_id": quarantine.id,
            "kind": quarantine.kind,
            "value_key": quarantine.key,
        }
        row["state"] = "active" if active else "released"
        outgoing += [(route, slug, {**row, "author": slug}) for route, slug in (*routed, *holders)]
    delivery = publish.append_rows(memory, outgoing, layout.QUARANTINES, unique_by=("event_id",))
    if delivery.added:
        memory.start_sync()
    return delivery
