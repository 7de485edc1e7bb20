"""Recording, answering, forgetting and quarantining, from code actions and commands."""

import json

import pytest
from lsprotocol import types

from tests.lsp.editor import (
    HELIX,
    RETRY,
    eventually,
    marked,
    path_of,
    selecting,
    until_gone,
)
from tests.support.world import RETRY_PY, checkpoint, is_private

QUESTION = "Should refund_order be idempotent?"
SECRET = "charge_card bills Zanzibar Holdings twice"
LOOP = "    for attempt in range(MAX_ATTEMPTS):\n        if gateway.charge(order, attempt):\n"


def files_holding(word, *folders):
    paths = [path for folder in folders for path in folder.rglob("*") if path.is_file()]
    return [path for path in paths if word.lower().encode() in path.read_bytes().lower()]


@pytest.mark.windows
async def test_a_decision_is_pinned_to_the_unsaved_selection(solo, start):
    editor = await start(solo)
    editor.typed = ["Three is what the gateway allows"]

    done = await editor.act("Record a decision", selecting(LOOP, "import os\n" * 40 + RETRY_PY))

    assert editor.said == [done["message"]]
    assert RETRY in editor.prompts[0].prompt
    [(line, title)] = await editor.lenses()
    assert line.startswith("for attempt") and "Three is what the gateway allows" in title
    [note] = solo.json("notes")
    start_line = RETRY_PY[: RETRY_PY.index(LOOP)].count("\n") + 1
    assert (note["item_id"], note["kind"]) == (done["item_id"], "decision")
    assert (note["location"]["start"], note["location"]["end"]) == (start_line, start_line + 1)


@pytest.mark.portable
async def test_a_cancelled_prompt_writes_nothing(solo, start):
    editor = await start(solo)

    assert await editor.act("Ask the team", selecting(LOOP)) is None

    assert editor.prompts and editor.said == [] and solo.json("notes") == []


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"text": 7}, "text"),
        ({"text": "Fine", "kind": "rumour"}, "kind"),
        ({"text": "x" * 20_001}, "20,000"),
        ({"text": "Fine", "range": {"start": 3}}, "range"),
        ({"text": "Fine", "range": {"start": {"line": 90}, "end": {"line": 91}}}, "line"),
    ],
)
@pytest.mark.portable
async def test_bad_input_is_named_and_nothing_is_written(solo, start, arguments, cause):
    editor = await start(solo)

    assert await editor.command("remember", uri=editor.uri(RETRY), **arguments) is None

    [message] = editor.said
    assert cause in message and not list(solo.store.glob("*.json"))


@pytest.mark.portable
async def test_a_note_is_not_filed_under_another_project(solo, start):
    editor = await start(solo)
    elsewhere = solo.home / "elsewhere.py"
    elsewhere.write_text("x = 1\n")
    lines = {"start": {"line": 0, "character": 0}, "end": {"line": 0, "character": 1}}

    assert await editor.command("remember", text="No", uri=elsewhere.as_uri(), range=lines) is None

    assert "outside" in editor.said[0] and not list(solo.store.glob("*.json"))


@pytest.mark.portable
async def test_actions_do_not_nag(solo, start):
    solo.write(questions=[QUESTION])
    editor = await start(solo)
    await eventually(editor.lenses)
    by_itself = types.CodeActionTriggerKind.Automatic

    assert await editor.actions(marked("refund_order"), trigger_kind=by_itself) == {}
    assert len(await editor.actions(selecting(LOOP), trigger_kind=by_itself)) == 2
    assert await editor.actions(selecting(LOOP), only=["source.fixAll"]) == {}
    assert [title.split()[0] for title in await editor.actions(marked("refund_order"))] == [
        *("Answer", "Resolve", "Record", "Ask"),
        *("Confirm", "Reply", "Edit", "Retire", "Quarantine", "Forget"),
    ]


