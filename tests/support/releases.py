"""Released versions, installed from this repository's history. They need the package index."""

import os
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

from tests.support.world import BIN

RELEASES = (  # commits, oldest first
    "9bb7084b30b15f3bab43a35733777a33e78ba3a2",
    "ed4558a05a8be6fad707f2d00a27043551bc9a2a",
)
CURRENT = BIN / "daimon-ls"
# Wording for people, which may change; and the merge rules that the next sync adds.
PROSE = {"detail", "freshness", "union_rules_missing", "writes_to"}

ROOT = Path(__file__).parents[2]
GIT_URL = f"git+{ROOT.as_uri()}"
# Taken before the scratch HOME is set: installers need the user's index settings and caches.
INSTALLER_ENV = dict(os.environ)


def install(*command, **env):
    done = subprocess.run(command, env={**INSTALLER_ENV, **env}, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def install_release(commit, venv):
    """Install a release and return its program. This fails in a shallow clone."""
    install(sys.executable, "-m", "venv", venv)
    install(venv / "bin" / "pip", "install", f"{GIT_URL}@{commit}")
    return venv / "bin" / "daimon-ls"


def running(program, machine):
    """Return the same machine with another version of daimon-ls."""
    return replace(machine, program=program)


def cut_to(released, current):
    """Return `current` without the keys that were added since the release."""
    if isinstance(released, dict) and isinstance(current, dict):
        kept = {key: cut_to(released[key], current[key]) for key in released if key in current}
        return {**kept, **{key: released[key] for key in PROSE if key in kept}}
    if isinstance(released, list) and isinstance(current, list) and len(released) == len(current):
        return [cut_to(*pair) for pair in zip(released, current, strict=True)]
    return current
