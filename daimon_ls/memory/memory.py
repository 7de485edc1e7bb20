"""One person's memory of one project. Every use case takes one of these."""

from __future__ import annotations

import copy
import os
import threading
import time
from contextlib import AbstractContextManager, suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from daimon_ls.index import refresh
from daimon_ls.index.schema import Index
from daimon_ls.memory.snapshot import page_files
from daimon_ls.memory.snapshot.disk_reader import DiskReader
from daimon_ls.memory.snapshot.disk_state import DiskState
from daimon_ls.memory.snapshot.indexer import Indexer
from daimon_ls.model.actor import SCRIPT, Actor
from daimon_ls.model.errors import BadInput, Problem
from daimon_ls.model.notes import Json, Progress
from daimon_ls.model.path_names import author_slug
from daimon_ls.model.times import DAY
from daimon_ls.settings import Settings
from daimon_ls.settings import load as load_settings
from daimon_ls.store import layout
from daimon_ls.system import files
from daimon_ls.team.scope import own_names
from daimon_ls.team.scope.git_checkout import email_in, top_of
from daimon_ls.team.scope.project import FROM_GIT, Project, author_of, identify
from daimon_ls.team.sync.state_paths import last_sync

if TYPE_CHECKING:
    from daimon_ls.code.documents.library import Library
    from daimon_ls.memory.placement.placer import Placer
    from daimon_ls.memory.snapshot.snapshot import Snapshot
    from daimon_ls.memory.snapshot.sources import People


