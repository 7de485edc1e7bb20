"""Emacs with lsp-mode in a terminal, configured exactly as docs/guides/editors.md prints it."""

import re

from tests.editors.scenery import CHARGE_LINE, MANUAL, RETRY, editor_env
from tests.editors.terminal import Terminal
from tests.editors.waiting import until
from tests.support.people import CHARGE, Member, share
from tests.support.world import files_holding

# Neither the welcome screen, nor hints that cover a message, nor a compiler in the background.
QUIET = """(setq inhibit-startup-screen t suggest-key-bindings nil lsp-enable-snippet nil
                 native-comp-deferred-compilation nil native-comp-jit-compilation nil)"""


def emacs(machine):
    [manual] = re.findall(r"```elisp\n(.*?)```", MANUAL.read_text(), re.S)
    init = manual.replace("CHECKOUT", str(MANUAL.parents[2]))
    (machine.home / ".emacs").write_text(f"{QUIET}\n{init}")
    return Terminal(["emacs", "-nw", RETRY], machine.project, editor_env(machine), (120, 45))


def choose(editor, command, prompt, choice):
    editor.press("M-x")
    editor.enter(command)
    editor.sees(prompt)
    editor.type(choice)
    editor.press("Tab", "Enter")


def act(editor, label, *then):
    choose(editor, "lsp-execute-code-action", "Select code action:", label)
    editor.sees(*then)


def test_a_note_is_read_replied_to_and_forgotten(ada, bob):
    Member(ada).remember("Cap retries at three", "--at", CHARGE, "--because", "banks block us")
    share(Member(ada))
    with emacs(bob) as editor:
        editor.sees("Import project root")
        editor.press("i")
        editor.sees("def charge_card(order): Decision: Cap retries at three — Ada Lovelace")
        editor.press("M-g", "g")
        editor.enter(str(CHARGE_LINE + 1))

        choose(editor, "daimon-ls", "Daimon:", "adoptable")
        editor.sees("Choose:")
        editor.press("Tab")
        editor.sees("Adopt 1 note from Ada Lovelace")
        editor.press("Enter")
        until(lambda: bob.json("recall", "cap")[0]["owner"] == bob.name)

        act(editor, "Reply", "Your team will read this.")
        editor.type("Five would do")
        editor.press("C-x", "C-s")
        editor.sees("Ada Lovelace · 1 reply")
        editor.press("C-x", "4", "0")
        editor.loses("Five would do")
        assert files_holding("Your team will read", bob.home / ".local/state") == []

        act(editor, "Show the notes", "Because: banks block us", "Bob Stone: Five would do")
        editor.press("C-n", "C-n")
        act(editor, "Forget", "Forget this note for good?")
        assert bob.recall("cap")
        editor.enter("Forget")
        editor.loses("Cap retries")

        choose(editor, "daimon-ls", "Daimon:", "status")
        editor.sees("# Team status")
    assert bob.recall("cap") == []
