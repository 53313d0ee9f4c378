// Package outbound is the only door through which Cordon itself makes a request.
//
// Every attempt, first or repeated, is in the journal and on disk before a
// connection is opened: no record, no request. Before that, the project's
// policy is asked as it is at that moment. A request to a model goes to
// the URL it names (through the user's HTTPS_PROXY or HTTP_PROXY, if set) and
// nowhere else: redirects are not followed. Its headers and its URL's query,
// which may carry keys, are neither recorded nor put in errors. A request for
// a web page carries only its URL, and goes only to a public address.
package outbound

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"time"
	"unicode/utf8"

	"cordon/agent/internal/journal"
)

const (
	maxRequest   = 32 << 20
	maxResponse  = 64 << 20
	maxErrorBody = 64 << 10
)

// Door sends requests. It is safe for concurrent use.
type Door struct {
	// Sleep waits between attempts; tests replace it before the first request.
	Sleep func(context.Context, time.Duration) error
	Web   Web

	journal   *journal.Journal
	policy    Policy
	transport http.RoundTripper // unlike an http.Client, it knows no redirects or cookies
	stall     time.Duration
}

// A Policy says whether a request may go to the model at provider now. For a web page provider is nil.
// Its error is for the user, and is returned as it is.
type Policy func(provider *url.URL) error

// Anywhere is the Policy for a door that serves no project.
func Anywhere(*url.URL) error { return nil }

// New returns a door that records in j, and sends only what policy allows.
func New(j *journal.Journal, policy Policy) *Door {
	return &Door{
		Sleep:   sleep,
		Web:     Web{Reachable: public, Time: 30 * time.Second},
		journal: j,
		policy:  policy,
		transport: &http.Transport{
			Proxy:               http.ProxyFromEnvironment,
			DialContext:         (&net.Dialer{Timeout: 10 * time.Second}).DialContext,
			TLSHandshakeTimeout: 15 * time.Second,
			IdleConnTimeout:     30 * time.Second,
			ForceAttemptHTTP2:   true,
		},
		// A local model can read a long prompt for minutes before it answers.
		stall: 10 * time.Minute,
	}
}

// Request is one request to a provider, and what to do with its answer.
type Request struct {
	Method string // POST if empty
	URL    string
	Header map[string]string
	Body   []byte

	// Relayed is set if the answer goes to a client that tries again by itself.
	// Then only an attempt that got no answer is repeated, and without a Notice.
	Relayed bool

	// These go only into the journal.
	Run, Agent, Model string
	About             journal.About
	Files             []journal.File
	Untraced          int // as in journal.Entry

	// Read consumes a successful response, afresh for each attempt. Its
	// error is final unless it is marked with [Transient].
	Read func(io.Reader) (Usage, error)

	// These may be nil.
	Check    func() error            // runs before each attempt; an error is returned as it is, and nothing is sent
	Head     func(http.Header)       // gets the headers of any response
	Notice   func(string)            // is called for each retry
	Hopeless func(*StatusError) bool // reports that a 429 or 5xx is not worth repeating
}

// Usage is what the server says that an attempt cost.
type Usage struct{ InputTokens, OutputTokens int }

// Post sends r, and again a bounded number of times after a transient
// failure. If ctx ends, the error is ctx.Err().
func (d *Door) Post(ctx context.Context, r Request) error {
	if len(r.Body) > maxRequest {
		return fmt.Errorf("the request is over the limit of %d MiB and was not sent; start again with a smaller task",
			maxRequest>>20)
	}
	for attempt := 1; ; attempt++ {
		if err := ctx.Err(); err != nil {
			return err
		}
		if r.Check != nil {
			if err := r.Check(); err != nil {
				return err
			}
		}
		err := d.attempt(ctx, r)
		wait, attempts := backoff(err, attempt, r.Hopeless)
		if attempts == 1 || r.Relayed && !Unreachable(err) {
			return err
		}
		if attempt >= attempts {
			return fmt.Errorf("%w (tried %d times)", err, attempt)
		}
		if r.Notice != nil && !r.Relayed {
			r.Notice(fmt.Sprintf("%s; trying again in %s (attempt %d of %d)", cause(err), wait, attempt+1, attempts))
		}
		if err := d.Sleep(ctx, wait); err != nil {
			return err
		}
	}
}

