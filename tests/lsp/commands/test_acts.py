"""A note's life, from code actions and commands."""

import pytest

from tests.lsp.editor import HELIX, RETRY, eventually, marked, path_of, until_gone
from tests.support.people import CHARGE
from tests.support.world import RETRY_PY

CAP = "Cap retries at three"
HERE = marked("charge_card")
CHANGED = marked("charge_card", RETRY_PY.replace("return True", "return attempt"))


def teammates_note(ada, bob):
    item_id = ada.json("remember", CAP, "--at", CHARGE, "--because", "banks block us")["item_id"]
    ada.sync()
    bob.sync()
    return item_id


async def verbs(editor, text):
    offered = await eventually(lambda: editor.actions(text), lambda found: len(found) > 2)
    return [title.split(" “")[0] for title in offered if "“" in title]


async def test_a_teammate_confirms_replies_and_retires_and_the_author_is_told(ada, bob, start):
    item_id = teammates_note(ada, bob)
    editor = await start(bob)
    acts = ["Confirm", "Reply to", "Replace", "Adopt", "Retire", "Quarantine", "Forget"]
    assert await verbs(editor, HERE) == acts
    await eventually(lambda: editor.hover(CHANGED), lambda hover: "code changed" in hover)
    [stale] = await editor.command("review", show=False)
    assert (stale["item_id"], stale["review"], stale["stale"]) == (item_id, "stale", "changed")

    await editor.act("Confirm", CHANGED)
    editor.typed = ["Five would *do*", "We left that gateway"]
    await editor.act("Reply to", CHANGED)
    assert await editor.lenses() == [
        ("def charge_card(order):", f"Decision: {CAP} — Ada Lovelace · 1 reply")
    ]
    hover = await editor.hover(CHANGED)
    assert "confirmed by Bob Stone" in hover and "Bob Stone: Five would \\*do\\*" in hover

    await editor.act("Retire", CHANGED)
    assert await editor.lenses() == []
    shown = await editor.command("show", id=item_id[:8])
    assert [act["act"] for act in shown["acts"]].count("retired") == 1
    assert "Because: We left that gateway" in shown["markdown"]
    await editor.act("Reopen", marked("Cap", shown["markdown"]), shown["uri"])
    assert len(await editor.lenses()) == 1

    bob.sync()
    ada.sync()
    author = await start(ada)
    await eventually(lambda: author.statuses and author.statuses[-1].forYou == 2)
    assert "## For you" in (await author.command("brief", show=False))["markdown"]
    assert len((await author.command("team"))["forYou"]) == 2
    await author.command("markSeen")
    await until_gone(lambda: author.statuses[-1].forYou)


@pytest.mark.portable
async def test_an_edit_starts_from_the_words_and_an_open_page_follows(solo, start):
    item_id = solo.json("remember", "Cap retreis", "--at", CHARGE)["item_id"]
    editor = await start(solo)
    await eventually(editor.lenses)
    page = path_of((await editor.command("show", id=item_id))["uri"])
    editor.typed = [CAP]
    await editor.act("Edit", HERE)
    assert editor.prompts[0].value == "Cap retreis"
    assert f"**Decision**: {CAP}" in page.read_text() and "Earlier wordings" in page.read_text()

    sent = {"start": {"line": 10}, "end": {"line": 11}}
    await editor.command("edit", id=item_id, uri=editor.uri(RETRY), range=sent)
    assert [line for line, _ in await editor.lenses()] == ["def refund_order(order):"]
    await editor.command("edit", id=item_id, undo=True)
    assert [line for line, _ in await editor.lenses()] == ["def charge_card(order):"]


async def test_a_replacement_takes_the_place_of_the_note(ada, bob, start):
    teammates_note(ada, bob)
    editor = await start(bob)
    editor.typed = ["Cap retries at five"]
    await editor.act("Replace", HERE)
    assert await editor.lenses() == [
        ("def charge_card(order):", "Decision: Cap retries at five — Bob Stone")
    ]
    since = await editor.command("brief", since="1d", show=False)
    assert "Bob Stone replaced Ada Lovelace's decision" in since["markdown"]
    standing = await editor.command("brief", standing=True, show=False)
    assert "## billing/" in standing["markdown"] and CAP not in standing["markdown"]


async def test_a_private_note_is_marked_and_cannot_be_quarantined(ada, start):
    editor = await start(ada)
    done = await editor.command("remember", text="`charge_card` embarrasses me", private=True)
    [(_, title)] = await eventually(editor.lenses)
    assert title.startswith("Decision (private)") and "private" in await editor.hover(HERE)
    assert "private" in (await editor.symbols("embarrasses"))[0].container_name
    editor.agrees = True
    assert await editor.command("quarantine", id=done["item_id"], reason="no") is None
    assert "is private" in editor.said[-1]


async def test_an_editor_without_prompts_replies_in_a_draft(ada, bob, start):
    item_id = teammates_note(ada, bob)
    editor = await start(bob, HELIX)
    draft = path_of((await editor.act("Reply to", HERE))["draft"])
    assert CAP not in draft.read_text()
    draft.write_text("Agreed\n" + draft.read_text())
    await eventually(lambda: bob.json("show", item_id)["replies"])


async def test_leaving_the_team(ada, bob, start):
    teammates_note(ada, bob)
    editor = await start(bob)
    await eventually(editor.lenses)
    assert await editor.command("leave") is None and await editor.lenses()
    editor.agrees = True
    await editor.command("leave")
    await until_gone(editor.lenses)
    await eventually(lambda: editor.state == "off")
