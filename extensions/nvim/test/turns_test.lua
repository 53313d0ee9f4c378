local check = require("check")
local edit = require("model").edit

local T = {}

local function open(ed)
  ed:start()
  ed:type(" c")
  ed:sees("Enter sends", "About shop.py")
end

local function replied(ed, text)
  ed:sees(text)
  ed:sees_no("working…")
end

local function plan(...)
  return { "update_plan", { steps = { ... } } }
end

T["the chat knows the open file, completes a mention, and opens a step's file"] = function(ed)
  ed:write("lib/fees.py", "X = 1\n\n\ndef handling():\n    return 7\n")
  ed:cordon("lock", "shop.py:4-6")
  ed.model:script({ "Seen." }, { "Seen again." })
  open(ed)
  ed:type("Compare @shop.py and @hand")
  ed:sees("handling lib/fees.py")
  ed:type("<CR>")
  ed:type("now<CR>")
  replied(ed, "Seen.")
  ed:sees("▌ Compare @shop.py and @lib/fees.py#handling now")
  for _, part in ipairs({ "shop.py open", "ai-hidden:0", "return 7" }) do
    check.contains(ed.model:sent(), part)
  end
  check.lacks(ed.model:sent(), ed.canary)
  ed:type("<Esc><C-w>k?^lib/fees<CR>gf")
  ed:wait("the definition", function()
    return ed:lua("return vim.fn.expand('%:t') .. vim.fn.line('.')") == "fees.py4"
  end)
  ed:type(" c")
  ed:sees("About fees.py")
  ed:type("<Esc>gliAlone<CR>")
  replied(ed, "Seen again.")
  check.lacks(ed.model.requests[2], "fees.py open")
end

T["code is coloured and inserted through the guard, and Escape dismisses it"] = function(ed)
  ed:cordon("lock", "shop.py:13-14", "--level", "readonly")
  ed.model:script({ "Try:\n\n```python\ndef free():\n    return 0\n```\n" })
  open(ed)
  ed:type("How?<CR>")
  replied(ed, "def free():")
  ed:type("<Esc><C-w>k/def free<CR>")
  ed:wait("a colour", function()
    return ed:lua("return vim.inspect(vim.inspect_pos().extmarks)"):find("Statement")
  end)
  ed:type("<C-w>h13G<C-w>pgi")
  ed:hears("readonly")
  ed:type("G<C-w>pgi")
  ed:sees("ga apply")
  ed:type("<Esc>")
  ed:hears("declined 1 hunk")
  ed:type("<C-w>pgi")
  ed:sees("ga apply")
  ed:type("ga")
  ed:has_shop({ ["sum(prices)\n"] = "sum(prices)\ndef free():\n    return 0\n" })
  ed:hears("not saved yet: shop.py")
end

T["a plan is a checklist, a cut reply stays, and a message waits its turn"] = function(ed)
  ed.model:script(
    { "Planning.", calls = { plan("[>] Read", "[ ] Edit") }, held = true },
    { calls = { plan("[x] Read", "[>] Edit") } },
    { "This is cut of", ends = "length" },
    { "First done." },
    { "Second done." }
  )
  open(ed)
  ed:type("one<CR>")
  ed:sees("Planning.")
  ed:type("two<CR>")
  ed:sees("1 queued")
  ed.model.release()
  replied(ed, "Second done.")
  ed:sees("✓ Read", "◐ Edit", "This is cut of", "▌ two")
  check.lacks(ed:screen(), "○ Edit")
end

