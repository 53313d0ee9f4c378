package lsp

import (
	"context"
	"errors"
	"os"
	"slices"
	"time"

	"cordon/agent"
)

const (
	// suggestionPause is how long typing must pause before a suggestion is asked for.
	suggestionPause = 150 * time.Millisecond
	// invoked is the trigger of a suggestion that the user has asked for with a key.
	invoked = 1
)

type suggestionStatus struct {
	Enabled bool   `json:"enabled"`
	On      bool   `json:"on"`
	Why     string `json:"why,omitempty"`
	Failing bool   `json:"failing,omitempty"`
}

func (s *server) suggestionStatus(why error) suggestionStatus {
	now := suggestionStatus{Enabled: s.suggesting.Load(), On: why == nil, Failing: errors.Is(why, agent.ErrFailing)}
	if why != nil {
		now.Why = why.Error()
	}
	return now
}

// whyNoSuggestions returns the reason that holds for all of w, or nil.
func (s *server) whyNoSuggestions(w *workspace) error {
	var isFolder bool
	s.locked(func() { isFolder = slices.Contains(s.folders, w.Root()) })
	home, _ := os.UserHomeDir()
	switch {
	case !s.suggesting.Load():
		return errors.New("you have turned them off")
	case !marked(w.Project) && (!isFolder || w.Root() == home):
		// Such as the old version of a locked file, which a diff tool has put in /tmp.
		return errors.New("this file is in no project")
	case s.isReading(w):
		return errors.New("the project is still being read")
	}
	return w.suggester.Ready()
}

var errNotSource = errors.New("this buffer is not an open file of a project")

func (s *server) whyNoSuggestionAt(d *document, p position) error {
	if d == nil || !s.feeds(d) {
		return errNotSource
	}
	line, column := d.locate(p)
	return d.workspace.suggester.Available(d.real, line, column)
}

func (s *server) inlineCompletion(r *request, p struct {
	documentParams
	Context struct{ TriggerKind int }
}) (any, error) {
	items := []object{}
	s.dropSuggestion()
	d := s.source(p.TextDocument.URI)
	if d == nil || !s.feeds(d) {
		return object{"items": items}, nil
	}
	ctx, cancel := context.WithCancel(r.ctx)
	defer cancel()
	s.locked(func() { s.cancelSuggestion = cancel })
	r.detach()
	if p.Context.TriggerKind != invoked {
		pause(ctx, suggestionPause)
	}
	if ctx.Err() == nil && s.whyNoSuggestions(d.workspace) == nil {
		line, column := d.locate(p.Position)
		text, err := d.workspace.suggester.Suggest(ctx, d.real, line, column)
		if text != "" && ctx.Err() == nil {
			items = append(items, object{"insertText": d.withEnds(text), "range": textRange{p.Position, p.Position}})
		}
		if errors.Is(err, agent.ErrFailing) {
			s.log(messageWarning, printable("suggestions: "+err.Error()))
			s.publishStatus(d.workspace)
		}
	}
	return object{"items": items}, r.ctx.Err()
}

// dropSuggestion gives up the suggestion that is under way, if there is one.
func (s *server) dropSuggestion() {
	s.locked(func() {
		if s.cancelSuggestion != nil {
			s.cancelSuggestion()
		}
	})
}

func (s *server) toggleSuggestions(c *invocation) (any, error) {
	enabled := !s.suggesting.Load()
	if c.Enabled != nil {
		enabled = *c.Enabled
	}
	s.suggesting.Store(enabled)
	s.dropSuggestion()
	c.detach()
	for _, w := range s.allWorkspaces() {
		s.publishStatus(w)
	}
	return object{"enabled": enabled}, nil
}

// toggleCommands are for a client that has suggestions, but no extension to turn them off with.
func (s *server) toggleCommands(d *document) []command {
	if s.client.isExtension() || s.client.Capabilities.TextDocument.InlineCompletion == nil {
		return nil
	}
	title := "turn suggestions on"
	if s.suggesting.Load() {
		title = "turn suggestions off"
	}
	return []command{d.command(title, toggleCommand, arguments{})}
}
