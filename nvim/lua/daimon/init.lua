--- The public functions; see `:help daimon`.
local M = {}

--- Changes settings, in running servers too. The plugin works without this call.
---@param options? daimon.Config
function M.setup(options)
  require('daimon.config').set(options or {})
  require('daimon.client').send_settings()
end

--- The sync state of the current buffer's project, ready for 'statusline'. Empty without a server.
---@return string
function M.statusline()
  return require('daimon.status').line()
end

--- The server's last word on the current buffer's project.
---@return daimon.Status?
function M.status()
  return require('daimon.status').current()
end

return M
