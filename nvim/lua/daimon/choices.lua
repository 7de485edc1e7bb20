--- The subcommands that start with a choice that the server lists: a place, or a teammate.
local client = require('daimon.client')
local message = require('daimon.message')
local picker = require('daimon.picker')

local M = {}

local function label(offer)
  return offer.description and ('%s  (%s)'):format(offer.title, offer.description) or offer.title
end

--- Lets the user pick one of the offers, and takes it.
local function choose(root, offers, prompt)
  picker.choose(offers, prompt, label, function(offer)
    client.take(root, offer)
  end)
end

--- Offers the choices for a new note. A single one is taken at once, since a form follows.
local function start_note(root, command, arguments, prompt)
  client.call(root, command, arguments, function(offers)
    if #offers == 1 then
      return client.take(root, offers[1])
    end
    choose(root, offers, prompt)
  end)
end

--- Narrows a range to the characters that were selected, if they are a part of one line.
local function as_selected(call)
  local first, last, line = vim.fn.getpos("'<"), vim.fn.getpos("'>"), call.range.start.line
  if not call.is_visual or first[2] ~= last[2] or vim.fn.visualmode() == 'V' then
    return call.range
  end
  local start = first[3] - 1 -- in bytes, which is the encoding that Neovim asks for
  return {
    start = { line = line, character = start },
    ['end'] = { line = line, character = start + #vim.fn.getregion(first, last)[1] },
  }
end

--- Returns the path that was typed, or else netrw's folder, the buffer's file, or the project.
local function path_of(call)
  if call.text then
    local typed = vim.fn.has('win32') == 1 and call.text or call.text:gsub('\\(.)', '%1')
    return vim.fn.fnamemodify(typed == '%' and vim.fn.bufname() or typed, ':p')
  elseif vim.bo.filetype == 'netrw' then
    return vim.b.netrw_curdir
  end
  return call.file and vim.uri_to_fname(call.file) or call.root
end

--- Asks where a new decision applies, and then opens the form for it.
---@param call daimon.Call
function M.rule(call)
  local prompt = 'Where does it apply?'
  if call.range then
    if call.text or not call.file or vim.bo.filetype == 'netrw' then
      return message.fail('rule takes either lines of a file or a path; nothing was recorded')
    end
    return start_note(call.root, 'places', { uri = call.file, range = as_selected(call) }, prompt)
  end
  local path = path_of(call)
  if not vim.uv.fs_stat(path) then
    return message.fail(('there is no file or folder %s'):format(vim.fn.fnamemodify(path, ':~:.')))
  end
  local root = vim.fs.root(path, '.git') or call.root
  start_note(root, 'places', { uri = vim.uri_from_fname(path) }, prompt)
end

--- Asks whom a new question is for, and then opens the form for it.
function M.ask(call)
  local lines = { uri = call.range and call.file, range = call.range }
  start_note(call.root, 'addressees', lines, 'Whom do you want to ask?')
end

--- Offers the teammates whose standing notes can all be adopted.
function M.adopt_all(call)
  client.call(call.root, 'adoptable', {}, function(offers)
    if #offers > 0 then
      choose(call.root, offers, 'Whose notes do you take over?')
    end
  end)
end

return M
