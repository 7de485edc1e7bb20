"""Failures that a user is told about in one line, and problems that reading steps around."""

from collections.abc import Callable, Iterable
from typing import NamedTuple, TypeVar

from daimon_ls.model.printable import message_line

T = TypeVar("T")


class UserError(Exception):
    """A failure whose message is for the user. `exit_code` is the command's exit status."""

    exit_code = 1

    def __init__(self, message: str, listing: Iterable[str] = ()) -> None:
        """Make the message one line, whatever names it quotes. `listing` is indented under it."""
        super().__init__("\n  ".join(map(message_line, [message, *listing])))


class BadInput(UserError):
    """The input is wrong, and nothing was written."""


class NoSuchNote(BadInput):
    """No note has that id, or matches that query."""


class Refused(UserError):
    """The input is sound, but the request is not allowed."""

    exit_code = 2


class NotPublished(UserError):
    """The change is recorded on this machine, but a team's repository did not get it."""

    exit_code = 4


class IndexDamaged(UserError):
    """The index has been thrown away; the next refresh builds it again."""


class Problem(NamedTuple):
    """Something wrong with a file. The cause never quotes a note or a secret."""

    path: str
    cause: str
    line: int | None = None

    def __str__(self) -> str:
        where = self.path if self.line is None else f"{self.path}:{self.line}"
        return message_line(f"{where}: {self.cause}")


def is_foreseen(error: BaseException) -> bool:
    return isinstance(error, UserError | OSError | MemoryError)


def explain(error: BaseException) -> str:
    """Return one line for the user. An unforeseen error could quote a note, so it is hidden."""
    if isinstance(error, OSError):
        cause = error.strerror or str(error)
        return message_line(f"{error.filename}: {cause}" if error.filename else cause)
    if isinstance(error, MemoryError):
        return "there is not enough memory for that input"
    if isinstance(error, UserError):
        return str(error)
    return f"internal error ({type(error).__name__}); for details, set DAIMON_LS_DEBUG=1"


def once_more_if_damaged(work: Callable[[], T]) -> T:
    """Run `work`, and again if the index was damaged. It must refresh the index before it reads."""
    try:
        return work()
    except IndexDamaged:
        return work()
