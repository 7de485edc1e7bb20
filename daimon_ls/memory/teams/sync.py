"""`team sync`, typed by a person or run in the background."""

import os
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from daimon_ls.memory.teams.summary import NO_TEAM, git_warnings
from daimon_ls.model.actor import SCRIPT, Actor
from daimon_ls.model.errors import explain
from daimon_ls.model.notes import Json, Progress
from daimon_ls.model.printable import one_line
from daimon_ls.settings import Settings
from daimon_ls.settings import load as load_settings
from daimon_ls.store import layout
from daimon_ls.system import git
from daimon_ls.system.state_files import StateFile
from daimon_ls.team.scope import authors, clones, folders
from daimon_ls.team.scope.project import Project, author_of, identify
from daimon_ls.team.sync import run, state
from daimon_ls.team.sync.locks import pass_lock, pass_lock_unless_queued
from daimon_ls.team.sync.run import Report

if TYPE_CHECKING:
    from daimon_ls.system.spawn import Parent

_AFTER_FETCHING = (
    *("team.sync.author_check", "team.sync.pushed", "team.sync.merge", "system.logs"),
    *("memory.teams.after_sync", "index.ingest.update", "memory.snapshot.snapshot"),
)


class Synced(NamedTuple):
    reports: list[Report]
    lines: list[str]  # one for each clone

    @property
    def warnings(self) -> list[str]:
        return [warning for report in self.reports for warning in report.named_warnings()]


def sync(
    settings: Settings,
    folder: Path | None = None,
    actor: Actor = SCRIPT,
    progress: Progress | None = None,
    on_wait: Callable[[], None] = lambda: None,
) -> Synced:
    """Run a new pass on every clone. A pass that fails is reported, and raises nothing."""
    project = identify(settings, folder)
    _finish_interrupted(settings, project, actor)
    found = clones.all_clones(settings)
    if obstacles := git_warnings(settings) if found else [NO_TEAM]:
        return Synced([], obstacles)
    reports = [_typed_pass(settings, project, clone, on_wait) for clone in found]
    if _index_if_changed(settings, project, actor, progress):
        for report, clone in zip(reports, found, strict=True):
            again = _typed_pass(settings, project, clone, on_wait)
            report.pushed = report.pushed or again.pushed
            report.warnings += [text for text in again.warnings if text not in report.warnings]
    return Synced(reports, [report.line() for report in reports])


def _typed_pass(
    settings: Settings, project: Project, clone: Path, on_wait: Callable[[], None]
) -> Report:
    try:
        with pass_lock(clone, on_wait):
            own = _own_authors(settings, project)
            return run.run_pass(settings, clone, own, typed=True, on_fetch=_load_while_git_fetches)
    except OSError as error:  # the lock failed: the disk is read-only, or a pass is suspended
        report = Report(one_line(clone.name), clones.address_of(clone))
        report.outcome, report.warnings = state.FAILED, [one_line(explain(error))]
        return report


@cache
def _load_while_git_fetches() -> None:
    """Start importing what merging and indexing need, which takes about as long as a fetch."""

    def load() -> None:
        for module in _AFTER_FETCHING:
            import_module(f"daimon_ls.{module}")

    threading.Thread(target=load, name="import").start()


def _finish_interrupted(settings: Settings, project: Project, actor: Actor) -> None:
    """Finish a write that was killed. Opening the memory also finishes a killed `team leave`."""
    if settings.journal_file.exists() or os.path.isdir(settings.team_dir / layout.STAGING):
        from daimon_ls.memory.memory import Memory
        from daimon_ls.memory.teams.after_sync import finish_interrupted_write

        finish_interrupted_write(Memory(settings, project, actor))


def _index_if_changed(
    settings: Settings, project: Project, actor: Actor, progress: Progress | None
) -> bool:
    """Index unless no file has changed since a sync last did. Tell whether more is to be pushed."""
    record = StateFile(settings.cache_dir / f"synced-{settings.stores_id}.json", durable=False)
    current = [folders.signature(settings), author_of(settings, project)[0]]
    if record.read().get("indexed") == current:
        return False
    from daimon_ls.memory.memory import Memory
    from daimon_ls.memory.teams.after_sync import index_arrivals

    is_to_push = index_arrivals(Memory(settings, project, actor), progress)
    if is_to_push is not None:
        with suppress(OSError):
            record.write({"indexed": current})
    return bool(is_to_push)


def _own_authors(settings: Settings, project: Project) -> set[str]:
    # daimon's pointers name only their newest author, so each name that they show is remembered.
    authors.record_authors(settings, authors.writers(settings))
    return authors.own_authors(settings, author_of(settings, project)[0])


def sync_for(parent: "Parent", root: str) -> Json:
    """Sync in a child process, for an editor. The answer holds the notices, which are told once."""
    reports = sync(load_settings(), Path(root)).reports
    return {
        "pushed": any(report.pushed for report in reports),
        "received": sum(report.received for report in reports),
        "notices": [notice for report in reports for notice in report.notices],
    }


def sync_in_background(parent: "Parent", root: str) -> None:
    """Sync in the detached process that `start_sync` starts."""
    from daimon_ls.team.sync.background import start_sync, wait_for_a_pause

    git.end_with_process()
    settings = load_settings()
    try:
        project = identify(settings, Path(root) if Path(root).is_dir() else Path.cwd())
        _finish_interrupted(settings, project, SCRIPT)
        ran, wait = False, partial(wait_for_a_pause, settings)
        for clone in () if git_warnings(settings) else clones.all_clones(settings):
            with suppress(OSError), pass_lock_unless_queued(clone, wait) as is_next:
                if is_next:
                    run.run_pass(settings, clone, _own_authors(settings, project), typed=False)
                    ran = True
        if ran and _index_if_changed(settings, project, SCRIPT, None):
            start_sync(settings, project.root)
    except Exception as error:  # nobody would see a traceback
        state.log(settings, [f"background sync stopped: {explain(error)}"])
