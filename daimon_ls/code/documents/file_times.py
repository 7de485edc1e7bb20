"""The cheap signs by which a change to a file or a folder is noticed."""

import os


def changed_at(path: str) -> int:
    """Return when a file or a folder's list of names last changed, in nanoseconds, or else 0."""
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return 0
    return max(status.st_ctime_ns, status.st_mtime_ns) if os.name == "nt" else status.st_ctime_ns


def size_of(path: str) -> int:
    """Return a file's size, or 0 if there is none."""
    try:
        return os.stat(path).st_size
    except (OSError, ValueError):
        return 0
