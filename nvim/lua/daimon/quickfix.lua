--- Notes in the quickfix list. It is filled again when they change, so a forgotten one leaves it.
local client = require('daimon.client')
local message = require('daimon.message')

local M = {}

local WIDEST_MARK = 24

--- Returns a note's entry, which leads to `place` or else to the note's code.
--- If its code is gone, the entry leads to its file, if that exists.
local function entry(root, note, text, place)
  local item = { text = vim.fn.strtrans(text) }
  if not note then
    return item
  end
  item.user_data, place = note, place or note.target
  if type(place) == 'table' then
    item.filename, item.lnum = vim.uri_to_fname(place.uri), place.line + 1
  elseif type(note.location) == 'table' then
    local file = vim.fs.joinpath(root, note.location.path)
    item.valid = vim.fn.filereadable(file) == 1
    item.filename = item.valid and file or nil
  end
  return item
end

local function entries(root, notes, why)
  return vim.tbl_map(function(note)
    local reason, author = why(note), require('daimon.picker').author(note)
    local text = ('%s%s: %s'):format(reason and ('[%s] '):format(reason) or '', author, note.title)
    return entry(root, note, text)
  end, notes)
end

---@type table<string, fun(list: table, on_items: fun(items: table[], summary?: string))>
local sources = {
  review = function(list, on_items)
    require('daimon.notes').in_review(list, function(notes)
      on_items(entries(list.root, notes, function(note)
        return note.review_reason
      end))
    end)
  end,
  diff = function(list, on_items)
    client.call(list.root, 'diff', list.arguments, function(notes)
      on_items(entries(list.root, notes, function(note)
        return type(note.target) ~= 'table' and 'its code is gone'
          or not note.standing and 'working note'
      end))
    end)
  end,
  documents = function(list, on_items)
    client.call(list.root, 'documents', { show = false }, function(found)
      local items = vim.tbl_map(function(note)
        local marks = vim.tbl_map(function(mark)
          return ('[%s] '):format(require('daimon.picker').cut(mark, WIDEST_MARK))
        end, note.marks)
        return entry(list.root, note, table.concat(marks) .. note.title, note.source)
      end, found.notes)
      on_items(items, found.summary)
    end)
  end,
  inbox = function(list, on_items)
    require('daimon.notes').section(list.root, 'inbox', function(rows)
      local items = {}
      for _, row in ipairs(rows) do
        local text = ('%s  (%s)'):format(row.label, row.description)
        table.insert(items, entry(list.root, row.note, text))
        for _, fact in ipairs(row.rows or {}) do
          table.insert(items, entry(list.root, row.note, '↳ ' .. fact.label))
        end
      end
      on_items(items)
    end)
  end,
  for_you = function(list, on_items)
    require('daimon.notes').section(list.root, 'forYou', function(rows)
      on_items(vim.tbl_map(function(row)
        local text = ('%s%s · %s'):format(row.new and '[new] ' or '', row.label, row.description)
        return entry(list.root, row.note, text)
      end, rows))
    end)
  end,
}

--- Returns our context and the id of the quickfix list of that number, or of the current one.
local function ours(number)
  local found = vim.fn.getqflist({ nr = number or 0, id = 0, context = true })
  return type(found.context) == 'table' and found.context.daimon or nil, found.id
end

local function open(list, title, if_empty, on_shown)
  sources[list.source](list, function(items, summary)
    if #items > 0 or ours() then
      local what = { title = 'Daimon: ' .. title, items = items, context = { daimon = list } }
      vim.fn.setqflist({}, ours() and 'r' or ' ', what)
    end
    if #items == 0 then
      return message.info(summary or if_empty)
    end
    vim.cmd('botright copen')
    vim.wo[0][0].wrap = list.source == 'inbox' -- accepting shares the text, so all of it shows
    vim.wo[0][0].linebreak = true
    if summary then
      message.show(summary)
    end
    if on_shown then
      on_shown()
    end
  end)
end

function M.review(call)
  open({ source = 'review', root = call.root }, 'needs review', 'nothing needs review')
end

function M.inbox(call)
  local title = 'your inbox · :Daimon accept (shares it), edit or drop'
  open({ source = 'inbox', root = call.root }, title, 'your inbox is empty')
end

--- Lists the documents. That reads git's history, so the list is not filled again.
function M.documents(call)
  open({ source = 'documents', root = call.root, is_filled_once = true }, 'documents')
end

function M.diff(call)
  local arguments = { revisions = {}, staged = false }
  for word in (call.text or ''):gmatch('%S+') do
    if word == '--staged' or word == '--cached' then
      arguments.staged = true
    elseif word == '--branch' then
      arguments.branch = true
    else
      table.insert(arguments.revisions, word)
    end
  end
  local list = { source = 'diff', root = call.root, arguments = arguments }
  open(list, 'notes on the change', 'no note is on that change')
end

function M.for_you(call)
  local list = { source = 'for_you', root = call.root }
  open(list, 'for you', 'nobody has acted on your notes lately', function()
    client.call(call.root, 'markSeen', {})
  end)
end

local function refill(list, id)
  sources[list.source](list, function(items)
    local now = vim.fn.getqflist({ id = id, context = true, idx = 0 })
    if now.id == id and vim.deep_equal(now.context, { daimon = list }) then
      local win = vim.fn.getqflist({ winid = true }).winid
      local view = win ~= 0 and vim.api.nvim_win_call(win, vim.fn.winsaveview)
      vim.fn.setqflist({}, 'r', { id = id, items = items, idx = math.min(now.idx, #items) })
      if view then
        vim.api.nvim_win_call(win, function()
          vim.fn.winrestview(view)
        end)
      end
    end
  end)
end

function M.reload(root)
  for number = 1, vim.fn.getqflist({ nr = '$' }).nr do
    local list, id = ours(number)
    if list and list.root == root and not list.is_filled_once then
      refill(list, id)
    end
  end
end

--- Returns the project of our list, if the cursor is in it.
function M.root()
  local list = vim.fn.win_gettype() == 'quickfix' and ours()
  return list and list.root or nil
end

--- Returns the note on that line of our list, if the cursor is in it.
function M.note_at(line)
  return M.root() and (vim.fn.getqflist()[line] or {}).user_data
end

return M
