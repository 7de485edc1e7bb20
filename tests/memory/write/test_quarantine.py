import json
import re
from pathlib import Path

import pytest

from daimon_ls.model.keys import value_key
from tests.support.world import checkpoint, files_holding, rows_of

VALUE = "charge_card may skip the fraud check"
PROPOSE = ("trust", "propose", "--text", VALUE, "--kind", "decision")
PROPOSE += ("--reason", "in no review", "--evidence", "issue:12")


def quarantine(machine, **options):
    return re.search(r"tr-\w+", machine.at_terminal(*PROPOSE, **options))[0]


def share(*machines):
    for machine in machines:
        machine.sync()


def test_a_quarantine_of_another_kind_says_which_kind_would_withhold_the_text(solo):
    solo.run("reply", solo.json("remember", "Cap retries at three")["item_id"], VALUE)
    assert "again with --kind belief" in solo.at_terminal(*PROPOSE)
    as_belief = (part.replace("decision", "belief") for part in PROPOSE)
    assert "again with" not in solo.at_terminal(*as_belief)
    assert VALUE not in solo.run("show", "retries").stdout


@pytest.mark.parametrize("program", ["daimon-ls", "daimon"])
def test_a_teammates_quarantine_and_release(ada, bob, program):
    item_id = bob.json("remember", VALUE)["item_id"]
    bob.run("remember", VALUE, "--kind", "belief")
    elsewhere = bob.checkout("other", None)
    bob.run("remember", VALUE, cwd=elsewhere)
    name = quarantine(ada, program=program)
    share(ada, bob)
    assert files_holding("review", ada.clone) == files_holding("fraud", ada.clone) == []

    assert [note["kind"] for note in bob.json("recall", "fraud", "--all-projects")] == ["belief"]
    assert [note["kind"] for note in bob.json("notes")] == ["belief"]
    brief = bob.run("brief").stdout
    assert "[withheld: quarantine]" in brief and item_id not in brief
    assert VALUE not in bob.daimon("brief", cwd=elsewhere).stdout
    for command in ("forget", "resolve", "reverify"):
        assert "a teammate quarantined this" in bob.at_terminal(command, item_id, code=2)
    assert "1 quarantine from teammates" in bob.run("trust", "list").stdout
    assert bob.json("trust", "list", "--team") == [{"kind": "decision", "count": 1}]
    assert "Ada-Lovelace 20" in bob.at_terminal("trust", "list", "--team")

    ada.at_terminal("trust", "release", name, program=program)
    share(ada, bob)
    assert len(bob.recall("fraud", "--all-projects")) == 3


def test_an_agents_proposal_is_inert(ada):
    ada.run("remember", VALUE)
    ada.run(*PROPOSE, code=2)
    name = ada.json(*PROPOSE, "--by", "agent")["quarantine_id"]
    assert ada.recall("fraud") == [VALUE] and not list(ada.clone.rglob("quarantines.jsonl"))
    ada.run("trust", "confirm", name, code=2)
    ada.at_terminal("trust", "confirm", name, "--by", "agent", code=2)
    ada.at_terminal("trust", "release", name, code=2)
    ada.at_terminal("trust", "dismiss", name)
    assert not list(ada.clone.rglob("quarantines.jsonl"))
    ada.run(*PROPOSE, "--by", "agent")
    ada.at_terminal("trust", "confirm", name)
    assert ada.recall("fraud") == []
    [ours], [daimons] = (
        ada.json("trust", "list"),
        json.loads(ada.daimon("trust", "list", "--json").stdout),
    )
    assert ours["state"] == daimons["state"] == "active" and daimons.keys() <= ours.keys()
    assert "in no review" in ada.run("trust", "show", name).stdout


def test_ones_own_holds_per_project_and_in_every_worktree(world, ada):
    laptop, elsewhere, tree = world.member(ada.name), ada.checkout("other", None), ada.home / "tree"
    ada.git("worktree", "add", "-q", tree)
    for folder in (ada.project, elsewhere):
        ada.run("remember", VALUE, cwd=folder)
    name = quarantine(ada, cwd=tree)
    share(ada, laptop)
    assert (ada.recall("fraud"), ada.recall("fraud", cwd=elsewhere)) == ([], [VALUE])
    assert len(ada.recall("fraud", "--all-projects", cwd=elsewhere)) == 1
    assert laptop.recall("fraud") == [VALUE]
    carried = ada.json("remember", "Next")["session_id"]
    assert carried not in {path.stem for path in files_holding("fraud", ada.home)}
    ada.at_terminal("trust", "release", name)
    assert ada.recall("fraud") == [VALUE]


def test_a_quarantined_reason_is_removed_and_finds_nothing(ada):
    ada.run("remember", "Ship on Friday", "--because", VALUE)
    quarantine(ada)
    assert ada.recall("fraud") == [] and ada.json("recall", "friday")[0]["because"] is None


