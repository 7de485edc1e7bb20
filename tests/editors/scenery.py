"""The team that the editor tests look at."""

import contextlib
import os
from pathlib import Path

from tests.support.world import BIN

MANUAL = Path(__file__).parents[2] / "docs" / "guides" / "editors.md"
RETRY = "billing/retry.py"
CHARGE_LINE, REFUND_LINE = 4, 11

CAP = "charge_card stops after three attempts because the gateway bans us"
QUESTION = "Should refund_order be idempotent?"
CAP_LENS = "Decision: charge_card stops"
UNPLACED = "We release on Tuesdays only"
SYNCED = "Shared your notes|Up to date|came in"  # a pattern
HOSTILE = (
    "Hostile $(bug) List<int> **bold** ![x](https://img.invalid/x.png) "
    "[run](command:workbench.action.closeWindow) %{execute('let g:ran=1')} \x1b[31m"
)


def team_of_two(world):
    """Ada writes with the real `daimon` tool after Bob joins, so his editor has to fetch it."""
    ada = world.member("Ada Lovelace", tool="daimon")
    bob = world.member("Bob Stone")
    ada.daimon_write(decisions=[CAP, UNPLACED, HOSTILE], questions=[QUESTION])
    ada.daimon("team", "sync")
    return ada, bob


def editor_env(machine):
    """An editor's environment: our programs on PATH, and background syncs on."""
    path = os.pathsep.join([str(BIN), machine.env["PATH"]])
    return {**machine.env, "PATH": path, "LANG": "C.UTF-8", "DAIMON_LS_AUTOSYNC": "1"}


@contextlib.contextmanager
def offline(machine):
    """The team's remote is a folder, so the program that serves it fails as ssh would."""
    failing = "echo 'ssh: connect to host team port 22: Network is unreachable' >&2; exit 255; :"
    settings = ("remote.origin.uploadpack", "remote.origin.receivepack")
    for setting in settings:
        machine.git("config", setting, failing, cwd=machine.clone)
    try:
        yield
    finally:
        for setting in settings:
            machine.git("config", "--unset", setting, cwd=machine.clone)
