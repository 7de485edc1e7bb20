"""Start daimon-ls by forking a process that has already done the imports.

Importing is three quarters of a short command, and the tests run thousands. `launcher.py` stands
in for the program: it hands its streams, environment and folder to `parent.py`, which forks the
real process, and it exits as that process does. A forked process does not wait for the clock.

Other systems than Linux get a fresh interpreter. So do an environment that could change what the
imports do, a test that is marked `cold`, and every test under COLD_STARTS=1.
"""

import atexit
import functools
import itertools
import os
import re
import subprocess
import sys
import tempfile
import threading
from pathlib import Path

from daimon_ls.model.actor import AGENT_VARIABLES, CI_VARIABLES

_HERE = Path(__file__).parent
_READ_AFTER_IMPORTING = re.compile(
    r"HOME|PATH|(DAIMON|GITHUB|RUNNER|CI)_\w+|GIT_CONFIG_(NOSYSTEM|GLOBAL)|GIT_SSH\w*|"
    + "|".join([*AGENT_VARIABLES, *CI_VARIABLES])
)
_USUAL = {name: os.environ[name] for name in ("LANG", "TMPDIR", "TEMP") if name in os.environ}
# Two parents take turns, so that what one command writes is read under another seed for hashes.
_turns = itertools.cycle(["first", "second"])
_starting = threading.Lock()

enabled = sys.platform == "linux" and not os.environ.get("COLD_STARTS")


def command(words, env):
    """Return the command to run in place of `words`, which start with the path of daimon-ls."""
    words = [str(word) for word in words]
    read_at_start = {k: v for k, v in env.items() if not _READ_AFTER_IMPORTING.fullmatch(k)}
    if not enabled or read_at_start != _USUAL or len(words) < 2 or words[1] in ("demo", "--stdio"):
        return words
    with _starting:
        address = _parent(words[1] if words[1] in ("serve", "mcp") else next(_turns))
    return [sys.executable, "-I", "-S", str(_HERE / "launcher.py"), address, *words]


@functools.cache
def _parent(name):
    """Start a parent, which ends when this process does, and return the path of its socket."""
    address = os.path.join(tempfile.mkdtemp(prefix="warm-"), name)
    for_children = _parent("first") if name != "first" else address
    process = subprocess.Popen(
        [sys.executable, "-P", _HERE / "parent.py", address, for_children],
        env={**_USUAL, "HOME": os.devnull},
        cwd=os.sep,
        **dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE),
    )
    atexit.register(process.communicate)
    assert process.stdout.readline(), process.stderr.read().decode()
    return address
