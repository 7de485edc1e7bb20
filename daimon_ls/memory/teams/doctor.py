"""`doctor`: why a teammate's notes do not show here, or the user's there, and how to fix it."""

import os
import sys
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from daimon_ls import __version__
from daimon_ls.hosts import install
from daimon_ls.memory.memory import Memory
from daimon_ls.memory.snapshot import selections
from daimon_ls.memory.teams import elsewhere, sharing, unread_documents
from daimon_ls.memory.teams.status import RemoteStatus, TeamStatus, gather
from daimon_ls.memory.teams.summary import enabling, git_warnings
from daimon_ls.memory.write import shared_login
from daimon_ls.model import urls
from daimon_ls.model.errors import Problem
from daimon_ls.model.formats import checkpoint
from daimon_ls.model.formats.ledger_folds import SECOND_NS
from daimon_ls.model.notes import Progress
from daimon_ls.model.printable import plural
from daimon_ls.model.redaction import redact
from daimon_ls.model.times import CLOCK_SKEW, DAY, iso_time
from daimon_ls.store import checkpoints, layout
from daimon_ls.system import disks, git
from daimon_ls.team.scope import authors, clones, config, writes
from daimon_ls.team.sync import state, status

_SYNC = "daimon-ls team sync"
_NAMES_SHOWN = 8


class Finding(NamedTuple):
    problem: str
    cure: str


class Diagnosis(NamedTuple):
    facts: dict[str, str]
    settings: dict[str, tuple[str, str]]  # name -> value, and where it came from
    status: TeamStatus
    findings: list[Finding]
    possible_causes: list[str]  # may explain an absence, and may be just as it should be


def diagnose(memory: Memory, progress: Progress | None = None) -> Diagnosis:
    settings, project = memory.settings, memory.project
    found = gather(memory, progress)
    version = git.query(project.root, "version")
    agents = install.check(settings)
    facts = {
        "daimon-ls": f"{__version__}, on Python {sys.version.split()[0]}",
        "git": version or ("does not run" if git.is_installed() else "not installed"),
        "author": f"{memory.author} (from {memory.author_source})",
        "checkout": str(project.root),
        "origin": project.git.fault or project.origin or "none",
        "project": memory.snapshot().project or "none",
        "writes to": found.writes_to,
        "agents": ", ".join(agents) or "none; see `daimon-ls agent install --help`",
        "sync log": str(state.log_path(settings)),
    }
    findings = [
        *_check_git(memory, version),
        *_check_sharing(memory, found),
        *_check_clocks(memory),
    ]
    for remote in found.remotes:
        findings += _check_remote(remote)
    findings += _check_path_lengths(settings.team_dir, settings.checkpoint_dir)
    findings += (Finding(str(problem), _how_to_fix(memory, problem)) for problem in found.problems)
    findings += (
        Finding(f"daimon reads this differently: {problem}", "edit that setting")
        for problem in settings.daimon_differs
    )
    findings += (
        Finding(f"{host} gets no notes: {fault}", f"daimon-ls agent install {host}")
        for host, fault in agents.items()
        if fault
    )
    sources = {name: (redact(s.value), s.origin) for name, s in settings.sources.items()}
    notices = [notice for remote in found.remotes for notice in remote.notices]
    lost = [] if memory.snapshot().select(selections.open_notes, None) else elsewhere.hints(memory)
    possible_causes = [*_why_notes_may_not_show(memory, found), *lost, *notices]
    possible_causes += unread_documents.remarks(memory)
    return Diagnosis(facts, sources, found, findings, possible_causes)


def _check_git(memory: Memory, version: str | None) -> Iterator[Finding]:
    for warning in git_warnings(memory.settings):
        yield Finding(warning, f"install git {git.OLDEST} or later")
    if version is None and git.is_installed():
        yield Finding("git fails to start", "run `git version`, and fix what it names")


def _check_path_lengths(*folders: Path) -> Iterator[Finding]:
    if paths := [path for folder in folders for path in disks.too_long(folder)]:
        yield Finding(
            f"Windows will not open {plural(len(paths), 'file')} with a path of over "
            f"{disks.LONGEST_PATH} characters, such as {paths[0]}",
            "set LongPathsEnabled in the registry, or move the folder nearer to the drive's root "
            "and name it in DAIMON_TEAM_DIR or DAIMON_CHECKPOINT_DIR",
        )


