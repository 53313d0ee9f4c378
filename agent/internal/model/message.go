package model

import (
	"encoding/json"

	"cordon/agent/internal/journal"
)

// Role says who wrote a message.
type Role string

// These are the roles.
const (
	User      Role = "user"
	Assistant Role = "assistant"
)

// Tool is something that the model may call. Schema is a JSON Schema.
type Tool struct {
	Name, Description string
	Schema            json.RawMessage
}

// Call is a tool call that the model wrote to its end.
type Call struct {
	ID, Name  string          // never empty; ID is unique in its conversation
	Arguments json.RawMessage // as the model wrote them, so perhaps not valid JSON

	extra json.RawMessage // Gemini's signature for the call, which it wants back
}

// Result answers a call.
type Result struct {
	CallID, Text string
	Failed       bool
}

// Message is one turn. Put a reply's message into the next request whole: it
// also carries the model's reasoning, which some servers demand back.
// Editing earlier messages, the system prompt or the tools may void that
// reasoning, at the cost of one more request.
type Message struct {
	Role    Role
	Text    string
	Calls   []Call   // on an Assistant message
	Results []Result // on a User message: one for each call of the message before

	thoughts  []thought // Anthropic
	reasoning reasoning // OpenAI-compatible
	output    output    // OpenAI's Responses
}

// Request is a conversation for the model to continue.
type Request struct {
	System   string
	Messages []Message
	Tools    []Tool

	// Run, About, Files and Untraced go only into the journal.
	Run      string
	About    journal.About
	Files    []journal.File
	Untraced int

	// Check, if set, is called just before every attempt, retries too.
	// Its error is returned as it is, and nothing more is sent.
	Check func() error
}

// Reply is the model's answer.
type Reply struct {
	Message   Message
	Truncated bool // cut at the token limit; the call being written was dropped
	Malformed bool // the server could not read the model's call, and dropped the reply

	// dropsSilently is set by a server that leaves out what does not fit its context, and gives no error.
	dropsSilently bool

	InputTokens, OutputTokens int // as the server counts them, cached input included
}

// Events reports progress, on the goroutine that called Send. Each may be nil.
type Events struct {
	Text     func(delta string)
	Thinking func(delta string)
	Notice   func(string) // a retry; the text starts over after it
}

func (e Events) text(delta string) {
	if e.Text != nil && delta != "" {
		e.Text(delta)
	}
}

func (e Events) thinking(delta string) {
	if e.Thinking != nil && delta != "" {
		e.Thinking(delta)
	}
}
