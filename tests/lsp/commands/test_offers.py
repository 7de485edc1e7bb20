"""What a client that draws notes itself gets: threads, offers, forms, undo and the Team view."""

import pytest

from tests.lsp.editor import HELIX, RETRY, eventually, marked, path_of, selecting, until_gone
from tests.support.people import CHARGE
from tests.support.world import RETRY_PY

CAP = "Cap retries at three"
QUESTION = "Is refund_order safe to call twice?"


def exchange(*people):
    for person in (*people, people[0]):
        person.sync()


def names(note):
    return [offer["name"] for offer in note["offers"]]


async def sections(editor):
    return {row["role"]: row for row in (await editor.command("view"))["rows"]}


async def test_a_thread_has_the_note_its_replies_and_what_this_user_may_do(ada, bob, start):
    ada.run("remember", CAP, "--at", CHARGE, "--because", "banks *block* us")
    exchange(ada, bob)
    bob.run("reply", "cap retries", "Agreed")
    editor = await start(bob)
    editor.open(text=RETRY_PY.replace("return True", "return attempt"))

    [thread] = await eventually(lambda: editor.command("threads", uri=editor.uri(RETRY), line=3))

    note, reply = thread["comments"]
    assert note["markdown"] == (
        f"{CAP}\n\n> Because: banks \\*block\\* us\n\n**May be out of date:** its code changed."
    )
    assert (note["byline"], reply["byline"]) == ("Ada Lovelace", "Bob Stone")
    assert names(thread) == [
        "confirm",
        "reply",
        "replace",
        "pin",
        "adopt",
        "retire",
        "quarantine",
        "forget",
    ]
    assert names(reply) == ["edit", "takeBack", "quarantine", "forget"]
    await editor.do("takeBack", reply)
    assert bob.json("show", "cap retries")["replies"] == 0


async def test_a_form_says_who_reads_and_takes_a_reason_and_privacy(ada, start):
    editor = await start(ada)
    editor.typed = [{"text": "Two\nlines", "because": "a reason", "private": True}]

    await editor.act("Record a decision", selecting("return True"))

    assert editor.prompts[0].note.readers == "Your team will read this."
    assert editor.prompts[0].prompt.startswith("Your team will read this. It will be pinned")
    note = await editor.find("lines")
    assert (note["text"], note["because"], note["private"]) == ("Two\nlines", "a reason", True)
    await editor.do("reply", note)
    assert editor.prompts[1].note.readers == "Only you will read this: it is private."


@pytest.mark.portable
async def test_refused_words_are_asked_for_again(solo, start):
    editor = await start(solo)
    editor.typed = [{"text": CAP, "because": "x" * 20_001}, {"text": CAP, "because": "shorter"}]

    await editor.command("remember")

    assert (editor.prompts[1].value, len(editor.prompts[1].note.because)) == (CAP, 20_001)
    note = await editor.find("retries")
    await editor.do("reply", note, text="y" * 20_001, typed=True)
    assert note["because"] == "shorter" and editor.prompts[2].value == "y" * 20_001


ACTS = {
    "answer": (QUESTION, "Within a day"),
    "resolve": (QUESTION, None),
    "confirm": (CAP, None),
    "reply": (CAP, "Agreed"),
    "replace": (CAP, "Cap them at five"),
    "retire": (CAP, "We left that gateway"),
    "quarantine": (CAP, "Unreviewed"),
}


async def test_every_act_is_undone_from_its_message(ada, bob, start):
    ada.run("remember", CAP, "--at", CHARGE)
    ada.run("remember", QUESTION, "--kind", "question")
    exchange(ada, bob)
    editor = await start(bob, offers=True)
    editor.agrees = True

    async def seen():
        notes = await editor.command("recall", query="is:standing")
        kept = ("text", "replies", "confirmed_by", "answer")
        return sorted(str([n[key] for key in kept]) for n in notes if n["state"] == "open")

    before = await eventually(seen, lambda notes: len(notes) == 2)
    for name, (text, typed) in ACTS.items():
        editor.typed = [typed]
        await editor.do(name, (await editor.command("recall", query=f'"{text}"'))[0])
        assert await seen() != before, name
        assert editor.said[-1].endswith(", and queued for the team.") and len(editor.said[-1]) <= 55
        await editor.press("Undo")
        assert await seen() == before, name
    assert await editor.command("undo") is None and editor.said[-1] == "There is nothing to undo."


async def test_an_agents_proposal_is_accepted(ada, start):
    old = ada.json("remember", CAP, "--at", CHARGE)["item_id"]
    ada.run("remember", "Cap retries at five", "--supersedes", old, "--by", "agent")
    editor = await start(ada)
    [row] = (await sections(editor))["review"]["rows"]
    assert row["label"] == f"[proposal] {CAP}"

    await editor.do("accept", row["note"])

    assert [note["text"] for note in ada.json("notes", "--standing")] == ["Cap retries at five"]


