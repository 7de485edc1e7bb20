"""Single keys from a terminal. Libraries for this throw away what was typed ahead."""

import os
import select
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from daimon_ls.system.files import as_text

_END_OF_INPUT = "\x04"

if sys.platform == "win32":
    import msvcrt

    def read_key() -> str:
        """Return the next key, or an empty string at the end of input."""
        return msvcrt.getwch().replace("\x03", "").replace("\x1a", "")

    def read_line() -> str:
        return sys.stdin.readline().strip()

else:
    import termios

    @contextmanager
    def _key_by_key() -> Iterator[None]:
        before = termios.tcgetattr(0)
        during = termios.tcgetattr(0)
        during[3] &= ~(termios.ICANON | termios.ECHO)
        during[6][termios.VMIN], during[6][termios.VTIME] = 1, 0
        termios.tcsetattr(0, termios.TCSANOW, during)
        try:
            yield
        finally:
            termios.tcsetattr(0, termios.TCSANOW, before)

    def read_key() -> str:
        """Return the next key, or an empty string at the end of input."""
        with _key_by_key():
            key = os.read(0, 1)
            if key == b"\x1b" and select.select([0], [], [], 0.01)[0]:
                os.read(0, 2)  # an arrow key ends in a letter, which is not a choice
        return as_text(key).replace(_END_OF_INPUT, "")

    def read_line() -> str:
        """Read a line byte by byte, so that keys typed after it are left for `read_key`."""
        line = b""
        while (byte := os.read(0, 1)) not in (b"", b"\n"):
            line += byte
        return as_text(line).strip()
