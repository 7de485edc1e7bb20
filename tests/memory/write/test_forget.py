import json

import pytest

from daimon_ls.memory.write import erase
from daimon_ls.memory.write.forgetting import forget
from daimon_ls.model.keys import value_key
from tests.support.world import checkpoint, days_ago, files_holding, history_of, rows_of

SECRET = "Zanzibar Holdings is the buyer"
WORD = "zanzibar"


def ours(machine):
    return machine.home / ".cache", machine.home / ".local"


def test_it_leaves_every_file_and_every_teammate(world, ada, bob):
    item_id = ada.json("remember", SECRET)["item_id"]
    link = {"type": "supersedes", "target": SECRET}
    ada.write(
        topic=SECRET, decisions=[{"text": "Kept", "because": SECRET.upper(), "links": [link]}]
    )
    ada.sync()
    bob.sync()
    theirs = bob.json("remember", SECRET, "--kind", "belief")
    bob.sync()
    ada.sync()
    assert files_holding(WORD, *ours(bob))

    said = ada.at_terminal("forget", item_id, "--reason", SECRET, "--yes")
    assert all(
        s in said for s in ("every teammate", "every project", "for good", "history", "undone")
    )
    assert [path.stem for path in files_holding(WORD, ada.home)] == [theirs["session_id"]]
    assert [(n["text"], n["because"]) for n in ada.json("recall", "kept")] == [("Kept", None)]
    [row] = rows_of(next(ada.clone.rglob("tombstones.jsonl")))
    assert (row["key"], set(row)) == (value_key(SECRET), {"ts", "key", "author"})
    ada.sync()
    bob.sync()
    assert bob.recall(WORD, "--all-projects") == []
    assert files_holding(WORD, *ours(bob)) == []
    assert "forgotten" in bob.run("remember", SECRET, code=2).stderr
    assert "Zanzibar" not in bob.daimon("brief", "--team").stdout
    assert "Zanzibar" not in ada.daimon("recall", WORD).stdout


def test_daimons_forget_holds_for_us(world, bob):
    cy = world.member("Cy", "daimon")
    cy.daimon_write(decisions=[SECRET])
    cy.daimon("team", "sync")
    bob.run("remember", SECRET)
    bob.sync()
    cy.daimon("forget", cy.json("recall", WORD)[0]["item_id"])
    cy.daimon("team", "sync")
    bob.sync()
    assert bob.recall(WORD) == cy.recall(WORD) == []
    carried = bob.json("remember", "Next")
    assert carried["session_id"] not in {path.stem for path in files_holding(WORD, bob.home)}


@pytest.mark.parametrize("committed", [False, True])
def test_text_that_has_not_left_never_does(world, ada, committed):
    ada.write(decisions=[SECRET, "Innocent"])
    if committed:
        away = world.remote.rename(world.root / "away")
        ada.sync()
        away.rename(world.remote)
    ada.run("forget", "zanzibar buyer")
    ada.daimon("team", "sync")
    assert "Innocent" in history_of(world.remote) and "Zanzibar" not in history_of(world.remote)


