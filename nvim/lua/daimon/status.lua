--- Each server's last `daimon/status`.
local M = {}

---@class daimon.Status
---@field state 'off'|'syncing'|'fresh'|'offline'|'attention'
---@field lastSync? string
---@field unpushed integer
---@field forYou? integer
---@field suggestions? integer
---@field warnings string[]
---@field unshared? { project: string, label: string, message: string }[]

local by_client = {} ---@type table<integer, daimon.Status>

-- Fixed words only: a warning can quote a teammate, and `%{…}` in a statusline runs as code.
local marks = { syncing = 'syncing', fresh = '✓', offline = 'offline', attention = '!' }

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
  local unshared = (status.unshared or {})[1]
  local parts = { 'daimon' }
  if not (unshared and status.state == 'fresh') then
    parts[2] = marks[status.state]
  end
  if status.unpushed > 0 then
    table.insert(parts, ('%d↑'):format(status.unpushed))
  end
  if unshared then
    table.insert(parts, '· ' .. unshared.label)
  end
  if (status.forYou or 0) > 0 then
    table.insert(parts, ('· %d for you'):format(status.forYou))
  end
  if (status.suggestions or 0) > 0 then
    table.insert(parts, ('· %d in inbox'):format(status.suggestions))
  end
  return table.concat(parts, ' ')
end

return M
