local check = require("check")
local edit = require("model").edit

local T = {}

local function review(ed, ...)
  ed.model:script({ calls = { ... } }, { "Done." })
  ed:type(":Cordon chat change things<CR>")
  ed:sees("to review: Enter")
  ed:type(" r")
  ed:sees("Review: change things")
end

local free, tax = edit("shop.py", "return 495", "return 0"), edit("shop.py", "amount // 5", "amount // 4")

T["hunks are accepted, declined or left pending, in diff mode"] = function(ed)
  ed:start()
  review(ed, free, tax, { "write_file", { path = "notes.txt", content = "new\n" } })
  ed:type("]f")
  ed:sees("[ ] new file", "No such file yet")
  check.equal(ed:lua("return vim.fn.map(vim.fn.range(1, 3), 'getwinvar(v:val, \"&diff\")')"), { 0, 1, 1 })
  ed:type("<CR>")
  ed:hears("mark hunks first")
  ed:type("a[f<S-Tab>x")
  ed:sees("[✓] new file", "[✗] line 10", "[ ] line 14", "Now: shop.py", "amount // 4")
  check.equal(ed:read("notes.txt"), nil)
  ed:type("<CR>")
  ed:hears("applied 1 hunk, declined 1 hunk, 1 still pending")
  check.equal(ed:read("notes.txt"), "new\n")
  ed:sees_no("line 10")
  ed:has_shop({})
  ed:type("<C-w>ba<CR>")
  ed:has_shop({ ["// 5"] = "// 4" })
  ed:sees_no("Review:")
  check.equal(ed:lua("return { vim.fn.tabpagenr('$'), vim.fn.expand('%:t'), vim.wo.diff }"), { 1, "shop.py", false })
end

T["in a diff window, a key acts on the hunk at the cursor"] = function(ed)
  ed:start()
  review(ed, free, tax)
  ed:type("<C-w>b]ca<CR>")
  ed:has_shop({ ["// 5"] = "// 4" })
end

T["accepting all leaves a confirm hunk out"] = function(ed)
  ed:cordon("lock", "shop.py:9-10", "--level", "confirm")
  ed:start()
  review(ed, free, tax)
  assert(ed:screen():find("line 14.*needs its own consent.*◇ line 10"), "the confirm hunk is not set apart")
  ed:type("Aa")
  ed:hears("c gives your consent")
  ed:type("<CR>")
  ed:hears("applied 1 hunk, 1 still pending")
  ed:has_shop({ ["// 5"] = "// 4" })
  ed:sees_no("line 14")
  ed:type("c<CR>")
  ed:has_shop({ ["// 5"] = "// 4", ["495"] = "0" })
end

T["the test result is on top, and the real run is for the user"] = function(ed)
  ed:write(".cordon/project.toml", 'test = "grep 0.13 shop.py"\n')
  ed:start()
  review(ed, free)
  assert(ed:screen():find("Review: [^\n]*\n Tests: [^\n]*exit status 0"), "the test result is not on top")
  ed:type("T")
  ed:sees("The real run passed", "\n    rate = 0.1375")
end

T["closing keeps the proposal, and D discards it"] = function(ed)
  ed:start()
  review(ed, free)
  ed:type("<C-w>b:quit<CR>")
  ed:sees_no("Review:")
  ed:sees("1 hunk to review")
  ed:type(" r")
  ed:sees("Review:")
  ed:type("D")
  ed:answers("1<CR>")
  ed:hears("discarded the proposal")
  ed:sees_no("Review:")
  ed:has_shop({})
end

T["a hunk under the user's own change cannot be accepted"] = function(ed)
  ed:start()
  review(ed, free)
  ed:type("q10GA9<Esc> r")
  ed:sees("cannot be applied")
  ed:type("a")
  ed:hears("can only be declined")
  ed:type("x<CR>")
  ed:sees_no("Review:")
  ed:has_shop({ ["495"] = "4959" })
end

T["an open file is renamed with its zones"] = function(ed)
  ed:cordon("lock", "shop.py:9-10", "--level", "readonly")
  ed:start()
  review(ed, { "rename_file", { path = "shop.py", new_path = "store.py" } })
  ed:sees("rename shop.py to store.py")
  ed:type("A<CR>")
  ed:sees("store.py Cordon", "≡ def shipping")
  ed:has_zones("store.py:9-10 readonly")
end

T["a model's text and file names stay text"] = function(ed)
  local name = "a|let g:hit=1|%{execute('let g:hit=1')}`touch hit`.txt"
  local content = "vim: set tabstop=13:\n\27[2Jbell\7\n"
  ed:start()
  ed.model:script(
    { calls = { { "write_file", { path = name, content = content } } } },
    { "```\n" .. content .. "%{execute('let g:hit=1')}" }
  )
  ed:type(":Cordon chat 100%{execute('let g:hit=1')}<CR>")
  ed:sees("to review: Enter", "^[[2Jbell^G")
  ed:type(" r")
  ed:sees("Review: 100％{execute", "Proposed: a|let g:hit=1|％{execute", "^[[2Jbell^G")
  ed:type(":doautoall User<CR>")
  local tabstops = ed:lua([[return vim.fn.map(vim.api.nvim_list_bufs(), 'getbufvar(v:val, "&tabstop")')]])
  assert(not vim.list_contains(tabstops, 13), "a modeline was obeyed")
  ed:type("A<CR>")
  ed:hears("applied 1 hunk")
  check.equal(ed:read(name), content)
  ed:cordon("lock", name .. ":2", "--level", "readonly")
  ed:type(" z")
  ed:sees("≡ readonly")
  check.equal({ ed:lua("return vim.g.hit"), ed:read("hit") }, { vim.NIL })
end

return T
