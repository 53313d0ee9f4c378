--- Commands of the program that talk to the user in a terminal.
local config = require("cordon.config")
local text = require("cordon.text")

local M = {}

--- The server's command, with these words in place of `lsp`.
---@param words string[]
---@return string[]?
local function command_for(words)
  local command = {}
  for _, part in ipairs(config.options.cmd) do
    if part == "lsp" then
      -- From the project's folder, a relative path could name a program that came with the project.
      command[1] = vim.fs.abspath(vim.fn.exepath(command[1]))
      return vim.list_extend(command, words)
    end
    table.insert(command, part)
  end
end

---@param words string[]
---@param folder string
function M.run(words, folder)
  local command = command_for(words)
  if not command then
    return text.warn(('the option cmd has no word "lsp" to replace; run `cordon %s` in a :terminal'):format(words[1]))
  end
  vim.cmd("botright vnew")
  vim.fn.jobstart(command, {
    term = true,
    cwd = folder,
    on_exit = function()
      vim.cmd("silent! checktime") -- The user may have applied the proposal in the terminal.
    end,
  })
  vim.cmd.startinsert()
end

--- Chooses a model, and tries it.
function M.set_up()
  M.run({ "init" }, vim.fn.getcwd())
end

function M.doctor()
  M.run({ "doctor" }, vim.fn.getcwd())
end

return M
