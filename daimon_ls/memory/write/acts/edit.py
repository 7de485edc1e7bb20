"""Giving one's own note new words, a new reason or a new place. The rest is kept."""

from pathlib import Path

from daimon_ls.memory.memory import Memory
from daimon_ls.memory.read import lookup
from daimon_ls.memory.snapshot.snapshot import Snapshot
from daimon_ls.memory.write import pins, remember
from daimon_ls.memory.write.acts import reply
from daimon_ls.memory.write.agent_limits import AGENTS_PROPOSE
from daimon_ls.memory.write.carry import Previous
from daimon_ls.memory.write.checkpoint_write import EDIT, Audience
from daimon_ls.memory.write.outcome import Outcome
from daimon_ls.memory.write.transaction import Transaction, recording
from daimon_ls.model.errors import BadInput, Refused
from daimon_ls.model.formats import checkpoint
from daimon_ls.model.formats.remarks import link, shown_text
from daimon_ls.model.keys import value_key, wording_key
from daimon_ls.model.notes import Json, Note
from daimon_ls.model.redaction import redact
from daimon_ls.store import checkpoints, layout


def editable(snapshot: Snapshot, target: str) -> Note:
    [note] = lookup.open_notes(snapshot, [target], remarks=True)
    if not note.own:
        cure = f"reply to it, retire it, or remember TEXT --supersedes {note.item_id}"
        raise Refused(f"only {note.author} can edit {note.item_id}; {cure}")
    return note


def edit(
    memory: Memory,
    target: str,
    *,
    text: str | None = None,
    because: str | None = None,
    at: str | None = None,
    cwd: Path | None = None,
) -> Outcome:
    """Change the note. None keeps that part, and an empty `because` removes the reason."""
    memory.actor.require_person("edit", AGENTS_PROPOSE)
    if text is None and because is None and at is None:
        raise BadInput("nothing to change; give --text, --because or --at")
    new_pin = None if at is None else pins.in_this_repository(memory, at, cwd)
    with recording(memory) as transaction:
        note = editable(transaction.snapshot, target)
        return _rewrite(
            transaction,
            note,
            note.text if text is None else text,
            note.because if because is None else because,
            new_pin or transaction.snapshot.records.authors_pin(note),
        )


def undo(memory: Memory, target: str) -> Outcome:
    """Edit the note back to what it was before its last edit."""
    memory.actor.require_person("edit --undo", AGENTS_PROPOSE)
    with recording(memory) as transaction:
        snapshot = transaction.snapshot
        note = editable(snapshot, target)
        versions = _versions(snapshot, note)
        if len(versions) < 2 or not (before := snapshot.rules.gate.clear(note.kind, versions[-2])):
            raise Refused(
                f"{note.item_id} has no earlier version; see daimon-ls show {note.item_id}"
            )
        text = shown_text(before["text"], note.role or "", note.about or note.answers or "")
        reason, pin = checkpoint.text_field(before, "because"), before.get("code_ref")
        outcome = _rewrite(transaction, note, text, reason, pin)
    outcome.headline = f"undid the last edit of {outcome.item_id}"
    return outcome


def _versions(snapshot: Snapshot, note: Note) -> list[Json]:
    """The note as each checkpoint that changed it has it, oldest first."""
    stated = {}
    folders = (f for f in snapshot.disk.folders if f.is_local or f.author in snapshot.disk.mine)
    for folder in sorted(folders, key=lambda folder: folder.is_local):  # a local copy is whole
        for document in filter(
            None, map(checkpoints.read_or_none, layout.checkpoint_files(folder.path))
        ):
            for kind, item in checkpoint.items(document):
                if checkpoint.id_of(kind, item) in note.ids and "carried_from" not in item:
                    stated[checkpoint.created_at(document) or 0] = item, document.get("source")
    in_order = [stated[when] for when in sorted(stated)]
    last_edit = max((at for at, (_, source) in enumerate(in_order) if source == EDIT), default=0)
    return [item for item, _ in in_order[: last_edit + 1]]


def _rewrite(
    transaction: Transaction, note: Note, text: str, because: str | None, pin: Json | None
) -> Outcome:
    snapshot = transaction.snapshot
    kept = {"importance": note.importance, "stated_by": note.stated_by, "anchored_to": note.anchor}
    item = remember.new_item(text, because=because, code_ref=pin, quote=note.quote, **kept)
    links = []
    if note.role and (parent := note.about or note.answers):
        item["text"] = reply.with_id(snapshot, item["text"], note.role, parent)
        links.append(link(note.role, parent))
    _refuse_another_note(snapshot, note, item["text"])
    # The first id leads to this wording even when those in between have been erased.
    links += [link("edits", item_id) for item_id in dict.fromkeys((note.ids[0], note.ids[-1]))]
    # Earlier versions know nothing of editing, but do close a note that is superseded.
    item["links"] = [*links, link("supersedes", note.item_id)]
    audience = _audience(snapshot, note, item)
    write = remember.one_note_write(transaction.memory, note.kind, item, audience, source=EDIT)
    outcome = write.commit(transaction)
    outcome.headline = f"edited {note.item_id}"
    if outcome.item_id != note.item_id:
        outcome.headline += f" (now also {outcome.item_id})"
    return outcome


def _refuse_another_note(snapshot: Snapshot, note: Note, text: str) -> None:
    for other in snapshot.by_key(value_key(redact(text))):
        is_alike = other.own and (other.kind, other.private) == (note.kind, note.private)
        if (
            is_alike
            and other.item_id != note.item_id
            and wording_key(other.text) == wording_key(text)
        ):
            raise Refused(f"{other.item_id} says that already; daimon-ls retire {note.item_id}")


def _audience(snapshot: Snapshot, note: Note, item: Json) -> Audience:
    """An edit must not publish a reason or a place that was added with the team off."""
    keeps_reason = note.because and item.get("because") == note.because
    keeps_pins = item.get("code_ref") == snapshot.records.authors_pin(note)

    def has_what_is_kept(sidecar: str) -> bool:
        shared = Previous(snapshot).as_shared([(note.kind, {"id": note.item_id})], sidecar)
        has_reason = any(there.get("because") == note.because for _, there in shared)
        has_pins = snapshot.records.own_pins(note.item_id, sidecar) == snapshot.records.own_pins(
            note.item_id
        )
        return (has_reason or not keeps_reason) and (has_pins or not keeps_pins)

    private, sidecars = reply.audience_of(snapshot, note)
    return Audience(private, [name for name in sidecars or () if name and has_what_is_kept(name)])
