"""Log files: private, and never more than two small ones each."""

import logging
import os
from contextlib import closing, suppress
from io import TextIOWrapper
from logging.handlers import RotatingFileHandler
from pathlib import Path

from daimon_ls.system import files

MAX_BYTES = 256 * 1024


class LogFile(RotatingFileHandler):
    def __init__(self, path: Path) -> None:
        files.private_dir(path.parent)
        super().__init__(path, maxBytes=MAX_BYTES, backupCount=1)
        self.setFormatter(logging.Formatter("%(asctime)s [%(process)d] %(message)s"))

    def _open(self) -> TextIOWrapper:
        descriptor = os.open(self.baseFilename, os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o600)
        return open(descriptor, "a", encoding="utf-8", errors="backslashreplace")

    def handleError(self, record: logging.LogRecord) -> None:
        """Ignore a failure to write, so that a full disk costs only the log."""


def append(path: Path, lines: list[str]) -> None:
    with suppress(OSError), closing(LogFile(path)) as log:
        for line in lines:
            log.handle(logging.makeLogRecord({"msg": line}))
