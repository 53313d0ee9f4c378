-- A scripted model on loopback, in OpenAI's and Anthropic's streaming formats.
-- It gives its turns in order, whatever it is asked.
-- A turn is { text, thinking = text, calls = { { tool, arguments }... }, held = true }. A held one stops after its text until `release`.
-- A turn's `ends` is its finish reason in OpenAI's format, if not the usual one.
-- If `fill` is "/infill" or "/v1/completions", it fills in the middle at that path, with the text of a turn.
local Model = {}
Model.__index = Model

function Model.start()
  local self = setmetatable({ turns = {}, requests = {}, server = vim.uv.new_tcp() }, Model)
  assert(self.server:bind("127.0.0.1", 0))
  self.url = ("http://127.0.0.1:%d/v1"):format(self.server:getsockname().port)
  self.server:listen(16, function()
    local socket, received = vim.uv.new_tcp(), ""
    self.server:accept(socket)
    socket:read_start(function(_, data)
      received = received .. (data or "")
      local head, body = received:match("^(.-)\r\n\r\n(.*)$")
      if not data then
        socket:close()
      elseif head and #body >= tonumber(head:lower():match("content%-length: (%d+)") or 0) then
        self:answer(socket, head, body)
      end
    end)
  end)
  return self
end

local STREAM = "HTTP/1.1 200 OK\r\nConnection: close\r\nContent-Type: text/event-stream\r\n\r\n"

-- Each format starts the reply to a turn, and returns the function that ends it.
local function openai(socket, turn, number)
  local function send(delta, finish)
    socket:write("data: " .. vim.json.encode({ choices = { { index = 0, delta = delta, finish_reason = finish } } }))
    socket:write("\n\n")
  end
  socket:write(STREAM)
  for piece in (turn.thinking or ""):gmatch("%s*%S*") do
    send({ reasoning = piece })
  end
  for piece in (turn[1] or ""):gmatch("%s*%S*") do
    send({ content = piece })
  end
  return function()
    for index, call in ipairs(turn.calls or {}) do
      local called = { name = call[1], arguments = vim.json.encode(call[2]) }
      local id = ("call_%d_%d"):format(number, index)
      send({ tool_calls = { { index = index - 1, id = id, type = "function", ["function"] = called } } })
    end
    send(vim.empty_dict(), turn.ends or turn.calls and "tool_calls" or "stop")
    socket:write("data: [DONE]\n\n")
  end
end

local function anthropic(socket, turn, number)
  local index = -1
  local function send(kind, fields)
    fields.type = kind
    socket:write(("event: %s\ndata: %s\n\n"):format(kind, vim.json.encode(fields)))
  end
  local function block(start, ...)
    index = index + 1
    send("content_block_start", { index = index, content_block = start })
    for _, delta in ipairs({ ... }) do
      send("content_block_delta", { index = index, delta = delta })
    end
    send("content_block_stop", { index = index })
  end
  socket:write(STREAM)
  send("message_start", { message = { role = "assistant", content = {}, usage = { input_tokens = 900 } } })
  if turn.thinking then
    local signature = { type = "signature_delta", signature = ("c2lnbmVk"):rep(40) }
    block({ type = "thinking", thinking = "" }, { type = "thinking_delta", thinking = turn.thinking }, signature)
  end
  if turn[1] then
    block({ type = "text", text = "" }, { type = "text_delta", text = turn[1] })
  end
  return function()
    for _, call in ipairs(turn.calls or {}) do
      local id = ("toolu_%d_%d"):format(number, index + 1)
      local arguments = { type = "input_json_delta", partial_json = vim.json.encode(call[2]) }
      block({ type = "tool_use", id = id, name = call[1], input = vim.empty_dict() }, arguments)
    end
    local reason = turn.calls and "tool_use" or "end_turn"
    send("message_delta", { delta = { stop_reason = reason }, usage = { output_tokens = 20 } })
    send("message_stop", {})
  end
end

local function middle(socket, turn, _, path)
  return function()
    socket:write("HTTP/1.1 200 OK\r\nConnection: close\r\nContent-Type: application/json\r\n\r\n")
    socket:write(vim.json.encode(path == "/infill" and { content = turn[1] } or { choices = { { text = turn[1] } } }))
  end
end

local formats = { ["/v1/chat/completions"] = openai, ["/v1/messages"] = anthropic }

function Model:answer(socket, head, body)
  local path = head:match("^POST (%S+)") or ""
  local format = path == self.fill and middle or formats[path]
  if not format then
    socket:write("HTTP/1.1 404 Not Found\r\nConnection: close\r\nContent-Length: 0\r\n\r\n")
    return socket:shutdown()
  end
  table.insert(self.requests, body)
  local turn = table.remove(self.turns, 1) or { "" }
  local end_reply = format(socket, turn, #self.requests, path)
  local function finish()
    end_reply()
    socket:shutdown()
  end
  if turn.held then
    self.release = finish
  else
    finish()
  end
end

function Model:script(...)
  vim.list_extend(self.turns, { ... })
end

function Model:sent()
  return table.concat(self.requests, "\n")
end

function Model.edit(path, old, new)
  return { "edit_file", { path = path, old_string = old, new_string = new } }
end

return Model
