"""Every ledger on the machine, read and folded."""

from collections.abc import Callable, Collection, Iterable
from pathlib import Path
from typing import NamedTuple, TypeVar

from daimon_ls.model.errors import Problem
from daimon_ls.model.formats import confirmations, ledger_folds, names
from daimon_ls.model.keys import digest
from daimon_ls.model.notes import Json
from daimon_ls.store import jsonl, layout
from daimon_ls.store.layout import Folder

_T = TypeVar("_T")


class Local(NamedTuple):
    """The ledgers of one bucket."""

    bucket: Path
    events: jsonl.Ledger
    trust: jsonl.Ledger
    confirmations: jsonl.Ledger
    forgets: ledger_folds.Forgets
    private: bool = False

    def only(self, wanted: Callable[[Json], bool]) -> "Local":
        """Return a copy with only the wanted rows, since repositories can share a bucket."""
        events, trust, confirmed = (
            ledger._replace(rows=list(filter(wanted, ledger.rows)))
            for ledger in (self.events, self.trust, self.confirmations)
        )
        forgets = self.forgets
        if len(events.rows) < len(self.events.rows):
            forgets = ledger_folds.fold_forgets(events.rows, private=self.private)
        return Local(self.bucket, events, trust, confirmed, forgets, self.private)


class Published(NamedTuple):
    """The ledgers of one author directory."""

    folder: Folder
    tombstones: dict[str, int]  # value key -> when
    claims: dict[str, ledger_folds.QuarantineClaim]
    resolutions: ledger_folds.Resolutions
    confirmations: list[Json]
    names: list[Json]
    forgotten_notes: list[ledger_folds.ForgottenNote]
    damaged: bool  # their newest claim cannot be proved, so their checkpoints are not admitted
    problems: list[Problem]


def _read_confirmations(directory: Path) -> jsonl.Ledger:
    path = directory / layout.CONFIRMATIONS
    return jsonl.read(path, versioned=True, usable=confirmations.is_usable)


def read_local(bucket: Path, *, private: bool) -> Local:
    events = jsonl.read(bucket / layout.EVENTS)
    trust = jsonl.read(bucket / layout.TRUST, versioned=True)
    forgets = ledger_folds.fold_forgets(events.rows, private=private)
    return Local(bucket, events, trust, _read_confirmations(bucket), forgets, private)


def _tombstone_dates(rows: list[Json]) -> dict[str, int]:
    dated = sorted(
        (ledger_folds.seconds_of(row), ledger_folds.string(row, "key").lower()) for row in rows
    )
    return {key: when for when, key in dated if key.isalnum()}


def read_published(folder: Folder) -> Published:
    def read(name: str, usable: Callable[[Json], object]) -> jsonl.Ledger:
        return jsonl.read(folder.path / name, versioned=True, usable=usable)

    resolutions: ledger_folds.Resolutions = []
    forgotten_notes: list[ledger_folds.ForgottenNote] = []

    def take_resolution(row: Json) -> bool:
        if note := ledger_folds.forgotten_note(row):
            forgotten_notes.append(note)
            return True
        if found := ledger_folds.read_resolution(row, folder.author or ""):
            resolutions.append(found)
        return found is not None

    tombstones = read(layout.TOMBSTONES, lambda row: _tombstone_dates([row]))
    claims = read(layout.QUARANTINES, lambda row: ledger_folds.fold_claims([row]))
    renames = read(layout.NAMES, names.is_usable)
    acts = read(layout.RESOLUTIONS, take_resolution), _read_confirmations(folder.path), renames
    damage = tombstones.problems + claims.problems
    return Published(
        folder,
        _tombstone_dates(tombstones.rows),
        ledger_folds.fold_claims(claims.rows),
        resolutions,
        acts[1].rows,
        renames.rows,
        forgotten_notes,
        damaged=bool(damage),
        problems=[
            *(
                problem._replace(cause=f"{problem.cause} (so this author's notes are hidden)")
                for problem in damage
            ),
            *(problem for ledger in acts for problem in ledger.problems),
            *(problem for ledger in (tombstones, claims, *acts) for problem in ledger.ignored),
        ],
    )


