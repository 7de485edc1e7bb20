"""The protocol's two streams, kept away from stray prints and from child processes."""

import asyncio
import os
import sys
import threading
from contextlib import suppress
from typing import BinaryIO


def claim() -> tuple[int, BinaryIO]:
    """Move the streams to descriptors that no child inherits, and leave decoys at 0 and 1."""
    incoming, outgoing = os.dup(0), os.dup(1)
    null = os.open(os.devnull, os.O_RDWR)
    os.dup2(null, 0)
    os.dup2(2 if sys.stderr else null, 1)
    os.close(null)
    if sys.platform == "win32":
        import msvcrt

        for descriptor in (incoming, outgoing):
            msvcrt.setmode(descriptor, os.O_BINARY)
    return incoming, os.fdopen(outgoing, "wb")


def reader(descriptor: int) -> asyncio.StreamReader:
    """Read on a thread of its own: pygls shares a pool with handlers, which can starve input."""
    loop, stream = asyncio.get_running_loop(), asyncio.StreamReader()

    def pump() -> None:
        with suppress(RuntimeError):  # the loop has closed
            with suppress(OSError):
                while chunk := os.read(descriptor, 1 << 18):
                    loop.call_soon_threadsafe(stream.feed_data, chunk)
            loop.call_soon_threadsafe(stream.feed_eof)

    threading.Thread(target=pump, name="input", daemon=True).start()
    return stream
