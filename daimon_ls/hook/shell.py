"""Finds the files that a shell command shows or overwrites. Some agents read only this way."""

import os
import re
import shlex
from collections.abc import Iterator

from daimon_ls.model.touches import END, Span, Touch

_SHOWING = {"cat", "nl", "bat", "head", "tail", "sed", "get-content", "type"}
_SHELLS = {"sh", "bash", "zsh"}
_LONGEST = 4000  # characters; a longer command holds a file's text, after its name


def touches(command: str) -> list[Touch]:
    """Return the files that a command reads or writes. Some may be words that name no file."""
    found: list[Touch] = []
    folder = ""
    for first, *filters in _pipelines(command):
        program = os.path.basename(first[0]).lower()
        words = [os.path.join(folder, word) for word in first[1:] if word[:1] not in "-"]
        if program == "cd" and words:
            folder = words[0]
        elif program in _SHELLS:
            if len(first) > 2:
                found += touches(first[-1])
        elif program == "sed" and any(word.startswith(("-i", "--in-place")) for word in first):
            found += map(Touch, words[1:])
        elif ">" in first[:-1]:
            found.append(Touch(os.path.join(folder, first[first.index(">") + 1])))
        elif program in _SHOWING:
            lines = next(filter(None, map(_lines_shown, (first, *filters))), ((1, END),))
            found += [Touch(word, lines) for word in words]
    return found


def _pipelines(command: str) -> Iterator[list[list[str]]]:
    """Yield each pipeline of a command, as the words of each of its stages."""
    before_text = re.sub(r"(?s)<<-?\s*\S+([^\n]*).*", r"\1", command[:_LONGEST])
    script = re.sub(r"\s2>(?:&1|\s*[^\s;|&]+)", "", before_text)
    lexer = shlex.shlex(f"{script}\n", posix=True, punctuation_chars="();|&>\n")
    lexer.whitespace, lexer.whitespace_split = " \t\r", True
    lexer.escape = "" if os.name == "nt" else lexer.escape
    stages: list[list[str]] = [[]]
    try:
        for word in lexer:
            if word == "|":
                stages.append([])
            elif word.strip("();|&\n"):
                stages[-1].append(word)
            else:
                if all(stages):
                    yield stages
                stages = [[]]
    except ValueError:  # an open quote
        return


def _lines_shown(words: list[str]) -> tuple[Span, ...]:
    """Return the lines that `sed`, `head` or `tail` prints. A negative one counts from the end."""
    program, options = os.path.basename(words[0]), " " + " ".join(words[1:])
    if program == "sed":
        ranges = re.findall(r"[ ;](\d+)(?:,(\d+|\$))?p\b", options)
        return tuple((int(a), END if b == "$" else int(b or a)) for a, b in ranges)
    if program in ("head", "tail"):
        count = re.search(r" -(?:n ?|-lines[= ])?(\+?)(\d+)\b", options)
        number = int(count[2]) if count else 10
        if program == "head":
            return ((1, number),)
        return ((number if count and count[1] else -number, END),)
    return ()
