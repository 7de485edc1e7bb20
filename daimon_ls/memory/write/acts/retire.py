"""Retires a note, which any person may do, and takes back the user's own reply."""

from collections.abc import Sequence

from daimon_ls.memory.inbox import waiting
from daimon_ls.memory.memory import Memory
from daimon_ls.memory.read import lookup
from daimon_ls.memory.write.acts import reply, resolutions, suggestions
from daimon_ls.memory.write.outcome import Outcome, together
from daimon_ls.memory.write.recording.agent_limits import AGENTS_PROPOSE
from daimon_ls.memory.write.transaction import Transaction, recording
from daimon_ls.model.errors import BadInput, Refused
from daimon_ls.model.formats.ledger_folds import RETIRED
from daimon_ls.model.notes import Note


def needs_reason(note: Note) -> bool:
    return note.standing and not note.is_users


def retire(memory: Memory, targets: Sequence[str], *, because: str | None = None) -> Outcome:
    """Retire the notes. Nothing is written unless every target is sound."""
    memory.actor.require_person("retire", AGENTS_PROPOSE)
    suggested, targets = waiting.split(memory, targets)
    with recording(memory) as transaction:
        notes = lookup.open_notes(transaction.snapshot, targets, allow_replies=True)
        for note in notes:
            _check(note, because)
        done = [retire_note(transaction, note, because) for note in notes]
    return together([*done, *(suggestions.drop(memory, one) for one in suggested)])


def _check(note: Note, because: str | None) -> None:
    if note.about and not (note.own or note.agent):
        advice = f"add yours: daimon-ls reply {note.about} TEXT"
        raise Refused(f"only its author takes back a reply; {advice}")
    if needs_reason(note) and not (because or "").strip():
        whose = f"{note.item_id} is a standing note of {note.author}'s"
        raise BadInput(f"{whose}, who will be told why: add --because TEXT")


def retire_note(transaction: Transaction, note: Note, because: str | None = None) -> Outcome:
    """Retire one note, and commit that together with its reason."""
    _check(note, because)
    reason = None
    if because and because.strip() and not note.about:
        reason = reply.under(transaction, note, "retires", because).add_to(transaction)
    outcome = resolutions.record(transaction, note, RETIRED)
    if reason:
        outcome.more, outcome.notices = reason.more, reason.notices
    return transaction.commit(outcome)


def reopen_note(transaction: Transaction, note: Note) -> Outcome:
    return transaction.commit(resolutions.record(transaction, note, "reopened"))


def restore(memory: Memory, targets: Sequence[str]) -> Outcome:
    """Open retired notes again."""
    memory.actor.require_person("retire --undo", AGENTS_PROPOSE)
    with recording(memory) as transaction:
        notes = [
            lookup.one_note(transaction.snapshot, target, prefer=lambda n: n.state == RETIRED)
            for target in targets
        ]
        for note in notes:
            lookup.refuse_document(note)
        if other := next((note for note in notes if note.state != RETIRED), None):
            advice = f"see daimon-ls show {other.item_id}"
            raise Refused(f"{other.item_id} is {other.state}, not retired; {advice}")
        return together([reopen_note(transaction, note) for note in notes])


def take_back_reply(memory: Memory, target: str) -> Outcome:
    """Retire the user's last reply to that note, or the reply with that id."""
    memory.actor.require_person("taking back a reply")
    with recording(memory) as transaction:
        note = lookup.one_note(transaction.snapshot, target)
        replies = [one for one in (*note.thread, note) if one.own and one.role == "replies"]
        if not (replies and replies[-1].is_open):
            advice = f"see daimon-ls show {note.item_id}"
            raise Refused(f"you have no reply under {note.item_id}; {advice}")
        outcome = retire_note(transaction, replies[-1])
    outcome.headline = f"took back your reply {outcome.item_id}"
    return outcome
