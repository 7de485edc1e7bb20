"""`edit --undo` goes back revision by revision, and never redoes."""

from tests.support.people import share


def test_each_undo_goes_back_one_more_revision(ada, bob):
    item_id = ada.remember("three")

    def after(*options):
        ada("edit", item_id, *options)
        return ada("show", item_id)["text"]

    for text in ("four", "five"):
        after("--text", text)
    assert after("--undo") == "four"
    after("--text", "six")
    assert [after("--undo"), after("--undo")] == ["four", "three"]
    assert "no earlier version" in ada.refused("edit", item_id, "--undo")
    share(ada, bob)
    assert bob("show", item_id)["text"] == "three"
