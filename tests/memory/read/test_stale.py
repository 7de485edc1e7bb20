"""Notes whose code changed or went, and those whose code is only somewhere else."""

import pytest

from daimon_ls.memory.read import file_notes, hover
from tests.support.world import RETRY_PY, checkpoint, days_ago

FILE = "billing/retry.py"
NO_REFUND = RETRY_PY.partition("\n\ndef refund_order")[0]
VOID = "def void_order(order):\n    gateway.cancel(order.payment_id)\n    return order.receipt\n"


def gone(desk, word):
    note = desk.note(word)
    assert note["stale"] == ("names-gone" if note["gone_names"] else None)
    return note["gone_names"]


def share(ada, bob):
    ada.machine.sync()
    bob.machine.sync()


@pytest.mark.parametrize("commit", [None, "Drop refunds"])
def test_a_name_that_went_labels_a_persons_note_and_drops_an_agents(desk, commit):
    desk.run("remember", "charge_card never calls refund_order")
    desk.run("remember", "refund_order is slow")
    desk.run("write-checkpoint", stdin=checkpoint(decisions=["charge_card precedes refund_order"]))
    desk.write({FILE: f"# refund_order was here\n{NO_REFUND}", "NEWS.md": "refund_order"}, commit)
    assert gone(desk, "never") == gone(desk, "precedes") == ["refund_order"]
    assert (desk.place("never"), desk.place("slow")) == ((FILE, 5), (FILE, 1))
    assert [note["standing"] for note in desk.run("notes", FILE)] == [True, True]
    desk.write({FILE: RETRY_PY})
    assert gone(desk, "never") == []


def test_a_name_is_gone_only_if_it_existed_then(desk):
    desk.write({FILE: NO_REFUND, "void.py": VOID})
    desk.run("remember", "Replaced: refund_order")
    desk.run("remember", "Wanted: later_thing, as in SomeLibrary")
    desk.run("remember", "Uncommitted: void_order")
    desk.write({}, "Void instead")
    desk.write({"later.py": "def later_thing(): ...\n"}, "Add")
    desk.write({"later.py": None, "void.py": None}, "Drop")
    found = [gone(desk, word) for word in ("Replaced", "Wanted", "Uncommitted")]
    assert found == [[], [], ["void_order"]]


def test_a_name_that_was_never_committed_is_gone_for_its_author_alone(desks):
    ada, bob = desks
    ada.write({"void.py": VOID})
    ada.run("remember", "void_order is slow")
    ada.write({"void.py": None})
    share(ada, bob)
    assert (gone(ada, "slow"), gone(bob, "slow")) == (["void_order"], [])


def test_a_confirmation_excuses_only_the_names_that_had_gone(desk):
    item_id = desk.run("remember", "charge_card never calls refund_order")["item_id"]
    desk.write({FILE: NO_REFUND})
    assert [note["item_id"] for note in desk.run("review")] == [item_id]
    desk.run("confirm", item_id)
    assert gone(desk, "never") == []
    desk.write({FILE: ""}, "Drop both")
    assert gone(desk, "never") == ["charge_card"]


def test_a_plain_name_and_a_file_can_go(desk):
    desk.write({"void.py": VOID.replace("void_order", "void")}, "Add", when=days_ago(3))
    desk.run("remember", "`void` is slow, unlike `receipt`")
    desk.run("remember", "void.py is frozen")
    desk.write({"void.py": None}, "Drop")
    assert (gone(desk, "slow"), gone(desk, "frozen")) == (["void"], ["void.py"])


def test_daimons_note_goes_by_its_date(desks):
    ada, _ = desks
    ada.write({"void.py": VOID}, "Add", when=days_ago(9))
    ada.write({"void.py": None}, "Drop", when=days_ago(5))
    for days, text in ((11, "Before"), (7, "During"), (3, "After"), (5.01, "Removed")):
        notes = checkpoint(text, decisions=[f"{text} void_order"], created=days_ago(days))
        ada.machine.plant("Ada Lovelace", notes)
    found = [gone(ada, word) for word in ("Before", "During", "After", "Removed")]
    assert found == [[], ["void_order"], [], []]


@pytest.mark.parametrize(
    "names", [("refund_order", "pay_back", "undo_sale"), ("refund", "repay", "undo")]
)
def test_a_note_follows_renames(desk, names):
    first, second, third = (RETRY_PY.replace("def refund_order", f"def {name}") for name in names)
    desk.write({FILE: f"{first}\n"}, "Name", when=days_ago(3))
    desk.run("remember", f"`{names[0]}` is slow")
    desk.run("remember", "retry.py is frozen")
    desk.write({FILE: second}, "Rename")
    assert (desk.place("slow"), gone(desk, "slow")) == ((FILE, 11), [])
    desk.git("mv", FILE, "pay.py")
    desk.git("commit", "-qm", "Move")
    desk.write({"pay.py": third})
    assert (desk.place("slow"), gone(desk, "slow")) == (("pay.py", 11), [])
    assert (desk.place("frozen"), gone(desk, "frozen")) == (("pay.py", 1), [])


def test_a_name_that_is_still_used_is_not_gone_but_follows_a_rename(desk):
    desk.write({"use.py": "charge_card(refund_order(1))\n"}, "Use", when=days_ago(3))
    desk.run("remember", "refund_order is slow")
    desk.run("remember", "charge_card is fast")
    desk.write({FILE: NO_REFUND.replace("charge_card", "bill_card")}, "Half done")
    assert (gone(desk, "slow"), gone(desk, "fast"), desk.place("fast")) == ([], [], (FILE, 4))


