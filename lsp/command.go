package lsp

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"

	"go.lsp.dev/jsonrpc2"

	"cordon/zones"
)

// arguments is the one argument of every command. docs/protocol.md says which command takes which field.
type arguments struct {
	URI         string     `json:"uri"`
	Range       *textRange `json:"range,omitempty"`
	Level       string     `json:"level,omitempty"`
	Note        *string    `json:"note,omitempty"`
	PrivateNote *string    `json:"privateNote,omitempty"`
	Instruction string     `json:"instruction,omitempty"`
	Diagnostic  string     `json:"diagnostic,omitempty"`
	Chat        string     `json:"chat,omitempty"`
	Enabled     *bool      `json:"enabled,omitempty"`
	// Show, if false, leaves showing and asking to the caller.
	Show *bool `json:"show,omitempty"`

	Question string `json:"question,omitempty"`
	Choice   string `json:"choice,omitempty"`

	Diff    string   `json:"review,omitempty"`
	Accept  []string `json:"accept,omitempty"`
	Confirm []string `json:"confirm,omitempty"`
	Decline []string `json:"decline,omitempty"`

	Run     string `json:"run,omitempty"`
	Request int    `json:"request,omitempty"`
}

// An invocation is one use of a command.
type invocation struct {
	*request
	arguments
	*workspace
	path string
	// document is the snapshot that Range is in. For a file that is not open, it has the saved text.
	document *document
	// token is the editor's own for reports of progress, or nil.
	token any
}

func (c *invocation) shows() bool { return c.Show == nil || *c.Show }

// lines returns the lines of the command's range.
func (c *invocation) lines() (span, error) {
	if c.Range == nil || c.document == nil || c.document.real == "" {
		return span{}, errors.New(`this command needs the "uri" of a project's file and a "range"`)
	}
	return c.document.selected(*c.Range), nil
}

// level returns the command's level, or the usual one if it names none.
func (c *invocation) level(usual zones.Level) (level zones.Level, err error) {
	if c.Level == "" {
		return usual, nil
	}
	err = level.UnmarshalText([]byte(c.Level))
	return level, err
}

// A command starts on the message loop, so that its range is in the text that the project has.
var commands = map[string]func(*server, *invocation) (any, error){
	"cordon.lock":        func(s *server, c *invocation) (any, error) { return s.lock(c, false) },
	"cordon.relock":      func(s *server, c *invocation) (any, error) { return s.lock(c, true) },
	"cordon.unlock":      (*server).unlock,
	"cordon.setNotes":    (*server).setNotes,
	"cordon.dropLost":    (*server).dropLost,
	"cordon.allowSecret": (*server).allowSecret,
	"cordon.lockPath":    (*server).lockPath,
	"cordon.unlockPath":  (*server).unlockPath,
	"cordon.view":        (*server).showView,
	"cordon.journal":     (*server).showJournal,
	"cordon.ask":         (*server).ask,
	"cordon.answer":      (*server).answer,
	"cordon.cancel":      (*server).cancelRun,
	"cordon.review":      (*server).review,
	"cordon.apply":       (*server).apply,
	"cordon.discard":     (*server).discard,
	"cordon.undo":        (*server).undo,
	"cordon.fix":         (*server).fix,
	"cordon.chat":        (*server).chat,
	"cordon.explain":     (*server).explain,
	"cordon.realRun":     (*server).realRun,
	toggleCommand:        (*server).toggleSuggestions,
}

// toggleCommand is the only one that is about no project.
const toggleCommand = "cordon.toggleSuggestions"

// readingCommands change no text, lock or proposal, so an extension may use them when it hears of a change.
var readingCommands = []string{"cordon.view", "cordon.journal", "cordon.review", "cordon.explain", "cordon.realRun", "cordon.cancel", toggleCommand}

type commandParams struct {
	Command       string
	Arguments     []json.RawMessage
	WorkDoneToken any
}

func (s *server) executeCommand(r *request, p commandParams) (result any, err error) {
	c := &invocation{request: r, token: p.WorkDoneToken}
	if err = s.prepare(c, p); err == nil {
		result, err = commands[p.Command](s, c)
		if r.detach(); !slices.Contains(readingCommands, p.Command) {
			s.catchUp(c)
		}
	}
	if err != nil && !errors.Is(err, context.Canceled) && c.shows() {
		// Some editors only log a failed command.
		kind := messageError
		if errors.Is(err, zones.ErrCancelled) {
			kind = messageInfo
		}
		s.tell(kind, err.Error())
	}
	if errors.Is(err, zones.ErrCancelled) {
		return nil, context.Canceled
	}
	return result, err
}

// catchUp lets the next request for actions or hover see what c has done.
func (s *server) catchUp(c *invocation) {
	s.locked(func() { c.revisions++ })
	if d := s.source(c.URI); d != nil {
		s.inspectBriefly(d)
		s.publishZones(d)
	}
	s.takeStock(c.workspace)
	s.publishStatus(c.workspace)
	s.refreshSoon()
}

// prepare fills in c from the command's argument.
func (s *server) prepare(c *invocation, p commandParams) (err error) {
	invalid := func(format string, args ...any) error {
		return jsonrpc2.NewError(jsonrpc2.InvalidParams, p.Command+" "+fmt.Sprintf(format, args...))
	}
	switch {
	case commands[p.Command] == nil:
		return invalid("is not a command of Cordon")
	case p.Command == toggleCommand && len(p.Arguments) == 0:
		return nil
	case len(p.Arguments) != 1:
		return invalid(`takes one argument, an object with a "uri"`)
	}
	// A misspelt "level" or "note" must not pass for none.
	decoder := json.NewDecoder(bytes.NewReader(p.Arguments[0]))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&c.arguments); err != nil {
		return invalid("cannot take this argument: %v", err)
	}
	if p.Command == toggleCommand {
		return nil
	}
	if c.workspace, err = s.workspaceAt(c.URI); err != nil {
		return err
	}
	c.path = pathOf(c.URI)
	if c.document = s.document(c.URI); c.document == nil && c.Range != nil {
		content, err := os.ReadFile(c.path)
		if err != nil {
			return err
		}
		if c.document, err = s.newDocument(c.URI, string(content)); err != nil {
			return err
		}
	}
	if d := s.source(c.URI); d != nil {
		s.locked(func() { c.origin = d.uri })
		if !s.feeds(d) { // it is open twice, and the other was typed in last
			err = c.OpenBuffer(d.real, d.version, d.lines())
			s.locked(func() { c.buffers[d.real] = d })
		}
	}
	return err
}
