"""Forgets a note. Its text leaves the user's files, and a hash-only tombstone hides the rest.

How far a forget reaches depends on where the note has been: see `ledger_folds.Reach`.
"""

from contextlib import suppress
from dataclasses import dataclass, field

from daimon_ls.memory.memory import Memory
from daimon_ls.memory.read import lookup
from daimon_ls.memory.snapshot import selections
from daimon_ls.memory.snapshot.search.all_words import with_all_words
from daimon_ls.memory.snapshot.snapshot import Snapshot
from daimon_ls.memory.snapshot.stored import StoredCopy
from daimon_ls.memory.write import erase, events
from daimon_ls.memory.write.acts import suggestions
from daimon_ls.memory.write.forgetting import tombstones
from daimon_ls.memory.write.outcome import Outcome, redaction_lines
from daimon_ls.memory.write.transaction import writing
from daimon_ls.model.errors import Refused
from daimon_ls.model.formats import ledger_folds
from daimon_ls.model.formats.ledger_folds import Reach
from daimon_ls.model.keys import digest, value_key
from daimon_ls.model.notes import Json, Note
from daimon_ls.model.printable import one_line, plural
from daimon_ls.model.search import query
from daimon_ls.store import layout
from daimon_ls.system.state_files import StateFile, strings
from daimon_ls.team.scope.writes import Route

_FOR_THE_TEAM = (
    "Forgetting hides this text for every teammate, in every project, for good. Git history keeps"
    " what was already pushed. If you may want it back, quarantine it instead: that can be undone."
)
_ON_THIS_MACHINE = {
    "everywhere": "Forgetting removes this text from your files and hides it on this machine, in"
    " every project, for good. Nothing is published, because this project is not shared.",
    "unshared": "Forgetting removes this text from your unshared notes, in every project, for"
    " good. Nothing is published, and no shared note is hidden, because it was never shared.",
    "private": "Forgetting removes this text from your private notes for good. Nothing is"
    " published, and no other note is hidden, because it is private.",
}


@dataclass
class SideEffects:
    """What a forget does besides hiding the note that was named."""

    hidden: list[Note] = field(default_factory=list)  # other notes with the same words
    reasons: list[Note] = field(default_factory=list)  # notes whose reason has the same words
    reopened: list[Note] = field(default_factory=list)  # notes that a hidden one had closed
    replies: int = 0  # these show only under a note that will be hidden

    def lines(self) -> list[str]:
        lines = [f"It also hides {_named(note)}." for note in self.hidden]
        if self.replies:
            count = plural(self.replies, "note")
            lines.append(f"It also hides what was written under it: {count}.")
        lines += [f"It removes the reason of {_named(note)}." for note in self.reasons]
        lines += [
            f"It reopens {_named(note)}, which was replaced: {one_line(note.text, 100)}"
            for note in self.reopened
        ]
        return lines

    def as_json(self) -> Json:
        lists = {"also_hides": self.hidden, "removes_reasons": self.reasons}
        return {
            name: [{"item_id": n.item_id, "author": n.author, "project": n.project} for n in notes]
            for name, notes in (lists | {"reopens": self.reopened}).items()
        }


def _named(note: Note) -> str:
    whose = "your" if note.own else f"{note.author}'s"
    what = f"private {note.kind}" if note.private else note.kind
    where = f" in {note.project}" if note.project else ""
    return one_line(f"{whose} {what} {note.item_id}{where}")


@dataclass
class ForgetPlan:
    target: str
    item_id: str
    text: str | None  # None when it is withheld or already gone
    reach: Reach
    keys: frozenset[str]  # of every revision that the note has had
    ids: dict[str, str]  # each id that holds the value, with its key
    copies: list[StoredCopy]  # of the note itself; none if it was forgotten before
    targets: list[tuple[Route, str]]  # the author folders that get the tombstone
    spared: list[list[str]]
    effects: SideEffects = field(default_factory=SideEffects)

    @property
    def resumes(self) -> bool:
        """Tell whether the forget was recorded before, and is only being finished."""
        return not self.copies

    @property
    def hides(self) -> int:
        return 1 + len(self.effects.hidden)

    @property
    def affects_teammate(self) -> bool:
        others = (*self.effects.hidden, *self.effects.reasons)
        return not all(copy.own for copy in self.copies) or not all(note.own for note in others)

    @property
    def publishes(self) -> bool:
        return any(route.sidecar.name != layout.MIRROR for route, _ in self.targets)

    @property
    def warnings(self) -> list[str]:
        """Return what the user is told before anything is done."""
        about = _FOR_THE_TEAM if self.publishes else _ON_THIS_MACHINE[self.reach]
        if self.resumes:
            return [about]
        return [f"This hides {plural(self.hides, 'note')}. {about}", *self.effects.lines()]


