--- Inline edits and quick fixes: a run on some lines, with its progress beside them.
local client = require("cordon.client")
local inline = require("cordon.review.inline")
local review = require("cordon.review")
local target = require("cordon.target")
local text = require("cordon.text")

local M = {}

local namespace = vim.api.nvim_create_namespace("cordon.edit")

--- For each project with such a run, what shows its progress.
---@type table<string, fun(step: string)>
local progress = {}

---@param event Cordon.Event
function M.on_event(event)
  local show = progress[event.root]
  if show and event.kind == "step" then
    show(("%s %s"):format(event.tool or "", event.text))
  elseif show and vim.list_contains({ "refused", "failed", "notice", "test", "review" }, event.kind) then
    show(event.text)
  end
end

--- Shows the reply of a run that changed nothing.
---@param at Cordon.Target
---@param outcome Cordon.Outcome
---@param watching boolean
local function show_reply(at, outcome, watching)
  local lines = {}
  for _, refusal in ipairs(outcome.refused or {}) do
    table.insert(lines, text.line(refusal))
  end
  vim.list_extend(lines, text.lines(outcome.reply or ""))
  if watching and vim.api.nvim_get_current_buf() == at.buf and table.concat(lines) ~= "" then
    vim.lsp.util.open_floating_preview(
      lines,
      "",
      { border = "rounded", title = " No change was proposed ", max_width = 80 }
    )
  else
    text.tell("no change was proposed. " .. table.concat(lines, " "))
  end
end

---@param at Cordon.Target
---@param root string
---@param outcome Cordon.Outcome
local function conclude(at, root, outcome)
  local watching = vim.api.nvim_get_current_buf() == at.buf and vim.fn.mode(true) == "n"
  if not outcome.review then
    return show_reply(at, outcome, watching)
  end
  review.replace(root, outcome.review)
  if inline.show(at.buf, root, outcome) then
    return watching or text.tell("the edit is ready")
  elseif watching then
    review.show(root, outcome.review)
  else
    text.tell(text.plural(#outcome.review.hunks, "hunk") .. " to review; run :Cordon review")
  end
end

---@param at Cordon.Target
---@param command "ask"|"fix"|"insert"
---@param arguments table
function M.run(at, command, arguments)
  -- The project comes from the buffer if it can, so that no typing gets between the range and the command.
  local function start(root)
    local mark ---@type integer?
    local function show(step)
      if vim.api.nvim_buf_is_loaded(at.buf) then
        local row = mark and vim.api.nvim_buf_get_extmark_by_id(at.buf, namespace, mark, {})[1] or at.first - 1
        local label = { { " ⋯ Cordon: ", "CordonKey" }, { text.brief(step, 70), "CordonMuted" } }
        local options = { id = mark, virt_text = label, hl_mode = "combine", strict = false }
        mark = vim.api.nvim_buf_set_extmark(at.buf, namespace, row, 0, options)
      end
    end
    show("working")
    progress[root] = progress[root] or show
    local method, params = client.command(command, arguments)
    client.request(method, params, function(outcome, failure)
      progress[root] = progress[root] ~= show and progress[root] or nil
      if mark and vim.api.nvim_buf_is_valid(at.buf) then
        vim.api.nvim_buf_del_extmark(at.buf, namespace, mark)
      end
      if failure then
        client.report(failure)
      else
        conclude(at, root, outcome)
      end
    end)
  end
  local file = require("cordon.marks").file(at.buf)
  if file then
    start(file.root)
  else
    client.project(at.uri, start)
  end
end

---@param cursor Cordon.Target
---@param given string
function M.edit(cursor, given)
  target.widen(cursor, function(at)
    ---@param instruction? string
    local function ask(instruction)
      if instruction then
        M.run(at, "ask", { uri = at.uri, range = target.range(at), instruction = instruction })
      end
    end
    if given ~= "" then
      return ask(given)
    end
    vim.ui.input({ prompt = ("Change %s: "):format(text.span(at.first, at.last)) }, ask)
  end)
end

--- Hands the agent a diagnostic from `vim.diagnostic`, so also one of a linter that is no language server.
---@param at Cordon.Target
function M.fix(at)
  local found = vim.tbl_filter(function(diagnostic)
    local here = diagnostic.lnum < at.last and (diagnostic.end_lnum or diagnostic.lnum) >= at.first - 1
    return here and (diagnostic.source or ""):lower() ~= "cordon"
  end, vim.diagnostic.get(at.buf))
  ---@param diagnostic? vim.Diagnostic
  local function fix(diagnostic)
    if diagnostic then
      local lines = target.of(at.buf, diagnostic.lnum + 1, (diagnostic.end_lnum or diagnostic.lnum) + 1)
      M.run(lines, "fix", { uri = at.uri, range = target.range(lines), diagnostic = diagnostic.message })
    end
  end
  if #found == 0 then
    text.warn("there is no diagnostic here")
  elseif #found == 1 then
    fix(found[1])
  else
    vim.ui.select(found, {
      prompt = "Fix:",
      format_item = function(diagnostic)
        return text.brief(diagnostic.message, vim.o.columns - 10)
      end,
    }, fix)
  end
end

return M
