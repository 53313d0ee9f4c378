-- Types at a Neovim that has only its built-in client. Arguments: the server's program, the file.
local child = vim.fn.jobstart({ vim.v.progpath, "--clean", "--embed", "--headless", "-n" }, { rpc = true })

local function lua(code, ...)
  return vim.rpcrequest(child, "nvim_exec_lua", code, { ... })
end

local function keys(typed)
  vim.rpcrequest(child, "nvim_input", typed)
end

local function await(what, code, ...)
  local args = { ... }
  local arrived = vim.wait(15000, function()
    return lua(code, unpack(args)) == true
  end, 20)
  if not arrived then
    error(
      "waited in vain for " .. what .. "\n" .. lua([[return vim.inspect(_G.offered) .. vim.fn.execute("messages")]])
    )
  end
end

-- Picks from the next menu. The menu is replaced, as any picker plugin replaces it.
local function pick(title)
  await(title, "return _G.pick(...)", title)
end

lua(
  [[
  local server, file = ...
  function vim.ui.select(items, options, chosen)
    _G.offered = vim.tbl_map(options.format_item or tostring, items)
    function _G.pick(title)
      for i, label in ipairs(_G.offered) do
        if label:find(title, 1, true) then
          _G.offered = {}
          vim.schedule(function() chosen(items[i], i) end)
          return true
        end
      end
    end
  end
  function _G.pick() end
  vim.lsp.config("cordon", { cmd = { server, "lsp" }, on_exit = function(status) _G.status = status end })
  vim.lsp.enable("cordon")
  vim.cmd.edit(file)
]],
  arg[1],
  arg[2]
)
await("the server", "return #vim.lsp.get_clients({ bufnr = 0 }) == 1")

local function diagnostic(message)
  await(message, "return vim.inspect(vim.diagnostic.get(0)):find(..., 1, true) ~= nil", message)
end

keys("5Ggra")
pick("lock discount as interface")
diagnostic("interface: lines 4-6")
keys("6Go    audit_77('😀')<Esc>ggO# 漢😀<Esc>0")
diagnostic("interface: lines 5-8")
keys("Go# cordon: raise the tax<Esc>Vkkgra")
pick("ask the agent: raise the tax")
pick("Apply")
await("the edit", [[return vim.fn.expand("%:t") == "shop.py" and vim.fn.search("0.25", "nw") > 0]])
await("the report", [[return vim.fn.execute("messages"):find("applied") ~= nil]])
keys("<Esc>:write<CR>")
await("the save", "return not vim.bo.modified")
lua("vim.lsp.get_clients()[1]:stop()")
await("the server to leave", "return _G.status == 0")
vim.fn.jobstop(child)
vim.fn.jobwait({ child }, 5000)
io.write("finished\n")
