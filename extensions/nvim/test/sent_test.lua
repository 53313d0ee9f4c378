-- What the model sees, and what it was sent.
local check = require("check")

local T = {}

T["the view shows a readonly zone's note, and what a token is"] = function(ed)
  ed:write("../home/config/cordon/config.toml", 'words = ["shipping"]\n')
  ed:cordon("lock", "shop.py:13-14", "--level", "readonly", "--note", "set by law")
  ed:start()
  ed:type(" v")
  ed:sees("def tax(amount):  Lines 13-14 are locked (readonly). Note: set by law")
  ed:sees("The model is also told", "- shop.py (18 lines)", "stands for a secret")
end

T["the view follows a rename, a tab page and a closed file while the cursor is elsewhere"] = function(ed)
  ed:write("other.py", "answer = 42\n")
  ed:start()
  ed:type(" v<C-w>l")
  ed:sees("What the model sees of shop.py")
  ed:lua("vim.lsp.util.rename(...)", ed.root .. "/shop.py", ed.root .. "/store.py")
  ed:sees("What the model sees of store.py", "- store.py (18 lines)")
  ed:type(":tabedit other.py<CR>:tabprevious<CR>:call win_execute(win_getid(1), 'buffer other.py')<CR>")
  ed:sees("What the model sees of other.py", "1 answer = 42")
  ed:type(":new<CR>:bwipeout other.py<CR>")
  ed:sees("Open a file to see")
  ed:type(":edit store.py<CR>")
  ed:sees("What the model sees of store.py", "- store.py (18 lines)")
end

T["the view comes back with a session"] = function(ed)
  ed:cordon("lock", "shop.py:4-6")
  ed:start()
  ed:type(" v")
  ed:sees("ai-hidden:0:3")
  ed:type(":mksession ../session.vim | qall<CR>")
  vim.fn.jobwait({ ed.job }, 10000)
  ed:start()
  ed:type(":source ../session.vim<CR>")
  ed:sees("What the model sees of shop.py", "ai-hidden:0:3")
  ed:type(" v")
  ed:sees_no("ai-hidden:0:3")
  check.equal(ed:lua("return vim.fn.winnr('$')"), 1)
end

T["a turn in Anthropic's format is in the journal by its task, and opens on what was new"] = function(ed)
  ed.env.CORDON_PROVIDER, ed.env.CORDON_API_KEY = "anthropic", "test-key"
  ed.env.CORDON_BASE_URL = ed.model.url:gsub("/v1$", "")
  ed:cordon("lock", "shop.py:4-6")
  local read = { "read_file", { path = "shop.py" } }
  ed.model:script({ "I will look.", thinking = "It is in the shop.", calls = { read } }, { "The tax is a fifth." })
  ed:start()
  ed:type(":Cordon chat How high is the tax?<CR>")
  ed:sees("The tax is a fifth.")
  local messages = vim.json.decode(ed.model.requests[2]).messages
  check.equal(messages[2].content[1].type, "thinking")
  check.equal(messages[3].content[1].tool_use_id, messages[2].content[3].id)
  check.lacks(ed.model:sent(), ed.canary)

  ed:type("<Esc>:Cordon journal<CR>")
  ed:sees("task  How high is the tax?  replay")
  ed:type("<CR>")
  ed:sees("It repeats request 1, and adds this.", "The model's thinking")
  check.contains(ed:text(), "Result of read_file\n    shop.py (18 lines)\n    1\timport math\n")
  check.lacks(ed:text(), "Message to the model")
  ed:type("x")
  ed:sees("exactly as it was sent")
  check.equal(vim.trim(ed:text()), ed.model.requests[2])
end

for path, field in pairs({ ["/infill"] = "input_suffix", ["/v1/completions"] = "suffix" }) do
  T["ghost text comes from a model that fills in the middle at " .. path] = function(ed)
    ed:cordon("lock", "shop.py:4-6")
    ed:write(
      "../home/config/cordon/config.toml",
      ('[suggestions]\nbase_url = %q\nmodel = "replay"\n'):format(ed.model.url)
    )
    ed.model.fill = path
    ed.model:script({ " + handling()\n" })
    ed:start({ suggestions = true })
    ed:type("10GA")
    ed:sees("return 495 + handling()")
    ed:type("<Tab><Esc>:Cordon journal<CR>")
    ed:has_shop({ ["495"] = "495 + handling()" })
    ed:sees("suggestion  shop.py:10")
    check.contains(vim.json.decode(ed.model.requests[1])[field], "def tax")
    check.contains(ed.model.requests[1], "ai-hidden:0:3 lines")
    check.lacks(ed.model:sent(), ed.canary)
  end
end

return T
