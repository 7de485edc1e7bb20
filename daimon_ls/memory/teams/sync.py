"""`team sync`, typed or in the background."""

import threading
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import NamedTuple

from daimon_ls.memory.memory import Memory
from daimon_ls.memory.teams.summary import NO_TEAM, git_warnings
from daimon_ls.model.errors import UserError, explain
from daimon_ls.model.notes import Json, Progress
from daimon_ls.model.printable import one_line
from daimon_ls.settings import load as load_settings
from daimon_ls.system import git
from daimon_ls.system.spawn import Parent
from daimon_ls.team.scope import authors, clones
from daimon_ls.team.sync import run, state
from daimon_ls.team.sync.locks import pass_lock, pass_lock_unless_queued
from daimon_ls.team.sync.run import Report


class Synced(NamedTuple):
    reports: list[Report]
    lines: list[str]  # one for each clone

    @property
    def warnings(self) -> list[str]:
        return [warning for report in self.reports for warning in report.named_warnings()]


def sync(
    memory: Memory, progress: Progress | None = None, on_wait: Callable[[], None] = lambda: None
) -> Synced:
    """A whole pass on every clone, begun after this call. A degraded one raises nothing."""
    found = clones.all_clones(memory.settings)
    if obstacles := git_warnings() if found else [NO_TEAM]:
        return Synced([], obstacles)
    finish_interrupted_write(memory)
    reports = [_typed_pass(memory, clone, on_wait) for clone in found]
    if _take_in(memory, progress):
        for report, clone in zip(reports, found, strict=True):
            again = _typed_pass(memory, clone, on_wait)
            report.pushed = report.pushed or again.pushed
            report.warnings += [text for text in again.warnings if text not in report.warnings]
    return Synced(reports, [report.line() for report in reports])


def _typed_pass(memory: Memory, clone: Path, on_wait: Callable[[], None]) -> Report:
    try:
        with pass_lock(clone, on_wait):
            threading.Thread(target=_import_ahead).start()
            return run.run_pass(memory.settings, clone, _committers(memory), typed=True)
    except OSError as error:  # the lock itself: a read-only disk, or a suspended pass
        return Report(one_line(clone.name), state.FAILED, warnings=[one_line(explain(error))])


def finish_interrupted_write(memory: Memory) -> None:
    if memory.journal_file.exists():
        from daimon_ls.memory.write.transaction import writing

        with suppress(UserError), writing(memory) as transaction:
            transaction.needs_sync = False  # this is one


def _import_ahead() -> None:
    """A pass mostly waits for git, so what is needed after it loads meanwhile."""
    for name in (
        "system.logs",
        "index.ingest.update",
        "memory.meaning.vectors",
        "memory.write.tombstones",
    ):
        import_module(f"daimon_ls.{name}")


def _take_in(memory: Memory, progress: Progress | None) -> bool:
    """Index what arrived. Returns whether that left something more to push."""
    from daimon_ls.memory.meaning import vectors
    from daimon_ls.memory.write import tombstones

    memory.refresh(progress)
    is_to_push = False
    with suppress(OSError, UserError):  # the next sync tries again
        is_to_push = tombstones.catch_up(memory)
    vectors.catch_up(memory)
    return is_to_push


def _committers(memory: Memory) -> set[str]:
    # daimon's pointers name only their newest author, so what they show is remembered.
    authors.record_authors(memory.settings, authors.writers(memory.settings))
    return memory.own_authors()


def sync_for(parent: Parent, root: str) -> Json:
    """In a child process. Notices are told once, and a sync that the user asked for takes them."""
    reports = sync(Memory.at(root)).reports
    return {
        "pushed": any(report.pushed for report in reports),
        "received": sum(report.received for report in reports),
        "notices": [notice for report in reports for notice in report.notices],
    }


def sync_in_background(parent: Parent, root: str) -> None:
    """In the child process that `start_sync` detaches."""
    git.end_with_process()
    settings = load_settings()
    try:
        memory = Memory(settings, Path(root) if Path(root).is_dir() else Path.cwd())
        ran = False
        finish_interrupted_write(memory)
        for clone in () if git.why_unfit() else clones.all_clones(settings):
            with suppress(OSError), pass_lock_unless_queued(clone) as is_next:
                if is_next:
                    run.run_pass(settings, clone, _committers(memory), typed=False)
                    ran = True
        if ran and _take_in(memory, None):
            memory.start_sync()
    except Exception as error:  # nobody would see a traceback
        state.log(settings, [f"background sync stopped: {explain(error)}"])