def _check_sharing(memory: Memory, found: TeamStatus) -> Iterator[Finding]:
    settings, origin = memory.settings, memory.project.origin
    if not found.remotes:
        yield Finding("this machine has joined no team", "daimon-ls team init URL")
        return
    if settings.disabled and not settings.unreadable:
        yield Finding("DAIMON_DISABLE is on: nothing is recorded or synced by itself", "unset it")
    if not settings.team:
        yield Finding("DAIMON_TEAM is off: teammates get none of your notes", enabling(settings))
    if reason := writes.route(settings, memory.project).held_because:
        clone = found.remotes[0].clone
        cure = writes.how_to_list(clone, origin) if origin else "git remote add origin URL"
        if memory.project.git.fault:
            cure = "fix that, check with `git status`, then run: daimon-ls team backfill"
        reason, _, pooling = reason.partition(writes.TO_SHARE)
        yield Finding(f"this project's notes stay on this machine: {reason}", pooling or cure)
    for remote in found.remotes:
        pooling = writes.how_to_join_related(memory.project, remote.clone, remote.config) or ""
        if pooling and remote.route and not settings.team_project:
            yield Finding("teammates on its upstream or earlier name miss your notes", pooling)
    if warning := memory.snapshot().stored.people.warning():
        yield Finding(warning, f"set DAIMON_AUTHOR in {settings.env_file}")
    if warning := shared_login.warning(memory):
        yield Finding(warning, shared_login.CURE)
    if found.held_back:
        yield Finding(
            f"{plural(found.held_back, 'checkpoint')} held back on this machine",
            "to share them, run this in each project: daimon-ls team backfill",
        )
    for warning in found.warnings:
        yield Finding(warning, f"unset it, and list the repository in {config.FILE_NAME}")
    for first, *others in clones.by_remote(settings):
        for other in others:
            cure = f"run {_SYNC}, then move {other} out of the team directory"
            yield Finding(f"{first} and {other} are clones of one remote", cure)


def _check_clocks(memory: Memory) -> Iterator[Finding]:
    """Yield a finding for each author with a future date, which upsets ages and daimon's order."""
    snapshot, now = memory.snapshot(), time.time()
    dates = [(s.stated, s.author or f.author or "") for s, f in snapshot.stored.indexed]
    resolutions = (v for given in snapshot.stored.resolutions.values() for _, v in given)
    dates += [(resolution.order / SECOND_NS, resolution.author) for resolution in resolutions]
    latest = {name: date for date, name in sorted(dates) if date > now + CLOCK_SKEW}
    for name, date in latest.items():
        is_own = snapshot.people.key(name) == snapshot.stored.people.me
        whose = "yours" if is_own else f"{redact(name)}'s"
        cause = "a clock of yours was ahead" if is_own else "their clock is or was ahead"
        yield Finding(
            f"a record of {whose} is dated {iso_time(date)}, which is in the future: "
            f"{cause}, or this machine's is behind",
            "set the clock that is off; notes keep the order in which they were written",
        )


def _check_remote(remote: RemoteStatus) -> Iterator[Finding]:
    name, clone_status, backlog = remote.url, remote.clone_status, remote.clone_status.backlog
    if clone_status.state in (status.BEHIND, status.DIVERGED):
        yield Finding(f"{name} has changes that this machine has not fetched", _SYNC)
    elif clone_status.state == state.OFFLINE:
        cure = f'check the network and the URL: git -C "{remote.clone}" ls-remote origin'
        yield Finding(f"{name} cannot be reached ({clone_status.detail})", cure)
    for warning in remote.warnings:
        rewritten = clone_status.state == state.REWRITTEN
        cure = "daimon-ls team rejoin" if rewritten else f"fix that, then run {_SYNC}"
        yield Finding(f"{name}: {warning}", cure)
    if waiting := backlog.committed + backlog.uncommitted + backlog.ledgers:
        yield Finding(f"{plural(waiting, 'file')} of yours not yet pushed to {name}", _SYNC)
    if count := remote.unpublished_quarantines:
        message = f"{name} lacks {plural(count, 'quarantine')} of yours"
        yield Finding(message, "daimon-ls trust republish")
    for problem in remote.problems:
        path = Path(problem.path)
        owners = [authors.name_of(f) for f in remote.folders if f.path == path.parent]
        who = f"{owners[0]} must " if owners else ""
        yield Finding(str(problem), f"{who}fix or remove it in the clone, commit, and run {_SYNC}")