class Memory:
    """Answers from the snapshot of its last refresh. It is safe to use in several threads."""

    def __init__(
        self, settings: Settings, folder: Path | Project | None = None, actor: Actor = SCRIPT
    ) -> None:
        self.settings, self.actor = settings, actor
        self._identify(folder)
        self.journal_file = settings.journal_file
        self._index = Index(settings.cache_dir / "index", settings.stores_id)
        self._disk_reader = DiskReader(settings)
        self._reading, self._indexing = threading.RLock(), threading.Lock()
        self._snapshot: Snapshot | None = None
        self._seen: object = None
        self._generation = 0  # of the index, when the snapshot was taken
        self._whole: tuple[DiskState, DiskState] | None = None  # with projects skipped, and without
        self._is_team_view = False
        self.queued: dict[Path, bytes | None] = {}  # the files that a team view leaves out
        self.last_thorough = time.monotonic()  # when every file was last looked at
        self.finished_leaving = False
        if os.path.isdir(settings.team_dir / layout.STAGING):
            from daimon_ls.team.membership.stage import finish_interrupted

            self.finished_leaving = finish_interrupted(settings, self.clear_removed_teams)

    def clear_removed_teams(self) -> None:
        """Take the notes of a clone that is gone out of the editors' pages and the index."""
        page_files.empty_all(self.settings)
        self.refresh()

    def _identify(self, folder: Path | Project | None) -> None:
        self.project = folder if isinstance(folder, Project) else identify(self.settings, folder)
        self.author, self.author_source = author_of(self.settings, self.project)
        self.slug = author_slug(self.author)

    @cached_property
    def placer(self) -> Placer:
        from daimon_ls.memory.placement.placer import Placer

        return Placer(self.project.root, self.settings.cache_dir, lambda: self.project.origin)

    @cached_property
    def library(self) -> Library:
        """Return the checkout's documents. In an editor they follow its unsaved buffers."""
        from daimon_ls.code.documents.library import Library

        sources = self.placer.code.sources if self.actor.kind == "editor" else None
        return Library(self.project.root, self.settings, sources, self._newest_paths)

    def _newest_paths(self) -> dict[str, str]:
        from daimon_ls.code.history import removals

        return self.placer.code.history.ask(removals.newest_paths) or {}

    def holding(self, path: str | Path, cwd: Path | None = None) -> Memory:
        """Return the memory of the innermost repository that holds a file, perhaps this one."""
        from daimon_ls.code.text.locations import relative_path

        try:
            file = self.project.root / relative_path(self.project.root, path, cwd)
        except BadInput:  # whoever reads the file says what is wrong with its path
            return self
        top = top_of(file)
        if top is None or not top.is_relative_to(self.project.root) or top == self.project.root:
            return self
        inner = Memory(self.settings, top, self.actor)
        inner.refresh()
        return inner.team_view() if self._is_team_view else inner

    def team_view(self) -> Memory:
        """Return this memory as reports and exports may read it. Any reading use case takes it.

        It holds the standing notes in the team's repository, of any age, with people's replies and
        without quotes. None of them is the reader's own. What this machine withholds stays hidden.
        """
        from daimon_ls.team.sync.queued import queued_files

        view = copy.copy(self)
        vars(view).pop("placer", None)  # the view makes its own
        view._is_team_view, view._seen = True, None
        view.queued = queued_files(self.settings, self.own_authors())
        if view.queued:
            # The machine's index has merged queued checkpoints into the notes that they change,
            # so their folders are read again, into a copy of it.
            view._index = Index(self.settings.cache_dir / "index", self.settings.stores_id)
            view._index.copy_to_memory(self._index)
            view.refresh()
        else:
            view._snapshot = view._new_snapshot(self.snapshot().disk)
        return view

    @classmethod
    def at(cls, root: str, actor: Actor = SCRIPT) -> Memory:
        """Open the project at `root` with the current settings, as a child process does."""
        return cls(load_settings(), Path(root), actor)

    def last_sync(self) -> float | None:
        return last_sync(self.settings)

    def start_sync(self) -> bool:
        if not self.settings.autosync:
            return False
        from daimon_ls.team.sync.background import start_sync

        return start_sync(self.settings, self.project.root)

    def address_key(self) -> str:
        """Return a digest of the user's address in git. It never leaves this machine."""
        checkout = self.project.git
        email = checkout.email if checkout.user else email_in(self.project.root)
        is_named = self.author_source in ("DAIMON_AUTHOR", FROM_GIT)
        return own_names.address_key(email) or ("" if is_named else own_names.NO_IDENTITY)

    def own_authors(self) -> set[str]:
        """Return the names of the author folders that this machine writes to."""
        from daimon_ls.team.scope import authors

        return authors.own_authors(self.settings, self.author)

    @property
    def shares_index(self) -> bool:
        """Tell whether other processes see this index, which needs a writable cache."""
        return not self._index.in_memory

    @property
    def has_outdated_documents(self) -> bool:
        return self._snapshot is not None and self._snapshot.has_outdated_documents

    def snapshot(self) -> Snapshot:
        return self._snapshot or self.reread()

    def of_all_projects(self, assuming: list[Json] | None = None) -> Snapshot:
        """Return a snapshot of every project, perhaps as it would be with more tombstones."""
        disk = self._whole_disk()
        if assuming:
            bucket = self.settings.checkpoint_dir / self.project.bucket
            disk = disk._replace(ledgers=disk.ledgers.assuming(assuming, bucket))
        return self._new_snapshot(disk, all_projects=True)

    def everybody(self) -> People:
        """Return all who have written, also those who have only in other projects."""
        return (self.of_all_projects() if self.snapshot().disk.skipped else self.snapshot()).people

    def _whole_disk(self) -> DiskState:
        """Return what the snapshot read from disk, with the projects that it skipped."""
        if not (disk := self.snapshot().disk).skipped:
            return disk
        if self._whole is None or self._whole[0] is not disk:
            with self._indexing:
                self._whole = disk, self._indexer.update_all(disk)
        return self._whole[1]

    def private_texts(self) -> list[str]:
        """Return the private texts of every project, only to keep an agent from repeating one."""
        from daimon_ls.memory.snapshot import selections

        whole = self._new_snapshot(self.snapshot().disk, all_projects=True, with_private=True)
        return whole.select(selections.private_texts)

    def _new_snapshot(
        self, disk: DiskState, *, all_projects: bool = False, with_private: bool = False
    ) -> Snapshot:
        # Imported here, so that a sync can start git sooner.
        from daimon_ls.memory.snapshot.snapshot import Reader, Snapshot

        library = (lambda: self.library) if self.settings.documents else None
        if self._is_team_view:
            reader = Reader("", 0, False, all_projects)
            return Snapshot(self._index, disk.as_team_sees_it(), reader, library)
        with_private = with_private or not self.actor.is_agent
        reader = Reader(self.author, self.settings.retention_days, with_private, all_projects)
        return Snapshot(self._index, disk, reader, library)

    def scrub_index(self) -> None:
        """Read what was erased from the files, and leave no trace of it in the index."""
        self.refresh()
        refresh.ask_for_scrub(self._index)
        self.refresh()

    def _read_disk(self, *, whole: bool = False) -> DiskState:
        if self._snapshot and self.project.root.is_dir():  # its origin may have changed
            self._identify(self.project.root)
        with self._reading:
            disk = self._disk_reader.read(self.project, self.author, self._index, whole=whole)
        if self.queued:
            from daimon_ls.memory.snapshot.without_queued import without_queued

            return without_queued(disk, self.queued)
        return disk

    def reread(self) -> Snapshot:
        """Take a new snapshot of the ledgers, and of the index as it stands."""
        with self._reading:
            return self._take_snapshot(self._read_disk())

    def follow_index(self) -> None:
        """Take a new snapshot if another process has changed the index, which they share.

        A snapshot keeps some of what it has read, and would mix that with the newer rows.
        """
        if self._snapshot and self._index.meta("generation") != self._generation:
            self.reread()

    def _take_snapshot(self, disk: DiskState) -> Snapshot:
        """Return a snapshot. It is the same object if nothing changed, so caches can rely on it."""
        days = self.settings.retention_days
        version = refresh.version(self._index, time.time() - days * DAY if days else 0.0)
        inbox = None
        with suppress(OSError):
            inbox = files.signature(self.settings.inbox_file.stat())
        is_same = (disk, self.author, version, inbox) == self._seen
        if self._snapshot is None or not is_same or self.has_outdated_documents:
            self._snapshot = self._new_snapshot(disk)
            self._seen, self._generation = (disk, self.author, version, inbox), version[0]
            if earlier := self._snapshot.people.other_local_names():
                from daimon_ls.team.scope.same_person import User, recognise

                user = User(self.author, self.address_key())
                if recognise(self.settings, user, earlier):
                    return self._take_snapshot(self._read_disk())
        return self._snapshot

    @property
    def _indexer(self) -> Indexer:
        return Indexer(self.settings, self._index, self._read_disk)

    @property
    def awaits_other_projects(self) -> bool:
        """Tell whether the other projects of a large team have yet to be indexed a first time."""
        return self._indexer.awaits_other_projects(self.snapshot().disk)

    def backlog(self, *, thorough: bool = False) -> int:
        """Estimate how many files a refresh would have to read."""
        return self._indexer.backlog(self.snapshot().disk, thorough=thorough)

    def refresh(
        self,
        progress: Progress | None = None,
        *,
        thorough: bool = False,
        others_later: bool = False,
    ) -> Snapshot:
        """Bring the index up to date. `thorough` looks at every file, for edits made in place.

        With `others_later` it may return while `awaits_other_projects` is still true.
        """
        if "library" in vars(self):  # or else its first use will read the disk
            self.library.refresh(thorough=thorough)
        with self._indexing:
            first, disk = self._snapshot, self._read_disk()
            disk = self._indexer.update(
                disk, progress, thorough=thorough, others_later=others_later
            )
            with self._reading:
                if self._snapshot is not first:  # another thread may have read newer ledgers
                    disk = self._read_disk(whole=thorough)
                return self._take_snapshot(disk)

    def keeping_indexed(self, path: Path) -> AbstractContextManager[None]:
        """Return a context for rewriting a checkpoint in a way that does not alter its notes."""
        return refresh.keeping_indexed(self._index, path)

    def problems(self) -> list[Problem]:
        """Return the files that could not be read, as of the last refresh."""
        read = self.snapshot().disk.ledgers
        own = (
            ledger for one in read.local for ledger in (one.events, one.trust, one.confirmations)
        )
        local = [problem for ledger in own for problem in ledger.problems]
        published = [problem for one in read.published for problem in one.problems]
        return [*local, *published, *self._disk_reader.problems, *refresh.problems(self._index)]
