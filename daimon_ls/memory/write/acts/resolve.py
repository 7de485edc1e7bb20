"""Resolves, answers and reopens notes, for everyone who can see them."""

from daimon_ls.memory.memory import Memory
from daimon_ls.memory.read import lookup, recall
from daimon_ls.memory.write import events
from daimon_ls.memory.write.acts import reply, resolutions
from daimon_ls.memory.write.outcome import Outcome, redaction_lines
from daimon_ls.memory.write.transaction import Transaction, recording
from daimon_ls.model.errors import BadInput, Refused
from daimon_ls.model.formats import checkpoint, ledger_folds
from daimon_ls.model.labels import stale_label
from daimon_ls.model.notes import QUESTIONS, Note
from daimon_ls.model.redaction import redact
from daimon_ls.store import layout


def settleable(note: Note) -> Note:
    """Return the note if the user may resolve it: their own, or anybody's question."""
    lookup.refuse_document(note)
    if not note.is_users and note.kind not in QUESTIONS:
        advice = f"daimon-ls retire ID --because TEXT, or remember TEXT --supersedes {note.item_id}"
        raise Refused(f"only its author settles a {note.kind}; anyone can run {advice}")
    return note


def resolve(
    memory: Memory,
    target: str,
    *,
    answer: str | None = None,
    status: str = "resolved",
    note: str | None = None,
) -> Outcome:
    """Settle a note, perhaps with an answer. An agent only leaves a claim."""
    checkpoint.check_limits({"note": note, "status": status})
    status = redact(status.strip())
    if not status or status.lower().startswith((ledger_folds.FORGOTTEN, ledger_folds.LIFTED)):
        raise BadInput("status must be a word such as resolved; to forget a note, use forget")
    with recording(memory) as transaction:
        lookup.copies_of(transaction.snapshot, target)  # a quarantine is the first thing to say
        if not memory.actor.is_agent:
            memory.actor.require_person("resolve", 'an agent passes --by agent --evidence "…"')
        found = settleable(lookup.one_note(transaction.snapshot, target))
        lines, notices = redaction_lines(note), []
        if answer is not None:
            if found.kind not in QUESTIONS:
                what = f"{found.item_id} is a {found.kind}"
                raise BadInput(f"{what}, and only a question takes an answer")
            answered = reply.under(transaction, found, "answers", answer).add_to(transaction)
            lines, notices = [*lines, *answered.lines], answered.notices
        if memory.actor.is_agent:
            outcome = _claim(transaction, found, note)
        else:
            outcome = resolutions.record(transaction, found, status, comment=note)
        outcome.more, outcome.notices = lines, notices
        return transaction.commit(outcome)


def _claim(transaction: Transaction, found: Note, evidence: str | None) -> Outcome:
    # daimon lets the latest row win, so a claim on a settled note would reopen it there.
    if not found.is_settled:
        second = events.next_second(transaction.memory, {found.item_id})
        status = "resolving-candidate"
        row = events.row(second, "resolution", found.item_id, status, "agent", evidence)
        transaction.append(layout.EVENTS, [row], private=found.private)
    headline = (
        f"claim recorded on {found.item_id}; it stays {found.state} until a person resolves it"
    )
    return Outcome(found.item_id, headline, details={"state": found.state})


def reverify(memory: Memory, target: str, *, evidence: str | None) -> Outcome:
    """Open a closed note again, or turn down an agent's claim on an open one."""
    with recording(memory) as transaction:
        snapshot = transaction.snapshot
        lookup.copies_of(snapshot, target)  # a quarantine is the first thing to say
        memory.actor.require_person("reverify")
        found = lookup.one_note(snapshot, target, prefer=lambda note: not note.is_open)
        lookup.refuse_document(found)
        [found] = recall.read_code_and_locate(memory, [found])
        rows = (row for one in snapshot.stored.local for row in one.events.rows)
        status = ledger_folds.status_of(ledger_folds.latest_events(rows).get(found.item_id, {}))
        is_claimed = ledger_folds.is_candidate(status)
        if found.is_open and found.stale and not is_claimed:
            advice = f"if it still holds: daimon-ls confirm {found.item_id}"
            raise Refused(f"{found.item_id} is open already, and {stale_label(found)}; {advice}")
        anyones = _anyone_may_reopen(memory, found)
        if not anyones:
            settleable(found)
        comment = _why_it_holds(found, evidence, is_claimed)
        if not (comment or anyones):
            raise BadInput("--evidence is needed: say why the note holds again")
        reopened = resolutions.record(transaction, found, "reopened", comment=comment)
        reopened.more += redaction_lines(comment)
        return transaction.commit(reopened)


def _why_it_holds(note: Note, evidence: str | None, is_claimed: bool) -> str | None:
    if evidence and evidence.strip():
        return f"evidence: {evidence}"
    if is_claimed:
        return "candidate rejected"
    if note.location and note.location.via != "mention" and note.location.drift == "none":
        return "its code is unchanged"
    return None


def _anyone_may_reopen(memory: Memory, note: Note) -> bool:
    """Tell whether the note was retired, closed by an agent, or replaced by this user."""
    is_own_doing = note.superseded_by and not note.own and note.settled_by == memory.author
    return note.state == "retired" or note.settled_by_agent or bool(is_own_doing)
