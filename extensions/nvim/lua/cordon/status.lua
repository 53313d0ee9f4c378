--- The status item. Drawing never waits: it shows the last answer, and asks again if that is old.
local buffers = require("cordon.buffers")
local client = require("cordon.client")
local question = require("cordon.question")
local text = require("cordon.text")
local window = require("cordon.window")

local M = {}

--- The last status of each buffer, and the line that it is for.
---@type table<integer, { status?: Cordon.Status, line?: integer }>
local known = {}

--- The buffers whose item was drawn from an old status.
---@type table<integer, true>
local wanted = {}

---@param buf integer
---@return integer
local function cursor_line(buf)
  local win = vim.api.nvim_get_current_buf() == buf and 0 or window.of(buf)
  return win and vim.api.nvim_win_get_cursor(win)[1] or 1
end

---@param buf integer
---@param line integer
---@return table
local function params(buf, line)
  local last = vim.api.nvim_buf_get_lines(buf, line - 1, line, false)[1] or ""
  -- The server clamps a column past the end.
  return { uri = vim.uri_from_bufnr(buf), position = { line = line - 1, character = #last } }
end

local function redraw()
  vim.api.nvim_exec_autocmds("User", { pattern = "CordonStatus", modeline = false })
  vim.cmd.redrawstatus({ bang = true })
end

local renew = window.debounced(100, function()
  for buf in pairs(wanted) do
    wanted[buf] = nil
    if buffers.is_attached(buf) then
      local entry = { status = known[buf] and known[buf].status, line = cursor_line(buf) }
      known[buf] = entry
      client.request("cordon/status", params(buf, entry.line), function(status)
        if known[buf] == entry and not vim.deep_equal(status, entry.status) then
          entry.status = status
          redraw()
        end
      end)
    end
  end
end)

function M.expire()
  for buf, entry in pairs(known) do
    entry.line = nil
    known[buf] = buffers.is_attached(buf) and entry or nil
  end
  redraw()
end

---@param status Cordon.Status
---@return string
local function suggestions(status)
  local state = status.suggestions
  if state.on then
    return "suggestions on"
  elseif not state.enabled then
    return "suggestions off"
  end
  return "no suggestions: " .. (state.why or "the model failed")
end

---@param buf integer
---@return string
function M.line(buf)
  if not buffers.is_file(buf) then
    return ""
  elseif not buffers.is_attached(buf) then
    return text.bar("Cordon: " .. (client.problem or "off in this buffer"))
  end
  local entry = known[buf] or {}
  if entry.line ~= cursor_line(buf) then
    wanted[buf] = true
    renew()
  end
  local status = entry.status
  if not status then
    return "Cordon"
  end
  local parts = {}
  if question.waits(status.root) then
    table.insert(parts, "waiting for your answer")
  elseif status.running then
    table.insert(parts, "working…")
  elseif status.pending > 0 then
    table.insert(parts, text.plural(status.pending, "hunk") .. " to review")
  end
  table.insert(parts, text.brief(suggestions(status), 60))
  return text.bar("Cordon: " .. table.concat(parts, " · "))
end

--- Says it all, uncut.
---@param at Cordon.Target
function M.show(at)
  client.fetch("cordon/status", at.file and params(at.buf, at.first) or { uri = at.uri }, function(status)
    local lines = {
      "Project: " .. vim.fn.fnamemodify(vim.uri_to_fname(status.root), ":~"),
      "Model: " .. (status.modelProblem or status.model or "none"),
      "Agent: " .. (status.running and "working" or "idle"),
      "Proposal: " .. (status.pending > 0 and text.plural(status.pending, "hunk") or "none"),
      (suggestions(status):gsub("^.", string.upper)),
    }
    vim.notify(table.concat(vim.tbl_map(text.line, lines), "\n"))
  end)
end

return M
