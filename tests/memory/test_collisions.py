"""Different things that share a key or a folder, and one thing under two spellings."""

import json
import sys
import unicodedata

import pytest

from tests.support.world import BIN, checkpoint, files_holding, history_of


def exchange(*machines):
    for machine in (*machines, *machines):
        machine.sync()


@pytest.mark.parametrize("names", [("नीता", "नीति"), ("Ana María", "Ana-María")])
def test_two_people_with_one_folder(world, names):
    first, second, third = (world.member(name) for name in (*names, "Cy"))
    first.write("s1", decisions=["The first one's note"])
    second.write("s1", decisions=["The second one's note"])
    exchange(first, second, third)
    brief = second.json("brief", "--team")
    assert [note["text"] for note in brief["own"]["notes"]] == ["The second one's note"]
    assert [block["author"] for block in brief["teammates"]] == [names[0]]
    assert {b["author"] for b in third.json("brief", "--team")["teammates"]} == set(names)
    assert "DAIMON_AUTHOR" in second.run("remember", "Carries only one's own").stderr
    assert "first one" not in (second.store / "latest.json").read_text()
    assert "same folder" in second.run("doctor").stdout
    theirs = second.json("recall", "first")[0]["item_id"]
    second.at_terminal("resolve", theirs, code=2)
    second.at_terminal("forget", theirs, "--yes")
    assert files_holding("the first one", second.clone) and second.recall("first") == []


@pytest.mark.parametrize("names", [("ada", "Ada"), ("José", unicodedata.normalize("NFD", "José"))])
def test_one_person_under_two_spellings(world, names):
    desk, laptop, bob = (world.member(name) for name in (*names, "Bob"))
    desk.write("s1", questions=["From the desk?"])
    exchange(desk, laptop)
    laptop.write("s2", decisions=["From the laptop"])
    exchange(laptop, desk, bob)
    for machine in (desk, laptop):
        brief = machine.json("brief", "--team")
        assert len(brief["own"]["notes"]) == 2 and brief["teammates"] == []
    [block] = bob.json("brief", "--team")["teammates"]
    assert len(block["notes"]) == 2
    folders = [path.name for path in bob.clone.glob("projects/**/authors/*")]
    assert len({name.casefold() for name in folders}) == len(folders)
    laptop.at_terminal("resolve", "from the laptop")
    exchange(laptop, bob)
    assert bob.json("recall", "laptop")[0]["state"] == "resolved"


def test_a_folder_that_the_disk_spells_in_another_case_is_committed(world):
    ada = world.member("ada")
    ada.run("remember", "Filed under the other spelling")
    [folder] = ada.clone.glob("projects/**/authors/ada")
    folder.rename(folder.with_name("Ada"))
    assert "pushed" in ada.sync().stdout
    assert "other spelling" in history_of(world.remote)


@pytest.mark.parametrize("together", [True, False])
def test_two_notes_that_share_their_first_4096_characters(ada, together):
    texts = ["word " * 900 + ending for ending in ("alpha", "omega")]
    if together:
        ada.write(decisions=texts)
    for text in () if together else texts:
        ada.run("remember", text)
    assert (ada.recall("alpha"), ada.recall("omega")) == (texts[:1], texts[1:])
    assert len({note["item_id"] for note in ada.json("recall", "word")}) == 2
    assert len(ada.json("brief")["own"]["notes"]) == 2
    assert "hides 2 notes" in ada.run("forget", "alpha", "--dry-run").stdout


def test_forgetting_one_yes_leaves_the_others(ada, bob):
    asked = [ada.json("remember", f"Q{n}?", "--kind", "question")["item_id"] for n in range(4)]
    for question in asked[:3]:
        ada.at_terminal("resolve", question, "--answer", "Yes")

    def answers(machine):
        return {n["answers"]: n for n in machine.json("recall", "yes kind:decision")}

    assert "hides 1 note." in ada.run("forget", answers(ada)[asked[0]]["item_id"]).stdout
    ada.at_terminal("resolve", asked[3], "--answer", "Yes")
    exchange(ada, bob)
    assert {q: note["text"] for q, note in answers(bob).items()} == dict.fromkeys(asked[1:], "Yes")


def test_an_answer_is_quarantined_by_its_text_and_cannot_bring_back_a_forgotten_one(ada):
    first, second = (ada.json("remember", q, "--kind", "question")["item_id"] for q in "AB")
    text = "Yes, security approved the runbook"
    ada.at_terminal("resolve", first, "--answer", text)
    proposal = ("--text", text, "--kind", "decision", "--reason", "r", "--evidence", "issue:1")
    ada.at_terminal("trust", "propose", *proposal)
    assert ada.recall("runbook") == []
    ada.run("forget", ada.json("remember", "The client is Globex Corporation")["item_id"])
    ada.at_terminal("resolve", second, "--answer", "The client is Globex Corporation", code=2)


