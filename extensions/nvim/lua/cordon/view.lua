--- "What the model sees": a window beside the source that follows its text, its cursor and its buffer.
local buffers = require("cordon.buffers")
local client = require("cordon.client")
local levels = require("cordon.levels")
local marks = require("cordon.marks")
local text = require("cordon.text")
local window = require("cordon.window")

local M = {}

local namespace = vim.api.nvim_create_namespace("cordon.view")
local padding = vim.api.nvim_create_namespace("cordon.view.padding")

local NAME = "what the model sees"

---@class Cordon.RemarkedRow: Cordon.Row
---@field remarks? string[] what the model is told of the lines from here on

---@class Cordon.RemarkedView: Cordon.View
---@field rows? Cordon.RemarkedRow[]
---@field legend? string all that the model gets with the text

---@class Cordon.LiveView
---@field buf integer
---@field source integer
---@field uri? string of the source, unless that is unloaded
---@field rows Cordon.RemarkedRow[]
---@field shown? Cordon.RemarkedView

local live ---@type Cordon.LiveView?

--- The row that stands for a real line.
---@param rows Cordon.Row[]
---@param line integer
---@return integer
local function row_of(rows, line)
  for index, row in ipairs(rows) do
    if row["end"] >= line then
      return index
    end
  end
  return #rows
end

--- Scrolls the view so that each line is level with its source.
local function align()
  local win, source = window.of(live and live.buf), window.of(live and live.source)
  if not (live and win and source) or #live.rows == 0 or vim.api.nvim_get_current_win() == win then
    return
  end
  local rows, top = live.rows, vim.fn.line("w0", source)
  local first, fill = row_of(rows, top), 0
  if rows[first].start < top and first < #rows then
    first, fill = first + 1, rows[first]["end"] - top + 1
  end
  local cursor = math.max(first, row_of(rows, vim.fn.line(".", source)))
  vim.api.nvim_win_call(win, function()
    vim.fn.winrestview({ topline = first, topfill = fill, lnum = cursor, col = 0 })
  end)
end

--- The real line number, for 'statuscolumn'.
---@return string
function M.number()
  local row = live and vim.v.virtnum == 0 and live.rows[vim.v.lnum]
  return row and tostring(row.start) or ""
end

