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
	path(base string) string // returns the endpoint's path, given that of the base URL
	body(Request) any
	decoder(Events) decoder
	// adapt reports whether a server's complaint about r has changed later bodies.
	// It does so a bounded number of times.
	adapt(r Request, complaint string) bool
}

// A decoder builds one reply.
type decoder interface {
	event(data []byte) (last bool, err error) // takes one event of a stream
	whole(data []byte) error                  // takes the plain answer of a server that does not stream
	// reply returns the token counts even with an error. done means that the stream ended with [DONE].
	reply(done bool) (Reply, error)
}

// Client asks one model. It is safe for concurrent use.
type Client struct {
	model  config.Model
	door   *outbound.Door
	format format
	// newer replaces format once the server has asked for the Responses format.
	newer atomic.Pointer[responses]
}

// New returns a client for m. If m is unusable, Send says why.
func New(m config.Model, door *outbound.Door) *Client {
	c := &Client{model: m, door: door, format: newOpenAI(m)}
	u, err := url.Parse(m.Endpoint())
	if m.Provider == config.Anthropic {
		c.format = &anthropic{model: m}
	} else if err == nil && strings.HasSuffix(strings.TrimRight(u.Path, "/"), "/responses") {
		c.format = &responses{model: m}
	}
	return c
}

// newPost starts a request to the endpoint that path gives. The model's settings must have passed Check.
func (c *Client) newPost(r Request, path func(base string) string) outbound.Request {
	u, _ := url.Parse(c.model.Endpoint())
	u.Path = path(strings.TrimRight(u.Path, "/"))
	return outbound.Request{URL: u.String(),
		Run: r.Run, About: r.About, Model: c.model.Name, Files: r.Files, Untraced: r.Untraced, Check: r.Check}
}

// post sends p with the key and the user's headers.
func (c *Client) post(ctx context.Context, p outbound.Request) error {
	p.Header = map[string]string{"Content-Type": "application/json"}
	if c.model.Provider == config.Anthropic {
		p.Header["Anthropic-Version"] = "2023-06-01"
	}
	return c.door.PostAs(ctx, c.model, p)
}

// Send asks for the next message of r, and tries again after transient failures.
func (c *Client) Send(ctx context.Context, r Request, ev Events) (Reply, error) {
	if err := c.model.Check(); err != nil {
		return Reply{}, err
	}
	f := c.format
	if newer := c.newer.Load(); newer != nil {
		f = newer
	}
	var reply Reply
	post := c.newPost(r, f.path)
	// Gateways give their complaint about a limit with any status, such as 402 or 500.
	messages, _ := f.(*anthropic)
	asksTooMuch := func(e *outbound.StatusError) bool { return messages != nil && messages.asksTooMuch(e) }
	post.Notice = ev.Notice
	post.Hopeless = func(e *outbound.StatusError) bool { return hopeless(e) || asksTooMuch(e) }
	post.Read = func(body io.Reader) (_ outbound.Usage, err error) {
		if reply, err = decode(body, f.decoder(ev)); err == nil && reply.dropsSilently && !r.fitsIn(reply.InputTokens) {
			err = dropped(reply.InputTokens)
		}
		return outbound.Usage{InputTokens: reply.InputTokens, OutputTokens: reply.OutputTokens}, c.explainReply(err)
	}
	for {
		var err error
		if post.Body, err = encode(f.body(r)); err != nil {
			return Reply{}, fmt.Errorf("cannot encode the request: %w", err)
		}
		if err = c.post(ctx, post); err == nil {
			reply.Message.Role = Assistant
			completeCalls(reply.Message.Calls, r.Messages)
			return reply, nil
		}
		status, answered := errors.AsType[*outbound.StatusError](err)
		switch _, chat := f.(*openAI); {
		case errors.Is(err, errBadCall), answered && badCallWords.Match(status.Body):
			return Reply{Message: Message{Role: Assistant}, Malformed: true}, nil
		case !answered:
			return Reply{}, c.explain(err)
		case asksTooMuch(status):
			messages.lower(status.Body)
		case chat && (status.Code == 400 || status.Code == 404) && bytes.Contains(status.Body, []byte("v1/responses")):
			c.newer.CompareAndSwap(nil, &responses{model: c.model})
			return c.Send(ctx, r, ev)
		case status.Code != 400 && status.Code != 422, overflowed(status), !f.adapt(r, string(status.Body)):
			return Reply{}, c.explain(err)
		case ev.Notice != nil:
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

// schema returns t's schema. A tool without one takes no arguments.
func (t Tool) schema() json.RawMessage {
	if len(t.Schema) == 0 {
		return json.RawMessage(`{"type":"object","properties":{}}`)
	}
	return t.Schema
}
