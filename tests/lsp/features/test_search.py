"""Workspace symbols, and the recall command."""

import pytest

from tests.lsp.editor import RETRY, VS_CODE, eventually, lines_of, path_of
from tests.support.world import RETRY_PY, is_private


def is_subsequence(needle, haystack):
    letters = iter(haystack[:128].lower())
    return all(letter in letters for letter in needle.lower())


@pytest.mark.portable
async def test_a_symbol_leads_to_the_code_or_to_a_real_file(solo, start):
    solo.write(decisions=["refund_order is idempotent", "We release on Tuesdays"])
    editor = await start(solo)
    await eventually(editor.lenses)

    [placed] = await editor.symbols("idempotent")
    assert (placed.name, placed.location.uri) == ("refund_order is idempotent", editor.uri(RETRY))
    assert lines_of(RETRY_PY)[placed.location.range.start.line].startswith("def refund_order")
    assert placed.container_name == "decision by Ada Lovelace"

    [loose] = await editor.symbols("tuesdays")
    page = path_of(loose.location.uri)
    assert "We release on Tuesdays" in lines_of(page.read_text())[loose.location.range.start.line]
    assert is_private(page) and solo.project not in page.parents


@pytest.mark.portable
async def test_symbols_do_not_bury_the_users_own(solo, start):
    solo.write(decisions=[f"Budget rule {number}" for number in range(9)])
    editor = await start(solo)

    assert len(rows := await eventually(lambda: editor.symbols("bu"))) == 5
    assert all(row.name in path_of(row.location.uri).read_text() for row in rows)  # a page each
    for query in ("", " ", "b", "b "):
        assert await editor.symbols(query) == []
    assert len(await editor.recall("budget")) == 9
    assert len(await editor.recall("budget", limit=2)) == 2


async def test_a_question_and_its_answer_share_one_row(solo, start):
    solo.run("remember", "How soon do we refund?", "--kind", "question")
    solo.at_terminal("resolve", "how soon", "--answer", "Within a day")
    editor = await start(solo)

    by_question = await eventually(lambda: editor.symbols("soon"))
    by_answer = await editor.symbols("day")

    assert [row.name for row in by_question] == ["[resolved] How soon do we refund? → Within a day"]
    assert [row.name for row in by_answer] == ["How soon do we refund? → Within a day"]


@pytest.mark.portable
async def test_symbols_survive_the_filter_of_vs_code(solo, start):
    solo.write(decisions=["A budget for each retry", "Retry twice", "El café abre"])
    editor = await start(solo, VS_CODE)

    rows = await eventually(lambda: editor.symbols("retries"))
    assert [row.name[:12] for row in rows] == [f"retries · {n:02}" for n in range(1, len(rows) + 1)]
    [row] = [row for row in rows if "budget" in row.name]
    assert is_subsequence("budget", row.container_name)

    [row] = await editor.symbols("cafe")
    assert is_subsequence("cafe", row.name)
    for query in ("retry+budget", "retry,budget"):
        assert (await editor.symbols(query))[0].name == f"{query} · 01 A budget for each retry"


@pytest.mark.portable
async def test_no_query_is_an_error(solo, start):
    solo.write(decisions=["C++ stays", "Don't touch src/pay.py"])
    editor = await start(solo)
    await editor.find("stays")

    assert [row.name for row in await editor.symbols("C++")] == ["C++ stays"]
    assert await editor.recall("src/pay.py") == ["Don't touch src/pay.py"]
    for query in ('"', "retry OR", "\\", "\ud800\ud800", "since:never", "x" * 5000):
        assert isinstance(await editor.symbols(query), list)
    assert editor.said == []


@pytest.mark.portable
async def test_recall_answers_the_documented_keys(solo, start):
    solo.write(decisions=["refund_order\nis \x1b idempotent"])
    editor = await start(solo)
    await eventually(editor.lenses)

    note = await editor.find("idempotent")

    [from_command_line] = solo.json("recall", "idempotent")
    assert {"name", "title", "command", "arguments"} <= note.pop("offers")[0].keys()
    assert note == {
        **from_command_line,
        "title": "refund_order is \\x1b idempotent",
        "age": "just now",
        "own": True,
        "marks": [],
        "home": editor.uri(""),
        "target": {"uri": editor.uri(RETRY), "line": note["location"]["start"] - 1},
        "source": None,
        "suggested": False,
    }
