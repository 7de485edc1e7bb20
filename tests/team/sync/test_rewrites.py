import json
import shutil

import pytest

from daimon_ls import settings
from daimon_ls.team.sync.pushed import ever_pushed
from tests.support.world import checkpoint
from tests.team.helpers import (
    ADA,
    BOB,
    commit_by_hand,
    go_offline,
    in_clone,
    note,
    on_remote,
    remote_files,
    remote_history,
    said,
    share,
    status,
    tombstone,
    wrapped_git,
)

pytestmark = pytest.mark.gits

SECRET = "The launch customer is Initech"


def rewind(world):
    on_remote(world, "update-ref", "refs/heads/main", "main~1")


@pytest.fixture
def purged(world, ada):
    """Ada pushed a secret, and the remote was rewound to before it."""
    share(ada, "a1", "An innocent note")
    share(ada, "leak", SECRET)
    rewind(world)


def test_every_sync_warns_and_the_purged_commit_never_goes_back(world, ada, purged):
    head = in_clone(ada, "rev-parse", "HEAD")
    assert status(ada)["state"] == "rewritten"
    assert "REWRITTEN" in said(ada.sync())
    assert in_clone(ada, "rev-parse", "HEAD") == head
    share(world.member("Bob Stone"), "b1")
    note(ada, "a2")
    assert "REWRITTEN" in said(ada.sync())
    come_back = go_offline(world)
    assert "REWRITTEN" in said(ada.sync())
    assert status(ada)["state"] == "rewritten"
    come_back()
    assert "REWRITTEN" in said(ada.sync())
    assert remote_files(world)[3:] == [f"{ADA}/a1.json", f"{BOB}/b1.json"]
    assert not (ada.clone / BOB).exists()


def test_a_fetch_that_moved_origins_branch_does_not_hide_the_rewrite(world, ada, purged):
    in_clone(ada, "fetch", "-q")
    shutil.rmtree(ada.home / ".local")
    assert "REWRITTEN" in said(ada.sync())
    assert SECRET not in remote_history(world)


@pytest.mark.parametrize("cloned_by", ["daimon", "daimon-ls"])
def test_what_daimon_pushed_from_this_clone_is_not_pushed_back(world, cloned_by):
    ada = world.member("Ada Lovelace", tool=cloned_by)
    note(ada, "leak", SECRET)
    ada.daimon("team", "sync")
    rewind(world)
    in_clone(ada, "fetch", "-q")
    assert "REWRITTEN" in said(ada.sync())
    assert SECRET not in remote_history(world)


def test_what_daimon_cloned_is_not_pushed_back(world, ada):
    share(ada, "leak", SECRET)
    bob = world.member("Bob Stone", tool="daimon")
    rewind(world)
    in_clone(bob, "fetch", "-q")
    assert "REWRITTEN" in said(bob.sync())
    assert SECRET not in remote_history(world)


def test_a_rewind_between_the_probe_and_the_push_is_not_undone(world, ada):
    share(ada, "leak", SECRET)
    note(ada, "a2")
    rewinding = f'[ "$1" = push ] && env -i $REAL -C {world.remote} update-ref HEAD HEAD~1'
    assert "REWRITTEN" in said(ada.sync(env=wrapped_git(ada, rewinding)))
    assert SECRET not in remote_history(world)


def test_a_reset_by_hand_ends_the_warning(world, ada, purged):
    ada.sync()
    in_clone(ada, "fetch", "-q")
    in_clone(ada, "reset", "-q", "--hard", "origin/main")
    note(ada, "a2")
    assert "warning:" not in said(ada.sync())
    assert remote_files(world)[3:] == [f"{ADA}/a1.json", f"{ADA}/a2.json"]


def test_rejoin_carries_over_only_what_was_never_pushed(world, ada, purged, become):
    carried = [{"text": text, "carried_from": "leak"} for text in (SECRET, "An innocent note")]
    fresh = {"text": "A new thought", "because": SECRET}
    ada.plant(ada.name, checkpoint("a2", decisions=[fresh, *carried]))
    tombstone(ada, ADA, "something forgotten")
    ada.sync()
    note(ada, "a3")
    in_clone(ada, "config", "core.sshCommand", "ssh -i team-key")
    old = in_clone(ada, "rev-parse", "HEAD")

    assert "--yes" in said(ada.run("team", "rejoin", code=2))
    assert "nothing was changed" in ada.at_terminal("team", "rejoin", typed="n\n", code=2)
    assert in_clone(ada, "rev-parse", "HEAD") == old
    shown = ada.at_terminal("team", "rejoin", typed="y\n")
    assert "2 checkpoints and 1 ledger row" in shown and "Not restored: 1 checkpoint" in shown

    names = [path.rpartition("/")[2] for path in remote_files(world)[3:]]
    assert names == ["a1.json", "a2.json", "a3.json", "tombstones.jsonl"]
    assert SECRET not in remote_history(world)
    a2 = json.loads(on_remote(world, "show", f"main:{ADA}/a2.json"))
    texts = [item["text"] for item in a2["working_context"]["recent_decisions"]]
    assert texts == ["A new thought", "An innocent note"]
    [aside] = (ada.home / ".daimon" / "team-old").iterdir()
    assert ada.git("rev-parse", "HEAD", cwd=aside) == old
    assert in_clone(ada, "config", "core.sshCommand") == "ssh -i team-key"
    assert "warning:" not in said(ada.sync())
    assert "no rewrite was found" in ada.run("team", "rejoin", "--yes").stdout
    become(ada)
    assert "leak.json" in ever_pushed(settings.load(), ada.clone)


def test_what_was_pushed_is_remembered_after_the_clone_is_deleted(world, ada, purged, become):
    shutil.rmtree(ada.clone)
    ada.run("team", "init", f"file://{world.remote}")
    become(ada)
    assert ever_pushed(settings.load(), ada.clone) >= {"leak.json"}


def test_an_emptied_remote_is_a_rewrite_and_rejoin_seeds_it_again(world, ada):
    share(ada, "leak", SECRET)
    on_remote(world, "update-ref", "-d", "refs/heads/main")
    note(ada, "a2")
    assert "REWRITTEN" in said(ada.sync())
    ada.run("team", "rejoin", code=2)
    assert on_remote(world, "for-each-ref") == ""
    ada.run("team", "rejoin", "--yes")
    assert remote_files(world)[2:] == ["daimon-team.toml", f"{ADA}/a2.json"]


def test_rejoin_by_name_replaces_a_damaged_clone(world, ada):
    share(ada, "a1")
    note(ada, "a2")
    commit_by_hand(ada)
    head = in_clone(ada, "rev-parse", "HEAD")
    damaged = ada.clone / ".git" / "objects" / head[:2] / head[2:]
    damaged.unlink()
    damaged.touch()
    assert "team rejoin" in said(ada.sync())
    assert "no clone is named" in ada.run("team", "rejoin", "other", code=1).stderr
    ada.run("team", "rejoin", "--yes", "--", ada.clone.name)
    assert remote_files(world)[3:] == [f"{ADA}/a1.json", f"{ADA}/a2.json"]
