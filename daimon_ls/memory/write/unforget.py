"""Lifting a forget on this machine. A published tombstone has no retraction."""

from daimon_ls.memory.memory import Memory
from daimon_ls.memory.write import events, publish
from daimon_ls.memory.write.events import KEY_REF
from daimon_ls.memory.write.outcome import Outcome
from daimon_ls.model.errors import BadInput
from daimon_ls.model.formats import ledger_folds
from daimon_ls.model.keys import value_key
from daimon_ls.model.notes import Json
from daimon_ls.model.printable import one_line
from daimon_ls.model.times import stamp
from daimon_ls.store import layout, local_ledgers

LOCAL_ONLY = (
    "this is local only: the text is not restored, but it may be recorded again here."
    " Teammates keep the tombstone and will not see it."
)


def _keys(memory: Memory, target: str) -> set[str]:
    """By id; or, for a forget made on one's other machine, by its key or its text."""
    snapshot = memory.snapshot()
    keys = {key for one in snapshot.local if (key := one.forgets.refs.get(target))}
    for one in snapshot.local:  # the other wordings were forgotten in the same moment
        latest = ledger_folds.latest_events(one.events.rows)
        if target in one.forgets.refs:
            moment = latest[target].get("ts")
            ids = [r for r in one.forgets.refs if latest[r].get("ts") == moment]
            others = {one.forgets.refs[ref] for ref in ids if not ref.startswith(KEY_REF)}
            keys |= {one.forgets.refs[ref] for ref in ids} - others
    held = snapshot.records.copies(target)
    keys |= {target, value_key(target), *(key for copy in held for key in copy.keys)}
    return keys & snapshot.disk.ledgers.own_forgotten(snapshot.disk.mine)


def unforget(
    memory: Memory, target: str, *, reason: str | None = None, dry_run: bool = False
) -> Outcome:
    target = target.strip()
    with publish.writing(memory):
        if not (keys := _keys(memory, target)):
            refs = [ref for one in memory.snapshot().local for ref in one.forgets.refs]
            listed = [ref for ref in refs if not ref.startswith(KEY_REF)]
            known = "; you forgot:" if listed else ""
            raise BadInput(f"no forget of yours stands for {one_line(target, 40)}{known}", listed)
        if dry_run:
            return Outcome(None, f"would lift {', '.join(sorted(keys))}", [LOCAL_ONLY])
        _lift(memory, keys, reason)
    done, lines = f"lifted the forget of {', '.join(sorted(keys))}", [LOCAL_ONLY]
    if keys & memory.snapshot().rules.gate.forgotten:
        lines.append("a teammate forgot it too, so it stays hidden here")
    return Outcome(None, done, lines, {"keys": sorted(keys)})


def _lift(memory: Memory, keys: set[str], reason: str | None) -> None:
    disk = memory.snapshot().disk
    standing = [
        (one.bucket, row)
        for one in disk.ledgers.local
        for row in ledger_folds.latest_events(one.events.rows).values()
        if ledger_folds.forgotten_key(row) in keys
    ]
    own = (one.tombstones for one in disk.ledgers.published if one.folder.author in disk.mine)
    dates = [dates.get(key, 0) for dates in own for key in keys]
    through = max([*dates, *(ledger_folds.seconds_of(row) for _, row in standing)], default=0)
    second = events.next_second(memory, {row["item_ref"] for _, row in standing}, through)

    def lift(tombstone: Json) -> Json:
        row = events.row(second, "lift", tombstone["item_ref"], ledger_folds.LIFTED, "cli", reason)
        return events.after(tombstone, row | {"through": stamp(through)})

    for bucket in {bucket for bucket, _ in standing}:
        local_ledgers.append(
            bucket / layout.EVENTS, [lift(row) for at, row in standing if at == bucket]
        )
    # A forget from another machine has no row here to lift, so it gets one.
    for key in keys - {ledger_folds.forgotten_key(row) for _, row in standing}:
        tombstone = events.key_row(second, key, None)
        events.append(memory, [tombstone, lift(tombstone)])
