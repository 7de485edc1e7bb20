"""Scheduling syncs, and reporting their status to the editor."""

import math
import random
import time
from collections.abc import Callable, Collection
from contextlib import suppress
from pathlib import Path

from daimon_ls.lsp.protocol.client import Editor
from daimon_ls.lsp.protocol.tasks import Job, ThreadPools
from daimon_ls.lsp.session import sharing
from daimon_ls.lsp.session.checkout import Checkout
from daimon_ls.memory.teams.summary import has_team, in_child
from daimon_ls.memory.teams.summary import summary as summarize
from daimon_ls.model.briefs import DocumentCounts
from daimon_ls.model.errors import UserError
from daimon_ls.model.notes import Json
from daimon_ls.model.printable import one_line
from daimon_ls.model.times import iso_time
from daimon_ls.settings import Settings

_LONGEST_BACKOFF_MINUTES = 30
_WHILE_SYNCING_SECONDS = 5  # a sync that is killed changes no file
_BETWEEN_NUDGES_SECONDS = 60


def delay(minutes: float, failures: int) -> float:
    """Return the seconds until the next sync, varied so that teammates do not sync at once."""
    backed_off = min(minutes * 2 ** min(failures, 10), max(minutes, _LONGEST_BACKOFF_MINUTES))
    return float(60 * backed_off * random.uniform(0.8, 1.2))


class Syncer:
    """Runs the syncs for all projects, since one sync covers every clone on the machine."""

    def __init__(
        self,
        editor: Editor,
        pools: ThreadPools,
        settings: Callable[[], Settings],
        projects: Collection[Checkout],
        on_settled: Callable[[], object],
    ) -> None:
        self._editor, self._settings, self._projects = editor, settings, projects
        self._pools, self._on_settled = pools, on_settled
        self._settled: object = None  # the summary as it last was outside a sync
        self._syncing = Job("syncing", self._sync_in_background)
        self._reading_status = Job("reading the status", self._read_status)
        self._minutes = 0.0
        self._failures = 0
        self._running = 0
        self._began = self._last_prompted = -math.inf
        self._last_sync: float | None = None
        self._status: Json = {}

    def stop(self) -> None:
        self._syncing.stop()
        self._reading_status.stop()

    def sync_soon(self) -> None:
        self._began = time.monotonic()
        self._syncing.now()

    def sync_if_due(self) -> None:
        """Sync because the user is active, but at most once a minute."""
        if self._running or not self._minutes:
            return
        now, is_failing = time.monotonic(), self._status.get("state") in ("offline", "attention")
        wait = (self._last_prompted if is_failing else self._began) + _BETWEEN_NUDGES_SECONDS - now
        if wait <= 0:
            self._last_prompted = now
            self.sync_soon()
        elif is_failing and self._last_prompted < now:
            self._last_prompted = now + wait
            self._syncing.within(wait)

    def refresh_status(self) -> None:
        self._reading_status.now()

    def set_interval(self, minutes: float) -> None:
        if minutes != self._minutes:
            self._minutes = minutes
            self._schedule()

    async def status(self) -> Json:
        await self._reading_status.now().wait()
        return self._status

    async def sync(self, root: Path) -> tuple[Json, Json]:
        """Run a whole new sync, and return the status after it and what it did."""
        try:
            done = await self._run("sync", root) if has_team(self._settings()) else {}
            await self._syncing.done()  # opening a file may have started one beside it
        finally:
            status = await self.status()
        notices = map(one_line, done.get("notices", ()))
        return {**status, "warnings": [*status["warnings"], *notices]}, done

    def _schedule(self) -> None:
        self._syncing.unschedule()
        if self._minutes:
            self._syncing.within(delay(self._minutes, self._failures))

    async def _sync_in_background(self) -> None:
        settings, project = self._settings(), next(iter(self._projects), None)
        self._began = time.monotonic()
        try:
            if project and settings.autosync and not settings.disabled and has_team(settings):
                self._failures += 1  # until the status shows that the remote was reached
                await self._run("background sync", project.root)
        finally:
            await self.status()
            self._schedule()

    async def _run(self, task: str, root: Path) -> Json:
        self._running += 1
        self.refresh_status()
        try:
            return await self._pools.waiting(in_child, self._settings(), task, root) or {}
        finally:
            self._running -= 1
            for project in self._projects:
                project.refresh.now()

    async def _unshared(self) -> list[Json]:
        found = []
        for project in list(self._projects):
            with suppress(UserError):  # its folder is gone
                if obstacle := await project.run(self._pools.background, sharing.obstacle):
                    found.append(sharing.as_json(project, obstacle))
        return found

    def _documents(self) -> Json | None:
        """Return the sums of the open projects' counts, or None if none has a document."""
        each = [project.documents for project in self._projects if project.documents]
        return DocumentCounts(*map(sum, zip(*each, strict=True)))._asdict() if each else None

    async def _read_status(self) -> None:
        was_running = self._running
        summary = await self._pools.background(summarize, self._settings())
        unshared = [] if summary.state == "off" else await self._unshared()
        notices = [one_line(text) for project in self._projects for text in project.notices]
        state = "attention" if notices else summary.state
        if was_running or self._running or summary.state == "syncing":
            state = "syncing"
            self._reading_status.within(_WHILE_SYNCING_SECONDS)
        if summary.last_sync != self._last_sync:
            self._last_sync, self._failures = summary.last_sync, 0
        status = {
            "state": state,
            "lastSync": iso_time(summary.last_sync) if summary.last_sync else None,
            "unpushed": summary.unpushed,
            "forYou": sum(project.for_you for project in self._projects),
            "suggestions": sum(project.suggestions for project in self._projects),
            "documents": self._documents(),
            "warnings": list(dict.fromkeys([*summary.warnings, *notices])),
            "unshared": unshared,
        }
        if state != "syncing" and summary != self._settled:
            self._settled = summary
            self._on_settled()
        if status != self._status:
            self._status = status
            self._editor.notify("daimon/status", status)
