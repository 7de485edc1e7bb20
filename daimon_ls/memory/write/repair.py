"""Repairs a local ledger. Bad lines are moved aside, and never deleted."""

from daimon_ls.memory.memory import Memory
from daimon_ls.memory.write.outcome import Outcome
from daimon_ls.model.errors import BadInput
from daimon_ls.model.printable import plural
from daimon_ls.store import local_ledgers


def repair(memory: Memory, name: str, *, dry_run: bool = False) -> Outcome:
    """Repair this project's ledger, and any other project's `events` that withholds notes here."""
    if not dry_run:
        memory.actor.refuse_agent("ledger repair")  # it can bring back what a bad line had hidden
    snapshot = memory.reread()
    everywhere = snapshot.disk.ledgers.local
    here = {one.bucket for one in snapshot.stored.local}
    chosen = [o for o in everywhere if o.bucket in here or (name == "events" and o.events.garbage)]
    lines, total = [], 0
    for one in chosen:
        ledger = one.bucket / f"{name}.jsonl"
        if moved := local_ledgers.set_aside_bad_lines(ledger, dry_run=dry_run):
            verb = "would move" if dry_run else "moved"
            count = plural(moved, "bad line")
            lines.append(f"{ledger}: {verb} {count} to {name}.quarantined-lines")
            total += moved
        if not dry_run:
            local_ledgers.scrub(one.bucket, snapshot.stored.privacy_filter.forgotten)
    if not dry_run:
        left = [getattr(one, name).problems for one in memory.reread().stored.local]
        if unmended := next(filter(None, left), None):
            raise BadInput(f"{unmended[0]}; repair cannot mend this")
    if total and name == "trust":
        advice = "propose it again; then: daimon-ls trust republish"
        lines.append(f"if a quarantine was among them, {advice}")
    elif total:
        lines.append("if a forget was among them, run it again")
    headline, *more = lines or [f"the {name} ledger has no bad lines"]
    return Outcome(None, headline, more, {"moved": total})