def test_authors_combine_by_union_and_a_release_reaches_the_holder(world, ada, bob):
    cy = world.member("Cy")
    cy.run("remember", VALUE)
    names = quarantine(ada), quarantine(bob)
    ada.at_terminal("trust", "release", names[0])
    share(ada, bob, cy)
    assert cy.recall("fraud") == []
    bob.git("remote", "set-url", "origin", "git@github.com:acme/moved.git")
    bob.at_terminal("trust", "release", names[1], env={"DAIMON_TEAM": "0"})
    share(bob, cy)
    assert cy.recall("fraud") == [VALUE]


def test_a_failed_publish_and_republish(ada):
    ledger = ada.clone / "projects/acme/shop/authors/Ada-Lovelace/quarantines.jsonl"
    ledger.mkdir(parents=True)
    assert ada.clone.name in ada.at_terminal(*PROPOSE, code=4)
    ledger.rmdir()
    ada.run("trust", "republish", code=2)
    for _ in range(2):
        ada.at_terminal("trust", "republish")
    [published], [local] = rows_of(ledger), rows_of(next(ada.store.glob("*/trust.jsonl")))
    assert all(published[name] == local[name] for name in ("ts", "order", "event_id"))
    assert (published["author"], published["state"]) == ("Ada-Lovelace", "active")


@pytest.mark.parametrize("damage", ["garbage", '{"torn', '{"version": 2}', " " * 2**24], ids=len)
def test_a_damaged_ledger_skips_its_author_while_good_rows_count(ada, damage):
    ada.plant("Cy", checkpoint(decisions=[VALUE, "Cy's other note"]))
    ledger = ada.plant("Bob", checkpoint(decisions=["Bob's note"])).with_name("quarantines.jsonl")
    good = json.dumps({"kind": "decision", "value_key": value_key(VALUE), "state": "active"})
    ledger.write_text(f"{good}\n{damage}")
    done = ada.run("recall", "note fraud")
    assert "Cy's other" in done.stdout and "Bob's" not in done.stdout and VALUE not in done.stdout
    assert "author-skipped" in done.stderr
    where = "quarantines.jsonl:2" if damage.strip() else "16 MiB"
    assert where in ada.run("team", "status").stdout
    ledger.write_text(f"\r\n{good}\r\n", encoding="utf-16")
    assert sorted(ada.recall("note fraud")) == ["Bob's note", "Cy's other note"]


@pytest.mark.parametrize("name", ["events", "trust"])
def test_garbage_in_a_local_ledger_withholds_until_repaired(ada, name):
    ada.run("remember", "Visible again")
    [bucket] = [path for path in ada.store.iterdir() if path.is_dir()]
    ledger = bucket / f"{name}.jsonl"
    ledger.write_text('{"torn')
    done = ada.run("recall", "visible")
    assert "Visible again" in done.stdout and f"{name}.jsonl:1" in done.stderr
    ledger.write_text('{"torn\ngarbage\n')
    done = ada.run("recall", "visible")
    assert "Visible again" not in done.stdout and f"ledger repair {name}" in done.stderr
    assert "Visible" not in Path(ada.json("remember", "Meanwhile")["path"]).read_text()
    ada.run("ledger", "repair", name)
    carried = Path(ada.json("remember", "Afterwards")["path"]).read_text()
    assert "Visible again" in carried and "Meanwhile" in carried
    assert ada.recall("visible") == ["Visible again"]
    aside = rows_of(bucket / f"{name}.quarantined-lines")
    assert [(row["kind"], row["text"]) for row in aside] == [
        ("torn", '{"torn'),
        ("garbage", "garbage"),
    ]


@pytest.mark.parametrize(("option", "value"), [("--text", "too short"), ("--evidence", "trust me")])
def test_a_bad_proposal_writes_nothing(ada, option, value):
    assert option[2:] in ada.run(*PROPOSE, "--by", "agent", option, value, code=1).stderr
    assert ada.json("trust", "list") == []


def test_a_row_that_says_nothing_known_is_named_and_skips_nobody(ada):
    ledger = ada.plant("Bob", checkpoint(decisions=[VALUE])).with_name("quarantines.jsonl")
    ledger.write_text(
        json.dumps({"kind": "idea", "value_key": value_key(VALUE), "state": "active"})
    )
    assert ada.recall("fraud") == [VALUE]
    assert "quarantines.jsonl:1: row ignored" in ada.run("team", "status").stdout


def test_a_released_question_is_open_again(ada):
    ada.write("s1", questions=[VALUE])
    name = re.search(r"tr-\w+", ada.at_terminal(*PROPOSE, "--kind", "question"))[0]
    ada.write("s2")
    ada.at_terminal("trust", "release", name)
    assert [note["state"] for note in ada.json("notes")] == ["open"]
