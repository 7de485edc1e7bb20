"""A forget reaches every wording of its note, and no further than the note has been."""

import pytest

from tests.support.people import TEAM_OFF, join, share
from tests.support.world import files_holding, history_of

WORDS = "Zanzibar Holdings is the buyer"


def side_project(member):
    return ["--project", member.machine.checkout("diary", "git@github.com:me/diary.git")]


@pytest.mark.parametrize("whose", ["own", "teammate's"])
@pytest.mark.parametrize("kept", ["private", "in a side project"])
def test_what_was_never_shared_takes_no_shared_note_with_it(world, ada, bob, whose, kept):
    shared = (ada if whose == "own" else bob).remember(WORDS, "--because", "the team's reason")
    share(ada, bob)
    where = [] if kept == "private" else side_project(ada)
    option = where or ["--private"]
    unshared = ada.remember(WORDS, "--because", "a confidence", *option)
    assert ada("forget", unshared, "--dry-run", *where)["hides"] == 1
    ada("forget", unshared, *where, stdin={})
    ada("forget", "--republish", *where)
    ada.remember("A later note")
    share(ada, bob)
    for member in (ada, bob):
        [note] = member("recall", "zanzibar", "--all-projects")
        assert (note["item_id"], note["because"]) == (shared, "the team's reason")
    assert "Zanzibar" in ada.machine.daimon("brief", "--team").stdout
    assert files_holding("a confidence", ada.machine.home) == []
    assert "tombstones.jsonl" not in history_of(world.remote).replace("/tombstones.jsonl m", "")
    if whose == "own":
        ada("edit", shared, "--because", "it can still be edited")


def test_nor_one_that_the_team_records_later(ada, bob):
    where = side_project(ada)
    ada("forget", ada.remember(WORDS, *where), "--yes", *where)
    assert files_holding("zanzibar", ada.machine.home) == []
    assert "forgotten" in ada.refused("remember", WORDS, *where)
    bob.remember(WORDS)
    share(bob, ada)
    assert ada.texts("recall", "zanzibar") == [WORDS]


def test_nor_a_reason_with_the_same_words(ada):
    shared = ada.remember("Freeze hiring", "--because", WORDS)
    ada("forget", ada.remember(WORDS, "--private"), "--yes")
    ada("edit", shared, "--text", "Freeze all hiring")
    assert ada("show", shared)["because"] == WORDS


def test_a_private_forget_spares_a_note_that_is_held_back(ada):
    held = ada.remember(WORDS, env=TEAM_OFF)
    ada("forget", ada.remember(WORDS, "--private"), "--yes")
    assert [note["item_id"] for note in ada("recall", "zanzibar")] == [held]


@pytest.mark.parametrize("first_to_sync", ["laptop", "desktop"])
def test_a_wording_made_offline_goes_too(world, ada, bob, first_to_sync):
    desktop = join(world, ada.machine.name)
    item_id = ada.remember(WORDS)
    share(ada, desktop, bob)
    desktop("edit", item_id, "--text", "Zanzibar Holdings will buy us")
    desktop("edit", item_id, "--text", "Zanzibar Holdings buys us in May")
    ada("forget", item_id, "--yes")
    for member in (ada, desktop) if first_to_sync == "laptop" else (desktop, ada):
        member("team", "sync")
    bob("team", "sync")
    assert bob.texts("recall", "zanzibar") == []
    assert "Zanzibar" not in bob.machine.daimon("brief", "--team").stdout
    desktop("team", "sync")
    assert ada.texts("recall", "zanzibar") == desktop.texts("recall", "zanzibar") == []
    assert "Zanzibar" not in desktop.machine.daimon("brief").stdout
    if first_to_sync == "laptop":
        assert "buy us" not in history_of(world.remote) and "May" not in history_of(world.remote)


def test_it_first_lists_what_else_it_hides_and_reopens(ada, bob):
    old = ada.remember("Sell to nobody")
    new = ada.remember(WORDS, "--supersedes", old)
    reasoned = ada.remember("Freeze hiring", "--because", WORDS)
    share(ada, bob)
    theirs = bob.remember(WORDS, "--kind", "belief")
    bob("reply", new, "Are we sure?")
    share(bob, ada)
    plan = ada("forget", new, "--dry-run")
    listed = [[n["item_id"] for n in plan[k]] for k in ("also_hides", "removes_reasons", "reopens")]
    assert (plan["hides"], listed) == (2, [[theirs], [reasoned], [old]])
    asked = ada.machine.at_terminal("forget", new, typed="n\n", code=2)
    for line in (f"Bob's belief {theirs}", "under it: 1 note", "Sell to nobody"):
        assert asked.index(line) < asked.index("Forget it?")


def test_backfill_offers_what_was_done_while_away_from_the_team(world, ada, bob):
    retired, forgotten = ada.remember("Queue with Redis"), ada.remember(WORDS)
    share(ada, bob)
    ada("team", "leave", "--yes")
    ada("retire", retired)
    ada("forget", forgotten, "--yes")
    ada("team", "init", world.remote)
    assert ada.texts("recall", "zanzibar") == []
    preview = ada.machine.run("team", "backfill", "--dry-run").stdout
    assert f"you retired {retired}" in preview and f"you forgot {forgotten}" in preview
    assert ada("team", "backfill", "--yes")["acts"] == 2
    share(ada, bob)
    assert (bob("show", retired)["state"], bob.texts("recall", "zanzibar")) == ("retired", [])
    assert "nothing is held back" in ada.machine.run("team", "backfill").stdout


def test_a_write_that_is_held_back_says_that_daimon_could_share_it(ada):
    assert ada("remember", "Before daimon", env=TEAM_OFF)["notices"] == []
    ada.machine.daimon_write()
    assert "daimon" in ada("remember", "Held back", env=TEAM_OFF)["notices"][0]
    assert ada("remember", "Private", "--private")["notices"] == []
    assert ada("remember", "Shared")["notices"] == []
