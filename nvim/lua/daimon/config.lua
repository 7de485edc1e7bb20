--- Settings. `setup()` overrides `vim.g.daimon`, which overrides the defaults.
local M = {}

---@class daimon.Config
---@field cmd? string[]
---@field lenses? 'all'|'top'|'off'
---@field hovers? boolean
---@field diagnostics? boolean
---@field workspace_symbols? boolean
---@field sync_interval? number

local defaults = {
  cmd = { 'daimon-ls' },
  lenses = 'all',
  hovers = true,
  diagnostics = true,
  workspace_symbols = true,
  sync_interval = 5,
}

local function is_boolean(value)
  return type(value) == 'boolean', 'true or false'
end

local checks = {
  cmd = function(value)
    return vim.islist(value) and type(value[1]) == 'string', "a list such as { 'daimon-ls' }"
  end,
  lenses = function(value)
    return vim.list_contains({ 'all', 'top', 'off' }, value), "'all', 'top' or 'off'"
  end,
  hovers = is_boolean,
  diagnostics = is_boolean,
  workspace_symbols = is_boolean,
  sync_interval = function(value)
    return type(value) == 'number' and value >= 0, 'a number of minutes, 0 or more'
  end,
}

local overrides = {}

--- Returns the settings. A bad value is ignored, and is named in the second result.
---@return daimon.Config config, string[] problems
function M.read()
  local config, problems = vim.deepcopy(defaults), {}
  local global = vim.g.daimon or {}
  if type(global) ~= 'table' then
    global, problems = {}, { 'vim.g.daimon must be a table' }
  end
  for key, value in pairs(vim.tbl_extend('force', global, overrides)) do
    if not checks[key] then
      table.insert(problems, ('%s is not a setting'):format(key))
    else
      local valid, expected = checks[key](value)
      if valid then
        config[key] = value
      else
        table.insert(problems, ('%s must be %s'):format(key, expected))
      end
    end
  end
  return config, problems
end

---@param options daimon.Config
function M.set(options)
  overrides = vim.tbl_extend('force', overrides, options)
end

--- Returns the settings under the server's names for them.
function M.for_server()
  local config, problems = M.read()
  for _, problem in ipairs(problems) do
    require('daimon.message').warn_once(problem)
  end
  return {
    lenses = config.lenses,
    hovers = config.hovers,
    diagnostics = config.diagnostics,
    workspaceSymbols = config.workspace_symbols,
    syncInterval = config.sync_interval,
  }
end

--- Returns how to install the server. It uses a path, since the name is not ours on any registry.
function M.install_advice()
  local this_file = debug.getinfo(1, 'S').source:sub(2)
  local checkout = vim.fn.fnamemodify(this_file, ':p:h:h:h:h')
  return ('Run `pipx install %s`, or set `cmd` (:help daimon-settings).'):format(
    vim.fn.shellescape(checkout)
  )
end

return M
