-- Runs each test of test/*_test.lua in a Neovim of its own: nvim --clean -l test/run.lua [WORD]
local here = vim.fs.dirname(vim.fs.abspath(arg[0]))
package.path = here .. "/?.lua;" .. package.path
local Editor = require("editor")

if vim.fn.executable(Editor.program) == 0 then
  error(Editor.program .. " is missing; run `make build` at the root of the repository", 0)
end

local passed, failed = 0, 0
for file in vim.fs.dir(here) do
  local topic = file:match("^(.*)_test%.lua$")
  for name, test in vim.spairs(topic and dofile(here .. "/" .. file) or {}) do
    local title = topic .. ": " .. name
    if title:find(arg[1] or "", 1, true) then
      local editor = Editor.new()
      local ok, problem = xpcall(function()
        test(editor)
        editor:had_no_errors()
      end, debug.traceback)
      io.write(ok and "ok    " or "FAIL  ", title, "\n", ok and "" or problem .. "\n" .. editor:dump() .. "\n")
      io.flush()
      editor:close()
      passed, failed = passed + (ok and 1 or 0), failed + (ok and 0 or 1)
    end
  end
end
io.write(("%d passed, %d failed, with Neovim %s\n"):format(passed, failed, tostring(vim.version())))
os.exit(failed == 0 and passed > 0 and 0 or 1)
