// Package model talks to chat models, in three streaming wire formats:
// Anthropic's Messages, OpenAI-compatible chat completions, and OpenAI's
// Responses for a model whose server asks for that.
//
// It reaches the network only through an [outbound.Door], and reads no file.
// The bytes of a request depend on nothing but the [Request], the model's
// settings and which optional parts the server has rejected. Half a tool
// call is never returned, and no error or notice repeats the key.
package model

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/url"
	"regexp"
	"strings"
	"sync/atomic"

	"cordon/agent/internal/config"
	"cordon/agent/internal/outbound"
)

// A format is one vendor's way to ask and to answer.
type format interface {
	path(base string) string // of the endpoint, from the base URL's
	header() map[string]string
	body(Request) any
	decoder(text func(string)) decoder
	// adapt reports whether a server's complaint about r has changed later bodies.
	// It does so a bounded number of times.
	adapt(r Request, complaint string) bool
}

// A decoder builds one reply.
type decoder interface {
	event(data []byte) (last bool, err error) // one event of a stream
	whole(data []byte) error                  // the plain answer of a server that does not stream
	reply() (Reply, error)                    // has the token counts even with an error
}

// Client asks one model. It is safe for concurrent use.
type Client struct {
	model  config.Model
	door   *outbound.Door
	format format
	// newer replaces format once the server has pointed to it.
	newer atomic.Pointer[responses]
}

// New returns a client for m. If m is unusable, Send says why.
func New(m config.Model, door *outbound.Door) *Client {
	if m.Provider == config.Anthropic {
		return &Client{model: m, door: door, format: &anthropic{model: m}}
	}
	if u, err := url.Parse(m.Endpoint()); err == nil && strings.HasSuffix(strings.TrimRight(u.Path, "/"), "/responses") {
		return &Client{model: m, door: door, format: &responses{model: m}}
	}
	return &Client{model: m, door: door, format: newOpenAI(m)}
}

// Send asks for the next message of r, and tries again after transient failures.
func (c *Client) Send(ctx context.Context, r Request, ev Events) (Reply, error) {
	if err := c.model.Check(); err != nil {
		return Reply{}, err
	}
	if newer := c.newer.Load(); newer != nil {
		return c.sendAs(ctx, newer, r, ev)
	}
	return c.sendAs(ctx, c.format, r, ev)
}

func (c *Client) sendAs(ctx context.Context, f format, r Request, ev Events) (Reply, error) {
	endpoint, _ := url.Parse(c.model.Endpoint()) // Check has parsed it
	endpoint.Path = f.path(strings.TrimRight(endpoint.Path, "/"))
	header := f.header()
	header["Content-Type"] = "application/json"
	text := func(delta string) {
		if ev.Text != nil && delta != "" {
			ev.Text(delta)
		}
	}

	var reply Reply
	post := outbound.Request{
		URL: endpoint.String(), Header: header,
		Run: r.Run, Model: c.model.Name, Files: r.Files,
		Check: r.Check, Notice: ev.Notice, Hopeless: hopeless,
		Read: func(body io.Reader) (_ outbound.Usage, err error) {
			reply, err = decode(body, f.decoder(text))
			return outbound.Usage{InputTokens: reply.InputTokens, OutputTokens: reply.OutputTokens}, c.explainReply(err)
		},
	}
	for {
		var err error
		if post.Body, err = encode(f.body(r)); err != nil {
			return Reply{}, fmt.Errorf("cannot encode the request: %w", err)
		}
		if err = c.door.Post(ctx, post); err == nil {
			reply.Message.Role = Assistant
			completeCalls(reply.Message.Calls, r.Messages)
			return reply, nil
		}
		status, ok := errors.AsType[*outbound.StatusError](err)
		if !ok {
			return Reply{}, c.explainGivingUp(err)
		}
		if _, chat := f.(*openAI); chat && (status.Code == 400 || status.Code == 404) && bytes.Contains(status.Body, []byte("v1/responses")) {
			c.newer.CompareAndSwap(nil, &responses{model: c.model})
			return c.Send(ctx, r, ev)
		}
		if status.Code != 400 && status.Code != 422 || overflowed(status) || !f.adapt(r, string(status.Body)) {
			return Reply{}, c.explainStatus(err, status)
		}
		if ev.Notice != nil {
			ev.Notice("the server rejected an optional part of the request; asking again in a form that it takes")
		}
	}
}

// encode leaves < and > as they are, so that markers read plainly in the journal.
func encode(v any) ([]byte, error) {
	var buf bytes.Buffer
	enc := json.NewEncoder(&buf)
	enc.SetEscapeHTML(false)
	err := enc.Encode(v)
	return bytes.TrimSpace(buf.Bytes()), err
}

var notInName = regexp.MustCompile(`[^A-Za-z0-9_-]`)

// completeCalls fills in what servers leave out but demand back: a valid name,
// arguments, and an ID that the conversation has not used.
func completeCalls(calls []Call, history []Message) {
	used := map[string]bool{"": true}
	for _, m := range history {
		for _, call := range m.Calls {
			used[call.ID] = true
		}
	}
	for i := range calls {
		call := &calls[i]
		for n := len(used); used[call.ID]; n++ {
			call.ID = fmt.Sprintf("call%05d", n) // Mistral's templates insist on nine letters and digits
		}
		used[call.ID] = true
		call.Name = cmp.Or(fmt.Sprintf("%.64s", notInName.ReplaceAllString(call.Name, "_")), "unnamed")
		if len(bytes.TrimSpace(call.Arguments)) == 0 {
			call.Arguments = json.RawMessage("{}")
		}
	}
}

// sendable returns a call's arguments as the JSON object that servers demand
// in the history. Anything else goes inside one, so the model sees its mistake.
func sendable(arguments json.RawMessage) json.RawMessage {
	arguments = bytes.TrimSpace(bytes.ToValidUTF8(arguments, []byte("\uFFFD")))
	if len(arguments) == 0 {
		return json.RawMessage("{}")
	}
	if arguments[0] == '{' && json.Valid(arguments) {
		return arguments
	}
	wrapped, _ := encode(map[string]string{"invalid_json": string(arguments)}) // a string always encodes
	return wrapped
}

// schema returns t's schema, or that of a tool without arguments.
func (t Tool) schema() json.RawMessage {
	if len(t.Schema) == 0 {
		return json.RawMessage(`{"type":"object","properties":{}}`)
	}
	return t.Schema
}
