--- `:Daimon` and its completion.
local acts = require('daimon.acts')
local choices = require('daimon.choices')
local client = require('daimon.client')
local config = require('daimon.config')
local message = require('daimon.message')
local quickfix = require('daimon.quickfix')

local M = {}

---@class daimon.Call
---@field root string the project
---@field text? string what follows the subcommand, as typed
---@field file? string the URI of the buffer, if it is a file
---@field range? lsp.Range whole lines, if a range was given
---@field is_visual boolean whether the range has two ends, which are those of the last selection

local function remember(note)
  return function(call)
    if call.range and not call.file then
      return message.fail('only lines of a file can hold a note; nothing was recorded')
    end
    if note.kind == 'question' and not call.text then
      return choices.ask(call)
    end
    local typed = { text = call.text, typed = true, range = call.range }
    typed.uri = call.range and call.file
    client.call(call.root, 'remember', vim.tbl_extend('error', note, typed))
  end
end

--- Returns a subcommand that runs a server command. `key` is the argument that takes any text.
local function forward(command, key)
  return function(call)
    client.call(call.root, command, key and { [key] = call.text } or {})
  end
end

local briefs = { team = { team = true }, own = { team = false }, all = { team = true, all = true } }
local lenses_when_on = 'all'

---@type table<string, fun(call: daimon.Call)>
local subcommands = vim.tbl_extend('error', acts, {
  adoptall = choices.adopt_all,
  ask = remember({ kind = 'question' }),
  backfill = forward('backfill'),
  brief = function(call)
    local options = briefs[call.text or 'team']
    if not options then
      return message.fail('brief takes team, own or all')
    end
    client.call(call.root, 'brief', options)
  end,
  changes = forward('changes', 'since'),
  diff = quickfix.diff,
  doctor = forward('doctor'),
  documents = quickfix.documents,
  editteam = function(call)
    if call.text and call.text ~= 'commit' then
      return message.fail('editteam takes only commit')
    end
    client.call(call.root, 'editTeam', { commit = call.text ~= nil })
  end,
  foryou = quickfix.for_you,
  inbox = quickfix.inbox,
  join = forward('join', 'url'),
  leave = forward('leave', 'name'),
  notes = function(call)
    if not call.file then
      return message.fail('this buffer is not a file')
    end
    local line = call.range and call.range.start.line
    client.call(call.root, 'showNotes', { uri = call.file, line = line })
  end,
  private = remember({ kind = 'decision', private = true }),
  recall = function(call)
    require('daimon.recall').run(call.root, call.text)
  end,
  remember = remember({ kind = 'decision' }),
  restart = client.restart,
  review = quickfix.review,
  rule = choices.rule,
  share = forward('share'),
  status = function(call)
    client.call(call.root, 'status', { show = true })
  end,
  sync = forward('sync'),
  toggle = function()
    local current = config.read().lenses
    if current ~= 'off' then
      lenses_when_on = current
    end
    require('daimon').setup({ lenses = current == 'off' and lenses_when_on or 'off' })
  end,
  undo = function(call)
    client.call(call.root, 'undo', { ask = true })
  end,
})

local completions = { [''] = subcommands, brief = briefs, editteam = { commit = true } }
completions.diff = { ['--branch'] = true, ['--staged'] = true }
completions.changes = { yesterday = true, ['1w'] = true, ['1m'] = true }

local function names(commands, lead)
  local matching = vim.tbl_filter(function(name)
    return vim.startswith(name, lead)
  end, vim.tbl_keys(commands))
  table.sort(matching)
  return matching
end

function M.run(command)
  message.dismiss()
  local name, text = command.args:match('^%s*(%S*)%s*(.-)%s*$')
  local subcommand = subcommands[name == '' and 'brief' or name]
  if not subcommand then
    local known = table.concat(names(subcommands, ''), ', ')
    return message.fail(('%s is not one of %s'):format(name, known))
  end
  local is_file = vim.bo.buftype == '' and vim.api.nvim_buf_get_name(0) ~= ''
  subcommand({
    root = quickfix.root() or client.root(),
    text = text ~= '' and text or nil,
    file = is_file and vim.uri_from_bufnr(0) or nil,
    -- A range that ends at the start of a line does not include it.
    range = command.range > 0 and {
      start = { line = command.line1 - 1, character = 0 },
      ['end'] = { line = command.line2, character = 0 },
    } or nil,
    is_visual = command.range == 2
      and command.line1 == vim.fn.line("'<")
      and command.line2 == vim.fn.line("'>"),
  })
end

function M.complete(lead, line)
  local before = vim.trim(line:sub(1, #line - #lead):match('Dai%a*%s+(.*)$') or '')
  if before:match('^recall') then
    return require('daimon.recall').complete(lead)
  elseif before == 'rule' then
    return vim.tbl_map(vim.fn.fnameescape, vim.fn.getcompletion(lead, 'file'))
  end
  return names(completions[before] or {}, lead)
end

return M
