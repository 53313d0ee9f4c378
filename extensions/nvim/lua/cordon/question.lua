--- Questions of the filter, of Cordon and of the model. One can open while the user types, so no single key
--- answers it: a number moves to a choice, and Enter gives it.
local text = require("cordon.text")
local window = require("cordon.window")

local M = {}

local TITLES = { filter = "Before this is sent", approve = "Cordon asks", ask = "The model asks" }
local OWN_WORDS = "Type an answer…"

---@class Cordon.Asking
---@field root string
---@field win integer
---@field finish fun(answer?: string)

local open = {} ---@type Cordon.Asking[]

---@param question Cordon.Question
---@return Cordon.Chunk[][] rows, integer offset the rows before the choices
local function layout(question)
  local rows = {}
  for _, line in ipairs(text.lines(question.text)) do
    table.insert(rows, { { line } })
  end
  for _, finding in ipairs(question.findings or {}) do
    table.insert(rows, {})
    table.insert(rows, { { finding.kind .. (finding.path and " of " .. finding.path or "") .. ":", "CordonMuted" } })
    for _, line in ipairs(text.lines(finding.text)) do
      table.insert(rows, { { "  " .. line, "CordonWarning" } })
    end
  end
  table.insert(rows, {})
  local offset = #rows
  for number, choice in ipairs(question.choices or {}) do
    table.insert(rows, { { number .. " ", "CordonKey" }, { choice } })
  end
  if question.freeText then
    table.insert(rows, { { #rows - offset + 1 .. " ", "CordonKey" }, { OWN_WORDS, "CordonMuted" } })
  end
  return rows, offset
end

---@param buf integer
---@param kind string
---@return integer
local function float(buf, kind)
  local width = math.max(1, math.min(76, vim.o.columns - 6))
  local win = vim.api.nvim_open_win(buf, false, {
    relative = "editor",
    row = 0,
    col = 0,
    width = width,
    height = 1,
    style = "minimal",
    border = "rounded",
    title = (" %s "):format(TITLES[kind] or TITLES.approve),
    footer = " :Cordon answer ",
    footer_pos = "right",
  })
  window.set(win, window.PLAIN, { cursorline = true, winbar = "", winhighlight = "CursorLine:CordonCurrent" })
  local height = math.max(1, math.min(vim.api.nvim_win_text_height(win, {}).all, vim.o.lines - 6))
  local row, col = (vim.o.lines - height) / 2 - 2, (vim.o.columns - width) / 2 - 1
  vim.api.nvim_win_set_config(win, { relative = "editor", row = row, col = col, height = height })
  return win
end

--- A question leaves the cursor to a user who is in the middle of something.
---@return boolean
local function is_idle()
  local empty_prompt = vim.bo.filetype == "cordon-prompt" and vim.fn.wordcount().words == 0
  return vim.fn.getcmdwintype() == "" and (vim.fn.mode(true) == "n" or vim.fn.mode() == "i" and empty_prompt)
end

--- Goes to the oldest open question.
function M.focus()
  if not open[1] then
    return text.tell("there is no question")
  end
  vim.cmd.stopinsert()
  vim.api.nvim_set_current_win(open[1].win)
  vim.api.nvim_win_set_config(
    open[1].win,
    { footer = " number or j/k, then Enter · q no answer ", footer_pos = "right" }
  )
end

---@param question Cordon.Question
---@param offset integer
---@param finish fun(answer?: string)
---@return Cordon.Key[]
local function keys(question, offset, finish)
  local choices = question.choices or {}
  local function choose()
    local number = vim.fn.line(".") - offset
    if choices[number] then
      finish(choices[number])
    elseif question.freeText and (number > 0 or #choices == 0) then
      vim.ui.input({ prompt = "Answer: " }, function(answer)
        if answer and answer ~= "" then
          finish(answer)
        end
      end)
    end
  end
  local function decline()
    finish(nil)
  end
  local list = { { "<CR>", "give this answer", choose }, { "q", "give no answer", decline } }
  for number = 1, math.min(9, #choices + (question.freeText and 1 or 0)) do
    local function move()
      vim.api.nvim_win_set_cursor(0, { offset + number, 0 })
    end
    table.insert(list, { tostring(number), "go to this choice", move })
  end
  return list
end

--- Waits for the answer. Neovim runs each request of a server in a coroutine.
---@async
---@param question Cordon.Question
---@return string?
function M.ask(question)
  local waiting, origin = coroutine.running(), vim.api.nvim_get_current_win()
  local rows, offset = layout(question)
  local buf = window.buffer("question", question.root)
  window.draw(buf, rows)
  local asking = { root = question.root, win = float(buf, question.kind) }
  function asking.finish(answer)
    local index = vim.iter(ipairs(open)):find(function(_, each)
      return each == asking
    end)
    if index then
      table.remove(open, index)
      vim.schedule(function()
        if vim.api.nvim_get_current_buf() == buf and vim.api.nvim_win_is_valid(origin) then
          vim.api.nvim_set_current_win(origin)
        end
        window.close(buf)
        require("cordon.status").expire()
        assert(coroutine.resume(waiting, answer))
      end)
    end
  end
  table.insert(open, asking)
  window.map(buf, keys(question, offset, asking.finish))
  vim.api.nvim_create_autocmd("BufWipeout", {
    buffer = buf,
    callback = function()
      asking.finish(nil)
    end,
  })
  if #open == 1 and is_idle() then
    M.focus()
  end
  require("cordon.status").expire()
  return coroutine.yield()
end

---@param root string
---@return boolean
function M.waits(root)
  return vim.iter(open):any(function(asking)
    return asking.root == root
  end)
end

--- Takes down the questions of a project, or all, with no answer.
---@param root? string
function M.withdraw(root)
  for _, asking in ipairs(vim.list_slice(open)) do
    if not root or asking.root == root then
      asking.finish(nil)
    end
  end
end

return M
