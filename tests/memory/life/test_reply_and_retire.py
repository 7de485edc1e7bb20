"""`reply` and `retire`, what agents may do instead, and who is told."""

from tests.support.clock import DAY
from tests.support.people import CHARGE, share
from tests.support.world import checkpoint

CAP = "Cap retries at three"


def test_a_reply_shows_under_its_note_and_never_alone(ada, bob, cy):
    item_id = ada.remember(CAP, "--at", CHARGE)
    share(ada, bob)
    reply = bob("reply", "cap retries", "charge_card could allow five now")["item_id"]
    share(bob, ada, cy)
    for command in ("recall five", f"recall {reply}", "notes", "notes billing/retry.py:4-5"):
        assert [(n["text"], n["replies"]) for n in cy(*command.split())] == [(CAP, 1)]
    assert cy.block("Bob") == [] and bob("brief")["own"]["notes"] == []
    assert "reply, Bob: charge_card could allow five now" in cy.machine.run("recall", "five").stdout
    assert ada.told() == [("replied", "Bob", "charge_card could allow five now")]

    ada("reply", reply, "Only in the sandbox")
    share(ada, bob)
    assert bob.told() == [("replied", "Ada", "Only in the sandbox")]
    assert "only its author" in ada.refused("retire", reply)
    bob("edit", reply, "--text", "Could it allow five?")
    said = [act["said"]["text"] for act in bob("show", item_id)["acts"]]
    assert said == ["Could it allow five?", "Only in the sandbox"]
    bob("reply", item_id, "--undo")
    share(bob, ada)
    assert (ada("show", item_id)["replies"], ada.told()) == (1, [])


def test_an_answer_and_its_question_go_together(ada, bob, cy):
    question = ada.remember("Is a refund safe twice?", "--kind", "question")
    share(ada, bob)
    bob("resolve", question, "--answer", "Yes, refund_order has a key")
    share(bob, ada, cy)
    assert ada.told() == [("answered", "Bob", "Yes, refund_order has a key")]
    assert ada("brief")["answers"][0]["question"]["item_id"] == question
    assert cy("recall", "kind:question")[0]["answer"]["text"] == "Yes, refund_order has a key"
    for command in (
        "brief --team",
        "notes",
        "brief --standing",
        "recall kind:decision",
        "recall kind:question",
    ):
        shown = cy.machine.run(*command.split()).stdout
        assert "Is a refund safe twice?" in shown and "has a key" in shown, command


def test_anyone_retires_a_note_with_a_reason_and_anyone_restores_it(ada, bob, cy):
    item_id = ada.remember("The gateway is flaky", "--kind", "belief", "--at", CHARGE)
    share(ada, bob)
    assert "--because" in bob.refused("retire", item_id, code=1)
    bob.clock = DAY
    bob("retire", item_id, "--because", "we left that gateway")
    share(bob, ada, cy)
    assert ada.told() == [("retired", "Bob", "we left that gateway")]
    assert cy("notes") == cy.block("Ada") == []
    assert "reverify" in cy.refused("confirm", item_id)
    [closed] = cy("brief", "--since", "1d")["closed"]
    assert (closed["item_id"], closed["said"]["text"]) == (item_id, "we left that gateway")

    cy("reverify", item_id)
    share(cy, ada, bob)
    assert {reader("show", item_id)["state"] for reader in (ada, bob, cy)} == {"open"}
    ada("retire", item_id)
    ada("retire", item_id, "--undo")
    assert ada.texts("notes") == ["The gateway is flaky"]
    assert "not retired" in ada.refused("retire", item_id, "--undo")


def test_retiring_ones_own_copy_spares_a_teammate_with_the_same_words(ada, bob):
    item_id = ada.remember(CAP)
    bob.agent_writes(decisions=[CAP])
    share(ada, bob)
    bob("retire", item_id)
    share(bob, ada)
    assert {n["author"]: n["state"] for n in ada("recall", "cap")} == {
        "Ada": "open",
        "Bob": "retired",
    }


def test_the_author_is_told_who_replaced_or_forgot_a_note(ada, bob):
    replaced, forgotten = ada.remember("Queue with Redis"), ada.remember("Globex pays late")
    share(ada, bob)
    bob.clock = 10  # Ada's quick writes are dated ahead, and the tests do not wait for the clock
    bob.remember("Queue with Postgres", "--supersedes", replaced)
    bob("forget", forgotten, "--yes")
    share(bob, ada)
    assert set(ada.told()) == {
        ("superseded", "Bob", "Queue with Postgres"),
        ("forgot", "Bob", None),
    }
    shown = ada.machine.run("brief").stdout
    assert shown.startswith("For you\n") and "Globex" not in shown
    assert "Bob forgot your decision" in shown and "Bob replaced your decision" in shown

    ada.clock = 60 * DAY
    assert len(ada.told()) == 2  # she has been away
    ada.remember("Back at work")
    assert ada.told() == []


def test_an_agent_replaces_working_notes_and_only_proposes_against_standing_ones(ada, bob):
    standing = ada.remember(CAP, "--because", "the gateway bans us")
    ada.agent_writes(decisions=["Poll every second"])
    share(ada, bob)
    working = bob("show", "poll")["item_id"]
    bob.remember("Poll every minute", "--supersedes", working, "--by", "agent")
    proposed = bob("remember", "Cap retries at five", "--supersedes", standing, "--by", "agent")
    assert "review" in proposed["notices"][0]
    links = [{"type": name, "target": standing} for name in ("edits", "supersedes")]
    ada.agent_writes(decisions=[{"text": CAP, "because": "an agent's guess"}])
    ada.agent_writes(decisions=[{"text": "Never retry", "links": links}])
    share(ada, bob)

    for reader in (ada, bob):
        assert reader("show", working)["state"] == "superseded"
        note = reader("show", standing)
        assert (note["text"], note["because"], note["state"]) == (
            CAP,
            "the gateway bans us",
            "open",
        )
        assert (note["agent"], [act["act"] for act in note["acts"]]) == (False, ["proposed"] * 2)
        assert reader("review")[0]["review"] == "proposal"
    ada("reverify", working)
    assert ada("show", working)["state"] == "open"


def test_an_agent_does_not_make_a_note_standing_by_repeating_it(ada):
    ada("write-checkpoint", stdin=checkpoint(decisions=[CAP]))
    assert not ada("show", ada.remember(CAP, "--by", "agent"))["standing"]
