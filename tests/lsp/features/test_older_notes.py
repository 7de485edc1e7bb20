"""What an editor shows of the working notes that are not current work."""

from tests.lsp.editor import RETRY, eventually, marked
from tests.lsp.features.test_history import with_git_held_up
from tests.support.world import RETRY_PY


async def titles(editor):
    return [title for _, title in await editor.lenses(RETRY)]


async def test_one_lens_counts_them_and_opens_them(solo, start):
    solo.write("one", decisions=["refund_order is slow", "charge_card is slow"])
    solo.write("two", decisions=["charge_card is fast"])
    editor = await start(solo)
    count, lens = await eventually(lambda: titles(editor), lambda found: len(found) == 2)
    assert count == "2 older working notes" and "is fast" in lens and "more" not in lens
    assert "older working note" in await editor.hover(marked("refund_order", RETRY_PY))
    uri = (solo.project / RETRY).as_uri()
    page = (await editor.command("showNotes", uri=uri, older=True, show=False))["markdown"]
    assert page.count("is slow") == 2 and "is fast" not in page


async def test_a_stale_one_does_not_show_before_git_has_answered(solo, start):
    solo.run("remember", "MAX_ATTEMPTS is in the contract")
    pinned = {"text": "Gives up with False", "at": f"{RETRY}:4-8"}
    solo.write(decisions=["charge_card precedes refund_order", pinned])
    changed = RETRY_PY.partition("\n\ndef refund_order")[0].replace("False", "None")
    (solo.project / RETRY).write_text(changed)
    solo.git("commit", "-qam", "Change")
    gate, editor = await with_git_held_up(solo, start)
    try:
        [only] = await eventually(lambda: titles(editor))
        assert "contract" in only
        assert not await editor.hover(marked("charge_card", changed))
    finally:
        gate.touch()


async def test_a_crowded_file_has_its_lenses_before_they_are_counted(solo, start):
    solo.run("remember", "charge_card is never retried twice")
    solo.write("one", decisions=[f"charge_card has quirk number {n}" for n in range(1_100)])
    solo.write("two", decisions=["refund_order is fast"])
    editor = await start(solo)
    first = await titles(editor)
    assert first[0] == "counting older working notes…" and "never retried twice" in first[1]
    counted = await eventually(lambda: titles(editor), lambda found: found[0] != first[0])
    assert counted[:2] == ["1100 older working notes", first[1]]
