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
    assert state(ada) == ("resolved", "Bob Stone") and ada.json("notes") == []
    answers = ada.run("brief").stdout.split("Answers to your questions")[1]
    assert QUESTION in answers and "Yes, by key" in answers and "Bob Stone" in answers
    assert ada.recall("idempotent") == [QUESTION, "Yes, by key"]
    assert ada.recall("key") == ["Yes, by key", QUESTION]
    [row] = rows_of(next(ada.clone.rglob("resolutions.jsonl")))
    assert set(row) == {"version", "ts", "order", "event_id", "item_id", "state", "author"}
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
    ada.plant("Bob", checkpoint(decisions=["Queue with Redis"]))
    item_id = ada.json("recall", "redis")[0]["item_id"]
    assert "--supersedes" in ada.at_terminal("resolve", item_id, code=2)
    ada.run("remember", "Queue with SQS", "--supersedes", item_id, "--by", "agent")
    assert ada.json("recall", "redis")[0]["state"] == "open"
    ada.run("remember", "Queue with Postgres", "--supersedes", item_id)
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
