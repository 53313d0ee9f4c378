local check = require("check")
local edit = require("model").edit

local T = {}

local function open(ed)
  ed:start()
  ed:type(" c")
  ed:sees("Enter sends")
end

T["a task streams, shows its steps and a refusal, and is applied and undone"] = function(ed)
  ed:cordon("lock", "shop.py:4-6")
  ed:cordon("lock", "shop.py:13-14", "--level", "readonly")
  ed.model:script(
    { "Let me **look** first.", calls = { { "read_file", { path = "shop.py" } } }, held = true },
    { calls = { edit("shop.py", "amount // 5", "0") } },
    { calls = { edit("shop.py", "return 495", "return 0") } },
    { "Shipping is free now." }
  )
  open(ed)
  ed:type("Make it all free<CR>")
  ed:sees("▌ Make it all free", "Let me look", "working…")
  ed.model.release()
  ed:sees("→ read_file shop.py", "✗ Refused:", "readonly", "Shipping is free now.", "1 hunk in 1 file to review")
  check.lacks(ed.model:sent(), ed.canary)
  ed:has_shop({})
  ed:type("<CR>")
  ed:sees("Proposed: shop.py")
  ed:type("A<CR>")
  ed:has_shop({ ["495"] = "0" })
  ed:sees("■ Applied 1 hunk in shop.py")
  ed:type(":Cordon runs<CR>")
  ed:answers("1<CR>")
  ed:has_shop({})
  ed:type(":Cordon journal<CR>")
  ed:sees("  task  ", "shop.py (3 lines concealed)", "refusal")
  ed:type("x")
  ed:sees("exactly as it was sent")
  check.equal(vim.trim(ed:text()), vim.trim(ed.model.requests[4]))
  ed:type(
    ":lua vim.ui.open = function(path) vim.cmd.edit(path) vim.fn.search('class=.answer') vim.cmd('normal! zt') end<CR>"
  )
  ed:type(":Cordon audit<CR>")
  ed:sees("Nothing concealed was found")
end

T["thinking is folded until the user unfolds it"] = function(ed)
  ed.model:script({ "It is flat.", thinking = "The fee has no tiers." })
  open(ed)
  ed:type("What is the fee?<CR>")
  ed:sees("Thinking (za unfolds)", "It is flat.")
  ed:sees_no("working…")
  check.lacks(ed:screen(), "no tiers")
  ed:type("<Esc><C-w>k/Thinking<CR>za")
  ed:sees("The fee has no tiers.", "It is flat.")
  ed:type("za")
  ed:sees_no("no tiers")
end

T["set-up tries the model, and keeps the entries for a second try"] = function(ed)
  ed.model:script({ "I have no tools." }, { calls = { { "ping", vim.empty_dict() } } })
  ed:start()
  ed:type(":Cordon setup<CR><C-\\><C-n><C-w>oi")
  ed:sees("Ollama", "Its number:")
  ed:type("ollama<CR>" .. ed.model.url .. "<CR>")
  ed:sees("The API key")
  ed:type("<CR>")
  ed:sees("The model's name")
  ed:type("chosen<CR>")
  ed:sees("did not call the tool")
  ed:type("e<CR><CR>")
  ed:sees("Its address [" .. ed.model.url .. "]")
  ed:type("<CR>")
  ed:sees("[chosen]")
  ed:type("<CR>")
  ed:sees("It answers, and calls tools.", "Saved chosen at " .. ed.model.url)
end

T["a follow-up knows the chat, also from the history after a restart"] = function(ed)
  ed.model:script({ "First reply." }, { "Second reply." }, { "Other reply." }, { "Third reply." })
  open(ed)
  ed:type("one<C-j>more line<CR>")
  ed:sees("▌ more line", "First reply.")
  ed:sees_no("working…")
  ed:type("two<CR>")
  ed:sees("Second reply.")
  ed:sees_no("working…")
  check.contains(ed.model.requests[2], "First reply.")
  ed:type("<Esc>:Cordon new-chat apart<CR>")
  ed:sees("Other reply.")
  ed:sees_no("working…")
  check.lacks(ed:screen() .. ed.model.requests[3], "First reply.")
  ed:type(":Cordon restart<CR>gh")
  ed:answers("2<CR>")
  ed:sees("First reply.", "Second reply.")
  ed:type("three<CR>")
  ed:sees("Third reply.")
  check.contains(ed.model.requests[4], "more line")
end

