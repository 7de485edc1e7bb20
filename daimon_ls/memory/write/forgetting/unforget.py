"""Lifts a forget on this machine. A tombstone that was published cannot be taken back."""

from daimon_ls.memory.memory import Memory
from daimon_ls.memory.write import events
from daimon_ls.memory.write.events import KEY_REF
from daimon_ls.memory.write.outcome import Outcome
from daimon_ls.memory.write.transaction import Transaction, writing
from daimon_ls.model.errors import BadInput
from daimon_ls.model.formats import ledger_folds
from daimon_ls.model.keys import value_key
from daimon_ls.model.notes import Json
from daimon_ls.model.printable import one_line
from daimon_ls.model.times import iso_time
from daimon_ls.store import layout

LOCAL_ONLY = (
    "this is local only: the text is not restored, but it may be recorded again here."
    " Teammates keep the tombstone and will not see it."
)


def _keys(memory: Memory, target: str) -> set[str]:
    """Return the keys of a forget, named by its id, its key or its text."""
    snapshot = memory.snapshot()
    keys: set[str] = set()
    for one in snapshot.stored.local:
        refs = one.forgets.refs
        if target in refs:  # the other revisions were forgotten in the same moment
            latest = ledger_folds.latest_events(one.events.rows)
            ids = [ref for ref in refs if latest[ref].get("ts") == latest[target].get("ts")]
            others = {refs[ref].key for ref in ids if not ref.startswith(KEY_REF)}
            keys |= {refs[target].key} | {refs[ref].key for ref in ids} - others
    held = snapshot.stored.copies(target)
    keys |= {target, value_key(target), *(key for copy in held for key in copy.keys)}
    ledgers = snapshot.disk.ledgers
    limited = ledgers.forgotten_here("unshared") | ledgers.forgotten_here("private")
    return keys & (ledgers.own_forgotten(snapshot.disk.own_slugs) | limited)


def unforget(
    memory: Memory, target: str, *, reason: str | None = None, dry_run: bool = False
) -> Outcome:
    target = target.strip()
    if not dry_run:
        memory.actor.require_person("unforget")
    with writing(memory) as transaction:
        if not (keys := _keys(memory, target)):
            refs = [ref for one in memory.snapshot().stored.local for ref in one.forgets.refs]
            listed = [ref for ref in refs if not ref.startswith(KEY_REF)]
            known = "; you forgot:" if listed else ""
            raise BadInput(f"no forget of yours stands for {one_line(target, 40)}{known}", listed)
        if dry_run:
            return Outcome(None, f"would lift {', '.join(sorted(keys))}", [LOCAL_ONLY])
        _lift_local_tombstones(transaction, keys, reason)
        done = f"lifted the forget of {', '.join(sorted(keys))}"
        outcome = transaction.commit(Outcome(None, done, [LOCAL_ONLY], {"keys": sorted(keys)}))
    if keys & memory.snapshot().stored.privacy_filter.forgotten:
        outcome.more.append("a teammate forgot it too, so it stays hidden here")
    return outcome


def _lift_local_tombstones(transaction: Transaction, keys: set[str], reason: str | None) -> None:
    """Add the rows that lift those forgets on this machine. Nothing is published."""
    memory = transaction.memory
    disk = memory.snapshot().disk
    standing = [
        (one.bucket, row)
        for one in disk.ledgers.local
        for row in ledger_folds.latest_events(one.events.rows).values()
        if ledger_folds.forgotten_key(row) in keys
    ]
    dates = [one.tombstones.get(key, 0) for one in disk.own_published for key in keys]
    through = max([*dates, *(ledger_folds.seconds_of(row) for _, row in standing)], default=0)
    second = events.next_second(memory, {row["item_ref"] for _, row in standing}, through)

    def lift(tombstone: Json) -> Json:
        row = events.row(second, "lift", tombstone["item_ref"], ledger_folds.LIFTED, "cli", reason)
        return events.after(tombstone, row | {"through": iso_time(through)})

    for bucket in {bucket for bucket, _ in standing}:
        lifts = [lift(row) for at, row in standing if at == bucket]
        transaction.append_to(bucket / layout.EVENTS, lifts)
    # A forget from another machine has no row here to lift, so it gets one.
    for key in keys - {ledger_folds.forgotten_key(row) for _, row in standing}:
        tombstone = events.tombstone(second, key, None)
        transaction.append(layout.EVENTS, [tombstone, lift(tombstone)])
