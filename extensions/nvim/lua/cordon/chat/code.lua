--- The fenced code in a reply.
local M = {}

--- Longer code stays plain, since each of its bytes is looked up.
local MAX_BYTES = 20000

---@class Cordon.Fence
---@field first integer the line of the opening fence, from 1
---@field language string
---@field lines string[]

--- Returns the fences that are closed.
---@param lines string[]
---@return Cordon.Fence[]
function M.fences(lines)
  local fences, open, mark = {}, nil, ""
  for number, line in ipairs(lines) do
    local run, rest = line:match("^%s*(```+)(.*)$")
    if not run then
      run, rest = line:match("^%s*(~~~+)(.*)$")
    end
    if open and run and vim.startswith(run, mark) and vim.trim(rest) == "" then
      table.insert(fences, open)
      open = nil
    elseif open then
      table.insert(open.lines, line)
    elseif run then
      open, mark = { first = number, language = rest:match("[%w_]+") or "", lines = {} }, run
    end
  end
  return fences
end

--- Returns the code of the fence at a line, without the indentation of the fence itself.
---@param lines string[]
---@param line integer
---@return string?
function M.at(lines, line)
  for _, fence in ipairs(M.fences(lines)) do
    if fence.first <= line and line <= fence.first + #fence.lines + 1 then
      local indent = "^" .. lines[fence.first]:match("^%s*")
      return table.concat(
        vim.tbl_map(function(each)
          return (each:gsub(indent, ""))
        end, fence.lines),
        "\n"
      )
    end
  end
end

--- Returns the colours that Vim's own syntax files give a fence, as its line, two columns and a group for each run.
--- There are none if Neovim has a parser for the language, since that colours the fence by itself.
---@param fence Cordon.Fence
---@return [integer, integer, integer, string][]
function M.colours(fence)
  -- A syntax file is a script, and some are no language. So a model can name only one that has a filetype plugin.
  local name = fence.language:lower()
  local known = #vim.api.nvim_get_runtime_file("ftplugin/" .. name .. ".{vim,lua}", false) > 0
  local syntax = vim.filetype.match({ filename = "code." .. name }) or known and name or ""
  local parsed = vim.treesitter.language.add(vim.treesitter.language.get_lang(syntax) or "none")
  local spans = {}
  if syntax == "" or parsed or #table.concat(fence.lines) > MAX_BYTES then
    return spans
  end
  local buf = vim.api.nvim_create_buf(false, true)
  vim.api.nvim_buf_set_lines(buf, 0, -1, false, fence.lines)
  vim.api.nvim_buf_call(buf, function()
    vim.bo[buf].syntax = syntax
    for row, line in ipairs(fence.lines) do
      for column = 1, #line do
        local id, last = vim.fn.synIDtrans(vim.fn.synID(row, column, 1)), spans[#spans]
        local group = id > 0 and vim.fn.synIDattr(id, "name") or "CordonCode"
        if last and last[1] == row and last[4] == group then
          last[3] = column
        else
          table.insert(spans, { row, column - 1, column, group })
        end
      end
    end
  end)
  vim.api.nvim_buf_delete(buf, { force = true })
  return spans
end

return M
