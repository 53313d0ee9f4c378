--- Reports renames, so that zones follow. Neovim itself reports none.
local M = {}

local reporting = true

--- The names of the buffers that are being renamed.
---@type table<integer, string>
local old_names = {}

---@param from string
---@param to string
local function report(from, to)
  local server = require("cordon.client").get()
  if server and reporting and from ~= to then
    local file = { oldUri = vim.uri_from_fname(from), newUri = vim.uri_from_fname(to) }
    server:notify("workspace/didRenameFiles", { files = { file } })
  end
end

--- Runs an edit of the server's own, whose renames it knows.
---@generic T
---@param edit fun(): T
---@return T
function M.unreported(edit)
  reporting = false
  local ok, result = pcall(edit)
  reporting = true
  return ok and result or error(result, 0)
end

---@param event vim.api.keyset.create_autocmd.callback_args
local function before(event)
  local server = require("cordon.client").get()
  if server and server.attached_buffers[event.buf] then
    old_names[event.buf] = vim.api.nvim_buf_get_name(event.buf)
    vim.lsp.buf_detach_client(event.buf, server.id)
    require("cordon.marks").clear(event.buf)
  end
end

---@param event vim.api.keyset.create_autocmd.callback_args
local function after(event)
  local buffers, from = require("cordon.buffers"), old_names[event.buf]
  old_names[event.buf] = nil
  if from and buffers.is_file(event.buf) then
    report(from, vim.api.nvim_buf_get_name(event.buf))
  end
  buffers.attach(event.buf)
end

---@param group integer
function M.start(group)
  vim.api.nvim_create_autocmd("BufFilePre", { group = group, callback = before })
  vim.api.nvim_create_autocmd("BufFilePost", { group = group, callback = after })
  -- No event tells of a folder, or of a file with no buffer.
  vim.api.nvim_create_autocmd("LspAttach", {
    group = group,
    once = true,
    callback = function()
      local rename = vim.lsp.util.rename
      ---@diagnostic disable-next-line: duplicate-set-field
      vim.lsp.util.rename = function(from, to, ...)
        local existed = vim.uv.fs_lstat(from)
        rename(from, to, ...)
        if existed and not vim.uv.fs_lstat(from) then
          report(vim.fs.abspath(from), vim.fs.abspath(to))
        end
      end
    end,
  })
end

return M
