"""Notes on both sides of a diff, and on the user's changes."""

from tests.lsp.editor import RETRY, eventually
from tests.support.people import CHARGE, REFUND
from tests.support.world import RETRY_PY

CAP, REFUNDS = "Cap retries at three", "Refunds go to the first card"


async def test_each_side_of_a_diff_has_the_notes_on_its_own_lines(solo, start):
    solo.run("remember", CAP, "--at", CHARGE)
    solo.run("remember", "`refund_order` is idempotent")
    editor = await start(solo)
    editor.open(text="# one\n# two\n" + RETRY_PY.partition("def refund_order")[0])

    async def side(**version):
        found = await editor.command("inVersion", uri=editor.uri(RETRY), **version)
        return [(one["line"], one["notes"][0]["text"]) for one in found]

    assert await side(text=RETRY_PY) == [(3, CAP), (10, "`refund_order` is idempotent")]
    assert await side() == [(5, CAP)]
    editor.configure(lenses="off")
    assert await side(text=RETRY_PY) == []


async def test_the_view_lists_the_working_tree_and_then_the_branch(solo, start):
    solo.run("remember", CAP, "--at", CHARGE)
    solo.run("remember", REFUNDS, "--at", REFUND)
    solo.git("switch", "-qc", "retries")
    committed = RETRY_PY.replace("return True", "return attempt")
    (solo.project / RETRY).write_text(committed)
    solo.git("commit", "-qam", "Count attempts")
    editor = await start(solo)
    editor.open(text=committed.replace("order.payment_id", "order.card"))

    [changes] = await eventually(lambda: view(editor))

    unsaved, branch = changes["rows"]
    assert (changes["label"], unsaved["note"]["text"]) == ("On your changes", REFUNDS)
    assert branch["description"] == "1 · since main"
    assert [row["label"] for row in branch["rows"]] == [f"[changed] {CAP}"]
    assert [one["text"] for one in await editor.command("diff", branch=True)] == [REFUNDS, CAP]


async def view(editor):
    return [row for row in (await editor.command("view"))["rows"] if row["role"] != "join"]
