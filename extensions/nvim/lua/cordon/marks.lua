--- The sign, tint and label of each zone.
local buffers = require("cordon.buffers")
local config = require("cordon.config")
local levels = require("cordon.levels")
local text = require("cordon.text")

local M = {}

local namespace = vim.api.nvim_create_namespace("cordon.zones")

--- For each buffer, what the server last said, and the zone of each sign.
---@type table<integer, { said: Cordon.Zones, zones: table<integer, Cordon.Zone> }>
local drawn = {}

--- Draws a level on lines of a buffer, and returns the mark of its sign.
---@param buf integer
---@param space integer
---@param level Cordon.Level
---@param first integer
---@param last integer
---@param tinted boolean
---@return integer
function M.paint(buf, space, level, first, last, tinted)
  if tinted and config.options.tint then
    -- Unlike `line_hl_group`, this stays under every other highlight.
    vim.api.nvim_buf_set_extmark(buf, space, first - 1, 0, {
      end_row = last,
      hl_group = levels.group(level, "Line"),
      hl_eol = true,
      priority = levels.strength(level),
      strict = false,
    })
  end
  return vim.api.nvim_buf_set_extmark(buf, space, first - 1, 0, {
    end_row = last - 1,
    sign_text = levels.sign(level),
    sign_hl_group = levels.group(level),
    priority = config.options.sign_priority,
    strict = false,
  })
end

---@param buf integer
---@param line integer
---@param level Cordon.Level
---@param label string
local function name(buf, line, level, label)
  if config.options.labels then
    vim.api.nvim_buf_set_extmark(buf, namespace, line - 1, 0, {
      virt_text = { { " " .. text.brief(label, 60), levels.group(level, "Label") } },
      hl_mode = "combine",
      strict = false,
    })
  end
end

---@param buf? integer by default all
function M.clear(buf)
  for _, each in ipairs(buf and { buf } or vim.tbl_keys(drawn)) do
    if drawn[each] and vim.api.nvim_buf_is_valid(each) then
      vim.api.nvim_buf_clear_namespace(each, namespace, 0, -1)
    end
    drawn[each] = nil
  end
end

---@param said Cordon.Zones
function M.update(said)
  local buf = buffers.find(said.uri)
  if not buf or not buffers.is_current(buf, said.version) then
    return
  end
  M.clear(buf)
  drawn[buf] = { said = said, zones = {} }
  -- That a commit message is closed is no news.
  if said.level and not vim.startswith(said.path, ".git/") then
    M.paint(buf, namespace, said.level, 1, vim.api.nvim_buf_line_count(buf), false)
    name(buf, 1, said.level, said.level .. " file")
  end
  -- Of signs with one priority the last shows, so the strongest comes last.
  local zones = said.zones or {}
  table.sort(zones, function(a, b)
    return levels.strength(levels.binding(a)) < levels.strength(levels.binding(b))
  end)
  for _, zone in ipairs(zones) do
    local level = levels.binding(zone)
    drawn[buf].zones[M.paint(buf, namespace, level, zone.start, zone["end"], true)] = zone
    name(buf, zone.head or zone.start, level, levels.describe(zone))
  end
end

---@param buf integer
---@return Cordon.Zones?
function M.file(buf)
  return drawn[buf] and drawn[buf].said
end

--- The zones of a buffer, at the lines that typing has moved them to.
---@param buf integer
---@return Cordon.Zone[]
function M.zones(buf)
  local zones = {}
  for mark, zone in pairs(drawn[buf] and drawn[buf].zones or {}) do
    local place = vim.api.nvim_buf_get_extmark_by_id(buf, namespace, mark, { details = true })
    local last = place[3] and place[3].end_row or place[1]
    table.insert(zones, vim.tbl_extend("force", zone, { start = place[1] + 1, ["end"] = last + 1 }))
  end
  table.sort(zones, function(a, b)
    return a.start < b.start
  end)
  return zones
end

--- The smallest zone on a line.
---@param buf integer
---@param line integer
---@return Cordon.Zone?
function M.zone_at(buf, line)
  local found ---@type Cordon.Zone?
  for _, zone in ipairs(M.zones(buf)) do
    local smaller = not found or zone["end"] - zone.start < found["end"] - found.start
    if zone.start <= line and line <= zone["end"] and smaller then
      found = zone
    end
  end
  return found
end

return M
