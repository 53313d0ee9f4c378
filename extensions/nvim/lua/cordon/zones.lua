--- Moving among zones: the quickfix list of all, and the next or previous one in a buffer.
local client = require("cordon.client")
local marks = require("cordon.marks")
local rows = require("cordon.zone_rows")
local text = require("cordon.text")
local window = require("cordon.window")

local M = {}

local TITLE = "Cordon: zones (R releases a row)"

--- The id of the quickfix list.
local list = -1

--- The server's last answers. The second takes longer, so the list shows without it at first.
local projects = {} ---@type Cordon.Project[]
local detected = {} ---@type Cordon.Detected[]

--- One search runs at a time. A change during it makes another one due.
local searching, search_is_due = false, false

--- The window that shows the list.
---@return integer?
local function list_window()
  local shown = vim.fn.getqflist({ id = 0, winid = 0 })
  return shown.id == list and shown.winid ~= 0 and shown.winid or nil
end

---@param line integer
---@return Cordon.RowAction?
local function action_at(line)
  return (vim.fn.getqflist({ id = list, items = 0 }).items[line] or {}).user_data
end

--- Releases what the cursor's row of the list stands for.
function M.release()
  local action = list_window() == vim.api.nvim_get_current_win() and action_at(vim.fn.line("."))
  if not action then
    return text.warn("there is nothing to release on this row")
  end
  rows.release(action)
end

---@param items vim.quickfix.entry[]
---@return integer
local function height(items)
  return math.min(#items + 1, 10)
end

local function redraw()
  local win = list_window()
  if not win then
    return
  end
  local items, was = rows.of(projects, detected), vim.fn.getqflist({ id = list, idx = 0, items = 0 })
  local place = vim.api.nvim_win_call(win, vim.fn.winsaveview)
  vim.fn.setqflist({}, "r", { id = list, items = items, idx = was.idx })
  if vim.api.nvim_win_get_height(win) == height(was.items) then
    vim.api.nvim_win_set_height(win, height(items))
  end
  vim.api.nvim_win_call(win, function()
    vim.fn.winrestview(place)
  end)
end

--- Asks for what nobody locked, which reads the whole project.
local function search()
  search_is_due = searching
  if searching or not list_window() then
    return
  end
  searching = true
  client.request("cordon/detected", vim.empty_dict(), function(found)
    searching, detected = false, found or {}
    redraw()
    if search_is_due then
      search()
    end
  end)
end

local function open()
  local items = rows.of(projects, detected)
  if #items == 0 then
    return text.tell("there are no zones yet; select lines and run :Cordon lock")
  end
  vim.fn.setqflist({}, vim.fn.getqflist({ id = 0 }).id == list and "r" or " ", { title = TITLE, items = items })
  list = vim.fn.getqflist({ id = 0 }).id
  vim.cmd("botright copen " .. height(items))
  vim.keymap.set("n", "R", M.release, { buffer = true, desc = "Cordon: release this row" })
end

function M.list()
  client.fetch("cordon/listZones", vim.empty_dict(), function(listed)
    projects, detected = listed or {}, {}
    if #rows.of(projects, detected) > 0 then
      open()
      return search()
    end
    -- With no zones, only the search can tell whether there is a list to show.
    client.request("cordon/detected", vim.empty_dict(), function(found)
      detected = found or {}
      open()
    end)
  end)
end

--- The zone or copy on one row of the list, if that is what the command acts on.
---@param at Cordon.Target
---@return Cordon.Offer?
function M.row(at)
  local shown = vim.fn.getqflist({ id = 0, qfbufnr = 0 })
  local action = shown.id == list and shown.qfbufnr == at.buf and at.first == at.last and action_at(at.first)
  return action and action.command == "unlockZone" and action.choices[1].argument or nil
end

--- Keeps the list true while it is on screen.
M.renew = window.debounced(300, function()
  if not list_window() or not client.get() then
    return
  end
  client.request("cordon/listZones", vim.empty_dict(), function(listed)
    if listed then
      projects = listed
      redraw()
      search()
    end
  end)
end)

--- Goes to the next zone or the previous one, round the ends.
---@param at Cordon.Target
---@param forward boolean
function M.jump(at, forward)
  local zones = marks.zones(at.buf)
  if not forward then
    zones = vim.iter(zones):rev():totable()
  end
  local zone = vim.iter(zones):find(function(each)
    return forward and each.start > at.first or not forward and each.start < at.first
  end) or zones[1]
  if zone then
    vim.cmd.normal({ zone.start .. "G^zv", bang = true })
  else
    text.tell("this file has no zones")
  end
end

return M
