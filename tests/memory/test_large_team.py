"""In a large clone a command skips the other projects, and still has all that bears on its own."""

import json
import os
from dataclasses import replace

import pytest

from daimon_ls import settings
from daimon_ls.memory.change import files_with_notes, for_agents
from daimon_ls.memory.memory import Memory
from daimon_ls.team.scope import folders
from tests.support.world import ORIGIN, files_holding

WEB = "git@github.com:acme/web.git"  # a name only; never contacted
RULE = "Every service logs in JSON"
UNFINISHED = "other projects are still being indexed"


def share(machine):
    assert "warning" not in machine.sync().stderr


def pull(machine):
    """Bring the team's changes as another tool would, without indexing them."""
    machine.git("pull", "-q", cwd=machine.clone)


@pytest.fixture
def wes(world):
    """A member of the other project, who has made the team's repository large."""
    wes = world.member("Wes Webb", origin=WEB)
    (wes.clone / "daimon-team.toml").write_text(f"[scope]\nrepos = {json.dumps([ORIGIN, WEB])}\n")
    (wes.clone / "attic").mkdir()
    for _ in range(800):
        (wes.clone / "attic" / os.urandom(100).hex()).touch()
    for step in (("add", "."), ("commit", "-qm", "Grow"), ("push", "-q")):
        wes.git(*step, cwd=wes.clone)
    wes.run("remember", "Pages load lazily")
    share(wes)
    return wes


@pytest.fixture
def bob(world, wes):
    bob = world.member("Bob Stone")
    bob.run("remember", "Amounts are always whole cents")
    share(bob)
    return bob


@pytest.fixture
def ada(world, bob):
    ada = world.member("Ada Lovelace")
    share(ada)
    return ada


def test_only_this_projects_folders_are_read(ada, become):
    become(ada)
    disk = Memory(settings.load()).refresh().disk
    assert [folder.author for folder in disk.folders if folder.in_clone] == ["Bob-Stone"]
    assert ada.recall("cents") and not ada.recall("lazily")
    assert ada.recall("lazily", "--all-projects") == ["Pages load lazily"]


def test_the_first_answer_says_that_it_has_not_read_the_other_projects(world, wes, bob):
    wes.run("remember", RULE, "--for", "acme")
    share(wes)
    cy = world.member("Cy")
    first = cy.run("recall", "cents")
    assert "whole cents" in first.stdout and UNFINISHED in first.stderr
    share(cy)
    later = cy.run("recall", "logs")
    assert RULE in later.stdout and not later.stderr


@pytest.mark.parametrize(
    "command", [("recall", "logs", "--all-projects"), ("export", "--format", "markdown")]
)
def test_a_command_that_must_be_complete_waits_for_them(world, wes, bob, command):
    wes.run("remember", RULE, "--for", "acme")
    share(wes)
    first = world.member("Cy").run(*command)
    assert RULE in first.stdout and UNFINISHED not in first.stderr


def test_a_note_for_this_project_is_seen_as_soon_as_git_brings_it(ada, wes):
    assert not ada.recall("logs")
    rule = wes.json("remember", RULE, "--for", "acme")["item_id"]
    share(wes)
    pull(ada)
    assert ada.recall("logs") == [RULE]
    wes.at_terminal("retire", rule)
    share(wes)
    pull(ada)
    assert [note["state"] for note in ada.json("recall", "logs")] == ["retired"]


def test_new_commits_name_the_folders_to_read_unless_they_take_a_checkpoint_away(ada, wes, become):
    become(ada)

    def grown_by_pulling():
        before = folders.versions(settings.load())
        pull(ada)
        return folders.grown_between(settings.load(), before, folders.versions(settings.load()))

    wes.run("remember", RULE, "--for", "acme")
    share(wes)
    assert [(one.project, one.author) for one in grown_by_pulling()] == [("acme/web", "Wes-Webb")]
    assert ada.recall("logs") == [RULE]
    for step in (("rm", "-qr", "projects/acme/web"), ("commit", "-qm", "Prune"), ("push", "-q")):
        wes.git(*step, cwd=wes.clone)
    assert grown_by_pulling() is None
    assert not ada.recall("logs") and not files_holding("logs in json", ada.home / ".cache")


def test_a_forget_in_another_project_holds_at_once_and_leaves_nothing(ada, wes):
    index = ada.home / ".cache"
    assert ada.recall("cents") and files_holding("pages load lazily", index)
    wes.run("remember", "Amounts are always whole cents")
    share(wes)
    for words in ("whole cents", "lazily"):
        wes.at_terminal("forget", words, "--yes")
    share(wes)
    pull(ada)
    assert not ada.recall("cents")
    assert not files_holding("whole cents", index) and not files_holding("lazily", index)


def test_a_forget_reaches_the_users_notes_in_another_project(ada):
    in_web = replace(ada, project=ada.checkout("web", WEB))
    for machine in (ada, in_web):
        machine.run("remember", "The regretted plan")
    ada.at_terminal("forget", "regretted", "--yes")
    assert not in_web.recall("regretted")
    assert not files_holding("regretted", ada.home / ".daimon", ada.home / ".cache")


def test_a_teammate_of_another_project_is_known_by_name(ada):
    assert "Wes Webb" in [member["name"] for member in ada.json("team", "members")]
    ada.run("remember", "Do you cache prices?", "--kind", "question", "--to", "wes")
    assert [note["to"] for note in ada.json("recall", "prices")] == [["Wes Webb"]]


def test_the_hook_learns_of_a_rule_from_another_project(ada, wes, become):
    become(ada)
    for_agents.update_files_with_notes(None, str(ada.project), [])
    assert files_with_notes.read_current(settings.load(), ada.project)
    wes.run("remember", RULE, "--for", "acme")
    share(wes)
    pull(ada)
    assert not files_with_notes.read_current(settings.load(), ada.project)
