"""Where each clone stands. It asks the remote, and changes no file that a sync would."""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from daimon_ls.model.errors import explain
from daimon_ls.settings import Settings
from daimon_ls.store import layout
from daimon_ls.system import git
from daimon_ls.team.clone import failures, remote, repair
from daimon_ls.team.clone.refs import Refs, last_shared, never_pushed, read_refs
from daimon_ls.team.clone.repo import GitFailed, Repo
from daimon_ls.team.scope.authors import is_checkpoint, is_ledger, own_directories, owner_of
from daimon_ls.team.scope.config import FILE_NAME
from daimon_ls.team.sync import state
from daimon_ls.team.sync.commit import uncommitted, unpushed_paths
from daimon_ls.team.sync.locks import pass_lock_if_free

BEHIND, DIVERGED, UNKNOWN = "behind", "diverged", "unknown"
_PROBE_SECONDS = 10
_SEEN = "refs/daimon-ls/seen"


@dataclass
class Backlog:
    """How many of the user's files the remote does not have."""

    committed: int = 0  # checkpoints
    uncommitted: int = 0
    ledgers: int = 0


@dataclass
class CloneStatus:
    state: str = UNKNOWN
    detail: str | None = None
    warning: str | None = None  # a refusal, with what to do
    branch: str | None = None
    backlog: Backlog = field(default_factory=Backlog)
    rules_missing: list[str] = field(default_factory=list)
    is_scope_uncommitted: bool = False


def backlog(repo: Repo, refs: Refs, authors: Collection[str]) -> Backlog:
    committed = {p for p in unpushed_paths(repo, refs) if owner_of(p) in authors}
    waiting = set(uncommitted(repo, authors)) - committed
    ledgers = {path for path in committed | waiting if is_ledger(path)}
    checkpoints = {path for path in committed | waiting if is_checkpoint(path)}
    return Backlog(len(committed & checkpoints), len(waiting & checkpoints), len(ledgers))


def status_of(settings: Settings, clone: Path, authors: Collection[str]) -> CloneStatus:
    if unfit := git.why_unfit(settings.cache_dir):
        return CloneStatus(detail=unfit)
    repo, found, remembered = Repo(clone), CloneStatus(), state.load(settings, clone)
    try:
        refs = read_refs(repo)
        found.branch, found.rules_missing = refs.branch, repair.rules_missing(repo)
        found.backlog = backlog(repo, refs, authors)
        found.is_scope_uncommitted = is_scope_uncommitted(repo)
        found.detail = repair.obstacle(repo, refs)
        found.state = UNKNOWN if found.detail else _compare_with_remote(repo, refs)
        # A member who may only read is up to date, and their notes still never leave.
        if found.state == state.FRESH and remembered.refused_push and never_pushed(repo, refs):
            found.state, found.detail = state.REFUSED, remembered.refused_push
            found.warning = f"at the last sync, {remembered.refused_push}"
    except (failures.Offline, failures.Refusal) as error:
        found.state, found.detail = state.OFFLINE, str(error)
        if isinstance(error, failures.Refusal):
            found.state = state.DENIED if isinstance(error, failures.Denied) else state.REFUSED
            found.warning = failures.warning(error, clone)
        if remembered.outcome == state.REWRITTEN:
            found.state = state.REWRITTEN
    except GitFailed as error:
        found.detail = str(error)
    except OSError as error:
        found.detail = explain(error)
    return found


def _compare_with_remote(repo: Repo, refs: Refs) -> str:
    _, tip, rewritten, _ = remote.fetch_tip(repo, refs, _SEEN, _PROBE_SECONDS)
    if rewritten:
        return state.REWRITTEN
    if tip is None or (refs.head and repo.is_ancestor(tip, refs.head)):
        return state.FRESH
    return BEHIND if refs.head is None or repo.is_ancestor(refs.head, tip) else DIVERGED


def is_scope_uncommitted(repo: Repo) -> bool:
    return bool(repo.text("status", "-s", "-uall", "--", FILE_NAME))


def count_queued(settings: Settings, clone: Path, authors: Collection[str]) -> int:
    """Count the user's unpushed acts without the network. A damaged clone has none."""
    repo = Repo(clone)
    try:
        refs = read_refs(repo)
        paths = {path for path in unpushed_paths(repo, refs) if owner_of(path) in authors}
        paths.update(uncommitted(repo, authors))
        if not any(is_checkpoint(path) or is_ledger(path) for path in paths):
            return 0
        # A forget rewrites checkpoints that the remote has.
        tip = next(iter(last_shared(repo, refs)), None)
        paths.difference_update(repo.listing(tip, *own_directories(clone, authors)) if tip else ())
    except (GitFailed, OSError):
        return 0
    acts = state.queued_acts(settings, clone).values()
    names = {path.rpartition("/")[2] for path in paths if is_checkpoint(path)}
    return max(1, len(acts) + len(names.difference(*acts)))  # daimon's checkpoints count too


def is_syncing(clone: Path, remembered: state.SyncState) -> bool:
    if remembered.running:
        with suppress(OSError), pass_lock_if_free(clone) as free:
            return not free
    return False


def mark_told(settings: Settings, clone: Path) -> None:
    """Record that a person has read the notices, so that the editor need not show them."""
    if state.load(settings, clone).untold():
        with suppress(OSError), pass_lock_if_free(clone) as free:
            if free:
                remembered = state.load(settings, clone)
                remembered.mark_told()
                state.save(settings, remembered)


def held_back(settings: Settings, authors: Collection[str]) -> int:
    """Count the user's checkpoints that only the local mirror holds."""
    mirrored, shared = set[str](), set[str]()
    for folder in layout.folders_named(layout.directories(settings.team_dir), authors):
        if folder.author in authors:
            names = mirrored if folder.sidecar == layout.MIRROR else shared
            names.update(path.name for path in layout.checkpoint_files(folder.path))
    return len(mirrored - shared)
