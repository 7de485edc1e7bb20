--- Searches the notes, and goes to a result.
local client = require('daimon.client')

local M = {}

local LIMIT = 20
local FILTERS = { 'author:', 'in:', 'is:standing', 'kind:decision', 'kind:question', 'since:1w' }
local PROMPT = 'Recall (words, a folder, author: kind: since: is:standing): '
local PARTIAL = 'No note has all of those words. These have some'

--- Searches, and calls `on_found` with the notes and any notice about the search.
--- With `apart`, a question and its answer are listed apart, so that either can be acted on.
function M.search(root, query, on_found, apart)
  local request = { query = query, limit = LIMIT, remarks = true, apart = apart }
  client.call(root, 'recall', request, function(found)
    local notes = found.notes
    local remarks = vim.fn.strtrans(table.concat(found.remarks, ' '))
    if #notes == 0 then
      local said = 'no notes match' .. (remarks ~= '' and '. ' .. remarks or '')
      return require('daimon.message').info(said)
    end
    on_found(notes, remarks ~= '' and remarks or notes[1].partial and PARTIAL or nil)
  end)
end

--- Goes to a note's code. A note that no lens shows opens as a page, where it can be acted on.
local function open(root, note)
  local has_code = type(note.target) == 'table'
  if has_code then
    require('daimon.page').jump(vim.uri_to_fname(note.target.uri), note.target.line + 1)
  end
  if not has_code or note.state ~= 'open' then
    client.call(root, 'showNotes', { ids = { note.item_id .. '@' .. note.author } })
  end
end

local function pick(root, query)
  M.search(root, query, function(notes, remark)
    require('daimon.picker').note(notes, remark or 'Notes', function(note)
      open(root, note)
    end)
  end)
end

--- Returns the filters that start with `lead`.
function M.complete(lead)
  return vim.tbl_filter(function(filter)
    return vim.startswith(filter, lead)
  end, FILTERS)
end

function M.run(root, query)
  if query then
    return pick(root, query)
  end
  vim.ui.input({ prompt = PROMPT }, function(typed)
    if typed and vim.trim(typed) ~= '' then
      pick(root, typed)
    end
  end)
end

return M
