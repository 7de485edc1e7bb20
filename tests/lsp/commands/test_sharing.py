"""Whenever notes stay on this machine, the editor says so and offers the cure."""

import re

import pytest

from daimon_ls.lsp.render.messages import plain
from tests.lsp.editor import eventually, path_of, until_gone

LIST = "daimon-team.toml"
EARLY = "Written before I joined"


def unshared(editor):
    return [one.label for one in editor.statuses[-1].unshared] if editor.statuses else None


async def shows(editor, *labels):
    await eventually(lambda: unshared(editor) == list(labels))


async def test_sharing_is_turned_on_and_earlier_notes_are_previewed(world, ada, start):
    bob = world.member("Bob Stone", team=False)
    editor = await start(bob, offers=True)
    await shows(editor, "not sharing")
    editor.typed, editor.agrees = [{"text": EARLY, "because": "why not"}], True

    await editor.command("remember")
    assert editor.prompts[0].note.readers == "Only on this machine: sharing is off."
    assert editor.said == ["Decision saved here only: sharing is off."]
    await editor.press("Turn Sharing On…")
    await shows(editor, "1 held back")
    assert (await editor.command("view"))["rows"][0]["role"] == "unshared"
    assert (await editor.command("sync"))["message"] == "Synced, but 1 note is not shared."

    await editor.press("Preview and Share…")
    assert f"decision: {EARLY}\n  because: why not" in editor.dialogs[-1]
    assert f"the team at {world.remote} will" in editor.dialogs[-1]
    assert editor.said[-1] == "Queued 1 note for the team."
    await shows(editor)
    assert (await editor.command("sync"))["message"] == "Shared your notes."
    ada.sync()
    assert ada.recall("joined") == [EARLY]


async def test_a_sync_does_not_say_that_notes_were_shared_while_all_are_held_back(
    world, ada, start
):
    bob = world.machine("Bob Stone", origin="git@forge.invalid:acme/other.git")
    bob.run("team", "init", str(world.remote))
    bob.run("remember", EARLY)
    editor = await start(bob, offers=True)
    editor.agrees = True
    draft = path_of((await editor.command("editTeam"))["draft"])
    draft.write_text(draft.read_text().replace('# "git@', '"git@'))
    await eventually(lambda: editor.said[-1] == "Synced, but 1 note is not shared.")


async def test_a_box_that_promised_to_keep_a_note_here_asks_again_once_sharing_is_on(
    world, ada, start
):
    bob = world.member("Bob Stone", team=False)
    editor = await start(bob, offers=True)

    class SharingStartsWhileTyping(list):
        def pop(self, at):
            (bob.home / ".daimon" / "env").write_text("DAIMON_TEAM=1\n")
            return super().pop(at)

    editor.typed = SharingStartsWhileTyping([EARLY])
    assert await editor.command("remember") is None and bob.recall("joined") == []
    first, second = editor.prompts
    assert first.note.readers.startswith("Only on this machine")
    assert (second.note.readers, second.value) == ("Your team will read this.", EARLY)


async def test_a_long_preview_is_read_first_and_a_forget_leaves_it(world, ada, start):
    bob = world.member("Bob Stone")
    rules = [f"Rule number {number} of the old days" for number in range(20)]
    for text in ("Zanzibar pays late", *rules[:1]):
        bob.run("remember", text, env={"DAIMON_TEAM": "0"})
    bob.run("remember", "My salary is too low", "--private")
    bob.run("remember", "\n".join(rules), env={"DAIMON_TEAM": "0"})
    editor = await start(bob, offers=True)
    await shows(editor, "3 held back")
    editor.agrees = "Keep Them Here"

    assert await editor.command("backfill") is None and editor.dialogs == []
    page = path_of((await eventually(lambda: editor.shown_documents))[0].uri)
    assert "Zanzibar" in page.read_text() and "salary" not in page.read_text()
    bob.at_terminal("forget", "zanzibar", "--yes")
    await until_gone(lambda: "Zanzibar" in page.read_text())

    await editor.press("Share or Keep…")  # it has changed, so it is shown again
    await editor.press("Share or Keep…")
    await shows(editor)
    bob.sync()
    ada.sync()
    assert editor.said[-1] == "They stay on this machine." and ada.recall("rule") == []


