"""Background tasks, thread pools, and jobs that run once for many requests."""

import asyncio
from collections.abc import Awaitable, Callable, Coroutine
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from typing import Any, ParamSpec, TypeVar

from daimon_ls.lsp.protocol import log
from daimon_ls.model.errors import UserError

P = ParamSpec("P")
T = TypeVar("T")

_tasks: set[asyncio.Task[Any]] = set()  # the loop itself holds tasks only weakly


def spawn(doing: str, work: Coroutine[Any, Any, T]) -> asyncio.Task[T]:
    """Start a task that nobody need wait for. Its failure is logged."""

    def finished(task: asyncio.Task[T]) -> None:
        _tasks.discard(task)
        if not task.cancelled() and (error := task.exception()):
            log.failure(doing, error)

    task = asyncio.create_task(work)
    _tasks.add(task)
    task.add_done_callback(finished)
    return task


async def wait_at_most(seconds: float | None, event: asyncio.Event) -> bool:
    with suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            await event.wait()
    return event.is_set()


class ThreadPool:
    """Threads for one kind of blocking work, so that a slow kind never holds up a quick one."""

    def __init__(self, name: str, threads: int) -> None:
        self._pool = ThreadPoolExecutor(threads, name)

    def __call__(self, work: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> Awaitable[T]:
        loop = asyncio.get_running_loop()
        return loop.run_in_executor(self._pool, partial(work, *args, **kwargs))

    def finish(self) -> None:
        self._pool.shutdown()


class ThreadPools:
    def __init__(self) -> None:
        self.hovering, self.reading = ThreadPool("hover", 1), ThreadPool("read", 3)
        self.drawing = ThreadPool("draw", 2)  # never waits for git, as `reading` may
        self.writing, self.background = ThreadPool("write", 1), ThreadPool("background", 8)
        self.waiting = ThreadPool("wait", 8)  # for child processes


class Job:
    """Work that never overlaps itself. Requests during a run collapse into one more run."""

    def __init__(self, doing: str, work: Callable[[], Awaitable[None]]) -> None:
        self._doing, self._work = doing, work
        self._next: asyncio.Event | None = None
        self._current: asyncio.Event | None = None
        self._runner: asyncio.Task[None] | None = None
        self._timer: asyncio.TimerHandle | None = None
        self._stopped = False

    def now(self) -> asyncio.Event:
        """Ask for a run. The event is set when one that began after this call has ended."""
        self.unschedule()
        self._next = self._next or asyncio.Event()
        if self._stopped:
            self._next.set()
        elif not self._runner:
            self._runner = spawn(self._doing, self._run())
        return self._next

    async def done(self) -> None:
        """Wait for the runs that have been asked for, without asking for another."""
        if ended := self._next or self._current:
            await ended.wait()

    def within(self, seconds: float) -> None:
        """Ask for a run within that many seconds. Later requests cannot put it off."""
        loop = asyncio.get_running_loop()
        if not self._timer or loop.time() + seconds < self._timer.when():
            self.unschedule()
            self._timer = loop.call_later(seconds, self.now)

    def unschedule(self) -> None:
        if self._timer:
            self._timer.cancel()
            self._timer = None

    def stop(self) -> None:
        self._stopped = True
        self.unschedule()

    async def _run(self) -> None:
        while ended := self._next:
            self._current, self._next = ended, None
            try:
                if not self._stopped:
                    await self._work()
            except UserError as error:  # such as a folder that has been deleted
                log.info("%s: %s", self._doing, error)
            except Exception as error:
                log.failure(self._doing, error)
            finally:
                ended.set()
        self._runner = None
