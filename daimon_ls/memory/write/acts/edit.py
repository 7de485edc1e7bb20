"""Gives the user's own note new words, a new reason or a new place, and keeps the rest."""

import random
import time
from collections.abc import Sequence
from pathlib import Path

from daimon_ls.memory.inbox import waiting
from daimon_ls.memory.memory import Memory
from daimon_ls.memory.read import lookup, recall
from daimon_ls.memory.snapshot import selections
from daimon_ls.memory.snapshot.snapshot import Snapshot
from daimon_ls.memory.write import remember
from daimon_ls.memory.write.acts import reply, suggestions
from daimon_ls.memory.write.outcome import Outcome
from daimon_ls.memory.write.recording import places
from daimon_ls.memory.write.recording.agent_limits import AGENTS_PROPOSE
from daimon_ls.memory.write.recording.checkpoint_write import EDIT, Audience
from daimon_ls.memory.write.transaction import Transaction, recording
from daimon_ls.model import revisions
from daimon_ls.model.errors import BadInput, Refused
from daimon_ls.model.events import FIELDS, Field
from daimon_ls.model.formats import applies_to, checkpoint
from daimon_ls.model.formats.ledger_folds import UNDOES
from daimon_ls.model.formats.replies import link, shown_text
from daimon_ls.model.keys import full_text_key, value_key
from daimon_ls.model.notes import Json, Note
from daimon_ls.model.redaction import redact
from daimon_ls.store import checkpoints, layout


def editable(snapshot: Snapshot, target: str) -> Note:
    [note] = lookup.open_notes(snapshot, [target], allow_replies=True)
    if not note.is_users:
        advice = f"reply to it, retire it, adopt it, or remember TEXT --supersedes {note.item_id}"
        raise Refused(f"only {note.owner} can edit {note.item_id}; {advice}")
    places.require_own_project(note)
    return note


def edit(
    memory: Memory,
    target: str,
    *,
    text: str | None = None,
    because: str | None = None,
    at: places.At = None,
    when: Sequence[str] | None = None,
    projects: str | None = None,
    cwd: Path | None = None,
) -> Outcome:
    """Edit the note. None keeps a part. An empty `because`, `when` or `projects` removes it."""
    memory.actor.require_person("edit", AGENTS_PROPOSE)
    if all(part is None for part in (text, because, at, when, projects)):
        raise BadInput("nothing to change; give --text, --because, --at, --when or --for")
    if suggestion := waiting.find(memory, target):
        named = places.each_of(at)
        return suggestions.reword(memory, suggestion, text, because, named, when, projects, cwd)
    where = places.for_existing(memory, at, cwd, may_be_absent=bool(projects))
    given: Json = {"text": text, "because": because, "code_ref": None, applies_to.KEY: None}
    if where:
        given["code_ref"] = where.new_pin() or {}
    with recording(memory) as transaction:
        note = editable(transaction.snapshot, target)
        if where or when is not None or projects is not None:
            now = transaction.snapshot.stored.authors_fields(note.identity)
            scope, is_pinned = where.in_place_of(now.applies_to), bool(where.lines or now.pin)
            given[applies_to.KEY] = places.new_scope(
                memory, scope, when, projects, is_pinned=is_pinned, private=note.private
            )
        scope_parts = {"paths": where or None, "when": when, "projects": projects}
        kept = [name for name, part in scope_parts.items() if part is None]
        outcome = _rewrite(transaction, note, given, kept)
    outcome.notices += where.notices
    return outcome


def undo(memory: Memory, target: str) -> Outcome:
    """Edit the note back by one revision. Each further undo goes back one more."""
    memory.actor.require_person("edit --undo", AGENTS_PROPOSE)
    with recording(memory) as transaction:
        snapshot = transaction.snapshot
        note = editable(snapshot, target)
        earlier = revisions.before_last_edit(_statements(snapshot, note))
        if not (before := earlier and snapshot.stored.privacy_filter.cleaned(note.kind, earlier)):
            advice = f"see daimon-ls show {note.item_id}"
            raise Refused(f"{note.item_id} has no earlier version; {advice}")
        text = shown_text(before["text"], note.role or "", note.about or note.answers or "")
        reason, pin = checkpoint.text_field(before, "because"), before.get("code_ref")
        restored = {"text": text, "because": reason or "", "code_ref": pin or {}}
        restored[applies_to.KEY] = before.get(applies_to.KEY) or {}
        outcome = restore(transaction, note, restored)
    outcome.headline = f"undid the last edit of {outcome.item_id}"
    return outcome


def restore(transaction: Transaction, note: Note, fields: Json) -> Outcome:
    """Give the note the fields that it had before, by an edit that says that it undoes one."""
    editable(transaction.snapshot, lookup.target_of(note))
    if not transaction.snapshot.stored.privacy_filter.cleaned(note.kind, fields):
        raise Refused("its earlier words have been forgotten or quarantined")
    return _rewrite(transaction, note, fields, is_undo=True)