def _pending_file(memory: Memory, target: str) -> StateFile:
    """Return the file that lets the same query finish a forget, though it finds nothing now."""
    name = digest(f"{memory.project.bucket}\0{target.strip()}")
    return StateFile(memory.settings.state_dir / "forgetting" / f"{name}.json")


def _recorded(memory: Memory, target: str) -> tuple[str, set[str], Reach] | None:
    """Return the id, the keys and the reach of a forget that is on record already."""
    snapshot = memory.snapshot()
    known = {ref: f for one in snapshot.stored.local for ref, f in one.forgets.refs.items()}
    # A target that finds something now means that note, not the one forgotten before.
    if target in known and not snapshot.by_id(target):
        return target, {known[target].key}, known[target].reach
    pending = _pending_file(memory, target).read()
    item_id, keys = str(pending.get("item_id")), set(strings(pending, "keys"))
    if item_id not in known or not keys:
        return None
    has_match = snapshot.select(with_all_words, query.parse(target), 1).notes
    return None if has_match else (item_id, keys, known[item_id].reach)


def _copies(snapshot: Snapshot, target: str) -> tuple[list[StoredCopy], str | None]:
    """Return the stored copies of the note that the target names, and its text if that shows."""
    present = lookup.copies_of(snapshot, target)
    if present and not snapshot.by_id(present[0].item_id):
        # The user's own quarantine withholds it, or recording it was undone.
        return present, None
    alike = snapshot.stored.copies_with_value(value_key(target))
    if alike and all(copy.visibility == "undone" for copy in alike):
        return snapshot.stored.copies_of(alike[0].note), None
    note = lookup.one_note(snapshot, target)
    lookup.refuse_document(note)
    copies = lookup.copies_of(snapshot, note.item_id)
    return [copy for copy in copies if copy.note == note.identity], note.text


def plan(memory: Memory, target: str) -> ForgetPlan:
    """Work out what forgetting that id, or the one match of that query, would do."""
    snapshot, target = memory.refresh(), target.strip()
    copies: list[StoredCopy] = []
    if recorded := _recorded(memory, target):
        (item_id, keys, reach), text = recorded, None
    else:
        copies, text = _copies(snapshot, target)
        item_id, keys = copies[0].item_id, {key for copy in copies for key in copy.text_keys}
        reach = "private" if copies[0].folder.private else "unshared"
    ids = {copy.item_id: copy.keys[0] for copy in copies} or {item_id: min(keys)}
    found = erase.find(memory, keys, ids)
    if copies and (found.was_shared or not all(copy.own for copy in copies)):
        reach = "everywhere"
    targets, spared = [], found.shared_elsewhere
    if reach == "everywhere":
        alike = (copy for key in keys for copy in snapshot.stored.copies_with_value(key))
        ids |= {copy.item_id: copy.keys[0] for copy in alike if copy.keys[0] in keys}
        targets, spared = tombstones.targets(memory, found.folders), []
    every = frozenset(keys | found.keys)
    made = ForgetPlan(target, item_id, text, reach, every, ids, copies, targets, spared)
    if copies:
        made.effects = _side_effects(memory, made)
    return made


def _side_effects(memory: Memory, chosen: ForgetPlan) -> SideEffects:
    """Compare the notes of every project with how they would be after the forget."""
    before = memory.of_all_projects()
    after = memory.of_all_projects(assuming=_local_rows(memory, chosen, None))
    effects = SideEffects()
    for note in before.select(selections.with_value, chosen.keys):
        if after.get(note.identity):
            continue
        if note.identity != chosen.copies[0].note:
            effects.hidden.append(note)
        effects.replies += note.replies
        for old in before.select(selections.superseded_by, note):
            if not old.is_open and (then := after.get(old.identity)) and then.is_open:
                effects.reopened.append(old)
    for note in before.select(selections.with_reason, chosen.keys):
        if (then := after.get(note.identity)) and not then.because:
            effects.reasons.append(note)
    return effects


