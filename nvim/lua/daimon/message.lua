--- Tells the user something, and never stops them at a hit-enter prompt.
local M = {}

local LEAST_MS = 3000 -- for which a long message stays, whatever the user is doing

local popup ---@type integer?

local function close(win)
  if win and vim.api.nvim_win_is_valid(win) then
    pcall(vim.api.nvim_win_close, win, true) -- not allowed in the command-line window
  end
end

--- Shows a message above the command line, until the user goes on with their work.
local function pop_up(text, level)
  local buf = vim.api.nvim_create_buf(false, true)
  vim.bo[buf].bufhidden = 'wipe'
  vim.api.nvim_buf_set_lines(buf, 0, -1, false, vim.split((text:gsub('^daimon: ', '')), '\n'))
  local win = vim.api.nvim_open_win(buf, false, {
    relative = 'editor',
    anchor = 'SW',
    row = vim.o.lines - vim.o.cmdheight - 1,
    col = 0,
    width = math.max(1, vim.o.columns - 2),
    height = 1,
    style = 'minimal',
    border = 'rounded',
    title = ' daimon ',
    focusable = false,
    noautocmd = true,
  })
  vim.wo[win].wrap, vim.wo[win].linebreak = true, true
  vim.wo[win].winhighlight = level >= vim.log.levels.WARN and 'FloatBorder:WarningMsg' or ''
  vim.api.nvim_win_set_height(win, vim.api.nvim_win_text_height(win, {}).all)
  vim.defer_fn(function()
    vim.api.nvim_create_autocmd({ 'CursorMoved', 'CursorMovedI', 'ModeChanged', 'VimResized' }, {
      callback = function()
        close(win)
        return not vim.api.nvim_win_is_valid(win)
      end,
    })
  end, LEAST_MS)
  return win
end

--- Adds a message to `:messages`. With that flag, `:echomsg` keeps it whole but shows one line.
local function add_to_history(text)
  local shortmess = vim.o.shortmess
  vim.opt.shortmess:append('T')
  vim.cmd.echomsg(vim.fn.string(vim.fn.strtrans(text)))
  vim.o.shortmess = shortmess
  vim.cmd.redraw()
  vim.cmd.echo("''")
end

local function is_stock_notify()
  return type(vim.notify) == 'function' and debug.getinfo(vim.notify, 'S').source:find('vim/_')
end

--- Returns the text wrapped between words, for where Neovim would cut or break a line anywhere.
function M.wrapped(text, width)
  return (
    text:gsub('[^\n]+', function(paragraph)
      local lines = {}
      for word in paragraph:gmatch('%S+') do
        local longer = #lines > 0 and lines[#lines] .. ' ' .. word
        if longer and vim.fn.strdisplaywidth(longer) <= width then
          lines[#lines] = longer
        else
          table.insert(lines, word)
        end
      end
      return table.concat(lines, '\n')
    end)
  )
end

function M.dismiss()
  close(popup)
end

function M.show(text, level)
  level = level or vim.log.levels.INFO
  if not is_stock_notify() or #vim.api.nvim_list_uis() == 0 then
    return vim.notify(text, level)
  end
  if vim.api.nvim_get_mode().mode:find('^[cr]') then -- it would be written over a prompt
    return vim.defer_fn(function()
      M.show(text, level)
    end, 100)
  end
  M.dismiss()
  vim.cmd.redraw()
  if text:find('\n') or vim.fn.strdisplaywidth(text) > vim.v.echospace then
    add_to_history(text)
    popup = pop_up(text, level)
  else
    -- The level is never ERROR, which would abort a macro and drop the keys typed ahead.
    vim.notify(text, math.min(level, vim.log.levels.WARN))
  end
end

function M.info(text)
  M.show('daimon: ' .. text)
end

function M.warn(text)
  M.show('daimon: ' .. text, vim.log.levels.WARN)
end

function M.fail(text)
  M.show('daimon: ' .. text, vim.log.levels.ERROR)
end

local warned = {}

function M.warn_once(text)
  if not warned[text] then
    warned[text] = true
    M.warn(text)
  end
end

return M
