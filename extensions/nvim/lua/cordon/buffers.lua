--- Gives the server every buffer that is a file.
local M = {}

---@param buf integer
---@return boolean
function M.is_file(buf)
  local name = vim.api.nvim_buf_get_name(buf)
  return vim.bo[buf].buftype == "" and name ~= "" and not name:find("^%a[%w+.-]*://") and vim.fn.isdirectory(name) == 0
end

---@param buf integer
---@return boolean
function M.is_attached(buf)
  local server = require("cordon.client").get()
  return server ~= nil and server.attached_buffers[buf] ~= nil
end

--- Whether the server's answer for `version` is about the text that is in the buffer now.
---@param buf integer
---@param version? integer
---@return boolean
function M.is_current(buf, version)
  return version == nil or version == vim.lsp.util.buf_versions[buf]
end

--- The attached buffer of a file. Unlike `vim.uri_to_bufnr`, it makes none.
---@param uri string
---@return integer?
function M.find(uri)
  local server, name = require("cordon.client").get(), vim.uri_to_fname(uri)
  for buf in pairs(server and server.attached_buffers or {}) do
    if vim.api.nvim_buf_is_loaded(buf) and vim.api.nvim_buf_get_name(buf) == name then
      return buf
    end
  end
end

---@param buf integer
function M.attach(buf)
  if vim.api.nvim_buf_is_loaded(buf) and M.is_file(buf) and require("cordon.config").options.attach(buf) then
    local server = require("cordon.client").start()
    if server and vim.lsp.buf_attach_client(buf, server.id) then
      require("cordon.suggest").watch(buf)
    end
  end
end

local function attach_all()
  for _, buf in ipairs(vim.api.nvim_list_bufs()) do
    M.attach(buf)
  end
end

function M.restart()
  require("cordon.client").reset()
  attach_all()
end

function M.start()
  local group = vim.api.nvim_create_augroup("cordon.buffers", {})
  -- Attaching waits a moment, for `setup()` and for plugins that are about to set 'buftype'.
  vim.api.nvim_create_autocmd({ "BufReadPost", "BufNewFile", "BufWritePost" }, {
    group = group,
    callback = vim.schedule_wrap(function(event)
      M.attach(event.buf)
    end),
  })
  vim.api.nvim_create_autocmd("BufUnload", {
    group = group,
    callback = function(event)
      require("cordon.marks").clear(event.buf)
    end,
  })
  require("cordon.rename").start(group)
  vim.schedule(attach_all)
end

return M
