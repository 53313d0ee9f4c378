--- The turns of a chat: sending, queueing, and going back.
local client = require("cordon.client")
local panel = require("cordon.chat.panel")
local place = require("cordon.chat.place")
local proposal = require("cordon.proposal")
local review = require("cordon.review")
local text = require("cordon.text")
local window = require("cordon.window")

local M = {}

--- What the user sends. With `turn` it replaces that message, and with no text it repeats it.
---@alias Cordon.Message { text: string, place: table, about?: Cordon.About, turn?: integer }

---@param chat Cordon.Chat
---@return string
function M.draft(chat)
  return vim.trim(table.concat(vim.api.nvim_buf_get_lines(chat.prompt, 0, -1, false), "\n"))
end

--- Puts text into the prompt, before anything that is there.
---@param chat Cordon.Chat
---@param words string
local function give_back(chat, words)
  if words ~= "" then
    vim.api.nvim_buf_set_lines(chat.prompt, 0, M.draft(chat) == "" and -1 or 0, false, text.lines(words))
  end
end

--- Puts an earlier message into the prompt, and sets the draft aside.
---@param chat Cordon.Chat
---@param turn integer
---@param words string
local function start_editing(chat, turn, words)
  chat.editing = { turn = turn, draft = chat.editing and chat.editing.draft or M.draft(chat) }
  vim.api.nvim_buf_set_lines(chat.prompt, 0, -1, false, text.lines(words))
end

--- Brings back the draft, if an earlier message has taken its place.
---@param chat Cordon.Chat
function M.stop_editing(chat)
  if chat.editing then
    vim.api.nvim_buf_set_lines(chat.prompt, 0, -1, false, text.lines(chat.editing.draft))
    chat.editing = nil
  end
end

---@param chat Cordon.Chat
---@return boolean
function M.is_busy(chat)
  if chat.running then
    text.warn("the agent is still working; wait, or run :Cordon stop")
  end
  return chat.running == true
end

---@param chat Cordon.Chat
---@param outcome Cordon.Outcome
local function conclude(chat, outcome)
  local pending = outcome.review
  review.replace(chat.root, pending)
  local summary = pending
    and ("%s in %s to review"):format(text.plural(#pending.hunks, "hunk"), text.plural(#pending.files, "file"))
  if summary then
    chat.transcript:add({ kind = "proposal", text = summary .. ": Enter, or :Cordon review" })
  end
  if not window.of(chat.transcript.buf) then
    text.tell(summary and summary .. "; run :Cordon review" or "the chat has a reply")
  end
end

--- Gives back the queued messages, and with them one that failed before anything was sent.
---@param chat Cordon.Chat
---@param message Cordon.Message
---@param failure Cordon.Failure
local function fail(chat, message, failure)
  while #chat.queue > 0 do
    give_back(chat, table.remove(chat.queue).text)
  end
  if not chat.opened then
    chat.about = chat.about or message.about
    if message.turn and message.text ~= "" then
      start_editing(chat, message.turn, message.text)
    else
      give_back(chat, message.text)
    end
    chat.transcript:add({ kind = "hint", text = failure.cancelled and "Nothing was sent." or failure.message })
  elseif not client.get() then
    chat.transcript:add({ kind = "error", text = failure.message })
  end
end

---@param chat Cordon.Chat
local function take_turn(chat)
  local message = table.remove(chat.queue, 1)
  local arguments = { uri = chat.root, chat = chat.id, model = chat.chosen, turn = message.turn }
  local method, params =
    client.command("chat", vim.tbl_extend("force", arguments, message.place, { instruction = message.text }))
  chat.running, chat.opened = true, false
  client.request(method, params, function(outcome, failure)
    chat.running = false
    if not vim.api.nvim_buf_is_loaded(chat.prompt) then
      return
    elseif failure then
      fail(chat, message, failure)
    elseif #chat.queue > 0 then
      take_turn(chat)
    else
      conclude(chat, outcome)
    end
    panel.label(chat)
  end)
end

--- Sends a message now, or when the agent has finished.
---@param chat Cordon.Chat
---@param words string
---@param turn? integer the turn that it replaces
function M.send(chat, words, turn)
  table.insert(chat.queue, { text = words, place = turn and {} or place.of(chat), about = chat.about, turn = turn })
  chat.asked, chat.about, chat.placeless = chat.about, nil, nil
  if not chat.running then
    take_turn(chat)
  end
  panel.label(chat)
end

--- Returns the user's message at the cursor of the transcript, or else their last one, unless the agent is at work.
---@param chat Cordon.Chat
---@param last? boolean whether the cursor has no say
---@return Cordon.Block?
local function message_to_change(chat, last)
  local here = not last and vim.api.nvim_get_current_buf() == chat.transcript.buf
  local message = chat.transcript:message(here and vim.fn.line(".") or math.huge)
  if not message then
    text.tell("there is no message yet")
  end
  return not M.is_busy(chat) and message or nil
end

---@param chat Cordon.Chat
function M.retry(chat)
  local message = message_to_change(chat, true)
  if message then
    table.insert(chat.queue, { text = "", place = {}, turn = message.turn })
    take_turn(chat)
    panel.label(chat)
  end
end

---@param chat Cordon.Chat
function M.edit(chat)
  local message = message_to_change(chat)
  if message then
    start_editing(chat, message.turn, message.text)
    panel.focus(chat)
  end
end

---@param chat Cordon.Chat
function M.go_back(chat)
  local message = message_to_change(chat)
  if message then
    client.execute("goBack", { uri = chat.root, chat = chat.id, turn = message.turn }, function(rewound)
      chat.transcript:reset(rewound.events or {})
      require("cordon.review.inline").close(chat.root)
      M.stop_editing(chat)
      give_back(chat, rewound.message.text)
      panel.focus(chat)
      text.tell("went back" .. proposal.unsaved(rewound))
    end)
  end
end

return M
