--- The journal, newest first, what was new in a request, its exact bytes, and the audit.
local client = require("cordon.client")
local text = require("cordon.text")
local window = require("cordon.window")

local M = {}

--- Older entries are left to `cordon log`.
local MOST = 2000

---@class Cordon.JournalEntry: Cordon.Entry
---@field purpose? string
---@field task? string

---@param entry Cordon.JournalEntry
---@return Cordon.Chunk[][]
local function rows_of(entry)
  local head = {
    { ("%4d  "):format(entry.id), "CordonKey" },
    { text.time(entry.time) .. "  ", "CordonMuted" },
    { (entry.purpose or entry.kind) .. "  ", entry.kind == "request" and "CordonTitle" or "CordonWarning" },
    { entry.task and entry.task .. "  " or "" },
  }
  local facts = {}
  facts[#facts + 1] = entry.agent
  facts[#facts + 1] = entry.model
  facts[#facts + 1] = entry.path
  if entry.kind == "request" then
    table.insert(facts, text.plural(entry.characters, "character"))
    table.insert(facts, ("%d+%d tokens"):format(entry.input_tokens, entry.output_tokens))
  end
  facts[#facts + 1] = entry.status
  table.insert(head, { table.concat(facts, " · "), entry.task and "CordonMuted" })
  local rows = { head }
  rows[#rows + 1] = entry.detail and { { "      " .. entry.detail, "CordonMuted" } }
  for _, file in ipairs(entry.files or {}) do
    local concealed = (file.concealed or 0) > 0 and (" (%s concealed)"):format(text.plural(file.concealed, "line"))
    table.insert(rows, { { "      " .. file.path .. (concealed or ""), "CordonMuted" } })
  end
  if entry.untraced then
    local untraced = text.plural(entry.untraced, "line") .. " of output that cannot be traced to a file"
    table.insert(rows, { { "      " .. untraced, "CordonMuted" } })
  end
  return rows
end

---@class Cordon.Request
---@field text string the exact bytes
---@field added? string what was new in it

---@param uri string
---@param id integer
---@param request Cordon.Request
local function show_bytes(uri, id, request)
  local buf, win = window.document("bytes of request " .. id, uri, ("Request %d, exactly as it was sent"):format(id))
  window.set(win, { linebreak = false, smoothscroll = true })
  window.fill(buf, text.lines(request.text))
end

---@param uri string
---@param id integer
---@param request Cordon.Request
local function show_added(uri, id, request)
  local function open_bytes()
    show_bytes(uri, id, request)
  end
  local title = ("What was new in request %d; x shows its exact bytes"):format(id)
  local buf = window.document("request " .. id, uri, title, { { "x", "show the exact bytes", open_bytes } })
  window.fill(buf, text.lines(request.added or request.text))
  -- What was sent is indented, so a line at the margin is a heading.
  vim.api.nvim_buf_call(buf, function()
    vim.cmd([[syntax match CordonTitle /^\S.*/]])
  end)
end

---@param at Cordon.Target
function M.open(at)
  client.execute("journal", { uri = at.uri }, function(result)
    local entries, rows, entry_at = result.entries or {}, {}, {}
    if #entries == 0 then
      return text.tell("the journal is empty: nothing has been sent")
    end
    for index = #entries, math.max(1, #entries - MOST + 1), -1 do
      for _, row in ipairs(rows_of(entries[index])) do
        table.insert(rows, row)
        entry_at[#rows] = entries[index]
      end
    end
    rows[#rows + 1] = #entries > MOST and { { "`cordon log` has the older entries.", "CordonMuted" } } or nil
    ---@param show fun(uri: string, id: integer, request: Cordon.Request)
    ---@return fun()
    local function opener(show)
      return function()
        local entry = entry_at[vim.fn.line(".")]
        if not entry or entry.kind ~= "request" then
          return text.tell("only a request can be opened")
        end
        client.execute("journal", { uri = at.uri, request = entry.id }, function(request)
          show(at.uri, entry.id, request)
        end)
      end
    end
    local buf, win = window.document("journal", at.uri, "Journal, newest first; Enter opens a request", {
      { "<CR>", "show what was new in this request", opener(show_added) },
      { "x", "show its exact bytes", opener(show_bytes) },
    })
    window.set(win, { cursorline = true })
    window.draw(buf, rows)
  end)
end

--- Hands the audit's page to the browser. It names the file too, since a remote machine has no browser.
---@param at Cordon.Target
function M.audit(at)
  client.execute("audit", { uri = at.uri }, function(result)
    local path = vim.uri_to_fname(result.uri)
    local _, failure = vim.ui.open(path)
    text.tell((failure and "no browser could be started; the audit is in " or "the audit is in ") .. path)
  end)
end

return M
