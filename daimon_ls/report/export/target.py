"""Writes an export to a file, and never over a file that is not an export."""

import os
import re
import stat
from pathlib import Path

from daimon_ls.model.errors import BadInput, Refused
from daimon_ls.report.export.contents import GENERATOR
from daimon_ls.system import files

_MARKER = re.compile(
    rf'(?:<!doctype html>\s*)?<!-- {GENERATOR} -->|\{{\s*"generator": ?"{GENERATOR}"'
)
_MARKER_BYTES = 200


def check(path: Path) -> bool:
    """Tell whether an earlier export is at the path. Raise an error if none may be written."""
    if not path.parent.is_dir():
        raise BadInput(f"there is no folder {path.parent}; create it first")
    if not os.path.lexists(path):
        return False
    if path.is_symlink():
        what = "is a symbolic link"
    elif not path.is_file():
        what = "is a folder" if path.is_dir() else "is not an ordinary file"
    elif not _MARKER.match(files.as_text(files.read_bounded(path, _MARKER_BYTES))):
        what = "was not written by daimon-ls export"
    else:
        return True
    raise Refused(f"{path} {what}, and is left as it is; give --output another file")


def write(path: Path, text: str) -> None:
    """Write the file whole or not at all. An earlier export's permissions are kept."""
    earlier = path.stat() if check(path) else None
    files.write_atomic(path, text.encode(), new=earlier is None)
    if earlier:
        path.chmod(stat.S_IMODE(earlier.st_mode))
