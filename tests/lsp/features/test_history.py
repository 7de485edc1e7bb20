"""What an editor shows once git has answered, and that it never waits for that."""

import shutil

from tests.lsp.editor import RETRY, eventually, marked
from tests.support.world import RETRY_PY

RENAMED = RETRY_PY.replace("refund_order", "pay_back")


async def lines(editor, path=RETRY):
    return [line for line, _ in await editor.lenses(path)]


async def with_git_held_up(solo, start):
    """Return the file whose creation lets `git log` go on, and the editor."""
    gate, stub = solo.home / "go", solo.home / "bin" / "git"
    stub.parent.mkdir()
    waiting = f'case "$*" in *" log "*) until [ -e {gate} ]; do sleep 0.1; done;; esac'
    stub.write_text(f'#!/bin/sh\n{waiting}\nexec {shutil.which("git")} "$@"\n')
    stub.chmod(0o755)
    editor = await start(solo, env={"PATH": f"{stub.parent}:{solo.env['PATH']}"})
    return gate, editor


async def test_lenses_and_hovers_come_while_git_is_held_up(solo, start):
    solo.run("remember", "refund_order is slow")
    solo.run("remember", "charge_card is idempotent")
    (solo.project / RETRY).write_text(RENAMED)
    solo.git("commit", "-qam", "Rename")
    gate, editor = await with_git_held_up(solo, start)
    try:
        assert await eventually(lambda: lines(editor)) == ["def charge_card(order):"]
        assert "idempotent" in await eventually(
            lambda: editor.hover(marked("charge_card", RENAMED))
        )
    finally:
        gate.touch()
    await eventually(lambda: lines(editor), lambda found: "def pay_back(order):" in found)
    assert "is slow" in await editor.hover(marked("pay_back", RENAMED))


async def test_lenses_move_with_a_file_whose_old_tab_stays_open(solo, start):
    solo.run("remember", "charge_card is idempotent")
    solo.run("remember", "Refund in full", "--at", f"{RETRY}:11-12")
    editor = await start(solo)
    both = await eventually(lambda: lines(editor), lambda found: len(found) == 2)
    solo.git("mv", RETRY, "billing/pay.py")
    await eventually(lambda: lines(editor, "billing/pay.py"), both.__eq__)


async def test_no_lens_says_that_code_changed_until_git_has_answered(solo, start):
    solo.run("remember", "Cap retries at three", "--at", f"{RETRY}:4-8")
    (solo.project / RETRY).write_text(RETRY_PY.replace("return False", "raise Declined"))
    gate, editor = await with_git_held_up(solo, start)
    try:
        assert "changed" not in str(await eventually(editor.lenses))
    finally:
        gate.touch()
    await eventually(editor.lenses, lambda found: "code changed" in str(found))
