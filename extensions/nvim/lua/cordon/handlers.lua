--- Routes what the server says to the modules that draw it.
local chat = require("cordon.chat")
local client = require("cordon.client")
local edit = require("cordon.edit")
local inline = require("cordon.review.inline")
local marks = require("cordon.marks")
local question = require("cordon.question")
local review = require("cordon.review")
local status = require("cordon.status")
local target = require("cordon.target")
local text = require("cordon.text")
local view = require("cordon.view")
local zones = require("cordon.zones")

local M = {}

---@param handle fun(params: any): any
---@return lsp.Handler
local function with_params(handle)
  return function(_, params)
    return handle(client.without_nulls(params))
  end
end

---@type table<string, lsp.Handler>
M.messages = {
  ["cordon/zones"] = with_params(function(params)
    marks.update(params)
    view.renew()
    status.expire()
  end),
  ["cordon/status"] = with_params(function(params)
    status.expire()
    if params.pending == 0 then
      inline.check(params.root)
    end
  end),
  ["cordon/changed"] = with_params(function(params)
    review.renew(params.root)
    chat.catch_up(params.root)
    view.renew()
    zones.renew()
    status.expire()
  end),
  ["cordon/event"] = with_params(function(event)
    if event.kind == "user" then
      inline.close(event.root)
    elseif event.kind == "done" or event.kind == "error" then
      question.withdraw(event.root)
    end
    if event.chat then
      chat.on_event(event)
    else
      edit.on_event(event)
    end
  end),
  ["cordon/question"] = with_params(function(params)
    local answer = question.ask(params)
    return answer and { answer = answer } or vim.NIL
  end),
  ["window/showMessage"] = with_params(function(params)
    local level = ({ vim.log.levels.ERROR, vim.log.levels.WARN })[params.type]
    text.tell(params.message:gsub("^Cordon: ", ""), level)
  end),
  ["workspace/applyEdit"] = function(_, params, context)
    params.label = nil -- Neovim would print it
    return require("cordon.rename").unreported(function()
      return vim.lsp.handlers["workspace/applyEdit"](nil, params, context)
    end)
  end,
}

---@param act fun(at: Cordon.Target, argument: table)
---@return fun(command: lsp.Command, context: table)
local function at_argument(act)
  return function(command, context)
    local argument = command.arguments[1] --[[@as table]]
    act(target.of_range(context.bufnr, argument.range), argument)
  end
end

--- The code actions that the plugin draws better than the server can.
M.code_actions = {
  ["cordon.view"] = at_argument(view.open),
  ["cordon.review"] = at_argument(review.open),
  ["cordon.journal"] = at_argument(require("cordon.journal").open),
  ["cordon.explain"] = at_argument(require("cordon.lock").explain),
  ["cordon.setStandIn"] = at_argument(require("cordon.standin").act),
  ["cordon.ask"] = at_argument(function(at, argument)
    edit.run(at, "ask", argument)
  end),
  ["cordon.fix"] = at_argument(function(at, argument)
    edit.run(at, "fix", argument)
  end),
}

--- Takes down all that only a live server can keep true.
function M.server_gone()
  question.withdraw()
  inline.close()
  marks.clear()
  status.expire()
  view.renew()
end

return M