async def test_an_answer_settles_a_teammates_question(ada, bob, start):
    ada.write(questions=[QUESTION])
    ada.sync()
    bob.sync()
    editor = await start(bob)
    editor.typed = ["Yes, keyed by payment"]

    await editor.act("Answer", marked("refund_order"))

    answer = f"Decision: {QUESTION} → Yes, keyed by payment — Bob Stone"
    assert [title for _, title in await editor.lenses() if QUESTION in title] == [answer]
    await editor.command("sync")
    ada.sync()
    brief = (await (await start(ada)).command("brief"))["markdown"]
    assert "Bob Stone answered your question" in brief and "Yes, keyed by payment" in brief


@pytest.mark.windows
async def test_resolving_takes_the_lens_away_and_keeps_the_note(solo, start):
    solo.write(questions=[QUESTION])
    editor = await start(solo)

    await editor.act("Resolve", marked("refund_order"))

    assert await editor.lenses() == [] and editor.prompts == []
    assert (await editor.find("idempotent"))["state"] == "resolved"


async def test_forget_asks_first_and_then_leaves_nothing(ada, start):
    ada.write(decisions=[SECRET, "We release on Tuesdays"])
    editor = await start(ada)
    page = path_of((await editor.command("brief"))["uri"])

    assert await editor.act("Forget", marked("charge_card")) is None
    assert all(words in editor.dialogs[0] for words in ("Zanzibar", "every teammate", "history"))
    assert await editor.lenses()

    editor.agrees = True
    assert await editor.act("Forget", marked("charge_card"))
    assert await editor.lenses() == [] and await editor.recall("zanzibar") == []
    assert "Tuesdays" in page.read_text()
    assert files_holding("zanzibar", ada.home / ".cache", ada.home / ".local", ada.store) == []


async def test_a_quarantine_is_a_persons_act(ada, start):
    ada.write(decisions=[SECRET])
    editor = await start(ada)
    editor.typed = ["Not in any review"] * 2

    assert await editor.act("Quarantine", marked("charge_card")) is None
    assert not list(ada.store.glob("*/trust.jsonl"))

    editor.agrees = True
    await editor.act("Quarantine", marked("charge_card"))

    [ledger] = ada.store.glob("*/trust.jsonl")
    [row] = map(json.loads, ledger.read_text().splitlines())
    assert (row["channel"], row["ratified"], row["reason"]) == ("ui", True, "Not in any review")
    assert await editor.lenses() == [] and await editor.symbols("zanzibar") == []
    brief = (await editor.command("brief"))["markdown"]
    assert "withheld: quarantine" in brief and "Zanzibar" not in brief


@pytest.mark.portable
async def test_without_a_dialog_nothing_is_forgotten_or_quarantined(solo, start):
    solo.write(decisions=[SECRET])
    editor = await start(solo, HELIX)
    note = await editor.find("zanzibar")

    offered = await editor.actions(marked("charge_card"))
    assert not any(title.startswith(("Forget", "Quarantine")) for title in offered)
    assert await editor.command("forget", id=note["item_id"]) is None
    assert await editor.command("quarantine", id=note["item_id"], reason="Unsafe") is None

    assert len(editor.said) == 2 and all("terminal" in message for message in editor.said)
    assert solo.recall("zanzibar") == [SECRET]


async def fill_draft(editor, done, text):
    draft = path_of(done["draft"])
    await eventually(lambda: done["draft"] in [shown.uri for shown in editor.shown_documents])
    assert is_private(draft)
    draft.write_text(text + draft.read_text())
    return draft


@pytest.mark.windows
async def test_a_draft_is_recorded_when_saved(solo, start):
    editor = await start(solo, HELIX)
    done = await editor.act("Record a decision", selecting(LOOP))
    editor.open(text="import os\n" * 3 + RETRY_PY)  # the user goes on editing meanwhile

    draft = await fill_draft(editor, done, "# 1 rule\nThree attempts")

    note = await editor.find("attempts")
    assert note["text"] == "# 1 rule\nThree attempts"
    assert editor.texts[editor.uri(RETRY)].splitlines()[note["target"]["line"]] in LOOP
    await until_gone(draft.exists)


