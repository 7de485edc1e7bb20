"""Suggestions, through the server's commands."""

from tests.lsp.editor import eventually
from tests.support.world import files_holding


async def test_counting_editing_accepting_and_dropping(ada, start):
    editor = await start(ada)
    assert await editor.command("review") == []
    prompt = "decision: Amounts are whole cents\ndecision: Okapis are named in logs"
    ada.hook(stdin={"hook_event_name": "UserPromptSubmit", "prompt": prompt})

    async def count():
        return editor.statuses[-1].suggestions if editor.statuses else None

    await eventually(count, lambda number: number == 2)
    [inbox] = (await editor.command("view"))["rows"]
    assert {row["label"] for row in inbox["rows"]} == set(
        prompt.replace("decision: ", "").split("\n")
    )
    assert inbox["role"] == "inbox" and editor.said == []
    kept, dropped = sorted(await editor.command("review"), key=lambda one: one["text"])
    assert (await editor.command("show", id=dropped["item_id"]))["quote"] == dropped["text"]
    await editor.do("edit", kept, text="Amounts are cents")
    await editor.do("confirm", kept)
    await editor.do("retire", dropped)
    await eventually(count, lambda number: number == 0)
    assert [note["standing"] for note in ada.json("recall", '"amounts are cents"')] == [True]
    assert not files_holding("Okapis are", ada.home)
    await editor.command("undo")
    assert [one["text"] for one in ada.json("review")] == [dropped["text"]]
