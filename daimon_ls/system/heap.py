"""Keeps a long-running process small under glibc, which holds on to memory that was freed."""

import sys
from contextlib import suppress

_M_ARENA_MAX = -8  # from malloc.h


def _call_glibc(name: str, *arguments: int) -> None:
    if sys.platform == "linux":
        with suppress(ImportError, OSError, AttributeError):  # musl has neither function
            import ctypes

            getattr(ctypes.CDLL(None), name)(*arguments)


def share_between_threads() -> None:
    """Make threads share one heap, or each would keep the size of its largest job."""
    _call_glibc("mallopt", _M_ARENA_MAX, 1)


def release_free_memory() -> None:
    _call_glibc("malloc_trim", 0)
