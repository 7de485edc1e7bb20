"""One checkout in the editor: its memory, kept current in the background."""

import asyncio
import gc
import os
import threading
from collections.abc import Awaitable, Callable
from functools import partial
from pathlib import Path
from typing import Concatenate, ParamSpec, TypeVar

from daimon_ls.lsp.protocol import tasks
from daimon_ls.lsp.protocol.client import Editor, ProgressBar
from daimon_ls.lsp.protocol.tasks import Job, ThreadPool, ThreadPools, wait_at_most
from daimon_ls.lsp.session.pages import Pages
from daimon_ls.memory.memory import Memory
from daimon_ls.memory.read import brief, documents, file_notes, keep_current, overview
from daimon_ls.model.actor import EDITOR
from daimon_ls.model.briefs import DocumentCounts
from daimon_ls.model.errors import IndexDamaged
from daimon_ls.settings import Settings
from daimon_ls.system import heap

P = ParamSpec("P")
T = TypeVar("T")
Work = Callable[Concatenate[Memory, P], T]

_FIRST_ANSWER_SECONDS = 5  # how long a first answer waits for a small project to be indexed
_AFTER_WRITE_SECONDS = 10
_TYPING_PAUSE_SECONDS = 1.5
_ANSWER_FIRST_SECONDS = 0.2  # so that the answer that raised a question is not slowed by it


def checkout_of(folder: Path) -> Path | None:
    """Return the top of the repository that holds the folder, without running git."""
    for top in (folder, *folder.parents):
        if os.path.isfile(top / ".git") or os.path.isfile(top / ".git" / "HEAD"):
            return top
    return None


