"""Fetching for somebody who only uses the command line, with no editor or agent to do it."""

import sys
import time

from daimon_ls.cli.output import Output
from daimon_ls.memory.memory import Memory
from daimon_ls.model.times import age

_SYNC_AFTER_SECONDS = 300
_SAY_AFTER_SECONDS = 3600


def catch_up(memory: Memory, output: Output) -> None:
    """Start a background sync if the last one is old. Call it after printing the answer."""
    synced = memory.last_sync()
    if synced is None or (waited := time.time() - synced) < _SYNC_AFTER_SECONDS:
        return
    started = memory.start_sync()
    if synced and waited > _SAY_AFTER_SECONDS and sys.stdout.isatty() and not output.wants_json:
        then = "a sync has started" if started else "daimon-ls team sync fetches more"
        output.show([[], [(f"Last synced {age(synced)}; {then}.", "dim")]])
