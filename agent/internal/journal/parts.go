package journal

import (
	"bytes"
	"cmp"
	"encoding/json"
	"maps"
	"strings"
)

// This file splits a request's body into parts that a person can read. It knows Anthropic's format, OpenAI's two,
// and fill-in-the-middle. What it does not know it shows as an outline, since a wrapped agent may send anything.

// A part is one thing in a request, such as a message, a tool call or the instructions.
type part struct{ heading, text string }

// contents are the parts of a request.
type contents struct {
	// turns are the conversation, in order. frame is what goes with it: instructions, tools and settings.
	turns, frame []part
	// answered is set if the model has a turn.
	answered bool
	// tools has the name of the tool for each call's ID.
	tools map[string]string
}

const instructions = "Instructions"

// textFields are the fields of a request that have a heading of their own, in the order to show them.
var textFields = []struct{ key, heading string }{
	{"input_prefix", "Before the cursor"}, {"prompt", "Before the cursor"},
	{"input_suffix", "After the cursor"}, {"suffix", "After the cursor"},
	{"system", instructions}, {"instructions", instructions},
}

func contentsOf(body []byte) contents {
	c := contents{tools: map[string]string{}}
	request, ok := decoded(body).(map[string]any)
	if !ok {
		c.add("Text", string(body))
		return c
	}
	for _, key := range []string{"messages", "input"} {
		c.addContent("user", request[key])
		delete(request, key)
	}
	for _, field := range textFields {
		if text := textOf(request[field.key]); text != "" {
			c.frame = append(c.frame, part{field.heading, text})
		}
		delete(request, field.key)
	}
	if tools, ok := request["tools"]; ok {
		c.frame = append(c.frame, part{"Tools", outline(tools)})
		delete(request, "tools")
	}
	if len(request) > 0 {
		c.frame = append(c.frame, part{"Settings", outline(request)})
	}
	return c
}

// decoded returns the value of a JSON text, with its numbers as they are written, or nil if it is no JSON.
func decoded(data []byte) (value any) {
	decoder := json.NewDecoder(bytes.NewReader(data))
	if decoder.UseNumber(); !json.Valid(data) || decoder.Decode(&value) != nil {
		return nil
	}
	return value
}

func (c *contents) add(heading, text string) {
	if text != "" {
		c.turns = append(c.turns, part{heading, text})
	}
}

// addContent adds a text, a message, a block of one, or a list of those. role says who wrote it, unless it does itself.
func (c *contents) addContent(role string, content any) {
	switch content := content.(type) {
	case nil:
	case []any:
		for _, item := range content {
			c.addContent(role, item)
		}
	case map[string]any:
		c.addObject(role, content)
	default:
		switch text := outline(content); role {
		case "system", "developer":
			c.frame = append(c.frame, part{instructions, text})
		case "assistant":
			c.add("The model's reply", text)
		default:
			c.add("Message to the model", text)
		}
	}
}

// addObject takes the fields that it knows out of an object, and shows the rest as they are.
func (c *contents) addObject(role string, object map[string]any) {
	take := func(keys ...string) (value any) {
		for _, key := range keys {
			if value = object[key]; value != nil {
				delete(object, key)
				break
			}
		}
		return value
	}
	kind, isMessage := outline(take("type")), object["role"] != nil
	role = cmp.Or(outline(take("role")), role)
	id := outline(take("tool_call_id", "tool_use_id", "call_id", "id"))
	switch {
	case role == "tool", kind == "tool_result", strings.HasSuffix(kind, "_call_output"):
		heading := "Result of " + cmp.Or(c.tools[id], "a call")
		if take("is_error") == true {
			heading += ", which failed"
		}
		c.add(heading, cmp.Or(textOf(take("content", "output")), "(empty)"))
	case kind == "tool_use", kind == "function", strings.HasSuffix(kind, "_call"):
		if function, ok := take("function").(map[string]any); ok {
			maps.Copy(object, function)
		}
		c.tools[id], c.answered = cmp.Or(outline(take("name")), kind), true
		arguments := take("arguments", "input")
		if text, ok := arguments.(string); ok && decoded([]byte(text)) != nil {
			arguments = decoded([]byte(text))
		}
		c.add("The model's call of "+c.tools[id], cmp.Or(outline(arguments), "(no arguments)"))
	case kind == "thinking", kind == "reasoning":
		thinking := textOf(take("thinking", "summary"))
		c.add("The model's thinking", strings.TrimSpace(thinking+"\n"+outline(object)))
		return
	case isMessage:
		c.answered = c.answered || role == "assistant"
		c.add("The model's thinking", textOf(take("reasoning_content", "reasoning")))
		c.addContent(role, take("content"))
		c.addContent(role, take("tool_calls"))
	default:
		c.addContent(role, take("text"))
	}
	c.add(strings.TrimSuffix("Other data: "+kind, ": "), outline(object))
}

// textOf returns a text, or the texts of a list of blocks.
func textOf(content any) string {
	switch content := content.(type) {
	case []any:
		var texts []string
		for _, block := range content {
			texts = append(texts, textOf(block))
		}
		return strings.Join(texts, "\n\n")
	case map[string]any:
		if text, ok := content["text"].(string); ok {
			delete(content, "text")
			delete(content, "type")
			return strings.TrimSuffix(text+"\n"+outline(content), "\n")
		}
	}
	return outline(content)
}
