"""What the machine's ledgers withhold, resolve and confirm for one reader."""

from collections.abc import Callable, Collection, Iterable, Iterator
from functools import cache, partial
from itertools import chain
from typing import NamedTuple

from daimon_ls.memory.snapshot.disk_state import DiskState
from daimon_ls.memory.snapshot.sources import People, Person
from daimon_ls.model import events, fold
from daimon_ls.model.formats import confirmations, ledger_folds
from daimon_ls.model.formats.ledger_folds import SECOND_NS, Resolution, order_of, string
from daimon_ls.model.formats.provenance import Provenance, repository_of
from daimon_ls.model.notes import Json
from daimon_ls.model.path_names import author_slug
from daimon_ls.model.people import is_filed_under, person_key
from daimon_ls.model.printable import one_line
from daimon_ls.model.privacy_filter import PrivacyFilter
from daimon_ls.model.redaction import redact
from daimon_ls.model.times import parse_time
from daimon_ls.store.ledgers import Ledgers, Local

HasNote = Callable[[str, str, float], bool]  # did this person have a note with this id by then?


class LedgerState(NamedTuple):
    people: People
    local: list[Local]  # this machine's ledgers, with only the rows that apply
    privacy_filter: PrivacyFilter
    resolutions: dict[str, list[tuple[str, Resolution]]]  # by id, each with its giver's folder
    released: frozenset[tuple[str, str]]  # the kind and key of each quarantine that was lifted
    confirmations: dict[str, dict[str, list[Json]]]  # by the note's author, and then its id
    adopted: dict[str, set[tuple[str, str]]]  # by the adopter: the author and id of each note
    named_ids: set[str]  # of every note that a resolution or a confirmation names
    undone_ids: set[str]  # of those on which something was undone

    def events_of(
        self, author: Person, ids: Collection[str], has_note: HasNote
    ) -> Iterator[events.Event]:
        """Yield what the ledgers say of that author's note, which has had those ids."""
        confirmed = self.confirmations.get(author.key, {})
        for item_id in ids:
            for row in confirmed.get(item_id, ()):
                yield self._confirmation(row)
            for folder, resolution in self.resolutions.get(item_id, ()):
                if event := _resolution(item_id, folder, resolution, author, has_note, self.people):
                    yield event

    def is_unrecorded(self, author: Person, ids: Collection[str]) -> bool:
        """Tell whether that author undid recording their note, which has had those ids."""
        has_an_undo = not self.undone_ids.isdisjoint(ids)
        return has_an_undo and fold.is_unrecorded(self.events_of(author, ids, lambda *_: False))

    def _confirmation(self, row: Json) -> events.Event:
        person = self.people.key(string(row, "author"))
        own = person == self.people.me
        if confirmations.is_adoption(row):
            adoption = confirmations.as_adoption(row, own)
            present = self.people.present_name(adoption.author)
            return events.Adopted(adoption._replace(author=present), person)
        if row["state"] == confirmations.WITHDRAWN:
            return events.Unconfirmed(string(row, "undoes"), order_of(row) / SECOND_NS)
        return events.Confirmed(
            row["item_id"],
            confirmations.as_confirmation(row, own),
            string(row, "replaces") if "pin" in row else None,
            string(row, "reason_hash") or None,
            row["pin"] if type(row.get("pin")) is dict else None,
            row["moves_to"] if type(row.get("moves_to")) is dict else None,
            string(row, "replaces_paths") or None,
        )


LedgersOf = Callable[[Person | None], LedgerState]  # of that person's project, or of all


def _resolution(
    item_id: str,
    folder: str,
    resolution: Resolution,
    author: Person,
    has_note: HasNote,
    people: People,
) -> events.Event | None:
    """Return a row of that folder's ledger as an event, if it is meant for that author's note."""
    at, whose = resolution.order / SECOND_NS, people.key(resolution.whose)
    name = people.present_name(resolution.author)
    is_authors = folder in author.folders and not _is_namesake(name, folder, author)
    giver = author.key if is_authors else people.key(name)
    has_own = not (whose or is_authors) and has_note(giver, item_id, at)
    if not events.is_meant_for(author.key, whose, giver, has_own):
        return None
    by, is_binding = redact(name), bool(whose) or is_authors
    if resolution.undoes == ledger_folds.UNDOES_NOTE:
        return events.Unrecorded(at) if giver == author.key else None
    if resolution.undoes:
        return events.Undid(at, by, parse_time(resolution.undoes) or 0.0)
    if resolution.reopened:
        return events.Reopened(at, by, is_binding)
    return events.Resolved(item_id, at, by, resolution.status, is_binding)


def _is_namesake(name: str, folder: str, author: Person) -> bool:
    """Tell whether that is another person whose name gives the same folder as the author's."""
    is_another = person_key(name) != person_key(author.name)
    return is_another and is_filed_under(name, folder) and is_filed_under(author.name, folder)


def teammates_claims(
    ledgers: Ledgers, people: People
) -> list[tuple[str, ledger_folds.QuarantineClaim]]:
    """Return teammates' active quarantines, each with the folder that published it.

    The user's own apply per project, from the local ledger. But a row does not name its person, so
    in a folder that two people share, every claim counts.
    """
    own = people.own_slugs - people.shared_folders().keys()
    return [
        (one.folder.author or "", claim)
        for one in ledgers.published
        if one.folder.author not in own
        for claim in one.claims.values()
        if claim.active
    ]


