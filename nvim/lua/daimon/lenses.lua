--- Keeps Neovim's own code lenses on and current.
local M = {}

local codelens = vim.lsp.codelens

--- Requests the lenses, which Neovim 0.11 does not do by itself.
local function request(client, buf)
  local params = { textDocument = vim.lsp.util.make_text_document_params(buf) }
  client:request('textDocument/codeLens', params, codelens.on_codelens, buf)
end

function M.attach(client, buf)
  if codelens.enable then
    return codelens.enable(true, { bufnr = buf })
  end
  vim.api.nvim_create_autocmd({ 'TextChanged', 'InsertLeave', 'BufWritePost' }, {
    group = vim.api.nvim_create_augroup('daimon.lenses.' .. buf, {}),
    buffer = buf,
    callback = function()
      if client:is_stopped() then
        return true
      end
      request(client, buf)
    end,
  })
  request(client, buf)
end

function M.refresh(client)
  for buf in pairs(client.attached_buffers) do
    if not codelens.enable then
      request(client, buf)
    elseif codelens.is_enabled({ bufnr = buf }) then
      -- Neovim 0.12.2's own handler ignores the request in any buffer that has been edited.
      codelens.enable(false, { bufnr = buf })
      codelens.enable(true, { bufnr = buf })
    end
  end
end

return M
