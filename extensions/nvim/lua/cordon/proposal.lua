--- What can be done with a proposal, and with the runs that were applied.
local client = require("cordon.client")
local text = require("cordon.text")
local window = require("cordon.window")

local M = {}

--- The ids of hunks, by what the user chose for them.
---@alias Cordon.Verdict { accept?: string[], confirm?: string[], decline?: string[] }

--- The end of a message that names the buffers which a command has changed.
---@param result { unsaved?: string[] }
---@return string
function M.unsaved(result)
  return result.unsaved and "; not saved yet: " .. text.brief(table.concat(result.unsaved, ", "), 50) or ""
end

---@param root string
---@param review Cordon.Review
---@param verdict Cordon.Verdict
---@param callback fun(pending?: integer) gets nil if nothing was applied
function M.settle(root, review, verdict, callback)
  local method, params =
    client.command("apply", vim.tbl_extend("error", verdict, { uri = root, review = review.review }))
  client.request(method, params, function(result, failure)
    if failure then
      client.report(failure)
      return callback(nil)
    end
    local parts = {}
    parts[#parts + 1] = result.applied > 0 and "applied " .. text.plural(result.applied, "hunk") or nil
    parts[#parts + 1] = verdict.decline and "declined " .. text.plural(#verdict.decline, "hunk") or nil
    parts[#parts + 1] = result.pending > 0 and result.pending .. " still pending" or nil
    callback(result.pending)
    text.tell(table.concat(parts, ", ") .. M.unsaved(result))
  end)
end

---@param at Cordon.Target
function M.discard(at)
  client.project(at.uri, function(root, status)
    client.execute("discard", { uri = root }, function()
      require("cordon.review").replace(root, nil)
      require("cordon.review.inline").close(root)
      text.tell(status.pending > 0 and "discarded the proposal" or "there is no proposal")
    end)
  end)
end

---@param at Cordon.Target
function M.stop(at)
  client.project(at.uri, function(root, status)
    require("cordon.question").withdraw(root)
    client.execute("cancel", { uri = root }, function()
      text.tell(status.running and "stopped; any edits so far are in the proposal" or "the agent is not working")
    end)
  end)
end

--- Runs the tests on the real code.
---@param at Cordon.Target
function M.test(at)
  text.tell("running the tests on the real code…")
  client.execute("realRun", { uri = at.uri }, function(result)
    local verdict = result.status == 0 and "passed" or "failed with exit status " .. result.status
    local buf, win = window.document("real run", at.uri, "The real run " .. verdict .. "; the model sees none of this")
    window.fill(buf, text.lines(result.text))
    vim.api.nvim_win_set_cursor(win, { vim.api.nvim_buf_line_count(buf), 0 })
    text.tell("the real run " .. verdict)
  end)
end

---@param at Cordon.Target
---@param run string or "" for the last
function M.undo(at, run)
  client.execute("undo", { uri = at.uri, run = run ~= "" and run or nil }, function(result)
    text.tell("undid the run in " .. text.brief(table.concat(result.files or {}, ", "), 50) .. M.unsaved(result))
  end)
end

--- Lets the user pick a run to undo.
---@param at Cordon.Target
function M.runs(at)
  client.fetch("cordon/undoPoints", { uri = at.uri }, function(points)
    if #(points or {}) == 0 then
      return text.tell("there is nothing to undo")
    end
    vim.ui.select(points, {
      prompt = "Undo:",
      format_item = function(point)
        local time, files = text.time(point.time or ""):sub(1, 16), table.concat(point.files or {}, ", ")
        return ("%s  %s  (%s)"):format(time, text.brief(point.task, 40), text.line(files))
      end,
    }, function(point)
      if point then
        M.undo(at, point.run)
      end
    end)
  end)
end

return M
