// Package relay is a wrapped agent's only way out of the sandbox.
//
// It passes on model requests and nothing else, only to the user's providers and only through an
// [outbound.Door], so each is in the journal first. It adds the key, and takes it out of whatever comes back.
// It never looks for concealed text: it cannot tell the user's words from the model's, and would confirm guesses.
package relay

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"cordon/agent/internal/config"
	"cordon/agent/internal/journal"
	"cordon/agent/internal/outbound"
	"cordon/zones/display"
)

const (
	maxBody     = 32 << 20
	maxParallel = 32  // more requests wait, so that the agent cannot fill Cordon's memory
	maxNotices  = 100 // nor the terminal or the journal, with refusals
)

// endpoints gives the format of each path that is passed on. The paths lack their /v1.
var endpoints = map[string]string{
	"/messages":               config.Anthropic,
	"/messages/count_tokens":  config.Anthropic,
	"/chat/completions":       config.OpenAI,
	"/responses":              config.OpenAI,
	"/responses/compact":      config.OpenAI,
	"/responses/input_tokens": config.OpenAI,
}

// probes are what agents ask for at their start, and can do without. They are refused without telling the user.
var probes = []string{"", "/", "/models", "/api/hello"}

// requestHeaders are the only headers of the agent's that are passed on. Each says how to read the body.
var requestHeaders = []string{
	"Anthropic-Version", "Anthropic-Beta", "Openai-Beta", "X-Openai-Internal-Codex-Responses-Lite",
}

// Options say where a relay leads.
type Options struct {
	Door    *outbound.Door
	Journal *journal.Journal
	// Providers has at most one server for each format. Each has passed CheckServer.
	Providers []config.Model
	// Agent, Run and Task mark the journal's entries. Task must have passed the filter.
	Agent, Run, Task string
	// Web lets through the tools that the provider would run itself.
	Web bool
	// Check, if set, runs before each request. Its error stops the request, and goes to Notice.
	Check func() error
	// Notice, if set, gets each distinct failure once, as one line for the user. It may be called from any goroutine.
	Notice func(string)
	// Desk, if set, answers Cordon's own commands inside the sandbox.
	Desk func(context.Context, Question) Answer
}

// Totals sum up the requests that were answered.
type Totals struct{ Requests, InputTokens, OutputTokens int }

// A Relay is an http.Handler.
type Relay struct {
	options Options
	server  *http.Server
	// slots holds a value for each request in progress.
	slots chan struct{}

	mu     sync.Mutex // guards the fields below
	told   map[string]bool
	totals Totals
}

// New returns a relay.
func New(o Options) *Relay {
	r := &Relay{options: o, slots: make(chan struct{}, maxParallel), told: map[string]bool{}}
	r.server = &http.Server{Handler: r, ReadHeaderTimeout: time.Minute, MaxHeaderBytes: 64 << 10,
		ErrorLog: log.New(io.Discard, "", 0)} // the terminal is the agent's
	return r
}

// Ready records that the agent starts. If it fails there is no journal, and nothing should start.
func (r *Relay) Ready() error {
	o := r.options
	start := journal.Entry{Kind: journal.Command, Run: o.Run, Agent: o.Agent, Detail: "wrap " + o.Agent}
	_, err := o.Journal.Add(start, nil)
	return err
}

// Serve answers on listener until Close, and closes it.
func (r *Relay) Serve(listener net.Listener) { _ = r.server.Serve(listener) }

// Close ends the requests in progress, and returns once their outcome is in the journal.
func (r *Relay) Close() {
	_ = r.server.Close()
	for deadline := time.Now().Add(5 * time.Second); len(r.slots) > 0 && time.Now().Before(deadline); {
		time.Sleep(time.Millisecond)
	}
	r.options.Journal.Wait()
}

// Totals returns the sums so far.
func (r *Relay) Totals() Totals {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.totals
}

