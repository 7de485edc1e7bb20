"""Whether a project's notes reach its team, which of them have not, and what would change that."""

from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from daimon_ls.memory.memory import Memory
from daimon_ls.model.errors import UserError
from daimon_ls.model.formats.provenance import Provenance, provenance_of
from daimon_ls.model.keys import digest
from daimon_ls.store import checkpoints, layout
from daimon_ls.system.state_files import StateFile
from daimon_ls.team.scope import clones, writes

if TYPE_CHECKING:
    from daimon_ls.memory.write.backfill import BackfillPlan

Why = Literal["no-team", "disabled", "unreadable", "no-origin", "out-of-scope", "off"]

_counted: dict[Path, tuple[object, int]] = {}  # counting reads all of the user's checkpoints


def why_not(memory: Memory) -> Why | None:
    """Return the first reason why a new note would not go to the team, or None."""
    settings, project = memory.settings, memory.project
    if not clones.all_clones(settings):
        return "no-team"
    if settings.why_not_recording:
        return "disabled"
    if writes.route(settings, project).granted:
        return None if settings.team else "off"
    return "unreadable" if project.git.fault else "out-of-scope" if project.origin else "no-origin"


def in_full(memory: Memory) -> str:
    """Return the full explanation of why the team's scope does not admit the project."""
    return writes.route(memory.settings, memory.project).held_because or ""


def team_with_uncommitted_list(memory: Memory) -> str | None:
    """Return the address of a team whose list of projects is edited here and not committed."""
    from daimon_ls.team.clone.repo import Repo
    from daimon_ls.team.sync.status import is_scope_uncommitted

    for clone in clones.all_clones(memory.settings):
        with suppress(UserError):  # a damaged clone has a warning of its own
            if is_scope_uncommitted(Repo(clone)):
                return clones.address_of(clone)
    return None


@lru_cache(maxsize=20_000)
def _provenance_of_file(checkpoint: Path) -> Provenance | None:
    document = checkpoints.read_or_none(checkpoint)
    return provenance_of(document) if document else None


def _unshared_files(memory: Memory) -> frozenset[str]:
    """Return the names of the user's checkpoints of this project that no sidecar has."""
    snapshot = memory.snapshot()
    here: dict[str, Path] = {}
    there: set[str] = set()
    for folder in snapshot.stored.own_folders():
        files = {path.name: path for path in layout.checkpoint_files(folder.path)}
        (here if folder.sidecar in (None, layout.MIRROR) else there).update(files)
    written = {name: _provenance_of_file(here[name]) for name in here.keys() - there}
    return frozenset(name for name, at in written.items() if at and memory.project.shows(at))


def _kept_here_file(memory: Memory) -> StateFile:
    name = digest(ascii(memory.project.origin or memory.project.bucket))
    return StateFile(memory.settings.state_dir / "kept-here" / f"{name}.json")


def keep_here(memory: Memory) -> None:
    """Record that the user has seen what is held back, and wants no reminder of it."""
    _kept_here_file(memory).add_strings("checkpoints", set(_unshared_files(memory)))


def offers(memory: Memory) -> list["BackfillPlan"]:
    """Return what a backfill would publish, or nothing while sharing is not possible."""
    if why_not(memory) or not _unshared_files(memory):
        return []
    from daimon_ls.memory.write import backfill  # most projects hold nothing back

    try:
        return backfill.plans(memory)
    except UserError:  # a damaged ledger, which is a warning of its own
        return []


def held_back(memory: Memory) -> int:
    """Count the notes that wait for a backfill, except those that the user keeps here."""
    names = _unshared_files(memory) - _kept_here_file(memory).strings("checkpoints")
    known, root = (names, memory.snapshot().stored.privacy_filter), memory.project.root
    if names and _counted.get(root, (None,))[0] != known:
        ids = (offer.note_ids(names) for offer in offers(memory))
        _counted[root] = known, len(set[str]().union(*ids))
    return _counted[root][1] if names else 0
