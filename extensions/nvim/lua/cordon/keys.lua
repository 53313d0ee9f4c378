--- `<Plug>` mappings, the usual keys under a prefix, and keys that are mapped only for a while.
local config = require("cordon.config")

local M = {}

--- Each `:Cordon` command that has a `<Plug>` mapping, with its key under the prefix.
---@type [string, string?][]
local commands = {
  { "lock", "l" },
  { "lock hidden", "h" },
  { "lock interface", "i" },
  { "lock readonly", "o" },
  { "lock confirm", "m" },
  { "lock explain" },
  { "relock" },
  { "unlock", "u" },
  { "restore" },
  { "stand-in" },
  { "docs" },
  { "note", "n" },
  { "private-note", "N" },
  { "lock-path" },
  { "unlock-path" },
  { "hover", "k" },
  { "zones", "z" },
  { "next", "]" },
  { "previous", "[" },
  { "view", "v" },
  { "explain", "x" },
  { "suggestions", "s" },
  { "edit", "e" },
  { "fix", "f" },
  { "accept" },
  { "reject" },
  { "chat", "c" },
  { "new-chat" },
  { "retry" },
  { "model" },
  { "history" },
  { "wrap", "w" },
  { "answer", "a" },
  { "stop", "q" },
  { "review", "r" },
  { "discard" },
  { "test" },
  { "undo", "U" },
  { "runs" },
  { "journal", "j" },
  { "audit" },
  { "status" },
  { "setup" },
  { "doctor" },
}

--- The `<Plug>` mappings of Insert mode, with what each calls in `cordon.suggest`.
local inserting = {
  suggestion = "insert()",
  ["suggestion-word"] = "insert('word')",
  ["suggestion-line"] = "insert('line')",
  suggest = "invoke()",
  dismiss = "dismiss()",
}

local prefixed = {} ---@type string[]

function M.start()
  for _, key in ipairs(prefixed) do
    pcall(vim.keymap.del, { "n", "x" }, key)
  end
  prefixed = {}
  local prefix = config.options.prefix
  for _, command in ipairs(commands) do
    local plug, desc = ("<Plug>(cordon-%s)"):format(command[1]:gsub(" ", "-")), "Cordon " .. command[1]
    vim.keymap.set("n", plug, ("<Cmd>%s<CR>"):format(desc), { desc = desc })
    vim.keymap.set("x", plug, ("<Esc><Cmd>'<,'>%s<CR>"):format(desc), { desc = desc })
    if prefix and command[2] then
      table.insert(prefixed, prefix .. command[2])
      vim.keymap.set({ "n", "x" }, prefix .. command[2], plug, { desc = desc })
    end
  end
  for name, call in pairs(inserting) do
    vim.keymap.set("i", ("<Plug>(cordon-%s)"):format(name), ("<Cmd>lua require('cordon.suggest').%s<CR>"):format(call))
  end
end

--- Maps keys of the option `keys` in a buffer, and returns a function that brings back what they hid.
---@param buf integer
---@param mode string
---@param actions table<string, fun(key: string)> by name in that option
---@return fun()
function M.borrow(buf, mode, actions)
  local hidden = {} ---@type table<string, table>
  vim.api.nvim_buf_call(buf, function()
    for name, act in pairs(actions) do
      local key = config.options.keys[name]
      if key then
        hidden[key] = vim.fn.maparg(key, mode, false, true)
        vim.keymap.set(mode, key, function()
          act(key)
        end, { buffer = buf, nowait = true, desc = "Cordon " .. name })
      end
    end
  end)
  return function()
    vim.api.nvim_buf_call(buf, function()
      for key, mapping in pairs(hidden) do
        pcall(vim.keymap.del, mode, key, { buffer = buf })
        if mapping.buffer == 1 then
          vim.fn.mapset(mapping)
        end
      end
    end)
  end
end

return M
