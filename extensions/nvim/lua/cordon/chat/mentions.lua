--- Completes @ mentions in the prompt.
local client = require("cordon.client")
local window = require("cordon.window")

local M = {}

--- Returns what stands between an @ and the cursor, and the column of that @.
---@return string?, integer
local function typed()
  local before = " " .. vim.api.nvim_get_current_line():sub(1, vim.fn.col(".") - 1)
  local word = before:match('[%s(]@("[^"]*)$') or before:match("[%s(]@(%S*)$")
  return word, #before - #(word or "") - 1
end

---@param buf integer
---@param word string
---@param mentions string[]
local function offer(buf, word, mentions)
  if vim.api.nvim_get_current_buf() ~= buf or vim.fn.mode() ~= "i" or typed() ~= word then
    return
  end
  -- A mention that is typed out needs no list, and Enter must send it.
  local whole = vim.list_contains(mentions, "@" .. word) and not vim.endswith(word, "/")
  local items = vim.tbl_map(function(mention)
    -- The name comes first, since the list is cut at the edge of the screen.
    local bare = mention:sub(2):gsub('"', "")
    local place, name = bare:match("^(.*)[/#](.+)$")
    return { word = mention, abbr = name or bare, menu = place, equal = 1 }
  end, whole and {} or mentions)
  vim.fn.complete(select(2, typed()), items)
end

---@param buf integer
---@param root string
function M.attach(buf, root)
  vim.bo[buf].completeopt = "menuone,noinsert"
  local last ---@type string?
  local selected = 0
  local ask = window.debounced(80, function()
    local word = last
    if word then
      client.request("cordon/mentions", { uri = root, typed = word }, function(mentions)
        offer(buf, word, mentions or {})
      end)
    end
  end)
  vim.api.nvim_create_autocmd({ "TextChangedI", "TextChangedP" }, {
    buffer = buf,
    callback = function()
      local word, menu = typed(), vim.fn.complete_info({ "items", "selected" })
      local picked = menu.items[menu.selected + 1]
      -- Moving through the list changes the text too, and must not renew the list.
      local moved = picked and picked.word == "@" .. (word or "") and menu.selected ~= selected
      selected = math.max(menu.selected, 0)
      if word ~= last and not moved then
        last = word
        ask()
      end
    end,
  })
end

--- Takes the list's choice, and reports whether the list was open.
---@return boolean
function M.accept()
  local open = vim.fn.pumvisible() == 1
  if open then
    vim.api.nvim_feedkeys(vim.keycode("<C-y> "), "in", false)
  end
  return open
end

return M
