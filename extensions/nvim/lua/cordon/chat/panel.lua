--- The two windows of a chat: the transcript, and the prompt under it.
local config = require("cordon.config")
local place = require("cordon.chat.place")
local window = require("cordon.window")

local M = {}

---@param root string
---@return integer
function M.new_prompt(root)
  local buf = window.buffer("message", root)
  vim.bo[buf].bufhidden = "hide"
  vim.bo[buf].modifiable = true
  vim.bo[buf].undolevels = vim.go.undolevels
  vim.bo[buf].filetype = "cordon-prompt"
  return buf
end

---@param chat Cordon.Chat
function M.close(chat)
  window.close(chat.prompt)
  window.close(chat.transcript.buf)
end

--- Closing either window closes both.
---@param chat Cordon.Chat
---@param wins integer[]
local function tie(chat, wins)
  vim.api.nvim_create_autocmd("WinClosed", {
    group = vim.api.nvim_create_augroup("cordon.chat." .. chat.prompt, {}),
    pattern = vim.tbl_map(tostring, wins),
    callback = vim.schedule_wrap(function()
      for _, win in ipairs(wins) do
        pcall(vim.api.nvim_win_close, win, true)
      end
    end),
  })
end

---@param chat Cordon.Chat
function M.open(chat)
  if window.of(chat.prompt) and window.of(chat.transcript.buf) then
    return
  end
  M.close(chat)
  local wanted = config.options.chat_width
  local width = math.floor(wanted < 1 and vim.o.columns * wanted or wanted)
  local top = vim.api.nvim_open_win(chat.transcript.buf, false, { split = "right", win = -1, width = width })
  local bottom = vim.api.nvim_open_win(chat.prompt, false, { split = "below", win = top, height = 4 })
  local both = { signcolumn = "yes", winfixwidth = true, winfixbuf = true, fillchars = "eob: ", scrolloff = 0 }
  window.set(top, window.PLAIN, both, { conceallevel = 2, concealcursor = "nc", smoothscroll = true, statusline = " " })
  window.set(bottom, window.PLAIN, both, { winfixheight = true })
  vim.api.nvim_win_set_cursor(top, { vim.api.nvim_buf_line_count(chat.transcript.buf), 0 })
  vim.cmd.wincmd("=")
  tie(chat, { top, bottom })
end

--- Renews the bars.
---@param chat Cordon.Chat
function M.label(chat)
  local name = vim.fs.basename(vim.uri_to_fname(chat.root))
  for _, win in ipairs(vim.fn.win_findbuf(chat.transcript.buf)) do
    local state = chat.running and "working… Ctrl-C stops" or chat.chosen or chat.model
    window.set(win, { winbar = window.bar("Cordon: " .. name, state, chat.running and "CordonKey" or nil) })
  end
  local _, about = place.of(chat)
  local title = about and "About " .. about or "Message"
  if chat.editing then
    title = ("Replaces message %d; an empty one cancels"):format(chat.editing.turn)
  end
  for _, win in ipairs(vim.fn.win_findbuf(chat.prompt)) do
    window.set(win, {
      winbar = window.bar(title, #chat.queue > 0 and #chat.queue .. " queued" or nil, "CordonKey"),
      statusline = window.bar("Enter sends · Ctrl-J new line · g? keys"),
    })
  end
end

---@param chat Cordon.Chat
function M.focus(chat)
  M.open(chat)
  M.label(chat)
  vim.api.nvim_set_current_win(assert(window.of(chat.prompt)))
  vim.cmd.startinsert({ bang = true })
end

return M
