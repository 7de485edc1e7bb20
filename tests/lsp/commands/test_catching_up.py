"""What changed lately, what was decided about a folder, and what the editor shows after an act."""

from datetime import date, timedelta

import pytest

from daimon_ls.model.times import DAY
from tests.lsp.editor import RETRY, VS_CODE, eventually, marked, path_of
from tests.support.people import CHARGE, REFUND, Member, share
from tests.support.world import RETRY_PY

CAP, WHY = "Cap retries at three", "We left that gateway"


async def section(editor, role):
    return next(row for row in (await editor.command("view"))["rows"] if row["role"] == role)


async def test_an_old_note_that_was_retired_this_week_is_this_weeks_news(ada, bob, start):
    long_ago, lately = Member(ada, clock=-45 * DAY), Member(ada, clock=-4 * DAY)
    old = long_ago.remember(CAP, "--at", CHARGE)
    long_ago.remember("Retries are logged")
    lately("retire", old, "--because", WHY)
    Member(ada).remember("Refund in full", "--because", "the law says so")
    share(Member(ada), Member(bob))
    editor = await start(bob)
    page, day = (await editor.command("changes"))["markdown"], date.today() - timedelta(4)
    today, earlier = page.split(f"## {day:%A} {day.day} {day:%B %Y}")
    assert "recorded a decision**: Refund in full" in today and "the law says so" in today
    assert "retired" in earlier and WHY in earlier and "logged" not in page
    [row] = (await section(editor, "closed"))["rows"]
    assert row["description"].startswith("retired by Ada Lovelace ")
    assert row["description"].endswith(f" days ago: {WHY}")
    assert await editor.recall("since:1w retries") == [CAP]
    assert await editor.recall("since:1w why do we cap all retries?") == [CAP]
    editor.typed = ["soon", "2d"]
    assert CAP not in (await editor.command("changes", ask=True))["markdown"]
    assert editor.said[-1].startswith("Give a span")


async def test_recall_of_a_folder_and_the_filters_on_offer(solo, start):
    (solo.project / "billing2").mkdir()
    (solo.project / "billing2" / "other.py").write_text("LIMIT = 1\n")
    inside = {CAP: CHARGE, "Amounts are in cents": "billing/", "Type everything": "**/*.py"}
    for text, place in (inside | {"One limit": "billing2/other.py:1-1"}).items():
        Member(solo).remember(text, "--at", place)
    Member(solo).remember("`refund_order` is slow")
    editor = await start(solo)
    await eventually(editor.lenses)
    for query in ("billing/", "in:billing", "./billing", RETRY):
        assert set(await editor.recall(query)) == {*inside, "`refund_order` is slow"}, query
    assert await editor.recall("in:billing cents") == ["Amounts are in cents"]
    assert Member(solo).texts("recall", "in:billing", "cents") == ["Amounts are in cents"]
    assert await editor.recall("in:billing kind:question") == []
    found = await editor.command("recall", query="in:nowhere", remarks=True)
    assert (found["notes"], found["remarks"]) == ([], ["This project has no nowhere."])
    found = await editor.command("recall", query="", remarks=True, typing=True)
    assert {"since:1w", "author:me", "in:billing"} <= {one["text"] for one in found["filters"]}


@pytest.mark.parametrize(
    ("question", "place"),
    [
        ("Why three?", ["--at", CHARGE]),
        ("Why does `charge_card` stop?", []),
        ("Why is this so long?", ["--at", RETRY]),
        (f"Why is {RETRY} so long?", []),
    ],
)
async def test_an_answer_stays_on_the_code_once_with_its_question(ada, bob, start, question, place):
    asked = Member(ada).remember(question, "--kind", "question", *place)
    share(Member(ada), Member(bob))
    editor = await start(bob)
    [(line, _)] = await eventually(editor.lenses)
    await editor.command("resolve", id=asked, answer="Because of `refund_order`")
    [(now, title)] = await editor.lenses()
    assert now == line and "Why" in title and "→ Because" in title
    assert "no longer here" not in str(await editor.command("threads", ids=[asked]))
    assert len(await editor.recall("why")) == len(await editor.recall("because")) == 1


async def test_a_thread_follows_its_note_to_the_replacement_and_back(solo, start):
    old = Member(solo).remember(CAP, "--at", CHARGE)
    editor = await start(solo)
    await editor.command("remember", text="Cap retries at five", supersedes=old)
    [shown] = await editor.command("threads", ids=[old], follow=True)
    assert shown["text"] == "Cap retries at five"
    await editor.command("undo")
    [shown] = await editor.command("threads", ids=[old], follow=True)
    assert (shown["text"], shown["state"]) == (CAP, "open")


