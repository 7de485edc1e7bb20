"""Publishes forgets, and keeps them complete as more arrives from other machines."""

from collections.abc import Collection, Iterable

from daimon_ls.memory.memory import Memory
from daimon_ls.memory.write import erase, events, routes
from daimon_ls.memory.write.acts import resolutions
from daimon_ls.memory.write.outcome import Outcome
from daimon_ls.memory.write.transaction import Transaction, writing
from daimon_ls.model.formats import ledger_folds
from daimon_ls.model.formats.ledger_folds import FORGOTTEN_NOTE, SECOND_NS, Resolution
from daimon_ls.model.notes import Json
from daimon_ls.model.printable import plural
from daimon_ls.model.times import iso_time
from daimon_ls.store import layout
from daimon_ls.store.layout import Folder
from daimon_ls.team.scope.writes import Route

REPUBLISH = "daimon-ls forget --republish"

Target = tuple[Route, str]  # an author's folder in a sidecar


def targets(memory: Memory, holding: Iterable[Folder]) -> list[Target]:
    """Return the user's folders for this project, and those others that hold the value."""
    found = [(route, memory.slug) for route in routes.for_ledgers(memory, mirror=True)]
    return found + [(routes.to_folder(memory, folder), folder.author or "") for folder in holding]


def publish(
    transaction: Transaction, to: list[Target], local_rows: list[Json], keys: Collection[str]
) -> None:
    """Publish the local tombstones on those values, and which notes they were meant for.

    Each row is dated as its local event, so that sending it again adds nothing.
    """
    memory = transaction.memory
    rows = [(row, key) for row in local_rows if (key := ledger_folds.forgotten_key(row)) in keys]
    by_date = sorted(rows, key=lambda pair: ledger_folds.seconds_of(pair[0]))
    dates = {key: ledger_folds.seconds_of(row) for row, key in by_date}
    outgoing = [
        (route, author, {"ts": iso_time(second), "key": key, "author": memory.author})
        for route, author in to
        for key, second in dates.items()
    ]
    transaction.publish_rows(layout.TOMBSTONES, outgoing, unique_by=("key", "ts"))
    # A tombstone names only words. These rows name the note, to reach an edit made elsewhere.
    outgoing = [
        (route, author, _note_row(memory, row, key))
        for route, author in to
        for row, key in rows
        if "whose" in row and _holds(memory, route, row["item_ref"])
    ]
    transaction.publish_rows(layout.RESOLUTIONS, outgoing, resolutions.UNIQUE_BY)


def _holds(memory: Memory, route: Route, item_id: str) -> bool:
    copies = memory.snapshot().stored.copies(item_id)
    return any(
        c.folder.in_clone and (c.folder.sidecar, c.item_id) == (route.sidecar.name, item_id)
        for c in copies
    )


def _note_row(memory: Memory, row: Json, key: str | None) -> Json:
    order = ledger_folds.seconds_of(row) * SECOND_NS
    resolution = Resolution(order, False, memory.author, "resolved", row["whose"])
    published = resolutions.published_row(memory, row["item_ref"], resolution)
    return published | {"as": FORGOTTEN_NOTE, "key": key}


def republish(memory: Memory) -> Outcome:
    """Finish every forget of this project, and publish what a sidecar lacks."""
    memory.actor.refuse_agent("forget")
    with writing(memory) as transaction:
        return republish_in(transaction)


def republish_in(transaction: Transaction) -> Outcome:
    memory, local = transaction.memory, transaction.snapshot.stored.local
    forgets = {ref: forget for one in local for ref, forget in one.forgets.refs.items()}
    for reach in sorted({forget.reach for forget in forgets.values()}):
        keys = {forget.key for forget in forgets.values() if forget.reach == reach}
        found = erase.find(memory, keys, [ref for ref in forgets if forgets[ref].reach == reach])
        if reach == "everywhere":
            rows = [row for one in local for row in one.events.rows]
            publish(transaction, targets(memory, found.folders), rows, keys)
            transaction.erase(erase.Request(sorted(keys)))
        else:
            transaction.erase(erase.Request(sorted(keys), reach, found.shared_elsewhere))
    before = _published_count(memory)
    outcome = transaction.commit(Outcome(None, "forgotten"), advice=REPUBLISH)
    count = _published_count(memory) - before
    details = {"published": count, "files": transaction.result.erased}
    return Outcome(None, f"republished {plural(count, 'tombstone')}", [], details, outcome.notices)


