// Package replay is a scripted stand-in for a model, for demonstrations and
// tests. It listens on loopback only, and streams its turns in order whatever
// it is asked: in Anthropic's format on a path that ends in /messages, and in
// OpenAI's on one that ends in /chat/completions. It counts no tokens.
package replay

import (
	"bytes"
	"fmt"
	"io"
	"net"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"
)

// Call is a tool call.
type Call struct {
	Name      string
	Arguments map[string]any
}

// Turn is the answer to one request.
type Turn struct {
	Text   string
	Calls  []Call
	Before func() // if set, runs when the request has arrived, before it is answered
}

// Server is a running replay.
type Server struct {
	url     string
	server  *http.Server
	replies []reply

	mu       sync.Mutex
	requests [][]byte
}

// Start serves turns on a free port. Past the last turn, it answers with text
// that says so. Call IDs depend only on a call's place in the script.
func Start(turns ...Turn) (*Server, error) {
	s := &Server{}
	for i, turn := range slices.Concat(turns, []Turn{{Text: "The replay has no more turns."}}) {
		r, err := prepare(i+1, turn)
		if err != nil {
			return nil, err
		}
		s.replies = append(s.replies, r)
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, fmt.Errorf("cannot start the replay: %w", err)
	}
	s.url = "http://" + listener.Addr().String()
	s.server = &http.Server{Handler: http.HandlerFunc(s.answer), ReadHeaderTimeout: time.Minute}
	go func() { _ = s.server.Serve(listener) }() // ends with Close
	return s, nil
}

// URL returns the server's address, with no path.
func (s *Server) URL() string { return s.url }

// Requests returns the body of each request so far, in order.
func (s *Server) Requests() [][]byte {
	s.mu.Lock()
	defer s.mu.Unlock()
	bodies := make([][]byte, len(s.requests))
	for i, body := range s.requests {
		bodies[i] = bytes.Clone(body)
	}
	return bodies
}

// Close stops the server, without waiting for a turn in progress.
func (s *Server) Close() { _ = s.server.Close() }

func (s *Server) answer(w http.ResponseWriter, r *http.Request) {
	var stream func(reply, io.Writer)
	switch {
	case strings.HasSuffix(r.URL.Path, "/messages"):
		stream = reply.anthropic
	case strings.HasSuffix(r.URL.Path, "/chat/completions"):
		stream = reply.openAI
	}
	if stream == nil || r.Method != http.MethodPost {
		http.NotFound(w, r)
		return
	}
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, 64<<20))
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	s.mu.Lock()
	next := s.replies[min(len(s.requests), len(s.replies)-1)]
	s.requests = append(s.requests, body)
	s.mu.Unlock()

	if next.before != nil {
		next.before()
	}
	w.Header().Set("Content-Type", "text/event-stream")
	stream(next, w)
}
