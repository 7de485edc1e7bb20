"""Each rule of `model/fold.py` that depends on how acts are stored, once through git."""

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.support.people import CHARGE, REFUND, join, share
from tests.support.world import World, checkpoint

WORDS = "Cap retries at three"


def whole(member, target):
    return {k: v for k, v in member("show", target).items() if k not in ("created", "session_id")}


def test_retiring_ones_own_note_spares_the_same_words_and_keeps_its_reason(ada, bob):
    item_id = ada.remember(WORDS)
    bob.remember(WORDS)
    share(ada, bob)
    ada("retire", item_id, "--because", "we left that gateway")
    share(ada, bob)
    assert {n["author"]: n["state"] for n in bob("recall", "three")} == {
        "Ada": "retired",
        "Bob": "open",
    }
    bob("reverify", f"{item_id}@Bob", "--evidence", "it holds")
    share(bob, ada)
    [retired] = ada("show", item_id)["acts"]
    assert retired["said"]["text"] == "we left that gateway"
    assert "has no note" in bob.refused("show", f"{item_id}@Cy", code=1)


ACTS = {
    "reply": ["reply", "ID", "Is that so?"],
    "confirm": ["confirm", "ID", "--at", REFUND],
    "retire": ["retire", "ID", "--because", "it is over"],
    "reopen": ["reverify", "ID", "--evidence", "it holds"],
    "replace": ["remember", "Cap retries at five", "--supersedes", "ID"],
    "edit": ["edit", "ID", "--text", "Cap retries at four"],
    "answer": ["resolve", "ID", "--answer", "Yes"],
    "propose": ["remember", "Never retry", "--supersedes", "ID", "--by", "agent"],
}


@settings(max_examples=6, suppress_health_check=list(HealthCheck))
@given(
    kind=st.sampled_from(["decision", "question"]),
    acts=st.lists(st.tuples(st.booleans(), st.sampled_from(list(ACTS))), min_size=4, max_size=7),
)
def test_no_act_on_one_persons_note_changes_anothers(tmp_path_factory, kind, acts):
    world = World(tmp_path_factory.mktemp("world"))
    ada, bob = join(world, "Ada"), join(world, "Bob")
    [item_id] = {one.remember(WORDS, "--kind", kind, "--at", CHARGE) for one in (ada, bob)}
    share(ada, bob)
    before = whole(bob, f"{item_id}@Bob")
    for is_bob, act in acts:
        words = [f"{item_id}@Ada" if word == "ID" else word for word in ACTS[act]]
        (bob if is_bob else ada)(*words, code=None)
    share(ada, bob)
    assert whole(bob, f"{item_id}@Bob") == before
    assert whole(ada, f"{item_id}@Bob")["state"] == "open"


def test_the_same_words_at_two_places_keep_each_reason(ada, bob):
    ada.remember("Do not reorder", "--at", CHARGE, "--because", "the lock comes first")
    second = ada.remember("Do not reorder", "--at", REFUND, "--because", "the audit comes first")
    assert ada.remember("Do not reorder", "--at", REFUND) == second
    ada("edit", second, "--because", "the audit log comes first")
    ada.remember("A later note")
    share(ada, bob)
    assert [(n["location"]["start"], n["because"]) for n in bob("notes")] == [
        (4, "the lock comes first"),
        (11, "the audit log comes first"),
    ]
    assert bob.machine.daimon("brief", "--team").stdout.count("Do not reorder") >= 1


def test_a_second_place_keeps_its_reason_whatever_the_first_has_been_through(ada):
    first = ada.remember("Never cache this", "--at", CHARGE)
    second = ada.remember("Never cache this", "--at", REFUND, "--because", "two")
    assert ada.remember("Never cache this", "--at", CHARGE, "--because", "one") == first
    ada("edit", second, "--text", "Other words")
    assert ada("edit", second, "--undo")["item_id"] == second
    ada("edit", first, "--text", "Never cache charges")
    ada("retire", second)
    ada.remember("Never cache this", "--at", "billing/retry.py:1-1", "--because", "three")
    assert [(n["text"], n["because"]) for n in ada("notes")] == [
        ("Never cache this", "three"),
        ("Never cache charges", "one"),
    ]


