--- Shows the server's Markdown files (briefs, notes, reports) in one split.
local M = {}

local namespace = vim.api.nvim_create_namespace('daimon.page')

local buffer_options = {
  buftype = 'nofile',
  bufhidden = 'wipe',
  swapfile = false,
  undofile = false,
  undolevels = -1,
  modeline = false,
}
local window_options = {
  conceallevel = 2,
  concealcursor = 'nc',
  wrap = true,
  linebreak = true,
  breakindent = true,
  breakindentopt = 'list:2',
  number = false,
  relativenumber = false,
  spell = false,
}

local function is_page(buf)
  return vim.b[buf].daimon_page ~= nil
end

local function is_file(buf)
  return vim.bo[buf].buftype == ''
end

--- Returns a window whose buffer passes `test`: the current, the previous, or any in this tab.
local function find_window(test)
  local windows = { vim.fn.win_getid(), vim.fn.win_getid(vim.fn.winnr('#')) }
  return vim.iter(vim.list_extend(windows, vim.api.nvim_tabpage_list_wins(0))):find(function(win)
    return win ~= 0 and test(vim.api.nvim_win_get_buf(win))
  end)
end

--- Tells whether the server wrote that file. The server also shows others, which are for editing.
function M.is_ours(path)
  return vim.fs.normalize(path):find('/notes/%x+/[^/]+%.md$') ~= nil
end

--- Opens a file at a line, in a window that does not hold a page.
function M.jump(path, line)
  local win = find_window(is_file)
  if win then
    vim.api.nvim_set_current_win(win)
  else
    vim.cmd.split()
  end
  local start = { line = line - 1, character = 0 }
  local location = { uri = vim.uri_from_fname(path), range = { start = start, ['end'] = start } }
  vim.lsp.util.show_document(location, 'utf-8', { focus = true })
end

--- Goes to the code of the note under the cursor, or to a document's own file.
local function go_to_code()
  local place = { uri = vim.uri_from_bufnr(0), line = vim.fn.line('.') - 1 }
  require('daimon.client').call(vim.b.daimon_root, 'noteAt', place, function(note)
    local target = type(note.source) == 'table' and note.source or note.target
    if type(target) == 'table' then
      M.jump(vim.uri_to_fname(target.uri), target.line + 1)
    else
      require('daimon.message').info('this note is on no code')
    end
  end)
end

--- Hides the backslashes that keep a note's text from being read as Markdown.
local function conceal_escapes(buf)
  vim.api.nvim_buf_clear_namespace(buf, namespace, 0, -1)
  local parser = vim.treesitter.get_parser(buf, 'markdown')
  local escapes = vim.treesitter.query.parse('markdown_inline', '(backslash_escape) @escape')
  parser:parse(true)
  for _, tree in pairs(parser:children().markdown_inline:trees()) do
    for _, node in escapes:iter_captures(tree:root(), buf) do
      local row, column = node:start()
      local hidden = { end_col = column + 1, conceal = '' }
      vim.api.nvim_buf_set_extmark(buf, namespace, row, column, hidden)
    end
  end
end

local function fill(buf)
  local readable, lines = pcall(vim.fn.readfile, vim.b[buf].daimon_page)
  vim.bo[buf].modifiable = true
  vim.api.nvim_buf_set_lines(buf, 0, -1, false, readable and lines or {})
  vim.bo[buf].modifiable = false
  pcall(conceal_escapes, buf) -- some builds have no Markdown parser
end

--- Returns a page's scratch buffer, so notes reach no swap or undo file and no modeline is obeyed.
--- It bears the file's name, by which the server offers code actions on the notes in it.
local function buffer_for(path, client)
  local buf = vim.fn.bufadd(path)
  vim.b[buf].daimon_page = path
  vim.b[buf].daimon_root = client.root_dir
  for option, value in pairs(buffer_options) do
    vim.bo[buf][option] = value
  end
  vim.fn.bufload(buf)
  fill(buf)
  vim.lsp.buf_attach_client(buf, client.id)
  return buf
end

function M.open(path, client)
  local buf = buffer_for(path, client)
  local win = find_window(is_page)
  if win then
    vim.api.nvim_win_set_buf(win, buf)
    vim.api.nvim_set_current_win(win)
  else
    local split = vim.o.columns >= 140 and 'right' or 'below'
    win = vim.api.nvim_open_win(buf, true, { split = split, win = find_window(is_file) })
  end
  vim.bo[buf].filetype = 'markdown'
  pcall(vim.treesitter.start, buf)
  for option, value in pairs(window_options) do
    vim.wo[win][0][option] = value
  end
  vim.keymap.set('n', '<CR>', go_to_code, { buffer = buf, desc = 'Go to the code' })
  vim.keymap.set('n', 'q', '<Cmd>bwipeout<CR>', { buffer = buf, nowait = true, desc = 'Close' })
end

--- Tells whether Neovim opened a page as a file, from a search for symbols or a saved session.
local function is_page_as_file(buf)
  local path = vim.api.nvim_buf_get_name(buf)
  return is_file(buf) and M.is_ours(path) and vim.fn.filereadable(path) == 1
end

--- Reloads the open pages when notes change, so that a forgotten note leaves the screen.
function M.reload()
  vim.iter(vim.api.nvim_list_bufs()):filter(is_page):each(fill)
  for buf in vim.iter(vim.api.nvim_list_bufs()):filter(is_page_as_file) do
    vim.cmd(('checktime %d'):format(buf))
  end
end

return M
