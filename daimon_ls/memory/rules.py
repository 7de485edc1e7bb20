"""The machine's ledgers as they bear on one reader: the gate, verdicts, and what to tell them."""

import shlex
from typing import NamedTuple

from daimon_ls.model import folds
from daimon_ls.model.gate import Gate
from daimon_ls.model.notes import QUESTIONS, Note
from daimon_ls.model.text import one_line
from daimon_ls.store import checkpoints
from daimon_ls.store.ledgers import Ledgers, Local, Published


class Rules(NamedTuple):
    gate: Gate
    verdicts: dict[str, dict[str, folds.Verdict]]  # by item id, and then by who gave it
    released: frozenset[tuple[str, str]]  # the kind and key of each quarantine that was lifted

    def verdict_on(self, note: Note, its_author: str) -> folds.Verdict | None:
        """Two authors' notes can share an id, and only a question is anyone's to settle."""
        if given := self.verdicts.get(note.item_id):
            return max(given.values()) if note.kind in QUESTIONS else given.get(its_author)
        return None


def teammates_claims(ledgers: Ledgers, me: str) -> list[tuple[str, folds.Claim]]:
    """One's own published claims are left out: those apply per project, from the local ledger."""
    return [
        (one.folder.author or "", claim)
        for one in ledgers.published
        if one.folder.author != me
        for claim in one.claims.values()
        if claim.active
    ]


def rules_for(
    ledgers: Ledgers, local: list[Local], published: list[Published], author: str, me: str
) -> Rules:
    """`local` and `published` are the ledgers of the project; the rest still apply everywhere."""
    quarantined = {(claim.kind, claim.key) for _, claim in teammates_claims(ledgers, me)}
    own = [q for one in local for q in folds.fold_trust(one.trust.rows).values()]
    quarantined.update((q.kind, q.key) for q in own if q.state == "active")
    gate = Gate(
        forgotten=ledgers.forgotten(me),
        forgotten_ids=frozenset(ref for one in local for ref in one.forgets.refs),
        quarantined=frozenset(quarantined),
        skipped_authors=frozenset(p.folder.author or "" for p in ledgers.published if p.damaged),
        # A forget applies in every project, so garbage in any project's events might hide anything.
        sealed=any(one.events.garbage for one in ledgers.local)
        or any(one.trust.garbage for one in local),
    )
    verdicts: dict[str, dict[str, folds.Verdict]] = {}
    here = folds.local_verdicts([row for one in local for row in one.events.rows], author)
    for slug, given in ((me, here), *((p.folder.author or "", p.verdicts) for p in published)):
        for item_id, verdict in given.items():
            by_author = verdicts.setdefault(item_id, {})
            by_author[slug] = max(verdict, by_author.get(slug, verdict))
    claims = (claim for one in ledgers.published for claim in one.claims.values())
    released = {(claim.kind, claim.key) for claim in claims if not claim.active}
    released.update((q.kind, q.key) for q in own if q.state == "released")
    return Rules(gate, verdicts, frozenset(released))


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
