import json

from tests.support.world import checkpoint, rows_of

QUESTION = "Is refund_order idempotent?"


def state(machine):
    [note] = machine.json("recall", "kind:question")
    return note["state"], note["settled_by"]


def test_a_teammate_answers_and_everyone_sees_it(ada, bob):
    item_id = ada.json("remember", QUESTION, "--kind", "question")["item_id"]
    ada.sync()
    bob.sync()
    bob.at_terminal("resolve", item_id, "--answer", "Yes, by key", "--note", "kept private")
    bob.sync()
    ada.sync()
    assert state(ada) == ("resolved", "Bob Stone")
    assert [note["text"] for note in ada.json("notes")] == ["Yes, by key"]
    answers = ada.run("brief").stdout.split("For you")[1]
    assert QUESTION in answers and "Yes, by key" in answers and "Bob Stone" in answers
    assert ada.recall("idempotent") == [QUESTION, "Yes, by key"]
    assert ada.recall("key") == ["Yes, by key", QUESTION]
    [row] = rows_of(next(ada.clone.rglob("resolutions.jsonl")))
    assert set(row) == {"version", "ts", "order", "event_id", "item_id", "state", "author", "whose"}
    ada.write()
    assert QUESTION not in ada.daimon("brief").stdout

    ada.at_terminal("reverify", item_id, code=1)
    ada.at_terminal("reverify", item_id, "--evidence", "it charged twice")
    ada.sync()
    bob.sync()
    assert state(bob) == ("open", None) and len(bob.json("notes")) == 1


def test_in_both_directions_with_daimon(ada):
    ada.write(questions=[QUESTION])
    item_id = ada.json("recall", "idempotent")[0]["item_id"]
    ada.at_terminal("resolve", item_id, program="daimon")
    assert state(ada) == ("resolved", ada.name)
    ada.at_terminal("reverify", item_id, "--evidence", "again")
    assert QUESTION in ada.daimon("brief").stdout
    ada.at_terminal("resolve", "refund idempotent")
    assert QUESTION not in ada.daimon("brief").stdout


def test_an_agent_only_leaves_a_claim(ada):
    item_id = ada.json("remember", QUESTION, "--kind", "question")["item_id"]
    ada.run("resolve", item_id, code=2)
    ada.run("resolve", item_id, "--by", "agent", code=2)
    ada.run("resolve", item_id, "--by", "agent", "--evidence", "the test passed")
    assert state(ada) == ("open", None) and not list(ada.clone.rglob("resolutions.jsonl"))
    ada.at_terminal("reverify", item_id)


def test_a_private_notes_id_is_not_published(ada):
    private = ada.json("remember", QUESTION, "--kind", "question", env={"DAIMON_TEAM": "0"})
    ada.at_terminal("resolve", private["item_id"])
    assert not list(ada.clone.rglob("resolutions.jsonl"))
    ada.run("team", "backfill", "--yes")
    assert len(rows_of(next(ada.clone.rglob("resolutions.jsonl")))) == 1


def test_a_teammates_decision_is_superseded_not_resolved(ada):
    ada.plant("Bob", checkpoint(decisions=[{"text": "Queue with Redis", "remembered": True}]))
    item_id = ada.json("recall", "redis")[0]["item_id"]
    assert "--supersedes" in ada.at_terminal("resolve", item_id, code=2)
    ada.run("remember", "Queue with SQS", "--supersedes", item_id, "--by", "agent")
    sqs = {"text": "Queue with SQS", "links": [{"type": "supersedes", "target": item_id}]}
    ada.run("write-checkpoint", "--by", "agent", stdin=checkpoint(decisions=[sqs]))
    assert ada.json("recall", "redis")[0]["state"] == "open"
    ada.at_terminal("remember", "Queue with Postgres", "--supersedes", item_id)
    last = ada.json("recall", "queue")[-1]
    assert (last["text"], last["state"], last["settled_by"]) == (
        "Queue with Redis",
        "superseded",
        ada.name,
    )


def test_a_resolution_holds_in_every_worktree(ada):
    ada.write(questions=[QUESTION])
    ada.git("worktree", "add", "-q", ada.home / "tree")
    ada.at_terminal("resolve", "idempotent", cwd=ada.home / "tree", env={"DAIMON_TEAM": "0"})
    assert state(ada) == ("resolved", ada.name)


def test_one_answer_to_two_questions(ada):
    for question in ("First thing?", "Second thing?"):
        item_id = ada.json("remember", question, "--kind", "question")["item_id"]
        ada.at_terminal("resolve", item_id, "--answer", "Yes")
    assert ada.recall("first") == ["First thing?", "Yes"]
    assert ada.recall("second") == ["Second thing?", "Yes"]


def test_restating_keeps_the_link_and_the_reason_and_going_back_works(ada):
    def states():
        return {note["text"]: note["state"] for note in ada.json("recall", "pool")}

    ten = ada.json("remember", "Pool of ten")["item_id"]
    twenty = ada.json("remember", "Pool of twenty", "--because", "load", "--supersedes", ten)
    ada.run("remember", "Pool of twenty", "--at", "billing/retry.py:1")
    assert states() == {"Pool of ten": "superseded", "Pool of twenty": "open"}
    assert ada.json("recall", "twenty")[0]["because"] == "load"
    assert "reverify" in ada.run("remember", "Pool of ten").stderr
    ada.run("remember", "Pool of ten", "--supersedes", twenty["item_id"])
    assert states() == {"Pool of ten": "open", "Pool of twenty": "superseded"}


def test_resolving_ones_own_decision_leaves_a_teammates_twin_open(ada):
    ada.plant("Bob", checkpoint(decisions=["Use UTC"]))
    ada.at_terminal("resolve", ada.json("remember", "Use UTC")["item_id"])
    assert [(n["author"], n["state"]) for n in ada.json("recall", "utc")] == [
        ("Bob", "open"),
        (ada.name, "resolved"),
    ]


def test_an_agent_neither_closes_nor_takes_over_a_persons_note(ada):
    ada.write(decisions=["Use UTC"])
    ada.run("remember", QUESTION, "--kind", "question")
    closing = {"text": "It is", "links": [{"type": "supersedes", "target": QUESTION}]}
    ada.run(
        "write-checkpoint", "--by", "agent", stdin=checkpoint("s2", decisions=[closing, "Use UTC"])
    )
    assert state(ada) == ("open", None) and not ada.json("recall", "utc")[0]["agent"]


def test_odd_rows_from_a_teammate_are_named_and_break_nothing(ada):
    folder = ada.plant("Bob", checkpoint(questions=[{"text": QUESTION, "id": "o-123456"}])).parent
    row = {"item_id": "o-123456", "state": "reopened", "order": 10**400}
    (folder / "resolutions.jsonl").write_text(json.dumps(row))
    (folder / "tombstones.jsonl").write_text(json.dumps({"key": "\ud800"}))
    assert ada.run("team", "status").stdout.count("row ignored") == 2
    ada.at_terminal("resolve", "o-123456")
    assert state(ada) == ("resolved", ada.name)
