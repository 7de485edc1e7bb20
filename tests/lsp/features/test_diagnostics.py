"""A teammate's standing note, on the edit that is changing its code."""

import pytest
from lsprotocol import types

from tests.lsp.editor import NEOVIM, RETRY, eventually, marked, until_gone
from tests.support.world import RETRY_PY, checkpoint

CAP, REFUND = "Cap retries at three", "refund_order must be idempotent"
QUICKER = "charge_card could be quicker"
RAISING = RETRY_PY.replace("return False", "raise Declined")
BY_ID = RETRY_PY.replace("order.payment_id", "order.id")
_KINDS = {"codeActionLiteralSupport": {"codeActionKind": {"valueSet": ["quickfix"]}}}
_CAN = NEOVIM["capabilities"]
WITH_KINDS = {
    **NEOVIM,
    "capabilities": {**_CAN, "textDocument": {**_CAN["textDocument"], "codeAction": _KINDS}},
}


@pytest.fixture
def bob(ada, bob):
    ada.run("remember", CAP, "--because", "the gateway bans us", "--at", f"{RETRY}:4-8")
    ada.run("remember", REFUND)
    ada.sync()
    bob.sync()
    return bob


def shown(editor, path=RETRY):
    return list(editor.diagnostics.get(editor.uri(path), ()))


async def only(editor, text, path=RETRY):
    """Waits until that note's is the one diagnostic."""
    [one] = await eventually(
        lambda: shown(editor, path), lambda found: [text in d.message for d in found] == [True]
    )
    return one


async def test_it_comes_with_the_edit_and_goes_with_an_undo_or_the_commit(bob, start):
    bob.plant("Cy", checkpoint(decisions=[QUICKER]))
    bob.run("remember", "charge_card is mine to mend")
    editor = await start(bob)
    editor.open(text=RAISING)
    one = await only(editor, CAP)
    assert "Ada Lovelace" in one.message and "the gateway bans us" in one.message
    assert one.severity == types.DiagnosticSeverity.Information
    assert (one.range.start.line, one.range.start.character, one.range.end.line) == (7, 4, 7)
    assert [note["text"] for note in await editor.command("diff")][0::2] == [CAP, QUICKER]

    editor.open(text=BY_ID.replace("(order, attempt)", "(\n order,\n attempt,\n)"))
    await only(editor, REFUND)  # and not for the formatting
    editor.configure(diagnostics=False)
    await until_gone(lambda: shown(editor))
    editor.configure(diagnostics=True)
    await only(editor, REFUND)
    editor.open(text=RETRY_PY)
    await until_gone(lambda: shown(editor))

    editor.open(text=RETRY_PY[: RETRY_PY.index("def refund_order")])
    editor.save()
    await only(editor, REFUND)
    bob.git("commit", "-qam", "No refunds")
    await until_gone(lambda: shown(editor))


async def test_a_pull_a_merge_and_a_rename_are_no_edit(bob, start):
    bob.git("switch", "-qc", "theirs")
    (bob.project / RETRY).write_text(RAISING)
    bob.git("commit", "-qam", "Raise")
    bob.git("switch", "-q", "main")
    editor = await start(bob)
    editor.open(text=BY_ID)
    await only(editor, REFUND)
    bob.git("merge", "-q", "theirs")
    editor.open(text=f"\n{BY_ID}")  # it has not read the file again
    await eventually(lambda: [d.range.start.line for d in shown(editor)] == [12])

    bob.git("reset", "-q", "--hard", "HEAD^")
    bob.git("merge", "-q", "--no-ff", "--no-commit", "theirs")
    editor.close()
    await until_gone(lambda: shown(editor))
    editor.open(text=RAISING.replace("order.payment_id", "order.id"))
    await only(editor, REFUND)

    bob.git("commit", "-qm", "Merge")
    bob.git("mv", RETRY, "pay.py")
    editor.open("pay.py", RAISING.replace("order.payment_id", "order.id"))
    await only(editor, REFUND, "pay.py")


@pytest.mark.parametrize("fix", ["Confirm", "Replace", "Reply", "Retire"])
async def test_each_quick_fix_ends_it(bob, start, fix):
    editor = await start(bob, WITH_KINDS)
    body = RETRY_PY[RETRY_PY.index("def charge") : RETRY_PY.index("\n\n\ndef refund")]
    text = RETRY_PY.replace(body, "def pay(cart):\n    return psp.take(cart)")
    editor.open(text=text)
    one = await only(editor, CAP)
    offered = await editor.actions(marked("def pay", text), only=[types.CodeActionKind.QuickFix])
    fixes = {title.split()[0]: action for title, action in offered.items()}
    assert list(fixes) == ["Confirm", "Replace", "Reply", "Retire"]
    assert list(fixes[fix].diagnostics) == [one]
    editor.typed.append("The provider retries now")
    assert await editor.execute(fixes[fix].command), editor.said
    await until_gone(lambda: shown(editor))
    if fix in ("Confirm", "Replace"):
        assert (await editor.lenses())[0][0] == "def pay(cart):"

    text = text.replace("psp.take", "psp.charge").replace("order.payment_id", "order.id")
    editor.open(text=text)
    editor.save()
    await only(editor, REFUND)
    editor.close()
    await until_gone(lambda: shown(editor))
    editor.open()
    await only(editor, REFUND)


async def test_a_working_note_counts_once_it_is_confirmed(ada, bob, start):
    ada.write(decisions=[QUICKER])
    ada.at_terminal("confirm", ada.json("recall", "quicker")[0]["item_id"])
    ada.sync()
    bob.sync()
    editor = await start(bob)
    editor.open(text=RAISING)
    await eventually(lambda: any(QUICKER in one.message for one in shown(editor)))


async def test_a_replacement_on_an_unsaved_edit_is_not_stale_for_a_teammate(ada, bob, start):
    ada.git("fetch", "-q", bob.project, "main")
    ada.git("reset", "-q", "--hard", "FETCH_HEAD")
    editor = await start(bob, WITH_KINDS)
    editor.open(text=RAISING)
    await only(editor, CAP)
    offered = await editor.actions(marked("raise", RAISING), only=[types.CodeActionKind.QuickFix])
    editor.typed.append("A decline is an error")
    assert await editor.execute(next(a for t, a in offered.items() if "Replace" in t).command)
    bob.sync()
    ada.sync()
    [note] = ada.json("recall", "decline")
    assert (note["stale"], note["location"]["drift"]) == (None, "elsewhere")
