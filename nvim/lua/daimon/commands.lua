--- `:Daimon` and its completion.
local client = require('daimon.client')
local config = require('daimon.config')

local M = {}

---@class daimon.Call
---@field root string the project
---@field text? string what follows the subcommand, as typed
---@field lines? { first: integer, last: integer } the range, if one was given

local function fail(message)
  vim.notify('daimon: ' .. message, vim.log.levels.ERROR)
end

local function current_file()
  local is_file = vim.bo.buftype == '' and vim.api.nvim_buf_get_name(0) ~= ''
  return is_file and vim.uri_from_bufnr(0) or nil
end

local function remember(call, kind)
  local note = { text = call.text, kind = kind }
  if call.lines then
    note.uri = current_file()
    if not note.uri then
      return fail('only lines of a file can hold a note; nothing was recorded')
    end
    -- A range that ends at the start of a line does not include it.
    note.range = {
      start = { line = call.lines.first - 1, character = 0 },
      ['end'] = { line = call.lines.last, character = 0 },
    }
  end
  client.call(call.root, 'remember', note)
end

local briefs = { team = { team = true }, own = { team = false }, all = { team = true, all = true } }
local lenses_when_on = 'all'

---@type table<string, fun(call: daimon.Call)>
local subcommands = {
  ask = function(call)
    remember(call, 'question')
  end,
  brief = function(call)
    local options = briefs[call.text or 'team']
    if not options then
      return fail('brief takes team, own or all')
    end
    client.call(call.root, 'brief', options)
  end,
  doctor = function(call)
    client.call(call.root, 'doctor', {})
  end,
  join = function(call)
    client.call(call.root, 'join', { url = call.text })
  end,
  notes = function(call)
    if not current_file() then
      return fail('this buffer is not a file')
    end
    local line = call.lines and call.lines.first - 1
    client.call(call.root, 'showNotes', { uri = current_file(), line = line })
  end,
  recall = function(call)
    require('daimon.recall').run(call.root, call.text)
  end,
  remember = function(call)
    remember(call, 'decision')
  end,
  restart = client.restart,
  status = function(call)
    client.call(call.root, 'status', { show = true })
  end,
  sync = function(call)
    client.call(call.root, 'sync', {}, function(status)
      vim.notify(require('daimon.status').outcome(status))
    end)
  end,
  toggle = function()
    local current = config.read().lenses
    if current ~= 'off' then
      lenses_when_on = current
    end
    require('daimon').setup({ lenses = current == 'off' and lenses_when_on or 'off' })
  end,
}

local function names(commands, lead)
  local matching = vim.tbl_filter(function(name)
    return vim.startswith(name, lead)
  end, vim.tbl_keys(commands))
  table.sort(matching)
  return matching
end

function M.run(command)
  local name, text = command.args:match('^%s*(%S*)%s*(.-)%s*$')
  local subcommand = subcommands[name == '' and 'brief' or name]
  if not subcommand then
    return fail(('%s is not one of %s'):format(name, table.concat(names(subcommands, ''), ', ')))
  end
  subcommand({
    root = client.root(),
    text = text ~= '' and text or nil,
    lines = command.range > 0 and { first = command.line1, last = command.line2 } or nil,
  })
end

function M.complete(lead, line)
  local before = vim.trim(line:sub(1, #line - #lead):match('Dai%a*%s+(.*)$') or '')
  return names(before == '' and subcommands or before == 'brief' and briefs or {}, lead)
end

return M
