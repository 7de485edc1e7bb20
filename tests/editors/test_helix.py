"""Helix, with the configuration exactly as docs/editors.md prints it."""

import re
from pathlib import Path

from tests.editors.scenery import CAP_LENS, CHARGE_LINE, REFUND_LINE, RETRY, editor_env
from tests.editors.terminal import Terminal
from tests.editors.waiting import until

MANUAL = Path(__file__).parents[2] / "docs" / "editors.md"


def helix(machine):
    machine.sync()  # Helix cannot be told to ask for hints again
    folder = machine.home / ".config" / "helix"
    folder.mkdir(parents=True)
    blocks = re.findall(r"```toml\n# ~/.config/helix/(\S+)\n(.*?)```", MANUAL.read_text(), re.S)
    for name, text in blocks:
        (folder / name).write_text(text)
    return Terminal(["hx", RETRY], machine.project, editor_env(machine))


def test_hint_hover_search_and_brief(team):
    with helix(team[1]) as hx:
        hx.press_until("gg", showing=CAP_LENS)  # Helix asks for hints only after a key
        hx.press_until(f"{CHARGE_LINE}G", "wll", "Space", "k", showing="— Ada Lovelace · ")

        hx.press("Escape")
        hx.loses("— Ada Lovelace · ")
        hx.press("Space", "S", "idempotent")
        hx.sees(" 1/1 ")
        hx.press("Enter")
        hx.sees(f" {REFUND_LINE}:1")

        hx.enter(":lsp-workspace-command daimon.brief")
        hx.sees("We release on Tuesdays only")


def test_a_note_is_written_in_a_draft(team):
    _, bob = team
    with helix(bob) as hx:
        hx.press_until("gg", showing=CAP_LENS)  # Helix asks for hints only after a key
        hx.press("1G", "x", "Space", "a")
        hx.sees("Record a decision on this code")
        hx.press("Up", "Up", "Enter")  # ours come last, after those of ruff
        hx.sees("write above this line")
        hx.press("i", "Never above five", "Escape")
        hx.sees("NOR")
        hx.enter(":write")
        [note] = until(lambda: [n for n in bob.json("notes", RETRY) if n["author"] == bob.name])
    assert (note["text"], note["location"]["start"]) == ("Never above five", 1)
