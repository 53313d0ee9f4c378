package model

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"
	"sync/atomic"

	"cordon/agent/internal/config"
)

// responses is OpenAI's Responses format, the only one in which its newer models reason and call tools.
type responses struct {
	model config.Model

	noStream, noReasoning atomic.Bool
}

// An output is a reply's items as they came, with what they amount to. They go
// back verbatim, reasoning included, for as long as the message still says the same.
type output struct {
	items []json.RawMessage
	text  string
	calls []Call
}

func (*responses) path(base string) string {
	return strings.TrimSuffix(strings.TrimSuffix(base, "/chat/completions"), "/responses") + "/responses"
}

func (o *responses) header() map[string]string { return bearer(o.model) }

func (o *responses) adapt(_ Request, complaint string) bool {
	return cannotStream.MatchString(complaint) && !o.noStream.Swap(true) ||
		(strings.Contains(complaint, "encrypted") || strings.Contains(complaint, "'reasoning'")) && !o.noReasoning.Swap(true)
}

func (o *responses) body(r Request) any {
	type tool struct {
		Type        string          `json:"type"`
		Name        string          `json:"name"`
		Description string          `json:"description,omitempty"`
		Parameters  json.RawMessage `json:"parameters"`
		Strict      bool            `json:"strict"` // it would make every argument required
	}
	body := struct {
		Model        string   `json:"model"`
		MaxTokens    int      `json:"max_output_tokens,omitempty"`
		Stream       bool     `json:"stream"`
		Store        bool     `json:"store"` // by default the provider keeps each response
		Include      []string `json:"include,omitempty"`
		Tools        []tool   `json:"tools,omitempty"`
		Instructions string   `json:"instructions,omitempty"`
		Input        []any    `json:"input"`
	}{Model: o.model.Name, MaxTokens: o.model.MaxTokens, Stream: !o.noStream.Load(), Instructions: r.System}

	if !o.noReasoning.Load() {
		body.Include = []string{"reasoning.encrypted_content"}
	}
	for _, t := range r.Tools {
		body.Tools = append(body.Tools, tool{Type: "function", Name: t.Name, Description: t.Description, Parameters: t.schema()})
	}
	for _, m := range r.Messages {
		body.Input = append(body.Input, o.items(m)...)
	}
	return body
}

func (o *responses) items(m Message) (items []any) {
	same := func(a, b Call) bool { return a.ID == b.ID && a.Name == b.Name }
	if was := m.output; len(was.items) > 0 && was.text == m.Text && slices.EqualFunc(was.calls, m.Calls, same) && !o.noReasoning.Load() {
		for _, item := range was.items {
			items = append(items, item)
		}
		return items
	}
	type item = map[string]string
	for _, r := range m.Results {
		items = append(items, item{"type": "function_call_output", "call_id": r.CallID, "output": r.unflagged()})
	}
	if m.Text != "" {
		items = append(items, item{"role": string(cmp.Or(m.Role, User)), "content": m.Text})
	}
	for _, c := range m.Calls {
		items = append(items, item{"type": "function_call", "call_id": c.ID, "name": c.Name, "arguments": string(sendable(c.Arguments))})
	}
	return items
}
