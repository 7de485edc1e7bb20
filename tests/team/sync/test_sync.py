import json

import pytest

from daimon_ls.team.clone.repo import commit_times
from tests.support.world import checkpoint
from tests.team.helpers import (
    ADA,
    BOB,
    commit_by_hand,
    finish,
    go_offline,
    in_clone,
    note,
    on_remote,
    remote_files,
    remote_history,
    said,
    script,
    share,
    start,
    status,
    tombstone,
    wrapped_git,
)

pytestmark = pytest.mark.gits


def test_notes_travel_both_ways_between_us_and_daimon(world, ada):
    bob = world.member("Bob Stone", tool="daimon")
    ada.write("a1", decisions=["Cap retries at three"])
    bob.daimon_write("b1", decisions=["Refunds go through the ledger"])
    bob.daimon("team", "sync")
    assert "1 checkpoint committed, 1 checkpoint received, pushed" in ada.sync().stdout
    assert "mismatch" not in said(bob.daimon("team", "sync"))
    assert ada.recall("refunds") == ["Refunds go through the ledger"]
    assert "Cap retries at three" in bob.daimon("recall", "retries", "--all-projects").stdout


def test_both_tools_take_turns_in_one_clone(world, bob):
    ada = world.member("Ada Lovelace", tool="daimon")
    for turn, tool in enumerate([ada.run, ada.daimon, ada.run, ada.daimon]):
        share(bob, f"b{turn}")
        note(ada, f"a{turn}")
        assert "warning:" not in said(tool("team", "sync")).lower()
        assert in_clone(ada, "rev-parse", "HEAD") == on_remote(world, "rev-parse", "main")
        assert in_clone(ada, "status", "--porcelain") == ""
    assert sum(path.endswith(".json") for path in remote_files(world)) == 8


def test_only_own_checkpoints_and_ledgers_are_committed(world, ada, bob):
    share(bob, "b1")
    own = note(ada, "a1")
    ada.plant("Eve", checkpoint("e1"))
    (own.parent / "a2.json.tmp").write_text("half")
    (own.parent / "torn.json").write_text('{"session_id": ')
    (own.parent / "link.json").symlink_to(ada.home / ".gitconfig")
    (ada.clone / "stray.txt").write_text("mine")
    (ada.clone / ".gitignore").write_text("*.json\n")
    in_clone(ada, "add", "stray.txt")
    assert "torn.json is not committed: not valid JSON" in said(ada.sync())
    assert remote_files(world)[3:] == [f"{ADA}/a1.json", f"{BOB}/b1.json"]
    assert in_clone(ada, "diff", "--cached", "--name-only") == "stray.txt"
    own.unlink()
    ada.sync()
    assert f"{ADA}/a1.json" in remote_files(world)


def test_objects_move_only_when_the_remote_changed(ada, bob):
    calls = ada.home / "calls"
    env = wrapped_git(ada, f'echo "$1" >> {calls}')
    assert "up to date" in ada.sync(env=env).stdout
    assert calls.read_text().split().count("ls-remote") == 1
    assert not {"fetch", "push"} & set(calls.read_text().split())
    share(bob, "b1")
    ada.sync(env=env)
    assert calls.read_text().split().count("fetch") == 1


def test_offline_commits_are_queued_for_the_next_push(world, ada):
    come_back = go_offline(world)
    note(ada, "a1")
    done = ada.sync()
    assert "1 checkpoint committed, offline" in done.stdout and done.stderr == ""
    found = status(ada)
    assert (found["state"], found["unpushed"], found["pending"]) == ("offline", 1, 0)
    come_back()
    ada.sync()
    assert f"{ADA}/a1.json" in remote_files(world)


def test_a_rejected_push_is_tried_three_times_and_never_forced(world, ada):
    calls = ada.home / "calls"
    hook = script(world.remote / "hooks" / "pre-receive", "echo branch is protected; exit 1")
    note(ada, "a1")
    shown = said(ada.sync(env=wrapped_git(ada, f'[ "$1" = push ] && echo "$*" >> {calls}')))
    assert "still rejected after 3 attempts" in shown and "branch is protected" in shown
    assert len(calls.read_text().splitlines()) == 3
    assert "force" not in calls.read_text() and "+" not in calls.read_text()
    assert "branch is protected" in ada.run("team", "status").stdout
    hook.unlink()
    assert "warning:" not in said(ada.sync())


def test_a_teammate_who_wins_the_race_is_merged(world, ada, bob):
    note(bob, "b1")
    commit_by_hand(bob)
    note(ada, "a1")
    outrun = f'[ "$1" = push ] && env -i PATH="$PATH" $REAL -C {bob.clone} push -q 2>/dev/null'
    assert "warning:" not in said(ada.sync(env=wrapped_git(ada, outrun)))
    assert remote_files(world)[3:] == [f"{ADA}/a1.json", f"{BOB}/b1.json"]


