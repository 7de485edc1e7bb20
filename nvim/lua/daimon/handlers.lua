--- What the server may ask of the editor.

--- Requests run in a coroutine, which lets a prompt plugin answer whenever it likes.
local function ask_for_text(_, params)
  local request = coroutine.running()
  vim.ui.input({ prompt = params.prompt .. ' ' }, function(text)
    vim.schedule(function()
      coroutine.resume(request, text and vim.trim(text) ~= '' and { text = text } or vim.NIL)
    end)
  end)
  return coroutine.yield()
end

local function client_of(context)
  return assert(vim.lsp.get_client_by_id(context.client_id))
end

return {
  ['daimon/input'] = ask_for_text,
  ['daimon/status'] = function(_, status, context)
    require('daimon.status').set(context.client_id, status)
  end,
  ['daimon/changed'] = function()
    require('daimon.page').reload()
  end,
  ['window/showDocument'] = function(_, params, context)
    require('daimon.page').open(vim.uri_to_fname(params.uri), client_of(context).root_dir)
    return { success = true }
  end,
  ['workspace/codeLens/refresh'] = function(_, _, context)
    require('daimon.lenses').refresh(client_of(context))
    return vim.NIL
  end,
}