async def test_a_project_is_added_to_the_teams_list_by_saving_a_draft(world, ada, start):
    bob = world.machine("Bob Stone", origin="git@forge.invalid:acme/other.git")
    editor = await start(bob, offers=True)
    editor.agrees = True

    await editor.command("join", url=str(world.remote))
    assert editor.said == ["Joined, but the team does not list this project."]
    await shows(editor, "not sharing")
    await editor.press("Add This Project…")

    [shown] = await eventually(lambda: editor.shown_documents)
    draft = path_of(shown.uri)
    offered = draft.read_text()
    assert "acme/other.git" in offered.split("\n")[shown.selection.start.line]
    draft.write_text(offered + "[broken\n")
    await eventually(lambda: "not valid TOML" in editor.said[-1])
    assert unshared(editor) == ["not sharing"]

    draft.write_text(offered.replace('# "git@', '"git@'))
    await shows(editor)
    assert re.search(r'\+ +"git@forge.invalid:acme/other.git",', editor.dialogs[-1])
    assert "@@" not in editor.dialogs[-1]
    await eventually(lambda: ada.sync() and "other.git" in (ada.clone / LIST).read_text())


async def test_an_edit_of_the_list_by_hand_is_not_called_up_to_date(world, ada, start):
    bob = world.machine("Bob Stone", origin="git@forge.invalid:acme/other.git")
    bob.run("team", "init", str(world.remote))
    editor = await start(bob, offers=True)
    await shows(editor, "not sharing")

    by_hand = bob.clone / LIST
    by_hand.write_text(
        by_hand.read_text().replace("repos = [", 'repos = ["git@forge.invalid:acme/other.git", ')
    )
    await shows(editor, "list not committed")

    editor.agrees = True
    await editor.take((await editor.command("view"))["rows"][0]["offer"])
    await shows(editor)
    ada.sync()
    assert "other.git" in (ada.clone / LIST).read_text()


async def test_coming_back_to_the_window_syncs_at_most_once_a_minute(ada, bob, start):
    unreachable = "echo 'connect: Network is unreachable' >&2; exit 255 #"
    bob.git("config", "remote.origin.uploadpack", unreachable, cwd=bob.clone)
    editor = await start(bob, env={"DAIMON_LS_AUTOSYNC": "1"})
    await eventually(lambda: editor.state == "offline")
    bob.git("config", "--unset", "remote.origin.uploadpack", cwd=bob.clone)

    await editor.command("focus")
    await eventually(lambda: editor.state == "fresh")

    ada.run("remember", "Too soon")
    ada.sync()
    await editor.command("focus")
    assert (await editor.command("status"))["state"] == "fresh" and bob.recall("soon") == []


async def test_no_message_has_an_id_a_path_or_the_word_sidecar(ada, bob, start):
    theirs = ada.json("remember", "Cap retries at three")["item_id"]
    ada.sync()
    bob.sync()
    private = bob.json("remember", "This one is mine alone", "--private")["item_id"]
    editor = await start(bob, offers=True)
    editor.agrees = True

    for name, arguments in [
        ("edit", {"id": theirs, "text": "Mine now"}),
        ("resolve", {"id": theirs}),
        ("confirm", {"id": "r-0123456789ab"}),
        ("confirm", {"id": theirs, "undo": True}),
        ("remember", {"text": "Instead", "supersedes": private}),
        ("quarantine", {"id": private, "reason": "No"}),
        ("remember", {"text": "DB_PASS=" + "hunter2hunter2"}),
        ("retire", {"id": private}),
        ("retire", {"id": private}),
        ("forget", {"id": private}),
        ("join", {"url": str(bob.home / "nothing.git")}),
        ("leave", {}),
    ]:
        await editor.command(name, **arguments)

    assert len(editor.said) == 12 and editor.said[0] == "Only Ada Lovelace can edit that note."
    unwanted = rf"\w-[0-9a-f]{{6}}|sidecar|daimon-ls|{re.escape(str(bob.home))}"
    assert [said for said in editor.said if re.search(unwanted, said)] == []


@pytest.mark.parametrize(
    ("said", "shown"),
    [
        (r"C:\Users\ada\notes\x.json: it is empty", "x.json: it is empty."),
        (
            "cannot clone https://forge.invalid/a/b.git",
            "Cannot clone https://forge.invalid/a/b.git.",
        ),
        ("billing/retry.py has 12 lines", "billing/retry.py has 12 lines."),
        (
            "/a/b/events.jsonl:1: damaged; run: daimon-ls ledger repair events --project /c/d",
            "events.jsonl:1: damaged; run: daimon-ls ledger repair events --project /c/d.",
        ),
    ],
)
@pytest.mark.portable
def test_a_message_keeps_what_the_user_needs(said, shown):
    assert plain(said, has_buttons=True) == (shown, [])
