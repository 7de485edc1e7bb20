"""Neovim in a terminal: real keys, real prompts, and what is on the screen."""

import pytest

from tests.editors.neovim import PICK, neovim
from tests.editors.scenery import (
    CAP,
    CAP_LENS,
    CHARGE_LINE,
    QUESTION,
    REFUND_LINE,
    RETRY,
    UNPLACED,
    offline,
)


@pytest.fixture(params=["nvim", "nvim-0.11"])
def nvim(request, team):
    """Bob's editor, once Ada's notes have arrived."""
    with neovim(team[1], RETRY, program=request.param) as terminal:
        terminal.sees(CAP_LENS)
        terminal.sees("[daimon ✓]")
        yield terminal


def test_lens_hover_toggle_brief_and_recall(nvim, team):
    nvim.press_until(f"{CHARGE_LINE}GwK", showing="— Ada Lovelace · ")
    nvim.enter(":lua vim.lsp.codelens.run()")
    nvim.sees(".md:1 ")
    nvim.sees("Notes on charge_card")
    nvim.press("q")
    nvim.enter(":Daimon toggle")
    nvim.loses(CAP_LENS)
    nvim.enter(":Daimon toggle")
    nvim.sees(CAP_LENS)

    nvim.enter(":Daimon brief")
    nvim.sees(UNPLACED)
    nvim.sees("List<int> **bold**")
    nvim.enter("/idempotent")
    nvim.press("Enter")
    nvim.sees(f"retry.py:{REFUND_LINE} [")

    nvim.enter(":Daimon recall gateway attempt")
    assert f"1: {CAP}" in nvim.sees(PICK)
    nvim.enter("1")
    nvim.sees(f"retry.py:{CHARGE_LINE} [")

    # A lens also arrives in a buffer that has been edited, and a forgotten note leaves the brief.
    ada, _ = team
    nvim.enter(":0put ='# unsaved'")
    nvim.sees("# unsaved")
    ada.run("remember", "Three is the gateway's limit", "--at", f"{RETRY}:4-8")
    ada.at_terminal("forget", "Tuesdays", typed="y\n")
    ada.sync()
    nvim.enter(":Daimon sync")
    nvim.sees("Decision: Three is the gateway's limit")
    assert QUESTION in nvim.loses(UNPLACED)


def test_a_note_written_offline_reaches_the_real_daimon(team):
    ada, bob = team
    with neovim(bob, RETRY) as nvim:
        nvim.sees(CAP_LENS)
        nvim.sees("[daimon ✓]")
        with offline(bob):
            nvim.enter(':11,12Daimon remember Refunds are "final" | 100% of them')
            nvim.sees("[daimon offline 1↑]")
        nvim.enter(":Daimon sync")
        nvim.sees("[daimon ✓]")
        nvim.enter(":Daimon status")
        nvim.sees("team-memory")
    [note] = [one for one in bob.json("notes", RETRY) if one["author"] == bob.name]
    assert note["text"] == 'Refunds are "final" | 100% of them'
    assert (note["location"]["start"], note["location"]["end"]) == (11, 12)
    ada.daimon("team", "sync")
    assert "100% of them" in ada.daimon("brief", "--team").stdout


def test_joining_sharing_what_was_held_back_and_leaving(team, world):
    dana = world.machine("Dana Reyes", team=False)
    with neovim(dana, size=(80, 24)) as nvim:
        nvim.enter(":Daimon remember We bill in euros")
        nvim.sees("Decision saved on this machine.")
        nvim.enter(":Daimon join")
        nvim.sees("Join a team.")
        nvim.enter(str(world.remote))
        nvim.sees("can read", "(J)oin, [C]ancel")
        nvim.press("j")
        assert "Press ENTER" not in nvim.sees(
            "Joined, but 1 note is not shared. (:Daimon backfill)"
        )
        nvim.enter(f":edit {RETRY}")
        nvim.sees(CAP_LENS)
        nvim.sees("[daimon · 1 held back]")
        nvim.enter(":Daimon backfill")
        nvim.sees("We bill in euros", "(S)hare, (K)eep Them Here, [C]ancel")
        nvim.press("s")
        nvim.sees("[daimon ✓]")

        (dana.home / ".daimon/env").write_text("DAIMON_TEAM=0\n")
        nvim.sees("[daimon · not sharing]")
        nvim.enter(":Daimon share")
        nvim.sees("(T)urn On, [C]ancel")
        nvim.press("t")
        nvim.sees("[daimon ✓]")

        nvim.enter(":Daimon leave")
        nvim.sees("(L)eave, [C]ancel")
        nvim.press("l")
        nvim.sees("You have left the team.")
        nvim.sees("[daimon]")
    team[1].sync()
    assert team[1].recall("euros") == ["We bill in euros"]
