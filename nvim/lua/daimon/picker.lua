--- Lets the user choose with `vim.ui.select`. Each row is one line of plain text.
local M = {}

local WIDEST_TITLE, NARROWEST_TITLE = 100, 40
local NUMBERING = 6 -- the columns that a picker takes for itself
local STALE = { changed = 'code changed', lost = 'code gone', ['names-gone'] = 'code gone' }

function M.cut(text, width)
  if vim.fn.strdisplaywidth(text) <= width then
    return text
  end
  return vim.fn.printf('%.' .. (width - 1) .. 'S', text) .. '…'
end

function M.author(note)
  return (note.own and 'you' or note.author) .. (note.agent and ' (agent)' or '')
end

local function facts_of(note, with_place)
  local kind = note.is_reply and 'reply' or note.kind
  kind = note.state == 'open' and kind or note.state .. ' ' .. kind
  local facts = { note.private and 'private ' .. kind or kind, M.author(note) }
  if note.weak then
    table.insert(facts, 1, 'weak match')
  end
  table.insert(facts, STALE[note.stale] or note.age)
  if with_place and type(note.target) == 'table' then
    local file = vim.fs.basename(vim.uri_to_fname(note.target.uri))
    table.insert(facts, ('%s:%d'):format(file, note.target.line + 1))
  end
  return facts
end

--- Returns a note's row. In a narrow window, the last details are dropped to fit its text.
local function describe(note, with_place)
  local facts, title = facts_of(note, with_place), (note.is_reply and '↳ ' or '') .. note.title
  local least = math.min(NARROWEST_TITLE, vim.fn.strdisplaywidth(title))
  for count = #facts, 1, -1 do
    local about = ('  (%s)'):format(table.concat(facts, ' · ', 1, count))
    local room = vim.o.columns - NUMBERING - vim.fn.strdisplaywidth(about)
    if room >= least or count == 1 then
      return M.cut(title, math.max(least, math.min(WIDEST_TITLE, room))) .. about
    end
  end
end

--- Lets the user pick an item. `on_choice` is not called if they cancel.
function M.choose(items, prompt, label, on_choice)
  require('daimon.message').dismiss()
  vim.cmd.redraw()
  vim.ui.select(items, {
    prompt = vim.fn.strtrans(prompt),
    kind = 'daimon',
    format_item = function(item)
      return vim.fn.strtrans(label(item))
    end,
  }, function(item)
    vim.cmd.redraw() -- or the built-in list ends in a hit-enter prompt
    if item then
      on_choice(item)
    end
  end)
end

--- Lets the user pick a note. Places are shown only if they may differ.
function M.note(notes, prompt, on_choice, are_together)
  M.choose(notes, prompt, function(note)
    return describe(note, not are_together)
  end, on_choice)
end

function M.offer(note, offers, on_choice)
  M.choose(offers, M.cut(note.title, vim.o.columns - NUMBERING), function(offer)
    return offer.title
  end, on_choice)
end

return M
