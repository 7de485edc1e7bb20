"""Records that a note is settled or open again, on this machine and for the team."""

import os
from collections.abc import Iterable

from daimon_ls.memory.memory import Memory
from daimon_ls.memory.write import events, routes
from daimon_ls.memory.write.outcome import Outcome
from daimon_ls.memory.write.transaction import OutgoingRow, Transaction
from daimon_ls.model.formats import ledger_folds
from daimon_ls.model.formats.ledger_folds import RETIRED, SECOND_NS, UNDOES, Resolution
from daimon_ls.model.notes import Json, Note
from daimon_ls.model.times import iso_time
from daimon_ls.store import layout

UNIQUE_BY = ("item_id", "order", "whose")


def record(
    transaction: Transaction,
    note: Note,
    status: str,
    *,
    comment: str | None = None,
    undoes: str = "",
) -> Outcome:
    """Add the rows that give the note that status. The caller commits them."""
    memory = transaction.memory
    last = max([note.last_event, *transaction.checkpoint_dates])
    second = events.next_second(memory, note.ids, int(last))
    row = events.row(second, "resolution", note.item_id, status, memory.actor.channel, comment)
    row["whose"] = note.whose
    if undoes:
        row[UNDOES] = undoes
    transaction.append(layout.EVENTS, [row], private=note.private)
    transaction.publish_rows(layout.RESOLUTIONS, outgoing(memory, [row]), UNIQUE_BY)
    state = ledger_folds.state_after(status.lower())
    done = f"{status if state == 'open' else state} {note.item_id}"
    return Outcome(note.item_id, done, details={"state": state})


def outgoing(memory: Memory, local_rows: Iterable[Json]) -> list[OutgoingRow]:
    """Return the published form of those rows, for each sidecar that holds their note."""
    records = memory.snapshot().stored
    given = ledger_folds.local_resolutions(list(local_rows), memory.author)
    return [
        (route, memory.slug, published_row(memory, shared, resolution))
        for route in routes.for_ledgers(memory)
        for item_id, resolution in given
        if (shared := records.id_in(route.sidecar.name, item_id, resolution.whose))
    ]


def published_row(memory: Memory, item_id: str, resolution: Resolution) -> Json:
    state = "reopened" if resolution.reopened else ledger_folds.state_after(resolution.status)
    row = {
        "version": 1,
        "ts": iso_time(resolution.order // SECOND_NS),
        "order": resolution.order,
        "event_id": os.urandom(16).hex(),
        "item_id": item_id,
        "state": state,
        "author": memory.author,
    }
    if state == RETIRED:
        row |= {"state": "resolved", "as": RETIRED}
    if resolution.undoes:
        row[UNDOES] = resolution.undoes
    return row | {"whose": resolution.whose} if resolution.whose else row
