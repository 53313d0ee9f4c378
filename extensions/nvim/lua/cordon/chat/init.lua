--- The chat of each project.
local Transcript = require("cordon.chat.transcript")
local client = require("cordon.client")
local mentions = require("cordon.chat.mentions")
local panel = require("cordon.chat.panel")
local place = require("cordon.chat.place")
local proposal = require("cordon.proposal")
local review = require("cordon.review")
local target = require("cordon.target")
local text = require("cordon.text")
local turns = require("cordon.chat.turns")
local window = require("cordon.window")

local M = {}

local WELCOME = "Ask about this project, or give a task. The model gets only its view of the files, "
  .. "and nothing is written until you have reviewed it. @ adds a file, a folder or a symbol."

---@class Cordon.Chat
---@field root string
---@field id string
---@field transcript Cordon.Transcript
---@field prompt integer buffer
---@field model? string the one that is set up
---@field chosen? string the model that the user has picked for this chat
---@field queue Cordon.Message[] what waits for the running turn to end
---@field editing? { turn: integer, draft: string } the turn whose message is in the prompt, and what was there before
---@field placeless? boolean whether the next message goes without the open file or the chosen lines
---@field running? boolean
---@field opened? boolean whether the running turn has got past the filter
---@field about? Cordon.About the lines for the next message
---@field asked? Cordon.About those of the last one

---@type table<string, Cordon.Chat>
local chats = {}

--- Puts a chat from the server on show, or else a new one.
---@param chat Cordon.Chat
---@param saved? { id: string, model?: string, events?: Cordon.Event[] }
local function become(chat, saved)
  chat.id = saved and saved.id or vim.text.hexencode(assert(vim.uv.random(8))):lower()
  chat.chosen, chat.asked = saved and saved.model, nil
  turns.stop_editing(chat)
  chat.transcript:reset(saved and saved.events or { { kind = "hint", text = WELCOME } })
  -- Neovim keeps a variable whose name is in capitals in its ShaDa file.
  vim.g.CORDON_CHATS = vim.tbl_extend("force", vim.g.CORDON_CHATS or {}, { [chat.root] = chat.id })
end

--- Opens the file that the transcript names at the cursor, and reports whether it names one.
---@param chat Cordon.Chat
---@return boolean
local function open_file(chat)
  local block = vim.api.nvim_get_current_buf() == chat.transcript.buf and chat.transcript:block(vim.fn.line("."))
  if block and block.path then
    place.open(chat.root, block.path, block.start)
  end
  return block and block.path ~= nil or false
end

--- Enter: sends the message, or with none shows the proposal.
---@param chat Cordon.Chat
local function submit(chat)
  if mentions.accept() or open_file(chat) then
    return
  end
  local message = vim.api.nvim_get_current_buf() == chat.prompt and turns.draft(chat) or ""
  if message ~= "" then
    vim.api.nvim_buf_set_lines(chat.prompt, 0, -1, false, {})
    local turn = chat.editing and chat.editing.turn
    turns.stop_editing(chat)
    turns.send(chat, message, turn)
  elseif chat.editing then
    turns.stop_editing(chat)
    panel.label(chat)
  elseif not turns.is_busy(chat) then
    review.open(target.of(chat.prompt))
  end
end

---@param chat Cordon.Chat
local function insert_code(chat)
  local code = chat.transcript:code(vim.fn.line("."))
  if not code then
    return text.tell("put the cursor in a block of code first")
  end
  place.insert(chat, code)
end

---@param chat Cordon.Chat
local function toggle_place(chat)
  chat.placeless = not chat.placeless
  panel.label(chat)
end

---@param chat Cordon.Chat
local function map_keys(chat)
  local function here(act)
    return function()
      act(target.of(chat.prompt), "")
    end
  end
  local function bound(act)
    return function()
      act(chat)
    end
  end
  local function interrupt()
    if chat.running then
      proposal.stop(target.of(chat.prompt))
    else
      vim.cmd.stopinsert()
    end
  end
  local shared = {
    { "<CR>", "send or queue the message; with none, review the proposal", bound(submit), mode = { "n", "i" } },
    { "<C-c>", "stop the agent", interrupt, mode = { "n", "i" } },
    { "gR", "retry the last turn", bound(turns.retry) },
    { "gE", "edit this message, or the last one", bound(turns.edit) },
    { "gB", "go back to before this message, with the code", bound(turns.go_back) },
    { "gm", "switch the model", here(M.model) },
    { "gl", "leave out the open file, or put it back", bound(toggle_place) },
    { "gn", "start a new chat", here(M.new) },
    { "gh", "go on with an earlier chat", here(M.history) },
    { "go", "review the proposal", here(review.open) },
    { "q", "close; the agent goes on", bound(panel.close) },
  }
  window.map(chat.prompt, shared)
  local function toggle()
    chat.transcript:toggle(vim.fn.line("."))
  end
  local own = {
    { "i", "write a message", bound(panel.focus) },
    { "gf", "open this step's file; Enter does too", bound(open_file) },
    { "gi", "insert this code into the open file", bound(insert_code) },
    { "za", "fold or unfold thinking", toggle },
  }
  window.map(chat.transcript.buf, vim.list_extend(own, shared))
  vim.keymap.set("i", "<S-CR>", "<C-j>", { buffer = chat.prompt, desc = "new line" })
