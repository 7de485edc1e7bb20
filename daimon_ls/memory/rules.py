"""The machine's ledgers as they bear on one reader: the gate, verdicts, and what to tell them."""

import shlex
from collections.abc import Iterable
from typing import NamedTuple

from daimon_ls.model import folds
from daimon_ls.model.gate import Gate
from daimon_ls.model.text import one_line
from daimon_ls.store import checkpoints
from daimon_ls.store.ledgers import Ledgers, Local, Published


class Rules(NamedTuple):
    gate: Gate
    verdicts: dict[str, folds.Verdict]  # by item id


def teammates_claims(ledgers: Ledgers, me: str) -> list[tuple[str, folds.Claim]]:
    """One's own published claims are left out: those apply per project, from the local ledger."""
    return [
        (one.folder.author or "", claim)
        for one in ledgers.published
        if one.folder.author != me
        for claim in one.claims.values()
        if claim.active
    ]


def own_quarantines(local: Iterable[Local]) -> list[folds.Quarantine]:
    return [record for one in local for record in folds.fold_trust(one.trust.rows).values()]


def rules_for(
    ledgers: Ledgers, local: list[Local], published: list[Published], author: str, me: str
) -> Rules:
    """`local` and `published` are the ledgers of the project; the rest still apply everywhere."""
    quarantined = {(claim.kind, claim.key) for _, claim in teammates_claims(ledgers, me)}
    quarantined.update((q.kind, q.key) for q in own_quarantines(local) if q.state == "active")
    gate = Gate(
        forgotten=ledgers.forgotten(me),
        forgotten_ids=frozenset(ref for one in local for ref in one.forgets.refs),
        quarantined=frozenset(quarantined),
        skipped_authors=frozenset(p.folder.author or "" for p in ledgers.published if p.damaged),
        # A forget applies in every project, so garbage in any project's events might hide anything.
        sealed=any(one.events.garbage for one in ledgers.local)
        or any(one.trust.garbage for one in local),
    )
    verdicts = folds.local_verdicts([row for one in local for row in one.events.rows], author)
    for one in published:
        for item_id, verdict in one.verdicts.items():
            verdicts[item_id] = max(verdict, verdicts.get(item_id, verdict))
    return Rules(gate, verdicts)


def notices(ledgers: Ledgers, local: list[Local]) -> list[str]:
    """Why notes may be missing."""
    lines = []
    for one in ledgers.local:
        for name, ledger in (("events", one.events), ("trust", one.trust)):
            if ledger.problems and (one in local or (name == "events" and ledger.garbage)):
                cure = f"daimon-ls ledger repair {name}"
                if one not in local and (root := checkpoints.recorded_root(one.bucket)):
                    cure += f" --project {shlex.quote(str(root))}" if root.is_dir() else ""
                effect = "; notes are withheld until you run" if ledger.garbage else "; run"
                lines.append(f"{ledger.problems[0]}{effect}: {cure}")
    if skipped := sorted({p.folder.author or "" for p in ledgers.published if p.damaged}):
        names = one_line(", ".join(skipped), 200)
        lines.append(f"author-skipped: {names} (a damaged ledger; see daimon-ls team status)")
    return lines
