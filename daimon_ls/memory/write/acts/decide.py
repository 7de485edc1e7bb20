"""The choices in `review`."""

from daimon_ls.memory.memory import Memory
from daimon_ls.memory.read import lookup
from daimon_ls.memory.read.review import ToReview
from daimon_ls.memory.write import remember
from daimon_ls.memory.write.acts import confirm, reply, retire
from daimon_ls.memory.write.outcome import Outcome, together
from daimon_ls.memory.write.recording import places
from daimon_ls.memory.write.transaction import Transaction, recording
from daimon_ls.model.errors import Refused
from daimon_ls.model.fold import may_supersede
from daimon_ls.model.formats import applies_to
from daimon_ls.model.formats.replies import link
from daimon_ls.model.notes import AppliesTo, Note


def _still_open(transaction: Transaction, note: Note) -> Note:
    """Read the note again. During a review, a teammate may act on it or forget it."""
    transaction.memory.actor.require_person("review")
    found = lookup.one_note(transaction.snapshot, lookup.target_of(note))
    if found.is_settled:
        raise Refused(f"{found.item_id} has been {found.state} meanwhile")
    return found


def keep(memory: Memory, item: ToReview) -> Outcome:
    """Confirm the note. An agent's proposal to replace it is thereby turned down."""
    other = item.proposal if item.proposal and item.proposal.role == "proposes" else None
    with recording(memory) as transaction:
        outcome = confirm.confirm_note(transaction, _still_open(transaction, item.note))
        if other:
            retire.retire_note(transaction, other)
    return outcome


def drop(memory: Memory, item: ToReview) -> Outcome:
    """Retire the note. A teammate is told why it was up for review."""
    why = item.reason
    if item.why == "ageing":
        why = "its author no longer writes"
    elif item.proposal and item.proposal.role == "doubts":
        why = item.proposal.text
    with recording(memory) as transaction:
        note = _still_open(transaction, item.note)
        return retire.retire_note(transaction, note, why if retire.needs_reason(note) else None)


def keep_only(memory: Memory, item: ToReview, kept: Note) -> Outcome:
    """Settle a duplicate or a conflict by retiring all of its notes but one."""
    why = f"{'it repeats' if item.why == 'duplicate' else 'the team keeps'} {kept.item_id}"
    with recording(memory) as transaction:
        _still_open(transaction, kept)
        others = [_still_open(transaction, n) for n in item.notes if n.identity != kept.identity]
        # A reason goes wherever its note is, and must not name a note that is not shared there.
        reached = set(reply.audience_of(transaction.snapshot, kept).sidecars or ())
        outcomes = []
        for note in others:
            is_known = reached.issuperset(
                reply.audience_of(transaction.snapshot, note).sidecars or ()
            )
            because = why if is_known else "another note takes its place"
            outcomes.append(
                retire.retire_note(
                    transaction, note, because if retire.needs_reason(note) else None
                )
            )
    return together(outcomes)


def accept(memory: Memory, item: ToReview) -> Outcome:
    """Make the agent's proposal the user's own note, in this one's place."""
    proposal = item.proposal
    if not proposal or proposal.role == "doubts":
        return drop(memory, item)
    with recording(memory) as transaction:
        note = _still_open(transaction, item.note)
        # Whatever the user's own agent kept off the team stays off it.
        to = reply.audience_of(transaction.snapshot, proposal)
        links = [link("supersedes", note)]
        pin = proposal.pin or note.pin
        scope = note.applies_to or AppliesTo()
        proposed = proposal.applies_to or AppliesTo()
        if is_placed := bool(proposal.pin or proposal.applies_to):
            scope = proposed._replace(
                when=proposed.when or scope.when, projects=proposed.projects or scope.projects
            )
            pin = proposal.pin
        where = {"code_ref": pin, "applies_to": applies_to.as_stored(scope)}
        new = remember.new_item(proposal.text, because=proposal.because, links=links, **where)
        write = remember.one_note_write(memory, proposal.kind, new, to)
        places.require_reaching_home(note, applies_to.as_stored(scope))
        write.inherits = places.Inherited(
            note, not is_placed, not proposed.when, not proposed.projects
        )
        outcome = write.commit(transaction)
        if not may_supersede(note.kind, note.standing, by_author=note.own, by_agent=False):
            retire.retire_note(transaction, note, f"replaced by {outcome.item_id}")
        if not proposal.own:
            retire.retire_note(transaction, proposal)
    return outcome