async def test_the_view_leads_with_what_needs_the_user_and_has_each_note_once(ada, bob, start):
    bob.run("remember", QUESTION, "--kind", "question")
    bob.run("remember", "Who is on call?", "--kind", "question")
    exchange(bob, ada)
    ada.run("remember", CAP, "--at", CHARGE)
    ada.run("remember", "We release on Tuesdays")
    ada.write(decisions=["Logs are kept for a week"])
    ada.at_terminal("resolve", "safe twice", "--answer", "Within a day")
    exchange(ada, bob)
    editor = await start(bob)
    editor.open(text=RETRY_PY.replace("return True", "return attempt"))

    found = await sections(editor)

    order = ["forYou", "changes", "decisions", "questions", "working"]
    assert list(found) == order and not found["working"]["open"]
    labels = {role: [row["label"] for row in found[role]["rows"]] for role in order}
    assert labels["forYou"] == [f"Ada Lovelace answered “{QUESTION}”: Within a day"]
    assert labels["changes"] == [f"[changed] {CAP}"]
    assert labels["decisions"] == ["We release on Tuesdays"]
    assert found["decisions"]["description"] == "1, and 2 above"
    assert (await editor.command("view", rows=False))["new"] == 3
    assert (await editor.symbols("twice"))[0].name.startswith("[resolved] ")


async def test_pages_have_titles_and_give_their_notes(ada, start):
    ids = [ada.json("remember", text)["item_id"] for text in (CAP, "We release on Tuesdays")]
    editor = await start(ada)

    uris = [(await editor.command("show", id=each))["uri"] for each in (*ids, ids[0])]

    title = "Decision by Ada Lovelace"
    assert [path_of(uri).stem for uri in uris] == [title, f"{title} (2)", title]
    page = await editor.command("page", uri=uris[0])
    [entry] = page["entries"]
    assert entry["note"]["item_id"] == ids[0] and CAP in page["markdown"].split("\n")[entry["line"]]
    assert await editor.command("page", uri=editor.uri(RETRY)) is None


@pytest.mark.portable
async def test_three_long_notes_fit_a_hover(solo, start):
    long = "words " * 66
    solo.write(decisions=[{"text": f"`charge_card` {n} {long}", "because": long} for n in range(5)])
    editor = await start(solo)

    hover = await eventually(lambda: editor.hover(marked("charge_card")))

    lines = [line for line in hover.split("\n") if line.strip(" -")]
    assert hover.count("*Because: ") == 3 and sum(1 + len(line) // 90 for line in lines) <= 10


@pytest.mark.portable
async def test_a_draft_edits_a_note_and_does_not_keep_its_words(solo, start):
    solo.run("remember", "Cap retreis", "--at", CHARGE, "--because", "banks")
    editor = await start(solo, HELIX)
    editor.reads_what_it_shows = read = []

    draft = path_of((await editor.act("Edit", marked("charge_card")))["draft"])
    await until_gone(draft.exists)
    draft.write_text(read[0].replace("retreis", "retries").replace("banks", "the gateway"))

    assert (await editor.find("gateway"))["text"] == "Cap retries"
    await editor.act("Undo the edit", marked("charge_card"))
    assert (await editor.find("retreis"))["because"] == "banks"


@pytest.mark.portable
async def test_a_lost_note_is_pinned_by_a_code_action(solo, start):
    (solo.project / "old.py").write_text("LIMIT = 7\nFLOOR = 2\n")
    solo.run("remember", "Keep this until March", "--at", "old.py:1-2")
    (solo.project / "old.py").unlink()
    editor = await start(solo, HELIX)

    await editor.act("Pin “Keep this", selecting("return gateway.refund(order.payment_id)"))

    assert (await editor.find("march"))["location"]["path"] == RETRY


@pytest.mark.parametrize(("setting", "count"), [("auto", 0), ("always", 1)])
@pytest.mark.portable
async def test_hints_can_be_forced(solo, start, setting, count):
    solo.run("remember", CAP, "--at", CHARGE)
    editor = await start(solo, inlayHints=setting)
    await eventually(editor.lenses)

    assert len(await editor.hints()) == count
    assert ("Show the notes here" in await editor.actions(marked("charge_card"))) == bool(count)


@pytest.mark.portable
async def test_a_crowded_line_offers_the_acts_of_every_note(solo, start):
    solo.write(decisions=[f"charge_card keeps its {part}" for part in ("cap", "log", "key", "fee")])
    editor = await start(solo, HELIX)

    offered = await eventually(lambda: editor.actions(marked("charge_card")), lambda o: len(o) > 3)

    assert next(iter(offered)) == "Show the notes here"
    assert sum(title.startswith("Reply to") for title in offered) == 4
