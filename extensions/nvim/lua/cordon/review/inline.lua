--- A small proposal, drawn in the buffer that it changes. The text itself stays as it is until it is accepted.
local config = require("cordon.config")
local keys = require("cordon.keys")
local proposal = require("cordon.proposal")
local text = require("cordon.text")
local window = require("cordon.window")

local M = {}

local namespace = vim.api.nvim_create_namespace("cordon.inline")

--- The commands that have a key while the diff shows.
local COMMANDS = { "accept", "reject", "review" }
local HINTS = { accept = "apply", reject = "decline", review = "review" }

--- By project.
---@type table<string, { buf: integer, review: Cordon.Review, give_back: fun() }>
local shown = {}

---@param root? string by default all
function M.close(root)
  for each, state in pairs(shown) do
    if not root or each == root then
      shown[each] = nil
      if vim.api.nvim_buf_is_valid(state.buf) then
        vim.api.nvim_buf_clear_namespace(state.buf, namespace, 0, -1)
        state.give_back()
      end
    end
  end
end

--- Takes the diff down if the proposal was settled elsewhere.
---@param root string
function M.check(root)
  local state = shown[root]
  if state then
    require("cordon.client").project(root, function(_, status)
      if status.pending == 0 and shown[root] == state then
        M.close(root)
      end
    end)
  end
end

--- Returns a review with only the hunks of its last run, and their files.
---@param review Cordon.Review
---@return Cordon.Review
local function own_part(review)
  local hunks = vim.tbl_filter(function(hunk)
    return not hunk.earlier
  end, review.hunks)
  local files = vim.tbl_filter(function(file)
    return vim.iter(hunks):any(function(hunk)
      return hunk.path == file.path
    end)
  end, review.files)
  return vim.tbl_extend("force", review, { hunks = hunks, files = files })
end

--- Whether one "accept" can stand for all of a review, and all of it can be seen in the buffer.
---@param buf integer
---@param review Cordon.Review
---@return boolean
local function fits(buf, review)
  local file, win = review.files[1], window.of(buf)
  if not win or #review.files ~= 1 or #(review.dropped or {}) > 0 then
    return false
  end
  local function real(path)
    return vim.uv.fs_realpath(path) or path
  end
  return real(vim.uri_to_fname(file.uri)) == real(vim.api.nvim_buf_get_name(buf))
    and vim.deep_equal(text.lines(file.before), vim.api.nvim_buf_get_lines(buf, 0, -1, false))
    and vim.iter(review.hunks):all(function(hunk)
      local plain = hunk.kind == "edit" and not (hunk.confirm or hunk.runs or hunk.problem)
      return plain and #(hunk.new or {}) < vim.api.nvim_win_get_height(win) - 4
    end)
end

---@param outcome Cordon.Outcome
---@param width integer
---@return Cordon.Chunk[][]
local function heading(outcome, width)
  local review, rows = assert(outcome.review), {}
  local function add(line, group)
    for _, row in ipairs(text.rows(text.line(line), width - 2, 8)) do
      table.insert(rows, { { "  " .. row, group } })
    end
  end
  for _, refusal in ipairs(outcome.refused or {}) do
    add(text.brief(refusal, width - 2), "CordonError")
  end
  local report = review.report
  for index, line in ipairs(report and report.lines or {}) do
    if report and (index == 1 or not report.clean) then
      add(line, report.clean and "CordonMuted" or "CordonWarning")
    end
  end
  local hints = { { "  Cordon: " .. text.plural(#review.hunks, "hunk"), "CordonTitle" } }
  for _, name in ipairs(COMMANDS) do
    local key = config.options.keys[name]
    vim.list_extend(
      hints,
      { { "   " .. (key or ":Cordon") .. " ", "CordonKey" }, { key and HINTS[name] or name, "CordonMuted" } }
    )
  end
  table.insert(rows, hints)
  return rows
end

---@param buf integer
---@param hunk Cordon.Hunk
---@param width integer
---@param above Cordon.Chunk[][]
local function draw(buf, hunk, width, above)
  local added, removed = {}, #(hunk.old or {})
  for _, line in ipairs(hunk.new or {}) do
    for index, row in ipairs(text.rows(line, width, vim.bo[buf].tabstop)) do
      local gutter = vim.api.nvim_win_get_width(assert(window.of(buf))) - width
      local sign = (index == 1 and "+" or " ") .. (" "):rep(math.max(gutter, 2) - 1)
      table.insert(added, { { sign, "CordonGood" }, { row .. (" "):rep(vim.o.columns), "CordonAdded" } })
    end
  end
  local function mark(line, options)
    vim.api.nvim_buf_set_extmark(buf, namespace, line - 1, 0, vim.tbl_extend("error", options, { strict = false }))
  end
  local last = hunk.start + removed - 1
  if removed > 0 then
    mark(hunk.start, { virt_lines = above, virt_lines_above = true, virt_lines_leftcol = true })
    mark(hunk.start, { end_row = last, hl_group = "CordonRemoved", hl_eol = true })
    mark(hunk.start, { end_row = last - 1, sign_text = "-", sign_hl_group = "CordonError", priority = 100 })
    above = {}
  end
  local lines = vim.list_extend(above, added)
  mark(math.max(last, 1), { virt_lines = lines, virt_lines_above = last == 0, virt_lines_leftcol = true })
end

--- Draws the outcome's review, and reports whether it was fit for that.
---@param buf integer
---@param root string
---@param outcome Cordon.Outcome
---@return boolean
function M.show(buf, root, outcome)
  local review = own_part(assert(outcome.review))
  outcome = vim.tbl_extend("force", outcome, { review = review })
  M.close(root)
  if review.run ~= outcome.run or not vim.api.nvim_buf_is_loaded(buf) or not fits(buf, review) then
    return false
  end
  local win = assert(window.of(buf))
  -- This sign opens the sign column before it is measured.
  vim.api.nvim_buf_set_extmark(buf, namespace, 0, 0, { sign_text = " ", priority = 0 })
  vim.cmd.redraw()
  local info = vim.fn.getwininfo(win)[1]
  local width = info.width - math.max(info.textoff, 2)
  for index, hunk in ipairs(review.hunks) do
    draw(buf, hunk, width, index == 1 and heading(outcome, info.width) or {})
  end
  vim.api.nvim_win_call(win, function()
    if vim.fn.mode() == "n" then
      vim.cmd.normal({ math.max(1, review.hunks[1].start) .. "G^zvzz", bang = true })
    end
    -- Lines above the first one show only when they are scrolled to.
    if vim.fn.line("w0") == 1 then
      vim.fn.winrestview({ topfill = vim.api.nvim_win_text_height(win, { start_row = 0, end_row = 0 }).fill })
    end
  end)
  local actions = {}
  for _, name in ipairs(COMMANDS) do
    actions[name] = function()
      vim.cmd.Cordon(name)
    end
  end
  actions.escape = actions.reject
  shown[root] = { buf = buf, review = review, give_back = keys.borrow(buf, "n", actions) }
  return true
end

---@param at Cordon.Target
---@param choice "accept"|"decline"
function M.settle(at, choice)
  for root, state in pairs(shown) do
    if state.buf == at.buf then
      M.close(root)
      local ids = vim.tbl_map(function(hunk)
        return hunk.id
      end, state.review.hunks)
      return proposal.settle(root, state.review, { [choice] = ids }, function(pending)
        if pending == 0 then
          require("cordon.review").replace(root, nil)
        end
      end)
    end
  end
  text.warn("no inline edit is shown here; :Cordon review shows the proposal")
end

return M