@pytest.mark.portable
async def test_words_outlive_the_code_they_were_for(solo, start):
    editor = await start(solo, HELIX)
    done = await editor.act("Record a decision", selecting(LOOP))
    editor.open(text="print('rewritten')\n")

    await fill_draft(editor, done, "Three attempts")

    assert (await editor.find("attempts"))["location"] is None
    assert "not pinned" in (await eventually(lambda: editor.said))[0]


async def test_a_refused_draft_is_kept_and_can_be_mended(ada, start):
    ada.plant("Bob Stone", checkpoint("b", questions=[QUESTION]))
    editor = await start(ada, HELIX)

    draft = await fill_draft(
        editor, await editor.act("Answer", marked("refund_order")), "x" * 20_001
    )
    assert "20,000" in (await eventually(lambda: editor.said))[0] and draft.exists()
    draft.write_text("Yes, keyed by payment")

    await until_gone(draft.exists)
    answer, question = await editor.command("recall", query="keyed", apart=True)
    assert (answer["answers"], question["state"]) == (question["item_id"], "resolved")


async def test_a_note_on_no_code_is_answered_from_its_page(ada, start):
    ada.plant("Bob Stone", checkpoint("b", questions=["Who is on call?", "Do we ship today?"]))
    editor = await start(ada)
    await editor.find("call")
    page = await editor.command("brief")
    editor.typed = ["Tomorrow"]

    offered = await editor.actions(marked("Do we ship", page["markdown"]), page["uri"])
    await editor.execute(offered["Answer “Do we ship today?”"])

    assert (await editor.command("recall", query="ship"))[0]["state"] == "resolved"
    assert (await editor.find("call"))["state"] == "open"


@pytest.mark.parametrize("politely", [True, False])
@pytest.mark.portable
async def test_saving_a_draft_and_quitting_records_it(solo, start, politely):
    editor = await start(solo, HELIX)
    abandoned = await editor.act("Ask the team", selecting(LOOP))
    done = await editor.act("Record a decision", selecting(LOOP, "import os\n" * 3 + RETRY_PY))

    draft = await fill_draft(editor, done, "Three attempts")
    editor.close()  # without its unsaved lines
    if politely:
        await editor.shutdown_session()
    else:
        editor.process.stdin.close()
        await editor.process.wait()

    [note] = solo.json("notes")
    assert RETRY_PY.splitlines()[note["location"]["start"] - 1] == LOOP.splitlines()[0]
    assert not draft.exists() and not path_of(abandoned["draft"]).exists()


@pytest.mark.portable
async def test_typed_words_are_kept_where_nothing_can_be_pinned(solo, start):
    editor = await start(solo)
    editor.typed = ["This format is frozen"]

    done = await editor.act("Record a decision", "$0\0\0$1", "blob.bin")

    assert "not pinned" in done["message"] and solo.recall("frozen") == ["This format is frozen"]


@pytest.mark.portable
async def test_without_lenses_an_action_shows_the_notes(solo, start):
    solo.write(questions=[QUESTION])
    editor = await start(solo, HELIX)

    page = await editor.act("Show the notes", marked("gateway.refund"))

    assert QUESTION in page["markdown"] and editor.shown_documents[0].uri == page["uri"]


@pytest.mark.portable
async def test_actions_reach_every_place_around_the_cursor(solo, start):
    solo.write(questions=["Does charge_card need a timeout?"])
    line = RETRY_PY.splitlines().index("            return True") + 1
    solo.run("remember", "Success ends the loop", "--at", f"{RETRY}:{line}")
    editor = await start(solo)
    await eventually(editor.lenses, lambda found: len(found) == 2)

    offered = list(await editor.actions(marked("return True")))

    assert offered[0] == "Answer “Does charge_card need a timeout?”"
    assert [title for title in offered if title.startswith("Forget")] == [
        "Forget “Success ends the loop”",
        "Forget “Does charge_card need a timeout?”",
    ]
