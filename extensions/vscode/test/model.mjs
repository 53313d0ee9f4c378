// A scripted model on loopback, in OpenAI's and Anthropic's formats, which can also fill in the middle.
// It is a test double, and says nothing of any real model.

import { once } from "node:events";
import { createServer } from "node:http";

function send(response, delta, finish_reason = null) {
  response.write(`data: ${JSON.stringify({ choices: [{ index: 0, delta, finish_reason }] })}\n\n`);
}

// A turn is { thinking, text, calls: [[name, arguments]], until, ends }.
// Its reply stays open until that promise settles, and `ends` is its finish reason, if not the usual one.
async function play(response, { thinking = "", text = "", calls = [], until, ends }, id) {
  response.writeHead(200, { "content-type": "text/event-stream" });
  for (const reasoning of thinking.match(/.{1,16}/gsu) ?? []) send(response, { reasoning });
  for (const content of text.match(/.{1,16}/gsu) ?? []) send(response, { content });
  await until;
  for (const [index, [name, input]] of calls.entries()) {
    const call = { name, arguments: JSON.stringify(input) };
    send(response, { tool_calls: [{ index, id: `call_${id}_${index}`, type: "function", function: call }] });
  }
  send(response, {}, ends ?? (calls.length > 0 ? "tool_calls" : "stop"));
  response.end("data: [DONE]\n\n");
}

async function playAnthropic(response, { thinking = "", text = "", calls = [], until }, id) {
  const event = (type, fields) => response.write(`event: ${type}\ndata: ${JSON.stringify({ type, ...fields })}\n\n`);
  let index = -1;
  const block = (content_block, type, field, whole, ...more) => {
    event("content_block_start", { index: ++index, content_block });
    const deltas = whole.match(/.{1,16}/gsu).map((piece) => ({ type, [field]: piece }));
    for (const delta of [...deltas, ...more]) event("content_block_delta", { index, delta });
    event("content_block_stop", { index });
  };
  response.writeHead(200, { "content-type": "text/event-stream" });
  event("message_start", { message: { role: "assistant", content: [], usage: { input_tokens: 900 } } });
  const signature = { type: "signature_delta", signature: "c2lnbmVk".repeat(40) };
  if (thinking) block({ type: "thinking", thinking: "" }, "thinking_delta", "thinking", thinking, signature);
  if (text) block({ type: "text", text: "" }, "text_delta", "text", text);
  await until;
  for (const [name, input] of calls) {
    const call = { type: "tool_use", id: `toolu_${id}_${index + 1}`, name, input: {} };
    block(call, "input_json_delta", "partial_json", JSON.stringify(input));
  }
  const stop_reason = calls.length > 0 ? "tool_use" : "end_turn";
  event("message_delta", { delta: { stop_reason }, usage: { output_tokens: 20 } });
  event("message_stop");
  response.end();
}

// `fill` is the path at which it fills in the middle, if it does: "/infill" or "/v1/completions".
export async function startModel({ fill } = {}) {
  const model = {
    requests: [],
    turns: [],
    // Maps the text before the cursor to a suggestion.
    suggestions: {},
    script(...turns) {
      model.turns = turns;
    },
  };
  const server = createServer(async (request, response) => {
    const body = Buffer.concat(await request.toArray()).toString();
    if (request.headers.authorization === "Bearer wrong-key") return response.writeHead(401).end();
    if (request.url.endsWith("/models"))
      return response.end(JSON.stringify({ data: [{ id: "replay" }, { id: "second" }] }));
    if (body.includes("Call the tool ping")) return play(response, { calls: [["ping", {}]] }, 0);
    const isSuggestion = body.includes("You complete code") || request.url === fill;
    const key = request.headers.authorization ?? request.headers["x-api-key"];
    model.requests.push({ path: request.url, key, body, isSuggestion });
    if (request.url === fill) {
      const { input_prefix, prompt = input_prefix } = JSON.parse(body);
      const [, text = ""] = Object.entries(model.suggestions).find(([before]) => prompt.endsWith(before)) ?? [];
      return response.end(JSON.stringify(fill === "/infill" ? { content: text } : { choices: [{ text }] }));
    }
    if (request.url === "/v1/messages") {
      if (!request.headers["anthropic-version"]) return response.writeHead(400).end();
      return playAnthropic(response, model.turns.shift() ?? { text: "No more turns." }, model.requests.length);
    }
    if (!request.url.endsWith("/chat/completions")) return response.writeHead(404).end();
    if (!isSuggestion) return play(response, model.turns.shift() ?? { text: "No more turns." }, model.requests.length);
    const asked = JSON.parse(body).messages.at(-1).content;
    const [, text] = Object.entries(model.suggestions).find(([before]) => asked.includes(`${before}<|cursor|>`)) ?? [];
    return play(response, { text }, 0);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  model.url = `http://127.0.0.1:${server.address().port}`;
  model.stop = () => server.close().closeAllConnections();
  return model;
}
