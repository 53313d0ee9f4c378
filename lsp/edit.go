package lsp

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"cordon/zones"
)

// An awaitedText is what a document is about to hold.
type awaitedText struct {
	lines   []string
	arrived chan struct{}
}

// check signals if d has the text. Editors differ on a final line end, so that does not count. a may be nil.
func (a *awaitedText) check(d *document) {
	if a != nil && slices.Equal(a.lines, withoutFinalEnd(d.lines())) {
		signal(a.arrived)
	}
}

func withoutFinalEnd(lines []string) []string {
	for len(lines) > 0 && lines[len(lines)-1] == "" {
		lines = lines[:len(lines)-1]
	}
	return lines
}

// editBuffers is the zones.Editor of the command's project.
func (c *invocation) editBuffers(changes []zones.BufferChange) error {
	if err := c.documents.edit(c.workspace, changes); err != nil {
		return err
	}
	for _, change := range changes {
		if change.NewPath != "" && len(change.Edits) > 0 {
			name, _ := c.within(change.NewPath)
			c.unsaved = append(c.unsaved, name)
		}
	}
	return nil
}

// unsavedNote returns the end of a message that names the open files which c has changed, or "".
func (c *invocation) unsavedNote() string {
	if len(c.unsaved) == 0 {
		return ""
	}
	return "; not saved yet: " + strings.Join(c.unsaved, ", ")
}

// edit changes open files through workspace/applyEdit. It returns once the
// editor has reported their new text: Neovim answers "applied" even when it
// has skipped an edit to a newer version. The user cannot cancel it half way.
func (ds *documents) edit(w *workspace, changes []zones.BufferChange) error {
	awaited := map[string]*awaitedText{}
	defer ds.mu.with(func() {
		for path := range awaited {
			delete(ds.awaited, path)
		}
	})
	versioned := protocol.WorkspaceEdit{}
	plain := protocol.WorkspaceEdit{Changes: map[uri.URI][]protocol.TextEdit{}}
	for _, change := range changes {
		d := ds.activeAt(bufferKey{w, change.Path})
		if d == nil || d.version != change.Version || !slices.Equal(d.lines(), change.Lines) {
			return fmt.Errorf("%s is being edited; try again", filepath.Base(change.Path))
		}
		if len(change.Edits) > 0 && change.NewPath != "" {
			edits := d.edits(change.Edits)
			plain.Changes[uri.URI(d.uri)] = edits
			versioned.DocumentChanges = append(versioned.DocumentChanges, d.versioned(edits))
		}
		if change.NewPath != change.Path {
			step, err := ds.editor.fileOperation(d, change.NewPath)
			if err != nil {
				return err
			}
			versioned.DocumentChanges = append(versioned.DocumentChanges, step)
		} else if after := d.after(change.Edits); !slices.Equal(after, change.Lines) {
			awaited[d.path] = &awaitedText{withoutFinalEnd(after), make(chan struct{}, 1)}
			ds.mu.with(func() { ds.awaited[d.path] = awaited[d.path] })
		}
	}
	edit := plain
	if ds.editor.takesDocumentChanges {
		edit = versioned
	}
	if err := ds.editor.applyEdit(edit); err != nil {
		return err
	}
	w.reviews.followOrigin(changes)
	return ds.editor.await(awaited)
}

// versioned returns edits as a step that holds only for this version of d.
func (d *document) versioned(edits []protocol.TextEdit) *protocol.TextDocumentEdit {
	step := &protocol.TextDocumentEdit{}
	step.TextDocument.URI, step.TextDocument.Version = uri.URI(d.uri), new(int32(d.version))
	for _, edit := range edits {
		step.Edits = append(step.Edits, &edit)
	}
	return step
}

// fileOperation returns the step that renames d, or deletes it if newPath is "".
func (e *editor) fileOperation(d *document, newPath string) (step protocol.DocumentChange, err error) {
	kind := protocol.ResourceOperationKindDelete
	step = &protocol.DeleteFile{Kind: string(kind), URI: uri.URI(d.uri)}
	if newPath != "" {
		kind = protocol.ResourceOperationKindRename
		step = &protocol.RenameFile{Kind: string(kind), OldURI: uri.URI(d.uri), NewURI: uri.File(newPath)}
	}
	if !e.takesDocumentChanges || !slices.Contains(e.fileOperations, kind) {
		return nil, fmt.Errorf("this editor cannot %s an open file; close %s and try again", kind, filepath.Base(d.path))
	}
	return step, nil
}

func (e *editor) applyEdit(edit protocol.WorkspaceEdit) error {
	params := &protocol.ApplyWorkspaceEditParams{Label: new("Cordon"), Edit: edit}
	var result protocol.ApplyWorkspaceEditResult
	if err := e.call(e.ctx, protocol.MethodWorkspaceApplyEdit, params, &result); err != nil {
		return fmt.Errorf("the editor could not make the edit (%w); close the file and apply again", err)
	}
	if !result.Applied {
		reason := cmp.Or(valueOf(result.FailureReason), "it gave no reason")
		return fmt.Errorf("the editor refused the edit (%s); try again", reason)
	}
	return nil
}

// await waits until the editor has reported the text of each path.
func (e *editor) await(texts map[string]*awaitedText) error {
	deadline := time.After(replyTime)
	for path, text := range texts {
		select {
		case <-text.arrived:
		case <-e.ctx.Done():
			return nil // The editor said that it was done, and has left.
		case <-deadline:
			return fmt.Errorf("the editor did not report the new text of %s, so the proposal is kept; "+
				"look at the file and review again", filepath.Base(path))
		}
	}
	return nil
}
