"""Records new notes, for the `remember` and `write-checkpoint` commands."""

from collections.abc import Sequence
from pathlib import Path

from daimon_ls.memory.memory import Memory
from daimon_ls.memory.read import overlaps
from daimon_ls.memory.write.outcome import Outcome
from daimon_ls.memory.write.recording import pins, places
from daimon_ls.memory.write.recording.checkpoint_write import (
    EDIT,
    EVERYBODY,
    Audience,
    CheckpointWrite,
)
from daimon_ls.memory.write.transaction import recording
from daimon_ls.model.errors import BadInput, Refused
from daimon_ls.model.fold import may_supersede
from daimon_ls.model.formats import checkpoint, new_checkpoint
from daimon_ls.model.formats.replies import link
from daimon_ls.model.notes import KINDS, QUESTIONS, Json, Note


def remember(
    memory: Memory,
    text: str,
    *,
    kind: str = "decision",
    because: str | None = None,
    at: places.At = None,
    when: Sequence[str] | None = None,
    projects: str | None = None,
    cwd: Path | None = None,
    supersedes: str | None = None,
    private: bool = False,
    to: Sequence[str] = (),
) -> Outcome:
    """Record one note. `at`, `when` and `projects` are as `--at`, `--when` and `--for`.

    A path is from `cwd` or the project. A replacement keeps each of the three that is not given.
    """
    if kind not in KINDS:
        raise BadInput(f"kind must be one of {', '.join(KINDS)}")
    if private and kind == "topic":
        raise BadInput("a topic cannot be private; record it as a belief")
    where = places.read(memory, at or None, cwd, may_be_absent=bool(projects))
    memory, earlier = where.memory, None
    item = new_item(text, because=because, at=where.lines)
    if supersedes:
        old = _supersedable(memory, supersedes, private)
        item["links"] = [link("supersedes", old)]
        if old.superseded_by:
            item["links"].append(link("replaces_again", old))
        is_proposal = memory.actor.is_agent and (old.standing or old.is_document)
        is_in_its_place = not (where or is_proposal)
        if is_in_its_place and old.document:
            where = places.of_record(memory, old)
            item |= {"at": where.lines} if where.lines else {}
        elif is_in_its_place and (pin := pins.inherited(memory, old, item["text"])):
            item["code_ref"] = pin
        earlier = None if is_proposal or old.document else old.applies_to
    is_pinned, kept = bool(where.lines) or "code_ref" in item, where.in_place_of(earlier)
    if scope := places.new_scope(
        memory, kept, when or None, projects, is_pinned=is_pinned, private=private
    ):
        item["applies_to"] = scope
    if to:
        from daimon_ls.memory.write.recording import addressing

        addressees = addressing.links_for(memory, to, private=private)
        item["links"] = [*item.get("links", ()), *addressees]
    write = one_note_write(memory, kind, item, Audience(private))
    write.notices += where.notices
    if earlier:
        places.require_reaching_home(old, scope)
        write.inherits = places.Inherited(old, not where, not when, projects is None)
    with recording(memory) as transaction:
        if supersedes:  # it may have been forgotten or confirmed since it was looked up
            from daimon_ls.memory.read.lookup import target_of

            _supersedable(memory, target_of(old), private)
        outcome = write.commit(transaction)
    for new in memory.snapshot().by_id(outcome.item_id or "", own=True)[:1]:
        if new.to:
            outcome.more.append(f"addressed to {', '.join(new.to)}")
        if kind != "topic":
            outcome.overlaps = overlaps.with_new_note(memory, new)
    return outcome


def new_item(text: str, *, because: str | None = None, **more: object) -> Json:
    checkpoint.check_limits({"text": text, "because": because})
    if not text.strip():
        raise BadInput("text is empty")
    optional = {"because": (because or "").strip(), **more}
    return {"text": text.strip(), "trust": "inferred", **{k: v for k, v in optional.items() if v}}


def one_note_write(
    memory: Memory, kind: str, item: Json, to: Audience, edits: Note | None = None
) -> CheckpointWrite:
    """Return the write of one note, which may be a new revision of the note that it `edits`."""
    document = new_checkpoint.holding([(kind, item)])
    new_checkpoint.validate(document)
    source = EDIT if edits else "remember"
    return CheckpointWrite(memory, document, source, to, one_note=True, edits=edits)


def _supersedable(memory: Memory, item_id: str, private: bool) -> Note:
    """Return the note to replace, or raise Refused if this actor may not replace it.

    Nobody replaces a reply, or names a private note in a shared one. An agent may name any other
    note, since on a standing one it only proposes.
    """
    from daimon_ls.memory.read import lookup  # it brings all of search

    old = lookup.one_note(memory.snapshot(), item_id, by_query=False)
    if old.private and not private:
        advice = f"remember the new one on its own, then: daimon-ls retire {old.item_id}"
        raise Refused(f"{old.item_id} is private, so a shared note cannot name it; {advice}")
    if old.about:
        raise Refused(f"{old.item_id} is a reply; name the note that it is under, {old.about}")
    if old.is_document and not (old.document and old.document.kind == "record"):
        lookup.refuse_document(old)
    if memory.actor.is_agent:
        return old
    if may_supersede(old.kind, old.standing, by_author=old.is_users, by_agent=False):
        if (old.standing or old.is_document) and not old.own:
            otherwise = "to propose it for review, add --by agent"
            memory.actor.require_person("replacing a teammate's standing note", otherwise)
        return old
    if old.kind in QUESTIONS:
        advice = f"daimon-ls resolve {old.item_id} --answer TEXT"
        raise Refused(f"that {old.kind} is settled by answering it: {advice}")
    advice = f"daimon-ls retire {old.item_id} --because TEXT"
    raise Refused(
        f"of a teammate's notes only a decision can be superseded; for the rest: {advice}"
    )


def write_checkpoint(memory: Memory, document: Json, *, source: str = "introspection") -> Outcome:
    """Store a checkpoint. A note pinned inside a nested repository becomes that repository's."""
    new_checkpoint.validate(document)
    parts = places.with_places_read(memory, document)
    outer, *inner = [CheckpointWrite(owner, part, source, EVERYBODY) for owner, part in parts]
    with recording(memory) as transaction:
        outcome = outer.commit(transaction)
    for write in inner:
        with recording(write.memory) as transaction:
            write.carries_every_kind = True
            there, root = write.commit(transaction), write.memory.project.root
        outcome.notices += [f"the notes pinned in {root} are that repository's: {there.message}"]
        outcome.failures += there.failures
    return outcome


def carrying_forward(memory: Memory) -> CheckpointWrite:
    """Return a write with nothing new, so that a sidecar's newest holds all that is open."""
    return CheckpointWrite(memory, new_checkpoint.empty(), "carry", EVERYBODY, one_note=True)
