package lsp

import (
	"cordon/agent"
	"cordon/zones"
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

func (s *server) statusOf(w *workspace) status {
	a := s.activity(w)
	now := status{Root: w.uri(""), Running: a.running, Chat: a.chat, Pending: a.pending, CanUndo: a.lastRun != nil}
	model, err := agent.Author()
	if err == nil {
		err = model.Check()
	}
	if now.Model = model.Name; err != nil {
		now.ModelProblem = err.Error()
	}
	now.Suggestions = s.suggestionStatus(s.whyNoSuggestions(w))
	return now
}

func (s *server) publishStatus(w *workspace) {
	s.publish("cordon/status", w.Root(), func() any { return s.statusOf(w) })
}

type placeParams struct {
	URI      string
	Position *position
}

func (s *server) status(r *request, p placeParams) (any, error) {
	d := s.document(p.URI)
	w, err := s.workspaceAt(p.URI)
	if err != nil {
		return nil, err
	}
	r.detach()
	if p.Position == nil || !s.activity(w).stocked {
		s.takeStock(w) // with a position, this is asked at each move of the cursor
	}
	now := s.statusOf(w)
	if p.Position != nil && now.Suggestions.On {
		now.Suggestions = s.suggestionStatus(s.whyNoSuggestionAt(d, *p.Position))
	}
	return now, nil
}

func (s *server) undoPoints(r *request, p placeParams) (any, error) {
	r.detach()
	w, err := s.workspaceAt(p.URI)
	if err != nil {
		return nil, err
	}
	points, err := w.UndoPoints()
	listed := []object{}
	for _, point := range points {
		listed = append(listed, object{"run": point.Run, "task": taskOf(point.Task), "files": point.Files})
	}
	return listed, err
}

// takeStock notes whether w has a proposal to review, and a run to undo.
func (s *server) takeStock(w *workspace) {
	w.stocking.Lock()
	defer w.stocking.Unlock()
	pending, by := 0, ""
	if review, err := w.Review(); err != nil {
		pending = 1 // so that the user is led to the error, and can discard it
	} else {
		pending, by = len(review.Hunks()), review.Run
	}
	var last *zones.UndoPoint
	if points, _ := w.UndoPoints(); len(points) > 0 {
		last = &points[0]
	}
	s.locked(func() { w.pending, w.proposedBy, w.lastRun, w.stocked = pending, by, last, true })
}
