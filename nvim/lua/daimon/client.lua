--- One language client for each project, and requests to it.
local config = require('daimon.config')
local message = require('daimon.message')

local M = { name = 'daimon_ls' }

--- Returns the checkout that holds a buffer's file, or nil for git's own files.
local function project_of(buf)
  local path = vim.fs.normalize(vim.api.nvim_buf_get_name(buf))
  local is_file = vim.bo[buf].buftype == '' and path ~= '' and not path:find('^%a[%w+.-]+:/')
  return is_file and not path:find('/%.git/') and vim.fs.root(buf, '.git') or nil
end

--- Leaves symbols to the user's own server, since Neovim keeps only the last server's.
local function leave_symbols_to_others(client)
  local supports_method = client.supports_method
  function client.supports_method(self, method, buf, ...)
    if method == 'workspace/symbol' then
      for _, other in ipairs(vim.lsp.get_clients({ bufnr = type(buf) == 'number' and buf or 0 })) do
        if other.name ~= M.name and other:supports_method(method) then
          return false
        end
      end
    end
    return supports_method(self, method, buf, ...)
  end
end

local function capabilities()
  return vim.tbl_deep_extend('force', vim.lsp.protocol.make_client_capabilities(), {
    workspace = { codeLens = { refreshSupport = true } },
  })
end

-- Projects whose server failed. Only a command of the user's tries those again.
local failed = {}

---@return vim.lsp.Client? client, string? advice
local function start(root, options)
  local cmd = config.read().cmd
  if vim.fn.executable(cmd[1]) == 0 then
    return nil, ('%s was not found. %s'):format(cmd[1], config.install_advice())
  end
  failed[root] = nil
  local id = vim.lsp.start({
    name = M.name,
    cmd = vim.list_extend({ vim.fn.exepath(cmd[1]), unpack(cmd, 2) }, { 'serve' }),
    -- Version managers choose a Python by the working directory, so it is not the project.
    cmd_cwd = vim.uv.os_homedir(),
    root_dir = root,
    capabilities = capabilities(),
    init_options = vim.tbl_extend('error', config.for_server(), { prompts = true, offers = true }),
    handlers = require('daimon.handlers'),
    on_init = leave_symbols_to_others,
    on_attach = require('daimon.lenses').attach,
    on_exit = function(code, signal, client_id)
      local crashed = code ~= 0 or (signal ~= 0 and signal ~= vim.uv.constants.SIGTERM)
      failed[root] = crashed
      vim.schedule(function()
        require('daimon.status').set(client_id, nil)
        if crashed and vim.v.exiting == vim.NIL then
          local advice = 'See :checkhealth daimon; :Daimon restart starts it again.'
          message.warn('the server stopped. ' .. advice)
        end
      end)
    end,
  }, options)
  return id and vim.lsp.get_client_by_id(id), 'the server did not start. See :checkhealth daimon.'
end

--- Tells whether a buffer is too large to attach. Every edit sends the server the whole text.
local function is_huge(buf)
  return vim.api.nvim_buf_get_offset(buf, vim.api.nvim_buf_line_count(buf)) > 8 * 1024 * 1024
end

function M.attach(buf)
  local root = vim.api.nvim_buf_is_loaded(buf) and project_of(buf)
  if root and not failed[root] and not is_huge(buf) then
    local client, advice = start(root, { bufnr = buf })
    if not client then
      message.warn_once(advice)
    end
  end
end

local function attach_all()
  vim.iter(vim.api.nvim_list_bufs()):each(M.attach)
end

--- Returns the project that a command is about: the buffer's, or else the working directory's.
function M.root()
  local cwd = vim.fn.getcwd()
  return vim.b.daimon_root or project_of(0) or vim.fs.root(cwd, '.git') or cwd
end

local function when_ready(client, action)
  if client.initialized then
    action()
  elseif not client:is_stopped() then
    vim.defer_fn(function()
      when_ready(client, action)
    end, 50)
  end
end

--- Runs a server command. The server reports its own failures, so `on_answer` never sees one.
---@param root string
---@param name string without its `daimon.` prefix
---@param arguments table
---@param on_answer? fun(answer: table)
---@param on_none? fun() for an answer of `null`
function M.call(root, name, arguments, on_answer, on_none)
  local client, advice = start(root, { attach = false })
  if not client then
    return message.fail(advice)
  end
  arguments = vim.tbl_extend('keep', arguments, { uri = vim.uri_from_fname(root) })
  when_ready(client, function()
    local params = { command = 'daimon.' .. name, arguments = { arguments } }
    client:request('workspace/executeCommand', params, function(err, answer)
      if err then
        message.fail(err.message)
      elseif answer and on_answer then
        on_answer(answer)
      elseif not answer and on_none then
        on_none()
      end
    end)
  end)
end

--- Runs an offer's command, with `more` arguments if there are any.
function M.take(root, offer, more)
  local arguments = vim.tbl_extend('force', offer.arguments, more or {})
  M.call(root, offer.command:match('^daimon%.(.*)'), arguments)
end

--- Returns our clients, including those that are still starting.
function M.all()
  return vim.lsp.get_clients({ name = M.name, _uninitialized = true })
end

--- Tells the servers that the window has the focus again. Each decides whether to sync.
function M.focus()
  for _, client in ipairs(vim.lsp.get_clients({ name = M.name })) do
    client:request('workspace/executeCommand', { command = 'daimon.focus' }, function() end)
  end
end

function M.send_settings()
  local settings = { daimon = config.for_server() }
  for _, client in ipairs(M.all()) do
    when_ready(client, function()
      client:notify('workspace/didChangeConfiguration', { settings = settings })
    end)
  end
end

function M.restart()
  failed = {}
  for _, client in ipairs(M.all()) do
    client:stop()
  end
  attach_all()
  -- A page is not a file of a project, but it needs a server to keep it current.
  for _, buf in ipairs(vim.api.nvim_list_bufs()) do
    if vim.b[buf].daimon_page then
      start(vim.b[buf].daimon_root, { bufnr = buf })
    end
  end
end

return M
