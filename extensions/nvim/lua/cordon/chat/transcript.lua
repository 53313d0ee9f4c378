--- The buffer of a chat. Who speaks is drawn in the gutter, which no text can imitate.
local code = require("cordon.chat.code")
local text = require("cordon.text")
local window = require("cordon.window")

local namespace = vim.api.nvim_create_namespace("cordon.chat")

--- For each kind of event: its sign, its colour, and what its text starts with. The model's Markdown has none.
---@type table<string, [string, string, string?]>
local STYLES = {
  user = { "▌", "CordonUser" },
  answer = { "▌", "CordonUser" },
  question = { "?", "CordonWarning" },
  step = { "→", "CordonMuted" },
  mention = { "@", "CordonMuted" },
  applied = { "■", "CordonGood" },
  declined = { "■", "CordonWarning" },
  undone = { "■", "CordonWarning" },
  thinking = { "…", "CordonMuted" },
  ran = { "$", "CordonMuted" },
  plan = { "·", "CordonMuted" },
  failed = { "!", "CordonWarning", "Failed: " },
  refused = { "✗", "CordonError" },
  notice = { "!", "CordonWarning" },
  test = { "≡", "CordonMuted" },
  review = { "≡", "CordonMuted" },
  error = { "✗", "CordonError", "Error: " },
  done = { "■", "CordonMuted" },
  -- The plugin's own.
  hint = { " ", "CordonMuted" },
  proposal = { "±", "CordonKey" },
}

local DECISIONS = { applied = true, declined = true, undone = true }
local CHECKS = { ["[x]"] = "✓", ["[X]"] = "✓", ["[>]"] = "◐", ["[ ]"] = "○" }

---@class Cordon.Block: Cordon.Event
---@field colours? table<integer, table> those of each fence in a reply, by its line
---@field open? boolean whether thinking is unfolded
---@field first? integer how many lines come before it, once it is drawn

---@class Cordon.Transcript
---@field buf integer
---@field private blocks Cordon.Block[]
---@field private drawn integer how many blocks are drawn as they are now
---@field private length integer[] how many lines the first n blocks take
---@field private due? boolean
local Transcript = {}
Transcript.__index = Transcript

---@param root string
---@return Cordon.Transcript
function Transcript.new(root)
  local buf = window.buffer("chat", root)
  vim.bo[buf].bufhidden = "hide"
  vim.bo[buf].filetype = "cordon-chat"
  pcall(vim.treesitter.start, buf, "markdown")
  return setmetatable({ buf = buf, blocks = {}, drawn = 0, length = {} }, Transcript)
end

--- Parses each reply by itself, so that an open fence ends with it and a file's name is never Markdown.
---@private
function Transcript:confine_markdown()
  local parser, regions = vim.treesitter.get_parser(self.buf, "markdown", { error = false }), {}
  for index, block in ipairs(self.blocks) do
    if block.kind == "text" and self.length[index] > block.first then
      table.insert(regions, { { block.first, 0, self.length[index], 0 } })
    end
  end
  if parser then
    ---@diagnostic disable-next-line: invisible
    parser:set_included_regions(regions)
  end
end

---@private
---@param block Cordon.Block
---@param fence Cordon.Fence
function Transcript:colour(block, fence)
  block.colours = block.colours or {}
  block.colours[fence.first] = block.colours[fence.first] or code.colours(fence)
  for _, span in ipairs(block.colours[fence.first]) do
    local row = block.first + fence.first + span[1] - 1
    vim.api.nvim_buf_set_extmark(self.buf, namespace, row, span[2], { end_col = span[3], hl_group = span[4] })
  end
end

---@private
---@param index integer
function Transcript:draw_block(index)
  local block, previous = self.blocks[index], self.blocks[index - 1]
  local from, style = self.length[index - 1] or 0, STYLES[block.kind]
  local function stands_apart(each)
    return vim.list_contains({ "text", "user", "proposal" }, each.kind)
  end
  local lines = text.lines((style and style[3] or "") .. block.text:gsub("^%s*\n", ""):gsub("%s+$", ""))
  if block.kind == "thinking" then
    lines = block.open and vim.list_extend({ "Thinking (za folds)" }, lines) or { "Thinking (za unfolds)" }
  end
  local fences = block.kind == "text" and code.fences(lines) or {}
  block.first = from
  if previous and (stands_apart(block) or stands_apart(previous)) then
    table.insert(lines, 1, "")
    block.first = from + 1
  end
  window.fill(self.buf, lines, from)
  self.length[index] = from + #lines
  for _, fence in ipairs(fences) do
    self:colour(block, fence)
  end
  if style then
    local last = self.length[index]
    vim.api.nvim_buf_set_extmark(self.buf, namespace, block.first, 0, {
      end_row = last - 1,
      end_col = #lines[#lines],
      hl_group = style[2],
      sign_text = style[1],
      sign_hl_group = style[2],
    })
  end
end

