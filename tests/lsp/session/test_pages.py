"""A page outlives the server that wrote it: it loses what is withheld, and goes on updating."""

import json
import shutil

import pytest

from daimon_ls.system.files import retry_while_locked
from tests.lsp.editor import RETRY, VS_CODE, eventually, marked, path_of
from tests.support.world import checkpoint, files_holding

DOOMED = "charge_card skips the fraud check"
KEPT = "charge_card stops after three attempts"
LOOSE = "We release on Tuesdays"


def forget(machine, text, **options):
    machine.run("forget", text, "--yes", **options)


def quarantine(machine, text):
    evidence = ("--reason", "wrong", "--evidence", "issue:1")
    machine.at_terminal("trust", "propose", "--kind", "decision", "--text", text, *evidence)


def text_of(page):
    return retry_while_locked(page.read_text) if page.exists() else ""


async def shows(page, text, without=None):
    await eventually(
        lambda: text_of(page), lambda now: text in now and not (without and without in now)
    )


async def page_from(editor, command, **arguments):
    return path_of((await editor.command(command, **arguments))["uri"])


async def every_sort_of_page(editor):
    """Each holds both DOOMED and KEPT."""
    await eventually(editor.lenses)
    ids = [note["item_id"] for note in await editor.command("recall", query="charge_card")]
    pages = [
        await page_from(editor, "brief"),
        await page_from(editor, "brief", all=True, authors=["Bob Stone"]),
        await page_from(editor, "showNotes", ids=ids),
        await page_from(editor, "showNotes", uri=editor.uri(RETRY)),
        await page_from(editor, "showNotes", uri=editor.uri(RETRY), line=3),
    ]
    assert all("fraud" in text_of(page) and "attempts" in text_of(page) for page in pages)
    return pages


@pytest.mark.parametrize("withhold", [forget, quarantine])
@pytest.mark.parametrize("when", ["down", "down, with no cache", "back"])
async def test_a_withheld_note_leaves_the_pages_of_an_earlier_server(
    ada, bob, start, withhold, when
):
    bob.write(decisions=[DOOMED, KEPT])
    bob.sync()
    ada.sync()
    first = await start(ada, VS_CODE)
    pages = await every_sort_of_page(first)
    await first.shutdown_session()

    if when == "back":
        await (await start(ada, VS_CODE)).find("fraud")
    withhold(bob, DOOMED)
    bob.sync()
    ada.sync()
    assert files_holding("fraud", ada.home / ".local", pages[0].parent) == []
    if when == "down, with no cache":
        shutil.rmtree(ada.home / ".cache")
    if when != "back":
        await start(ada, VS_CODE)

    for page in pages:
        await shows(page, "attempts", without="fraud")
    ada.run("remember", LOOSE)
    await shows(pages[0], LOOSE)


@pytest.mark.windows
async def test_a_page_from_a_search_result_is_restored(solo, start):
    solo.write(decisions=[LOOSE, "We deploy on Tuesdays"])
    first = await start(solo)
    rows = await eventually(lambda: first.symbols("tuesdays"))
    pages = {row.name: path_of(row.location.uri) for row in rows}
    await first.shutdown_session()
    assert files_holding("tuesdays", solo.home / ".local") == []

    await start(solo)
    forget(solo, LOOSE)

    await shows(pages[LOOSE], "no notes here")
    await shows(pages["We deploy on Tuesdays"], "We deploy")


@pytest.mark.portable
async def test_a_page_stays_with_its_notes_when_their_code_moves(solo, start):
    solo.write(decisions=[KEPT])
    first = await start(solo)
    await eventually(first.lenses)
    page = await page_from(first, "showNotes", uri=first.uri(RETRY), line=3)
    await first.shutdown_session()

    source = solo.project / RETRY
    source.write_text("\n" * 20 + source.read_text())
    await start(solo)

    await shows(page, "#L24")