def _how_to_fix(memory: Memory, problem: Problem) -> str:
    path = Path(problem.path)
    if path.name in (layout.EVENTS, layout.TRUST):
        root = checkpoints.recorded_root(path.parent) or memory.project.root
        return f'daimon-ls ledger repair {path.stem} --project "{root}"'
    if problem in memory.settings.unreadable:
        return "edit that setting; until then nothing is recorded, or synced by itself"
    if problem in memory.settings.problems:
        return "edit that setting"
    return "fix or remove that file"


def _why_notes_may_not_show(memory: Memory, found: TeamStatus) -> Iterator[str]:
    """Yield the reasons why notes that are on this machine may not show in this project."""
    settings, disk, own = memory.settings, memory.snapshot().stored.disk, memory.own_authors()
    if not found.remotes:
        return
    for folder, names in memory.snapshot().stored.people.shared_folders().items():
        if folder not in disk.own_slugs:
            yield f"daimon takes {' and '.join(names)} for one person: both write to {folder}"
    people = memory.snapshot().people
    if earlier_names := people.names_of_user() - {memory.author}:
        yield f"your notes under the name {some_names(earlier_names)} count as yours"
    if others := set(people.other_local_names()):
        yield (
            f"this machine has also written as {some_names(others)}, who counts as a teammate, "
            "since that name was used with another email address. If those notes are yours, "
            "run: daimon-ls adopt --from NAME"
        )
    if not found.held_back and (count := sharing.held_back(memory)):
        earlier = plural(count, "earlier note")
        yield f"{earlier} of yours stayed on this machine; to share: daimon-ls team backfill"
    if not settings.autosync and not settings.unreadable:
        yield f"DAIMON_LS_AUTOSYNC is off, so notes move only when you run {_SYNC}"
    theirs = [f for f in disk.folders if f.sidecar and f.author not in own]
    here = [folder for folder in theirs if disk.scope.holds(folder)]
    present = {folder.author for folder in here}
    if not theirs:
        yield "no teammate has pushed a checkpoint yet; they can run `daimon-ls doctor` to see why"
    apart = [folder for folder in theirs if folder.author not in present]
    if apart:
        places = Counter(folder.project or "no project" for folder in apart)
        who = some_names(set(map(authors.name_of, {f.author: f for f in apart}.values())))
        where = ", ".join(place for place, _ in places.most_common(_NAMES_SHOWN))
        yield (
            f"teammates with no notes in this project: {who}. They write to {where}. "
            f"Search there with `recall --all-projects`, or pool them in {config.FILE_NAME}"
        )
    days = settings.retention_days
    recent = {
        f.author
        for f in here
        if not days or _has_checkpoint_since(f.path, time.time() - days * DAY)
    }
    if aged := {authors.name_of(folder) for folder in here if folder.author not in recent}:
        yield (
            f"teammates with no checkpoint in the last {plural(days, 'day')}: {some_names(aged)}. "
            "Only their standing notes show; DAIMON_TEAM_RETENTION_DAYS=0 shows everything"
        )
    origin = memory.project.origin
    for remote in found.remotes if origin else ():
        path = urls.normalize(origin or "").rpartition("/")[2]
        alike = [listed for listed in remote.scope if listed.rpartition("/")[2] == path]
        if alike and not remote.config.admits(origin or ""):
            yield f"the scope lists {alike[0]}; a fork or an ssh host alias is another repository"


def _has_checkpoint_since(folder: Path, oldest: float) -> bool:
    paths = sorted(
        layout.checkpoint_files(folder), key=lambda p: os.lstat(p).st_mtime, reverse=True
    )
    documents = filter(None, map(checkpoints.read_or_none, paths))
    return any((checkpoint.created_at(document) or oldest) >= oldest for document in documents)


def some_names(names: set[str]) -> str:
    more = len(names) - _NAMES_SHOWN
    return ", ".join(sorted(names)[:_NAMES_SHOWN]) + (f" and {more} more" if more > 0 else "")
