"""Writes under a note: a reply, an answer, a reason for retiring it, or an agent's doubt."""

from collections.abc import Sequence

from daimon_ls.memory.memory import Memory
from daimon_ls.memory.read import lookup
from daimon_ls.memory.snapshot.snapshot import Snapshot
from daimon_ls.memory.write import remember
from daimon_ls.memory.write.outcome import Outcome
from daimon_ls.memory.write.recording import addressing, agent_limits, pins, places
from daimon_ls.memory.write.recording.checkpoint_write import (
    EVERYBODY,
    WAS_FORGOTTEN,
    Audience,
    CheckpointWrite,
)
from daimon_ls.memory.write.transaction import Transaction, recording
from daimon_ls.model.errors import Refused
from daimon_ls.model.formats import applies_to, new_checkpoint
from daimon_ls.model.formats.replies import link, stored_text
from daimon_ls.model.formats.scrub import keys_of
from daimon_ls.model.keys import DISTINCTIVE_CHARS, canonical
from daimon_ls.model.notes import AppliesTo, Json, Note


def to_reply_to(snapshot: Snapshot, target: str) -> Note:
    """Return the note to write under. A reply to a reply goes under the same note."""
    found = lookup.one_note(snapshot, target, prefer=lambda note: note.is_open)
    return lookup.shown_under(snapshot, found)


def reply(memory: Memory, target: str, text: str, to: Sequence[str] = ()) -> Outcome:
    with recording(memory) as transaction:
        note = to_reply_to(transaction.snapshot, target)
        outcome = under(transaction, note, "replies", text, to).commit(transaction)
    outcome.headline = f"replied to {note.item_id} (the reply is {outcome.item_id})"
    return outcome


def report_outdated(memory: Memory, target: str, reason: str) -> Outcome:
    """Retire a working note on an agent's word. A standing one waits for a person."""
    with recording(memory) as transaction:
        [note] = lookup.open_notes(transaction.snapshot, [target], allow_documents=True)
        role = "doubts" if note.standing or note.is_document else "retires"
        outcome = under(transaction, note, role, reason).commit(transaction)
    waiting = f"reported {note.item_id} as outdated; it stands until a person decides in review"
    if note.is_document:
        waiting = f"reported {note.item_id} as outdated; it stands until a person changes its file"
    outcome.headline = waiting if role == "doubts" else f"retired {note.item_id}"
    return outcome


def under(
    transaction: Transaction, note: Note, role: str, text: str, to: Sequence[str] = ()
) -> CheckpointWrite:
    """Return the write that puts the text under the note."""
    snapshot, links = transaction.snapshot, [link(role, note)]
    if to:
        links += addressing.links_for(transaction.memory, to, private=note.private)
    if role == "retires":  # earlier versions know nothing of retiring, but do close on this link
        links.append(link("supersedes", note))
    if transaction.memory.actor.is_agent:  # the id that is added would disguise a private text
        said = new_checkpoint.holding([("belief", {"text": text})])
        agent_limits.without_private(transaction.memory, said, one_note=True)
    place = _place_of_question(transaction.memory, note, text) if role == "answers" else {}
    item = remember.new_item(text, links=links, **place)
    item["text"] = with_id(snapshot, item["text"], role, note.item_id)
    kind = "decision" if role == "answers" else "belief"
    write = remember.one_note_write(transaction.memory, kind, item, audience_of(snapshot, note))
    if role == "answers" and note.applies_to:
        write.inherits = places.Inherited(note, paths=True, when=True, projects=True)
    return write


def _place_of_question(memory: Memory, question: Note, answer: str) -> Json:
    """Return the pin and the scope that keep an answer where its question was shown."""
    pin, scope = pins.inherited(memory, question, answer), question.applies_to
    if not pin and (where := pins.lens_place(memory, question)):
        if where.symbol:
            pin = pins.new_pin(memory, f"{where.path}:{where.start}-{where.end}")
        else:
            scope = AppliesTo(paths=(where.path,), literal=(where.path,))
    is_usable = scope and (pin or scope.paths) and not question.from_project
    return {"code_ref": pin, applies_to.KEY: applies_to.as_stored(scope if is_usable else None)}


def with_id(snapshot: Snapshot, text: str, role: str, target: str) -> str:
    """Add the note's id, which makes "Yes" a value of its own. A forgotten sentence is refused."""
    is_forgotten = not snapshot.stored.privacy_filter.forgotten.isdisjoint(keys_of(text))
    if is_forgotten and len(canonical(text)) >= DISTINCTIVE_CHARS:
        raise Refused(WAS_FORGOTTEN)
    return stored_text(text, role, target)


def audience_of(snapshot: Snapshot, note: Note) -> Audience:
    """Return where the note is. What is said about it goes only there."""
    if note.is_document:
        return EVERYBODY
    copies = snapshot.stored.copies_of(note.identity)
    holding = {copy.folder.sidecar for copy in copies if copy.item_id == note.item_id}
    return Audience(note.private, holding)
