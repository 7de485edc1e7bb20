"""`review`, key by key on a real terminal."""

from tests.support.clock import DAY
from tests.support.people import CHARGE, REFUND, share

CAP = "Cap retries at three"


def test_thirty_stale_notes_take_a_key_each(ada, bob):
    for number in range(30):
        ada.remember(f"Rule {number} of charging", "--at", CHARGE)
    share(ada, bob)
    bob.change_code("return True", "return attempt")
    listed = bob("review")
    assert [(note["review"], note["stale"]) for note in listed] == [("stale", "changed")] * 30
    assert bob.machine.run("review").stdout.count("Its code changed") == 30

    shown = bob.machine.at_terminal("review", typed="c" * 28 + "rr")
    assert "30 notes dealt with, 0 left" in shown and bob("review") == []
    assert f"daimon-ls retire {listed[-1]['item_id']} --undo" in shown
    share(bob, ada)
    told = ada("brief", "--all")["for_you"]
    assert [act["said"]["text"] for act in told if act["act"] == "retired"] == [
        "its code changed"
    ] * 2


def test_keeping_dropping_skipping_and_undoing_an_agents_decisions(ada):
    ada.agent_writes(decisions=["First", "Second", "Third"], beliefs=["Not a decision"])
    first, second, third = (note["item_id"] for note in ada("review", "--all"))
    ada.machine.at_terminal("review", "--all", typed="r\x1b[Au?crs")
    states = [(n["state"], n["standing"]) for n in (ada("show", i) for i in (first, second, third))]
    assert states == [("open", True), ("retired", False), ("open", False)]


def test_pinning_editing_and_replying(ada):
    ids = {ada.remember(f"Rule {number}", "--at", CHARGE) for number in range(3)}
    ada.change_code("return True", "return attempt")
    typed = f"pnowhere.py:1\np{REFUND}\neA new rule\nwStill unsure\n"
    assert "nowhere.py" in ada.machine.at_terminal("review", "--all", typed=typed)
    notes = [ada("show", item_id) for item_id in ids]
    assert sorted(note["location"]["start"] for note in notes) == [4, 4, 11]
    assert sum(note["replies"] for note in notes) == 1 and "A new rule" in ada.texts("notes")


def test_a_proposal_is_accepted_or_turned_down(ada, bob):
    item_id = ada.remember(CAP, "--at", CHARGE)
    share(ada, bob)
    bob.remember("Cap retries at nine", "--supersedes", item_id, "--by", "agent")
    share(bob, ada)
    ada.machine.at_terminal("review", typed="c")
    assert ada("review") == [] and ada("show", "nine")["state"] == "retired"

    bob.clock = -DAY  # it follows the confirmation all the same
    bob.remember("Cap retries at five", "--supersedes", item_id, "--by", "agent")
    share(bob, ada)
    ada.machine.at_terminal("review", typed="a")
    share(ada, bob)
    [note] = bob("notes")
    assert (note["text"], note["author"], note["standing"]) == ("Cap retries at five", "Ada", True)
    assert bob("show", item_id)["state"] == "superseded" and bob("review") == []


def test_a_confirmation_answers_what_an_agent_had_said(ada):
    item_id = ada.remember(CAP)
    ada.remember("Cap retries at nine", "--supersedes", item_id, "--by", "agent")
    assert [note["review"] for note in ada("review")] == ["proposal"]
    ada("confirm", item_id)
    assert ada("review") == []
