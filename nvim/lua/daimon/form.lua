--- The small buffer in which a note's text and reason are written. `:w` sends them.
local message = require('daimon.message')

local M = {}

local REASON = '── The reason, if you have one ──'
local PRIVATE = 'Only you will read this: it is private.'
local WAIT_MS = 10000

local namespace = vim.api.nvim_create_namespace('daimon.form')

local buffer_options = {
  buftype = 'acwrite',
  bufhidden = 'wipe',
  swapfile = false,
  undofile = false,
  modeline = false,
  textwidth = 0,
}
local window_options = {
  wrap = true,
  linebreak = true,
  winfixheight = true,
  number = false,
  relativenumber = false,
  signcolumn = 'no',
}

---@class daimon.Form
---@field buf integer
---@field client vim.lsp.Client
---@field asked table the parameters of `daimon/input`
---@field private? boolean nil where there is no choice
---@field reply? fun(typed: table|vim.NIL) nil while the server has the words
---@field is_writing? boolean
---@field commands table<integer, true> the requests of which one is waiting for this text

local forms = {} ---@type table<integer, daimon.Form>

local function typed(form)
  local lines = vim.api.nvim_buf_get_lines(form.buf, 0, -1, false)
  local rule = type(form.asked.note.because) == 'string' and vim.fn.index(lines, REASON) + 1 or 0
  return {
    text = vim.trim(table.concat(lines, '\n', 1, rule > 0 and rule - 1 or #lines)),
    because = rule > 0 and table.concat(lines, '\n', rule + 1) or nil,
    private = form.private,
  }
end

local function draw(form)
  local buf, win, note = form.buf, vim.fn.bufwinid(form.buf), form.asked.note
  if win == -1 then
    return
  end
  local readers = form.private and PRIVATE or note.readers
  vim.wo[win][0].winbar = ('%s · %s'):format(form.asked.title, readers):gsub('%%', '%%%%')

  local keys = ':w records · :q! cancels'
  if form.private ~= nil then
    keys = keys .. (form.private and ' · CTRL-P not private' or ' · CTRL-P private')
  end
  local about = message.wrapped(vim.fn.strtrans(note.about), vim.fn.winwidth(win) - 1)
  local below = vim.tbl_map(function(line)
    return { { line, 'Comment' } }
  end, vim.split(('\n%s\n%s'):format(about, keys), '\n'))
  local lines = vim.api.nvim_buf_get_lines(buf, 0, -1, false)
  vim.api.nvim_buf_clear_namespace(buf, namespace, 0, -1)
  vim.api.nvim_buf_set_extmark(buf, namespace, #lines - 1, 0, { virt_lines = below })
  local rule = vim.fn.index(lines, REASON)
  if rule >= 0 then
    vim.api.nvim_buf_set_extmark(buf, namespace, rule, 0, { line_hl_group = 'Comment' })
  end
  local height =
    math.min(vim.api.nvim_win_text_height(win, {}).all + 2, math.floor(vim.o.lines / 2))
  if height > vim.api.nvim_win_get_height(win) then
    vim.api.nvim_win_set_height(win, height)
  end
end

--- Sends the form and waits for the outcome, so that `:wq` never loses what was typed.
local function send(form)
  local words, reply = typed(form), form.reply
  if form.client:is_stopped() or form.client.rpc.is_closing() then
    return message.fail('the server has stopped. Copy your words, and start the note again')
  elseif words.text == '' then
    return message.fail('there is no text to record; :q! cancels')
  end
  form.reply, form.is_writing = nil, true
  if reply then
    vim.bo[form.buf].modified, vim.bo[form.buf].modifiable = true, false
    reply(words)
  end
  vim.wait(WAIT_MS, function()
    return form.reply ~= nil or not forms[form.buf] or form.client.rpc.is_closing()
  end, 20)
  form.is_writing = false
end

--- Closes the form. During `:wq` it waits, or that command would close another window.
local function close(form)
  if form.is_writing then
    vim.defer_fn(function()
      close(form)
    end, 10)
  elseif vim.api.nvim_buf_is_valid(form.buf) then
    vim.api.nvim_buf_delete(form.buf, { force = true })
  end
end

--- Closes a form when its command ends. Had the text been refused, the server would ask again.
local function on_request(event)
  local request = event.data
  for _, form in pairs(forms) do
    local is_its = form.client.id == request.client_id and form.commands[request.request_id]
    if is_its and request.request.type == 'complete' and not form.reply then
      forms[form.buf], vim.bo[form.buf].modified = nil, false
      close(form)
    end
  end
end

local function listen(form)
  local function on(events, callback)
    vim.api.nvim_create_autocmd(events, { buffer = form.buf, callback = callback })
  end
  on('BufWriteCmd', function(event)
    if event.match ~= vim.api.nvim_buf_get_name(form.buf) then
      return message.fail('a note is not saved to a file; :w records it')
    end
    send(form)
  end)
  on({ 'TextChanged', 'TextChangedI', 'BufWinEnter' }, function()
    draw(form)
  end)
  on('BufUnload', function()
    forms[form.buf] = nil
    if form.reply then
      form.reply(vim.NIL)
    end
  end)
  if form.private ~= nil then
    vim.keymap.set({ 'n', 'i' }, '<C-p>', function()
      form.private = not form.private
      draw(form)
    end, { buffer = form.buf, desc = 'Private, or not' })
  end
end

local function pending_commands(client)
  local found = {}
  for id, request in pairs(client.requests) do
    found[id] = request.method == 'workspace/executeCommand' or nil
  end
  return found
end

local function open(client, asked)
  message.dismiss()
  local buf = vim.api.nvim_create_buf(false, true)
  local form = { buf = buf, client = client, asked = asked, commands = pending_commands(client) }
  if type(asked.note.private) == 'boolean' then
    form.private = asked.note.private
  end
  local lines = vim.split(asked.value or '', '\n')
  if type(asked.note.because) == 'string' then
    vim.list_extend(lines, { REASON, unpack(vim.split(asked.note.because, '\n')) })
  end
  vim.api.nvim_buf_set_name(buf, ('daimon://%d/%s'):format(buf, asked.title))
  vim.b[buf].daimon_root = client.root_dir
  for option, value in pairs(buffer_options) do
    vim.bo[buf][option] = value
  end
  vim.bo[buf].undolevels = -1 -- so that `u` stops at these lines
  vim.api.nvim_buf_set_lines(buf, 0, -1, false, lines)
  vim.bo[buf].undolevels, vim.bo[buf].modified = vim.go.undolevels, false
  local win = vim.api.nvim_open_win(buf, true, { split = 'below', win = -1, height = 6 })
  for option, value in pairs(window_options) do
    vim.wo[win][0][option] = value
  end
  listen(form)
  draw(form)
  vim.bo[buf].filetype = 'daimon'
  return form
end

--- Calls `reply` once: with what was typed, or with `vim.NIL` if the user cancels.
function M.ask(client, asked, reply)
  vim.api.nvim_create_autocmd('LspRequest', {
    group = vim.api.nvim_create_augroup('daimon.form', {}),
    callback = on_request,
  })
  local form = vim.iter(vim.tbl_values(forms)):find(function(one)
    return one.client == client and not one.reply and one.asked.title == asked.title
  end) or open(client, asked)
  forms[form.buf], form.reply, vim.bo[form.buf].modifiable = form, reply, true
  if not asked.value then
    vim.cmd.startinsert()
  end
end

return M