// attempt records r, sends it once, and records the outcome.
func (d *Door) attempt(ctx context.Context, r Request) error {
	req, err := http.NewRequest(cmp.Or(r.Method, http.MethodPost), r.URL, bytes.NewReader(r.Body))
	if err != nil || req.URL.Host == "" || req.URL.Scheme != "http" && req.URL.Scheme != "https" {
		return errors.New("the server's address is not an http:// or https:// URL; correct the base URL")
	}
	if err := d.policy(req.URL); err != nil {
		return err
	}
	req.GetBody = nil // with GetBody, net/http could repeat the request without a journal entry
	req.Header.Set("User-Agent", "cordon")
	for name, value := range r.Header {
		req.Header.Set(name, value)
	}

	entry := journal.Entry{
		Kind: journal.Request, Run: r.Run, Agent: r.Agent, Model: r.Model, Files: r.Files, Status: "unfinished",
		URL:        (&url.URL{Scheme: req.URL.Scheme, Host: req.URL.Host, Path: req.URL.Path}).String(),
		Characters: utf8.RuneCount(r.Body), Untraced: r.Untraced, About: r.About,
	}
	for _, f := range r.Files {
		entry.Concealed += f.Concealed
	}
	id, err := d.journal.Add(entry, r.Body)
	if err != nil {
		return fmt.Errorf("%w: %w", ErrUnrecorded, err)
	}

	usage, err := d.exchange(req.WithContext(ctx), entry.URL, r)
	if err != nil && ctx.Err() != nil {
		err = ctx.Err()
	}
	// The request is already in the journal, so a failure to record its outcome is only reported.
	if err := d.journal.Finish(id, usage.InputTokens, usage.OutputTokens, status(err)); err != nil && r.Notice != nil {
		r.Notice(err.Error())
	}
	return err
}

// exchange sends req and passes its answer to r.Read. where is the URL as errors may give it.
func (d *Door) exchange(req *http.Request, where string, r Request) (Usage, error) {
	ctx, stop := context.WithCancelCause(req.Context())
	defer stop(nil)
	silence := time.AfterFunc(d.stall, func() {
		stop(fmt.Errorf("%s sent nothing for %s; check the server, or use a faster model", where, d.stall))
	})
	defer silence.Stop()

	resp, err := d.transport.RoundTrip(req.WithContext(ctx))
	if err != nil {
		if ctx.Err() != nil {
			return Usage{}, context.Cause(ctx)
		}
		return Usage{}, &connectionError{where, err}
	}
	defer resp.Body.Close()
	if r.Head != nil {
		r.Head(resp.Header)
	}
	if resp.StatusCode/100 != 2 {
		body, err := io.ReadAll(io.LimitReader(resp.Body, maxErrorBody))
		cut := err != nil || len(body) == maxErrorBody
		return Usage{}, &StatusError{URL: where, Code: resp.StatusCode, Body: body, Cut: cut, header: resp.Header}
	}

	body, received := resp.Body, 0
	usage, err := r.Read(readerFunc(func(p []byte) (int, error) {
		silence.Reset(d.stall)
		n, err := body.Read(p)
		if received += n; received > maxResponse {
			stop(fmt.Errorf("the answer from %s is over the limit of %d MiB; set max_tokens to end it sooner",
				where, maxResponse>>20))
			return 0, context.Cause(ctx)
		}
		return n, err
	}))
	if err != nil && ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	return usage, err
}

type readerFunc func([]byte) (int, error)

func (f readerFunc) Read(p []byte) (int, error) { return f(p) }
