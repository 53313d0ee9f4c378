--- Text from a model or a project may hold any character. These keep it text.
local M = {}

--- One line, with each control character spelt out.
---@param text string
---@return string
function M.line(text)
  return vim.fn.strtrans((text:gsub("%z", "^@"):gsub("[\r\n\t]+", " ")))
end

--- One line of at most `width` cells.
---@param text string
---@param width integer
---@return string
function M.brief(text, width)
  local line = M.line(text)
  if vim.fn.strdisplaywidth(line) <= width then
    return line
  end
  return vim.fn.matchstr(line, ("^.*\\%%<%dv"):format(math.max(width, 1) + 1)) .. "…"
end

--- Lines for a buffer, which spells out control characters by itself. A final line end adds none.
---@param text string
---@return string[]
function M.lines(text)
  return vim.split(text:gsub("\n$", ""), "\n", { plain = true })
end

--- One line for 'winbar' or 'statusline'. Doubling `%` would be wrong inside `%{}`; a look-alike is inert anywhere.
---@param text string
---@return string
function M.bar(text)
  return (M.line(text):gsub("%%", "％"))
end

--- Cuts a line into rows of at most `width` cells, since virtual lines do not wrap.
---@param line string
---@param width integer
---@param tabstop integer
---@return string[]
function M.rows(line, width, tabstop)
  local rows, column, used = { "" }, 0, 0
  for _, char in ipairs(vim.fn.split((line:gsub("%z", "^@")), "\\zs")) do
    local shown = char == "\t" and (" "):rep(tabstop - column % tabstop) or vim.fn.strtrans(char)
    local cells = vim.fn.strdisplaywidth(shown)
    if used + cells > width then
      rows[#rows + 1], used = "", 0
    end
    rows[#rows], column, used = rows[#rows] .. shown, column + cells, used + cells
  end
  return rows
end

---@param count integer
---@param noun string
---@return string
function M.plural(count, noun)
  return ("%d %s%s"):format(count, noun, count == 1 and "" or "s")
end

---@param first integer
---@param last integer
---@return string
function M.span(first, last)
  return last <= first and ("line %d"):format(first) or ("lines %d-%d"):format(first, last)
end

--- Local time, from RFC 3339.
---@param stamp string
---@return string
function M.time(stamp)
  local seconds = vim.fn.strptime("%Y-%m-%dT%H:%M:%S%z", (stamp:gsub("%.%d+", "")))
  return seconds > 0 and vim.fn.strftime("%Y-%m-%d %H:%M:%S", seconds) or M.line(stamp)
end

---@param message string
---@param level? integer of `vim.log.levels`
function M.tell(message, level)
  vim.notify("Cordon: " .. M.line(message), level or vim.log.levels.INFO)
end

---@param message string
function M.warn(message)
  M.tell(message, vim.log.levels.WARN)
end

return M
