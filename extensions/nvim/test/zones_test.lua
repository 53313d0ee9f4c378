local check = require("check")

local T = {}

T["lock a selection, see its gutter, hover, and unlock"] = function(ed)
  ed:start()
  ed:type("4GVjj:Cordon lock hidden fee in cents<CR>")
  ed:sees("■ def discount(customer, amount):  hidden · fee in cents", "■     rate =", "■     return math.floor")
  ed:sees("\n  def shipping")
  check.equal(ed:zones(), "shop.py:4-6 hidden")
  ed:type("5GK")
  ed:sees("The model gets:", "<<ai-hidden:0:3 lines | note: fee in cents>>")
  ed:type("j u")
  ed:sees_no("■")
  check.equal(ed:zones(), "")
  check.equal(ed.model.requests, {})
end

T["with no range, lock takes the function, and then changes its level"] = function(ed)
  ed:start()
  ed:type("5G l")
  ed:sees("The model can neither read nor change these lines.")
  ed:answers("2<CR>")
  ed:sees("◧ def discount", "◧     return math.floor")
  ed:type(" o")
  ed:sees("≡ def discount")
  check.equal(ed:zones(), "shop.py:4-6 readonly")
end

T["a code action locks"] = function(ed)
  ed:start()
  ed:type("10G")
  ed:acts("lock shipping as interface")
  ed:has_zones("shop.py:9-10 interface")
end

T["each level has its own sign and tint, in dark and light"] = function(ed)
  for lines, level in pairs({ ["1"] = "explain", ["4-6"] = "hidden", ["9-10"] = "interface", ["13-14"] = "readonly" }) do
    ed:cordon("lock", "shop.py:" .. lines, "--level", level)
  end
  ed:start()
  ed:cordon("lock", "shop.py:17-18", "--level", "confirm")
  ed:sees("? import", "■ def discount", "◧ def shipping", "≡ def tax", "◇ def total")
  local function tints()
    return ed:lua([[
      return vim.tbl_map(function(level)
        return vim.api.nvim_get_hl(0, { name = "Cordon" .. level .. "Line" }).bg
      end, { "Hidden", "Interface", "Readonly", "Confirm", "Explain" })
    ]])
  end
  local seen = {}
  for _, background in ipairs({ "light", "dark" }) do
    ed:type(":set background=" .. background .. "<CR>")
    for _, tint in ipairs(tints()) do
      check.equal(tint > 0x800000, background == "light")
      seen[tint] = true
    end
  end
  check.equal(vim.tbl_count(seen), 10)
  ed:type(":highlight CordonHiddenLine guibg=#123456<CR>:doautocmd ColorScheme<CR>")
  check.equal(tints()[1], 0x123456)
end

T["notes are set and cleared, and a private one stays out of the view"] = function(ed)
  ed:cordon("lock", "shop.py:4-6")
  ed:start()
  ed:sees("■")
  ed:type("5G n")
  ed:answers("gives cents<CR>")
  ed:sees("hidden · gives cents")
  ed:type(":Cordon private-note ask the owner first<CR>")
  ed:type(":Cordon zones<CR>")
  ed:sees("shop.py|4-6| ■ hidden · discount · gives cents · private: ask the owner first")
  check.lacks(ed:cordon("view", "shop.py"), "owner")
  ed:type("<CR> n")
  ed:answers("<C-u><CR>")
  ed:sees("shop.py|4-6| ■ hidden · discount · private: ask the owner first")
end

T["a stand-in is set, edited in a window and removed, and a refusal loses nothing"] = function(ed)
  ed:cordon("lock", "shop.py", "--symbol", "discount")
  ed:start()
  ed:sees("interface")
  ed:type("5G:Cordon stand-in return 0<CR>")
  ed:sees("interface · stand-in")
  ed:acts("change the stand-in")
  ed:sees("Stand-in for lines 4", "return 0")
  ed:type("Oif amount<CR>  return 1<Esc>:w<CR>")
  ed:hears("does not parse")
  ed:type("<CR>ggA:<Esc><C-w>pggO<Esc><C-w>p:w<CR>")
  ed:sees_no("Stand-in for")
  ed:type("6GK")
  ed:sees("Stand-in, which runs in the sandbox:", "if amount:", "  return 1")
  ed:type("j")
  ed:acts("remove the stand-in")
  ed:sees_no("· stand-in")
