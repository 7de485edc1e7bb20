"""`confirm`, and how long a standing note lives."""

from tests.support.clock import DAY
from tests.support.people import CHARGE, REFUND, TEAM_OFF, share
from tests.support.world import history_of

CAP = "Cap retries at three"


def test_a_teammate_confirms_a_note_whose_code_changed(world, ada, bob):
    item_id = ada.remember(CAP, "--at", CHARGE)
    share(ada, bob)
    for member in (ada, bob):
        member.change_code("return True", "return attempt")
    assert bob("show", item_id)["stale"] == "changed"
    assert "daimon-ls confirm" in ada.refused("reverify", item_id, "--evidence", "it holds")

    bob("confirm", item_id)
    share(bob, ada)
    for reader in (ada, bob):
        [note] = reader("notes")
        assert (note["stale"], note["author"], note["confirmed_by"]) == (None, "Ada", ["Bob"])
    assert ada.told() == [("confirmed", "Bob", None)]
    assert history_of(world.remote).count(CAP) == 1

    ada.remember("A later note, which carries the first")
    bob("confirm", item_id, "--undo")
    share(bob, ada)
    assert [reader("show", item_id)["stale"] for reader in (ada, bob)] == ["changed"] * 2
    assert "have not confirmed" in bob.refused("confirm", item_id, "--undo")


def test_a_confirmation_moves_the_pin_until_its_author_does(ada, bob):
    item_id = ada.remember(CAP, "--at", CHARGE)
    share(ada, bob)
    bob("confirm", item_id, "--at", REFUND)
    ada("edit", item_id, "--text", "Cap attempts at three")
    share(ada, bob)
    assert [note["location"]["start"] for note in ada("notes")] == [11]
    ada("edit", item_id, "--at", "billing/retry.py:1-1")
    share(ada, bob)
    assert [note["location"]["start"] for note in bob("notes")] == [1]


def test_a_note_whose_code_is_gone_stands_without_a_pin(ada):
    item_id = ada.remember("Money goes back the way it came", "--at", REFUND)
    (ada.machine.project / "billing" / "retry.py").write_text("LIMIT = 1\n")
    assert ada("show", item_id)["stale"] == "lost"
    assert "no longer pinned" in ada("confirm", item_id)["message"]
    assert (ada("show", item_id)["stale"], ada("notes"), ada("review")) == (None, [], [])


def test_a_working_note_becomes_standing_and_outlasts_its_checkpoint(ada, bob):
    ada.agent_writes(beliefs=["The gateway drops idle connections"])
    share(ada, bob)
    bob("confirm", "idle connections", "--at", CHARGE)
    ada.agent_writes(beliefs=["Something else"])
    share(ada, bob)
    [note] = bob.block("Ada")
    assert (note["standing"], note["agent"], note["location"]["via"]) == (True, True, "pin")
    assert bob.texts("notes", "--standing") == ["The gateway drops idle connections"]


def test_two_members_act_at_once_and_everybody_agrees(ada, bob, cy):
    moved, closed = ada.remember(CAP, "--at", CHARGE), ada.remember("Queue with Redis")
    share(ada, bob, cy)
    bob.clock = DAY
    bob("confirm", moved, "--at", REFUND)
    cy("confirm", moved, "--at", "billing/retry.py:1-1")
    bob("confirm", closed)
    cy("retire", closed, "--because", "Redis is gone")
    share(ada, bob, cy)
    assert {reader("show", moved)["location"]["start"] for reader in (ada, bob, cy)} == {11}
    assert {reader("show", closed)["state"] for reader in (ada, bob, cy)} == {"retired"}

    cy("confirm", moved, "--at", CHARGE)  # it follows Bob's, though his is dated tomorrow
    share(cy, ada)
    assert ada("show", moved)["location"]["start"] == 4


def test_acts_made_with_the_team_off_go_out_with_their_notes(ada, bob):
    ada.env = TEAM_OFF
    ada.agent_writes(decisions=[CAP, "Queue with Redis"])
    ada("confirm", "cap retries")
    ada("retire", "redis")
    ada.env = {}
    ada("team", "backfill", "--yes")
    share(ada, bob)
    assert [(note["text"], note["standing"]) for note in bob.block("Ada")] == [(CAP, True)]