class Checkout:
    """An open project. It lives on the main loop, and uses its memory only in thread pools."""

    def __init__(
        self,
        root: Path,
        spelled: Path,
        settings: Callable[[], Settings],
        editor: Editor,
        pools: ThreadPools,
        on_change: Callable[[], object],
    ) -> None:
        self.root, self.pools = root, pools
        # Locations use the editor's spelling of a linked folder, or it would open a second tab.
        tops = (spelled, *spelled.parents)
        self.spelled_root = next((top for top in tops if Path(os.path.realpath(top)) == root), root)
        self.pages = Pages(root, self.spelled_root, settings)
        self.ready = asyncio.Event()  # answers are complete, or will take long to become so
        self.refresh = Job("reading notes", self._keep_current)
        self.edited_in_place = False
        self.notices: list[str] = []  # why notes may be missing
        self.suggestions = 0
        self.documents: DocumentCounts | None = None
        self.for_you = 0  # events on the user's notes that they have not seen
        self._announced: object = None  # the snapshot that the editor was last told of
        self._settings, self._editor, self._on_change = settings, editor, on_change
        self._lock = threading.Lock()
        self._memory: Memory | None = None
        self._losses = keep_current.cache_losses()  # as of the last refresh
        self._buffers: dict[str, str] = {}
        self._buffers_in_memory: dict[str, str] = {}  # the buffers as the memory has them
        self._after_typing = Job("following edits", self._follow_edits)
        self._asking_git = Job("reading history", self._follow_edits)
        self._announcing = Job("showing changes", self._announce)
        self._counting = Job("counting documents", self._count_documents)
        self._loop = asyncio.get_running_loop()
        self._loop.call_later(_FIRST_ANSWER_SECONDS, self.ready.set)

    def close(self) -> None:
        jobs = self.refresh, self._after_typing, self._asking_git, self._announcing, self._counting
        for job in jobs:
            job.stop()

    def relative(self, path: Path) -> str:
        return path.relative_to(self.root).as_posix()

    def uri(self, path: str) -> str:
        return (self.spelled_root / path).as_uri()

    def set_buffer(self, path: Path, text: str | None) -> None:
        """Record a file's text, or None once closed. Copy the dictionary: threads read it."""
        name = self.relative(path)
        others = {other: held for other, held in self._buffers.items() if other != name}
        self._buffers = others if text is None else {**others, name: text}
        self._after_typing.unschedule()
        self._after_typing.within(_TYPING_PAUSE_SECONDS)

    def page_opened(self, path: Path) -> None:
        async def keep_current() -> None:
            await self.pools.background(self.pages.opened, path.name)
            await self.ready.wait()
            self._announcing.now()

        tasks.spawn("opening a page", keep_current())

    def run(
        self, pool: ThreadPool, work: Work[P, T], *args: P.args, **kwargs: P.kwargs
    ) -> Awaitable[T]:
        return pool(lambda: work(self._current_memory(), *args, **kwargs))

    def read(self, work: Work[P, T], *args: P.args, **kwargs: P.kwargs) -> Awaitable[T]:
        return self.read_on(self.pools.reading, work, *args, **kwargs)

    def read_at_once(self, work: Work[P, T], *args: P.args, **kwargs: P.kwargs) -> Awaitable[T]:
        """Read without waiting for git. The editor is told to ask again once git has answered."""
        return self.read_on(self.pools.drawing, file_notes.at_once, work, *args, **kwargs)

    async def read_on(
        self, pool: ThreadPool, work: Work[P, T], *args: P.args, **kwargs: P.kwargs
    ) -> T:
        """Read in that pool once the index is ready, and rebuild it first if it was damaged."""

        def read(memory: Memory) -> T:
            memory.follow_index()  # the watcher reports another window's write a little later
            return work(memory, *args, **kwargs)

        await self.ready.wait()
        if keep_current.cache_losses() != self._losses:
            await self.refreshed()
        try:
            return await self.run(pool, read)
        except IndexDamaged:
            await self.refreshed()
            return await self.run(pool, read)

    async def refreshed(self) -> None:
        """Wait until answers and open pages show what is now on disk, unless that takes long."""
        if not await wait_at_most(_AFTER_WRITE_SECONDS, self.refresh.now()):
            self._announcing.now()
        await self._announcing.done()

    def _current_memory(self) -> Memory:
        keep_current.cache_losses()  # no thread may touch a file that was emptied
        with self._lock:
            memory, settings, buffers = self._memory, self._settings(), self._buffers
            if memory is None or memory.settings is not settings:
                memory = self._memory = Memory(settings, self.root, EDITOR)
                self._buffers_in_memory = {}
                gc.collect()  # or the last memory's connections stay open for a long time
                ask_git_soon = partial(self._soon, self._asking_git.within, _ANSWER_FIRST_SECONDS)
                file_notes.when_git_is_needed(memory, ask_git_soon)
            for path in {*buffers, *self._buffers_in_memory}:
                if buffers.get(path) is not self._buffers_in_memory.get(path):
                    file_notes.open_buffer(memory, path, buffers.get(path))
            if buffers is not self._buffers_in_memory:
                file_notes.follow_documents(memory)
            self._buffers_in_memory = buffers
            return memory

    async def _keep_current(self) -> None:
        thorough, self.edited_in_place = self.edited_in_place, False
        self._losses = keep_current.cache_losses()
        with ProgressBar(self._editor, "Indexing team memory") as progress:

            def report(done: int, total: int) -> None:
                progress.report(done, total)
                self.ready.set()

            try:
                await self.run(
                    self.pools.background,
                    keep_current.keep_current,
                    lambda done, total: self._soon(report, done, total),
                    lambda: self._soon(self._announcing.now),
                )
                if thorough:
                    await self.run(self.pools.background, Memory.refresh, thorough=True)
                # A write, or a new memory, can change the snapshot unseen by `keep_current`.
                if await self.run(self.pools.background, Memory.snapshot) is not self._announced:
                    self._announcing.now()
                # Only now, or a page that is not kept current would keep half an index's notes.
                if await self.run(self.pools.background, self.pages.refill):
                    self._announcing.now()
            finally:
                self.ready.set()

    def _soon(self, callback: Callable[..., object], *args: object) -> None:
        self._loop.call_soon_threadsafe(callback, *args)

    async def _follow_edits(self) -> None:
        has_moved = await self.run(self.pools.background, file_notes.catch_up)
        snapshot = await self.run(self.pools.background, Memory.snapshot)  # new with a document
        if has_moved or snapshot is not self._announced:
            self._announcing.now()
        await self.pools.background(heap.release_free_memory)  # such as old syntax trees

    async def _announce(self) -> None:
        """Rewrite the pages, and then notify the client, so that it reads them again."""
        try:
            snapshot = await self.run(self.pools.background, Memory.snapshot)
            self._announced, self.notices = snapshot, snapshot.notices
            await self.run(self.pools.background, self.pages.rewrite)
            self.for_you = await self.run(self.pools.background, overview.unseen_for_you)
            self.suggestions = len(await self.run(self.pools.background, brief.suggestions))
        finally:
            self._editor.redraw()
            self._editor.notify("daimon/changed", {})
            self._on_change()
            self._counting.now()

    async def _count_documents(self) -> None:
        """Count apart from `_announce`, since placing a thousand records must not delay lenses."""
        before, self.documents = (
            self.documents,
            await self.run(self.pools.waiting, documents.counts),
        )
        if self.documents != before:
            self._editor.notify("daimon/changed", {})
            self._on_change()
