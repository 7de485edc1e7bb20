"""Opens a file in the user's text editor, at their terminal."""

import os
import subprocess
import sys
from pathlib import Path

from daimon_ls.model.errors import BadInput
from daimon_ls.system import git


def edit(file: Path, cwd: Path) -> None:
    """Wait until the user has edited the file. The editor's setting is a shell command."""
    editor = (
        os.environ.get("VISUAL")
        or os.environ.get("EDITOR")
        or git.query(Path.home(), "config", "--global", "core.editor")
        or ("notepad" if sys.platform == "win32" else "vi")
    )
    if sys.platform == "win32":
        code = subprocess.call(f'{editor} "{file}"', shell=True, cwd=cwd)
    else:
        code = subprocess.call(["sh", "-c", f'{editor} "$@"', editor, str(file)], cwd=cwd)
    if code != 0:
        cause = f"the editor, {editor}, ended with status {code}"
        raise BadInput(f"{cause}, so nothing was committed; set EDITOR to choose another")