---@private
function Transcript:draw()
  self.due = false
  if not vim.api.nvim_buf_is_loaded(self.buf) then
    return
  end
  -- A window stays at the end unless the user has moved up in it.
  local following = vim.tbl_filter(function(win)
    return vim.fn.line(".", win) == vim.fn.line("$", win) or vim.fn.line("w$", win) == vim.fn.line("$", win)
  end, vim.fn.win_findbuf(self.buf))
  local kept = self.length[self.drawn] or 0
  vim.api.nvim_buf_clear_namespace(self.buf, namespace, kept, -1)
  for index = self.drawn + 1, #self.blocks do
    self:draw_block(index)
  end
  self.drawn = #self.blocks
  self:confine_markdown()
  for _, win in ipairs(following) do
    vim.api.nvim_win_set_cursor(win, { vim.api.nvim_buf_line_count(self.buf), vim.v.maxcol - 1 })
  end
end

--- Removes what an event takes the place of: a hint, the turn's last plan, the call to review, or the turns from
--- its own number on.
---@private
---@param event Cordon.Event
function Transcript:make_room(event)
  local replaced = event.turn
    and vim.iter(self.blocks):find(function(block)
      return block.kind == "user" and block.turn >= event.turn
    end)
  for index = #self.blocks, 1, -1 do
    local block = self.blocks[index]
    local outdated = block.kind == "plan" and event.kind == "plan" or block.kind == "proposal" and DECISIONS[event.kind]
    if replaced or outdated or block.kind == "hint" then
      table.remove(self.blocks, index)
      self.drawn = math.min(self.drawn, index - 1)
    end
    if block == replaced or not replaced and (block.kind == "user" or event.kind ~= "plan") then
      return
    end
  end
end

---@param event Cordon.Event
function Transcript:add(event)
  local last = self.blocks[#self.blocks]
  if not (STYLES[event.kind] or event.kind == "text") or event.text == "" and not event.tool then
    return
  elseif event.kind == "step" and (event.tool == "ask_user" or event.tool == "update_plan") then
    return -- each has an event of its own
  elseif last and last.kind == event.kind and (event.kind == "text" or event.kind == "thinking") then
    last.text = last.text .. event.text
    self.drawn = math.min(self.drawn, #self.blocks - 1)
  else
    self:make_room(event)
    local block = vim.deepcopy(event) --[[@as Cordon.Block]]
    if event.kind == "step" then
      block.text = text.line((event.tool or "") .. " " .. event.text)
    elseif event.kind == "plan" then
      block.text = ("\n" .. event.text):gsub("%f[^\n]%[.%]", CHECKS)
    elseif event.kind == "user" then
      block.turn = event.turn or (self:message(math.huge) or { turn = 0 }).turn + 1
    end
    table.insert(self.blocks, block)
  end
  if not self.due then
    self.due = true
    vim.defer_fn(function()
      self:draw()
    end, 30)
  end
end

--- Adds those of a chat's decisions that the transcript lacks. If another editor has taken turns, it starts over.
---@param events Cordon.Event[]
function Transcript:catch_up(events)
  local function is_message(event)
    return event.kind == "user"
  end
  if #vim.tbl_filter(is_message, events) ~= #vim.tbl_filter(is_message, self.blocks) then
    return self:reset(events)
  end
  local function is_decision(event)
    return DECISIONS[event.kind] == true
  end
  local known = #vim.tbl_filter(is_decision, self.blocks)
  for _, event in ipairs(vim.list_slice(vim.tbl_filter(is_decision, events), known + 1)) do
    self:add(event)
  end
end

--- The block at a line, which counts from 1, and its index.
---@param line integer
---@return Cordon.Block?, integer?
function Transcript:block(line)
  for index = 1, self.drawn do
    if self.blocks[index].first < line and line <= self.length[index] then
      return self.blocks[index], index
    end
  end
end

--- The user's message that opens the turn at a line.
---@param line number
---@return Cordon.Block?
function Transcript:message(line)
  return vim.iter(self.blocks):rfind(function(block)
    return block.kind == "user" and (block.first or 0) < line
  end)
end

--- The fenced code at a line of a reply.
---@param line integer
---@return string?
function Transcript:code(line)
  local block, index = self:block(line)
  if block and block.kind == "text" then
    return code.at(vim.api.nvim_buf_get_lines(self.buf, block.first, self.length[index], false), line - block.first)
  end
end

--- Folds or unfolds the thinking at a line.
---@param line integer
function Transcript:toggle(line)
  local block, index = self:block(line)
  if block and index and block.kind == "thinking" then
    block.open, self.drawn = not block.open, index - 1
    self:draw()
    vim.api.nvim_win_set_cursor(0, { block.first + 1, 0 })
  end
end

--- Starts over, with these events.
---@param events Cordon.Event[]
function Transcript:reset(events)
  self.blocks, self.drawn = {}, 0
  window.fill(self.buf, {})
  for _, event in ipairs(events) do
    self:add(event)
  end
  self:draw()
end

return Transcript
