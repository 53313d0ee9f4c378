--- How levels are named and drawn.
local M = {}

--- The levels of a zone, from the strongest.
---@type Cordon.Level[]
M.of_zones = { "hidden", "interface", "readonly", "confirm", "explain" }

--- The levels of a whole file or folder.
---@type Cordon.Level[]
M.of_paths = { "closed", "interface", "readonly", "confirm" }

--- What a level does, in the server's words. It is "" if the server has not said.
---@param level Cordon.Level
---@return string
function M.meaning(level)
  local server = require("cordon.client").get()
  return vim.tbl_get(server and server.server_capabilities or {}, "experimental", "cordon", "levels", level) or ""
end

--- 0 for an unknown level, which a newer server may send.
---@param level Cordon.Level
---@return integer
function M.strength(level)
  return ({ explain = 1, confirm = 2, readonly = 3, interface = 4, hidden = 5, closed = 6 })[level] or 0
end

---@param level Cordon.Level
---@return string
function M.sign(level)
  return require("cordon.config").options.signs[level] or "•"
end

---@param level Cordon.Level
---@param part? "Line"|"Label"
---@return string
function M.group(level, part)
  local name = M.strength(level) > 0 and level or "hidden"
  return "Cordon" .. name:gsub("^.", string.upper) .. (part or "")
end

--- The level that binds a zone's lines, which may be stronger than its own.
---@param zone Cordon.Zone
---@return Cordon.Level
function M.binding(zone)
  return zone.binds or zone.level
end

--- The level of a zone, with what is special about it.
---@param zone Cordon.Zone
---@return string
function M.describe(zone)
  local parts = { zone.label or zone.level } ---@type string[]
  parts[#parts + 1] = zone.name
  parts[#parts + 1] = zone.copyOf and "copy of " .. zone.copyOf
  parts[#parts + 1] = zone.docs and "docs" or nil
  parts[#parts + 1] = zone.standIn and "stand-in"
  parts[#parts + 1] = zone.altered and "changed since it was locked" or nil
  parts[#parts + 1] = zone.note ~= "" and zone.note or nil
  return table.concat(parts, " · ")
end

return M
