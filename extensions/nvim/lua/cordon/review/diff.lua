--- The two sides of one file of a review, in diff mode.
local levels = require("cordon.levels")
local list = require("cordon.review.list")
local text = require("cordon.text")
local window = require("cordon.window")

local M = {}

local namespace = vim.api.nvim_create_namespace("cordon.review.diff")

---@class Cordon.Diff
---@field before integer buffer
---@field after integer buffer
---@field file? Cordon.File

--- Opens the two windows under the current one.
---@param root string
---@return Cordon.Diff
function M.open(root)
  local diff = { before = window.buffer("now", root), after = window.buffer("proposed", root) }
  local left = vim.api.nvim_open_win(diff.before, false, { split = "below" })
  local right = vim.api.nvim_open_win(diff.after, false, { split = "right", win = left })
  for win, side in pairs({ [left] = "CordonRemoved", [right] = "CordonAdded" }) do
    local groups = "DiffAdd:@,DiffChange:@,DiffText:@Text,DiffTextAdd:@Text,DiffDelete:NonText"
    window.set(
      win,
      { number = true, signcolumn = "yes", winfixbuf = true, winhighlight = groups:gsub("@", side), winbar = "" }
    )
  end
  return diff
end

---@param diff Cordon.Diff
---@param file Cordon.File
local function load(diff, file)
  diff.file = file
  local filetype = vim.filetype.match({ filename = vim.fs.basename(file.path), contents = text.lines(file.after) })
  for buf, side in pairs({
    [diff.before] = { file.before, file.from == "" and "No such file yet" or "Now: " .. file.from },
    [diff.after] = { file.after, file.to == "" and "Proposed: no such file" or "Proposed: " .. file.to },
  }) do
    window.fill(buf, text.lines(side[1]))
    window.colour(buf, filetype)
    for _, win in ipairs(vim.fn.win_findbuf(buf)) do
      vim.api.nvim_win_call(win, vim.cmd.diffthis)
      -- Nothing that is approved may be off the edge.
      window.set(win, { winbar = window.bar(side[2]), foldcolumn = "0", wrap = true })
    end
  end
end

--- The lines of a hunk on one side. If it has none there, the line next to it.
---@param diff Cordon.Diff
---@param buf integer
---@param hunk Cordon.Hunk
---@return integer first, integer last
local function lines_of(diff, buf, hunk)
  local first, lines = hunk.start, hunk.old
  if buf == diff.after then
    first, lines = hunk.newStart, hunk.new
  end
  local count = vim.api.nvim_buf_line_count(buf)
  first = math.max(1, math.min(first, count))
  return first, math.min(count, first + math.max(#(lines or {}), 1) - 1)
end

--- Shows a hunk's file, and scrolls to the hunk.
---@param diff Cordon.Diff
---@param review Cordon.Review
---@param hunk Cordon.Hunk
function M.reveal(diff, review, hunk)
  local file = list.file_of(review, hunk)
  if diff.file ~= file then
    load(diff, file)
  end
  for _, buf in ipairs({ diff.before, diff.after }) do
    for _, win in ipairs(vim.fn.win_findbuf(buf)) do
      vim.api.nvim_win_call(win, function()
        vim.cmd.diffupdate()
        vim.cmd.normal({ lines_of(diff, buf, hunk) .. "Gzvzz", bang = true })
      end)
    end
  end
end

--- Labels each hunk of the shown file with the user's choice, and marks the current one.
---@param diff Cordon.Diff
---@param review Cordon.Review
---@param choices table<string, Cordon.Choice>
---@param current Cordon.Hunk
function M.label(diff, review, choices, current)
  for _, buf in ipairs({ diff.before, diff.after }) do
    vim.api.nvim_buf_clear_namespace(buf, namespace, 0, -1)
    for _, hunk in ipairs(review.hunks) do
      if list.file_of(review, hunk) == diff.file then
        local first, last = lines_of(diff, buf, hunk)
        local box = list.box(choices[hunk.id])
        local sign = choices[hunk.id] and box[1]:sub(2, -2) or hunk.confirm and levels.sign("confirm") or " "
        vim.api.nvim_buf_set_extmark(buf, namespace, first - 1, 0, {
          end_row = last - 1,
          sign_text = vim.fn.strcharpart((hunk == current and "▌" or " ") .. sign, 0, 2),
          sign_hl_group = choices[hunk.id] and box[2] or hunk.confirm and "CordonConfirm" or "CordonKey",
        })
      end
    end
  end
end

--- The hunk nearest to the cursor, which is in one of the two sides.
---@param diff Cordon.Diff
---@param review Cordon.Review
---@param current Cordon.Hunk wins a tie
---@return Cordon.Hunk
function M.nearest(diff, review, current)
  local buf, line = vim.api.nvim_get_current_buf(), vim.fn.line(".")
  local function distance(hunk)
    local first, last = lines_of(diff, buf, hunk)
    return list.file_of(review, hunk) == diff.file and math.max(first - line, line - last, 0) or math.huge
  end
  for _, hunk in ipairs(review.hunks) do
    current = distance(hunk) < distance(current) and hunk or current
  end
  return current
end

return M
