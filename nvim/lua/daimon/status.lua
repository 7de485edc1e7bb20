--- Each server's last `daimon/status`.
local M = {}

---@class daimon.Status
---@field state 'off'|'syncing'|'fresh'|'offline'|'attention'
---@field lastSync? string
---@field unpushed integer
---@field warnings string[]

local by_client = {} ---@type table<integer, daimon.Status>

-- Fixed words only: a warning can quote a teammate, and `%{…}` in a statusline runs as code.
local looks = {
  off = { short = 'daimon', long = 'no team to sync with; :Daimon join URL joins one' },
  syncing = { short = 'daimon syncing', long = 'syncing' },
  fresh = { short = 'daimon ✓', long = 'up to date' },
  offline = { short = 'daimon offline', long = 'offline; your notes stay queued' },
  attention = { short = 'daimon !', long = 'sync needs attention; see :Daimon status' },
}

function M.set(client_id, status)
  by_client[client_id] = status
  vim.api.nvim_exec_autocmds('User', { pattern = 'DaimonStatus', modeline = false })
  vim.cmd.redrawstatus({ bang = true })
end

function M.of(client_id)
  return by_client[client_id]
end

function M.current()
  for client_id, status in pairs(by_client) do
    if vim.lsp.buf_is_attached(0, client_id) then
      return status
    end
  end
end

function M.line()
  local status = M.current()
  if not status then
    return ''
  end
  local unpushed = status.unpushed > 0 and (' %d↑'):format(status.unpushed) or ''
  return looks[status.state].short .. unpushed
end

--- A sentence on how a sync ended.
function M.outcome(status)
  return 'daimon: ' .. looks[status.state].long
end

return M
