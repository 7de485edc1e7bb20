"""Decides which words a mistyped one could have been."""

from itertools import pairwise

_SHORTEST = 4  # letters; nearly any change to a shorter word makes another
_LONG, _TWO_ERRORS_FROM = 8, 9
_LONGEST = 40


def most_errors(typed: str) -> int:
    """Return how many typing errors to allow. A short word, a number or an id gets none."""
    if not _SHORTEST <= len(typed) <= _LONGEST or any(map(str.isdigit, typed)):
        return 0
    return 2 if len(typed) >= _TWO_ERRORS_FROM else 1


def pieces(typed: str) -> list[str]:
    """Split a word so that every near match contains one piece intact, even after a swap."""
    count = most_errors(typed) + 1
    cuts = [(len(typed) + 1) * n // count for n in range(count + 1)]
    return [typed[start : end - 1] for start, end in pairwise(cuts)]


def is_evident(typed: str, meant: str) -> bool:
    """Tell whether a typo is obvious: swapped or doubled letters, or one error in a long word."""
    return (set(typed) == set(meant) or len(typed) >= _LONG) and _within(typed, meant, 1)


def errors(typed: str, meant: str) -> int | None:
    """Count the letters that are wrong, missing, extra or swapped. Return None if too many are."""
    if len(typed) == _SHORTEST and len(meant) <= _SHORTEST and not is_evident(typed, meant):
        return None
    if _within(typed, meant, 1):
        return 1
    is_near = most_errors(typed) == 2 and typed[0] == meant[0] and _within(typed, meant, 2)
    return 2 if is_near else None


def _within(a: str, b: str, edits: int) -> bool:
    """Tell whether that many edits or fewer turn one word into the other."""
    if not edits or abs(len(a) - len(b)) > edits:
        return a == b
    same = next((n for n, (x, y) in enumerate(zip(a, b, strict=False)) if x != y), None)
    if same is None:
        return True
    a, b = a[same:], b[same:]
    rests = [(a[1:], b[1:]), (a[1:], b), (a, b[1:])]
    if a[:2] == b[1::-1]:
        rests.append((a[2:], b[2:]))
    return any(_within(*rest, edits - 1) for rest in rests)