@pytest.mark.portable
async def test_an_old_page_is_filled_again(solo, start):
    solo.write(decisions=[DOOMED, LOOSE])
    first = await start(solo)
    page = await page_from(first, "showNotes", ids=[(await first.find("tuesdays"))["item_id"]])
    for number in range(12):
        await first.command("showNotes", ids=[f"d-{number:06}"])
    await first.shutdown_session()

    forget(solo, DOOMED)
    await start(solo)

    await shows(page, LOOSE)


@pytest.mark.windows
async def test_a_server_takes_over_the_pages_of_another(solo, start):
    solo.write(decisions=[DOOMED, KEPT])
    one, other = await start(solo), await start(solo)
    pages = [await page_from(one, "brief"), await page_from(other, "brief", all=True)]
    await one.shutdown_session()

    forget(solo, DOOMED)
    solo.run("remember", LOOSE)

    for page in pages:
        await shows(page, LOOSE, without="fraud")


@pytest.mark.parametrize("announced", [False, True], ids=["preview", "opened with no folder"])
async def test_a_nested_repositorys_page_is_restored(solo, start, announced):
    inner = solo.checkout("shop/client", origin=None)
    solo.run("write-checkpoint", stdin=checkpoint(decisions=[DOOMED, KEPT]), cwd=inner)
    first = await start(solo)
    page = await page_from(first, "brief", uri=(inner / RETRY).as_uri())
    await first.shutdown_session()

    editor = await start(solo, folders=[] if announced else None)
    if announced:
        editor.open(page.as_uri())
    forget(solo, DOOMED, cwd=inner)

    await shows(page, "attempts", without="fraud")


@pytest.mark.portable
async def test_a_restored_page_has_its_code_actions(solo, start):
    solo.write(questions=["Do we ship today?"])
    first = await start(solo)
    await first.find("ship")
    page = await first.command("brief")
    await first.shutdown_session()

    editor = await start(solo)
    await editor.act("Resolve", marked("Do we ship", page["markdown"]), page["uri"])

    assert (await editor.find("ship"))["state"] == "resolved"


@pytest.mark.parametrize("deleted", [False, True], ids=["on disk", "deleted"])
@pytest.mark.portable
async def test_a_page_that_nothing_describes_is_emptied(solo, start, deleted):
    solo.write(decisions=[DOOMED])
    page = solo.home / ".cache" / "daimon-ls" / "notes" / "0123abcd" / "team-brief.md"
    editor = await start(solo)
    await editor.find("fraud")
    if deleted:
        editor.open(page.as_uri(), DOOMED)
    else:
        await editor.command("brief")
        page.parent.mkdir()
        page.write_text(DOOMED)

    forget(solo, DOOMED)

    await shows(page, "out of date", without="fraud")


@pytest.mark.portable
async def test_a_report_outlasts_a_forget(solo, start):
    solo.write(decisions=[DOOMED])
    page = await page_from(await start(solo), "doctor")

    forget(solo, DOOMED)

    await shows(page, "# Doctor")


@pytest.mark.portable
async def test_checkouts_that_share_a_bucket_have_their_own_pages(solo, start):
    folders = [solo.checkout(name, origin=None) for name in ("shop.web", "shop-web")]
    editor = await start(solo, folders=folders)

    pages = {await page_from(editor, "brief", uri=folder.as_uri()) for folder in folders}

    assert len(pages) == 2


@pytest.mark.portable
async def test_what_cannot_be_read_in_the_list_of_pages_is_passed_over(solo, start):
    first = await start(solo)
    page = await page_from(first, "brief")
    await first.shutdown_session()
    [file] = (solo.home / ".local" / "state" / "daimon-ls" / "pages").glob("*.json")
    record = json.loads(file.read_text())
    [brief] = record["shown"]
    record["shown"] += [
        7,
        {**brief, "name": "../outside.md"},
        {**brief, "name": "later.md", "kind": "of a later version"},
        {**brief, "name": "damaged.md", "arguments": {"team": []}},
    ]
    file.write_text(json.dumps(record))
    file.with_name("cut-short.json").write_text("{")

    await start(solo)
    solo.run("remember", LOOSE)

    await shows(page, LOOSE)
    assert list(page.parents[1].rglob("*.md")) == [page]
