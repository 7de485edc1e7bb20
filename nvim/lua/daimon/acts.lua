--- The subcommands that act on a note. The server says which actions each note allows.
local client = require('daimon.client')
local message = require('daimon.message')
local notes = require('daimon.notes')
local picker = require('daimon.picker')

-- The argument that takes the words typed after an action.
-- After any other action, those words search for the note.
local TEXT_KEYS = {
  answer = 'answer',
  edit = 'text',
  quarantine = 'reason',
  replace = 'text',
  reply = 'text',
  retire = 'because',
}

local NOT_IN_REVIEW = 'that is for the duplicates and conflicts that :Daimon review lists'

-- What to say if none of the notes allows that action.
local ONLY_FOR = {
  accept = "only a suggestion, or a note with an agent's proposal, can be accepted",
  adopt = "only a teammate's open standing note can be adopted",
  answer = 'only an open question can be answered',
  drop = 'only a suggestion can be dropped; :Daimon inbox lists them',
  edit = 'only its author can edit an open note; :Daimon replace and reply are for anyone',
  keep = NOT_IN_REVIEW,
  keepAll = NOT_IN_REVIEW,
  open = 'only a document has a file of its own',
  quarantine = 'a private note cannot be quarantined',
  reopen = 'nothing was closed lately that you can reopen; :Daimon reopen WORDS searches',
  replace = 'only an open decision can be replaced',
  resolve = 'only an open question can be resolved',
  takeBack = 'there is no reply of yours here',
}

local function run(call, offer, text)
  local arguments = {}
  if text then
    arguments[TEXT_KEYS[offer.name]], arguments.typed = text, true
  end
  if call.range and call.file and (offer.needsSelection or offer.name == 'replace') then
    arguments.uri, arguments.range = call.file, call.range
  end
  client.take(call.root, offer, arguments)
end

-- The server's names for accepting and dropping a suggestion.
local ON_SUGGESTION = { accept = 'confirm', drop = 'retire' }

local function offer_of(note, name)
  name = note.suggested == true and ON_SUGGESTION[name] or name
  return vim.iter(note.offers):find(function(offer)
    return offer.name == name
  end)
end

---@class daimon.Aim
---@field prompt string
---@field query? string
---@field fits fun(note: table): any
---@field misfit? string what to say if there are notes, and none fits
---@field elsewhere? fun(call: daimon.Call, on_found: fun(notes: table[])) for notes that code does not show

--- Chooses the note to act on. If exactly one suitable note is under the cursor, that is used.
--- Otherwise the user picks one.
---@param aim daimon.Aim
local function with_note(call, aim, on_note)
  local function pick(found, remark)
    local fitting = vim.tbl_filter(aim.fits, found)
    if #fitting == 0 then
      return message.warn(aim.misfit)
    end
    picker.note(fitting, vim.trim(aim.prompt .. ' ' .. (remark or '')), on_note)
  end
  if aim.query then
    return require('daimon.recall').search(call.root, aim.query, pick, true)
  elseif aim.elsewhere and call.file then
    return aim.elsewhere(call, pick)
  end
  notes.here(call, function(found)
    local fitting = vim.tbl_filter(aim.fits, found)
    if #fitting == 0 and aim.elsewhere then
      aim.elsewhere(call, pick)
    elseif #fitting == 0 then
      message.warn(#found > 0 and aim.misfit or 'there is no note under the cursor')
    elseif #fitting == 1 then
      on_note(fitting[1])
    else
      picker.note(fitting, aim.prompt, on_note, true)
    end
  end)
end

--- Returns the subcommand that runs the server's action of that name.
local function act(name, verb, elsewhere)
  return function(call)
    local text = TEXT_KEYS[name] and call.text
    local aim = {
      prompt = verb .. ' which note?',
      query = not text and call.text or nil,
      misfit = ONLY_FOR[name] or ('there is no open note to %s'):format(verb:lower()),
      elsewhere = elsewhere,
      fits = function(note)
        return offer_of(note, name)
      end,
    }
    with_note(call, aim, function(note)
      run(call, offer_of(note, name), text)
    end)
  end
end

--- The view lists a note once, so one of the user's own that a teammate closed is under For you.
local function recently_closed(call, on_found)
  client.call(call.root, 'view', {}, function(view)
    local found, is_listed = {}, {}
    for _, section in ipairs(view.rows) do
      local may_hold_one = section.role == 'forYou' or section.role == 'closed'
      for _, row in ipairs(may_hold_one and section.rows or {}) do
        local name = row.note and row.note.item_id .. '@' .. row.note.author
        if name and not is_listed[name] then
          is_listed[name] = true
          table.insert(found, row.note)
        end
      end
    end
    on_found(found)
  end)
end

local function showing(note)
  local arguments = { id = note.item_id, author = note.author }
  return { name = 'show', title = 'Show', command = 'daimon.show', arguments = arguments }
end

local function show(call)
  local function fits(note)
    return not note.is_reply or note.is_pointed_at
  end
  with_note(call, { prompt = 'Show which note?', query = call.text, fits = fits }, function(note)
    run(call, showing(note))
  end)
end

local function menu(call)
  local aim = { prompt = 'Act on which note?', query = call.text, fits = showing }
  with_note(call, aim, function(note)
    local possible = vim.tbl_filter(function(offer)
      return not offer.needsSelection or (call.range and call.file)
    end, note.offers)
    picker.offer(note, { showing(note), unpack(possible) }, function(offer)
      run(call, offer)
    end)
  end)
end

local function pin(call)
  if not (call.range and call.file) then
    return message.fail("select the code first, then :'<,'>Daimon pin")
  end
  act('pin', 'Pin', notes.movable)(call)
end

local function release(call)
  notes.section(call.root, 'quarantined', function(rows)
    if #rows == 0 then
      return message.info('you have quarantined nothing')
    end
    picker.choose(rows, 'Release which quarantine?', function(row)
      return ('%s  (%s)'):format(row.label, row.description)
    end, function(row)
      run(call, row.offers[1])
    end)
  end)
end

---@type table<string, fun(call: daimon.Call)>
return {
  accept = act('accept', 'Accept'),
  act = menu,
  adopt = act('adopt', 'Adopt'),
  answer = act('answer', 'Answer'),
  confirm = act('confirm', 'Confirm'),
  drop = act('drop', 'Drop'),
  edit = act('edit', 'Edit'),
  forget = act('forget', 'Forget'),
  keep = act('keep', 'Keep only', notes.in_review),
  keepall = act('keepAll', 'Keep all that repeat or contradict', notes.in_review),
  open = act('open', 'Open the file of'),
  pin = pin,
  quarantine = act('quarantine', 'Quarantine'),
  release = release,
  reopen = act('reopen', 'Reopen', recently_closed),
  replace = act('replace', 'Replace'),
  reply = act('reply', 'Reply to'),
  resolve = act('resolve', 'Resolve'),
  retire = act('retire', 'Retire'),
  show = show,
  takeback = act('takeBack', 'Take back'),
}
