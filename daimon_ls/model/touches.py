"""What a coding agent did to one file."""

from typing import NamedTuple

END = 2**31  # past the last line of any file

Span = tuple[int, int]


class Touch(NamedTuple):
    """A read or an edit of a file. With no lines or edits, it was written or deleted whole."""

    path: str
    lines: tuple[Span, ...] = ()  # that were read; a negative start counts from the end
    edits: tuple[tuple[str, str], ...] = ()  # each old text, and what replaced it

    def before(self, text: str) -> str | None:
        """Return the file's text with the edits undone, or None if they cannot be located."""
        for old, new in reversed(self.edits):
            is_made = old not in text or old in new
            if is_made and new and text.count(new) == 1:
                text = text.replace(new, old)
            elif old not in text:
                return None
        return text

    def spans(self, text: str) -> list[Span]:
        """Return the lines that were read or replaced, given the text as it was before."""
        count = text.removesuffix("\n").count("\n") + 1
        found = [(first + count + 1 if first < 0 else first, last) for first, last in self.lines]
        for old, new in self.edits:
            first, last = _changed_lines(old, new)
            line = 1
            for piece in text.split(old)[:-1] if old else ():
                line += piece.count("\n")
                found.append((line + first, line + last))
                line += old.count("\n")
        return found


def _changed_lines(old: str, new: str) -> Span:
    """Return the changed lines of the old text, from 0. An insertion gives the lines beside it."""
    was, now = old.removesuffix("\n").split("\n"), new.removesuffix("\n").split("\n")
    most, head, tail = min(len(was), len(now)), 0, 0
    while head < most and was[head] == now[head]:
        head += 1
    while tail < most - head and was[-1 - tail] == now[-1 - tail]:
        tail += 1
    if head + tail < len(was):
        return head, len(was) - 1 - tail
    return max(head - 1, 0), min(head, len(was) - 1)
