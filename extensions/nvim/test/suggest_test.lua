local check = require("check")

local T = {}

T["ghost text is accepted, and is made from the view"] = function(ed)
  ed:cordon("lock", "shop.py:4-6")
  ed.model:script({ " + 1\n    # checked" })
  ed:start({ suggestions = true })
  ed:sees("suggestions on")
  ed:type("GA")
  ed:sees("return sum(prices) + 1", "# checked")
  ed:has_shop({})
  ed:type("<Tab>!<Esc>")
  ed:has_shop({ ["sum(prices)"] = "sum(prices) + 1\n    # checked!" })
  check.contains(ed.model:sent(), "ai-hidden:0:3 lines")
  check.lacks(ed.model:sent(), ed.canary)
end

T["typing its start keeps the rest, and a word can be taken"] = function(ed)
  ed.model:script({ " + één + twee" })
  ed:start({ suggestions = true })
  ed:type("GA")
  ed:sees("sum(prices) + één + twee")
  ed:type(" +")
  ed:has_shop({ ["sum(prices)"] = "sum(prices) +" })
  ed:sees("sum(prices) + één + twee")
  ed:type("<M-Right>")
  ed:has_shop({ ["sum(prices)"] = "sum(prices) + één" })
  ed:type("<Tab>")
  ed:has_shop({ ["sum(prices)"] = "sum(prices) + één + twee" })
end

T["other typing drops it, and gives the user's Tab back"] = function(ed)
  ed.model:script({ " + 1" })
  ed:start({ suggestions = true })
  ed:type(":inoremap <lt>buffer> <lt>Tab> TAB<CR>GA")
  ed:sees("sum(prices) + 1")
  ed:type("#<Tab>")
  ed:has_shop({ ["sum(prices)"] = "sum(prices)#TAB" })
  check.lacks(ed:screen(), "+ 1")
end

T["an expression mapping accepts"] = function(ed)
  ed.model:script({ " + 1" })
  ed:start({ suggestions = true, keys = { suggestion = false } })
  ed:lua([[vim.keymap.set("i", "<C-l>", function()
    return require("cordon").accept_suggestion() and "" or "none"
  end, { expr = true })]])
  ed:type("GA")
  ed:sees("sum(prices) + 1")
  ed:type("<C-l><C-l>")
  ed:has_shop({ ["sum(prices)"] = "sum(prices) + 1none" })
end

T["the statusline says why they are off, and nothing is sent"] = function(ed)
  ed:cordon("lock", "shop.py:4-6")
  ed.model:script({ " + 1" })
  ed:start({ suggestions = true })
  ed:type("5GA")
  ed:sees("no suggestions: these lines are hidden")
  ed:type("<Esc> s")
  ed:sees("suggestions off")
  ed:type("10GA")
  ed:type("<Esc> sG")
  ed:sees("suggestions on")
  ed:type("A")
  ed:sees("sum(prices) + 1")
  check.equal(#ed.model.requests, 1)
  ed:type("<C-c>")
  ed:sees_no("+ 1")
end

return T
