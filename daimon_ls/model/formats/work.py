"""The `work` of a checkpoint: its author's files in progress. See docs/reference/placement.md.

A reader keeps only a hash of each path, and looks for it among its own files. So no record can
lead it anywhere else.
"""

import functools
import json
import re

from daimon_ls.model.formats.checkpoint import text_field
from daimon_ls.model.keys import digest
from daimon_ls.model.notes import Json, Work, WorkedFile
from daimon_ls.model.printable import one_line
from daimon_ls.model.redaction import redact

KEY = "work"
NAMES = "name_hashes"  # on an item: those of its names that the worked-on files held
VERSION = 1
MOST_FILES = 40
MOST_NAMES = 24
MOST_CHANGED = 200  # files; a larger change says nothing of where a note belongs
SITTING = 2 * 3600  # seconds

_COMMIT = re.compile(r"[0-9a-f]{40}(?:[0-9a-f]{24})?")
_BRANCH_CHARS = 200


def path_hash(path: str) -> str:
    return digest(path, 12)


def name_hash(name: str) -> str:
    return digest(name, 6)


def _hashes(value: object, digits: int, most: int) -> str:
    found = re.findall(rf"\b[0-9a-f]{{{digits}}}\b", value) if isinstance(value, str) else []
    return " ".join(found[:most])


def _file(entry: Json) -> WorkedFile:
    path = text_field(entry, "path")
    return WorkedFile(
        path_hash(path) if path else _hashes(entry.get("path_hash"), 12, 1),
        entry.get("uncommitted") is True,
    )


def work_of(document: Json) -> Work | None:
    """Return the usable part of a checkpoint's `work`, which anyone may have written."""
    record = document.get(KEY)
    if not isinstance(record, dict) or record.get("v") != VERSION:
        return None
    listed = record.get("files")
    entries = listed[:MOST_FILES] if isinstance(listed, list) else []
    files = (_file(entry) for entry in entries if isinstance(entry, dict))
    commit = _COMMIT.fullmatch(text_field(record, "head_commit") or "")
    branch = one_line(redact(text_field(document, "git_branch") or ""), _BRANCH_CHARS)
    return Work(commit[0] if commit else None, branch or None, tuple(f for f in files if f.key))


def names_of(item: Json) -> str:
    return _hashes(item.get(NAMES), 6, MOST_NAMES)


def encode(work: Work) -> str:
    return json.dumps(work)


@functools.lru_cache(maxsize=1024)
def decode(body: str) -> Work:
    commit, branch, files, names = json.loads(body)
    return Work(commit, branch, tuple(map(WorkedFile._make, files)), names)
