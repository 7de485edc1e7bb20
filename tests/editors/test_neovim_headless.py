"""Loading, attaching and living beside other servers, in headless Neovim."""

import functools
import json
import shutil

import pytest

from tests.editors.neovim import LOAD_PLUGIN, REPOSITORY, headless
from tests.editors.scenery import CAP, CHARGE_LINE, RETRY

WAIT_FOR_SYNC = "wait(function() return require('daimon').statusline() == 'daimon ✓' end)"
SYMBOLS = """
    local function symbols(query)
      local texts = {}
      local answers = vim.lsp.buf_request_sync(0, 'workspace/symbol', { query = query }, 60000)
      for _, answer in pairs(answers) do
        for _, symbol in ipairs(answer.result or {}) do table.insert(texts, symbol.name) end
      end
      return texts
    end
    wait(function() return #vim.lsp.get_clients({ bufnr = 0 }) > 0 and #symbols('gateway') > 0 end)
"""
OTHER_SERVER = """
    local answers = {
      initialize = { capabilities = { workspaceSymbolProvider = true } },
      ['workspace/symbol'] = { { name = 'gateway_from_the_other_server' } },
    }
    local other = vim.lsp.start({ name = 'other', cmd = function()
      return {
        request = function(method, _, reply) reply(nil, answers[method]) return true, 1 end,
        notify = function() return true end,
        is_closing = function() return false end,
        terminate = function() end,
      }
    end })
    wait(function() return #vim.lsp.get_clients({ bufnr = 0 }) == 2 end)
"""


@pytest.fixture(params=["nvim", "nvim-0.11"])
def run(request):
    return functools.partial(headless, program=request.param)


@pytest.fixture
def solo(world):
    return world.machine("Dana Reyes", team=False)


def test_vim_pack_loads_the_plugin_from_its_url_with_no_setup_call(team, world):
    _, bob = team
    source = world.root / "daimon-ls"
    for folder in ("plugin", "nvim"):
        shutil.copytree(REPOSITORY / folder, source / folder)
    for step in (["init", "-q"], ["add", "."], ["commit", "-qm", "Plugin"]):
        bob.git(*step, cwd=source)
    script = """
        wait(function() return #vim.lsp.codelens.get({ bufnr = 0 }) > 2 end)
        local lines = vim.tbl_map(function(found) return found.lens.range.start.line + 1 end,
          vim.lsp.codelens.get({ bufnr = 0 }))
        vim.cmd.help(':Daimon-recall')
        return { lines, vim.api.nvim_buf_get_name(0) }
    """
    init = f"vim.pack.add({{ {json.dumps(source.as_uri())} }}, {{ confirm = false }})"
    lines, help_file = headless(bob, script, RETRY, init=init)
    assert CHARGE_LINE in lines
    assert help_file.endswith("pack/core/opt/daimon-ls/nvim/doc/daimon.txt")


def test_symbols_are_ours_until_another_server_has_some(run, team):
    script = f"""{SYMBOLS}
        local alone = symbols('gateway')
        {OTHER_SERVER}
        return {{ alone, symbols('gateway') }}
    """
    alone, beside = run(team[1], script, RETRY)
    assert CAP[:30] in alone[0]
    assert beside == ["gateway_from_the_other_server"]


def test_recall_offers_plain_rows_through_vim_ui_select(team):
    script = f"""{SYMBOLS}
        local row
        vim.ui.select = function(notes, options) row = options.format_item(notes[1]) end
        vim.cmd('Daimon recall hostile')
        wait(function() return row ~= nil end)
        return row
    """
    row = headless(team[1], script, RETRY)
    assert row.startswith("Hostile $(bug) List<int> **bold** ![x](")
    assert "decision · Ada Lovelace" in row


def test_recall_tells_of_a_correction_and_of_a_weak_match(team):
    script = f"""{SYMBOLS}
        local shown = {{}}
        vim.ui.select = function(notes, options)
          table.insert(shown, options.prompt .. options.format_item(notes[1]))
        end
        for count, query in ipairs({{ 'hostlie', 'hostile penguins waddle' }}) do
          vim.cmd('Daimon recall ' .. query)
          wait(function() return #shown == count end)
        end
        return shown
    """
    corrected, weak = headless(team[1], script, RETRY)
    assert corrected.startswith('No note has "hostlie"; searched for "hostile" instead.')
    assert "weak match" in weak and "weak match" not in corrected


def test_it_attaches_to_any_file_of_a_project_and_to_nothing_else(run, solo):
    odd = solo.checkout("mi año #2") / "NOTES"
    odd.write_text("no filetype\n")
    outside = solo.home / "outside.py"
    huge = solo.project / "dump"
    huge.write_text(("x" * 99 + "\n") * 90_000)
    files = [outside, solo.project / ".git/COMMIT_EDITMSG", huge, odd, solo.project / "new.unknown"]
    script = f"""
        local buffers = {{}}
        for _, file in ipairs(vim.json.decode([=[{json.dumps(list(map(str, files)))}]=])) do
          vim.cmd.edit(vim.fn.fnameescape(file))
          table.insert(buffers, vim.api.nvim_get_current_buf())
        end
        local function root(buf)
          local client = vim.lsp.get_clients({{ bufnr = buf }})[1]
          return client and client.root_dir or false
        end
        wait(function() return root(buffers[4]) and root(buffers[5]) end)
        return vim.tbl_map(root, buffers)
    """
    assert run(solo, script) == [False, False, False, str(odd.parent), str(solo.project)]


