"""A note belongs to a repository, whatever path it was written at."""

import json
import shutil

import pytest

from tests.support.agent import call_tool
from tests.support.world import ORIGIN, checkpoint, history_of, rows_of
from tests.team.helpers import commit_by_hand, go_offline, in_clone, said, wrapped_git

PRIVATE = "git@github.com:ada/diary.git"
DUBIOUS = """case $PWD in */shop|*/shop/*)
echo "fatal: detected dubious ownership in repository; see safe.directory" >&2; exit 128;; esac"""


def replace_checkout(machine, origin):
    """Another repository takes the project's path. Returns what puts the first one back."""
    aside = machine.project.rename(machine.home / "aside")
    machine.checkout("shop", origin)

    def put_back():
        shutil.rmtree(machine.project)
        aside.rename(machine.project)

    return put_back


def assert_stays_private(world, machine, cwd=None):
    """Nothing that is done in the team's checkout shows or publishes the private note."""
    on = {"cwd": cwd, "env": {"DAIMON_TEAM": "1"}}
    assert "Private" not in machine.run("brief", "--team", **on).stdout
    assert machine.recall("private", **on) == []
    machine.run("remember", "For the team", **on)
    assert "Private" not in machine.run("team", "backfill", "--yes", **on).stdout
    machine.sync(**on)
    assert "For the team" in history_of(world.remote)
    assert "Private" not in history_of(world.remote)
    assert machine.recall("private", "--all-projects", **on) == ["Private plan"]


@pytest.mark.parametrize("explicit", [{}, {"DAIMON_TEAM_PROJECT": "core/x"}])
def test_a_checkout_that_git_refuses_shares_nothing(world, ada, explicit):
    ada.run("remember", "In the team's checkout")
    put_back = replace_checkout(ada, PRIVATE)
    refusing = wrapped_git(ada, DUBIOUS)
    receipt = ada.json("remember", "Private plan", env=refusing | explicit)
    assert receipt["sidecars"] == [] and "dubious ownership" in receipt["held_because"]
    assert "safe.directory" in ada.run("doctor", env=refusing).stdout
    assert ada.recall("private", env=refusing) == ada.recall("private") == ["Private plan"]
    ada.sync(env=refusing)
    put_back()
    assert_stays_private(world, ada)


def test_a_worktree_whose_main_checkout_was_renamed(world, ada):
    ada.run("remember", "In the team's checkout")
    team = ada.project.rename(ada.home / "team")
    main = ada.checkout("diary", PRIVATE)
    ada.git("worktree", "add", "-q", ada.project, cwd=main)
    main = main.rename(ada.home / "journal")
    assert "not a git repository" in ada.json("remember", "Private plan")["held_because"]
    ada.git("worktree", "repair", cwd=main)
    assert ada.recall("private") == ["Private plan"]
    assert_stays_private(world, ada, team)


def test_a_damaged_repository_is_not_taken_for_the_one_around_it(world, ada):
    inner = ada.checkout("shop/client", PRIVATE)
    (inner / ".git" / "HEAD").write_text("damaged")
    assert "client" in ada.json("remember", "Private plan", cwd=inner)["held_because"]
    assert_stays_private(world, ada)


@pytest.mark.parametrize("team", ["1", "0"])
@pytest.mark.parametrize("origin", [PRIVATE, None, ORIGIN.replace("github", "gitlab")])
def test_a_later_repository_at_the_same_path(world, ada, team, origin):
    put_back = replace_checkout(ada, origin)
    ada.run("remember", "Private plan", env={"DAIMON_TEAM": team})
    put_back()
    assert_stays_private(world, ada)


@pytest.mark.parametrize("tool", ["run", "daimon"])
def test_two_paths_with_one_slug(world, ada, tool):
    private, team = ada.checkout("shop.web", PRIVATE), ada.checkout("shop-web")
    document = checkpoint(topic="Other", decisions=["Private plan"])
    getattr(ada, tool)("write-checkpoint", stdin=document, cwd=private)
    assert_stays_private(world, ada, team)
    assert ada.recall("plan", cwd=private) == ["Private plan"]


def test_a_copy_of_the_clone_is_another_repository(world, ada):
    ada.run("remember", "Gives the clone its id")
    copy = shutil.copytree(ada.project, ada.home / "copy")
    ada.git("remote", "remove", "origin", cwd=copy)
    ada.run("remember", "Private plan", cwd=copy)
    assert_stays_private(world, ada)


def test_notes_follow_a_clone_that_moves_and_gains_an_origin(world):
    ada = world.machine("Ada", origin=None)
    ada.run("remember", "Before the origin")
    ada.project = ada.project.rename(ada.home / "moved")
    assert ada.recall("before") == ["Before the origin"]
    ada.git("remote", "add", "origin", ORIGIN)
    ada.run("team", "init", world.remote)
    ada.run("team", "backfill", "--yes")
    ada.sync()
    assert "Before the origin" in history_of(world.remote)


def test_a_clone_that_is_pointed_at_the_team_keeps_its_notes_to_itself(world, ada):
    ada.git("remote", "set-url", "origin", PRIVATE)
    ada.run("remember", "Private plan")
    ada.git("remote", "set-url", "origin", ORIGIN)
    assert ada.recall("private") == ["Private plan"]
    assert "left out 1 checkpoint" in ada.run("team", "backfill", "--yes").stdout
    ada.sync()
    assert "Private" not in history_of(world.remote)


