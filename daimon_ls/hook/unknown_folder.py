"""Finds the file that a shell command meant, since Codex does not say in which folder it ran."""

import os
import re
from pathlib import Path

from daimon_ls.model.touches import Touch
from daimon_ls.system import files, git

_COMPARED_LINES = 200
_COMPARED_BYTES = 1024 * 1024


def settled(touches: list[Touch], folder: str, output: str) -> list[Touch]:
    """Return the touches, without those whose path could mean more than one file."""
    relative = [t.path for t in touches if not os.path.isabs(os.path.expanduser(t.path))]
    patterns = [f"*/{os.path.normpath(path)}" for path in relative if ".." not in path]
    if not patterns:
        return touches
    listed = (git.query(Path(folder), "ls-files", "-z", "--", *patterns) or "").split("\0")
    found = []
    for touch in touches:
        ending = "/" + Path(touch.path).as_posix()
        if not (others := [path for path in listed if path.endswith(ending)]):
            found.append(touch)
        elif touch.lines and (path := _that_printed([touch.path, *others], folder, output)):
            found.append(touch._replace(path=path))
    return found


def _that_printed(paths: list[str], folder: str, output: str) -> str | None:
    """Return the one file that holds more of the output's lines than any other does."""
    shown = output.splitlines()[:_COMPARED_LINES]
    lines = {re.sub(r"^\s*\d+\t", "", line).strip() for line in shown} - {""}
    scores = {}
    for path in paths:
        if (file := Path(folder, path)).is_file():
            text = files.source_text(files.read_bounded(file, _COMPARED_BYTES, follow=True))
            scores[path] = len(lines.intersection(map(str.strip, text.splitlines())))
    best = [path for path, score in scores.items() if score == max(scores.values())]
    return best[0] if len(best) == 1 else None
