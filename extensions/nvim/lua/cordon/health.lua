--- `:checkhealth cordon`. It sends nothing to a model.
local client = require("cordon.client")
local config = require("cordon.config")
local text = require("cordon.text")

local M = {}

local PATIENCE = 10000

---@return boolean
local function check_program()
  local program = config.options.cmd[1] or ""
  if vim.fn.executable(program) == 0 then
    vim.health.error(program .. " is not installed", "Run `make install` in Cordon's folder, or set the option `cmd`.")
    return false
  end
  vim.health.ok("program: " .. vim.fn.exepath(program))
  return true
end

---@return Cordon.Status?
local function check_server()
  local status, failure, answered
  client.request("cordon/status", { uri = vim.uri_from_fname(vim.fn.getcwd()) }, function(result, failed)
    status, failure, answered = result, failed, true
  end)
  vim.wait(PATIENCE, function()
    return answered
  end)
  local server = client.get()
  if not (status and server) then
    vim.health.error("the server does not answer: " .. text.line(failure and failure.message or "it timed out"), {
      "Update the program and the plugin together, then run `:Cordon restart`.",
      "Its messages are in " .. vim.lsp.log.get_filename(),
    })
    return nil
  end
  local version = server.server_info and server.server_info.version or "unknown"
  vim.health.ok(
    ("server: version %s, with %s"):format(version, text.plural(vim.tbl_count(server.attached_buffers), "buffer"))
  )
  if #vim.lsp.get_clients({ name = "cordon" }) > 1 then
    vim.health.warn(
      "a second Cordon server is running",
      'Remove `vim.lsp.enable("cordon")`: the plugin starts its own.'
    )
  end
  return status
end

---@param status Cordon.Status
local function check_project(status)
  vim.health.start("Project " .. text.line(vim.uri_to_fname(status.root)))
  if status.modelProblem then
    vim.health.warn(text.line(status.modelProblem), "Run :Cordon setup. Locking works with no model.")
  else
    vim.health.ok("model: " .. text.line(status.model or ""))
  end
  local why = status.suggestions.why or "they are turned off"
  vim.health.info(status.suggestions.on and "suggestions are on" or "no suggestions: " .. text.line(why))
  vim.health.info(":Cordon doctor checks the model's server and the sandbox.")
end

function M.check()
  vim.health.start("Cordon")
  if vim.fn.has("nvim-0.11") == 0 then
    return vim.health.error("Cordon needs Neovim 0.11 or later")
  end
  if not vim.treesitter.language.add("markdown") then
    vim.health.warn("Neovim's Markdown parser is missing, so the chat shows plain text")
  end
  local status = check_program() and check_server()
  if status then
    check_project(status)
  end
end

return M
