"""Finds the files that a shell command shows or overwrites. Some agents read only this way."""

import glob
import os
import re
import shlex
from collections.abc import Iterator
from itertools import islice, takewhile

from daimon_ls.model.touches import END, Span, Touch

_SHOWING = {"cat", "nl", "bat", "head", "tail", "sed", "get-content", "type"}
_SHELLS = {"sh", "bash", "zsh"}
_WRITING = {"rm", "tee", "unlink", "remove-item", "del"}
_WRAPPERS = {"env", "command", "time", "sudo"}
_MOST_MATCHES = 20  # of one wildcard
_LONGEST = 4000  # characters; a longer command holds a file's text, after its name


def touches(command: str, cwd: str = "") -> list[Touch]:
    """Return the files that a command reads or writes. Some may be words that name no file.

    `cwd` is the shell's folder, which some hosts report as it is after the command.
    """
    found: list[Touch] = []
    folder = ""
    for first, *filters in _pipelines(command):
        program = os.path.basename(first[0]).lower()
        if program == "cd" and (named := _operands(first)):
            folder = os.path.join(folder, named[0])
        elif program in _SHELLS:
            if len(first) > 2:
                found += touches(first[-1], cwd)
        else:
            written = [word for stage in (first, *filters) for word in _written(stage)]
            found += map(Touch, _paths(written, folder, cwd))
            if program in _SHOWING and not _written(first):
                lines = next(filter(None, map(_lines_shown, (first, *filters))), ((1, END),))
                found += [Touch(path, lines) for path in _paths(_operands(first), folder, cwd)]
    return found


def _operands(words: list[str]) -> list[str]:
    before_redirection = takewhile(lambda word: word not in (">", ">>"), words[1:])
    return [word for word in before_redirection if word[:1] not in "-"]


def _written(words: list[str]) -> list[str]:
    """Return the words that name what one stage of a pipeline overwrites or deletes."""
    program = os.path.basename(words[0]).lower()
    in_place = (re.match(r"-[0-9aElnprsw]*i|--in-place", word) for word in words)
    if words[:2] == ["git", "rm"] or (program in ("sed", "perl") and any(in_place)):
        return _operands(words)[1:]
    if program in _WRITING:
        return [] if program == "tee" and {"-a", "--append"} & set(words) else _operands(words)
    return [words[words.index(">") + 1]] if ">" in words[:-1] else []


def _paths(words: list[str], folder: str, cwd: str) -> Iterator[str]:
    """Yield the paths that the words name after a `cd` to the folder, with wildcards expanded."""
    is_there = cwd and os.path.normpath(cwd).endswith(os.sep + os.path.normpath(folder))
    for word in words:
        path = os.path.join(folder, word)
        if is_there and not _matches(path, cwd):
            path = word
        yield from _matches(path, cwd) or [path]


def _matches(path: str, cwd: str) -> list[str]:
    if os.path.exists(os.path.join(cwd, path)):
        return [path]
    return sorted(islice(glob.iglob(path, root_dir=cwd or None), _MOST_MATCHES))


def _is_before_program(word: str) -> bool:
    return word in _WRAPPERS or bool(re.match(r"\w+=", word))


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
                if stages[-1] or not _is_before_program(word):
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
