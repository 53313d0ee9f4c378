--- Locking, unlocking, notes and explanations.
local client = require("cordon.client")
local levels = require("cordon.levels")
local marks = require("cordon.marks")
local target = require("cordon.target")
local text = require("cordon.text")

local M = {}

---@param at Cordon.Target
---@param callback fun(level: string)
local function pick_level(at, callback)
  vim.ui.select(levels.of_zones, {
    prompt = ("Lock %s as:"):format(text.span(at.first, at.last)),
    kind = "cordon.level",
    format_item = function(each)
      return ("%s %-9s  %s"):format(levels.sign(each), each, levels.meaning(each))
    end,
  }, function(picked)
    if picked then
      callback(picked)
    end
  end)
end

---@param name "lock"|"relock"
---@return fun(cursor: Cordon.Target, words: string) command takes a level and then a note, or nothing to be asked
local function locker(name)
  return function(cursor, words)
    local given, note = words:match("^(%S+)%s*(.*)$")
    target.widen(cursor, function(at, from)
      ---@param level string
      local function lock(level)
        local range = target.range(at)
        client.execute(
          name,
          { uri = at.uri, range = range, level = level, from = from, note = note ~= "" and note or nil }
        )
      end
      if given then
        return lock(given)
      end
      client.when_started(function()
        pick_level(at, lock)
      end)
    end, name)
  end
end

M.lock = locker("lock")
M.relock = locker("relock")

---@param at Cordon.Target
local function no_zone(at)
  local level = (marks.file(at.buf) or {}).level
  if level then
    text.warn(("there is no zone here, but the whole file is %s; :Cordon unlock-path lifts that"):format(level))
  else
    text.warn("there is no zone here")
  end
end

--- The chosen lines, or else the zone at the cursor.
---@param at Cordon.Target
---@param callback fun(at: Cordon.Target, zone?: Cordon.Zone)
local function in_zone(at, callback)
  local zone = marks.zone_at(at.buf, at.first)
  if at.ranged then
    callback(at, zone)
  elseif zone then
    callback(target.of(at.buf, zone.start, zone["end"]), zone)
  else
    no_zone(at)
  end
end

---@param zone? Cordon.Offer
local function unlock_zone(zone)
  if zone then
    client.execute("unlockZone", zone, function()
      text.tell(("unlocked %s (%s)"):format(text.span(zone.range.start.line + 1, zone.range["end"].line), zone.level))
    end)
  end
end

--- Releases the chosen lines, or else one zone: that of a row in the list, or one at the cursor.
---@param at Cordon.Target
function M.unlock(at)
  if at.ranged and at.file then
    return client.execute("unlock", { uri = at.uri, range = target.range(at), ask = true }, function()
      text.tell("unlocked " .. text.span(at.first, at.last))
    end)
  elseif not at.file then
    local row = require("cordon.zones").row(at)
    if not row then
      return text.warn("unlock needs a buffer that is a file, or one zone in the list of :Cordon zones")
    end
    return unlock_zone(row)
  end
  target.offers(at, "unlockZone", function(zones)
    if #zones == 0 then
      return no_zone(at)
    elseif #zones == 1 then
      return unlock_zone(zones[1])
    end
    vim.ui.select(zones, {
      prompt = "Unlock one zone:",
      kind = "cordon.zone",
      format_item = function(zone)
        local lines = target.of_range(at.buf, zone.range)
        return ("%s %-9s  %s"):format(levels.sign(zone.level), zone.level, text.span(lines.first, lines.last))
      end,
    }, unlock_zone)
  end)
end

--- Lists the project's releases, and takes back the one that is picked.
---@param at Cordon.Target
function M.restore(at)
  client.project(at.uri, function(root)
    client.fetch("cordon/listZones", vim.empty_dict(), function(projects)
      local project = vim.iter(projects):find(function(each)
        return each.root == root
      end) or {}
      if #(project.releases or {}) == 0 then
        return text.tell(project.error or "nothing has been released here")
      end
      vim.ui.select(project.releases, {
        prompt = "Take back a release:",
        kind = "cordon.release",
        format_item = function(release)
          return text.line(release.what)
        end,
      }, function(picked)
        if picked then
          client.execute("restore", { uri = root, release = picked.id }, function(release)
            text.tell("restored " .. release.what)
          end)
        end
      end)
    end)
  end)
end

---@param field "note"|"privateNote"
---@param prompt string
---@return fun(at: Cordon.Target, note: string)
local function note_setter(field, prompt)
  return function(cursor, given)
    in_zone(cursor, function(at, zone)
      ---@param note? string
      local function set(note)
        if note then
          client.execute("setNotes", { uri = at.uri, range = target.range(at), [field] = note })
        end
      end
      if given ~= "" then
        return set(given)
      end
      vim.ui.input({ prompt = prompt, default = text.line(zone and zone[field] or "") }, set)
    end)
  end
end

M.note = note_setter("note", "Note for the model: ")
M.private_note = note_setter("privateNote", "Private note: ")

--- Shows the model the documentation of the interface at the cursor, or conceals it again.
---@param at Cordon.Target
function M.docs(at)
  local zone = marks.zone_at(at.buf, at.first)
  if not zone then
    return no_zone(at)
  end
  local range = target.range({ first = zone.start, last = zone["end"] })
  client.execute("lock", { uri = at.uri, range = range, level = zone.level, from = zone.level, docs = not zone.docs })
end

---@param at Cordon.Target
---@param path string
---@return string?
local function path_uri(at, path)
  if path ~= "" then
    -- Completion puts a backslash before a space.
    return vim.uri_from_fname(vim.fs.normalize(vim.fs.abspath((path:gsub("\\(.)", "%1"))), { expand_env = false }))
  elseif at.file then
    return at.uri
  end
  text.warn("this buffer is not a file; name a file or folder")
end

---@param at Cordon.Target
---@param words string a level, a path, both or neither
function M.lock_path(at, words)
  local level, path = words:match("^(%S*)%s*(.*)$")
  if not vim.list_contains(levels.of_paths, level) then
    level, path = nil, words
  end
  local uri = path_uri(at, path)
  if uri then
    client.execute("lockPath", { uri = uri, level = level }, function(rule)
      text.tell(("%s is %s"):format(rule.path, rule.level))
    end)
  end
end

---@param at Cordon.Target
---@param path string
function M.unlock_path(at, path)
  local uri = path_uri(at, path)
  if uri then
    client.execute("unlockPath", { uri = uri, ask = true })
  end
end

---@param cursor Cordon.Target
function M.explain(cursor)
  target.widen(cursor, function(at)
    local lines = text.span(at.first, at.last)
    text.tell("explaining " .. lines .. "…")
    client.execute("explain", { uri = at.uri, range = target.range(at) }, function(result)
      if vim.api.nvim_get_current_buf() ~= at.buf or vim.fn.mode() ~= "n" then
        return text.tell("the explanation of " .. lines .. " is ready; run :Cordon explain there again")
      end
      vim.api.nvim_echo({}, false, {})
      local options = { border = "rounded", title = " " .. lines .. " ", focus_id = "cordon.explain", max_width = 80 }
      vim.lsp.util.open_floating_preview(text.lines(result.text), "markdown", options)
    end)
  end)
end

return M
