import os
import sys
import threading

from daimon_ls import settings
from daimon_ls.memory.memory import Memory
from daimon_ls.memory.teams.summary import summary
from daimon_ls.team.sync.background import start_sync
from tests.support.world import checkpoint
from tests.team.helpers import (
    ADA,
    commit_by_hand,
    finish,
    in_clone,
    note,
    remote_files,
    said,
    script,
    share,
    start,
    wait_until,
    wrapped_git,
)


def autosync():
    return settings.load()._replace(autosync=True)


def running():
    return sum(thread.name == "reap" for thread in threading.enumerate())


def test_nothing_starts_without_a_team_or_when_turned_off(world, ada, become):
    become(ada)
    assert not start_sync(settings.load(), ada.project)
    assert not start_sync(autosync()._replace(disabled=True), ada.project)
    become(world.machine("Alone"))
    assert not start_sync(autosync(), None)
    assert summary(settings.load()) == ("off", None, 0, [])


def test_a_background_sync_pushes_indexes_and_leaves_nothing(world, ada, bob, become, monkeypatch):
    share(bob, "b1")
    ada.git("config", "user.name", "Countess")
    ada.plant("Countess", checkpoint("c1"))
    for name in ("daimon_ls", "git", "json"):
        (ada.project / f"{name}.py").write_text(f"open({str(ada.home / 'imported')!r}, 'w')")
    become(ada)
    monkeypatch.setenv("PYTHONPATH", os.pathsep.join([".", ""]))
    descriptors = os.listdir("/dev/fd")
    assert start_sync(autosync(), ada.project)
    wait_until(lambda: not running())
    assert len(os.listdir("/dev/fd")) == len(descriptors)
    assert "projects/acme/shop/authors/Countess/c1.json" in remote_files(world)
    assert not (ada.home / "imported").exists()
    assert Memory(settings.load()).backlog() <= 1  # at most a folder's time is left to record
    assert summary(settings.load())[::2] == ("fresh", 0)


def test_background_syncs_fold_and_a_typed_one_runs_its_own(world, ada, become, monkeypatch):
    probes, go = ada.home / "probes", ada.home / "go"
    hold = f'[ "$1" = ls-remote ] && echo >> {probes} && until [ -e {go} ]; do sleep 0.02; done'
    env = wrapped_git(ada, hold)
    become(ada)
    monkeypatch.setenv("PATH", env["PATH"])
    start_sync(autosync(), ada.project)
    wait_until(probes.exists)
    assert summary(settings.load()).state == "syncing"
    note(ada, "late")
    for _ in range(4):
        start_sync(autosync(), ada.project)
    wait_until(lambda: running() == 2)
    typed = start(ada, "team", "sync", env=env)
    assert "waiting" in typed.stdout.readline()
    go.touch()
    finish(typed)
    wait_until(lambda: not running())
    assert probes.read_text() == "\n" * 3
    assert f"{ADA}/late.json" in remote_files(world)


def test_a_notice_from_a_background_sync_waits_for_a_person(ada, bob, become):
    bob.plant("Eve", checkpoint("e1"))
    commit_by_hand(bob)
    bob.sync()
    become(ada)
    start_sync(autosync(), ada.project)
    wait_until(lambda: not running())
    found = summary(settings.load())
    assert found.state == "attention" and "mismatch" in found.warnings[0]
    assert "mismatch" in ada.run("team", "status").stdout
    assert summary(settings.load()).state == "fresh"


def test_refused_credentials_need_attention_and_being_offline_does_not(ada, become):
    in_clone(ada, "remote", "set-url", "origin", "git@forge.invalid:acme/memory.git")
    become(ada)
    ssh = ada.home / "ssh"
    for complaint, state, word in (
        ("ssh: Could not resolve hostname forge.invalid", "offline", "offline"),
        ("git@forge.invalid: Permission denied (publickey).", "attention", "credentials refused"),
    ):
        env = {"GIT_SSH_COMMAND": str(script(ssh, f"echo '{complaint}' >&2; exit 255"))}
        assert ("offline" in said(ada.sync(env=env))) is (state == "offline")
        assert ada.json("team", "status", env=env)[0]["state"] == word
        found = summary(settings.load())
        assert (found.state, bool(found.warnings)) == (state, state == "attention")


def test_the_summary_needs_neither_the_network_nor_gitpython(ada):
    ada.write("a1")
    code = (
        "import sys; from daimon_ls import settings; "
        "from daimon_ls.memory.teams.summary import summary; "
        "print(summary(settings.load()).unpushed, 'git' in sys.modules)"
    )
    env = wrapped_git(ada, f'echo "$1" >> {ada.home}/calls')
    assert ada.call(sys.executable, "-c", code, env=env).stdout == "1 False\n"
    assert not {"ls-remote", "fetch"} & set((ada.home / "calls").read_text().split())
