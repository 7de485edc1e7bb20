"""The one way to write. An act reads its note under the lock, lists its writes, and commits them.

Two acts on one machine therefore never overwrite each other, and `journal` finishes an act that
was killed.
"""

import time
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext, suppress
from contextvars import ContextVar
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from daimon_ls.memory.memory import Memory
from daimon_ls.memory.snapshot.snapshot import Snapshot
from daimon_ls.memory.write import erase, journal
from daimon_ls.memory.write.outcome import QUEUED, Outcome
from daimon_ls.model.errors import BadInput, NotPublished, Refused, explain
from daimon_ls.model.formats import checkpoint, provenance
from daimon_ls.model.notes import Json
from daimon_ls.store import layout
from daimon_ls.system import files
from daimon_ls.team.scope import clones
from daimon_ls.team.scope.writes import Route
from daimon_ls.team.sync import state

if TYPE_CHECKING:
    from daimon_ls.memory.inbox.store import Suggestion

_LOCK_SECONDS = 30
_LONGEST_LEAD = 1.001  # seconds by which one checkpoint can be dated ahead of the clock
BACKFILL = "daimon-ls team backfill"

OutgoingRow = tuple[Route, str, Json]  # a ledger row, for that author's folder in that sidecar


class Observer(Protocol):
    """Is told of every change while an act is made that may be undone later."""

    def committing(self, memory: Memory, steps: list[Json]) -> AbstractContextManager[None]: ...

    def inbox_changed(
        self, memory: Memory, before: "Suggestion", after: "Suggestion | None"
    ) -> None: ...


observer: ContextVar[Observer | None] = ContextVar("observer", default=None)


class Transaction:
    """Collects writes. Nothing reaches the disk before `commit`."""

    def __init__(self, memory: Memory, notices: list[str]) -> None:
        self.memory = memory
        self.result = journal.Result()  # of the last commit
        self.needs_sync = False
        self.checkpoint_dates: list[float] = []
        self.queued: dict[str, set[str]] = {}  # the checkpoints, by each clone that it changed
        self._notices = notices
        self._local: list[Json] = []
        self._then: list[Json] = []  # these follow the writes on this machine

    @property
    def snapshot(self) -> Snapshot:
        """Return the notes as they are under the lock, without what is not committed yet."""
        return self.memory.snapshot()

    def store(self, path: Path, document: Json, *, private: bool) -> None:
        """Add a checkpoint to the local store."""
        step = {"do": "store", "path": str(path), "document": document}
        if not private:
            project = self.memory.project
            step |= {"bucket": str(path.parent / project.bucket), "root": str(project.root)}
        self._local.append(step)
        self.checkpoint_dates.append(checkpoint.created_at(document) or 0)

    def append(self, ledger: str, rows: list[Json], *, private: bool = False) -> None:
        """Add rows to a local ledger of this project.

        Each row records its repository, since one folder of ledgers can serve several.
        """
        project, store = self.memory.project, self.memory.settings.checkpoint_dir
        written_in = {provenance.KEY: project.repository_to_record().as_json()}
        path = (layout.private_store(store) if private else store) / project.bucket / ledger
        self.append_to(path, [row | written_in for row in rows], root=project.root)

    def append_to(self, ledger: Path, rows: list[Json], root: Path | None = None) -> None:
        """Add rows, as they are, to any local ledger."""
        step = {"do": "append", "path": str(ledger), "rows": rows}
        self._local.append(step | {"root": str(root)} if root else step)

    def publish_checkpoint(
        self, route: Route, author: str, name: str, document: Json, move_back: Iterable[Path] = ()
    ) -> None:
        """Add a checkpoint to a sidecar, and then move the dates of those others back."""
        self._publish(
            route, author, name, {"document": document, "move_back": [*map(str, move_back)]}
        )

    def publish_rows(
        self, ledger: str, outgoing: Iterable[OutgoingRow], unique_by: tuple[str, ...]
    ) -> None:
        """Add each row that its ledger lacks. Rows that agree in those fields are the same."""
        by_folder: dict[tuple[Route, str], list[Json]] = {}
        for route, author, row in outgoing:
            by_folder.setdefault((route, author), []).append(row)
        for (route, author), rows in by_folder.items():
            self._publish(route, author, ledger, {"rows": rows, "unique_by": list(unique_by)})

    def _publish(self, route: Route, author: str, name: str, content: Json) -> None:
        where = {"sidecar": str(route.sidecar), "project": route.project, "author": author}
        self._then.append({"do": "publish", **where, "name": name, **content})

    def erase(self, request: erase.Request) -> None:
        """Remove forgotten values from the user's own files."""
        self._then.append({"do": "erase", "request": request})

    def commit(self, outcome: Outcome, what: str = "it", advice: str = BACKFILL) -> Outcome:
        """Make the writes, and return the outcome with where they went.

        `what` names what the team gets, and `advice` is the command to run if a sidecar fails.
        """
        steps, self._local, self._then = self._local + self._then, [], []
        changes = observer.get()
        with changes.committing(self.memory, steps) if changes else nullcontext():
            self.result = result = journal.run(self.memory, steps)
            self.memory.refresh()
        self.needs_sync = self.needs_sync or bool(result.added or result.erased)
        for name in self.teams_reached if result.added or result.erased else ():
            published = (s["name"] for s in steps if s["do"] == "publish" and "document" in s)
            self.queued.setdefault(name, set()).update(published)
        more = list(outcome.more)
        if teams := self.teams_reached:
            more.append(f"{QUEUED} {what} for {self._name_teams(teams)}")
        notices, self._notices = [*outcome.notices, *result.notices, *self._notices], []
        failed = "; ".join(result.failures)
        # A caller that stored a checkpoint needs its id even then, so it gets an outcome.
        if failed and not any(step["do"] == "store" for step in steps):
            cause = f"{outcome.headline} here, but not published to {failed}"
            raise NotPublished(f"{cause}. Then run: {advice}")
        failures = [f"not published to {failed}; run {advice}"] if failed else []
        return replace(outcome, more=more, notices=notices, failures=failures)

    def publish_renames(self) -> None:
        """Tell the team of the user's new name, apart from any act. A failure is tried again."""
        from daimon_ls.memory.write import renames

        notices = self._notices
        if rows := renames.unpublished(self.memory):
            self.publish_rows(layout.NAMES, rows, ("order", "was"))
            with suppress(NotPublished):
                self.commit(Outcome(None, "recorded your new name"))
        self._notices = notices

    def _name_teams(self, names: list[str]) -> str:
        """Return "the team", with the addresses if the user is in more than one."""
        settings = self.memory.settings
        if len(clones.all_clones(settings)) < 2:
            return "the team"
        addresses = (clones.address_of(settings.team_dir / name) for name in names)
        return " and ".join(f"the team at {address}" for address in addresses)

    @property
    def teams_reached(self) -> list[str]:
        """Return the names of the clones that got the last commit."""
        return [name for name in self.result.sidecars if name != layout.MIRROR]


