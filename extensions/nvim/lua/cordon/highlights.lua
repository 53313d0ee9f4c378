--- Highlight groups. Tints are mixed from the colour scheme's own background, so they stay quiet in any.
local levels = require("cordon.levels")

local M = {}

--- For each level: the colour on dark and on light, then the same from the 256 of a terminal.
local accents = {
  hidden = { 0xf07c82, 0xb3262f, 210, 124 },
  interface = { 0xc39af5, 0x7638bd, 183, 91 },
  readonly = { 0x74b2f5, 0x1a5cad, 111, 25 },
  confirm = { 0xe5b454, 0x8a5a00, 179, 94 },
  explain = { 0x6cc79a, 0x17703f, 115, 28 },
  closed = { 0x9aa0aa, 0x5c626c, 247, 241 },
}

local links = {
  CordonTitle = "Title",
  CordonMuted = "Comment",
  CordonKey = "Special",
  CordonUser = "Identifier",
  CordonGood = "DiagnosticOk",
  CordonWarning = "DiagnosticWarn",
  CordonError = "DiagnosticError",
  CordonSuggestion = "Comment",
  CordonCurrent = "Visual",
}

--- What this module last set, to tell its own definitions from the user's.
---@type table<string, table>
local own = {}

---@param name string
---@param definition vim.api.keyset.highlight
local function define(name, definition)
  local now = vim.api.nvim_get_hl(0, { name = name })
  if vim.tbl_isempty(now) or vim.deep_equal(now, own[name]) then
    vim.api.nvim_set_hl(0, name, definition)
    own[name] = vim.api.nvim_get_hl(0, { name = name })
  end
end

---@param colour integer
---@param ground integer
---@param share number
---@return integer
local function mix(colour, ground, share)
  local mixed = 0
  for _, unit in ipairs({ 0x10000, 0x100, 1 }) do
    local over, under = math.floor(colour / unit) % 256, math.floor(ground / unit) % 256
    mixed = mixed + unit * math.floor(under + (over - under) * share + 0.5)
  end
  return mixed
end

local function paint()
  local dark = vim.o.background == "dark"
  local side = dark and 1 or 2
  local ground = vim.api.nvim_get_hl(0, { name = "Normal", link = false }).bg or (dark and 0x14161b or 0xffffff)
  for level, accent in pairs(accents) do
    local colour, cterm = accent[side], accent[side + 2]
    define(levels.group(level), { fg = colour, ctermfg = cterm })
    define(levels.group(level, "Line"), { bg = mix(colour, ground, 0.09), ctermbg = dark and 235 or 255 })
    define(levels.group(level, "Label"), { fg = mix(colour, ground, 0.85), ctermfg = cterm, italic = true })
  end
  define("CordonAdded", { bg = mix(accents.explain[side], ground, 0.22), ctermbg = dark and 22 or 194 })
  define("CordonRemoved", { bg = mix(accents.hidden[side], ground, 0.22), ctermbg = dark and 52 or 224 })
  define("CordonAddedText", { bg = mix(accents.explain[side], ground, 0.42), ctermbg = dark and 28 or 157 })
  define("CordonRemovedText", { bg = mix(accents.hidden[side], ground, 0.42), ctermbg = dark and 88 or 217 })
  define("CordonCode", { fg = vim.api.nvim_get_hl(0, { name = "Normal", link = false }).fg, nocombine = true })
  for name, link in pairs(links) do
    define(name, { link = link })
  end
end

function M.start()
  local group = vim.api.nvim_create_augroup("cordon.highlights", {})
  vim.api.nvim_create_autocmd({ "ColorScheme", "VimEnter" }, { group = group, callback = paint })
  vim.api.nvim_create_autocmd("OptionSet", { group = group, pattern = "background", callback = paint })
  paint()
end

return M
