"""Control the time that the product sees, and the time that it spends waiting."""

import pkgutil

DAY = 86_400
_WAITS = (
    "daimon_ls.memory.write.transaction._wait_for_the_clock",
    "daimon_ls.team.sync.run._back_off",
)
_SHIFT = """\
import os, time
_by, _time, _ns = int(os.environ["CLOCK_OFF_BY"]), time.time, time.time_ns
time.time = lambda: _time() + _by
time.time_ns = lambda: _ns() + _by * 10**9
"""


def off_by(machine, seconds):
    """Return variables under which that machine's Python programs see another time."""
    folder = machine.home / "clock"
    folder.mkdir(exist_ok=True)
    (folder / "sitecustomize.py").write_text(_SHIFT)
    return {"PYTHONPATH": str(folder), "CLOCK_OFF_BY": str(seconds)}


def never_wait(replace):
    """Skip the waits after a write and between attempts to push. `replace` works like `setattr`.

    A write in the same second as a committed one is then dated ahead of the clock.
    """
    for wait in _WAITS:
        pkgutil.resolve_name(wait)  # this fails if the function has been renamed
        module, _, name = wait.rpartition(".")
        replace(pkgutil.resolve_name(module), name, lambda *_: None)