T["a turn is retried with another model, edited, and taken back with its code"] = function(ed)
  ed.model:script(
    { calls = { edit("shop.py", "495", "500") } },
    { "Rounded." },
    { calls = { edit("shop.py", "495", "600") } },
    { "Raised." },
    { calls = { edit("shop.py", "495", "0") } },
    { "Free." }
  )
  open(ed)
  ed:type("change it<CR>")
  replied(ed, "Rounded.")
  ed:type("<Esc>:Cordon model larger<CR>")
  ed:hears("goes on with larger")
  ed:type("gR")
  replied(ed, "Raised.")
  check.lacks(ed:screen(), "Rounded.")
  check.contains(ed.model.requests[3], '"model":"larger"')
  ed:type("go")
  ed:sees("Proposed: shop.py")
  ed:type("A<CR>")
  ed:has_shop({ ["495"] = "600" })
  ed:sees("■ Applied 1 hunk in shop.py")
  ed:type("gE")
  ed:sees("Replaces message 1")
  ed:type(" to nothing<CR>")
  ed:sees("undone in shop.py")
  ed:type("1<CR>")
  replied(ed, "Free.")
  ed:has_shop({})
  check.lacks(ed:screen(), "Applied")
  ed:type("gB")
  ed:sees_no("Free.")
  check.equal(ed:text("cordon://message"), "change it to nothing\n")
  check.lacks(ed:cordon("diff"), "return 0")
end

T["an edit that was left alone replaces nothing, and code replaces the lines that were asked about"] = function(ed)
  ed.model:script({ "First.\n\n```nosyntax\nx\n```" }, { "```python\n    return 0\n```" })
  open(ed)
  ed:type("one<CR>")
  replied(ed, "First.")
  ed:type("<Esc>gE")
  ed:sees("Replaces message 1")
  ed:type("<Esc>q")
  ed:sees_no("First.")
  ed:type(":10Cordon chat make it free<CR>")
  replied(ed, "return 0")
  ed:sees("First.")
  check.equal(ed:lua("return vim.g.syntax_on"), 1)
  ed:type("<C-w>l<C-w>k/return 0<CR>gi")
  ed:sees("ga apply")
  ed:type("ga")
  ed:has_shop({ ["495"] = "0" })
end

T["Enter takes the first mention after a move through the list"] = function(ed)
  ed:write("shop_test.py", "")
  open(ed)
  ed:type("@sho")
  ed:sees("shop_test.py")
  ed:type("<C-n>")
  ed:sees("@shop_test.py")
  ed:type("<C-p>")
  ed:sees("@shop.py")
  vim.wait(400) -- Long enough for the server's answer, if the move were taken for typing.
  ed:type("<CR>")
  ed:wait("the mention", function()
    return ed:text("cordon://message") == "@shop.py \n"
  end)
end

T["a new Neovim goes on with the last chat, and knows what was done in a terminal"] = function(ed)
  ed.model:script({ calls = { edit("shop.py", "495", "0") } }, { "A or B?" }, { "B it is." })
  open(ed)
  ed:type("choose<CR>")
  replied(ed, "A or B?")
  ed:cordon("discard")
  ed:sees("■ Declined the changes in shop.py")
  ed:type(("<Esc>:wshada %s/shada<CR>:qall!<CR>"):format(ed.dir))
  vim.fn.jobwait({ ed.job }, 10000)
  ed:start()
  ed:type((":rshada %s/shada<CR> c"):format(ed.dir))
  ed:sees("A or B?", "■ Declined the changes")
  ed:type("Do B<CR>")
  replied(ed, "B it is.")
  check.contains(ed.model.requests[3], "A or B?")
  check.contains(ed.model.requests[3], "- declined:")
end

T["a remedy is a command of the plugin"] = function(ed)
  ed.env.CORDON_MODEL = nil
  ed:launch(("vim.opt.runtimepath:append(%q) require('cordon').setup()"):format(ed.plugin), "shop.py")
  ed:type(":Cordon chat go<CR>")
  ed:sees("run :Cordon setup")
  ed:type(":Cordon doctor<CR>")
  ed:sees("Sandbox: ")
end

T["a restart in mid-reply keeps the text, and gives back what was queued"] = function(ed)
  ed.model:script({ "Half a thou", held = true })
  open(ed)
  ed:type("one<CR>")
  ed:sees("Half a thou")
  ed:type("two<CR><Esc>:Cordon restart<CR>")
  ed:sees("Error: the server was restarted", "Half a thou")
  check.equal(ed:text("cordon://message"), "two\n")
end

return T