def _local_ledgers(disk: DiskState, *, in_project: bool | None) -> list[Local]:
    """Return the local ledgers with only this project's rows, or only those of other projects."""
    if in_project is None or disk.is_team_view:  # a team takes a quarantine to hold everywhere
        return list(disk.ledgers.local)

    def is_wanted(bucket: str, row: Json) -> bool:
        return disk.scope.project.shows(Provenance(bucket, "", repository_of(row))) == in_project

    parts = (one.only(partial(is_wanted, one.bucket.name)) for one in disk.ledgers.local)
    return [
        p
        for p in parts
        if p.events.rows or p.trust.rows or p.confirmations.rows or is_wanted(p.bucket.name, {})
    ]


def read(
    disk: DiskState, people: People, *, in_project: bool | None, path: str | None = None
) -> LedgerState:
    """Return the ledgers for this project, for the others, or with None for all.

    Resolutions and one's own quarantines hold in their project. The rest hold everywhere. With
    `path`, the published resolutions are only those of the project that has that path.
    """
    local = _local_ledgers(disk, in_project=in_project)
    ledgers = disk.ledgers
    published = [
        one
        for one in ledgers.published
        if one.folder.project is None or in_project in (None, disk.scope.holds(one.folder))
        if path is None or one.folder.project in (None, path)
    ]
    quarantined = {(claim.kind, claim.key) for _, claim in teammates_claims(ledgers, people)}
    own = [q for one in local for q in ledger_folds.fold_trust(one.trust.rows).values()]
    quarantined.update((q.kind, q.key) for q in own if q.state == "active")
    forgets = (pair for one in local for pair in one.forgets.refs.items())
    notes = [note for one in local for note in one.forgets.notes]
    notes += [note for one in published for note in one.forgotten_notes]
    privacy_filter = PrivacyFilter(
        forgotten=(forgotten := ledgers.forgotten(people.own_slugs)),
        forgotten_ids=frozenset(ref for ref, forget in forgets if forget.reach == "everywhere"),
        forgotten_notes=frozenset(
            (people.key(note.whose), note.item_id) for note in notes if note.key in forgotten
        ),
        forgotten_unshared=frozenset(ledgers.forgotten_here("unshared")),
        forgotten_private=frozenset(ledgers.forgotten_here("private")),
        quarantined=frozenset(quarantined),
        skipped_authors=frozenset(p.folder.author or "" for p in ledgers.published if p.damaged),
        # A forget applies in every project, so garbage in any project's events might hide anything.
        sealed=any(one.events.garbage for one in ledgers.local)
        or any(one.trust.garbage for one in local),
    )
    resolutions: dict[str, list[tuple[str, Resolution]]] = {}
    rows = [row for one in local for row in one.events.rows]
    here = author_slug(people.author), ledger_folds.local_resolutions(rows, people.author)
    for folder, given in (here, *((one.folder.author or "", one.resolutions) for one in published)):
        for item_id, resolution in given:
            resolutions.setdefault(item_id, []).append((folder, resolution))
    claims = (claim for one in ledgers.published for claim in one.claims.values())
    released = {(claim.kind, claim.key) for claim in claims if not claim.active}
    released.update((q.kind, q.key) for q in own if q.state == "released")
    confirmed = [*(one.confirmations.rows for one in local), *(p.confirmations for p in published)]
    by_note = _by_note(chain.from_iterable(confirmed), people)
    adopted: dict[str, set[tuple[str, str]]] = {}
    for row in filter(confirmations.is_adoption, chain.from_iterable(confirmed)):
        note = people.key(row["whose"]), row["item_id"]
        adopted.setdefault(people.key(string(row, "author")), set()).add(note)
    named = set(resolutions).union(*by_note.values())
    undone = {name for name, given in resolutions.items() if any(one.undoes for _, one in given)}
    acts = resolutions, frozenset(released), by_note, adopted, named, undone
    return LedgerState(people, local, privacy_filter, *acts)


def _by_note(rows: Iterable[Json], people: People) -> dict[str, dict[str, list[Json]]]:
    found: dict[str, dict[str, list[Json]]] = {}
    key_of = cache(people.key)
    for row in rows:
        found.setdefault(key_of(row["whose"]), {}).setdefault(row["item_id"], []).append(row)
    return found


def notices(ledgers: Ledgers, local: list[Local], people: People) -> list[str]:
    """Return a line for each reason why notes may be missing."""
    lines, here = [], {one.bucket for one in local}
    for one in ledgers.local:
        for name, ledger in (("events", one.events), ("trust", one.trust)):
            if ledger.problems and (one.bucket in here or (name == "events" and ledger.garbage)):
                import shlex

                from daimon_ls.store import checkpoints

                advice = f"daimon-ls ledger repair {name}"
                if one.bucket not in here and (root := checkpoints.recorded_root(one.bucket)):
                    advice += f" --project {shlex.quote(str(root))}" if root.is_dir() else ""
                effect = "; notes are withheld until you run" if ledger.garbage else "; run"
                lines.append(f"{ledger.problems[0]}{effect}: {advice}")
    if skipped := sorted({people.name_of(p.folder) for p in ledgers.published if p.damaged}):
        names = one_line(", ".join(skipped), 200)
        cause = f"the notes of {names} are hidden because a ledger of theirs is damaged"
        lines.append(f"author-skipped: {cause}; see daimon-ls team status")
    return lines
