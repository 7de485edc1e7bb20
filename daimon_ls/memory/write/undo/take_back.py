"""Reverses what one act changed, unless somebody has changed the same thing since."""

from collections.abc import Iterable

from daimon_ls.memory.inbox import waiting
from daimon_ls.memory.memory import Memory
from daimon_ls.memory.snapshot.snapshot import Snapshot
from daimon_ls.memory.write import quarantine
from daimon_ls.memory.write.acts import confirm, edit, resolutions, suggestions
from daimon_ls.memory.write.outcome import Outcome, together
from daimon_ls.memory.write.transaction import Transaction, recording
from daimon_ls.memory.write.undo import working_note
from daimon_ls.memory.write.undo.changes import Changes, NoteChange, Seen, recorded, seen
from daimon_ls.model import labels
from daimon_ls.model.errors import Refused
from daimon_ls.model.formats.confirmations import WITHDRAWN
from daimon_ls.model.formats.ledger_folds import RETIRED, UNDOES, UNDOES_LINK, UNDOES_NOTE
from daimon_ls.model.notes import Note

_NOT_PASSED_ON = ("confirmations", "adoptions", "thread")  # these may have grown meanwhile


def _memory_of(memory: Memory, changes: Changes) -> Memory:
    """Return the memory of the act's repository, which may be inside this one."""
    if changes.root in (None, memory.project.root):
        return memory
    inner = Memory(memory.settings, changes.root or memory.project.root, memory.actor)
    inner.refresh()
    return inner


def _changed(changes: Changes) -> list[NoteChange]:
    return [change for change in changes.notes.values() if not change.is_empty]


def subjects(memory: Memory, changes: Changes) -> list[Note]:
    """Return the notes that the act changed, as they read now, and none that is withheld."""
    memory = _memory_of(memory, changes)
    found = (memory.snapshot().get(change.after.note.identity) for change in _changed(changes))
    notes = [note for note in found if note and note.role != "retires"]
    suggested = (one.after or one.before for one in changes.suggestions.values())
    return notes or [
        waiting.as_note(memory, one) for one in suggested if not waiting.is_withheld(memory, one)
    ]


def why_not(memory: Memory, changes: Changes) -> str | None:
    """Return why the act cannot be undone now, or None if it can."""
    if changes.is_final:
        return "it is final"
    if changes.is_empty:
        return "it left nothing to take back"
    memory = _memory_of(memory, changes)
    for before, after in changes.suggestions.values():
        if waiting.is_withheld(memory, before):
            return "its text has been forgotten or quarantined since"
        if waiting.find(memory, before.item_id) != after:
            return "the suggestion has changed since"
    for name, state in changes.quarantines.items():
        if quarantine.record(memory, name)["state"] != state:
            return "the quarantine has changed since"
    reasons = (_change_since(memory.snapshot(), change) for change in _changed(changes))
    return next(filter(None, reasons), None)


def _change_since(snapshot: Snapshot, change: NoteChange) -> str | None:
    """Describe what has happened to the note since, if undoing the act would undo that too."""
    expected = change.expected
    if not (note := snapshot.get(expected.note.identity)):
        return "the note is no longer here"
    now = seen(snapshot, note)
    if not change.added_rows <= now.ledger_rows:
        return "it has been taken back already"
    if change.is_new or change.is_edited or change.is_closed_or_reopened:
        if now.closing != expected.closing:
            return f"the note has since been {labels.state_label(note) or 'reopened'}"
        if now.wording != expected.wording:
            return "the note has been edited since"
    if (change.is_new or change.is_edited) and now.ledger_rows - expected.ledger_rows:
        return "the note has been confirmed or adopted since"
    known = {entry.identity for entry in expected.note.thread}
    later = [entry for entry in note.thread if entry.identity not in known]
    if change.is_new and later:
        return f"{labels.byline(later[-1])} has written under the note since"
    if change.is_new and change.before and change.before.note.thread:
        return "the working note that it repeated would lose its replies"
    return None


def take_back(memory: Memory, changes: Changes, others: Iterable[Changes] = ()) -> Outcome:
    """Undo the act, or raise Refused. `others` are the acts that may be undone after it."""
    memory.actor.require_person("undo")
    memory, done = _memory_of(memory, changes), []
    try:
        with recorded(Changes()) as reversal:
            with recording(memory) as transaction:
                if reason := why_not(memory, changes):
                    raise Refused(f"that cannot be undone: {reason}")
                done += _reverse_notes(transaction, _changed(changes))
            done += (quarantine.reverse(memory, name) for name in changes.quarantines)
            done += (suggestions.put_back(memory, c.before) for c in changes.suggestions.values())
    finally:
        _pass_on(changes, reversal, others)
    return together(done)


def _reverse_notes(transaction: Transaction, changed: list[NoteChange]) -> list[Outcome]:
    """Reverse the changes. All but the edits are one commit."""

    def now(change: NoteChange) -> Note:
        return transaction.snapshot.get(change.after.note.identity) or change.after.note

    kept = [(one, one.before) for one in changed if one.before and not one.is_new]
    done = [
        edit.restore(transaction, now(change), before.fields)
        for change, before in kept
        if change.is_edited
    ]
    for change in changed:
        if change.is_new:
            resolutions.record(transaction, now(change), RETIRED, undoes=UNDOES_NOTE)
    for change, before in kept:
        for event_id in sorted(change.added_rows):
            confirm.add_row(transaction, now(change), {"state": WITHDRAWN, UNDOES: event_id})
        if change.is_closed_or_reopened:
            row = change.resolutions[-1] if change.resolutions else UNDOES_LINK
            resolutions.record(transaction, now(change), _status_of(before), undoes=row)
    if changed:
        item_id = now(changed[0]).item_id
        done.append(transaction.commit(Outcome(item_id, f"undid that on {item_id}")))
    for change in changed:
        if change.is_new and change.before:
            working_note.record_again(transaction, change.before.note)
    # An act that repeated an earlier answer, reason or replacement has renewed that note's link.
    for change, before in kept:
        if change.is_closed_or_reopened and now(change).is_settled != before.note.is_settled:
            row_added = resolutions.record(transaction, now(change), _status_of(before))
            done.append(transaction.commit(row_added))
    return done


def _status_of(before: Seen) -> str:
    return before.note.state if before.note.is_settled else "reopened"


def _pass_on(undone: Changes, reversal: Changes, others: Iterable[Changes]) -> None:
    """Let the act before this one expect its note as the undo left it, with a new date of edit."""
    for other in others:
        for key in other.notes.keys() & undone.notes.keys() & reversal.notes.keys():
            before, change = undone.notes[key].before, other.notes[key]
            expected, left = change.expected, reversal.notes[key].after
            if before and (before.wording, before.closing) == (expected.wording, expected.closing):
                kept = {name: getattr(expected.note, name) for name in _NOT_PASSED_ON}
                change.expected = left._replace(note=left.note._replace(**kept))
