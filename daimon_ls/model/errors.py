"""Failures that a user is told about in one line, and problems that reading steps around."""

from typing import NamedTuple


class UserError(Exception):
    """The message is for the user; `exit_code` is the command line's exit status."""

    exit_code = 1


class BadInput(UserError):
    """Nothing was written."""


class Refused(UserError):
    """The input is sound, but the request is not allowed."""

    exit_code = 2


class NotPublished(UserError):
    """Recorded on this machine, but a sidecar did not get it."""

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
        return f"{where}: {self.cause}"


def describe_os_error(error: OSError) -> str:
    cause = error.strerror or str(error)
    return f"{error.filename}: {cause}" if error.filename else cause
