"""The files and lines that one tool call read or changed. Each host has its own names for them."""

import json
import os
import re
from collections.abc import Iterator
from typing import Any

from daimon_ls.model.touches import END, Span, Touch

# In lower case, without underscores.
_READ = {"read", "readfile", "view"}
_EDIT = {"edit", "multiedit", "replace", "strreplace", "strreplaceeditor", "applypatch"}
_EDIT |= {"replacestringinfile", "multireplacestringinfile", "inserteditintofile"}
_EDIT |= {"write", "writefile", "create", "createfile", "delete"}
_SHELL = {"bash", "shell", "powershell", "runshellcommand", "runinterminal", "execcommand"}

_PATH = ("file_path", "filePath", "path", "absolute_path", "target_file")
_PATCH = "*** Begin Patch"


def touches(tool: str, given: Any, cwd: str = "") -> list[Touch]:
    """Return the files and lines that a tool call used, with paths as the agent wrote them."""
    name = tool.lower().replace("_", "")
    if name not in _READ | _EDIT | _SHELL:
        return []
    if isinstance(given, str):
        given = json.loads(given) if given.lstrip().startswith("{") else {"patch": given}
    script = text_of(given, "patch", "input", "command", "cmd")
    if _PATCH in script:
        return list(_patched(script))
    if name in _SHELL:
        from daimon_ls.hook import shell

        folder = text_of(given, "workdir", "dir_path", "working_directory")
        found = shell.touches(script, os.path.join(cwd, folder))
        return [one._replace(path=os.path.join(folder, one.path)) for one in found]
    path = text_of(given, *_PATH)
    if name in _READ or script == "view":
        return [Touch(path, (_lines_read(given),))] if path else []
    edits: dict[str, list[tuple[str, str]]] = {}
    for edit in given.get("edits") or given.get("replacements") or [given]:
        old = text_of(edit, "old_string", "oldString", "old_str").replace("\r\n", "\n")
        new = text_of(edit, "new_string", "newString", "new_str").replace("\r\n", "\n")
        edits.setdefault(text_of(edit, *_PATH) or path, []).extend([(old, new)] if old else [])
    return [Touch(file, edits=tuple(made)) for file, made in edits.items() if file]


def text_of(record: dict[str, Any], *keys: str) -> str:
    """Return the first non-empty string among the values of those keys."""
    return next((text for text in map(record.get, keys) if text and isinstance(text, str)), "")


def _lines_read(given: dict[str, Any]) -> Span:
    def number(*values: object) -> int:
        return next((int(str(v)) for v in values if str(v).isdecimal()), 0)

    start, end = given.get("view_range") or (None, None)
    first = number(start, *map(given.get, ("start_line", "startLine", "offset"))) or 1
    count = number(given.get("limit"))
    last = number(end, given.get("end_line"), given.get("endLine"))
    return first, last or (first + count - 1 if count else END)


def _patched(patch: str) -> Iterator[Touch]:
    """Yield the files that a Codex patch changes. Its hunks have no line numbers."""
    parts = re.split(r"(?m)^\*\*\* (Update|Add|Delete) File: (.+)\n?", patch.replace("\r\n", "\n"))
    for verb, path, body in zip(parts[1::3], parts[2::3], parts[3::3], strict=True):
        body = body.partition("*** End Patch")[0]
        hunks = [hunk.splitlines() for hunk in re.split(r"(?m)^(?:@@|\*\*\* ).*\n?", body)]
        edits = tuple((_side(lines, "+"), _side(lines, "-")) for lines in hunks if any(lines))
        if verb == "Update" and "\n*** Move to: " not in f"\n{body}":
            yield Touch(path.strip(), edits=edits)
        else:
            yield Touch(path.strip())


def _side(lines: list[str], without: str) -> str:
    """Return a hunk's old or new text, by leaving out the lines with that sign."""
    return "\n".join(line[1:] for line in lines if not line.startswith(without))
