local check = require("check")

local T = {}

-- The Lua block of docs/neovim.md that has this text.
local function documented(ed, text)
  local page = table.concat(vim.fn.readfile(ed.plugin .. "/../../docs/neovim.md"), "\n")
  for block in page:gmatch("```lua\n(.-)```") do
    if block:find(text, 1, true) then
      return block
    end
  end
  error("docs/neovim.md has no block with " .. text)
end

-- Puts a repository with the plugin where the manual expects it, and the program on PATH.
local function unpack_in_home(ed)
  local folder = ed.env.HOME .. "/cordon"
  vim.fn.mkdir(folder .. "/extensions", "p")
  ed:run("cp", "-R", ed.plugin, folder .. "/extensions/nvim")
  ed:run("git", "-C", folder, "init", "-q")
  ed:run("git", "-C", folder, "add", ".")
  ed:run("git", "-C", folder, "-c", "user.name=test", "-c", "user.email=test@example.invalid", "commit", "-qm", "test")
  ed.env.PATH = vim.fs.dirname(ed.program) .. ":" .. ed.env.PATH
  return folder
end

local function works(ed)
  ed:sees("suggestions on")
  ed:type(":4,6Cordon lock hidden<CR>")
  ed:sees("■ def discount")
  ed:type(":help :Cordon-lock<CR>")
  ed:sees("Lock lines, or change a zone's level")
end

T["the manual's lines for a folder work"] = function(ed)
  unpack_in_home(ed)
  ed:launch(documented(ed, "~/cordon/extensions/nvim"), "shop.py")
  works(ed)
end

if vim.fn.has("nvim-0.12") == 1 then
  T["the manual's lines for vim.pack work"] = function(ed)
    local lines = documented(ed, "vim.pack.add"):gsub("REPOSITORY", vim.uri_from_fname(unpack_in_home(ed)))
    ed:launch("vim.fn.confirm = function() return 1 end\n" .. lines, "shop.py")
    works(ed)
  end
end

T["it starts with no setup(), and is healthy"] = function(ed)
  ed:launch(("vim.opt.runtimepath:append(%q)"):format(ed.plugin), "shop.py")
  works(ed)
  ed:type(":checkhealth cordon<CR>")
  ed:sees("OK server: version", "OK model: replay")
  check.equal(ed.model.requests, {})
end

T["a missing program is named"] = function(ed)
  local init = "vim.opt.runtimepath:append(%q) require('cordon').setup({ cmd = { 'no-such-cordon' } })"
  ed:launch(init:format(ed.plugin), "shop.py")
  ed:sees("shop.py Cordon: no-such-cordon is not installed")
  ed:type(":checkhealth cordon<CR>")
  ed:sees("ERROR no-such-cordon is not installed", "make install")
end

T["when the server stops its marks go, and a restart brings them back"] = function(ed)
  ed:cordon("lock", "shop.py:4-6")
  ed:start()
  ed:sees("■")
  ed:lua("vim.lsp.get_clients()[1]:stop(true)")
  ed:sees("the server has stopped")
  ed:sees_no("■")
  ed:type("ggOimport os<Esc>:Cordon restart<CR>")
  ed:sees("■ def discount", "  import os")
end

T["wrong options and commands are named"] = function(ed)
  ed:start()
  local function problem(options)
    return ed:lua("return select(2, pcall(require('cordon').setup, ...))", options)
  end
  check.contains(problem({ signs = { hiden = "x" } }), 'no option "signs.hiden"')
  check.contains(problem({ tint = "no" }), '"tint" must be a boolean')
  check.contains(problem({ signs = { hidden = "wide" } }), "two cells")
  for command, message in pairs({
    lok = 'there is no command "lok"',
    ["lock secret"] = '"secret"',
    ["discard all"] = "discard takes no argument",
    unlock = "there is no zone here",
    accept = "no inline edit",
    fix = "no diagnostic",
  }) do
    ed:type(":Cordon " .. command .. "<CR>")
    ed:hears(message)
  end
  ed:type(":enew<CR>:Cordon lock<CR>")
  ed:hears("needs a buffer that is a file")
  check.equal(ed:zones(), "")
end

T["each command completes, and has help and a mapping"] = function(ed)
  ed:start()
  local function complete(line)
    return ed:lua("return vim.fn.getcompletion(..., 'cmdline')", line)
  end
  check.equal(complete("Cordon lo"), { "lock", "lock-path" })
  check.equal(complete("4,6Cordon lock r"), { "readonly" })
  check.equal(complete("Cordon lock readonly "), {})
  local tags = vim.fn.readfile(ed.plugin .. "/doc/tags")
  for _, name in ipairs(complete("Cordon ")) do
    check.contains(table.concat(tags, "\n"), ":Cordon-" .. name .. "\t")
    check.equal(ed:lua("return vim.fn.maparg(..., 'x') ~= ''", "<Plug>(cordon-" .. name .. ")"), name ~= "restart")
  end
  ed:run("cp", "-R", ed.plugin .. "/doc", ed.dir)
  vim.cmd.helptags(vim.fn.fnameescape(ed.dir .. "/doc"))
  assert(vim.deep_equal(vim.fn.readfile(ed.dir .. "/doc/tags"), tags), "doc/tags is old; run `make tags`")
end

return T
