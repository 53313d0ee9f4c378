package conceal

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"cordon/zones/internal/draft"
	"cordon/zones/internal/notebook"
	"cordon/zones/internal/proposal"
	"cordon/zones/internal/text"
	"cordon/zones/internal/view"
)

// PointedAt opens a file by the path that the user knows. quick is as for Renderer.Page.
// Its errors are for the user: for a closed file they give the cause and the remedy.
func (r *Reader) PointedAt(path string, quick bool) (*view.File, error) {
	name, err := r.snapshot.Project.Name(path)
	if err != nil {
		return nil, err
	}
	shown := r.Mask(name)
	if change := r.Proposal.Origin(name); change != nil && change.To != "" {
		shown = change.Name
	}
	h, err := r.Locate(shown)
	if err == nil {
		h.quick = quick
		err = r.Render(&h.File)
	}
	if errors.Is(err, view.ErrNoFile) {
		if source, _ := r.snapshot.Source(name); source.Exists() && source.Closed() {
			return nil, fmt.Errorf("%s is closed: %s", name, source.Verdict.Why)
		}
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return &h.File, nil
}

// Cursor places the user's cursor on a page. line and column count from 0, the column in bytes of the real line.
// Its error tells the user why nothing may be suggested there.
func (c *Conversation) Cursor(path string, line, column int) (*draft.Cursor, error) {
	r, err := c.Reader(false) // A suggestion goes into the buffer as it is, without the proposal.
	if err != nil {
		return nil, err
	}
	f, err := r.PointedAt(path, true)
	if err != nil {
		return nil, err
	}
	h := handleOf(f)
	if notebook.Named(h.Source.Name) {
		return nil, errors.New("a notebook gets no suggestions")
	}
	if line < 0 || line >= len(h.Source.Lines) {
		return nil, errors.New("the cursor is outside the file")
	}
	for _, seg := range f.Base.Segments {
		if seg.Level.Protected() && seg.Level > f.Level && seg.Span.Has(line) {
			return nil, fmt.Errorf("these lines are %s", seg.Level)
		}
	}
	if f.Level.Protected() {
		return nil, fmt.Errorf("the file is %s", f.Level)
	}
	cursor := &draft.Cursor{File: f, Line: line, Row: f.Base.RowsOf(text.Line(line)).Start}
	real, row := h.Source.Lines[line], f.Base.Rows[cursor.Row]
	column = max(0, min(column, len(real)))
	before, after := real[:column], real[column:]
	switch {
	case strings.HasPrefix(row, before):
		cursor.Column = column
	case strings.HasSuffix(row, after):
		cursor.Column = len(row) - len(after)
	default:
		return nil, errors.New("the cursor is at a masked value")
	}
	// If the user takes the suggestion, its lines count as the model's.
	cursor.Expect = func(suggestion string, rows []string) {
		edit := proposal.Edit{Shown: rows}
		edit.Old, edit.New = text.Line(line), strings.Split(before+suggestion+after, "\n")
		file := proposal.Apply(h.Source.File, []proposal.Edit{edit}, slices.Collect(maps.Values(h.Masks)))
		c.Concealer.Project.ExpectSuggested(h.Source.Abs, file)
	}
	r.MarkSent(f)
	return cursor, nil
}
