"""Asking, settling a duplicate, adopting and editing the team's list, from an editor."""

from tests.lsp.editor import path_of


async def test_acts_about_people(ada, bob, start):
    cap = ada.json("remember", "Cap retries at three")["item_id"]
    ada.sync()
    bob.sync()
    editor = await start(bob)
    assert [one["name"] for one in await editor.command("members")] == ["Ada Lovelace"]
    await editor.command("remember", text="Why three?", kind="question", to="Ada")
    assert bob.json("show", "Why three")["to"] == ["Ada Lovelace"]
    done = await editor.command("remember", text="Retries are capped at 3")
    assert "says nearly the same" in done["message"]
    await editor.command("keep", id=cap)
    assert bob.json("show", done["item_id"])["state"] == "retired"
    await editor.command("adopt", id=cap)
    assert bob.json("show", cap)["owner"] == "Bob Stone"

    draft = path_of((await editor.command("editTeam"))["draft"])
    draft.write_text(draft.read_text() + "# from an editor\n")
    editor.agrees = True
    assert (await editor.command("editTeam", commit=True))["committed"]
    ada.sync()
    assert "# from an editor" in (ada.clone / "daimon-team.toml").read_text()
