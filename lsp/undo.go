package lsp

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"go.lsp.dev/protocol"

	"cordon/zones"
)

const answerKeep = "Undo the rest"

// An undoPoint is a run that can be undone, or has just been. Only a list of them has tasks and times.
type undoPoint struct {
	Run     string    `json:"run"`
	Task    *string   `json:"task,omitempty"`
	Files   []string  `json:"files"`
	Time    time.Time `json:"time,omitzero"`
	Unsaved []string  `json:"unsaved,omitempty"`
}

func (c *invocation) undo() (any, error) {
	c.detach()
	undo := func(run string, keep []string) (zones.UndoPoint, error) {
		c.reviews.applying.Lock()
		defer c.reviews.applying.Unlock()
		return c.UndoExcept(run, keep, c.editBuffers)
	}
	undone, err := undo(c.Run, nil)
	if conflict, ok := errors.AsType[*zones.UndoConflict](err); ok && conflict.Others > 0 {
		question := fmt.Sprintf("%v. Keep %s and undo the rest?", err, strings.Join(conflict.Files, ", "))
		if answer, _ := c.editor.choose(c.ctx, protocol.MessageTypeWarning, question, answerKeep); answer == answerKeep {
			undone, err = undo(conflict.Run, conflict.Files)
		}
	}
	if err != nil {
		return nil, err
	}
	c.inform("undid run " + undone.Run + " in " + strings.Join(undone.Files, ", ") + c.unsavedNote())
	return undoPoint{Run: undone.Run, Files: undone.Files, Unsaved: c.unsaved}, nil
}

func listUndoPoints(q query) (any, error) {
	points, err := q.workspace.UndoPoints()
	listed := []undoPoint{}
	for _, point := range points {
		listed = append(listed, undoPoint{point.Run, new(taskOf(point.Task)), point.Files, point.Time, nil})
	}
	return listed, err
}