def test_without_git_sync_succeeds_and_recall_works(ada):
    note(ada, "a1", "Cap retries at three")
    ada.sync()
    no_git = {"PATH": str(ada.home / "nothing")}
    assert "git is not installed" in ada.sync(env=no_git).stdout
    assert "git is not installed" in ada.run("team", "status", env=no_git).stdout
    assert ada.recall("three", env=no_git) == ["Cap retries at three"]


@pytest.mark.portable
def test_without_a_team_sync_says_so(world):
    ada = world.machine("Ada Lovelace")
    assert "team init" in ada.sync().stdout
    assert ada.json("team", "status") == []


def test_six_syncs_at_once_in_one_clone(world, ada, bob):
    share(bob, "b1")
    note(ada, "a1")
    outputs = [finish(run) for run in [start(ada, "team", "sync") for _ in range(6)]]
    assert sum("pushed" in text for text in outputs) == 1
    assert sum("up to date" in text for text in outputs) == 5
    assert remote_files(world)[3:] == [f"{ADA}/a1.json", f"{BOB}/b1.json"]


def test_a_name_set_only_in_the_project_is_committed_from_anywhere(world, ada, bob):
    ada.git("config", "user.name", "Countess")
    ada.write("ours")
    other = ada.checkout("other")
    ada.git("config", "user.name", "A. A. L.", cwd=other)
    ada.daimon("write-checkpoint", stdin=checkpoint("daimons"), cwd=other)
    ada.sync(cwd=ada.home)
    names = [path.removeprefix("projects/acme/shop/authors/") for path in remote_files(world)[3:]]
    assert names == ["A--A--L-/daimons.json", "Countess/ours.json"]
    assert "author mismatch" not in said(bob.sync())


def test_one_id_on_two_machines_keeps_both_contents(world, ada):
    laptop = world.member("Ada Lovelace")
    ada.write("s1", decisions=["Written at the desk"])
    laptop.write("s1", decisions=["Written on the train"])
    for machine in (ada, laptop, ada):
        assert machine.sync().stderr == ""
    for machine in (ada, laptop):
        assert sorted(machine.recall("written")) == ["Written at the desk", "Written on the train"]
        assert in_clone(machine, "status", "--porcelain") == ""


def test_ledgers_of_two_machines_are_united(world, ada):
    share(ada, "s1")
    laptop = world.member("Ada Lovelace")
    for machine, text in ((ada, "one"), (laptop, "two")):
        tombstone(machine, ADA, text)
        machine.sync()
    rows = on_remote(world, "show", f"main:{ADA}/tombstones.jsonl").splitlines()
    assert len({json.loads(row)["key"] for row in rows}) == len(rows) == 2


def test_a_row_written_during_the_fetch_is_not_lost(world, ada):
    share(ada, "s1")
    laptop = world.member("Ada Lovelace")
    tombstone(laptop, ADA, "one")
    laptop.sync()
    late = f"""[ "$1" = fetch ] && echo '{{"key": "late"}}' >> {ada.clone / ADA}/tombstones.jsonl"""
    ada.sync(env=wrapped_git(ada, late))
    assert len(on_remote(world, "show", f"main:{ADA}/tombstones.jsonl").splitlines()) == 2


def test_edits_to_the_scope_merge_and_a_conflict_does_not_stop_sync(world, ada, bob):
    def edit(machine, old, new):
        path = machine.clone / "daimon-team.toml"
        path.write_text(path.read_text().replace(old, new))

    edit(ada, "# Only", "# Ada says: only")
    edit(bob, "org/web", "org/site")
    for machine in (ada, bob):
        commit_by_hand(machine)
        machine.sync()
    merged = on_remote(world, "show", "main:daimon-team.toml")
    assert "Ada says" in merged and "org/site" in merged

    edit(ada, "org/web", "org/portal")
    commit_by_hand(ada)
    note(ada, "a1")
    shown = said(ada.sync())
    assert "conflicts with the team's" in shown and f"{ADA}/a1.json" in remote_files(world)
    [copy] = (ada.clone / ".git").rglob("daimon-team.toml")
    assert "org/portal" in copy.read_text() and str(copy) in shown


def test_an_uncommitted_edit_that_is_in_the_way_is_kept_aside(ada, bob):
    (bob.clone / "README.md").write_text("Bob's\n")
    commit_by_hand(bob)
    bob.sync()
    (ada.clone / "README.md").write_text("Ada's draft\n")
    assert "replaced your uncommitted edit" in said(ada.sync())
    assert [path.read_text() for path in (ada.clone / ".git").rglob("README.md")] == [
        "Ada's draft\n"
    ]
    assert (ada.clone / "README.md").read_text() == "Bob's\n"


