"""Small steps that the tests of sync share."""

import json
import os
import shutil
import subprocess
import time

from daimon_ls.model.keys import value_key
from tests.support.world import BIN, checkpoint, days_ago

ADA = "projects/acme/shop/authors/Ada-Lovelace"
BOB = "projects/acme/shop/authors/Bob-Stone"
GIT = shutil.which("git")


def note(machine, session, *decisions):
    """An own checkpoint in the clone, as a write leaves it."""
    return machine.plant(machine.name, checkpoint(session, decisions=decisions or [session]))


def share(machine, session, *decisions):
    note(machine, session, *decisions)
    assert "pushed" in machine.sync().stdout


def tombstone(machine, directory, text):
    with open(machine.clone / directory / "tombstones.jsonl", "a") as ledger:
        row = {"ts": days_ago(0), "key": value_key(text), "author": machine.name}
        ledger.write(json.dumps(row) + "\n")


def in_clone(machine, *args, **options):
    return machine.git(*args, cwd=machine.clone, **options)


def commit_by_hand(machine, message="By hand"):
    in_clone(machine, "add", "-A")
    in_clone(machine, "commit", "-qm", message)


def on_remote(world, *args):
    env = {"PATH": os.environ["PATH"], "GIT_CONFIG_NOSYSTEM": "1"}
    command = [GIT, "-c", "core.quotePath=false", "--git-dir", world.remote, *args]
    return subprocess.run(
        command, check=True, capture_output=True, text=True, env=env
    ).stdout.strip()


def remote_files(world, branch="main"):
    return on_remote(world, "ls-tree", "-r", "--name-only", branch).splitlines()


def remote_history(world):
    """Every line that any commit of the remote ever held."""
    return on_remote(world, "log", "--all", "-p", "-m")


def said(done):
    return done.stdout + done.stderr


def status(machine, **options):
    [only] = machine.json("team", "status", **options)
    return only


def script(path, body):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)
    return path


def wrapped_git(machine, body):
    """Variables under which `body` runs before each git command. `$REAL` is git itself."""
    shim = script(machine.home / "shim" / "git", f'REAL={GIT}\n{body}\nexec $REAL "$@"')
    return {"PATH": f"{shim.parent}{os.pathsep}{machine.env['PATH']}"}


def start(machine, *args, env=None):
    return subprocess.Popen(
        [BIN / "daimon-ls", *args],
        cwd=machine.project,
        env={**machine.env, **(env or {})},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )


def finish(process):
    output, _ = process.communicate(timeout=120)
    assert process.returncode == 0, output
    return output


def wait_until(condition):
    deadline = time.monotonic() + 90
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.03)


def is_alive(pid):
    listed = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True)
    return listed.stdout.strip()[:1] not in ("", "Z")


def go_offline(world):
    """Returns what brings the remote back."""
    away = world.remote.rename(world.remote.with_suffix(".away"))
    return lambda: away.rename(world.remote)
