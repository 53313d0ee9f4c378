--- Cordon for Neovim draws and asks; every verdict is the server's. See `:help cordon`.
--- This module is the whole public interface.
local M = {}

local function start()
  vim.api.nvim_create_user_command("Cordon", function(call)
    require("cordon.commands").run(call)
  end, {
    nargs = "*",
    range = true,
    desc = "Lock lines from the AI agent, and work with it",
    complete = function(lead, line, column)
      return require("cordon.commands").complete(lead, line:sub(1, column))
    end,
  })
  require("cordon.highlights").start()
  require("cordon.buffers").start()
end

--- Optional: the plugin starts by itself. Each call replaces the options of the last.
---@param options? Cordon.Options
function M.setup(options)
  vim.g.loaded_cordon = true
  if vim.fn.has("nvim-0.11") == 0 then
    vim.notify_once("Cordon needs Neovim 0.11 or later", vim.log.levels.ERROR)
    return
  end
  require("cordon.config").set(options or {})
  require("cordon.keys").start()
  if vim.fn.exists(":Cordon") ~= 2 then
    start()
  end
end

--- What Cordon is doing, and why suggestions are off. The text holds no statusline item.
---@param buf? integer by default the current buffer
---@return string
function M.statusline(buf)
  return require("cordon.status").line((buf or 0) ~= 0 and buf or vim.api.nvim_get_current_buf())
end

--- Inserts the ghost text. It may be called from an `<expr>` mapping.
---@param part? "word"|"line" by default all of it
---@return boolean accepted false if none is shown
function M.accept_suggestion(part)
  return require("cordon.suggest").accept(part)
end

return M
