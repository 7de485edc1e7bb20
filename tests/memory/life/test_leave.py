"""`team leave`."""

import sys

import pytest

from tests.support.people import share
from tests.support.world import files_holding, history_of

KILLED_AT = """
import os, pkgutil, sys
from daimon_ls.cli import main
owner, _, name = sys.argv[1].rpartition(".")
owner = pkgutil.resolve_name(owner)
real = getattr(owner, name)
def die_once_moved(*args, **options):
    if not any(entry[0] != "." for entry in os.listdir(sys.argv[2])):
        os._exit(9)
    return real(*args, **options)
setattr(owner, name, die_once_moved)
main.main(["team", "leave", "--yes"])
"""


def test_it_pushes_what_is_queued_and_takes_the_teams_notes_away(world, ada, bob):
    bob.remember("Globex pays late")
    share(bob, ada)
    assert ada.texts("recall", "globex") == ["Globex pays late"]
    ada.remember("My last word")
    declined = ada.machine.at_terminal("team", "leave", typed="n\n", code=2)
    assert "1 file of yours will be pushed first" in declined and ada.machine.clone.exists()

    ada("team", "leave", "--yes")
    assert "My last word" in history_of(world.remote)
    assert ada.texts("recall", "word") == ["My last word"]
    assert (
        files_holding("globex", ada.machine.home)
        == []
        == list(ada.machine.home.glob(".daimon/**/.git"))
    )
    assert "team init" in ada("team", "leave", "--yes", code=1)["error"]
    ada("team", "init", world.remote)
    assert ada.texts("recall", "globex") == ["Globex pays late"]


def test_it_stays_while_something_cannot_be_pushed(world, ada):
    ada.remember("My last word")
    world.remote.rename(world.root / "away")
    assert "--force" in ada("team", "leave", "--yes", code=4)["error"]
    assert ada.machine.clone.exists()
    ada("team", "leave", "--yes", "--force")
    assert list(ada.machine.team_dir.glob("*/.git")) == [] and ada.texts("recall", "word")


def test_with_two_teams_it_must_be_told_which(world, ada):
    other = ada("team", "init", world.bare("other"))["clone"].lstrip("-")
    assert other in ada.refused("team", "leave", "--yes", code=1)
    assert ada("team", "leave", other, "--yes")["clone"].endswith(other)
    assert "team-memory" in ada.machine.clone.name


@pytest.mark.parametrize("command", [("team", "leave", "--yes"), ("team", "status")])
@pytest.mark.parametrize(
    "step",
    [
        "daimon_ls.memory.snapshot.page_files.empty_all",
        "daimon_ls.index.ingest.update._scrub",
        "shutil.rmtree",
    ],
)
def test_the_next_command_finishes_one_that_was_killed(ada, bob, step, command):
    bob.remember("Globex pays late")
    share(bob, ada)
    machine = ada.machine
    page = machine.home / ".cache" / "daimon-ls" / "notes" / "shop" / "brief.md"
    page.parent.mkdir(parents=True)
    ada.texts("recall", "globex")
    page.write_text("Globex pays late")
    machine.call(sys.executable, "-c", KILLED_AT, step, machine.team_dir, code=9)
    assert files_holding("globex", machine.home)

    machine.run(*command)
    assert files_holding("globex", machine.home) == []
    assert list(machine.team_dir.iterdir()) == []
