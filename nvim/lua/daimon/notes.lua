--- Finds the notes that a command may be aimed at.
local client = require('daimon.client')

local M = {}

local function key_of(note)
  return note.author .. '\0' .. note.item_id
end

--- Returns each note once, followed by its replies.
local function with_replies(threads)
  local notes, seen = {}, {}
  for _, thread in ipairs(threads) do
    for index, said in ipairs(thread.comments) do
      if not seen[key_of(said)] then
        seen[key_of(said)], said.is_reply = true, index > 1
        table.insert(notes, said)
      end
    end
  end
  return notes
end

local function is_settling(offer)
  return offer.command == 'daimon.keep'
end

--- Fetches one note. Its author is matched too, since notes with the same words share an id.
--- It keeps the offers that it has only in a review. A suggestion is no note yet, and has no thread.
local function thread_of(root, note, on_found)
  if note.suggested == true then
    return on_found({ note })
  end
  client.call(root, 'threads', { ids = { note.item_id } }, function(threads)
    local its_own = vim.tbl_filter(function(thread)
      return thread.author == note.author
    end, threads)
    local is_itself = function(said)
      return key_of(said) == key_of(note)
    end
    local reply = vim.iter(with_replies(threads)):find(is_itself)
    if reply and reply.is_reply then
      reply.is_pointed_at = true
      return on_found({ reply })
    end
    local found = with_replies(its_own)
    if found[1] then
      found[1].offers = vim.list_extend(vim.tbl_filter(is_settling, note.offers), found[1].offers)
    end
    on_found(found)
  end)
end

--- Returns `ID@NAME` for each note that our diagnostics flag on a line, such as for deleted code.
local function flagged_ids(line)
  local ids = {}
  for _, server in ipairs(vim.lsp.get_clients({ name = client.name, bufnr = 0 })) do
    local namespace = vim.lsp.diagnostic.get_namespace(server.id)
    for _, diagnostic in ipairs(vim.diagnostic.get(0, { lnum = line, namespace = namespace })) do
      local note = diagnostic.user_data.lsp.data
      table.insert(ids, note.id .. '@' .. note.author)
    end
  end
  return ids
end

local function in_code(call, line, on_found)
  local ids = flagged_ids(line)
  client.call(call.root, 'threads', { uri = call.file, line = line }, function(threads)
    if #ids == 0 then
      return on_found(with_replies(threads))
    end
    client.call(call.root, 'threads', { ids = ids }, function(flagged)
      on_found(with_replies(vim.list_extend(flagged, threads)))
    end)
  end)
end

local function on_page(root, line, on_found)
  client.call(root, 'noteAt', { uri = vim.uri_from_bufnr(0), line = line }, function(note)
    thread_of(root, note, on_found)
  end, function()
    on_found({})
  end)
end

--- Finds the notes at the cursor or the start of the range, in code, a page or the quickfix list.
---@param call daimon.Call
function M.here(call, on_found)
  local line = call.range and call.range.start.line or vim.fn.line('.') - 1
  local listed = require('daimon.quickfix').note_at(line + 1)
  if listed then
    thread_of(call.root, listed, on_found)
  elseif require('daimon.page').is_ours(vim.api.nvim_buf_get_name(0)) then
    on_page(call.root, line, on_found)
  elseif call.file then
    in_code(call, line, on_found)
  else
    on_found({})
  end
end

--- Finds notes to pin in this file: first those that have lost their code, then the file's own.
function M.movable(call, on_found)
  client.call(call.root, 'team', {}, function(team)
    client.call(call.root, 'threads', { uri = call.file }, function(threads)
      on_found(vim.list_extend(team.lost, threads))
    end)
  end)
end

--- Finds the notes that need review. Those of a duplicate or a conflict each get its reason.
function M.in_review(call, on_found)
  client.call(call.root, 'review', { show = false }, function(items)
    local found = {}
    for _, item in ipairs(items) do
      for _, other in ipairs(item.others) do
        other.review_reason = item.review_reason
        table.insert(found, other)
      end
      table.insert(found, item)
    end
    on_found(found)
  end)
end

--- Fetches the rows of one section of the server's Team view.
function M.section(root, role, on_found)
  client.call(root, 'view', {}, function(view)
    local section = vim.iter(view.rows):find(function(row)
      return row.role == role
    end)
    on_found(section and section.rows or {})
  end)
end

return M