@pytest.mark.parametrize("is_saved", [True, False])
async def test_a_replacement_on_an_uncommitted_edit_is_not_stale_for_others(
    ada, bob, start, is_saved
):
    Member(ada).remember(CAP, "--at", CHARGE)
    share(Member(ada), Member(bob))
    editor, edited = await start(bob), RETRY_PY.replace("return False", "raise Declined")
    editor.open(RETRY, edited)
    if is_saved:
        editor.save()
    await eventually(lambda: editor.diagnostics.get(editor.uri(RETRY)))
    editor.typed = ["Raise after three tries"]
    await editor.act("Replace", marked("raise Declined", edited))
    share(Member(bob), Member(ada))
    [new] = Member(ada)("recall", "raise tries")
    assert new["stale"] is None and new["location"]["whereabouts"].startswith("in changes")
    assert Member(ada)("review", "--all") == []
    hers = await start(ada)
    assert "changed" not in str(await eventually(hers.lenses))


async def test_vs_code_gets_rows_to_filter_for_the_first_word_of_a_question(solo, start):
    Member(solo).remember("Shipping is free over fifty")
    Member(solo).remember(CAP, "--at", CHARGE)
    editor = await start(solo, VS_CODE)
    rows = await editor.symbols("why")
    [row] = [row for row in rows if {"is", "shipping", "free"} <= set(row.container_name.split())]
    lines = path_of(row.location.uri).read_text().splitlines()
    assert row.name.startswith("why") and "Shipping" in lines[row.location.range.start.line]


async def test_each_act_is_queued_once_and_the_status_page_follows(world, ada, start):
    notes = [Member(ada).remember(f"{CAP}, rule {number}") for number in range(4)]
    share(Member(ada))
    away = world.remote.rename(world.remote.with_name("away"))
    editor = await start(ada)
    editor.agrees = True
    acts = [("retire", {}), ("forget", {}), ("retire", {"because": WHY}), ("confirm", {})]
    for count, (note, (name, more)) in enumerate(zip(notes, acts, strict=True), 1):
        await editor.command(name, id=note, **more)
        assert (await editor.command("sync"))["unpushed"] == count, name
    await editor.command("status", show=True)
    uri = (await eventually(lambda: editor.shown_documents))[-1].uri
    assert "fresh" not in (await editor.command("page", uri=uri))["markdown"]
    away.rename(world.remote)
    assert (await editor.command("sync"))["unpushed"] == 0
    await eventually(lambda: editor.command("page", uri=uri), lambda p: "fresh" in p["markdown"])
    later = await start(ada)
    assert "fresh" in (await later.command("page", uri=uri))["markdown"]


async def test_ones_own_acts_are_not_new_and_a_moved_note_names_no_visitor(ada, bob, start):
    retired, moved = (Member(bob).remember(text, "--at", REFUND) for text in (CAP, "In full"))
    share(Member(bob), Member(ada))
    (ada.project / "new.py").write_text("def pay_back():\n    return 1\n")
    editor = await start(ada)
    await editor.command("retire", id=retired, because=WHY)
    await editor.command("confirm", id=moved, at="new.py:1-2")
    assert (await editor.command("view"))["new"] == 0
    assert [row["new"] for row in (await section(editor, "closed"))["rows"]] == [False]
    [lens] = await eventually(lambda: editor.lens_results("new.py"))
    assert lens.command.title.startswith("Decision: In full")

    await editor.command("resolve", id=Member(ada).remember("Why?", "--kind", "question"))
    editor.typed = [" "]
    assert await editor.command("reverify", id=(await editor.find("why"))["item_id"]) is None
    assert editor.said[-1] == "Reopen the note: nothing was done, because you left it empty."


async def test_review_has_each_heading_once(solo, start):
    names = ["first", "second", "third", "fourth"]
    for name in names:
        source = solo.project / f"{name}.py"
        source.write_text(f"def {name}(order):\n    total = order.{name}\n    return total + 1\n")
    solo.git("add", ".")
    solo.git("commit", "-qm", "Add")
    for at, name in enumerate(names):
        Member(solo, clock=10 * at).remember(f"Keep {name}", "--at", f"{name}.py:1-3")
    for source in (solo.project / f"{name}.py" for name in names[::2]):
        source.write_text(source.read_text().replace("+ 1", "+ 2"))
    for name in names[1::2]:
        (solo.project / f"{name}.py").unlink()
    editor = await start(solo)
    await editor.command("review")
    page = path_of((await eventually(lambda: editor.shown_documents))[-1].uri).read_text()
    assert page.count("## Its code changed") == page.count("## Its code is gone") == 1