def test_standing_notes_last_while_their_author_writes(ada, bob):
    ada.env, ada.clock = {"DAIMON_CARRY": "0"}, -400 * DAY
    ada.remember(CAP, "--at", CHARGE)
    ada.agent_writes(decisions=["A passing thought on retries"])
    ada.clock = 0
    ada.agent_writes(decisions=["This year's work"])
    share(ada, bob)
    assert bob.texts("recall", "retries", "kind:decision") == bob.texts("notes") == [CAP]


def test_those_of_somebody_who_left_wait_in_review_unless_confirmed(ada, bob):
    kept, dropped = ada.remember(CAP), ada.remember("Queue with Redis")
    share(ada, bob)
    bob.clock = 330 * DAY
    assert bob("review") == []
    bob.clock = 340 * DAY
    assert {(n["item_id"], n["review"]) for n in bob("review")} == {
        (kept, "ageing"),
        (dropped, "ageing"),
    }
    bob("confirm", kept)
    bob.clock = 400 * DAY
    assert len(bob.block("Ada")) == 2
    assert bob.texts("review") == bob.texts("recall", "redis") == ["Queue with Redis"]
    bob.clock = 710 * DAY
    assert len(bob("review")) == 2


def test_a_note_does_not_come_back_when_its_successor_ages_out(ada, bob, cy):
    ada.clock = bob.clock = -400 * DAY
    old = ada.remember("Queue with Redis")
    share(ada, bob)
    bob("retire", bob.remember("Queue with Postgres", "--supersedes", old))
    ada.clock = 0
    ada.remember(CAP)
    share(ada, bob, cy)
    assert [(n["item_id"], n["state"]) for n in cy("recall", "queue")] == [(old, "superseded")]


def confirmed_before_the_commit(ada, bob):
    """Both have the code that the note was written on, and only Bob has changed it."""
    commit_all(ada)
    bob.machine.git("fetch", "-q", str(ada.machine.project), "HEAD")
    bob.machine.git("reset", "-q", "--hard", "FETCH_HEAD")
    item_id = ada.remember(CAP, "--at", CHARGE)
    share(ada, bob)
    bob.change_code("return True", "return attempt")
    bob("confirm", item_id)
    share(bob, ada)
    return item_id


def commit_all(member):
    member.machine.git("add", "-A")
    member.machine.git("commit", "-q", "--allow-empty", "-m", "Work")


def pull_code(member, source):
    commit_all(source)
    member.machine.git("pull", "-q", "--ff-only", str(source.machine.project), "HEAD")


def test_a_confirmation_on_code_that_has_not_arrived_is_not_stale(ada, bob):
    item_id = confirmed_before_the_commit(ada, bob)
    [note] = ada("notes")
    assert (note["stale"], note["location"]["drift"], ada("review")) == (None, "none", [])
    ada.change_code("return False", "raise Declined")
    assert ada.texts("diff") == [CAP]
    ada.machine.git("checkout", "-q", ".")

    pull_code(ada, bob)
    assert ada("show", item_id)["location"]["drift"] == "none"
    ada.change_code("return attempt", "return order")
    assert ada("show", item_id)["stale"] == "changed"


def test_code_that_changed_again_after_its_confirmation_is_stale(ada, bob):
    item_id = confirmed_before_the_commit(ada, bob)
    bob.change_code("return attempt", "return order")
    assert bob("show", item_id)["stale"] == "changed"
    pull_code(ada, bob)
    assert ada("show", item_id)["stale"] == "changed"


def test_whoever_confirmed_is_told_when_they_delete_the_code(ada, bob):
    item_id = confirmed_before_the_commit(ada, bob)
    (bob.machine.project / "billing" / "retry.py").write_text("LIMIT = 1\n")
    assert bob("show", item_id)["stale"] == "lost"


def test_a_confirmation_on_committed_code_goes_stale_with_any_change(ada, bob):
    item_id = confirmed_before_the_commit(ada, bob)
    pull_code(ada, bob)
    bob("confirm", item_id)
    share(bob, ada)
    ada.change_code("return attempt", "return order")
    assert ada("show", item_id)["stale"] == "changed"
