"""`team status` and `doctor`, as lines and as JSON."""

from daimon_ls.memory.memory import Memory
from daimon_ls.memory.teams.doctor import Diagnosis, diagnose, some_names
from daimon_ls.memory.teams.status import RemoteStatus, TeamStatus, gather
from daimon_ls.memory.teams.summary import NO_TEAM
from daimon_ls.model.errors import Problem
from daimon_ls.model.notes import Json
from daimon_ls.model.printable import one_line, plural
from daimon_ls.model.times import age, iso_time
from daimon_ls.system.spawn import Parent
from daimon_ls.team.scope import config
from daimon_ls.team.sync import state

_PROBLEMS_SHOWN = 50


def status_lines(found: TeamStatus) -> list[str]:
    shown = [line for remote in found.remotes for line in _remote_lines(remote)] or [NO_TEAM]
    if found.remotes:
        shown.append(f"this project writes to: {found.writes_to}")
    if found.held_back:
        shown.append(
            f"held back: {plural(found.held_back, 'checkpoint')} on this machine; "
            "to share a project's, run `daimon-ls team backfill` in it"
        )
    shown += [f"warning: {text}" for text in found.warnings]
    return _printable(shown + _problem_lines(found.problems))


def _printable(texts: list[str]) -> list[str]:
    """Make each text one safe line, keeping our indentation. Names come from teammates."""
    return [("  " if text.startswith("  ") else "") + one_line(text) for text in texts]


def _problem_lines(problems: list[Problem]) -> list[str]:
    shown = [f"warning: {problem}" for problem in problems[:_PROBLEMS_SHOWN]]
    more = len(problems) - len(shown)
    return shown + ([f"warning: and {more} more; --json lists them all"] if more else [])


def _remote_lines(remote: RemoteStatus) -> list[str]:
    clone_status, backlog = remote.clone_status, remote.clone_status.backlog
    unpushed = plural(backlog.committed + backlog.uncommitted, "unpushed checkpoint")
    if backlog.ledgers:
        unpushed += f" and {plural(backlog.ledgers, 'ledger')}"
    authors = ", ".join(remote.names) or "none yet"
    none = f"none — this remote receives no checkpoints (add [scope] repos to {config.FILE_NAME})"
    if remote.route and not remote.scope:
        none = f"none in {config.FILE_NAME}; DAIMON_TEAM_PROJECT lets every project in"
    details = [
        f"branch: {clone_status.branch or 'unknown'}",
        f"last sync: {age(remote.last_sync) if remote.last_sync else 'none by daimon-ls'}",
        f"scope: {', '.join(remote.scope) or none}",
    ]
    if clone_status.state == state.OFFLINE:
        details.append(f"not reached: {clone_status.detail}")
    if count := remote.unpublished_quarantines:
        cure = "run `daimon-ls trust republish`"
        details.append(f"warning: {plural(count, 'quarantine')} not published here; {cure}")
    details += [f"warning: {text}" for text in remote.warnings]
    details += [f"notice: {text}" for text in remote.notices]
    details += _problem_lines(remote.problems)
    title = f"{remote.url}: {remote.freshness} — {unpushed}, authors: {authors}"
    return [title, *(f"  {detail}" for detail in details)]


def status_json(found: TeamStatus) -> list[Json]:
    """Return one object for each remote, with daimon's keys and then ours."""
    return [
        {
            "slug": remote.clone.name,
            "branch": remote.clone_status.branch,
            "freshness": remote.freshness,
            "unpushed": remote.clone_status.backlog.committed,
            "pending": remote.clone_status.backlog.uncommitted,
            "authors": sorted({folder.author or "" for folder in remote.folders}),
            "config_warning": "; ".join(map(str, remote.config.problems)) or None,
            "scope": remote.scope,
            "union_rules_missing": remote.clone_status.rules_missing,
            "unpublished_quarantines": {found.bucket: remote.unpublished_quarantines},
            "state": remote.clone_status.state,
            "detail": remote.clone_status.detail,
            "url": remote.url,
            "last_sync": iso_time(remote.last_sync) if remote.last_sync else None,
            "unpushed_ledgers": remote.clone_status.backlog.ledgers,
            "held_back": found.held_back,
            "in_scope": remote.route is not None,
            "project": remote.route and remote.route.project,
            "writes_to": found.writes_to,
            "warnings": remote.warnings + found.warnings,
            "notices": remote.notices,
            "problems": [problem._asdict() for problem in remote.problems + found.problems],
        }
        for remote in found.remotes
    ]


def doctor_lines(diagnosis: Diagnosis) -> list[str]:
    shown = ["This machine", *(f"  {name}: {fact}" for name, fact in diagnosis.facts.items())]
    shown += ["", "Settings"]
    shown += [
        f"  {name}={value} ({origin})" for name, (value, origin) in diagnosis.settings.items()
    ]
    if diagnosis.status.remotes:
        shown += ["", "Teams"]
    for remote in diagnosis.status.remotes:
        authors = some_names(set(remote.names)) or "none yet"
        shown.append(
            f"  {remote.url}: {remote.freshness}; cloned in {remote.clone}; authors: {authors}"
        )
    if diagnosis.possible_causes:
        shown += ["", "Worth knowing", *(f"  {cause}" for cause in diagnosis.possible_causes)]
    count = len(diagnosis.findings)
    shown += ["", plural(count, "problem") if count else "No problem found."]
    for problem, cure in diagnosis.findings:
        shown += [f"- {problem}", f"  to fix: {cure}"]
    return _printable(shown)


def doctor_json(diagnosis: Diagnosis) -> Json:
    return {
        "facts": diagnosis.facts,
        "settings": {n: {"value": v, "origin": o} for n, (v, o) in diagnosis.settings.items()},
        "teams": status_json(diagnosis.status),
        "problems": [finding._asdict() for finding in diagnosis.findings],
        "remarks": diagnosis.possible_causes,
    }


def status_for(parent: Parent, root: str) -> list[str]:
    """Return the lines of `team status`, in a child process for an editor."""
    return status_lines(gather(Memory.at(root)))


def doctor_for(parent: Parent, root: str) -> list[str]:
    return doctor_lines(diagnose(Memory.at(root)))
