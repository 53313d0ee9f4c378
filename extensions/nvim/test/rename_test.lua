local check = require("check")

local T = {}

local function start(ed)
  ed:cordon("lock", "shop.py:4-6")
  ed:cordon("lock", "shop.py:9-10", "--level", "readonly")
  ed:start()
  ed:sees("■", "≡")
end

local function both(name)
  return ("%s:4-6 hidden, %s:9-10 readonly"):format(name, name)
end

T[":saveas locks the new file, and the old one stays locked"] = function(ed)
  start(ed)
  ed:type(":saveas new.py<CR>")
  ed:sees("new.py Cordon", "■ def discount", "≡ def shipping")
  ed:has_zones(both("new.py") .. ", " .. both("shop.py"))
end

T[":file keeps the zones of unsaved text"] = function(ed)
  start(ed)
  ed:type("ggOimport os<Esc>:file new.py<CR>")
  ed:sees("new.py Cordon", "■ def discount", "≡ def shipping")
  ed:type(":write<CR>")
  ed:has_zones("new.py:5-7 hidden, new.py:10-11 readonly, " .. both("shop.py"))
end

T[":saveas of a closed file closes both"] = function(ed)
  ed:cordon("lock", "shop.py")
  ed:start()
  ed:type(":saveas new.py<CR> z")
  ed:sees("closed · all of new.py", "closed · all of shop.py")
end

T[":file takes nothing from a file that has that name"] = function(ed)
  ed:write("other.py", "a = 1\n")
  ed:cordon("lock", "other.py:1")
  start(ed)
  ed:type(":file other.py<CR> z")
  ed:sees("shop.py|4-6|")
  ed:type(":bwipeout! other.py<CR>")
  ed:has_zones("other.py:1-1 hidden, " .. both("shop.py"))
end

T["vim.lsp.util.rename moves the zones of an open file"] = function(ed)
  start(ed)
  ed:type(":lua vim.lsp.util.rename('shop.py', 'lib/new.py')<CR>")
  ed:has_zones(both("lib/new.py"))
  ed:sees("new.py Cordon", "■ def discount", "≡ def shipping")
  check.equal(ed:read("shop.py"), nil)
end

T["vim.lsp.util.rename moves the zones of a folder that is not open"] = function(ed)
  ed:write("old/a.py", "a = 1\n")
  ed:cordon("lock", "old/a.py:1", "--level", "confirm")
  ed:start()
  ed:type(":lua vim.lsp.util.rename('old', 'new')<CR>")
  ed:has_zones("new/a.py:1-1 confirm")
end

return T