def test_backfill_says_when_the_repository_is_unknown(world, ada):
    ada.daimon("write-checkpoint", stdin=checkpoint(decisions=["Old"]), env={"DAIMON_TEAM": "0"})
    assert "1 checkpoint is unknown" in ada.run("team", "backfill", "--dry-run").stdout
    put_back = replace_checkout(ada, PRIVATE)
    ada.run("brief")
    put_back()
    assert "left out 1 checkpoint" in ada.run("team", "backfill", "--yes").stdout
    ada.sync()
    assert "Old" not in history_of(world.remote) and ada.recall("old") == ["Old"]
    ada.run("team", "backfill", "--yes", "--include-unknown")
    ada.sync()
    assert "Old" in history_of(world.remote)


def test_local_ledgers_belong_to_their_repository_too(ada):
    text = "The merger closes in March"
    put_back = replace_checkout(ada, PRIVATE)
    proposal = ("--text", text, "--kind", "decision", "--reason", "r", "--evidence", "issue:1")
    ada.at_terminal("trust", "propose", *proposal)
    ada.at_terminal("resolve", ada.json("remember", "Same words")["item_id"])
    put_back()
    ada.at_terminal("trust", "republish")
    assert ada.json("trust", "list") == [] and not list(ada.clone.rglob("quarantines.jsonl"))
    ada.run("remember", "Same words")
    assert [note["state"] for note in ada.json("recall", "same")] == ["open"]


@pytest.fixture(params=["nested", "submodule"])
def inner(request, ada):
    if request.param == "nested":
        return ada.checkout("shop/client", PRIVATE)
    source = ada.checkout("source", None)
    ada.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", source, "client")
    ada.git("remote", "set-url", "origin", PRIVATE, cwd=ada.project / "client")
    return ada.project / "client"


AT = "client/billing/retry.py:4-6"


@pytest.mark.parametrize("surface", ["remember", "checkpoint", "agent"])
def test_a_note_in_a_nested_repository_is_that_repositorys(world, ada, inner, surface):
    if surface == "remember":
        assert (
            "not in the scope" in ada.json("remember", "Private plan", "--at", AT)["held_because"]
        )
    elif surface == "checkpoint":
        ada.write(decisions=["Outer note", {"text": "Private plan", "at": AT}])
        assert ada.recall("outer") == ["Outer note"]
    else:
        call_tool(ada, "remember", text="Private plan", at=AT)
    for notes in (ada.json("notes", cwd=inner), ada.json("notes", "client/billing/retry.py")):
        assert [(n["text"], n["location"]["start"]) for n in notes] == [("Private plan", 4)]
    assert "Private plan" in call_tool(ada, "notes_for_file", path="client/billing/retry.py")
    assert_stays_private(world, ada)


def set_scope(machine, *repos, pool=False):
    table = '[projects."core/pool"]' if pool else "[scope]"
    (machine.clone / "daimon-team.toml").write_text(f"{table}\nrepos = {json.dumps(repos)}\n")
    commit_by_hand(machine)
    machine.sync()


@pytest.mark.parametrize("tool", ["write", "daimon_write"])
@pytest.mark.parametrize("queued", [False, True])
def test_scope_is_checked_again_before_the_push(world, ada, bob, tool, queued):
    set_scope(bob)
    getattr(ada, tool)(decisions=["Written too late"])
    if queued:
        come_back = go_offline(world)
        ada.sync()
        come_back()
    assert "held back 1 checkpoint" in said(ada.sync())
    in_clone(ada, "push")
    assert "too late" not in history_of(world.remote) and "Share" not in history_of(world.remote)
    assert ada.recall("late") == ["Written too late"]
    assert ada.json("team", "status")[0]["held_back"] == 1
    set_scope(bob, ORIGIN)
    ada.sync()
    ada.run("team", "backfill", "--yes")
    ada.sync()
    bob.sync()
    assert bob.recall("late") == ["Written too late"]


def test_a_pooled_repository_does_not_carry_what_is_held_back(world, ada, bob):
    web = ORIGIN.replace("shop", "web")
    set_scope(bob, ORIGIN, web, pool=True)
    ada.sync()
    set_scope(bob, web, pool=True)
    ada.run("remember", "From the dropped one")
    ada.run("remember", "From the kept one", cwd=ada.checkout("web", web))
    ada.sync()
    assert "kept one" in history_of(world.remote) and "dropped one" not in history_of(world.remote)


def test_an_explicit_project_is_pushed_by_a_sync_without_the_variable(world, ada):
    other = ada.checkout("other", PRIVATE)
    ada.run("remember", "On purpose", cwd=other, env={"DAIMON_TEAM_PROJECT": "core/x"})
    ada.sync()
    assert "On purpose" in history_of(world.remote)


def test_rejoining_holds_back_what_the_new_scope_does_not_admit(world, ada, bob):
    ada.daimon_write(decisions=["Written too late"])
    set_scope(bob)
    ada.run("team", "rejoin", "--yes", "--", ada.clone.name)
    assert "too late" not in history_of(world.remote) and ada.recall("late")


def test_what_a_teammate_forgot_is_not_pushed_again(world, ada, bob):
    item_id = ada.json("remember", "Names a client")["item_id"]
    ada.sync()
    bob.sync()
    bob.at_terminal("forget", item_id, "--yes")
    bob.sync()
    later = ada.json("remember", "Carries the other")["session_id"]
    ada.sync()
    [copy] = ada.clone.rglob(f"{later}.json")
    assert history_of(world.remote).count("Names a client") == 1
    assert "Carries the other" in copy.read_text()
    assert rows_of(next(ada.clone.rglob("tombstones.jsonl")))
