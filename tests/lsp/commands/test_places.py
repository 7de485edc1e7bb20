"""Choosing where a new note applies."""

import pytest

from tests.lsp.editor import HELIX, RETRY, VS_CODE, path_of, selecting
from tests.support.world import RETRY_PY


async def choices(editor, fragment, text=RETRY_PY):
    editor.open(text=text)
    chosen = editor.range(selecting(fragment, text))
    ends = {"start": chosen.start, "end": chosen.end}
    sent = {key: {"line": at.line, "character": at.character} for key, at in ends.items()}
    return await editor.command("places", uri=editor.uri(RETRY), range=sent)


async def test_each_choice_on_a_selection_records_the_note_there(solo, start):
    editor = await start(solo, VS_CODE)
    offers = await choices(editor, "gateway.refund")
    assert [(one["title"], one.get("description")) for one in offers] == [
        ("These lines", f"{RETRY}:12"),
        ("This function", "refund_order"),
        ("This file", RETRY),
        ("This folder", "billing/"),
        ("The whole repository", None),
        ("Warn when someone adds “gateway.refund”", "in the whole repository"),
        ("Warn when someone adds “gateway.refund”", "in billing/"),
    ]

    found = []
    for offer, word in zip(
        offers, ["apple", "banana", "cherry", "damson", "elder", "fig", "grape"], strict=True
    ):
        editor.typed = [word]
        note = solo.json("show", (await editor.take(offer))["item_id"])
        scope, where = note["applies_to"], note["location"]
        found.append((*scope["paths"], *scope["when"]) if scope else (where["start"], where["end"]))

    broad = [
        (RETRY,),
        ("billing/",),
        (".",),
        (".", "gateway.refund"),
        ("billing/", "gateway.refund"),
    ]
    assert found == [(12, 12), (11, 12), *broad]
    assert editor.prompts[5].note.about == (
        "It will apply to the whole repository, when a change adds “gateway.refund”."
    )


async def test_a_trigger_is_the_selected_text_of_one_line(solo, start):
    editor = await start(solo, VS_CODE)
    text = 'GREETING = "😀"; print(GREETING)\nOTHER = 2\n'
    assert (await choices(editor, "print(", text))[-1]["arguments"]["when"] == "print("
    names = [one["name"] for one in await choices(editor, ")\nOTHER", text)]
    assert names == ["lines", "file", "folder", "repository"]


@pytest.mark.parametrize(
    ("path", "first"), [("billing", "billing/"), ("", "."), ("[id].py", "[id].py")]
)
async def test_a_file_or_folder_needs_no_selection(solo, start, path, first):
    (solo.project / "[id].py").write_text("X = 1\n")
    editor = await start(solo)
    offer, *_ = await editor.command("places", uri=editor.uri(path))
    done = await editor.take(offer, text="Keep it small")
    assert solo.json("show", done["item_id"])["applies_to"]["paths"] == [first]


async def test_plain_clients_get_the_choices_as_code_actions(solo, start):
    editor = await start(solo, HELIX)
    assert "Record a rule for this function" in await editor.actions(selecting("return True"))
    done = await editor.act("Record a rule for this folder", selecting("return True"))
    assert "It will apply to billing/." in path_of(done["draft"]).read_text()