def _statements(snapshot: Snapshot, note: Note) -> list[tuple[Json, bool]]:
    """Return the note's item from each checkpoint that stated it, and whether that was an edit."""
    stated = {}
    folders = (
        f for f in snapshot.disk.folders if f.is_local or f.author in snapshot.disk.own_slugs
    )
    authors = (copy.folder for copy in snapshot.stored.copies_of(note.identity))
    for folder in sorted(
        {*folders, *authors}, key=lambda folder: folder.is_local
    ):  # a local copy is whole
        paths = layout.checkpoint_files(folder.path)
        for document in filter(None, map(checkpoints.read_or_none, paths)):
            for kind, item in checkpoint.items(document):
                if checkpoint.id_of(kind, item) in note.ids and "carried_from" not in item:
                    is_edit = document.get("source") == EDIT
                    stated[checkpoint.created_at(document) or 0] = item, is_edit
    return [stated[when] for when in sorted(stated)]


def _rewrite(
    transaction: Transaction,
    note: Note,
    given: Json,
    kept_of_scope: Sequence[str] = (),
    *,
    is_undo: bool = False,
) -> Outcome:
    """Store the note with the given fields. None keeps a field, and an empty value removes it."""
    snapshot, memory = transaction.snapshot, transaction.memory
    authors = snapshot.stored.authors_fields(note.identity)
    before: Json = {"text": note.text, "because": note.because, "code_ref": authors.pin}
    before[applies_to.KEY] = applies_to.as_stored(authors.applies_to) or None
    fields = before | {name: value for name, value in given.items() if value is not None}
    kept: Json = {"importance": note.importance, "stated_by": note.stated_by}
    item = remember.new_item(**fields, quote=note.quote, **kept, anchored_to=note.anchor)
    disputed = {conflict.field for conflict in note.conflicts if given[conflict.field] is not None}
    changed = [field for field in FIELDS if item.get(field) != before[field] or field in disputed]
    if applies_to.KEY in changed:
        item.setdefault(applies_to.KEY, {})
    # Two machines whose clocks are behind the last checkpoint must not choose the same version.
    now = max(time.time(), snapshot.stored.own_order) + random.randrange(1, 999) / 1e6
    item["versions"] = snapshot.stored.versions_after_edit(note.identity, changed, now)
    if is_undo:
        item[UNDOES] = True
    has_new_words = item["text"] != note.text
    item["links"] = _links(note, has_new_words)
    if note.role and (parent := note.about or note.answers):
        item["text"] = reply.with_id(snapshot, item["text"], note.role, parent)
        item["links"].insert(0, _link_to_parent(snapshot, note, note.role, parent))
    earlier = snapshot.select(selections.earlier_revisions, note)
    had_them = (one for one in (note, *earlier) if one.text == fields["text"].strip())
    if revision := next(had_them, None):
        item["id"] = revision.item_id
    else:
        _refuse_another_note(snapshot, note, item["text"])
    audience = _audience(snapshot, note, changed, kept_of_scope)
    outcome = remember.one_note_write(memory, note.kind, item, audience, note).commit(transaction)
    outcome.headline = f"edited {note.item_id}"
    if outcome.item_id != note.item_id:
        outcome.headline += f" (now also {outcome.item_id})"
    return outcome


def _links(note: Note, has_new_words: bool) -> list[Json]:
    # The first id leads to this revision even when those in between have been erased.
    ids = dict.fromkeys((note.item_id, note.identity.first_id))
    whose = {} if note.own else {"whose": note.whose}
    links = [{"type": "edits", "target": item_id, **whose} for item_id in ids]
    # daimon knows nothing of editing, but does close a note that is superseded.
    return [*links, link("supersedes", note)] if has_new_words else links


def _link_to_parent(snapshot: Snapshot, note: Note, role: str, parent_id: str) -> Json:
    parents = [note.question] if note.question else recall.parents_of(snapshot, note)
    named = {"type": role, "target": parent_id}
    return named | {"whose": parents[0].whose} if parents else named


def _refuse_another_note(snapshot: Snapshot, note: Note, text: str) -> None:
    for other in snapshot.select(selections.with_value, [value_key(redact(text))]):
        is_alike = other.own and (other.kind, other.private) == (note.kind, note.private)
        has_those_words = full_text_key(other.text) == full_text_key(text)
        if is_alike and has_those_words and other.identity != note.identity:
            raise Refused(f"{other.item_id} says that already; daimon-ls retire {note.item_id}")


def _audience(
    snapshot: Snapshot, note: Note, changed: list[Field], kept_of_scope: Sequence[str]
) -> Audience:
    """Return where the edit goes. It must not publish any part that was held back."""
    here = snapshot.stored.authors_fields(note.identity)

    def has_what_is_kept(sidecar: str) -> bool:
        there = snapshot.stored.authors_fields(note.identity, sidecar)
        has_reason = "because" in changed or here.reason_key in (None, there.reason_key)
        ours, theirs = (applies_to.as_stored(one.applies_to) for one in (here, there))
        has_scope = all(
            not ours.get(part) or ours[part] == theirs.get(part) for part in kept_of_scope
        )
        return has_reason and has_scope and ("code_ref" in changed or here.pins == there.pins)

    private, sidecars = reply.audience_of(snapshot, note)
    return Audience(private, [name for name in sidecars or () if name and has_what_is_kept(name)])
