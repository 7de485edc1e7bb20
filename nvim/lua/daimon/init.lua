--- The public functions; see `:help daimon`.
local M = {}

--- Changes settings, in running servers too. The plugin works without this call.
---@param options? daimon.Config
function M.setup(options)
  require('daimon.config').set(options or {})
  require('daimon.client').send_settings()
end

--- Returns the current project's sync state for 'statusline', or '' without a server.
---@return string
function M.statusline()
  return require('daimon.status').line()
end

--- Returns the latest status that the server sent for the current buffer's project.
---@return daimon.Status?
function M.status()
  return require('daimon.status').current()
end

return M