def test_a_git_rm_by_the_team_stays_removed(world, ada, bob):
    share(ada, "a1")
    bob.sync()
    in_clone(bob, "rm", "-rq", "projects")
    commit_by_hand(bob)
    bob.sync()
    share(ada, "a2")
    assert remote_files(world)[3:] == [f"{ADA}/a2.json"]
    assert not (ada.clone / ADA / "a1.json").exists()


def test_odd_names_from_a_teammate_do_not_stop_sync(world, ada, bob):
    blob = in_clone(bob, "hash-object", "-w", "README.md")
    for name in ("x" * 300, "new\nline.json", "año 2.json"):
        in_clone(bob, "update-index", "--add", "--cacheinfo", f"100644,{blob},{BOB}/{name}")
    in_clone(bob, "commit", "-qm", "Odd names")
    in_clone(bob, "push", "-q")
    note(ada, "a1")
    assert "cannot store" in said(ada.sync())
    assert f"{ADA}/a1.json" in remote_files(world)
    assert (world.member("Cy").clone / BOB / "año 2.json").exists()


def test_a_link_in_place_of_a_directory_is_never_written_through(world, ada, bob):
    share(ada, "a1")
    laptop = world.member("Ada Lovelace")
    share(laptop, "a2")
    outside = ada.home / "outside"
    (ada.clone / ADA).rename(outside)
    (ada.clone / ADA).symlink_to(outside)
    ada.sync()
    assert [path.name for path in outside.iterdir()] == ["a1.json"]


def test_a_renamed_branch_is_followed(world, ada):
    on_remote(world, "branch", "-m", "main", "trunk")
    share(ada, "a1")
    assert on_remote(world, "for-each-ref", "--format=%(refname)") == "refs/heads/trunk"
    assert in_clone(ada, "rev-parse", "--abbrev-ref", "@{upstream}") == "origin/trunk"


def test_a_default_branch_that_is_not_the_teams_warns(world, ada):
    on_remote(world, "branch", "other")
    on_remote(world, "symbolic-ref", "HEAD", "refs/heads/other")
    note(ada, "a1")
    assert "new members join other" in said(ada.sync())
    assert f"{ADA}/a1.json" in remote_files(world)


def test_a_persons_side_branch_is_left_alone(world):
    ada = world.member("Ada Lovelace", tool="daimon")
    in_clone(ada, "switch", "-qc", "draft")
    (ada.clone / "README.md").write_text("not ready\n")
    commit_by_hand(ada)
    assert "switch main" in said(ada.sync())
    assert "not ready" not in remote_history(world)


def test_an_author_mismatch_warns_once_for_each_pair_and_blocks_nothing(world, ada, bob):
    honest = world.member("José Ñandú")
    honest.write("j1")
    honest.sync()
    for session, expected in (("z1", 1), ("z2", 0)):
        bob.run("write-checkpoint", stdin=checkpoint(session), env={"DAIMON_AUTHOR": "张伟"})
        bob.sync()
        shown = said(ada.sync())
        assert shown.count("author mismatch") == expected
        assert ("name of 张伟 were committed by Bob Stone" in shown) == bool(expected)
    assert len(list(ada.clone.glob("projects/acme/shop/authors/张伟/*.json"))) == 2


def test_a_ledger_changed_by_someone_else_warns(ada, bob):
    note(bob, "b1")
    tombstone(bob, BOB, "gone")
    bob.sync()
    assert "warning:" not in said(ada.sync())
    (ada.clone / BOB / "tombstones.jsonl").unlink()
    commit_by_hand(ada)
    ada.sync()
    assert f"{BOB}/tombstones.jsonl was changed by Ada Lovelace" in said(bob.sync())
    assert "warning:" not in said(bob.sync())


def test_somebody_with_two_names_does_not_warn_at_every_row(ada, bob):
    bob.env["DAIMON_AUTHOR"] = "Bobby"
    folder = bob.plant("Bobby", checkpoint("b1")).parent
    for text, warnings in (("one", 2), ("two", 0)):
        tombstone(bob, folder, text)
        assert bob.sync().stderr == ""
        assert len(ada.sync().stderr.splitlines()) == warnings


def test_commit_times_say_when_each_file_was_added(ada):
    path = note(ada, "a1")
    in_clone(ada, "add", "-A")
    in_clone(ada, "commit", "-qm", "Old", "--date=@1500000000")
    path.write_text("{}")
    commit_by_hand(ada)
    assert commit_times(ada.clone, [f"{ADA}/a1.json", "missing"]) == {f"{ADA}/a1.json": 1.5e9}
    assert commit_times(ada.home, ["anything"]) == {}
