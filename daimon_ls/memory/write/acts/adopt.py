"""Takes over a teammate's standing notes, and gives them back."""

from collections.abc import Sequence

from daimon_ls.memory.memory import Memory
from daimon_ls.memory.read import lookup
from daimon_ls.memory.snapshot import selections
from daimon_ls.memory.write.acts.confirm import add_row
from daimon_ls.memory.write.outcome import Outcome
from daimon_ls.memory.write.transaction import Transaction, recording
from daimon_ls.model import addressees
from daimon_ls.model.errors import Refused
from daimon_ls.model.formats.confirmations import ADOPTED, WITHDRAWN
from daimon_ls.model.notes import Json, Note
from daimon_ls.model.printable import one_line, plural


def adopt(memory: Memory, targets: Sequence[str]) -> Outcome:
    """Make the user the owner of those notes. Nothing is written unless every target is sound."""
    memory.actor.require_person("adopt")
    with recording(memory) as transaction:
        notes = lookup.open_notes(transaction.snapshot, targets)
        for note in notes:
            if not note.standing:
                advice = f"confirm it first: daimon-ls confirm {note.item_id}"
                raise Refused(f"{note.item_id} is a working note; {advice}")
            if note.is_kept_by_user:
                raise Refused(f"{note.item_id} is yours already")
        return _adopt(transaction, notes)


def adopt_from(memory: Memory, typed: str) -> Outcome:
    """Make the user the owner of all the open standing notes that a teammate has here."""
    memory.actor.require_person("adopt")
    with recording(memory) as transaction:
        people = transaction.snapshot.people
        standing = [n for n in transaction.snapshot.select(selections.standing) if n.is_open]
        owners = {note.owner: note.owner for note in standing if not note.is_kept_by_user}
        name = addressees.named(typed, owners | memory.everybody().teammates_names())
        if not (notes := [n for n in standing if people.key(n.owner) == people.key(name)]):
            raise Refused(f"{one_line(name, 80)} has no open standing notes in this project")
        return _adopt(transaction, notes)


def _adopt(transaction: Transaction, notes: list[Note]) -> Outcome:
    # Earlier versions pass over a withdrawal that names no confirmation.
    rows = [(note, {"state": WITHDRAWN, "as": ADOPTED}) for note in notes]
    return _record(transaction, rows, "adopted")


def give_back(memory: Memory, targets: Sequence[str]) -> Outcome:
    """Take back the user's adoption of each note."""
    memory.actor.require_person("adopt --undo")
    with recording(memory) as transaction:
        rows: list[tuple[Note, Json]] = []
        for target in targets:
            note = lookup.one_note(transaction.snapshot, target, prefer=lambda n: bool(n.adoptions))
            if not (own := [one for one in note.adoptions if one.own]):
                raise Refused(f"you have not adopted {note.item_id}")
            rows.append((note, {"state": WITHDRAWN, "undoes": own[-1].event_id}))
        return _record(transaction, rows, "gave back")


def _record(transaction: Transaction, rows: list[tuple[Note, Json]], verb: str) -> Outcome:
    for note, fields in rows:
        add_row(transaction, note, fields)
    ids = [note.item_id for note, _ in rows]
    what = ids[0] if len(ids) == 1 else f"{plural(len(ids), 'note')}: {', '.join(ids)}"
    targets = [lookup.target_of(note) for note, _ in rows]
    details = {"item_ids": ids, "targets": targets}
    return transaction.commit(Outcome(ids[0], f"{verb} {what}", details=details))