def test_completion_and_bad_commands(run, solo):
    script = """
        vim.cmd('Daimon frobnicate')
        vim.cmd('1Daimon remember nowhere')
        local function complete(line) return vim.fn.getcompletion(line, 'cmdline') end
        return { complete('Daimon rep'), complete('%Daimon brief '), complete('Daimon ask a'),
          messages }
    """
    names, briefs, free_text, messages = run(solo, script)
    assert names == ["replace", "reply"]
    assert (briefs, free_text) == (["all", "own", "team"], [])
    assert "frobnicate is not one of accept, act, adopt" in messages[0]
    assert "nothing was recorded" in messages[1]


CHECKHEALTH = """
    vim.cmd('checkhealth daimon')
    local function report() return table.concat(vim.fn.getline(1, '$'), '\\n') end
    wait(function() return report():find('Servers') ~= nil end)
"""


def test_checkhealth_reports_the_server_and_a_bad_setting(run, team):
    init = f"{LOAD_PLUGIN} vim.g.daimon = {{ lenses = 'sometimes' }}"
    report = run(team[1], f"{WAIT_FOR_SYNC} {CHECKHEALTH} return report()", RETRY, init=init)
    assert "OK daimon-ls 0." in report
    assert "lenses must be 'all', 'top' or 'off'" in report
    assert f"{team[1].project}: " in report


def test_a_missing_server_is_named_once_with_the_cure(solo):
    init = f"{LOAD_PLUGIN} vim.g.daimon = {{ cmd = {{ 'no-such-program' }} }}"
    script = f"vim.cmd.edit('second.py') wait(function() return #messages > 0 end) {CHECKHEALTH}"
    [message], report = headless(solo, script + "return { messages, report() }", RETRY, init=init)
    assert "no-such-program was not found" in message
    assert f"pipx install '{REPOSITORY}'" in message
    assert "ERROR no-such-program was not found" in report


def test_restart_replaces_the_server(team):
    script = f"""{WAIT_FOR_SYNC}
        local old = vim.lsp.get_clients()[1].id
        vim.cmd('Daimon restart')
        wait(function()
          local clients = vim.lsp.get_clients({{ bufnr = 0 }})
          return #clients == 1 and clients[1].id ~= old
        end)
        {WAIT_FOR_SYNC}
        return messages
    """
    assert headless(team[1], script, RETRY) == []


def test_help_tags_are_current(solo, tmp_path):
    docs = shutil.copytree(REPOSITORY / "nvim/doc", tmp_path / "doc")
    headless(solo, f"vim.cmd.helptags({json.dumps(str(docs))}) return true")
    assert (docs / "tags").read_text() == (REPOSITORY / "nvim/doc/tags").read_text()


def test_a_page_has_a_server_again_after_a_restart(run, solo):
    solo.write(decisions=["We release on Tuesdays", "We deploy on Fridays"])
    script = """
        local function shows(word) return vim.fn.search(word, 'nw') > 0 end
        local function server() return vim.lsp.get_clients({ bufnr = 0 })[1] end
        vim.cmd('Daimon brief')
        wait(function() return shows('Tuesdays') and server() ~= nil end)
        local first = server().id
        vim.cmd('Daimon restart')
        wait(function() return server() ~= nil and server().id ~= first end)
        vim.fn.system({ 'daimon-ls', 'forget', 'Tuesdays', '--yes' })
        wait(function() return shows('Fridays') and not shows('Tuesdays') end)
        return true
    """
    assert run(solo, script)


def test_a_page_opened_from_a_symbol_loses_a_forgotten_note(solo):
    solo.write(decisions=["We release on Tuesdays"])
    script = """
        wait(function() return #vim.lsp.get_clients({ bufnr = 0 }) > 0 end)
        local server = vim.lsp.get_clients({ bufnr = 0 })[1]
        local found = server:request_sync('workspace/symbol', { query = 'tuesdays' }, 60000)
        vim.lsp.util.show_document(found.result[1].location, 'utf-8')
        assert(vim.fn.search('Tuesdays', 'nw') > 0)
        vim.fn.system({ 'daimon-ls', 'forget', 'Tuesdays', '--yes' })
        wait(function() return vim.fn.search('no notes here', 'nw') > 0 end)
        return true
    """
    assert headless(solo, script, RETRY)


def test_changing_a_teammates_code_shows_their_decision_until_it_is_confirmed(run, ada, bob):
    ada.run("remember", "Cap retries at three", "--at", f"{RETRY}:4-8")
    ada.sync()
    script = """
        vim.api.nvim_buf_set_lines(0, 7, 8, true, { '    raise Declined' })
        wait(function() return #vim.diagnostic.get(0) > 0 end)
        local shown = vim.diagnostic.get(0)[1]
        vim.api.nvim_win_set_cursor(0, { 8, 6 })
        vim.lsp.buf.code_action({ apply = true, context = { only = { 'quickfix' } },
          filter = function(action) return vim.startswith(action.title, 'Confirm') end })
        wait(function() return #vim.diagnostic.get(0) == 0 end)
        return { shown.lnum, shown.message }
    """
    assert run(bob, script, RETRY) == [7, "Decision by Ada Lovelace: “Cap retries at three”"]
    assert bob.json("recall", "cap")[0]["confirmed_by"] == ["Bob Stone"]
