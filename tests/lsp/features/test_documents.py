"""The checkout's documents in an editor."""

import pytest
from lsprotocol import types
from markdown_it import MarkdownIt

from tests.lsp.editor import RETRY, eventually, marked, path_of
from tests.support.documents import CAP, DOCUMENTS, RULE, add, paths, record
from tests.support.world import RETRY_PY

CHARGE = "def charge_card(order):"


@pytest.fixture
async def editor(solo, start):
    add(solo)
    started = await start(solo)
    await eventually(started.lenses, lambda found: len(found) == 3)
    return started


async def title_on(editor, line):
    return dict(await editor.lenses()).get(line, "")


async def test_lenses_and_hovers(editor):
    (_, top), (_, cap), (_, queue) = await editor.lenses()
    assert top == "Rule: Money: Amounts are whole cents. — money.md"
    assert cap.startswith("Decision record: Cap retries") and cap.endswith("2024-03-01")
    assert "`" not in cap + queue
    [thread] = await editor.command("threads", uri=editor.uri(RETRY), line=3)
    assert thread["comments"][0]["byline"] == CAP.rpartition("/")[2]
    assert queue.startswith("Decision record (proposed): Queue refunds")
    assert len(await editor.lens_results()) == 3
    assert "without asking finance" in await editor.hover(marked("MAX_ATTEMPTS):"))
    hover = await editor.hover(marked("charge_card"))
    assert "three times" in hover and CAP in hover and "perseveres" not in hover


async def test_a_passage_that_names_a_file_is_in_the_hover_of_its_first_line(solo, start):
    add(solo, {"AGENTS.md": f"# Shop\n\n## Layout\n\nNever split `{RETRY}`.\n"})
    editor = await start(solo)
    assert "Never split" in await eventually(lambda: editor.hover(marked("= 3")))
    assert await editor.lens_results() == []


async def test_a_rule_is_one_line_with_a_link(editor):
    page = await editor.command("showNotes", uri=editor.uri(RETRY), line=0)
    [line] = [line for line in page["markdown"].splitlines()[1:] if line]
    assert "Amounts are whole cents" in line and line.endswith(f"/{RULE}#L1)")


async def test_a_document_cannot_put_a_link_an_image_or_html_in_a_hover(editor):
    attack = r"`charge_card` \[go\](command:x) !\[a\](http://a.test/a) \<img src=x\> &lt;b&gt;"
    editor.open(CAP, record("2. Cap", attack))
    hover = await eventually(lambda: editor.hover(marked("charge_card")), lambda h: "go" in h)
    html = MarkdownIt().render(hover)
    assert "<a" not in html and "<img" not in html and "<b>" not in html


async def test_unsaved_edits_and_changes_on_disk(editor):
    refreshes = editor.lens_refreshes
    editor.open(CAP, DOCUMENTS[CAP].replace("three", "nine"))
    assert "nine times" in await title_on(editor, CHARGE)
    await eventually(lambda: editor.lens_refreshes > refreshes)
    editor.close(CAP)
    assert "three times" in await title_on(editor, CHARGE)

    editor.machine.git("rm", "-q", CAP)
    event = types.FileEvent(uri=editor.uri(CAP), type=types.FileChangeType.Deleted)
    editor.workspace_did_change_watched_files(types.DidChangeWatchedFilesParams([event]))
    await eventually(lambda: title_on(editor, CHARGE), lambda title: not title)


async def test_search_leads_to_the_file(editor):
    [row] = await editor.symbols("tuesdays")
    assert (path_of(row.location.uri).name, row.location.range.start.line) == ("AGENTS.md", 2)


async def test_only_a_teammates_note_makes_a_diagnostic(ada, bob, start):
    ada.run("remember", "Refunds are final", "--at", f"{RETRY}:11-12")
    ada.sync()
    bob.sync()
    add(bob)
    editor = await start(bob)
    await eventually(editor.lenses, lambda found: len(found) == 3)
    editor.open(RETRY, RETRY_PY.replace("False", "None").replace("payment_id", "id"))
    [shown] = await eventually(lambda: editor.diagnostics.get(editor.uri(RETRY)))
    assert "Refunds are final" in shown.message


async def test_what_was_found_is_said_without_a_pop_up(editor):
    counts = {"records": 3, "rules": 1, "passages": 2, "files": 1}
    await eventually(lambda: editor.command("status"), lambda s: s["documents"] == counts)
    sentence = "3 decision records and 1 rule, which reach 1 file"
    assert sentence in (await editor.command("brief", show=False))["markdown"]
    summary, part, _ = (await editor.command("view"))["rows"]
    records, rules, instructions, page = part["rows"]
    assert part["open"] and [len(kind["rows"]) for kind in (records, rules)] == [3, 1]
    opened = await editor.take(instructions["rows"][-1]["offer"])
    assert opened == {"uri": editor.uri("AGENTS.md"), "line": 6}
    listing = await editor.take(page["offer"])
    assert sentence in summary["label"] and sentence in listing["markdown"]
    assert paths(listing["notes"]) == paths(editor.machine.json("documents"))
    assert editor.said == []


async def test_opening_replacing_and_undoing(editor):
    cap = await editor.find("three times")
    assert [offer["name"] for offer in cap["offers"]] == ["open", "reply", "replace"]
    await editor.do("open", cap)
    assert (await eventually(lambda: editor.shown_documents))[0].uri == cap["source"]["uri"]
    await editor.do("replace", cap, text="Five attempts are allowed")
    assert "Five attempts" in (title := await title_on(editor, CHARGE)) and "more" not in title
    await editor.command("undo")
    assert "three times" in await title_on(editor, CHARGE)