def test_a_confirmation_does_not_survive_an_edit_of_the_words(ada, bob):
    item_id = bob.remember(WORDS)
    share(bob, ada)
    ada("confirm", item_id)
    share(ada, bob)
    bob("edit", item_id, "--at", CHARGE)
    assert bob("show", item_id)["confirmed_by"] == ["Ada"]
    bob("edit", item_id, "--because", "never mind")
    assert bob("show", item_id)["confirmed_by"] == []
    bob("edit", item_id, "--undo")
    assert bob("show", item_id)["confirmed_by"] == ["Ada"]
    bob("edit", item_id, "--text", "Never cap retries")
    share(bob, ada)
    assert ada("show", item_id)["confirmed_by"] == []
    assert "Ada confirmed an earlier wording" in ada.machine.run("show", item_id).stdout


@pytest.mark.parametrize("text_first", [True, False])
def test_edits_on_two_machines(world, ada, bob, text_first):
    desktop = join(world, "Ada")
    item_id = ada.remember(WORDS, "--because", "old", "--at", CHARGE)
    share(ada, desktop)
    edits = [(ada, "--text", "Cap retries at four"), (desktop, "--because", "new", "--at", REFUND)]
    for member, *change in edits if text_first else edits[::-1]:
        member("edit", item_id, *change)
    for _ in range(2):  # carrying the note on must not lose either edit
        share(ada, desktop, bob)
        for member in (ada, desktop, bob):
            [note] = member("recall", "retries")
            seen = note["text"], note["because"], note["location"]["start"]
            assert seen == ("Cap retries at four", "new", 11)
        ada.remember("Unrelated")
        desktop.remember("Also unrelated")
    assert ada("review") == []

    ada("edit", item_id, "--because", "only the reason")
    share(ada, desktop, bob)
    desktop("edit", item_id, "--because", "")
    share(desktop, ada, bob)
    assert bob("show", item_id)["because"] is None

    ada("edit", item_id, "--because", "from the laptop")
    assert desktop("edit", item_id, "--because", "from the desktop")["sidecars"]
    share(ada, desktop, bob)
    ada.remember("Written afterwards")
    [listed] = ada("review")
    assert listed["review"] == "conflict"
    reasons = {listed["because"], bob("show", item_id)["conflicts"][0]["other"]}
    assert reasons == {"from the laptop", "from the desktop"}
    ada("edit", item_id, "--because", listed["because"])
    assert ada("review") == []


def test_a_replacement_takes_the_old_notes_place(ada, bob):
    pinned, named = bob.remember(WORDS, "--at", CHARGE), bob.remember("refund_order is slow")
    share(bob, ada)
    ada.change_code("return True", "return 1")
    ada.remember("Cap retries at five", "--supersedes", pinned)
    ada.remember("It is fast now", "--supersedes", named)
    assert [(n["text"], n["location"]["start"], n["stale"]) for n in ada("notes")] == [
        ("Cap retries at five", 4, None),
        ("It is fast now", 11, None),
    ]


@pytest.mark.parametrize("writer", ["daimon-ls", "daimon"])
def test_running_out_of_room_to_carry_closes_nothing(ada, bob, writer):
    questions = [f"Is w{n}x still needed?" for n in range(30)]
    ada("write-checkpoint", stdin=checkpoint(questions=questions))
    for number in range(2):
        if writer == "daimon":
            ada.machine.daimon_write(f"later{number}", decisions=[f"One more, {number}"])
        else:
            ada.remember(f"One more, {number}")
    share(ada, bob)
    for member in (ada, bob):
        found = member("recall", "kind:question", "--limit", "99")
        assert [note["state"] for note in found] == ["open"] * 30
    assert set(questions) <= {note["text"] for note in ada("brief", "--all")["own"]["notes"]}
    assert set(questions) <= {note["text"] for note in bob.block("Ada", "--all")}


def test_an_answer_takes_its_questions_place_until_that_is_reopened(ada, bob):
    question = ada.remember("Is this idempotent?", "--kind", "question", "--at", REFUND)
    share(ada, bob)
    for _ in range(2):
        bob("resolve", question, "--answer", "Yes, by key")
        share(bob, ada)
        [answer] = ada("notes")
        seen = answer["text"], answer["question"]["item_id"], answer["location"]["start"]
        assert seen == ("Yes, by key", question, 11)
        ada("reverify", question, "--evidence", "it charged twice")
        share(ada, bob)
        assert [(n["item_id"], n["answer"]) for n in bob("notes")] == [(question, None)]
        assert bob("show", answer["item_id"])["state"] == "retired"
    bob("resolve", question, "--answer", "Yes, by key")
    bob("edit", answer["item_id"], "--text", "Yes, by order id")
    bob("reverify", question, "--evidence", "it charged twice")
    bob("resolve", question, "--answer", "Yes, by key")
    assert bob.texts("notes") == ["Yes, by key"]
