"""Two people take notes through their whole life, each with Neovim in a small terminal."""

import re

import pytest

from tests.editors.crowd import TWELFTH, a_dozen_notes
from tests.editors.neovim import PICK, SMALL, headless, neovim, pick, run, write
from tests.editors.scenery import RETRY, SYNCED
from tests.editors.waiting import until
from tests.support.people import CHARGE, REFUND, Member
from tests.support.world import files_holding

KEEPS_EVERYTHING = "vim.o.swapfile, vim.o.undofile, vim.o.backup = true, true, true"


def undo(nvim, named, then):
    nvim.enter(":Daimon undo")
    nvim.sees(named)
    nvim.press("u")
    nvim.sees(then)


def hand_over(writer, reader):
    for nvim in (writer, reader):
        nvim.type(":Daimon sync")
        until(nvim.screen, lambda screen: screen.endswith(":Daimon sync\n"))  # no older message
        nvim.press("Enter")
        until(nvim.screen, re.compile(rf"({SYNCED}).*\n\Z").search)


def the_note(machine, query):
    return machine.json("show", machine.json("recall", query)[0]["item_id"])


@pytest.mark.parametrize("programs", [("nvim", "nvim-0.11"), ("nvim-0.11", "nvim")], ids="-".join)
def test_a_decision_is_written_discussed_edited_retired_and_forgotten(ada, bob, programs):
    with (
        neovim(ada, RETRY, program=programs[0], size=SMALL) as hers,
        neovim(bob, RETRY, program=programs[1], size=SMALL) as his,
    ):
        run(hers, ":4,8Daimon remember", "Your team will read this.", "retry.py:4-8")
        write(hers, "Cap retries at three\nin every region")
        hers.press("G", "i")
        write(hers, "banks block us")
        run(hers, ":wq", "Decision saved, and queued for the team.", "retry.py:1 [")
        hand_over(hers, his)
        his.sees("Decision: Cap retries at three")

        run(his, ":6Daimon edit", "only its author can edit")
        run(his, ":6Daimon reply", "-- INSERT --", "To “Cap retries at three")
        write(his, "Five would do")
        run(his, ":w", "Reply saved, and queued for the team. (:Daimon undo)")
        hand_over(his, hers)
        hers.sees("· 1 for you]")
        run(hers, ":Daimon foryou", "Bob Stone replied to “Cap retries")
        hers.loses("1 for you")
        run(hers, ":Daimon edit", "Edit your decision", "banks block us")
        hers.enter(":s/three/five")
        run(hers, ":w", "Edit saved")
        hers.enter(":cclose")
        hand_over(hers, his)
        his.sees("Decision: Cap retries at five")
        note = the_note(bob, "cap")
        assert note["text"] == "Cap retries at five\nin every region"
        assert (note["because"], note["replies"]) == ("banks block us", 1)

        his.enter(":7s/True/attempt/ | 0put =['', '']")
        run(his, ":Daimon diff", f"{RETRY}|6| Ada Lovelace: Cap retries at five")
        run(his, ":Daimon review", f"{RETRY}|6| [its code changed")
        run(his, ":Daimon confirm", "Confirmed")
        his.loses(f"{RETRY}|6|")
        his.enter(":cclose")

        run(his, ":6Daimon retire", "Its author will be told.")
        write(his, "We left that gateway")
        run(his, ":w", "Retired")
        his.loses("Decision: Cap")
        undo(his, "Undo retiring it: “Cap retries", "Undid retiring it")
        run(his, ":6Daimon retire We did leave it", "Retired")
        hand_over(his, hers)
        hers.loses("Decision: Cap")
        run(hers, ":Daimon changes", "# What changed", "We did leave it")
        hers.press("q")
        pick(hers, ":Daimon reopen", "retired decision", "Reopened")
        run(hers, ":4Daimon show", "# Decision by Ada Lovelace")
        hers.enter("/Cap retries")
        pick(hers, ":Daimon forget", "Cap retries", "(F)orget, [C]ancel")
        assert ada.recall("cap")
        hers.press("f")
        assert "Press ENTER" not in hers.sees("Forgotten")
        hers.loses("Cap retries")
        hand_over(hers, his)
        his.loses("Cap retries")
    bob.sync()
    assert bob.recall("cap") == []