func (r *Relay) ServeHTTP(w http.ResponseWriter, req *http.Request) {
	select {
	case r.slots <- struct{}{}:
		defer func() { <-r.slots }()
	case <-req.Context().Done():
		return
	}
	path := strings.TrimPrefix(req.URL.Path, "/v1")
	format := endpoints[path]
	i := slices.IndexFunc(r.options.Providers, func(m config.Model) bool { return m.Provider == format })
	switch {
	case req.URL.Host != "" || req.Method == http.MethodConnect:
		r.refuse(w, http.StatusForbidden, fmt.Sprintf(
			"the address %s was refused: the agent can reach only its model's provider", display.Short(req.URL.Host, 80)))
	case req.URL.Path == deskPath && r.options.Desk != nil:
		r.answer(w, req)
	case req.Method != http.MethodPost && slices.Contains(probes, path):
		writeError(w, http.StatusNotFound, "only model requests are passed on")
	case req.Method != http.MethodPost || format == "":
		r.refuse(w, http.StatusNotFound, fmt.Sprintf("%s was refused: only model requests are passed on "+
			"(POST to /v1/messages, /v1/responses or /v1/chat/completions)", display.Short(req.Method+" "+req.URL.Path, 80)))
	case i < 0:
		r.refuse(w, http.StatusBadRequest, config.NoProvider("other", []string{format}).Error())
	default:
		r.pass(w, req, r.options.Providers[i], path)
	}
}

// pass sends a model request on, if its body is allowed.
func (r *Relay) pass(w http.ResponseWriter, req *http.Request, provider config.Model, path string) {
	body, err := io.ReadAll(http.MaxBytesReader(w, req.Body, maxBody))
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		r.refuse(w, http.StatusRequestEntityTooLarge,
			fmt.Sprintf("the request is over the limit of %d MiB; start a new conversation", maxBody>>20))
		return
	} else if err != nil {
		writeError(w, http.StatusBadRequest, "the request broke off, and was not sent")
		return
	}
	model, err := inspect(body, r.options.Web)
	if err != nil {
		r.refuse(w, http.StatusBadRequest, err.Error())
		return
	}
	header := map[string]string{"Content-Type": "application/json"}
	if provider.Provider == config.Anthropic {
		header["Anthropic-Version"] = "2023-06-01"
	}
	for _, name := range requestHeaders {
		if values := req.Header.Values(name); len(values) > 0 {
			header[name] = strings.Join(values, ",")
		}
	}
	reply := &reply{w: w, provider: provider}
	err = r.options.Door.PostAs(req.Context(), provider, outbound.Request{
		URL: address(provider, path, req.URL.Query().Get("beta") == "true"), Header: header, Body: body, Relayed: true,
		Run: r.options.Run, Agent: r.options.Agent, Model: model, Check: r.options.Check,
		About: journal.About{Purpose: journal.ForAgent, Task: r.options.Task},
		Head:  reply.head, Read: reply.stream, Notice: func(text string) { r.tell(text) },
	})
	r.count(reply)
	if err != nil && !errors.Is(err, context.Canceled) {
		r.tell(reply.fail(err))
	}
	if err != nil && reply.started {
		panic(http.ErrAbortHandler) // net/http's way to cut the connection, so that half a reply does not look whole
	}
}

// address returns the provider's URL for one of the endpoints. Of the agent's query only beta=true goes along.
func address(provider config.Model, path string, beta bool) string {
	u, _ := url.Parse(provider.Endpoint())
	base := strings.TrimRight(u.Path, "/")
	for endpoint := range endpoints {
		base = strings.TrimSuffix(base, endpoint) // people paste a whole endpoint
	}
	if provider.Provider == config.Anthropic {
		base = strings.TrimSuffix(base, "/v1") + "/v1"
	}
	u.Path = base + path
	if beta {
		u.RawQuery = strings.TrimPrefix(u.RawQuery+"&beta=true", "&")
	}
	return u.String()
}

func (r *Relay) count(reply *reply) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if reply.started {
		r.totals.Requests++
		r.totals.InputTokens += reply.usage.InputTokens
		r.totals.OutputTokens += reply.usage.OutputTokens
	}
}

// refuse tells the agent, the user and the journal why nothing was sent.
func (r *Relay) refuse(w http.ResponseWriter, code int, why string) {
	if o := r.options; r.tell(why) {
		// Nothing is sent, so a journal that cannot be written changes nothing.
		_, _ = o.Journal.Add(journal.Entry{Kind: journal.Refusal, Run: o.Run, Agent: o.Agent, Detail: why}, nil)
	}
	writeError(w, code, why)
}

// tell gives the user a message, and reports whether it was new.
func (r *Relay) tell(message string) bool {
	r.mu.Lock()
	fresh := message != "" && !r.told[message] && len(r.told) < maxNotices
	if fresh {
		r.told[message] = true
	}
	r.mu.Unlock()
	if fresh && r.options.Notice != nil {
		r.options.Notice(message)
	}
	return fresh
}
