package lsp

import (
	"errors"

	"go.lsp.dev/protocol"

	"cordon/agent"
)

// A status is what an extension shows of a project in its status bar.
type status struct {
	Root         string           `json:"root"`
	Model        string           `json:"model"`
	ModelProblem string           `json:"modelProblem,omitempty"`
	Running      bool             `json:"running"`
	Chat         string           `json:"chat,omitempty"`
	Pending      int              `json:"pending"`
	CanUndo      bool             `json:"canUndo"`
	Suggestions  suggestionStatus `json:"suggestions"`
}

type suggestionStatus struct {
	Enabled bool   `json:"enabled"`
	On      bool   `json:"on"`
	Why     string `json:"why,omitempty"`
	Failing bool   `json:"failing,omitempty"`
}

// status returns the state of suggestions, given the reason why there are none, or nil.
func (s *suggestions) status(why error) suggestionStatus {
	now := suggestionStatus{Enabled: s.enabled.Load(), On: why == nil, Failing: errors.Is(why, agent.ErrFailing)}
	if why != nil {
		now.Why = why.Error()
	}
	return now
}

// statusOf returns the status of w. With a position, that of suggestions is for that place in d.
func (s *server) statusOf(w *workspace, d *document, at *protocol.Position) status {
	// A run reloads the proposal before it ends, so in this order a finished run never goes with an old count.
	run, review := w.runs.state(), w.reviews.state()
	now := status{Root: w.uri(""), Running: run.running, Chat: run.chat}
	now.Pending, now.CanUndo = review.pending, review.lastRun != nil
	model, err := agent.Author()
	if err == nil {
		err = model.Check()
	}
	if now.Model = model.Name; err != nil {
		now.ModelProblem = s.editor.inOwnWords(err.Error())
	}
	why := s.whyNoSuggestions(w)
	if why == nil && at != nil {
		why = s.documents.whyNoSuggestionAt(d, *at)
	}
	if why == nil {
		why = whyNotAutomatic(w)
	}
	now.Suggestions = s.suggestions.status(why)
	now.Suggestions.Why = s.editor.inOwnWords(now.Suggestions.Why)
	return now
}

func (s *server) publishStatus(w *workspace) {
	s.editor.publish(topic{"cordon/status", w.Root()}, func() any { return s.statusOf(w, nil, nil) })
}

func queryStatus(q query) (any, error) {
	s, w := q.server, q.workspace
	// A query with a position comes at each move of the cursor, which is too often to reload.
	if q.Position == nil || !w.reviews.state().loaded {
		w.reviews.reload(w.Project)
	}
	return s.statusOf(w, q.document, q.Position), nil
}
