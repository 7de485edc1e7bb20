"""Changing a machine's code, and asking `diff` about it."""

import json

FILE = "billing/retry.py"
CAP, REFUND = "Cap retries at three", "refund_order must be idempotent"


def edit(machine, old, new, file=FILE):
    path = machine.project / file
    assert old.encode() in path.read_bytes()
    path.write_bytes(path.read_bytes().replace(old.encode(), new.encode()))


def listed(machine, *args, **options):
    """Return what `diff` lists. `--json` comes first, since `--` ends the options."""
    return [n["text"] for n in json.loads(machine.run("diff", "--json", *args, **options).stdout)]


def check(machine, *args, **options):
    return machine.run("diff", "--check", *args, code=None, **options).returncode


def commit(machine):
    machine.git("add", "-A")
    machine.git("commit", "-qm", "Change")
