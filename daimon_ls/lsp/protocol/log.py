"""The server's log: small, private, and free of notes and queries."""

import logging
import os
import traceback
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from daimon_ls.system.logs import LogFile

_logger = logging.getLogger("daimon_ls.lsp")
info = _logger.info


def failure(doing: str, error: BaseException) -> None:
    """Log the type and the stack. An exception's message may quote a note, so it is left out."""
    frames = traceback.extract_tb(error.__traceback__)
    stack = "".join(f"\n  {frame.filename}:{frame.lineno} in {frame.name}" for frame in frames)
    cause = f" ({os.strerror(error.errno)})" if isinstance(error, OSError) and error.errno else ""
    _logger.error("%s failed: %s%s%s", doing, type(error).__name__, cause, stack)


def silence_libraries() -> None:
    """Discard what libraries log. pygls logs whole messages, and Python would print them."""
    logging.getLogger().addHandler(logging.NullHandler())
    logging.raiseExceptions = False
    _logger.setLevel(logging.INFO)


def also_to(send: Callable[[str, bool], object]) -> None:
    """Pass each log line to `send` too, with whether it reports a failure."""

    class Forward(logging.Handler):
        def emit(self, record: logging.LogRecord) -> None:
            send(record.getMessage(), record.levelno >= logging.ERROR)

    _logger.addHandler(Forward())


def to_file(path: Path) -> None:
    with suppress(OSError):  # a read-only home costs only the log
        _logger.addHandler(LogFile(path))