def _published_count(memory: Memory) -> int:
    return sum(len(one.tombstones) for one in memory.snapshot().disk.ledgers.published)


def unpublished(memory: Memory, route: Route) -> list[str]:
    """Return the ids of the notes that were forgotten here and have no tombstone there."""
    snapshot = memory.snapshot()
    there = (p for p in snapshot.disk.ledgers.published if p.folder.sidecar == route.sidecar.name)
    published = {key for one in there for key in one.tombstones}
    return [
        ref
        for one in snapshot.stored.local
        for ref, forget in one.forgets.refs.items()
        if forget.reach == "everywhere" and forget.key not in published
        if _holds(memory, route, ref)
    ]


def catch_up(memory: Memory) -> bool:
    """Extend the user's forgets to what a sync has brought. Return whether there is more to push.

    daimon and earlier versions hide only values that a tombstone names, and daimon only those in
    a local row. So an edit that was made offline gets a tombstone too, and a forget from the
    user's other machine gets a local row.
    """
    if not _missing_locally(memory) and not _other_revisions(memory):
        return False
    with writing(memory) as transaction:
        disk = transaction.snapshot.disk
        dates, erased = _missing_locally(memory), set[str]()
        for forgotten_here, key, folder in _other_revisions(memory):
            dates[key] = events.next_second(memory, ())
            if forgotten_here:
                erased.add(key)
            if folder:
                target = routes.to_folder(memory, folder), memory.slug
                publish(transaction, [target], [events.tombstone(dates[key], key, None)], [key])
        # A local forget applies in every project, so any project's ledger will do.
        buckets = layout.directories(memory.settings.checkpoint_dir)
        here = memory.settings.checkpoint_dir / disk.scope.project.bucket
        if buckets:
            rows = [events.tombstone(second, key, None) for key, second in sorted(dates.items())]
            transaction.append_to((here if here in buckets else buckets[0]) / layout.EVENTS, rows)
        if erased:
            transaction.erase(erase.Request(sorted(erased)))
        transaction.commit(Outcome(None, "forgotten"), advice=REPUBLISH)
        is_to_push, transaction.needs_sync = transaction.needs_sync, False  # the caller is a sync
        return is_to_push


def _missing_locally(memory: Memory) -> dict[str, int]:
    """Return the key and date of each published tombstone of the user's that has no local row."""
    disk = memory.snapshot().disk
    if not layout.directories(memory.settings.checkpoint_dir):
        return {}
    missing = disk.ledgers.own_forgotten(disk.own_slugs) - disk.ledgers.forgotten_here("everywhere")
    return {key: max(one.tombstones.get(key, 0) for one in disk.own_published) for key in missing}


def _other_revisions(memory: Memory) -> list[tuple[bool, str, Folder | None]]:
    """Return the revisions of notes that the user forgot, for which there is no tombstone yet.

    Each comes with whether the forget was made on this machine, its key, and a clone's folder that
    holds it. A row from elsewhere never erases anything, since any member could forge one.
    """
    disk = memory.snapshot().disk
    here = {note for one in disk.ledgers.local for note in one.forgets.notes}
    notes = here.union(*(one.forgotten_notes for one in disk.own_published))
    notes = {note for note in notes if note.key in disk.forgotten}
    if not notes:
        return []
    records = memory.of_all_projects().stored
    return [
        (note in here, key, copy.folder if copy.folder.in_clone else None)
        for note in notes
        for copy in records.copies(note.item_id)
        if copy.visibility == "gone" and note.is_of(copy.author)
        for key in copy.text_keys
        if key not in disk.forgotten
    ]
