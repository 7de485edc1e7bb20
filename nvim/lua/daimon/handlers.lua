--- What the server may ask of the editor.
local message = require('daimon.message')

local function client_of(context)
  return assert(vim.lsp.get_client_by_id(context.client_id))
end

--- Asks the user for text. Requests run in a coroutine, so the user can take their time.
local function ask_for_text(_, asked, context)
  local request = coroutine.running()
  local reply = vim.schedule_wrap(function(typed)
    coroutine.resume(request, typed)
  end)
  if type(asked.note) == 'table' then
    require('daimon.form').ask(client_of(context), asked, reply)
  else
    local prompt = ('%s. %s > '):format(asked.title, asked.prompt)
    vim.ui.input({ prompt = prompt, default = asked.value }, function(text)
      vim.cmd.redraw() -- a prompt that took two lines would end in a hit-enter prompt
      reply(text and { text = text } or vim.NIL)
    end)
  end
  return coroutine.yield()
end

--- Returns the buttons for `confirm()`, each with its own key. The last, Cancel, chooses first.
local function buttons(actions)
  local titles, taken = {}, ''
  for index = #actions, 1, -1 do
    local title = actions[index].title:gsub('&', '&&')
    local key = title:lower():find('[^%W' .. taken .. ']') or 1
    taken = taken .. (title:sub(key, key):lower():match('%w') or '')
    titles[index] = title:sub(1, key - 1) .. '&' .. title:sub(key)
  end
  return table.concat(titles, '\n')
end

--- Asks the user to confirm. `vim.ui.select` is not used, since it cuts a prompt to one line.
local function confirm(_, params)
  message.dismiss()
  vim.cmd.redraw()
  local question = message.wrapped(params.message, vim.o.columns - 1)
  local choice = vim.fn.confirm(question, buttons(params.actions), #params.actions, 'Warning')
  vim.cmd.redraw()
  return params.actions[choice] or vim.NIL
end

local levels = { vim.log.levels.ERROR, vim.log.levels.WARN }

--- Shows a message. Each action that comes with it has the name of the subcommand that runs it.
local function show_message(_, params)
  local commands = vim.tbl_map(function(offer)
    return ':Daimon ' .. offer.name:lower() .. (offer.arguments.commit and ' commit' or '')
  end, params.offers or {})
  local next_steps = #commands > 0 and (' (%s)'):format(table.concat(commands, ', ')) or ''
  message.show(params.message .. next_steps, levels[params.type])
end

local function show_document(_, params, context)
  local page, path = require('daimon.page'), vim.uri_to_fname(params.uri)
  if page.is_ours(path) then
    page.open(path, client_of(context))
  else
    page.jump(path, type(params.selection) == 'table' and params.selection.start.line + 1 or 1)
    vim.b.daimon_root = client_of(context).root_dir -- a draft lies outside its project
  end
  return { success = true }
end

return {
  ['daimon/input'] = ask_for_text,
  ['daimon/message'] = show_message,
  ['daimon/status'] = function(_, status, context)
    require('daimon.status').set(context.client_id, status)
  end,
  ['daimon/changed'] = function(_, _, context)
    require('daimon.page').reload()
    require('daimon.quickfix').reload(client_of(context).root_dir)
  end,
  ['window/showMessage'] = show_message,
  ['window/showMessageRequest'] = confirm,
  ['window/showDocument'] = show_document,
  ['workspace/codeLens/refresh'] = function(_, _, context)
    require('daimon.lenses').refresh(client_of(context))
    return vim.NIL
  end,
}
