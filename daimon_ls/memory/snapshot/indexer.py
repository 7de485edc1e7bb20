"""Keeps the index up to date, also for the projects of a large team that a snapshot skips."""

import json
from typing import NamedTuple, Protocol

from daimon_ls.index import refresh
from daimon_ls.index.changes import Wanted
from daimon_ls.index.schema import Index
from daimon_ls.memory.snapshot.disk_state import DiskState
from daimon_ls.model.keys import digest
from daimon_ls.model.notes import Progress
from daimon_ls.settings import Settings
from daimon_ls.store import layout
from daimon_ls.team.scope import folders

_MANY_FILES = 10_000  # more than anybody indexes while a user waits


class _ReadDisk(Protocol):
    def __call__(self, *, whole: bool = False) -> DiskState: ...


class Indexer(NamedTuple):
    settings: Settings
    target: Index
    read_disk: _ReadDisk

    def awaits_other_projects(self, disk: DiskState) -> bool:
        """Tell whether the skipped projects have yet to be indexed for the first time."""
        return bool(disk.skipped) and refresh.last_whole(self.target) is None

    def backlog(self, disk: DiskState, *, thorough: bool) -> int:
        """Estimate how many files `update` would have to read. Return 0 if it has no work."""
        if self.awaits_other_projects(disk):
            return _MANY_FILES
        is_outdated = self._are_others_outdated(disk)
        grown = self._grown(self._mark(disk)) if is_outdated and not thorough else None
        if grown is not None:
            disk = disk._replace(folders=list(dict.fromkeys(disk.folders + grown)))
        elif is_outdated or (thorough and disk.skipped):
            disk = self.read_disk(whole=True)
        return refresh.backlog(self.target, disk.to_index(thorough=thorough)) or int(is_outdated)

    def update(
        self, disk: DiskState, progress: Progress | None, *, thorough: bool, others_later: bool
    ) -> DiskState:
        """Index what has changed, this project first, and return the state for a new snapshot."""
        self._apply(disk.to_index(thorough=thorough and not disk.skipped), progress)
        if thorough and disk.skipped:
            return self.update_all(disk, progress, thorough=True)
        is_put_off = others_later and self.awaits_other_projects(disk) and not self.target.in_memory
        if is_put_off or not self._are_others_outdated(disk):
            return disk
        mark = self._mark(disk)
        if (grown := self._grown(mark)) is None:
            self.update_all(disk, progress)
        else:
            self._apply(Wanted(grown, disk.forgotten, is_partial=True), progress)
            refresh.mark_whole(self.target, mark)
        return self.read_disk()  # more folders may now have a note for this project

    def update_all(
        self, disk: DiskState, progress: Progress | None = None, *, thorough: bool = False
    ) -> DiskState:
        """Index the skipped projects too, and return the state of all projects."""
        mark, last = self._mark(disk), refresh.last_whole(self.target)
        # The first time, the lock is released after each project, so that other commands can index.
        for done, project in enumerate(disk.skipped if last is None else (), 1):
            forgotten = self.read_disk().forgotten
            self._apply(Wanted(layout.folders_in(project, []), forgotten, is_partial=True), None)
            if progress:
                progress(done, len(disk.skipped))
        whole = self.read_disk(whole=True)
        self._apply(whole.to_index(thorough=thorough), progress)
        if mark != last:
            refresh.mark_whole(self.target, mark)
        return whole

    def _apply(self, wanted: Wanted, progress: Progress | None) -> None:
        refresh.refresh(self.target, wanted, self.settings.team_dir, progress)

    def _mark(self, disk: DiskState) -> str:
        """Return a value that changes whenever the skipped projects may need indexing."""
        return json.dumps([digest(str(sorted(disk.forgotten))), folders.versions(self.settings)])

    def _grown(self, mark: str) -> list[layout.Folder] | None:
        """Return the folders with new files since the last mark, or None if more has changed."""
        if not (last := refresh.last_whole(self.target)):
            return None
        (was_forgotten, before), (forgotten, after) = json.loads(last), json.loads(mark)
        is_same = was_forgotten == forgotten
        return folders.grown_between(self.settings, before, after) if is_same else None

    def _are_others_outdated(self, disk: DiskState) -> bool:
        return bool(disk.skipped) and refresh.last_whole(self.target) != self._mark(disk)
