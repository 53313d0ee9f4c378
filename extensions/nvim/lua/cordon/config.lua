--- The user's options.
local M = {}

---@class Cordon.Options
---@field cmd? string[] the server
---@field prefix? string|false maps the usual keys under this one
---@field signs? table<Cordon.Level, string>
---@field sign_priority? integer
---@field tint? boolean
---@field labels? boolean
---@field suggestions? boolean how the toggle starts
---@field keys? table<string, string|false> keys that exist only while there is something to accept
---@field chat_width? number columns, or a share of the screen if below 1
---@field attach? fun(buf: integer): boolean

local MAX_BYTES = 4 * 1024 * 1024

--- A server that was built in the plugin's own checkout is sure to match it.
---@return string
local function program()
  local here = debug.getinfo(1, "S").source:sub(2)
  local built = here:gsub("extensions/nvim/lua/cordon/config%.lua$", "bin/cordon")
  return built ~= here and vim.fn.executable(built) == 1 and vim.fs.abspath(built) or "cordon"
end

local defaults = {
  cmd = { program(), "lsp" },
  prefix = false,
  signs = { hidden = "■", interface = "◧", readonly = "≡", confirm = "◇", explain = "?", closed = "×" },
  sign_priority = 8,
  tint = true,
  labels = true,
  suggestions = true,
  keys = {
    suggestion = "<Tab>",
    suggestion_word = "<M-Right>",
    suggestion_line = "<M-Down>",
    dismiss = "<C-]>",
    accept = "ga",
    reject = "gx",
    escape = "<Esc>",
    review = "go",
  },
  chat_width = 0.4,
  ---@param buf integer
  attach = function(buf)
    return vim.api.nvim_buf_get_offset(buf, vim.api.nvim_buf_line_count(buf)) <= MAX_BYTES
  end,
}

M.options = defaults

---@param given table
---@param known table
---@param path string
local function check(given, known, path)
  for name, value in pairs(given) do
    local usual, label = known[name], path .. tostring(name)
    local is_key = label == "prefix" or path == "keys."
    local wanted = is_key and "string" or type(usual)
    if usual == nil then
      error(("Cordon has no option %q; see :help cordon-options"):format(label), 0)
    elseif type(value) ~= wanted and not (is_key and value == false) then
      error(("Cordon's option %q must be a %s, not a %s"):format(label, wanted, type(value)), 0)
    elseif path == "signs." and vim.fn.strdisplaywidth(value) > 2 then
      error(("Cordon's option %q must be at most two cells wide"):format(label), 0)
    elseif wanted == "table" and label ~= "cmd" then
      check(value, usual, label .. ".")
    end
  end
end

---@param options Cordon.Options
function M.set(options)
  check(options, defaults, "")
  M.options = vim.tbl_deep_extend("force", defaults, options)
end

return M