class Ledgers(NamedTuple):
    local: list[Local]
    published: list[Published]

    def forgotten_here(self, reach: ledger_folds.Reach) -> set[str]:
        """Return the values that were forgotten on this machine with that reach."""
        forgets = (forget for local in self.local for forget in local.forgets.refs.values())
        return {forget.key for forget in forgets if forget.reach == reach}

    def privacy_version(self) -> str:
        """Return a digest that changes with anything that withholds a note, in any project."""
        local = [
            (
                sorted(one.forgets.refs.items()),
                sorted(
                    quarantine.id
                    for quarantine in ledger_folds.fold_trust(one.trust.rows).values()
                    if quarantine.state == "active"
                ),
                one.events.garbage or one.trust.garbage,
            )
            for one in self.local
        ]
        published = [
            (
                sorted(one.tombstones),
                sorted(one.forgotten_notes),
                sorted(claim.id for claim in one.claims.values() if claim.active),
                one.damaged,
            )
            for one in self.published
        ]
        return digest(repr([part for part in (*local, *published) if any(part)]))

    def assuming(self, tombstones: list[Json], bucket: Path) -> "Ledgers":
        """Return the ledgers as they would be with those local tombstones."""
        events, empty = jsonl.Ledger(tombstones, []), jsonl.Ledger([], [])
        more = Local(bucket, events, empty, empty, ledger_folds.fold_forgets(tombstones))
        return self._replace(local=[*self.local, more])

    def own_forgotten(self, authors: Collection[str]) -> set[str]:
        """Return the keys that these authors forgot on any machine, and did not lift here."""
        keys = self.forgotten_here("everywhere")
        lifts = sorted((at, key) for one in self.local for key, at in one.forgets.lifted.items())
        lifted = {key: at for at, key in lifts}
        for one in self.published:
            if one.folder.author in authors:
                keys.update(key for key, at in one.tombstones.items() if at > lifted.get(key, -1))
        return keys

    def forgotten(self, own: Collection[str]) -> frozenset[str]:
        """Return the keys that anybody forgot. `own` names the reader's folders."""
        others = (one.tombstones for one in self.published if one.folder.author not in own)
        return frozenset(self.own_forgotten(own).union(*others))


class Reader:
    """Reads a directory's ledgers again only when they have changed."""

    def __init__(self) -> None:
        self._local: dict[Path, tuple[object, Local]] = {}
        self._published: dict[Path, tuple[object, Published]] = {}

    def read(self, checkpoint_dir: Path, folders: Iterable[Folder]) -> Ledgers:
        stores = layout.local_folders(checkpoint_dir)
        buckets = {b: store.private for store in stores for b in layout.directories(store.path)}
        by_path = {folder.path: folder for folder in folders}
        self._local = _reread_changed(
            self._local,
            buckets,
            layout.LOCAL_LEDGERS,
            lambda path: read_local(path, private=buckets[path]),
        )
        self._published = _reread_changed(
            self._published,
            by_path,
            layout.PUBLISHED_LEDGERS,
            lambda path: read_published(by_path[path]),
        )
        return Ledgers(
            [local for _, local in self._local.values()],
            [published for _, published in self._published.values()],
        )


def _reread_changed(
    known: dict[Path, tuple[object, _T]],
    directories: Iterable[Path],
    names: tuple[str, ...],
    read: Callable[[Path], _T],
) -> dict[Path, tuple[object, _T]]:
    current = {}
    for directory in directories:
        if signatures := layout.signatures(directory, names):
            before = known.get(directory)
            current[directory] = (
                before if before and before[0] == signatures else (signatures, read(directory))
            )
    return current


def read_all(checkpoint_dir: Path, team_dir: Path) -> Ledgers:
    return Reader().read(checkpoint_dir, layout.team_folders(team_dir, []))