def require_permission(memory: Memory, chosen: ForgetPlan) -> None:
    """Raise Refused unless whoever is acting may forget this."""
    memory.actor.refuse_agent("forget")
    if chosen.affects_teammate:
        memory.actor.require_person("forgetting text that a teammate's note holds")


def apply(memory: Memory, shown: ForgetPlan, *, reason: str | None = None) -> Outcome:
    """Forget the note as it is now, provided that this does no more than the user was shown."""
    require_permission(memory, shown)
    pending = _pending_file(memory, shown.target)
    with writing(memory) as transaction:
        chosen = shown
        if not shown.resumes and _recorded(memory, shown.item_id):
            chosen = plan(memory, shown.item_id)  # taking the lock finished an interrupted forget
        elif not shown.resumes:
            chosen = plan(memory, lookup.with_author(shown.item_id, shown.copies[0].note.person))
        new_effects = set(chosen.effects.lines()) - set(shown.effects.lines())
        if new_effects or (chosen.publishes and not shown.publishes):
            raise Refused("nothing was changed: the notes changed meanwhile; run it again")
        rows = [row for one in memory.snapshot().stored.local for row in one.events.rows]
        if not chosen.resumes:
            rows = _local_rows(memory, chosen, reason)
            with suppress(OSError):
                pending.write({"item_id": chosen.item_id, "keys": sorted(chosen.keys)})
            transaction.append(layout.EVENTS, rows, private=_must_not_reach_daimon(memory, chosen))
        tombstones.publish(transaction, chosen.targets, rows, chosen.keys)
        transaction.erase(erase.Request(sorted(chosen.keys), chosen.reach, chosen.spared))
        suggestions.erase(memory, chosen.keys, shown.text)
        key = chosen.ids[chosen.item_id]
        done = Outcome(chosen.item_id, f"forgot {chosen.item_id} (key {key})")
        outcome = transaction.commit(done, "a hash-only tombstone", tombstones.REPUBLISH)
    pending.path.unlink(missing_ok=True)
    result = transaction.result
    removed = f"removed it from {plural(result.erased, 'file')} of yours"
    outcome.more = [removed, *outcome.more, *redaction_lines(reason)]
    outcome.details = {
        "keys": sorted(chosen.keys),
        "files": result.erased,
        "sidecars": result.sidecars,
        "hides": chosen.hides,
        **chosen.effects.as_json(),
    }
    return outcome


def _must_not_reach_daimon(memory: Memory, chosen: ForgetPlan) -> bool:
    """Tell whether daimon, to which every tombstone reaches everywhere, would hide too much."""
    if chosen.reach != "unshared":
        return chosen.reach == "private"
    stored = memory.of_all_projects().stored
    copies = (copy for key in chosen.keys for copy in stored.copies_with_value(key))
    return bool(chosen.spared) or any(copy.folder.in_clone for copy in copies)


def _local_rows(memory: Memory, chosen: ForgetPlan, reason: str | None) -> list[Json]:
    """Return a tombstone for each id and each value, dated after any earlier `unforget`."""
    disk = memory.snapshot().disk
    lifts = [one.forgets.lifted for one in disk.ledgers.local]
    lifts += [one.tombstones for one in disk.own_published]
    lifted = max((at.get(key, 0) for at in lifts for key in chosen.keys), default=0)
    second = events.next_second(memory, chosen.ids, lifted)
    named = {copy.item_id: {"whose": copy.author} for copy in chosen.copies}
    rows = [
        events.tombstone(second, key, reason, item_id) | named.get(item_id, {})
        for item_id, key in chosen.ids.items()
    ]
    rows += [events.tombstone(second, key, reason) for key in sorted(chosen.keys)]
    if chosen.reach == "everywhere":
        return rows
    return [row | {ledger_folds.REACH: chosen.reach} for row in rows]