end

T["an interface shows its documentation on request"] = function(ed)
  ed:write("shop.py", (ed.shop:gsub("    rate =", '    """In cents."""\n    rate =')))
  ed:cordon("lock", "shop.py", "--symbol", "discount")
  ed:start()
  ed:sees("interface")
  ed:type("5G:Cordon docs<CR>")
  ed:sees("interface · docs")
  ed:type("K")
  ed:sees('doc: """In cents."""')
  ed:type("j")
  ed:acts("conceal the documentation")
  ed:sees_no("· docs")
  check.lacks(ed:cordon("view", "shop.py"), "In cents")
end

T["zones follow typing, and the cursor jumps among them"] = function(ed)
  ed:cordon("lock", "shop.py:4-6")
  ed:cordon("lock", "shop.py:13-14", "--level", "readonly")
  ed:start()
  ed:sees("■", "≡")
  ed:type("ggoimport os<Esc>6Goaudit(amount)<Esc>")
  ed:sees("■     audit(amount)", "\n  import os")
  for keys, line in vim.spairs({ ["1G ]"] = 5, ["5G ]"] = 15, ["5G ["] = 15, ["G ["] = 15 }) do
    ed:type(keys)
    check.equal(ed:lua("return vim.fn.line('.')"), line)
  end
end

T["a file is closed and opened again"] = function(ed)
  ed:write("my plans/a.txt", "plan\n")
  ed:start({ suggestions = true })
  ed:type(":Cordon lock-path<CR>")
  ed:sees("× import math  closed file", "× def total", "no suggestions")
  ed:type(" v")
  ed:sees("The model sees nothing of this file.")
  ed:type(":Cordon unlock-path<CR>")
  ed:sees_no("×")
  ed:sees_no("sees nothing")
  ed:type(":Cordon lock-path readonly my<Tab><CR>")
  ed:hears("my plans is readonly")
  ed:type(" z")
  ed:sees("≡ readonly · all of my plans")
  ed:type(":cclose<CR>:Cordon lock-path interface shop.py<CR>")
  ed:hears("shop.py is interface")
  ed:sees("import math  interface file")
end

T["a lost zone is locked again"] = function(ed)
  ed:cordon("lock", "shop.py:4-6")
  vim.fn.delete(ed.env.XDG_STATE_HOME, "rf")
  ed:write("shop.py", (ed.shop:gsub("rate", "share")))
  ed:start()
  ed:sees("closed file")
  ed:type(":4,6Cordon lock hidden<CR>")
  ed:sees("■ def discount")
  ed:sees_no("closed file")
end

T["the live view follows typing, locks and the buffer"] = function(ed)
  ed:write("other.py", "answer = 42\n")
  ed:start()
  ed:type(":Cordon view<CR>")
  ed:sees("What the model sees of shop.py", "5     rate = 0.1375")
  ed:type(":4,6Cordon lock interface<CR>")
  ed:sees("4 <<ai-hidden:0:3 lines | def discount(customer, amount):>>")
  check.lacks(ed:text("cordon://"), ed.canary)
  ed:type("10GA + 1<Esc>")
  ed:sees("10     return 495 + 1")
  assert(ed:screen():find("\n  def shipping[^\n]* 9 def shipping"), "the two sides are not level")
  ed:type(":hide edit other.py<CR>")
  ed:sees("What the model sees of other.py", "1 answer = 42")
  ed:type(":Cordon view<CR>")
  ed:sees_no("What the model sees")
end

T["an explanation is fetched once, on marking, and hover reads it"] = function(ed)
  ed.model:script({ "It is a flat fee." })
  ed:start()
  ed:type("10G:Cordon lock explain<CR>")
  ed:sees("? def shipping")
  ed:wait("the explanation", function()
    -- A hover that came too early is closed, since another K would only enter its window.
    if ed:shows("no explanation of these lines yet") then
      ed:lua("vim.cmd.fclose({ bang = true })")
    end
    if not ed:shows("**explain**") then
      ed:type("K")
    end
    return ed:shows("It is a flat fee.")
  end)
  ed:type("<C-w>tk")
  ed:sees_no("flat fee")
  ed:type(" x")
  ed:sees("It is a flat fee.")
  check.equal(#ed.model.requests, 1)
end

return T
