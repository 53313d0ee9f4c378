local check = require("check")
local edit = require("model").edit

local T = {}

local function propose(ed)
  ed.model:script({ calls = { edit("shop.py", "return 495", "return 0") } }, { "Done." })
  ed:start()
  ed:type("10GV e")
  ed:answers("make it free<CR>")
  ed:sees("-     return 495\n+     return 0", "ga apply")
  ed:has_shop({})
end

T["an inline edit is shown in place, accepted and undone"] = function(ed)
  propose(ed)
  check.contains(ed.model:sent(), "make it free")
  ed:type("ga")
  ed:has_shop({ ["495"] = "0" })
  ed:hears("applied 1 hunk")
  check.equal(ed:read("shop.py"), ed.shop)
  check.equal(ed:lua("return vim.fn.maparg('ga', 'n')"), "")
  ed:type(":Cordon undo<CR>")
  ed:has_shop({})
end

T["a rejected inline edit leaves nothing"] = function(ed)
  propose(ed)
  ed:type("gx")
  ed:hears("declined 1 hunk")
  ed:sees_no("return 0")
  ed:has_shop({})
  ed:type(" r")
  ed:hears("there is no proposal")
end

T["an inline edit goes when the terminal discards it"] = function(ed)
  propose(ed)
  ed:cordon("discard")
  ed:sees_no("return 0")
end

T["a change to a confirm zone opens the review instead"] = function(ed)
  ed:cordon("lock", "shop.py:9-10", "--level", "confirm")
  ed.model:script({ calls = { edit("shop.py", "return 495", "return 0") } }, { "Done." })
  ed:start()
  ed:type(":10Cordon edit make it free<CR>")
  ed:sees("needs its own consent")
end

T["a refused inline edit says so"] = function(ed)
  ed:cordon("lock", "shop.py:9-10", "--level", "readonly")
  ed.model:script({ calls = { edit("shop.py", "return 495", "return 0") } }, { "It is locked." })
  ed:start()
  ed:type(":9,14Cordon edit make it free<CR>")
  ed:sees("Refused: ", "It is locked.")
  ed:has_shop({})
end

T["a diagnostic is shown before it is sent, and fixed"] = function(ed)
  ed:cordon("lock", "shop.py:4-6")
  ed.model:script({ calls = { edit("shop.py", "amount // 5", "amount // 4") } }, { "Done." })
  ed:start()
  ed:lua([[vim.diagnostic.set(vim.api.nvim_create_namespace("linter"), 0, {
    { lnum = 13, col = 4, message = "wrong divisor", source = "linter" },
  })]])
  ed:type("14G f")
  ed:sees("wrong divisor", " Send")
  check.equal(ed.model.requests, {})
  ed:type("/^. Send<CR><CR>")
  ed:sees("+     return amount // 4")
  check.contains(ed.model:sent(), "wrong divisor")
  ed:type(":Cordon accept<CR>")
  ed:has_shop({ ["// 5"] = "// 4" })
end

T["the code action for a comment draws in place too"] = function(ed)
  ed.model:script(
    { calls = { edit("shop.py", "import math\n# cordon: add os", "import os\nimport math") } },
    { "Done." }
  )
  ed:start()
  ed:type("o# cordon: add os<Esc>")
  ed:acts("ask the agent")
  ed:sees("ga apply", "+ import os", "- # cordon: add os")
end

return T
