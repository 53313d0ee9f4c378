--- Cordon's own buffers and windows.
local text = require("cordon.text")

local M = {}

--- Text with its highlight group.
---@alias Cordon.Chunk [string, string?]

---@class Cordon.Key
---@field [1] string the key
---@field [2] string what it does
---@field [3] function
---@field mode? string|string[]

local namespace = vim.api.nvim_create_namespace("cordon.window")

--- Makes a read-only buffer that goes with its last window. As a scratch buffer, it obeys no modeline.
---@param name string
---@param uri string what commands given in it are about
---@return integer
function M.buffer(name, uri)
  local buf = vim.api.nvim_create_buf(false, true)
  local usual = "cordon://" .. name
  vim.api.nvim_buf_set_name(buf, vim.fn.bufexists(usual) == 0 and usual or ("%s (%d)"):format(usual, buf))
  vim.bo[buf].bufhidden = "wipe"
  vim.bo[buf].undolevels = -1
  vim.bo[buf].modifiable = false
  vim.b[buf].cordon_uri = uri
  return buf
end

---@param buf integer
---@param lines string[]
---@param from? integer how many lines to keep
function M.fill(buf, lines, from)
  vim.bo[buf].modifiable = true
  vim.api.nvim_buf_set_lines(buf, from or 0, -1, false, lines)
  vim.bo[buf].modifiable = false
end

--- Fills a buffer with highlighted lines.
---@param buf integer
---@param rows Cordon.Chunk[][]
function M.draw(buf, rows)
  local lines, spans = {}, {}
  for row, chunks in ipairs(rows) do
    local line = ""
    for _, chunk in ipairs(chunks) do
      local start = #line
      line = line .. text.line(chunk[1])
      spans[#spans + 1] = chunk[2] and { row - 1, start, { end_col = #line, hl_group = chunk[2] } }
    end
    lines[row] = line
  end
  vim.api.nvim_buf_clear_namespace(buf, namespace, 0, -1)
  M.fill(buf, lines)
  for _, span in ipairs(spans) do
    vim.api.nvim_buf_set_extmark(buf, namespace, span[1], span[2], span[3])
  end
end

--- Colours code. It sets no 'filetype', which would start the user's linters and servers on a model's text.
---@param buf integer
---@param filetype? string
function M.colour(buf, filetype)
  vim.treesitter.stop(buf)
  local language = filetype and vim.treesitter.language.get_lang(filetype)
  if not (language and pcall(vim.treesitter.start, buf, language)) then
    vim.bo[buf].syntax = filetype or ""
  end
end

--- The options of a window that shows no code.
M.PLAIN = {
  number = false,
  relativenumber = false,
  signcolumn = "no",
  foldcolumn = "0",
  statuscolumn = "",
  colorcolumn = "",
  foldenable = false,
  list = false,
  spell = false,
  diff = false,
  scrollbind = false,
  cursorbind = false,
  cursorline = false,
  wrap = true,
  linebreak = true,
  breakindent = true,
}

--- Sets options for as long as the window shows its present buffer.
---@param win integer
---@param ... table<string, any>
function M.set(win, ...)
  for name, value in pairs(vim.tbl_extend("force", {}, ...)) do
    vim.api.nvim_set_option_value(name, value, { win = win, scope = "local" })
  end
end

--- A 'winbar' with a title on the left and a hint on the right.
---@param title string
---@param hint? string
---@param group? string of the hint
---@return string
function M.bar(title, hint, group)
  return (" %s%%<%%=%%#%s# %s "):format(text.bar(title), group or "CordonMuted", text.bar(hint or ""))
end

--- Maps keys in a buffer, and `g?` to list them.
---@param buf integer
---@param keys Cordon.Key[]
function M.map(buf, keys)
  local help = {}
  for _, key in ipairs(keys) do
    vim.keymap.set(key.mode or "n", key[1], key[3], { buffer = buf, nowait = true, desc = key[2] })
    table.insert(help, (" %-8s %s "):format(key[1], key[2]))
  end
  vim.keymap.set("n", "g?", function()
    vim.lsp.util.open_floating_preview(help, "", { border = "rounded", title = " Keys " })
  end, { buffer = buf, desc = "list these keys" })
end

--- Closes the windows of a buffer. The very last window gets another buffer instead.
---@param buf? integer
function M.close(buf)
  for _, win in ipairs(buf and vim.fn.win_findbuf(buf) or {}) do
    if vim.api.nvim_win_is_valid(win) and not pcall(vim.api.nvim_win_close, win, true) then
      vim.api.nvim_win_call(win, vim.cmd.enew)
    end
  end
end

--- The window that shows a buffer in this tab page.
---@param buf? integer
---@return integer?
function M.of(buf)
  local win = buf and vim.fn.bufwinid(buf) or -1
  return win ~= -1 and win or nil
end

--- Opens a read-only document below, which `q` closes.
---@param name string
---@param uri string
---@param title string
---@param keys? Cordon.Key[]
---@return integer buf, integer win
function M.document(name, uri, title, keys)
  local buf = M.buffer(name, uri)
  local win = vim.api.nvim_open_win(buf, true, { split = "below", win = -1, height = math.floor(vim.o.lines * 0.4) })
  M.set(win, M.PLAIN, { winbar = M.bar(title, keys and "g? keys · q close" or "q close") })
  local function close()
    M.close(buf)
  end
  M.map(buf, vim.list_extend(keys or {}, { { "q", "close", close } }))
  return buf, win
end

--- Returns a function that runs `work` once calls to it have paused.
---@param milliseconds integer
---@param work fun()
---@return fun()
function M.debounced(milliseconds, work)
  local timer = assert(vim.uv.new_timer())
  return function()
    timer:start(milliseconds, 0, vim.schedule_wrap(work))
  end
end

return M
