"""The machine's ledgers as they bear on one reader: the gate, verdicts, and what to tell them."""

import shlex
from collections.abc import Iterable
from functools import cache, partial
from itertools import chain
from typing import NamedTuple

from daimon_ls.memory.snapshot.disk_state import DiskState
from daimon_ls.memory.snapshot.roster import Roster
from daimon_ls.memory.snapshot.streams import Person
from daimon_ls.model.formats import confirmations, ledger_folds
from daimon_ls.model.formats.ledger_folds import SECOND_NS, Verdict, state_after
from daimon_ls.model.formats.provenance import Provenance, repository_of
from daimon_ls.model.gate import Gate
from daimon_ls.model.notes import QUESTIONS, Json, Note
from daimon_ls.model.path_names import author_slug
from daimon_ls.model.people import is_filed_under, person_key
from daimon_ls.model.printable import one_line
from daimon_ls.store import checkpoints
from daimon_ls.store.ledgers import Ledgers, Local


class Rules(NamedTuple):
    gate: Gate
    verdicts: dict[str, list[tuple[str, Verdict]]]  # by id, each with its giver's folder
    released: frozenset[tuple[str, str]]  # the kind and key of each quarantine that was lifted
    confirmations: dict[str, dict[str, list[Json]]]  # by the note's author, and then its id

    def verdict_on(self, note: Note, author: Person) -> Verdict | None:
        """Two authors' notes can share an id. Only a question is anyone's to resolve."""
        if self.verdicts.keys().isdisjoint(note.ids):
            return None

        def counts(item_id: str, folder: str, verdict: Verdict) -> bool:
            if item_id != note.item_id and state_after(verdict.status) == "superseded":
                return False  # that is how daimon records an edit
            if verdict.whose:
                return person_key(verdict.whose) == author.key
            is_authors = folder in author.folders and not _is_namesake(verdict.author, folder, note)
            return is_authors or note.kind in QUESTIONS

        given = ((i, *each) for i in note.ids for each in self.verdicts.get(i, ()))
        return max((each[2] for each in given if counts(*each)), default=None)

    def reopened_at(self, note: Note) -> float:
        given = (verdict for i in note.ids for _, verdict in self.verdicts.get(i, ()))
        return max((verdict.order for verdict in given if verdict.reopened), default=0) / SECOND_NS

    def confirmed(self, author_key: str, ids: Iterable[str]) -> list[Json]:
        """The confirmations that stand on a note, oldest first."""
        by_id = self.confirmations.get(author_key)
        rows = [row for item_id in ids for row in by_id.get(item_id, ())] if by_id else []
        return rows and confirmations.standing(rows)


def _is_namesake(who: str, folder: str, note: Note) -> bool:
    is_another = person_key(who) != person_key(note.author)
    return is_another and is_filed_under(who, folder) and is_filed_under(note.author, folder)


def teammates_claims(
    ledgers: Ledgers, roster: Roster
) -> list[tuple[str, ledger_folds.QuarantineClaim]]:
    """One's own published claims are left out: those apply per project, from the local ledger.

    A row does not name its person, so in a folder that two share, every claim counts.
    """
    own = roster.mine - roster.shared_folders().keys()
    return [
        (one.folder.author or "", claim)
        for one in ledgers.published
        if one.folder.author not in own
        for claim in one.claims.values()
        if claim.active
    ]


def local_ledgers(disk: DiskState, *, in_project: bool) -> list[Local]:
    """With the rows of this project, or with those of the others."""

    def is_wanted(bucket: str, row: Json) -> bool:
        return disk.scope.project.shows(Provenance(bucket, "", repository_of(row))) == in_project

    parts = (one.only(partial(is_wanted, one.bucket.name)) for one in disk.ledgers.local)
    return [
        p
        for p in parts
        if p.events.rows or p.trust.rows or p.confirmations.rows or is_wanted(p.bucket.name, {})
    ]


def rules_for(disk: DiskState, local: list[Local], roster: Roster, *, in_project: bool) -> Rules:
    """Verdicts and one's own quarantines hold in their project. The rest hold everywhere."""
    ledgers = disk.ledgers
    published = [
        one
        for one in ledgers.published
        if one.folder.project is None or disk.scope.holds(one.folder) == in_project
    ]
    quarantined = {(claim.kind, claim.key) for _, claim in teammates_claims(ledgers, roster)}
    own = [q for one in local for q in ledger_folds.fold_trust(one.trust.rows).values()]
    quarantined.update((q.kind, q.key) for q in own if q.state == "active")
    gate = Gate(
        forgotten=(forgotten := ledgers.forgotten(roster.mine)),
        forgotten_ids=frozenset(
            ref
            for one in local
            for ref, forget in one.forgets.refs.items()
            if forget.reach == "everywhere"
        ),
        forgotten_notes=frozenset(
            (person_key(note.whose), note.item_id)
            for notes in (
                *(o.forgets.notes for o in local),
                *(p.forgotten_notes for p in published),
            )
            for note in notes
            if note.key in forgotten
        ),
        forgotten_unshared=frozenset(ledgers.forgotten_here("unshared")),
        forgotten_private=frozenset(ledgers.forgotten_here("private")),
        quarantined=frozenset(quarantined),
        skipped_authors=frozenset(p.folder.author or "" for p in ledgers.published if p.damaged),
        # A forget applies in every project, so garbage in any project's events might hide anything.
        sealed=any(one.events.garbage for one in ledgers.local)
        or any(one.trust.garbage for one in local),
    )
    verdicts: dict[str, list[tuple[str, Verdict]]] = {}
    events = [row for one in local for row in one.events.rows]
    here = author_slug(roster.author), ledger_folds.local_verdicts(events, roster.author)
    for folder, given in (here, *((one.folder.author or "", one.verdicts) for one in published)):
        for item_id, verdict in given:
            verdicts.setdefault(item_id, []).append((folder, verdict))
    claims = (claim for one in ledgers.published for claim in one.claims.values())
    released = {(claim.kind, claim.key) for claim in claims if not claim.active}
    released.update((q.kind, q.key) for q in own if q.state == "released")
    confirmed = [*(one.confirmations.rows for one in local), *(p.confirmations for p in published)]
    return Rules(gate, verdicts, frozenset(released), _by_note(chain.from_iterable(confirmed)))


def _by_note(rows: Iterable[Json]) -> dict[str, dict[str, list[Json]]]:
    found: dict[str, dict[str, list[Json]]] = {}
    key_of = cache(person_key)
    for row in rows:
        found.setdefault(key_of(row["whose"]), {}).setdefault(row["item_id"], []).append(row)
    return found


def notices(ledgers: Ledgers, local: list[Local]) -> list[str]:
    """Why notes may be missing."""
    lines, here = [], {one.bucket for one in local}
    for one in ledgers.local:
        for name, ledger in (("events", one.events), ("trust", one.trust)):
            if ledger.problems and (one.bucket in here or (name == "events" and ledger.garbage)):
                cure = f"daimon-ls ledger repair {name}"
                if one.bucket not in here and (root := checkpoints.recorded_root(one.bucket)):
                    cure += f" --project {shlex.quote(str(root))}" if root.is_dir() else ""
                effect = "; notes are withheld until you run" if ledger.garbage else "; run"
                lines.append(f"{ledger.problems[0]}{effect}: {cure}")
    if skipped := sorted({p.folder.author or "" for p in ledgers.published if p.damaged}):
        names = one_line(", ".join(skipped), 200)
        lines.append(f"author-skipped: {names} (a damaged ledger; see daimon-ls team status)")
    return lines
