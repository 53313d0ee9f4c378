--- `:Cordon`.
local levels = require("cordon.levels")
local target = require("cordon.target")
local text = require("cordon.text")

local M = {}

---@class Cordon.Command
---@field [1] string its name
---@field [2] string what it does
---@field [3] fun(at: Cordon.Target, words: string)
---@field file? boolean it needs a file
---@field listed? boolean a row in the list of zones will do in place of the file
---@field words? boolean|string[] it takes words, the first of them from this list
---@field paths? boolean

--- Loads a module only when its command runs.
---@param module string
---@param name string
---@param argument? any in place of the words
---@return fun(at: Cordon.Target, words: string)
local function call(module, name, argument)
  return function(at, words)
    require("cordon." .. module)[name](at, vim.F.if_nil(argument, words))
  end
end

local function hover()
  vim.lsp.buf.hover()
end

---@param at Cordon.Target
---@param word string
local function suggestions(at, word)
  if word == "project" then
    return require("cordon.suggest").ask_about(at.uri)
  end
  require("cordon.suggest").toggle(word)
end

---@type Cordon.Command[]
local commands = {
  { "lock", "lock lines, or change a zone's level", call("lock", "lock"), file = true, words = levels.of_zones },
  { "relock", "lock lines in place of a lost zone", call("lock", "relock"), file = true, words = levels.of_zones },
  { "unlock", "unlock lines, or one zone", call("lock", "unlock"), file = true, listed = true },
  { "restore", "take back a release", call("lock", "restore") },
  { "note", "set the zone's note for the model", call("lock", "note"), file = true, words = true },
  { "private-note", "set the zone's private note", call("lock", "private_note"), file = true, words = true },
  { "stand-in", "set the function's public body", call("standin", "edit"), file = true, words = true },
  { "docs", "show or conceal an interface's documentation", call("lock", "docs"), file = true },
  { "lock-path", "close or lock a file or folder", call("lock", "lock_path"), words = levels.of_paths, paths = true },
  { "unlock-path", "open or unlock a file or folder", call("lock", "unlock_path"), words = true, paths = true },
  { "hover", "show the zone's level and notes", hover, file = true },
  { "zones", "list all zones", call("zones", "list") },
  { "next", "go to the next zone", call("zones", "jump", true), file = true },
  { "previous", "go to the previous zone", call("zones", "jump", false), file = true },
  { "view", "show or hide what the model sees", call("view", "toggle") },
  { "explain", "have the model explain lines", call("lock", "explain"), file = true },
  { "suggestions", "turn ghost text on or off", suggestions, words = { "on", "off", "project" } },
  { "edit", "say what to change here", call("edit", "edit"), file = true, words = true },
  { "fix", "hand a diagnostic to the agent", call("edit", "fix"), file = true },
  { "accept", "apply the inline edit", call("review.inline", "settle", "accept"), file = true },
  { "reject", "decline the inline edit", call("review.inline", "settle", "decline"), file = true },
  { "chat", "talk to the agent", call("chat", "open"), words = true },
  { "new-chat", "start a new chat", call("chat", "new"), words = true },
  { "retry", "take back the chat's last turn, and send it again", call("chat", "retry") },
  { "model", "switch the chat's model", call("chat", "model"), words = true },
  { "history", "go on with an earlier chat", call("chat", "history") },
  { "wrap", "open another agent in a terminal", call("wrap", "open"), words = require("cordon.wrap").agents },
  { "answer", "go to the open question", call("question", "focus") },
  { "stop", "stop the agent", call("proposal", "stop") },
  { "review", "review the proposal", call("review", "open") },
  { "discard", "drop the proposal", call("proposal", "discard") },
  { "test", "run the tests on the real code", call("proposal", "test") },
  { "undo", "take back the last applied run", call("proposal", "undo"), words = true },
  { "runs", "pick an applied run to take back", call("proposal", "runs") },
  { "journal", "show what was sent", call("journal", "open") },
  { "audit", "open the audit in a browser", call("journal", "audit") },
  { "status", "show the model, and why suggestions are off", call("status", "show") },
  { "setup", "choose a model, and try it", call("terminal", "set_up") },
  { "doctor", "check the model, the sandbox and the tests", call("terminal", "doctor") },
  { "restart", "start the server again", call("buffers", "restart") },
}

---@param name string
---@return Cordon.Command?
local function find(name)
  return vim.iter(commands):find(function(command)
    return command[1] == name
  end)
end

---@param command Cordon.Command
---@param at Cordon.Target
---@param words string
local function run(command, at, words)
  if command.file and not at.file and not command.listed then
    text.warn(command[1] .. " needs a buffer that is a file")
  elseif words ~= "" and not command.words then
    text.warn(command[1] .. " takes no argument")
  else
    local buffers = require("cordon.buffers")
    buffers.attach(at.buf)
    -- For such a buffer the server would take the range to be in the saved text.
    if at.file and vim.bo[at.buf].modified and not buffers.is_attached(at.buf) and (command.file or at.ranged) then
      return text.warn(require("cordon.client").problem or "this buffer is not attached; save it first")
    end
    command[3](at, words)
  end
end

---@param use vim.api.keyset.create_user_command.command_args
function M.run(use)
  local buf, name, words = vim.api.nvim_get_current_buf(), use.args:match("^%s*(%S*)%s*(.-)%s*$")
  local at, command = use.range > 0 and target.of(buf, use.line1, use.line2) or target.of(buf), find(name)
  if command then
    run(command, at, words)
  elseif name ~= "" then
    text.warn(("there is no command %q; see :help :Cordon"):format(name))
  else
    vim.ui.select(commands, {
      prompt = "Cordon:",
      format_item = function(each)
        return ("%-13s %s"):format(each[1], each[2])
      end,
    }, function(picked)
      if picked then
        run(picked, at, "")
      end
    end)
  end
end

---@param lead string the word so far
---@param line string the command line up to the cursor
---@return string[]
function M.complete(lead, line)
  local before = vim.split(line:sub(1, #line - #lead):match("Cor%a*%s+(.*)$") or "", "%s+", { trimempty = true })
  local command, words = find(before[1] or ""), {}
  if #before == 0 then
    words = vim.tbl_map(function(each)
      return each[1]
    end, commands)
  elseif command and #before == 1 and type(command.words) == "table" then
    words = command.words --[[@as string[] ]]
  end
  words = vim.tbl_filter(function(word)
    return vim.startswith(word, lead)
  end, words)
  if command and command.paths then
    vim.list_extend(words, vim.tbl_map(vim.fn.fnameescape, vim.fn.getcompletion(lead, "file")))
  end
  return words
end

return M
