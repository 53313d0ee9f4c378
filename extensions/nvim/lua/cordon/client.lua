--- The one server, which takes every file and project of this Neovim.
local config = require("cordon.config")
local text = require("cordon.text")

local M = {}

---@alias Cordon.Failure { message: string, cancelled?: boolean }
---@alias Cordon.Callback fun(result: any, failure?: Cordon.Failure)

--- What the server's messages are to say in place of each command of the program.
local ACTIONS = {
  init = ":Cordon setup",
  doctor = ":Cordon doctor",
  zones = ":Cordon zones",
  unlock = ":Cordon unlock-path",
  ["lock --replace"] = ":Cordon relock",
  restore = ":Cordon restore",
  releases = ":Cordon restore",
  ["undo --list"] = ":Cordon runs",
  log = ":Cordon journal",
  suggestions = ":Cordon suggestions project",
}

local id ---@type integer?
--- Requests that wait for the server to start, and those that wait for its answer.
local queued = {} ---@type function[]
local unanswered = {} ---@type table<integer, Cordon.Callback>

--- Why there is no server. It is not started again unasked.
---@type string?
M.problem = nil

---@return vim.lsp.Client?
function M.get()
  local client = id and vim.lsp.get_client_by_id(id)
  return client and not client:is_stopped() and client or nil
end

--- JSON's null is true in Lua.
---@param value any
---@return any
function M.without_nulls(value)
  if type(value) == "table" then
    for key, item in pairs(value) do
      value[key] = M.without_nulls(item)
    end
  end
  if value == vim.NIL then
    return nil
  end
  return value
end

local function release_queue()
  local waiting = queued
  queued = {}
  for _, send in ipairs(waiting) do
    send()
  end
end

--- Neovim calls no handler for a request that the server cancelled, but does report it complete.
---@param event vim.api.keyset.create_autocmd.callback_args
local function notice_cancelled(event)
  local data = event.data
  if data.client_id == id and data.request.type == "complete" and unanswered[data.request_id] then
    vim.schedule(function()
      local finish = unanswered[data.request_id]
      if finish then
        finish(nil, { message = "cancelled", cancelled = true })
      end
    end)
  end
end

---@param why string
local function stopped(why)
  id, M.problem = nil, why
  for _, finish in pairs(unanswered) do
    finish(nil, { message = why })
  end
  release_queue()
  require("cordon.handlers").server_gone()
end

---@return vim.lsp.Client?
function M.start()
  if id or M.problem then
    return M.get()
  end
  local cmd = config.options.cmd
  if vim.fn.executable(cmd[1] or "") == 0 then
    M.problem = ("%s is not installed; see :checkhealth cordon"):format(cmd[1])
    text.warn(M.problem)
    require("cordon.status").expire()
    return nil
  end
  local handlers = require("cordon.handlers")
  local group = vim.api.nvim_create_augroup("cordon.client", {})
  vim.api.nvim_create_autocmd("LspRequest", { group = group, callback = notice_cancelled })
  id = vim.lsp.start({
    name = "cordon",
    cmd = cmd,
    root_dir = vim.fn.getcwd(),
    init_options = {
      extension = true,
      inlayHint = false,
      codeLens = false,
      diagnostic = false,
      actions = ACTIONS,
      suggestions = require("cordon.suggest").enabled(),
    },
    -- Neovim can rename and delete open files, but does not say all that this takes.
    capabilities = { workspace = { workspaceEdit = { documentChanges = true } } },
    handlers = handlers.messages,
    commands = handlers.code_actions,
    -- Open buffers are sent to the server after this callback, and must come before any request.
    on_init = vim.schedule_wrap(release_queue),
    on_exit = vim.schedule_wrap(function(status, _, gone)
      if gone == id and vim.v.exiting == vim.NIL then
        stopped("the server has stopped; run :Cordon restart")
        if status ~= 0 then
          text.warn(M.problem)
        end
      end
    end),
  }, {
    attach = false,
    reuse_client = function()
      return false
    end,
  })
  M.problem = not id and "the server did not start; see :checkhealth cordon" or nil
  return M.get()
end

--- Stops the server, and lets the next use start another.
function M.reset()
  local client = M.get()
  stopped("the server was restarted")
  M.problem = nil
  if client then
    for buf in pairs(client.attached_buffers) do
      vim.lsp.buf_detach_client(buf, client.id)
    end
    client:stop()
  end
end

--- Runs `callback` once the server has started, or has failed to.
---@param callback function
---@return vim.lsp.Client?
function M.when_started(callback)
  local client = M.start()
  if client and not client.initialized then
    table.insert(queued, callback)
  else
    callback()
  end
  return client
end

--- Sends a request. `callback` runs exactly once.
---@param method string
---@param params table
---@param callback Cordon.Callback
---@return fun() cancel
function M.request(method, params, callback)
  local request ---@type integer?
  ---@type Cordon.Callback
  local function finish(result, failure)
    if unanswered[request] == finish then
      unanswered[request or 0] = nil
      callback(result, failure)
    end
  end
  local function send()
    local client = M.get()
    if client then
      -- With no buffer named, Neovim first sends the pending changes of all.
      ---@diagnostic disable-next-line: param-type-mismatch
      request = select(
        2,
        client:request(method, params, function(err, result)
          finish(M.without_nulls(result), err and { message = err.message })
        end)
      )
    end
    if request then
      unanswered[request] = finish
    else
      callback(nil, { message = M.problem or "the server is not running" })
    end
  end
  local client = M.when_started(send)
  return function()
    if client and request and unanswered[request] == finish then
      client:cancel_request(request)
    end
  end
end

--- Tells the user of a failure that they did not bring about.
---@param failure Cordon.Failure
function M.report(failure)
  if not failure.cancelled then
    text.warn(failure.message)
  end
end

--- Like `request`, for what the user asked for: a failure is reported, and `on_result` does not run.
---@param method string
---@param params table
---@param on_result? fun(result: any)
function M.fetch(method, params, on_result)
  M.request(method, params, function(result, failure)
    if failure then
      M.report(failure)
    elseif on_result then
      on_result(result)
    end
  end)
end

--- The parameters of a command. The plugin does all the showing.
---@param name string without "cordon."
---@param arguments table
---@return string method, table params
function M.command(name, arguments)
  local argument = vim.tbl_extend("force", arguments, { show = false })
  return "workspace/executeCommand", { command = "cordon." .. name, arguments = { argument } }
end

--- Runs a command as `fetch` does a request.
---@param name string without "cordon."
---@param arguments table
---@param on_result? fun(result: any)
function M.execute(name, arguments, on_result)
  local method, params = M.command(name, arguments)
  M.fetch(method, params, on_result)
end

--- Finds the project that `uri` is in.
---@param uri string
---@param callback fun(root: string, status: Cordon.Status)
function M.project(uri, callback)
  M.fetch("cordon/status", { uri = uri }, function(status)
    callback(status.root, status)
  end)
end

return M
