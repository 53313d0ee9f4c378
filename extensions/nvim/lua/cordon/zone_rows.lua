--- The rows of the list of zones, and the release that each stands for.
local client = require("cordon.client")
local levels = require("cordon.levels")
local target = require("cordon.target")
local text = require("cordon.text")

local M = {}

--- A command of the server with one argument, or with several for the user to pick from.
---@class Cordon.RowAction
---@field command string without "cordon."
---@field choices { label?: string, argument: table }[]
---@field done? string what to say afterwards, if the server says nothing

--- How many paths a row names.
local NAMED = 4

---@param command string
---@param argument table
---@param done? string
---@return Cordon.RowAction
local function action(command, argument, done)
  return { command = command, choices = { { argument = argument } }, done = done }
end

---@param uri? string
---@param level Cordon.Level
---@param label string
---@param more? table
---@return vim.quickfix.entry
local function row(uri, level, label, more)
  local item = { text = levels.sign(level) .. " " .. text.line(label) }
  if uri then
    item.filename, item.lnum = vim.uri_to_fname(uri), 1
  end
  return vim.tbl_extend("force", item, more or {})
end

---@param file Cordon.Zones
---@param zone Cordon.Zone
---@return vim.quickfix.entry
local function zone_row(file, zone)
  local private = zone.privateNote and " · private: " .. zone.privateNote or ""
  local range = target.range({ first = zone.start, last = zone["end"] })
  local done = ("unlocked %s (%s)"):format(text.span(zone.start, zone["end"]), zone.level)
  return row(file.uri, levels.binding(zone), levels.describe(zone) .. private, {
    lnum = zone.start,
    end_lnum = zone["end"],
    user_data = action("unlockZone", { uri = file.uri, range = range, level = zone.level }, done),
  })
end

---@param items vim.quickfix.entry[]
---@param project Cordon.Project
local function add_locked(items, project)
  if project.error then
    table.insert(items, row(project.root, "closed", project.error, { type = "E" }))
  end
  for _, file in ipairs(project.files or {}) do
    if file.fault or file.lost then
      table.insert(items, row(file.uri, "closed", file.why or "closed", { type = "E" }))
    end
    for _, zone in ipairs(file.zones or {}) do
      table.insert(items, zone_row(file, zone))
    end
  end
  for _, rule in ipairs(project.rules or {}) do
    local label = ("%s · all of %s%s"):format(rule.level, rule.path, rule.note and " · " .. rule.note or "")
    local unlock = action("unlockPath", { uri = rule.uri, ask = true })
    table.insert(items, row(rule.uri, rule.level, label, { user_data = unlock }))
  end
end

--- Adds one row for each cause, however many paths it closes.
---@param items vim.quickfix.entry[]
---@param found Cordon.Detected
local function add_closed(items, found)
  for _, group in ipairs(found.closed) do
    local names, choices = {}, {}
    for i, place in ipairs(group.paths) do
      choices[i] = { label = place.path, argument = { uri = place.uri, ask = true } }
      names[i] = i <= NAMED and place.path or nil
    end
    local rest = #choices + (group.more or 0) - #names
    names[#names + 1] = rest > 0 and rest .. " more" or nil
    local label = ("closed by default · %s: %s"):format(group.cause, table.concat(names, ", "))
    table.insert(items, row(nil, "closed", label, { user_data = { command = "unlockPath", choices = choices } }))
  end
end

---@param items vim.quickfix.entry[]
---@param found Cordon.Detected
local function add_copies(items, found)
  for _, group in ipairs(found.copies) do
    local copies = {}
    for _, file in ipairs(group.files) do
      for _, zone in ipairs(file.zones or {}) do
        table.insert(copies, zone_row(file, zone))
      end
    end
    local label = ("all copies of %s · %d in %s"):format(group.path, #copies, text.plural(#group.files, "file"))
    local release = action("unlockCopies", { uri = group.uri, ask = true })
    table.insert(items, row(nil, "hidden", label, { user_data = release }))
    vim.list_extend(items, copies)
  end
end

---@param items vim.quickfix.entry[]
---@param found Cordon.Detected
local function add_secrets(items, found)
  for _, secret in ipairs(found.secrets) do
    local range = target.range({ first = secret.line, last = secret.line })
    local done = ("not a secret: the value at %s:%d"):format(secret.path, secret.line)
    local allow = action("allowSecret", { uri = secret.uri, range = range, token = secret.token }, done)
    local more = { lnum = secret.line, user_data = allow }
    table.insert(items, row(secret.uri, "hidden", "masked secret · " .. secret.masked, more))
  end
end

---@param projects Cordon.Project[]
---@param detected Cordon.Detected[]
---@return vim.quickfix.entry[]
function M.of(projects, detected)
  local items = {}
  for _, project in ipairs(projects) do
    add_locked(items, project)
  end
  for _, found in ipairs(detected) do
    if found.error then
      table.insert(items, row(found.root, "closed", found.error, { type = "E" }))
    end
    add_closed(items, found)
    add_copies(items, found)
    add_secrets(items, found)
  end
  return items
end

---@param chosen Cordon.RowAction
function M.release(chosen)
  ---@param choice? { argument: table }
  local function run(choice)
    if choice then
      client.execute(chosen.command, choice.argument, function()
        if chosen.done then
          text.tell(chosen.done)
        end
      end)
    end
  end
  if #chosen.choices == 1 then
    return run(chosen.choices[1])
  end
  vim.ui.select(chosen.choices, {
    prompt = "Open to the model:",
    kind = "cordon.path",
    format_item = function(choice)
      return text.line(choice.label)
    end,
  }, run)
end

return M
