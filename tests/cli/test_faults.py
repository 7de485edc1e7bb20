"""A full disk, a read-only home, a kill and input past a limit lose no acknowledged note."""

import itertools
import json
import os
import sys

import pytest

from tests.support.world import BIN, checkpoint, files_holding

# Dies, as by SIGKILL, just before the Nth time that a file would be put in place.
DYING = """
import os, sys
from daimon_ls.cli.main import main
left, replace = int(sys.argv.pop(1)), os.replace
def dying(*args):
    global left
    left -= 1
    return replace(*args) if left else os._exit(137)
os.replace = dying
sys.exit(main())
"""


def assert_whole(machine):
    for path in machine.clone.glob("projects/**/authors/*/*"):
        text = path.read_text()
        assert path.suffix in (".json", ".jsonl")
        assert all(map(json.loads, text.splitlines() if path.suffix == ".jsonl" else [text]))
    assert all(json.loads(path.read_text()) for path in machine.store.rglob("*.json"))


def killed_at(step, machine, *args):
    return machine.call(sys.executable, "-c", DYING, step, *args, code=None).returncode == 137


def test_a_kill_at_each_step_of_a_write(ada):
    ada.run("remember", "Acknowledged")
    for step in itertools.count(1):
        if not killed_at(step, ada, "remember", f"Attempt {step}"):
            break
        assert_whole(ada)
    assert step > 5
    assert ada.recall("acknowledged") == ["Acknowledged"]
    assert "Acknowledged" in (ada.store / "latest.json").read_text()
    assert f"Attempt {step}" in ada.daimon("brief").stdout  # it shows only the newest ten


def test_a_kill_at_each_step_of_a_forget(ada):
    for step in itertools.count(1):
        ada.run("remember", f"Zanzibar{step}x is secret")
        if not killed_at(step, ada, "forget", f"zanzibar{step}x"):
            break
        assert_whole(ada)
        ada.run("forget", f"zanzibar{step}x")
        assert files_holding("zanzibar", ada.home) == []
    assert step > 5


def limited(machine, limit, *args, **options):
    script = f'ulimit {limit}; exec "$0" "$@"'
    return machine.call("bash", "-c", script, BIN / "daimon-ls", *args, **options)


def test_a_full_disk(ada):
    ada.run("remember", "Acknowledged")
    [line] = limited(ada, "-f 1", "remember", "x " * 2000, code=1).stderr.splitlines()
    assert str(ada.home / ".local/state") in line and "File too large" in line  # the journal
    assert "Acknowledged" in limited(ada, "-f 0", "recall", "acknowledged").stdout
    limited(ada, "-f 0", "team", "sync")
    assert_whole(ada)
    assert not list(ada.store.rglob("*-tmp"))
    ada.sync()
    assert ada.json("team", "status")[0]["freshness"] == "fresh"


def test_a_read_only_home(ada):
    ada.run("remember", "charge_card is acknowledged")
    ada.call("chmod", "-R", "a-w", ada.home)
    # Permissions bind root only without this capability.
    as_user = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []

    def run(*args, code=0):
        return ada.call(*as_user, BIN / "daimon-ls", *args, code=code)

    try:
        for command in (["recall", "acknowledged"], ["brief"], ["notes"]):
            assert "is acknowledged" in run(*command).stdout
        assert "Permission denied" in run("remember", "Refused", code=1).stderr
        run("team", "sync")
        run("team", "status")
    finally:
        ada.call("chmod", "-R", "u+w", ada.home)


CAPS = "-v 600000 -t 30"  # kilobytes of memory, and seconds of processor time


def test_endless_input_is_refused(ada):
    script = f'ulimit {CAPS}; yes | "$0" write-checkpoint'
    assert "4 MiB" in ada.call("bash", "-c", script, BIN / "daimon-ls", code=1).stderr


def test_huge_files_are_skipped_unread(ada):
    folder = ada.plant("Bob", checkpoint(decisions=["huge_name is fine"])).parent
    (folder.parent / "Cy").mkdir()
    huge = (folder / "x.json", folder.parent / "Cy/tombstones.jsonl", ada.project / "huge.py")
    for path in huge:
        with path.open("wb") as file:
            file.truncate(4 << 30)
    assert "is fine" in limited(ada, CAPS, "recall", "fine").stdout
    limited(ada, CAPS, "notes")
    status = limited(ada, CAPS, "team", "status").stdout
    assert "4 MiB" in status and "16 MiB" in status


@pytest.mark.parametrize(
    "piece", ["eyJ", "://a:", "token ", "-----BEGIN A-----", "a.", "Ab", "缓", '\\"']
)
def test_the_largest_checkpoint_of_awkward_text(ada, piece):
    text = piece * (19_000 // len(json.dumps(piece)))
    document = checkpoint(decisions=[f"{n} {text}" for n in range(180)])
    limited(ada, CAPS, "write-checkpoint", stdin=document)
    assert limited(ada, CAPS, "recall", "179", "--json").stdout.count('"item_id"') == 1