def test_the_twelfth_note_a_question_a_lost_pin_and_a_quarantine(ada, bob):
    Member(ada).remember("Are refunds idempotent?", "--kind", "question", "--at", REFUND)
    a_dozen_notes(ada)
    with neovim(bob, RETRY, size=SMALL) as nvim:
        nvim.sees("Ada Lovelace · +11 more")
        run(nvim, ":5 | Daimon replace", PICK, f" 12: {TWELFTH}")
        run(nvim, "12", f"In place of “{TWELFTH}")
        write(nvim, "Retry for a minute")
        run(nvim, ":w", "Decision replaced")

        run(nvim, ":11Daimon answer Yes, by payment id", "Answer saved")
        undo(nvim, "Undo the answer: “", "Undid the answer")
        nvim.enter(":11,12d")
        pick(nvim, ":1Daimon pin", "idempotent", "Pinned and confirmed")
        run(nvim, ":1Daimon resolve", "Resolved")
        pick(nvim, ":Daimon recall idempotent", "resolved question", "# Question by Ada")
        nvim.press("3G")
        pick(nvim, ":Daimon act", "Reopen", "The reason stays on this machine")
        run(nvim, "It came up again", "Reopened")
        nvim.press("q")

        pick(nvim, ":5Daimon quarantine Not checked", "Jitter", "(Q)uarantine, [C]ancel")
        nvim.press("q")
        nvim.sees("Quarantined")
        assert bob.recall("jitter") == []
        pick(nvim, ":Daimon release", "Not checked", "Released")
        pick(nvim, ":Daimon confirm jitter", "Jitter", "Confirmed")
    assert the_note(bob, "jitter")["confirmed_by"] == [bob.name]
    assert the_note(bob, "retries stay")["state"] == "superseded"
    assert the_note(bob, "idempotent")["state"] == "open"


@pytest.mark.parametrize("program", ["nvim", "nvim-0.11"])
def test_words_stay_in_the_buffer_until_they_are_recorded_and_reach_no_file(bob, program):
    secret, settings = "the acquisition closes in may", bob.home / ".daimon/env"
    with neovim(bob, RETRY, program=program, size=SMALL, init=KEEPS_EVERYTHING) as nvim:
        run(nvim, ":Daimon remember", "-- INSERT --")
        nvim.press("C-p")
        nvim.sees("Only you will read this")
        write(nvim, f"{secret}\nvim: set tw=7:")
        run(nvim, ":q", "E37")
        settings.write_text("DAIMON_DISABLE=1\n")
        run(nvim, ":wq", "DAIMON_DISABLE", secret)
        assert files_holding(secret, bob.home) == []
        settings.write_text("DAIMON_TEAM=1\n")
        run(nvim, ":w", "Decision saved, for you alone.")

        run(nvim, ":Daimon ask", "-- INSERT --")
        write(nvim, "Never mind")
        nvim.enter(":q!")
        nvim.loses("Never mind")
        run(nvim, ":Daimon frobnicate", "frobnicate is not one of", "toggle, undo")
        run(
            nvim, """:echo execute('messages') =~ 'reopen, replace' ? toupper('kept') : 0""", "KEPT"
        )
    [note] = bob.json("recall", "acquisition")
    assert (note["text"], note["private"]) == (f"{secret}\nvim: set tw=7:", True)
    assert files_holding(secret, bob.home / ".local/state/nvim") == bob.recall("mind") == []


def test_quitting_records_the_note_and_a_stopped_server_loses_nothing(bob):
    with neovim(bob, RETRY) as nvim:
        run(nvim, ":Daimon private", "Only you will read this")
        write(nvim, "Written twice")
        run(nvim, ":exe 'Daimon restart' | echo toupper('stopped')", "STOPPED")
        run(nvim, ":wq", "the server has stopped", "Written twice")
        nvim.enter(":q!")
        nvim.loses("Written twice")
        run(nvim, ":Daimon remember", "-- INSERT --")
        write(nvim, "Written at the door")
        nvim.enter(":xall")
        until(lambda: bob.recall("door"))


def test_a_proposal_is_accepted_a_reply_taken_back_and_focus_is_told(bob):
    person = Member(bob)
    cap = person.remember("Cap retries at three", "--at", CHARGE)
    person("reply", cap, "Or four")
    person("remember", "Cap retries at five", "--supersedes", cap, "--by", "agent")
    script = """
        local function run(command, said)
          local count = #messages
          vim.cmd(command)
          wait(function() return #messages > count end)
          assert(messages[count + 1]:find(said), messages[count + 1])
        end
        run('4Daimon takeback', 'Reply taken back')
        vim.cmd('Daimon review')
        wait(function() return vim.bo.buftype == 'quickfix' end)
        run('Daimon accept', 'Proposal accepted')

        local server, sent = vim.lsp.get_clients()[1], nil
        function server.request(_, _, params) sent = params.command end
        vim.cmd('doautocmd FocusGained')
        return sent
    """
    assert headless(bob, script, RETRY) == "daimon.focus"
    assert [note["text"] for note in bob.json("notes", RETRY)] == ["Cap retries at five"]
