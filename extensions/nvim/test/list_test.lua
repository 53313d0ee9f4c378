local check = require("check")

local T = {}

local PASSWORD = "hT7" .. "x9Qw2LmZ4vB8"
local FEE = [[
def fee(order):
    base = order.weight * 17.25 + surcharge_for(order.region)
    return round(base * loyalty_factor(order.customer), 2)
]]

T["a line and its row show the level that binds, and the row has the function's name"] = function(ed)
  ed:cordon("lock", "shop.py:4-6", "--level", "confirm")
  ed:cordon("lock", "shop.py", "--level", "readonly")
  ed:start()
  ed:sees("readonly (overrides confirm)")
  ed:sees_no("◇")
  ed:type(":Cordon zones<CR>")
  ed:sees("shop.py|4-6| ≡ readonly (overrides confirm) · discount")
end

T["the copies of a closed folder are announced, listed and released in one step"] = function(ed)
  for _, name in ipairs({ "docs/fees.md", "fee.py", "old.py" }) do
    ed:write(name, FEE)
  end
  ed:start()
  ed:type(":Cordon lock-path docs<CR>")
  ed:hears("docs has 2 copies in 2 files")
  ed:type(":Cordon zones<CR>")
  ed:sees("all copies of docs · 2 in 2 files", "old.py|1-3| ■ hidden · fee · copy of docs/fees.md")
  ed:type("/all copies<CR>R")
  ed:sees("Let the model read")
  ed:answers("1<CR>")
  ed:sees_no("all copies of docs")
  check.contains(ed:cordon("view", "old.py"), "17.25")
end

T["secrets and files that are closed by default are listed, each with its release"] = function(ed)
  ed:write("db.py", ('password = "%s"\n'):format(PASSWORD))
  ed:write(".gitignore", "*.log\n")
  ed:write("a.log", "first\n")
  ed:write("b.log", "second\n")
  ed:start()
  ed:type(":Cordon zones<CR>")
  ed:sees("ignored by git: a.log, b.log", 'db.py|1| ■ masked secret · password = "masked_')
  ed:type("GR")
  ed:sees_no("masked secret")
  check.contains(ed:cordon("view", "db.py"), PASSWORD)
  ed:type("ggR")
  ed:answers("2<CR>")
  ed:sees_no("a.log, b.log")
  check.contains(ed:cordon("view", "b.log"), "second")
end

T["a key in a folder with no git has its sign and its code action"] = function(ed)
  vim.fn.delete(ed.root .. "/.git", "rf")
  ed:write("shop.py", ('password = "%s"\n'):format(PASSWORD))
  ed:start()
  ed:sees("I password")
  ed:acts("Not a secret")
  ed:sees_no("I password")
end

return T
