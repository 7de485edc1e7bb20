"""Asking, settling a duplicate, adopting and editing the team's list, from an editor."""

from daimon_ls.model.times import DAY
from tests.lsp.editor import HELIX, RETRY, eventually, path_of, selecting
from tests.support.people import CHARGE, Member, share

CAP = "Cap retries at three"


async def part(editor, role):
    rows = (await editor.command("view"))["rows"]
    return next((row["rows"] for row in rows if row["role"] == role), [])


async def test_asking_offers_the_teammates(ada, bob, start):
    ada.run("remember", CAP)
    ada.sync()
    bob.sync()
    editor = await start(bob)
    lines = {"start": {"line": 3, "character": 0}, "end": {"line": 4, "character": 0}}
    offers = await editor.command("addressees", uri=editor.uri(RETRY), range=lines)
    assert [one["title"] for one in offers] == ["The whole team", "Ada Lovelace"]

    editor.typed = ["Why three?"]
    await editor.take(offers[1])
    asked = bob.json("show", "Why three")
    assert (asked["to"], asked["location"]["start"]) == (["Ada Lovelace"], 4)

    helix = await start(bob, HELIX)
    draft = (await helix.act("Ask the team", selecting("return True")))["draft"]
    assert "@ before their name: Ada Lovelace" in path_of(draft).read_text()


async def test_a_duplicate_is_shown_before_saving_and_settled_in_review(ada, bob, start):
    ada.run("remember", CAP, "--because", "bans")
    ada.sync()
    bob.sync()
    editor, mine = await start(bob), {"text": "Retries are capped at 3", "because": "my reason"}

    editor.typed = [mine]
    await editor.command("remember")
    assert f"“{CAP}”\nBecause: bans" in editor.dialogs[0] and bob.recall("retries") == [CAP]
    assert (editor.prompts[1].value, editor.prompts[1].note.because) == tuple(mine.values())

    editor.typed, editor.agrees = [mine], "Replace It with Mine"
    await editor.command("remember")
    assert [row["label"] for row in await part(editor, "decisions")] == [mine["text"]]
    await editor.command("undo")

    editor.typed, editor.agrees = ["Retries: cap them at three"], "Save Mine Too"
    assert "nearly the same" not in (await editor.command("remember"))["message"]
    [pair] = await part(editor, "review")
    assert await part(editor, "decisions") == []
    await editor.take(pair["offers"][0])
    assert await part(editor, "review") == []
    await editor.command("undo")

    [item] = await editor.command("review")
    page = await editor.command("page", uri=editor.shown_documents[-1].uri)
    assert [entry["note"]["offers"][0]["name"] for entry in page["entries"]] == ["keep", "keep"]
    [theirs] = [one for one in (item, *item["others"]) if not one["own"]]
    await editor.do("keep", theirs)
    assert [row["label"] for row in await part(editor, "decisions")] == [CAP]


async def test_a_leavers_notes_are_adopted_from_the_view(world, bob, start):
    leaver = Member(world.member("Ada Lovelace"), clock=-360 * DAY)
    leaver.remember(CAP)
    leaver.remember("We release on Tuesdays")
    share(leaver, Member(bob))
    editor = await start(bob)

    *_, adoption = await eventually(lambda: part(editor, "review"))
    assert adoption["label"] == "Adopt 2 notes from Ada Lovelace"
    assert await editor.command("adoptable", uri=editor.uri("")) == [adoption["offer"]]
    await editor.take(adoption["offer"])

    assert bob.json("show", "Tuesdays")["owner"] == "Bob Stone"
    assert await part(editor, "review") == [] == await editor.command("adoptable")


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
    await editor.command("remember", text="Why is it three?", kind="question", at=CHARGE)
    again = await editor.command("remember", text="Log each attempt", at=CHARGE)
    assert "An earlier question of yours is already on that code" in again["message"]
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
