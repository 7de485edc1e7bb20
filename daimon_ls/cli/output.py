"""Printing. Every line passes through here, so no note can drive a terminal or a CI runner."""

import io
import json
import os
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cached_property
from typing import TYPE_CHECKING, TextIO

from daimon_ls.model.errors import NotPublished
from daimon_ls.model.printable import for_a_log, message_line, revealed_json, visible
from daimon_ls.system.terminal import is_terminal

if TYPE_CHECKING:
    from daimon_ls.memory.write.outcome import Outcome

Span = tuple[str, str]  # text, and a style such as "bold" or "dim"; "" for none

_QUIET_SECONDS = 0.4  # shorter work shows no progress bar


def prepare_streams() -> None:
    """Make pipes carry UTF-8 in any locale, and escape what a terminal cannot show."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            encoding = None if is_terminal(stream) else "utf-8"
            stream.reconfigure(encoding=encoding, errors="backslashreplace")


def at_terminal() -> bool:
    return is_terminal(sys.stdin)


def _is_styled(stream: TextIO) -> bool:
    plain = os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb"
    return is_terminal(stream) and not plain


@contextmanager
def _progress_bar(title: str) -> Iterator[Callable[[int, int], None]]:
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(title, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total, refresh=True)


class Output:
    def __init__(self, wants_json: bool = False) -> None:
        self.wants_json = wants_json

    @cached_property
    def is_in_ci(self) -> bool:
        from daimon_ls.model.actor import ci_variable  # `--help` does without it

        return ci_variable(os.environ) is not None

    def print_text(self, text: str, stream: TextIO | None = None) -> None:
        """Print text that holds no control characters. In CI, no runner takes it for a command."""
        print(for_a_log(text) if self.is_in_ci else text, file=stream)

    def say(self, *lines: str) -> None:
        """Print plain lines for a person. With `--json` they go to standard error."""
        for line in lines:
            self.print_text(message_line(line), sys.stderr if self.wants_json else sys.stdout)

    def warn(self, *lines: str) -> None:
        sys.stdout.flush()
        for line in lines:
            self.print_text(f"warning: {message_line(line)}", sys.stderr)

    def show(self, lines: Iterable[list[Span]]) -> None:
        """Print styled lines at a terminal, and plain ones in a pipe, in CI or with NO_COLOR."""
        if self.is_in_ci or not _is_styled(sys.stdout):
            self.say(*("".join(text for text, _ in line) for line in lines))
            return
        from rich.console import Console
        from rich.text import Text

        console = Console(highlight=False, soft_wrap=True)
        for line in lines:
            console.print(Text.assemble(*((message_line(text), style) for text, style in line)))

    def print_json(self, value: object, keep: tuple[str, ...] = ()) -> None:
        """Print JSON escaped to ASCII, so that it is as harmless in a terminal as in a pipe."""
        text = json.dumps(revealed_json(value, keep), indent=2)
        print(text.replace("##", r"#\u0023") if self.is_in_ci else text)  # the same JSON

    def report(self, value: object, lines: Iterable[str]) -> None:
        """Print the value with `--json`, and otherwise the lines."""
        if self.wants_json:
            self.print_json(value)
        else:
            self.say(*lines)

    def fail(self, message: str, status: int) -> int:
        from daimon_ls.model.redaction import redact

        message = redact(message)
        if self.wants_json:
            self.print_json({"error": message, "exit_code": status})
        self.print_text(f"daimon-ls: {visible(message)}", sys.stderr)
        return status

    @contextmanager
    def progress(self, title: str) -> Iterator[Callable[[int, int], None]]:
        """Yield a callback that draws a progress bar, at a terminal and once the work is slow."""
        started = time.monotonic()
        move: Callable[[int, int], None] | None = None

        def update(done: int, total: int) -> None:
            nonlocal move
            if move is None and sys.stderr.isatty() and time.monotonic() - started > _QUIET_SECONDS:
                move = stack.enter_context(_progress_bar(title))
            if move:
                move(done, total)

        with ExitStack() as stack:
            yield update

    def tell(self, outcome: "Outcome") -> int:
        """Print the outcome of a change, and return the exit status."""
        self.report(outcome.as_json(), outcome.lines)
        self.warn(*outcome.notices, *outcome.failures)
        return NotPublished.exit_code if outcome.failures else 0