@contextmanager
def writing(memory: Memory) -> Iterator[Transaction]:
    """Take the write lock, finish any interrupted act, and read the notes afresh."""
    memory.settings.require_readable()
    with ExitStack() as stack:
        try:
            lock = memory.settings.state_dir / "write.lock"
            stack.enter_context(files.locked(lock, _LOCK_SECONDS))
        except TimeoutError:
            busy = f"another daimon-ls has been writing for {_LOCK_SECONDS} seconds"
            raise Refused(f"nothing was written: {busy}; try again, or end it") from None
        except OSError as error:
            raise BadInput(f"nothing was written: {explain(error)}") from None
        finished = journal.finish_interrupted(memory)
        notices = [f"an earlier write did not reach {f}; run {BACKFILL}" for f in finished.failures]
        memory.refresh()
        transaction = Transaction(memory, [*finished.notices, *notices])
        transaction.needs_sync = bool(finished.added)
        if memory.snapshot().disk.renames:
            transaction.publish_renames()
        try:
            yield transaction
        finally:
            for name, checkpoints in transaction.queued.items():
                state.queue_act(memory.settings, memory.settings.team_dir / name, checkpoints)
            stack.close()
            if transaction.needs_sync:
                memory.start_sync()
    _wait_for_the_clock(transaction.checkpoint_dates)


@contextmanager
def recording(memory: Memory) -> Iterator[Transaction]:
    """Start a transaction as `writing` does, but refuse if DAIMON_DISABLE is set."""
    require_enabled(memory)
    with writing(memory) as transaction:
        yield transaction


def require_enabled(memory: Memory) -> None:
    if cause := memory.settings.why_not_recording:
        raise Refused(f"{cause}, so nothing is recorded")


def _wait_for_the_clock(dates: list[float]) -> None:
    """Wait until the new checkpoints' dates have passed, or daimon would date its next earlier."""
    if dates and 0 < (wait := max(dates) - time.time()) <= _LONGEST_LEAD * len(dates):
        time.sleep(wait)