T["a selection goes with the message"] = function(ed)
  ed:start()
  ed:type("13GVj c")
  ed:sees("About shop.py, lines 13-14")
  ed.model:script({ "A fifth." })
  ed:type("how much?<CR>")
  ed:sees("A fifth.")
  ed:sees_no("About shop.py, line")
  check.contains(ed.model:sent(), "amount // 5")
end

T["CTRL-C stops a run, and the chat goes on"] = function(ed)
  ed.model:script({ "Thinking at length", held = true }, { "Here again." })
  open(ed)
  ed:type("go<CR>")
  ed:sees("Thinking at")
  ed:type("<C-c>")
  ed:sees("■ stopped")
  ed:sees_no("working…")
  ed:type("again<CR>")
  ed:sees("Here again.")
end

T["the filter cancels, giving the message back, or masks"] = function(ed)
  local quote = "rate = 0.1375 * customer.loyalty_years"
  ed:cordon("lock", "shop.py:4-6")
  ed.model:script({ "I cannot see it." })
  open(ed)
  ed:type("why " .. quote .. "<CR>")
  ed:sees("1 Mask", "3 Cancel")
  ed:type("<CR>3<CR>")
  ed:sees("Nothing was sent.")
  check.equal(ed:text(), "why " .. quote .. "\n")
  check.equal(ed.model.requests, {})
  ed:type("<CR>")
  ed:sees("1 Mask")
  ed:type("1<CR>")
  ed:sees("I cannot see it.")
  check.lacks(ed.model:sent(), ed.canary)
end

T["the model's questions take a choice or words, and go when it is stopped"] = function(ed)
  local function asks(question)
    return { calls = { { "ask_user", { question = question, choices = { "Euros", "Pounds" } } } } }
  end
  ed.model:script(asks("Which currency?"), asks("Sure?"), asks("Really?"))
  open(ed)
  ed:type("go<CR>")
  ed:sees("2 Pounds")
  ed:type("2<CR>")
  ed:sees("▌ Pounds", "Sure?", "3 Type an answer")
  ed:type("3<CR>")
  ed:answers("no, yen<CR>")
  ed:sees("Really?", "waiting for your answer")
  check.contains(ed.model:sent(), "no, yen")
  ed:type(":Cordon stop<CR>")
  ed:sees("■ stopped")
  ed:sees_no("2 Pounds")
  check.equal(#ed.model.requests, 3)
end

T["a question does not take the keys of a user who is typing"] = function(ed)
  ed.model:script({ "Hm", held = true, calls = { { "ask_user", { question = "Which?", choices = { "This" } } } } })
  ed:start()
  ed:type(":Cordon chat go<CR>")
  ed:sees("▌ go")
  ed:type("GA")
  ed:wait("the request", function()
    return ed.model.release
  end)
  ed.model.release()
  ed:sees("1 This")
  ed:type(" + 1<Esc>")
  ed:has_shop({ ["sum(prices)"] = "sum(prices) + 1" })
  ed:type(" a1<CR>")
  ed:sees("▌ This")
end

T["each project has its own chat and zones"] = function(ed)
  ed:write("../second/b.py", "b = 1\nc = 2\n")
  ed:run("git", "init", "-q", "../second")
  ed.model:script({ "About the shop." }, { calls = { edit("b.py", "c = 2", "c = 3") } }, { "About the second." })
  ed:start()
  ed:type(":Cordon chat hello<CR>")
  ed:sees("Cordon: shop", "About the shop.")
  ed:type(":4,6Cordon lock hidden<CR>:edit ../second/b.py<CR>:1Cordon lock readonly<CR>")
  ed:sees("≡ b = 1")
  ed:type(":Cordon chat hello<CR>")
  ed:sees("Cordon: second", "About the second.", "1 hunk to review")
  check.lacks(ed:screen(), "About the shop.")
  ed:type(":buffer shop.py<CR> r")
  ed:hears("there is no proposal")
  ed:type(" z")
  ed:sees("shop.py|4-6| ■ hidden", "b.py|1| ≡ readonly")
  check.equal(ed:lua("return #vim.lsp.get_clients()"), 1)
end

T["with no model, the chat says what to do and keeps the message"] = function(ed)
  ed.env.CORDON_MODEL, ed.env.CORDON_BASE_URL = nil, nil
  open(ed)
  ed:type("hello<CR>")
  ed:sees(":Cordon setup")
  ed:wait("the message", function()
    return ed:text() == "hello\n"
  end)
end

return T