end

--- Makes the chat of a project, which goes on from the one that the user was last in.
---@param root string
---@param callback fun(chat: Cordon.Chat)
local function create(root, callback)
  local chat = { root = root, id = "", queue = {}, transcript = Transcript.new(root), prompt = panel.new_prompt(root) }
  chats[root] = chat
  map_keys(chat)
  mentions.attach(chat.prompt, root)
  vim.api.nvim_create_autocmd("WinEnter", {
    buffer = chat.prompt,
    callback = function()
      panel.label(chat) -- The user may come from another file.
    end,
  })
  local function start(saved)
    become(chat, saved)
    callback(chat)
  end
  local last = (vim.g.CORDON_CHATS or {})[root]
  if last then
    client.request("cordon/chat", { uri = root, chat = last }, start)
  else
    start(nil)
  end
end

---@param at Cordon.Target
---@param callback fun(chat: Cordon.Chat)
local function with_chat(at, callback)
  client.project(at.uri, function(root, status)
    if at.file and vim.api.nvim_buf_is_valid(at.buf) then
      vim.b[at.buf].cordon_root = root
    end
    ---@param chat Cordon.Chat
    local function go_on(chat)
      local model = status.modelProblem and "no model" or status.model
      -- A model that was picked may be unknown to a server that has been set up since.
      if chat.chosen and chat.model and chat.model ~= model and not status.modelProblem then
        chat.chosen = model
      end
      chat.model = model
      for _, other in pairs(chats) do
        if other ~= chat and window.of(other.prompt) then
          panel.close(other)
        end
      end
      callback(chat)
    end
    local chat = chats[root]
    if chat and vim.api.nvim_buf_is_loaded(chat.prompt) and vim.api.nvim_buf_is_loaded(chat.transcript.buf) then
      go_on(chat)
    else
      create(root, go_on)
    end
  end)
end

---@param chat Cordon.Chat
---@param at Cordon.Target
---@param message string
local function enter(chat, at, message)
  if at.ranged and at.file then
    chat.about, chat.placeless = place.mark(at), nil
  end
  if message == "" then
    panel.focus(chat)
  else
    panel.open(chat)
    turns.send(chat, message)
  end
end

---@param at Cordon.Target
---@param message string sent at once; with none, the user gets the prompt
function M.open(at, message)
  with_chat(at, function(chat)
    if message == "" and (at.buf == chat.prompt or at.buf == chat.transcript.buf) then
      return panel.close(chat)
    end
    enter(chat, at, message)
  end)
end

---@param at Cordon.Target
---@param message string
function M.new(at, message)
  with_chat(at, function(chat)
    if not turns.is_busy(chat) then
      become(chat, nil)
      chat.about = nil
      enter(chat, at, message)
    end
  end)
end

---@param at Cordon.Target
---@param id string
local function resume(at, id)
  client.fetch("cordon/chat", { uri = at.uri, chat = id }, function(earlier)
    with_chat(at, function(chat)
      if not turns.is_busy(chat) then
        become(chat, earlier)
        panel.focus(chat)
      end
    end)
  end)
end

---@param at Cordon.Target
function M.history(at)
  client.fetch("cordon/chats", { uri = at.uri }, function(list)
    if #(list or {}) == 0 then
      return text.tell("this project has no chats yet")
    end
    vim.ui.select(list, {
      prompt = "Go on with:",
      format_item = function(each)
        return text.time(each.time):sub(1, 16) .. "  " .. text.brief(each.title, 55)
      end,
    }, function(picked)
      if picked then
        resume(at, picked.id)
      end
    end)
  end)
end

---@param at Cordon.Target
function M.retry(at)
  with_chat(at, function(chat)
    panel.open(chat)
    turns.retry(chat)
  end)
end

--- Switches the model of the chat.
---@param at Cordon.Target
---@param name string with none, the user picks one of the server's
function M.model(at, name)
  with_chat(at, function(chat)
    ---@param chosen? string
    local function choose(chosen)
      if chosen and chosen ~= "" then
        chat.chosen = chosen
        panel.label(chat)
        text.tell("this chat goes on with " .. chosen)
      end
    end
    if name ~= "" then
      return choose(name)
    end
    local method, params = client.command("models", { uri = chat.root })
    client.request(method, params, function(names)
      if #(names or {}) == 0 then -- Not every server lists its models.
        return vim.ui.input({ prompt = "The model's name: " }, choose)
      end
      vim.ui.select(names, { prompt = "The model for this chat:", format_item = text.line }, choose)
    end)
  end)
end

---@param event Cordon.Event
function M.on_event(event)
  local chat = chats[event.root]
  if chat and chat.id == event.chat then
    chat.opened = true
    chat.transcript:add(event)
  end
end

--- Adds what the user has applied, declined and undone, here or in any other program.
---@param root string
function M.catch_up(root)
  local chat = chats[root]
  if chat and not chat.running and chat.transcript:message(math.huge) then
    client.request("cordon/chat", { uri = root, chat = chat.id }, function(saved)
      if saved and saved.id == chat.id and not chat.running then
        chat.transcript:catch_up(saved.events or {})
      end
    end)
  end
end

return M
