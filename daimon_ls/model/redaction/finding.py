"""What every rule reports, and the helpers that keep rules cheap on ordinary prose."""

import functools
import itertools
import re
from collections.abc import Callable, Iterable
from typing import NamedTuple

MARKER_START = "[redacted:"


class Secret(NamedTuple):
    start: int
    end: int
    kind: str


# A finder takes a text, and the same text in lower case with the same offsets.
Finder = Callable[[str, str], list[Secret]]


@functools.cache
def compiled(pattern: str) -> re.Pattern[str]:
    """Compile a pattern on first use, since every command imports these rules and few need them."""
    return re.compile(pattern)


def holds_any(text: str, parts: tuple[str, ...]) -> bool:
    for part in parts:  # noqa: SIM110  (twice as fast as any(), on the path of every note)
        if part in text:
            return True
    return False


def one_of(literals: Iterable[str]) -> str:
    """Return a pattern for any of the literals, grouped by first letter so that it runs faster."""
    groups = itertools.groupby(sorted(literals), key=lambda literal: re.escape(literal[0]))
    branches = (f"{first}(?:{'|'.join(re.escape(s[1:]) for s in same)})" for first, same in groups)
    return f"(?:{'|'.join(branches)})"


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())