def test_a_forget_counts_every_authors_note(ada):
    ada.run("remember", "Use UTC")
    ada.plant("Bob", checkpoint(decisions=["use  utc"]), project="acme/web")
    assert ada.json("forget", "utc", "--dry-run")["hides"] == 2


def lines_of(machine):
    return [note["location"]["start"] for note in machine.json("notes")]


def test_one_sentence_on_two_functions(ada, bob):
    for at in ("4-8", "11-12", "5-7"):
        ada.run("remember", "Must be idempotent", "--at", f"billing/retry.py:{at}")
    ada.run("remember", "Carries it on")
    exchange(ada, bob)
    assert lines_of(ada) == lines_of(bob) == [5, 11]
    assert ada.recall("idempotent") == ["Must be idempotent"]


def test_two_pins_in_one_checkpoint_and_a_private_one(ada, bob):
    ada.run("remember", "Twice", "--at", "billing/retry.py:1", env={"DAIMON_TEAM": "0"})
    ada.write(decisions=[{"text": "Twice", "at": f"billing/retry.py:{at}"} for at in (4, 11)])
    exchange(ada, bob)
    assert (lines_of(ada), lines_of(bob)) == ([1, 4, 11], [4, 11])


def test_pinning_a_lost_note_again_says_that_it_moved(ada):
    (ada.project / "old.py").write_text("def soon_gone():\n    return 'a distinctive line'\n")
    ada.run("remember", "Moves", "--at", "old.py:1-2")
    (ada.project / "old.py").unlink()
    assert "old.py" in ada.run("remember", "Moves", "--at", "billing/retry.py:4").stderr
    assert lines_of(ada) == [4]


@pytest.mark.parametrize("name", ["sk-button-group-component.py", "gh" + "p_" + "q7" * 18 + ".py"])
def test_a_pin_keeps_a_path_that_looks_like_a_token(world, ada, bob, name):
    for machine in (ada, bob):
        (machine.project / name).write_text("def render_buttons():\n    return 1\n")
    ada.run("remember", "Pinned", "--at", f"{name}:1-2", env={"DAIMON_TEAM": "0"})
    ada.run("team", "backfill", "--yes")
    ada.run("remember", "Carries it on")
    exchange(ada, bob)
    for machine in (ada, bob):
        assert [(n["location"]["path"], n["location"]["drift"]) for n in machine.json("notes")] == [
            (name, "none")
        ]


def test_every_write_says_what_it_redacted(ada):
    secret = "gh" + "p_" + "q7" * 18
    item_id = ada.json("remember", "Open?", "--kind", "question")["item_id"]
    assert "redacted: 1 github-token" in ada.at_terminal("resolve", item_id, "--note", secret)
    assert "redacted: 1 github-token" in ada.run("forget", item_id, "--reason", secret).stdout


@pytest.mark.parametrize(
    "junk", [b"\0" * 8 + b"\n", b"\0" * 4096, b"\0\0\n\0x\n", b"\xff\xfe?\n", b"\xfe\xff\0\0x\n"]
)
def test_every_sound_row_survives_a_repair(ada, junk):
    ada.run("forget", ada.json("remember", "Stays forgotten")["item_id"])
    [ledger] = ada.store.glob("*/events.jsonl")
    rows = ledger.read_bytes() + b'{"item_ref": "x", "note": "caf\xe9"}\n'
    ledger.write_bytes(junk + rows)
    assert ada.json("ledger", "repair", "events")["moved"] == 1
    assert ledger.read_bytes() == rows
    ada.run("remember", "Stays forgotten", code=2)


def test_an_accented_author_under_an_ascii_locale(world):
    jose, bob = world.member("José"), world.member("Bob")
    jose.env |= {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
    assert jose.json("remember", "Café first")["sidecars"]
    exchange(jose, bob)
    assert [(n["author"], n["text"]) for n in bob.json("recall", "cafe")] == [
        ("José", "Café first")
    ]


def test_a_deeply_nested_checkpoint_is_refused_within_bounded_memory(ada):
    nested = "[" * 60 + ",".join(["0"] * 1_900_000) + "]" * 60
    given = json.dumps(checkpoint())[:-1] + f', "extra": {nested}}}'
    capped = ("sh", "-c", 'ulimit -v 800000; exec "$@"', "sh", sys.executable, BIN / "daimon-ls")
    assert "4 MiB" in ada.call(*capped, "write-checkpoint", stdin=given, code=1).stderr
    assert not ada.store.exists()