---@param state Cordon.LiveView
---@param view Cordon.RemarkedView
local function draw(state, view)
  local buf = state.buf
  state.rows = view.rows or {}
  vim.api.nvim_buf_clear_namespace(buf, namespace, 0, -1)
  if view.closed then
    window.colour(buf, nil)
    return window.draw(buf, { { { "The model sees nothing of this file.", "CordonTitle" } }, {}, { { view.closed } } })
  end
  window.draw(buf, {})
  window.fill(buf, text.lines((view.text or "") .. (view.legend or "")))
  window.colour(buf, vim.bo[state.source].filetype)
  local legend = { end_row = vim.api.nvim_buf_line_count(buf), hl_group = "CordonMuted", strict = false }
  vim.api.nvim_buf_set_extmark(buf, namespace, #state.rows, 0, legend)
  for index, row in ipairs(state.rows) do
    for _, remark in ipairs(row.remarks or {}) do
      local label = { { " " .. text.line(remark), "CordonMuted" } }
      vim.api.nvim_buf_set_extmark(buf, namespace, index - 1, 0, { virt_text = label, strict = false })
    end
    if row.level then
      marks.paint(buf, namespace, row.level, index, index, true)
    end
    if row.level == "hidden" or row.level == "interface" then
      local marker = { end_row = index, hl_group = levels.group(row.level), strict = false }
      vim.api.nvim_buf_set_extmark(buf, namespace, index - 1, 0, marker)
    end
  end
end

--- Pads each marker to the height of the lines that it stands for.
local function pad()
  local win, source = window.of(live and live.buf), window.of(live and live.source)
  if not (live and win and source) then
    return
  end
  window.set(win, { wrap = vim.wo[source].wrap or #live.rows == 0, linebreak = vim.wo[source].linebreak })
  vim.api.nvim_buf_clear_namespace(live.buf, padding, 0, -1)
  local function height(of, first, last)
    local count = vim.fn.line("$", of)
    local lines = { start_row = math.min(first, count) - 1, end_row = math.min(last, count) - 1, start_vcol = 0 }
    return vim.api.nvim_win_text_height(of, lines).all
  end
  for index, row in ipairs(live.rows) do
    if row["end"] > row.start then
      local gap, blank = {}, { { (" "):rep(vim.o.columns), levels.group(row.level or "hidden", "Line") } }
      for line = 1, height(source, row.start, row["end"]) - height(win, index, index) do
        gap[line] = blank
      end
      vim.api.nvim_buf_set_extmark(live.buf, padding, index - 1, 0, { virt_lines = gap, strict = false })
    end
  end
  align()
end

local function fetch()
  local state = live
  if not state then
    return
  elseif not vim.api.nvim_buf_is_loaded(state.source) then
    state.shown, state.rows = nil, {}
    vim.api.nvim_buf_clear_namespace(state.buf, -1, 0, -1)
    window.colour(state.buf, nil)
    return window.draw(state.buf, { { { "Open a file to see what the model gets of it.", "CordonMuted" } } })
  end
  local source = state.source
  client.request("cordon/view", { uri = vim.uri_from_bufnr(source) }, function(view, failure)
    view = view or { closed = failure and failure.message }
    if live ~= state or state.source ~= source or not buffers.is_current(source, view.version) then
      return
    end
    view.version = nil
    if not vim.deep_equal(view, state.shown) then
      state.shown = view
      draw(state, view)
    end
    pad()
  end)
end

--- The file to show: the one with the cursor, else the last one while it is in sight, else any that is.
---@param last? integer
---@return integer?
local function source_in_sight(last)
  local candidates = { vim.api.nvim_get_current_buf(), last }
  return vim.iter(vim.list_extend(candidates, vim.fn.tabpagebuflist())):find(function(buf)
    return window.of(buf) ~= nil and buffers.is_file(buf)
  end)
end

---@param buf integer
---@return string?
local function uri_of(buf)
  return vim.api.nvim_buf_is_loaded(buf) and vim.uri_from_bufnr(buf) or nil
end

--- Shows a buffer under its present name.
---@param state Cordon.LiveView
---@param source integer
local function follow(state, source)
  local title = "What the model sees"
  state.source, state.uri, state.shown = source, uri_of(source), nil
  if state.uri then
    vim.b[state.buf].cordon_uri = state.uri
    vim.bo[state.buf].tabstop = vim.bo[source].tabstop
    title = title .. " of " .. vim.fn.fnamemodify(vim.api.nvim_buf_get_name(source), ":.")
  end
  for _, win in ipairs(vim.fn.win_findbuf(state.buf)) do
    -- A bar on one side only would put the lines out of level.
    local bar = window.bar(title)
    window.set(win, { statusline = bar, winbar = vim.wo[window.of(source) or win].winbar ~= "" and bar or "" })
  end
  fetch()
end

--- Follows another file, or another name, if the windows now show one.
local function keep_up()
  if not (live and window.of(live.buf)) then
    return
  end
  local source = source_in_sight(live.source) or live.source
  if source ~= live.source or uri_of(source) ~= live.uri then
    follow(live, source)
  end
end

local function close()
  window.close(live and live.buf)
end

local function jump()
  local row, source = live and live.rows[vim.fn.line(".")], window.of(live and live.source)
  if row and source then
    vim.api.nvim_set_current_win(source)
    vim.cmd.normal({ row.start .. "G^zv", bang = true })
  end
end

---@param state Cordon.LiveView
local function watch(state)
  local group = vim.api.nvim_create_augroup("cordon.view", {})
  vim.api.nvim_create_autocmd({ "CursorMoved", "CursorMovedI", "WinScrolled" }, { group = group, callback = align })
  vim.api.nvim_create_autocmd("WinResized", { group = group, callback = pad })
  local moves = { "BufEnter", "BufWinEnter", "BufFilePost", "BufUnload", "TabEnter" }
  vim.api.nvim_create_autocmd(moves, { group = group, callback = vim.schedule_wrap(keep_up) })
  vim.api.nvim_create_autocmd("BufWipeout", {
    group = group,
    buffer = state.buf,
    callback = function()
      live = nil
      vim.api.nvim_del_augroup_by_id(group)
    end,
  })
end

---@param source integer
---@param win? integer the window to take, in place of a new one
local function open(source, win)
  live = { buf = window.buffer(NAME, vim.uri_from_bufnr(source)), source = source, rows = {} }
  if win then
    vim.api.nvim_win_set_buf(win, live.buf)
  else
    win = vim.api.nvim_open_win(live.buf, false, { split = "right" })
  end
  window.set(win, window.PLAIN, {
    number = true,
    signcolumn = "yes",
    statuscolumn = "%s%=%{v:lua.require'cordon.view'.number()} ",
    scrolloff = 0,
    breakindent = vim.wo.breakindent,
    winfixbuf = true,
  })
  window.map(live.buf, { { "<CR>", "go to this line of the source", jump }, { "q", "close", close } })
  watch(live)
  follow(live, source)
end

--- Fills the window that a restored session has left empty.
local function revive()
  for _, buf in ipairs(vim.fn.tabpagebuflist()) do
    local source = vim.api.nvim_buf_get_name(buf) == "cordon://" .. NAME and source_in_sight()
    if source then
      local win = assert(window.of(buf))
      window.set(win, { winfixbuf = false })
      vim.api.nvim_buf_set_name(buf, "")
      vim.bo[buf].bufhidden = "wipe"
      return open(source, win)
    end
  end
end

M.renew = window.debounced(30, function()
  if live then
    fetch()
  else
    revive()
  end
end)

---@param at Cordon.Target
function M.open(at)
  close()
  open(at.buf)
end

---@param at Cordon.Target
function M.toggle(at)
  if window.of(live and live.buf) then
    close()
  elseif at.file then
    M.open(at)
  else
    text.warn("this buffer is not a file")
  end
end

return M
