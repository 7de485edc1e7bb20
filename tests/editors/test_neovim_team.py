"""Rules, the inbox, documents and teammates in Neovim, with no step in a terminal."""

from tests.editors.crowd import TWELFTH, a_dozen_notes
from tests.editors.neovim import SMALL, headless, neovim, pick, run, write
from tests.editors.scenery import RETRY
from tests.editors.waiting import until
from tests.support import documents
from tests.support.people import CHARGE, REFUND, Member, share
from tests.support.world import RETRY_PY

CAP, REFUNDS = "Cap retries at three", "Refunds go to the first card"


def record(nvim, text):
    write(nvim, text)
    run(nvim, ":w", "saved")
    nvim.loses(":w records")


def test_a_rule_is_recorded_for_selected_text_a_function_a_path_and_netrws_folder(bob):
    (bob.project / "año 2").mkdir()
    (bob.project / RETRY).write_text(f"{RETRY_PY}é = sleep(1)\n")
    with neovim(bob, RETRY, size=SMALL) as nvim:
        nvim.press("G", "0", "f", "s", "v", "e")
        pick(nvim, ":Daimon rule", "adds “sleep”  (in billing/)", "when a change adds “sleep”")
        record(nvim, "Never block the worker")
        pick(nvim, ":6Daimon rule", "This function  (charge_card)", "retry.py:4-8")
        record(nvim, CAP)
        pick(nvim, ":Daimon rule", "This file", f"It will apply to {RETRY}")
        record(nvim, "Amounts are whole cents")
        run(nvim, ":Daimon rule nowhere", "there is no file or folder nowhere")
        nvim.type(":Daimon rule añ")
        nvim.press("Tab")
        pick(nvim, "", "This folder", "It will apply to año 2/")
        record(nvim, "Okapis are named in logs")
        run(nvim, ":Explore billing", "Netrw Directory Listing")
        pick(nvim, ":Daimon rule", "This folder", "It will apply to billing/")
        record(nvim, "Invoices are immutable")
    words = ("worker", "cents", "okapis", "invoices")
    scopes = [bob.json("show", word)["applies_to"] for word in words]
    assert [one["paths"] for one in scopes] == [["billing/"], [RETRY], ["año 2/"], ["billing/"]]
    assert scopes[0]["when"] == ["sleep"]


def test_the_inbox_is_counted_and_settled_and_documents_open_at_their_line(bob):
    documents.add(bob)
    prompt = "decision: Invoices are imutable\ndecision: Okapis are named in logs"
    with neovim(bob, RETRY, size=SMALL) as nvim:
        nvim.sees("[daimon ✓]")
        bob.hook(stdin={"hook_event_name": "UserPromptSubmit", "prompt": prompt})
        assert "Okapis" not in nvim.sees("· 2 in inbox]")
        run(nvim, ":Daimon inbox", "Okapis are named in logs (your words")
        run(nvim, ":call search('Okapis') | Daimon drop", "Dropped", "· 1 in inbox]")
        nvim.loses("Okapis")
        run(nvim, ":Daimon edit", "Edit the suggestion")
        nvim.enter(":s/imutable/immutable")
        run(nvim, ":w", "Invoices are immutable", "You said: “Invoices are imutable”")
        run(nvim, ":copen | 2 | Daimon accept", "Accepted")
        nvim.loses("in inbox")

        run(nvim, ":Daimon documents", "This repository holds 3 decision records", "AGENTS.md|7|")
        nvim.enter("/AGENTS.md|7")
        run(nvim, "", "AGENTS.md:7 [")
        run(nvim, f":cclose | edit {RETRY} | 4", "retry.py:4 [", "Cap retries")
        run(nvim, ":Daimon open", "0002-cap-retries.md:1 [")
        run(nvim, f":edit {RETRY} | 4Daimon notes", "# Notes on")
        nvim.enter("/three times")
        run(nvim, "", "0002-cap-retries.md:1 [")
    assert bob.json("show", "immutable")["standing"]
    assert bob.recall("okapis") == []