def test_another_function_in_its_place_is_no_rename(desk):
    desk.run("remember", "refund_order is slow")
    desk.write({FILE: f"{NO_REFUND}\n\n{VOID}"}, "Replace")
    assert gone(desk, "slow") == ["refund_order"]


@pytest.mark.parametrize("committed", [True, False])
@pytest.mark.parametrize("fetched", [True, False])
def test_code_on_a_teammates_branch_is_stale_only_once_it_has_been_here(desks, committed, fetched):
    ada, bob = desks
    ada.git("switch", "-qc", "voids")
    ada.write({"void.py": VOID, FILE: RETRY_PY.replace("= 3", "= 5")}, committed and "Void")
    ada.run("remember", "Pinned new", "--at", "void.py:1-3")
    ada.run("remember", "Pinned edit", "--at", f"{FILE}:1-5")
    ada.run("remember", "void_order is slow")
    ada.write({}, None if committed else "Void")
    share(ada, bob)
    if fetched:
        bob.git("fetch", "-q", "ada")
    assert [note["stale"] for note in bob.run("recall", "author:ada")] == [None] * 3
    assert (bob.place("new"), bob.place("edit")) == (("void.py", None), (FILE, 1))
    assert f"void.py (on branch {'ada/' * fetched}voids)" in bob.machine.run("notes").stdout
    bob.git("pull", "-q", "--squash", "ada", "voids")
    bob.git("commit", "-qm", "Squashed")
    bob.write({"void.py": None, FILE: RETRY_PY}, "Revert")
    stale = [bob.note(word)["stale"] for word in ("new", "edit", "slow")]
    assert stale == ["lost", "changed", "names-gone"]


def test_ones_own_other_branch_is_not_stale(desk):
    desk.git("switch", "-qc", "voids")
    desk.write({"void.py": VOID})
    desk.run("remember", "void_order is slow", "--at", "void.py:1-3")
    desk.write({}, "Void")
    desk.git("switch", "-q", "main")
    note = desk.note("slow")
    assert (note["stale"], note["location"]["whereabouts"]) == (None, "on branch voids")


def test_a_rebase_hides_nothing(desk):
    desk.write({"void.py": VOID}, "Void")
    desk.run("remember", "Pinned", "--at", "void.py:1-3")
    desk.run("remember", "void_order is slow")
    desk.write({"void.py": None})
    desk.git("commit", "-qam", "Nothing after all", "--amend", "--allow-empty")
    assert (desk.note("Pinned")["stale"], gone(desk, "slow")) == ("lost", ["void_order"])


def test_code_outside_a_sparse_cone_is_not_stale(desk):
    desk.write({"void/order.py": VOID, "billing/use.py": "void_order(1)\n"}, "Void")
    desk.run("remember", "Pinned", "--at", "void/order.py:1-3")
    desk.run("remember", "void_order is slow, as is refund_order")
    desk.write({"billing/use.py": None, FILE: NO_REFUND}, "Drop")
    desk.git("sparse-checkout", "set", "billing")
    desk.git("config", "color.ui", "always")
    note = desk.note("Pinned")
    assert (note["stale"], note["location"]["whereabouts"]) == (
        None,
        "outside this sparse checkout",
    )
    assert gone(desk, "slow") == ["refund_order"]


@pytest.mark.parametrize("option", ["--depth=1", "--filter=blob:none"])
def test_a_clone_that_lacks_history_fetches_none(desks, option):
    ada, bob = desks
    ada.run("remember", "charge_card never calls refund_order")
    ada.write({FILE: NO_REFUND}, "Drop")
    ada.git("config", "uploadpack.allowFilter", "true")
    share(ada, bob)
    origin, root = bob.git("remote", "get-url", "origin"), bob.machine.home / "thin"
    bob.git("clone", "-q", "--origin=ada", option, ada.root.as_uri(), root)
    bob.git("remote", "add", "origin", origin, cwd=root)
    objects = sorted((root / ".git/objects").rglob("*"))
    [note] = bob.run("recall", "never", cwd=root)
    assert (note["location"]["start"], note["stale"]) == (4, None)
    assert sorted((root / ".git/objects").rglob("*")) == objects


def test_standing_notes_lead_however_many_are_newer(desk, memory_of):
    desk.run("remember", "charge_card outlives refund_order", clock=-900_000)
    desk.run("remember", "charge_card is idempotent", clock=-800_000)
    for ending in ("", " before refund_order"):
        notes = [f"charge_card step {n}{ending}" for n in range(24)]
        desk.run("write-checkpoint", stdin=checkpoint(decisions=notes))
    desk.write({FILE: NO_REFUND})
    memory = memory_of(desk.machine)
    file_notes.index_code(memory)
    [place] = file_notes.file_notes(memory, FILE).places
    at_call = hover.hover(memory, "other.py", 1, 1, "charge_card(1)").notes
    for notes in (place.notes, at_call, hover.hover(memory, FILE, 4, 5).notes):
        found = [(note.standing, note.stale) for note in notes[:3]]
        assert found == [(True, None), (True, "names-gone"), (False, None)]
        assert not any(note.stale for note in notes[2:])
    assert place.count == 26
