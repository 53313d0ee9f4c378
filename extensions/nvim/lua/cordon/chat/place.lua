--- Where the user is when they write: the lines that they chose, or else the file that they came from.
local marks = require("cordon.marks")
local target = require("cordon.target")
local text = require("cordon.text")

local M = {}

local namespace = vim.api.nvim_create_namespace("cordon.chat.about")

--- The lines that the next message is about. A mark keeps up with typing.
---@alias Cordon.About { buf: integer, mark: integer, label: string }

--- What is known of a buffer's file. Its zones can be slow to come, so a chat notes the project in which it is opened.
---@param buf integer
---@return { root?: string, level?: string }
local function file_of(buf)
  return marks.file(buf) or { root = vim.b[buf].cordon_root }
end

local last_file_window = -1
vim.api.nvim_create_autocmd("WinLeave", {
  group = vim.api.nvim_create_augroup("cordon.chat.place", {}),
  callback = function(event)
    last_file_window = file_of(event.buf).root and vim.api.nvim_get_current_win() or last_file_window
  end,
})

--- The window of this tab page in which the user last was in a file of the project.
---@param root string
---@return integer?
function M.window(root)
  local here = vim.api.nvim_tabpage_list_wins(0)
  return vim.iter(vim.list_extend({ vim.api.nvim_get_current_win(), last_file_window }, here)):find(function(win)
    return vim.list_contains(here, win) and file_of(vim.api.nvim_win_get_buf(win)).root == root
  end)
end

---@param at Cordon.Target
---@return Cordon.About
function M.mark(at)
  local name = vim.fs.basename(vim.api.nvim_buf_get_name(at.buf))
  local mark =
    vim.api.nvim_buf_set_extmark(at.buf, namespace, at.first - 1, 0, { end_row = at.last - 1, strict = false })
  return { buf = at.buf, mark = mark, label = name .. ", " .. text.span(at.first, at.last) }
end

---@param about? Cordon.About
---@return Cordon.Target?
local function lines_of(about)
  if about and vim.api.nvim_buf_is_loaded(about.buf) then
    local place = vim.api.nvim_buf_get_extmark_by_id(about.buf, namespace, about.mark, { details = true })
    return place[3] and target.of(about.buf, place[1] + 1, math.max(place[1], place[3].end_row or 0) + 1)
  end
end

--- Returns the arguments that tell the server of the user's place, and a label for it.
---@param chat Cordon.Chat
---@return table arguments, string? label
function M.of(chat)
  local chosen, win = lines_of(chat.about), M.window(chat.root)
  if chat.placeless then
    return {}
  elseif chosen then
    return { uri = chosen.uri, range = target.range(chosen) }, chat.about.label
  end
  local buf = win and vim.api.nvim_win_get_buf(win)
  if not (win and buf) or file_of(buf).level == "closed" then
    return {}
  end
  local position = { line = vim.api.nvim_win_get_cursor(win)[1] - 1, character = 0 }
  return { uri = vim.uri_from_bufnr(buf), position = position }, vim.fs.basename(vim.api.nvim_buf_get_name(buf))
end

--- Opens a file of the project beside the chat.
---@param root string
---@param path string
---@param line? integer
function M.open(root, path, line)
  local name = vim.fs.joinpath(vim.uri_to_fname(root), path)
  if not vim.uv.fs_stat(name) then
    return text.tell(("there is no file %s yet; :Cordon review shows the proposal"):format(path))
  end
  local buf, win = vim.fn.bufadd(name), M.window(root)
  vim.bo[buf].buflisted = true
  if win then
    vim.api.nvim_set_current_win(win)
    vim.cmd.buffer({ args = { tostring(buf) }, mods = { hide = true } })
  else
    vim.api.nvim_open_win(buf, true, { split = "left", win = -1 })
  end
  if line then
    vim.cmd.normal({ line .. "G^zv", bang = true })
  end
end

--- Proposes code below the cursor of the user's file, or in place of the lines that the user has asked about.
---@param chat Cordon.Chat
---@param code string
function M.insert(chat, code)
  local win = M.window(chat.root)
  if not win then
    return text.warn("open the file that is to get the code first")
  end
  local chosen = lines_of(chat.about or chat.asked)
  vim.api.nvim_set_current_win(win)
  local at = target.of(vim.api.nvim_win_get_buf(win))
  local cursor = { line = at.first - 1, character = 0 }
  local range = chosen and chosen.buf == at.buf and target.range(chosen) or { start = cursor, ["end"] = cursor }
  require("cordon.edit").run(at, "insert", { uri = at.uri, range = range, text = code })
end

return M
