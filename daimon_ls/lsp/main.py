"""Starting and stopping the language server."""

import asyncio
import os
import signal
import sys
import threading
from contextlib import suppress

from pygls.io_ import run_async

from daimon_ls.lsp.protocol import log, tasks, transport
from daimon_ls.lsp.server import Server
from daimon_ls.system import heap
from daimon_ls.system.spawn import claim_streams

_EDITOR_CHECK_SECONDS = 2


def serve() -> int:
    """Speak LSP on standard input and output, and end the process when the editor leaves."""
    incoming, outgoing = claim_streams()
    log.silence_libraries()
    heap.share_between_threads()
    sys.setswitchinterval(0.0005)  # a hover crosses threads, and must not queue behind indexing
    loop = asyncio.new_event_loop()
    loop.set_exception_handler(_log_stray_failure)
    server = Server(outgoing)
    with suppress(KeyboardInterrupt):
        loop.run_until_complete(_run(server, incoming))
    server.pools.writing.finish()
    # Returning would wait for threads that may be deep in indexing, which resumes after a kill.
    os._exit(0 if server.was_shut_down else 1)


def _log_stray_failure(_: asyncio.AbstractEventLoop, context: dict[str, object]) -> None:
    if isinstance(error := context.get("exception"), BaseException):
        log.failure("a callback", error)


async def _run(server: Server, incoming: int) -> None:
    async def read() -> None:
        with suppress(asyncio.IncompleteReadError):
            await run_async(threading.Event(), transport.reader(incoming), server.protocol)

    endings = [read(), server.leaving.wait()]
    if sys.platform != "win32":
        asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, server.leaving.set)
        endings.append(_editor_gone(server))
    running = [tasks.spawn("serving", ending) for ending in endings]
    await asyncio.wait(running, return_when=asyncio.FIRST_COMPLETED)
    await server.close()


async def _editor_gone(server: Server) -> None:
    """Return when the editor's process ends, since its other children can keep our input open.

    A process that was never seen may be outside our container, so only a disappearance counts.
    """
    await server.initialized.wait()
    if not (server.process_id and _exists(server.process_id)):
        await server.leaving.wait()
        return
    while _exists(server.process_id):
        await asyncio.sleep(_EDITOR_CHECK_SECONDS)


def _exists(process: int) -> bool:
    try:
        os.kill(process, 0)
    except PermissionError:
        return True
    except (OSError, OverflowError):
        return False
    return True
