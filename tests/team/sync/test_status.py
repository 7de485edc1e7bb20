import json

from tests.support.world import checkpoint, days_ago
from tests.team.helpers import BOB, commit_by_hand, in_clone, note, share, status, wrapped_git


def test_json_keeps_daimons_keys_and_their_values(ada, bob):
    share(bob, "b1")
    ada.sync()
    note(ada, "a1")
    commit_by_hand(ada)
    note(ada, "a2")
    [theirs] = json.loads(ada.daimon("team", "status", "--json").stdout)
    ours = status(ada)
    assert {key: ours[key] for key in theirs} == theirs
    assert (ours["unpushed"], ours["pending"], ours["project"]) == (1, 1, "acme/shop")
    shown = ada.run("team", "status").stdout
    assert "fresh — 2 unpushed checkpoints, authors: Ada Lovelace, Bob Stone" in shown
    assert f"this project writes to: {status(ada)['url']}" in shown and ada.clone.name not in shown


def test_behind_and_diverged_are_told_without_merging(ada, bob):
    share(bob, "b1")
    assert status(ada)["state"] == "behind"
    note(ada, "a1")
    commit_by_hand(ada)
    in_clone(ada, "fetch", "-q")
    assert status(ada)["state"] == "diverged"
    assert not (ada.clone / BOB).exists()
    ada.sync()
    assert status(ada)["state"] == "fresh"


def test_a_push_that_lands_just_after_the_probe_is_no_rewrite(ada):
    note(ada, "a1")
    commit_by_hand(ada)
    push = '[ "$1" = ls-remote ] && { $REAL "$@"; $REAL push -q; exit; }'
    assert status(ada, env=wrapped_git(ada, push))["state"] == "fresh"


def test_what_a_broken_scope_held_back_is_counted(ada):
    (ada.clone / "daimon-team.toml").write_text("\n[scope\n")
    ada.write("a1")
    found = status(ada)
    assert (found["held_back"], found["in_scope"], found["scope"]) == (1, False, [])
    assert "daimon-team.toml:2" in found["config_warning"]
    shown = ada.run("team", "status").stdout
    assert "held back: 1 checkpoint" in shown and "writes to: this machine only" in shown


def test_problems_name_their_file_and_line(ada):
    bad = ada.plant("Bob Stone", checkpoint("b1"))
    bad.write_bytes(b'{"author": "Jos\xe9"}')
    (bad.parent / "tombstones.jsonl").write_text('{"key": "aa"}\ngarbage\n')
    (bad.parent.parent / "\x1b[2JEve").mkdir()
    (ada.home / ".daimon" / "env").write_text("DAIMON_TEAM=1\nDAIMON_TEAM_RETENTION_DAYS=soon\n")
    shown = ada.run("team", "status").stdout
    for expected in ("b1.json: not UTF-8", "tombstones.jsonl:2", "notes are hidden", "env:2"):
        assert expected in shown
    assert "\x1b" not in shown
    places = {(p["path"].rpartition("/")[2], p["line"]) for p in status(ada)["problems"]}
    assert places == {("b1.json", None), ("tombstones.jsonl", 2), ("env", 2)}
    assert "Bob-Stone must fix" in ada.run("doctor").stdout


def test_an_explicit_project_warns_of_its_reach(world, ada):
    env = {"DAIMON_TEAM_PROJECT": "core/all"}
    assert "publishes every folder" in ada.run("team", "status", env=env).stdout
    ada.run("team", "init", world.bare("second"))
    assert "grants no scope" in ada.run("team", "status", env=env).stdout


def test_doctor_finds_nothing_wrong_with_a_working_team(ada, bob):
    share(bob, "b1")
    ada.sync()
    shown = ada.run("doctor").stdout
    assert "No problem found" in shown
    assert f"DAIMON_TEAM=1 ({ada.home}/.daimon/env:1)" in shown
    assert "Ada Lovelace (from git config user.name)" in shown


def test_doctor_says_why_teammates_do_not_see_me(world, ada):
    bob = world.member("Bob Stone", origin="git@github.com:bob/shop.git", team=False)
    key = "sk-" + "plainvalue" * 2
    (bob.home / ".daimon" / "env").write_text(f'LLM_KEY={key}\nDAIMON_AUTHOR="Bob" # me\n')
    bob.git("clone", "-q", world.remote, bob.team_dir / "twin")
    shown = bob.run("doctor").stdout
    for expected in (
        "put DAIMON_TEAM=1 in",
        'add "git@github.com:bob/shop.git" to repos',
        "a fork or an ssh host alias",
        "clones of one remote",
        f"daimon reads this differently: {bob.home}/.daimon/env:2",
    ):
        assert expected in shown
    assert key not in shown + json.dumps(bob.json("doctor")) and "LLM_KEY" not in shown


def test_doctor_says_why_i_do_not_see_teammates(world, ada, bob):
    share(bob, "b1")
    ada.plant("Cy", checkpoint("c1"), project="acme/other")
    ada.plant("Di", {**checkpoint("d1"), "created": days_ago(400)})
    found = ada.json("doctor")
    assert [problem["cure"] for problem in found["problems"]] == ["daimon-ls team sync"]
    remarks = "\n".join(found["remarks"])
    assert "in this project: Cy. They write to acme/other" in remarks
    assert "in the last 365 days: Di." in remarks
    assert "team init" in world.machine("Alone").run("doctor").stdout