def test_a_teammate_is_asked_a_duplicate_settled_and_notes_adopted(ada, bob):
    for text, place in [(CAP, CHARGE), (REFUNDS, REFUND), ("We bill in euros", RETRY)]:
        Member(ada).remember(text, "--at", place)
    share(Member(ada), Member(bob))
    mine, choice = "Retries are capped at 3", "(S)ave Mine Too"
    with neovim(bob, RETRY, size=SMALL) as nvim:
        pick(nvim, ":4Daimon ask", "Ada Lovelace  (last wrote", "It is for Ada Lovelace")
        record(nvim, "Why not five attempts?")

        run(nvim, f":Daimon remember {mine}", f"“{CAP}”", choice)
        nvim.press("c")
        nvim.sees(mine, ":w records")
        for cancel in ("Escape", "C-c"):
            run(nvim, ":wq", choice)
            nvim.press(cancel)
            nvim.loses(choice)
            nvim.sees(mine, ":w records")
        run(nvim, ":wq", choice)
        nvim.press("s")
        nvim.sees("Decision saved")
        nvim.loses(":w records")

        run(nvim, ":Daimon review", "Ada Lovelace: Cap", "you: Retries")
        run(nvim, ":call search('Ada', 'c') | Daimon keep", "Settled")
        nvim.loses("you: Retries")
        nvim.enter(":cclose")
        run(nvim, ":11Daimon adopt", "Adopted")
        assert bob.json("show", "first card")["owner"] == bob.name
        pick(nvim, ":Daimon adoptall", "Adopt 2 notes from Ada Lovelace", "Adopted")
    assert bob.json("show", "five attempts")["to"] == [ada.name]
    assert bob.json("show", "capped at 3")["state"] == "retired"
    assert bob.json("show", "euros")["owner"] == bob.name


def test_a_project_is_added_to_the_team(ada, bob):
    other = bob.checkout("other", origin="git@forge.invalid:acme/other.git")
    with neovim(bob, str(other / RETRY), size=SMALL, program="nvim-0.11") as nvim:
        nvim.sees("not sharing")
        run(nvim, ":Daimon share", "Remove the # before this project", "daimon-team.toml:")
        nvim.press("^", "2x")
        run(nvim, ":w", "Commit this change", "acme/other.git", "C(o)mmit")
        nvim.press("o")
        listed = ada.clone / "daimon-team.toml"
        until(lambda: ada.sync() and "acme/other.git" in listed.read_text())
        nvim.press("C-^")
        nvim.sees("[daimon ✓]")
        run(nvim, ":Daimon editteam commit", "The team's list is unchanged.")


def test_a_branchs_notes_are_listed_and_a_crowded_line_has_every_notes_acts(ada, bob):
    Member(ada).remember(REFUNDS, "--at", REFUND)
    a_dozen_notes(ada)
    bob.sync()
    bob.git("branch", "-M", "main")
    bob.git("switch", "-qc", "attempts")
    (bob.project / RETRY).write_text(RETRY_PY.replace("return True", "return attempt"))
    bob.git("commit", "-qam", "Count attempts")
    script = """
        wait(function() return #vim.lsp.get_clients({ bufnr = 0 }) > 0 end)
        local acts
        vim.ui.select = function(items, options) acts = vim.tbl_map(options.format_item, items) end
        vim.cmd('5')
        vim.lsp.buf.code_action()
        wait(function() return acts ~= nil end)
        vim.fn.setline(12, '    pass')
        local function lines(command, before)
          vim.cmd(command)
          wait(function() return #vim.fn.getqflist() > before end)
          return vim.tbl_map(function(item) return item.lnum end, vim.fn.getqflist())
        end
        return { acts, lines('Daimon diff', 0), lines('Daimon diff --branch', 1) }
    """
    acts, uncommitted, on_branch = headless(bob, script, RETRY)
    assert (uncommitted, on_branch) == ([11], [11] + [4] * 12)
    retirements = [title for title in acts if title.startswith("Retire")]
    assert len(retirements) == 12
    assert TWELFTH in retirements[-1]
