"""Two people's notes with the same words share an id. An action reaches only the chosen one."""

from tests.lsp.editor import RETRY, eventually, marked
from tests.support.people import CHARGE
from tests.support.world import RETRY_PY

CAP, ADA, CY = "Cap retries at three", "Ada Lovelace", "Cy Young"
HERE = marked("charge_card")


async def test_each_action_reaches_only_the_chosen_persons_note(world, ada, bob, start):
    for person in (ada, world.member(CY)):
        item_id = person.json("remember", CAP, "--at", CHARGE)["item_id"]
        person.sync()
    bob.sync()
    editor = await start(bob)

    async def note(author):
        [found] = await editor.command("threads", ids=[f"{item_id}@{author}"])
        return found

    await eventually(lambda: editor.command("threads", ids=[item_id]), lambda both: len(both) == 2)
    editor.open(text=RETRY_PY.replace("return False", "raise Declined"))
    flagged = await eventually(lambda: editor.diagnostics.get(editor.uri(RETRY)))
    assert sorted(one.data["author"] for one in flagged) == [ADA, CY]

    for chosen, other in ((ADA, CY), (CY, ADA)):
        editor.open(text=RETRY_PY)
        untouched = await note(other)
        editor.typed = [f"Why, {chosen}?", "We left that gateway"]
        await editor.act(f"Reply to “{CAP}” ({chosen})", HERE)
        await editor.act(f"Confirm “{CAP}” ({chosen})", HERE)
        first, reply = (await note(chosen))["comments"]
        assert "confirmed by Bob Stone" in first["label"] and reply["text"] == f"Why, {chosen}?"

        await editor.do("retire", await note(chosen))
        assert (await note(chosen))["state"] == "retired"
        assert (await note(other))["state"] == "open"
        await editor.command("undo")
        assert (await note(chosen))["state"] == "open"

        await editor.do("replace", await note(chosen), text=f"Cap them at five, {chosen}")
        assert (await note(chosen))["state"] == "superseded"
        now = await note(other)
        assert (now["state"], len(now["comments"])) == ("open", len(untouched["comments"]))
        assert ("confirmed" in now["comments"][0]["label"]) == (other == ADA)
        await editor.command("undo")
        assert (await note(chosen))["state"] == "open"

    page = (await editor.command("showNotes", ids=[f"{item_id}@{CY}"]))["markdown"]
    assert CY in page and ADA not in page