def test_an_interrupted_forget_hides_at_once_and_can_be_run_again(
    world, ada, memory_of, monkeypatch
):
    ada.write(decisions=[SECRET])
    memory = memory_of(ada)

    def killed(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(erase, "erase", killed)
    with pytest.raises(KeyboardInterrupt):
        forget.apply(memory, forget.plan(memory, "buyer"))
    assert ada.recall("buyer") == [] and files_holding(WORD, ada.store)
    ada.sync()
    assert "Zanzibar" not in history_of(world.remote)
    ada.run("forget", "buyer")
    assert files_holding(WORD, ada.home) == []
    assert len(rows_of(next(ada.clone.rglob("tombstones.jsonl")))) == 1


def test_every_wording_of_the_note_goes(ada):
    for age, text in ((2, f"Maybe {SECRET}"), (1, SECRET)):
        note = {"text": text, "id": "r-123456"}
        ada.plant(ada.name, checkpoint(f"s{age}", decisions=[note], created=days_ago(age)))
    ada.run("forget", "r-123456")
    assert files_holding(WORD, ada.home) == []


def test_a_topic_and_a_teammates_note(ada):
    theirs = ada.plant("Bob", checkpoint(topic=SECRET))
    before = theirs.read_bytes()
    ada.at_terminal("forget", ada.json("recall", WORD)[0]["item_id"], "--yes")
    assert ada.recall(WORD) == [] and theirs.read_bytes() == before


def test_unclear_targets_and_previews_change_nothing(ada):
    ada.write(decisions=["Retry twice", "Retry thrice"])
    before = {path: path.read_bytes() for path in (ada.home / ".daimon").rglob("*.json*")}
    listing = ada.run("forget", "retry", code=1).stderr
    assert "Retry twice" in listing and "Retry thrice" in listing
    assert "Retry twice" in ada.run("forget", "twice daily", code=1).stderr
    ada.run("forget", "r-000000000000", code=1)
    assert "would forget" in ada.run("forget", "twice", "--dry-run").stdout
    assert "for good" in ada.at_terminal("forget", "twice", typed="n\n", code=2)
    assert before == {path: path.read_bytes() for path in (ada.home / ".daimon").rglob("*.json*")}


def test_a_second_machine_and_unforget(world, ada, bob):
    laptop = world.member(ada.name)
    item_id = ada.json("remember", SECRET)["item_id"]
    laptop.run("remember", SECRET, env={"DAIMON_TEAM": "0"})
    ada.run("forget", item_id)
    for machine in (ada, laptop, bob):
        machine.sync()
    assert laptop.recall(WORD) == []
    laptop.run("unforget", item_id, code=2)
    assert "local only" in laptop.at_terminal("unforget", item_id)
    assert laptop.recall(WORD) == [SECRET]

    ada.at_terminal("unforget", item_id)
    ada.run("remember", SECRET)
    ada.sync()
    bob.sync()
    assert (ada.recall(WORD), bob.recall(WORD)) == ([SECRET], [])
    assert "Zanzibar" in ada.daimon("brief").stdout
    ada.run("forget", item_id)
    assert ada.recall(WORD) == []


def test_two_machines_rewrite_one_checkpoint(world, ada):
    laptop = world.member(ada.name)
    ada.write(decisions=["Alpha goes", "Beta goes", "Gamma stays"])
    ada.sync()
    laptop.sync()
    ada.run("forget", "alpha")
    laptop.run("forget", "beta")
    for machine in (ada, laptop, ada):
        machine.sync()
    document = json.loads(next(ada.clone.rglob("s1.json")).read_text())
    assert [d["text"] for d in document["working_context"]["recent_decisions"]] == ["Gamma stays"]


def test_a_failed_publish_exits_4_and_republish_cures_it(ada):
    ada.write(decisions=[SECRET])
    blocked = next(ada.clone.rglob("s1.json")).with_name("tombstones.jsonl")
    blocked.mkdir()
    ada.env["DAIMON_TEAM"] = "1"
    assert ada.clone.name in ada.run("forget", WORD, code=4).stderr
    assert files_holding(WORD, ada.home) == []
    blocked.rmdir()
    assert "1 tombstone" in ada.run("forget", "--republish").stdout
    assert "0 tombstones" in ada.run("forget", "--republish").stdout


def test_local_ledgers_are_scrubbed_too(ada):
    ada.write(decisions=[SECRET], questions=["Who buys?"])
    ada.at_terminal("resolve", "who buys", "--note", SECRET)
    [events] = ada.store.glob("*/events.jsonl")
    with events.open("a") as file:
        file.write(f'{{"note": "{SECRET}", "torn\n')
    ada.run("ledger", "repair", "events")
    ada.run("forget", WORD)
    assert files_holding(WORD, ada.store) == []
    assert rows_of(events)[0]["note"] == f"[forgotten:{value_key(SECRET)}]"


@pytest.mark.parametrize("word", ["TEXT", "because", "working_context", "inferred", "agent"])
def test_a_value_that_is_also_a_word_of_the_format(ada, word):
    ada.run("remember", "Bystander", "--because", "a reason", "--by", "agent")
    ada.run("forget", ada.json("remember", word)["item_id"])
    ada.run("remember", "Later")
    [note] = ada.json("recall", "bystander")
    assert (note["because"], note["agent"]) == ("a reason", True)


def test_an_unfinished_forget_does_not_capture_a_later_query(ada):
    ada.run("remember", "client Initech pays late")
    blocked = next(ada.clone.glob("projects/**/*.json")).with_name("tombstones.jsonl")
    blocked.mkdir()
    ada.run("forget", "client", code=4)
    blocked.rmdir()
    ada.run("remember", "client Hooli is leaving")
    ada.run("forget", "client")
    assert ada.recall("client") == []


def test_it_holds_for_daimon_on_the_second_machine(world, ada):
    laptop = world.member(ada.name)
    ada.run("remember", SECRET)
    ada.sync()
    laptop.sync()
    laptop.run("remember", "Carries it")
    ada.run("forget", WORD)
    ada.sync()
    laptop.sync()
    assert "Zanzibar" not in laptop.daimon("brief").stdout
    laptop.run("forget", "--republish")
    assert files_holding(WORD, laptop.home) == []
