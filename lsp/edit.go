package lsp

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"cordon/zones"
)

// echoTime is how long an editor has for what needs no user: to show a document, or to report a text that it has made.
const echoTime = 5 * time.Second

// An awaitedText is what a document is about to hold.
type awaitedText struct {
	lines   []string
	arrived chan struct{}
}

// see notes whether d has the text. Editors differ on a final line end, so that does not count.
func (a *awaitedText) see(d *document) {
	if a != nil && slices.Equal(a.lines, withoutFinalEnd(d.lines())) {
		nudge(a.arrived)
	}
}

func withoutFinalEnd(lines []string) []string {
	for len(lines) > 0 && lines[len(lines)-1] == "" {
		lines = lines[:len(lines)-1]
	}
	return lines
}

// editor changes open buffers through workspace/applyEdit. It returns once the
// editor has reported their new text: Neovim answers "applied" even when it
// has skipped an edit to a newer version. The user cannot cancel it half way.
func (s *server) editor(w *workspace) zones.Editor {
	return func(changes []zones.BufferChange) error {
		awaited := map[string]*awaitedText{}
		defer s.locked(func() {
			for path := range awaited {
				delete(s.awaited, path)
			}
		})
		var steps []object
		unversioned := map[string][]textEdit{}
		for _, change := range changes {
			var d *document
			s.locked(func() { d = w.buffers[change.Path] })
			if d == nil || d.version != change.Version || !slices.Equal(d.lines(), change.Lines) {
				return fmt.Errorf("%s is being edited; try again", filepath.Base(change.Path))
			}
			if len(change.Edits) > 0 && change.NewPath != "" {
				unversioned[d.uri] = d.edits(change.Edits)
				steps = append(steps, object{"textDocument": object{"uri": d.uri, "version": d.version}, "edits": unversioned[d.uri]})
			}
			if change.NewPath != change.Path {
				step, err := s.fileOperation(d, change.NewPath)
				if err != nil {
					return err
				}
				steps = append(steps, step)
			} else if after := d.after(change.Edits); !slices.Equal(after, change.Lines) {
				awaited[d.path] = &awaitedText{withoutFinalEnd(after), make(chan struct{}, 1)}
				s.locked(func() { s.awaited[d.path] = awaited[d.path] })
			}
		}
		edit := object{"documentChanges": steps}
		if !s.client.Capabilities.Workspace.WorkspaceEdit.DocumentChanges {
			edit = object{"changes": unversioned}
		}
		if err := s.applyEdit(edit); err != nil {
			return err
		}
		s.followOrigin(w, changes)
		return s.awaitTexts(awaited)
	}
}

// fileOperation returns the step that renames d, or deletes it if newPath is "".
func (s *server) fileOperation(d *document, newPath string) (object, error) {
	kind, step := "delete", object{"uri": d.uri}
	if newPath != "" {
		kind, step = "rename", object{"oldUri": d.uri, "newUri": uriOf(newPath)}
	}
	if can := s.client.Capabilities.Workspace.WorkspaceEdit; !can.DocumentChanges || !slices.Contains(can.ResourceOperations, kind) {
		return nil, fmt.Errorf("this editor cannot %s an open file; close %s and try again", kind, filepath.Base(d.path))
	}
	step["kind"] = kind
	return step, nil
}

func (s *server) applyEdit(edit object) error {
	var result struct {
		Applied       bool
		FailureReason string
	}
	if err := s.call(s.ctx, "workspace/applyEdit", object{"label": "Cordon", "edit": edit}, &result); err != nil {
		return fmt.Errorf("the editor could not make the edit (%w); close the file and run `cordon apply`", err)
	}
	if !result.Applied {
		return fmt.Errorf("the editor refused the edit (%s); try again", cmp.Or(result.FailureReason, "it gave no reason"))
	}
	return nil
}

// followOrigin keeps the way back to the user's file when that is renamed or deleted.
func (s *server) followOrigin(w *workspace, changes []zones.BufferChange) {
	s.locked(func() {
		for _, change := range changes {
			if change.NewPath == change.Path || pathOf(w.origin) != change.Path {
				continue
			}
			if w.origin = ""; change.NewPath != "" {
				w.origin = uriOf(change.NewPath)
			}
			return
		}
	})
}

func (s *server) awaitTexts(awaited map[string]*awaitedText) error {
	deadline := time.After(echoTime)
	for path, text := range awaited {
		select {
		case <-text.arrived:
		case <-s.ctx.Done():
			return nil // the editor said that it was done, and has left
		case <-deadline:
			return fmt.Errorf("the editor did not report the new text of %s, so the proposal is kept; look at the file and review again", filepath.Base(path))
		}
	}
	return nil
}
