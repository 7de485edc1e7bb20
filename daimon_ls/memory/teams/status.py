"""What `team status` gathers. It asks each remote, so it can take a few seconds."""

import time
from dataclasses import dataclass
from pathlib import Path

from daimon_ls.memory.memory import Memory
from daimon_ls.memory.teams.summary import enabling
from daimon_ls.model import urls
from daimon_ls.model.errors import Problem
from daimon_ls.model.formats import ledger_folds
from daimon_ls.model.notes import Progress
from daimon_ls.model.times import DAY
from daimon_ls.store import layout
from daimon_ls.team.scope import authors, clones, config, writes
from daimon_ls.team.sync import run, state, status

_NOTICE_SECONDS = 7 * DAY
_FRESHNESS = {
    state.FRESH: "fresh",
    status.BEHIND: "behind remote — run `daimon-ls team sync`",
    status.DIVERGED: "diverged from remote — run `daimon-ls team sync`",
    state.OFFLINE: "offline — as of last sync",
    state.DENIED: "credentials refused — as of last sync",
    state.REFUSED: "refused by the host — your notes stay on this machine",
    state.REWRITTEN: "history rewritten — run `daimon-ls team rejoin`",
    status.UNKNOWN: "not syncing",
}


@dataclass
class RemoteStatus:
    clone: Path
    url: str  # without credentials
    clone_status: status.CloneStatus
    last_sync: float | None
    folders: list[layout.Folder]  # of its authors
    config: config.Config
    route: writes.Route | None  # where this project's checkpoints go in it
    unpublished_quarantines: int
    warnings: list[str]
    notices: list[str]
    problems: list[Problem]

    @property
    def names(self) -> list[str]:
        one_each = {folder.author: folder for folder in self.folders}
        return sorted({authors.name_of(folder) for folder in one_each.values()})

    @property
    def scope(self) -> list[str]:
        return sorted(set(map(urls.normalize, self.config.repository_urls())))

    @property
    def freshness(self) -> str:
        return _FRESHNESS[self.clone_status.state]


@dataclass
class TeamStatus:
    remotes: list[RemoteStatus]
    bucket: str
    writes_to: str
    held_back: int
    warnings: list[str]  # about the machine, not one remote
    problems: list[Problem]


def gather(memory: Memory, progress: Progress | None = None) -> TeamStatus:
    """Index every file, ask each remote, and return all that `team status` reports."""
    settings = memory.settings
    memory.refresh(progress, thorough=True)
    found, where = clones.all_clones(settings), writes.route(settings, memory.project)
    problems = memory.problems()
    remotes = [_remote_status(memory, clone, where, problems) for clone in found]
    placed = {problem for remote in remotes for problem in remote.problems}
    return TeamStatus(
        remotes,
        memory.project.bucket,
        _describe_destination(memory, where),
        status.held_back(settings, memory.own_authors()),
        _explicit_project_warnings(memory),
        [*settings.problems, *(problem for problem in problems if problem not in placed)],
    )


def _remote_status(
    memory: Memory, clone: Path, where: writes.Routing, problems: list[Problem]
) -> RemoteStatus:
    settings, own = memory.settings, memory.own_authors()
    clone_status, remembered = status.status_of(settings, clone, own), state.load(settings, clone)
    status.mark_told(settings, clone)
    scope = config.load(clone)
    route = next((route for route in where.granted if route.sidecar == clone), None)
    return RemoteStatus(
        clone,
        clones.address_of(clone),
        clone_status,
        remembered.last_sync,
        layout.author_folders(clone, []),
        scope,
        route,
        _unpublished_quarantines(memory, clone, own) if route and settings.team else 0,
        _warnings(clone_status, remembered),
        [notice.text for notice in remembered.notices if time.time() - notice.at < _NOTICE_SECONDS],
        [*scope.problems, *(p for p in problems if Path(p.path).is_relative_to(clone))],
    )


def _warnings(clone_status: status.CloneStatus, remembered: state.SyncState) -> list[str]:
    """Return the clone's present warnings, and then those from its last sync."""
    if clone_status.state == state.REWRITTEN:
        return [run.REWRITE_WARNING]
    if clone_status.warning:
        return [clone_status.warning]
    seen = (
        [clone_status.detail]
        if clone_status.state == status.UNKNOWN and clone_status.detail
        else []
    )
    if clone_status.is_scope_uncommitted:
        seen.append(run.SCOPE_UNCOMMITTED)
    checked_now = (*seen, run.REWRITE_WARNING, run.SCOPE_UNCOMMITTED)
    older = (text for text in remembered.warnings if text not in checked_now)
    return seen + [f"at the last sync, {text}" for text in older]


def _unpublished_quarantines(memory: Memory, clone: Path, own: set[str]) -> int:
    ledgers = memory.snapshot().stored.disk.ledgers
    local = memory.snapshot().stored.local
    records = (
        record for one in local for record in ledger_folds.fold_trust(one.trust.rows).values()
    )
    there = (
        p for p in ledgers.published if p.folder.sidecar == clone.name and p.folder.author in own
    )
    claimed = {claim.id for one in there for claim in one.claims.values() if claim.active}
    return len({record.id for record in records if record.state == "active"} - claimed)


def _describe_destination(memory: Memory, where: writes.Routing) -> str:
    settings = memory.settings
    if cause := settings.why_not_recording:
        return f"nowhere ({cause})"
    if not settings.team:
        return f"this machine only (DAIMON_TEAM is off; {enabling(settings)})"
    if where.held_because:
        return f"this machine only ({where.held_because})"
    return ", ".join(
        f"{clones.address_of(route.sidecar)} (as {route.project or 'no project'})"
        for route in where.granted
    )


def _explicit_project_warnings(memory: Memory) -> list[str]:
    settings = memory.settings
    if not settings.team_project:
        return []
    if not (path := writes.explicit_path(settings)):
        return [
            "DAIMON_TEAM_PROJECT is ignored: it is empty or holds the reserved segment `authors`"
        ]
    teams = len(clones.by_remote(settings))
    if teams > 1:
        return ["DAIMON_TEAM_PROJECT grants no scope: it cannot say which of your teams it means"]
    message = (
        f"DAIMON_TEAM_PROJECT publishes every folder on this machine, personal ones too, as {path}"
    )
    return [message] if teams else []
