"""The team as the editor sees it, with real remotes and the real detached sync."""

import asyncio
import os
import time

import pytest

from daimon_ls.lsp.session.sync import delay
from tests.lsp.editor import RETRY, VS_CODE, eventually, marked, path_of, until_gone
from tests.support.world import checkpoint

AUTOSYNC = {"DAIMON_LS_AUTOSYNC": "1"}
CAPPED = "charge_card stops after three attempts"


async def test_a_note_from_the_real_daimon_arrives_by_itself(world, start):
    ada = world.member("Ada Lovelace", tool="daimon")
    bob = world.member("Bob Stone")
    ada.daimon_write(decisions=[{"text": CAPPED, "because": "the gateway bans us"}])
    ada.daimon("team", "sync")

    editor = await start(bob, VS_CODE, env=AUTOSYNC)

    assert await eventually(editor.lenses) == [
        ("def charge_card(order):", f"Decision: {CAPPED} — Ada Lovelace")
    ]
    hover = await editor.hover(marked("charge_card"))
    assert all(part in hover for part in (CAPPED, "gateway bans us", "Ada Lovelace", " · "))
    [symbol] = await editor.symbols("attempts")
    assert CAPPED in symbol.name and symbol.location.uri == editor.uri(RETRY)
    await eventually(lambda: editor.state == "fresh")
    assert "syncing" in [status.state for status in editor.statuses]
    assert editor.statuses[-1].lastSync and editor.lens_refreshes and editor.said == []


async def test_a_write_reaches_a_teammates_editor(ada, bob, start):
    hers = await start(ada, env=AUTOSYNC, syncInterval=0)
    his = await start(bob, env=AUTOSYNC, syncInterval=0)
    await eventually(lambda: hers.state == his.state == "fresh")

    await hers.command("remember", text=CAPPED)
    his.configure(syncInterval=0.02)

    assert "Ada Lovelace" in (await eventually(his.lenses))[0][1]
    await eventually(lambda: hers.statuses[-1].unpushed == 0)


async def test_offline_and_back_without_a_word(ada, start):
    ada.write(decisions=[CAPPED])
    unreachable = "echo 'connect: Network is unreachable' >&2; exit 255 #"
    ada.git("config", "remote.origin.uploadpack", unreachable, cwd=ada.clone)
    editor = await start(ada, env=AUTOSYNC)

    await eventually(lambda: editor.state == "offline")
    assert editor.statuses[-1].unpushed == 1 and await eventually(editor.lenses)

    assert editor.said == []
    told = (await editor.command("sync"))["message"]
    assert told == "Offline. Your notes are queued. Sync will try again."

    ada.git("config", "--unset", "remote.origin.uploadpack", cwd=ada.clone)
    status = await editor.command("sync")
    assert (status["state"], status["unpushed"], editor.said[1:]) == (
        "fresh",
        0,
        ["Shared your notes."],
    )
    await eventually(lambda: editor.state == "fresh")


@pytest.mark.portable
def test_syncs_are_jittered_and_back_off():
    waits = [delay(5, 0) for _ in range(50)]
    assert len(set(waits)) > 1 and all(240 <= wait <= 360 for wait in waits)
    assert delay(5, 2) > 2 * 360 and delay(5, 10_000) <= 1.2 * 1800
    assert delay(120, 3) >= 0.8 * 7200


@pytest.mark.parametrize("env", [{}, {**AUTOSYNC, "DAIMON_DISABLE": "1"}])
async def test_background_syncs_can_be_turned_off(ada, bob, start, env):
    ada.write(decisions=[CAPPED])
    ada.sync()
    editor = await start(bob, env=env, syncInterval=0.001)
    await editor.command("brief")
    await eventually(lambda: editor.state)

    assert "syncing" not in [status.state for status in editor.statuses]
    assert await editor.lenses() == []
    await editor.command("sync")
    assert await eventually(editor.lenses)


QUARANTINE = (
    *("trust", "propose", "--text", CAPPED, "--kind", "decision"),
    *("--reason", "Unsafe", "--evidence", "issue:1", "--item-id"),
)


@pytest.mark.parametrize("withhold", [("forget",), QUARANTINE], ids=["tombstone", "quarantine"])
async def test_a_withheld_note_leaves_the_screen(ada, bob, start, withhold):
    ada.write(decisions=[CAPPED, "We release on Tuesdays"])
    ada.sync()
    bob.sync()
    editor = await start(bob)
    item = (await editor.find("attempts"))["item_id"]
    await eventually(editor.lenses)
    brief = path_of((await editor.command("brief"))["uri"])
    page = path_of((await editor.command("showNotes", ids=[item]))["uri"])
    assert CAPPED in brief.read_text() and CAPPED in page.read_text()
    changes = editor.changes

    ada.at_terminal(*withhold, item, typed="y\n")
    ada.sync()
    bob.sync()

    await eventually(lambda: editor.changes > changes)
    await until_gone(editor.lenses)
    assert await editor.hover(marked("charge_card")) is None
    assert await editor.symbols("attempts") == await editor.recall("attempts") == []
    assert CAPPED not in str(await editor.command("team"))
    await eventually(lambda: "Tuesdays" in brief.read_text() and "no notes" in page.read_text())
    assert CAPPED not in brief.read_text() + page.read_text()


async def test_what_other_programs_write_is_noticed(solo, start):
    editor = await start(solo)
    assert await editor.lenses() == [] and not solo.store.exists()

    solo.daimon_write(decisions=[CAPPED])
    await eventually(editor.lenses)

    solo.run("team", "init", solo.home.parent / "team-memory.git")
    await eventually(lambda: editor.state != "off")
    solo.plant("Bob Stone", checkpoint("b", decisions=["refund_order is idempotent"]))
    await eventually(editor.lenses, lambda found: len(found) == 2)


@pytest.mark.portable
async def test_an_edited_env_file_applies(solo, start):
    editor = await start(solo)
    editor.open(text="def unsaved_function():\n    pass\n")
    await editor.command("brief")

    (solo.home / ".daimon" / "env").write_text('DAIMON_AUTHOR="Countess"\n')

    async def doctor():
        return (await editor.command("doctor", show=False))["markdown"]

    await eventually(doctor, lambda report: "Countess" in report)
    await editor.command("remember", text="unsaved_function stays")
    assert (await eventually(editor.lenses))[0][1].endswith("Countess")


async def test_joining_takes_one_confirmation(world, ada, start):
    ada.write(decisions=[CAPPED])
    ada.sync()
    bob = world.machine("Bob Stone", team=False)
    env_file = bob.home / ".daimon" / "env"
    env_file.write_text("# mine\nOTHER=1\n")
    editor = await start(bob)

    assert await editor.command("join", url=str(world.remote)) is None
    assert "read" in editor.dialogs[0] and not bob.team_dir.exists()

    editor.agrees, editor.typed = True, [str(world.remote)]
    assert (await editor.command("join"))["clone"] == str(bob.clone)
    assert len(editor.dialogs) == 2
    assert env_file.read_text() == "# mine\nOTHER=1\nDAIMON_TEAM=1\n"
    assert await eventually(editor.lenses)
    await editor.command("remember", text="Bob was here")
    await editor.command("sync")
    ada.sync()
    assert ada.recall("Bob was here") == ["Bob was here"]


@pytest.mark.portable
async def test_a_password_stays_out_of_the_dialog(solo, start):
    editor = await start(solo)

    await editor.command("join", url="https://ada:" + "hunter2" + "@forge.invalid/team.git")

    assert "forge.invalid/team.git" in editor.dialogs[0] and "hunter2" not in editor.dialogs[0]


async def test_the_team_view_and_what_is_new(ada, start):
    ada.write(decisions=["We release on Tuesdays"])
    editor = await start(ada)
    await editor.command("markSeen")
    ada.plant("Bob Stone", checkpoint("b", "Refunds", decisions=[CAPPED], questions=["Why?"]))

    team = await eventually(lambda: editor.command("team"), lambda team: len(team["people"]) == 2)

    me, bob = team["people"]
    assert (team["project"], team["joined"], me["own"], me["new"]) == ("acme/shop", True, True, 0)
    assert (bob["author"], bob["topic"]["title"], bob["more"]) == ("Bob Stone", "Refunds", 0)
    assert [(n["title"], n["new"]) for n in bob["decisions"] + bob["questions"]] == [
        (CAPPED, True),
        ("Why?", True),
    ]
    assert team["new"] == bob["new"] >= 2
    await editor.command("markSeen")
    assert (await editor.command("team"))["new"] == 0


async def test_a_broken_file_is_named_and_the_rest_shows(ada, start):
    ada.plant("Bob Stone", checkpoint("good", decisions=[CAPPED]))
    ada.plant("Bob Stone", checkpoint("bad")).write_bytes(b"{\xff")
    editor = await start(ada)

    assert await eventually(editor.lenses)
    status = await editor.command("status", show=True)

    assert "bad.json" in status["report"]
    [shown] = await eventually(lambda: editor.shown_documents)
    assert "bad.json" in path_of(shown.uri).read_text()


async def test_no_git(ada, start):
    ada.write(decisions=[CAPPED])

    editor = await start(ada, env={**AUTOSYNC, "PATH": os.devnull})

    assert (await editor.find("attempts"))["text"] == CAPPED
    assert editor.said == [] and await editor.command("sync")
    assert editor.said == ["Sync needs you. git is not installed, so sync is skipped."]


async def test_an_agents_note_and_a_claimed_quote_are_marked(ada, start):
    note = {"text": CAPPED, "recorded_by": "agent", "trust": "verbatim", "quote": "three"}
    ada.plant("Bob Stone", checkpoint("b", decisions=[note]))
    editor = await start(ada)

    [(_, title)] = await eventually(editor.lenses)

    hover = await editor.hover(marked("charge_card"))
    [symbol] = await editor.symbols("attempts")
    brief = (await editor.command("brief"))["markdown"]
    assert all("Bob Stone's agent" in text for text in (title, hover, symbol.container_name, brief))
    assert "verbatim by their claim" in hover


async def test_a_checkpoint_edited_in_place_is_noticed(ada, start):
    file = ada.plant("Bob Stone", checkpoint("b", decisions=[CAPPED]))
    for path in (file, file.parent):
        os.utime(path, (time.time() - 3600,) * 2)
    editor = await start(ada)
    await eventually(editor.lenses)

    async def after_an_edit():
        file.write_text(file.read_text().replace("three", "seven"))
        await asyncio.sleep(1)
        return await editor.lenses()

    await eventually(after_an_edit, lambda lenses: "seven" in str(lenses))


@pytest.mark.portable
async def test_a_damaged_ledger_explains_the_missing_notes(solo, start):
    solo.write(decisions=[CAPPED])
    editor = await start(solo)
    await eventually(editor.lenses)

    [root] = solo.store.glob("*/root")
    (root.parent / "events.jsonl").write_text("garbage\n")

    await until_gone(editor.lenses)
    await eventually(lambda: editor.state == "attention")
    assert "ledger repair events" in editor.statuses[-1].warnings[0]
