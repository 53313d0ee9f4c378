package zones

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"cordon/zones/internal/diff"
	"cordon/zones/internal/guard"
	"cordon/zones/internal/page"
	"cordon/zones/internal/parallel"
	"cordon/zones/internal/proposal"
	"cordon/zones/internal/secrets"
	"cordon/zones/internal/text"
)

// A Spot is the user's cursor in the view of a file, for an inline suggestion.
type Spot struct {
	Path string
	// Before and After are the view's text on either side of the cursor.
	Before, After string

	project *Project
	file    *viewed
	// column is the cursor's byte in the real line, and shown its byte in the row.
	line, row, column, shown int
	// prepared waits for Prepare's work.
	prepared func()
}

// Spot returns the spot at a line and a column of a file, both from 0, the
// column in bytes. Its error tells the user why nothing may be suggested there.
func (v *View) Spot(path string, line, column int) (*Spot, error) {
	r, err := v.begin()
	if err != nil {
		return nil, err
	}
	r.typing, r.proposal = true, &proposal.Proposal{} // a suggestion goes into the buffer as it is
	f, err := r.pointedAt(path)
	if err != nil {
		return nil, err
	}
	if line < 0 || line >= len(f.source.Lines) {
		return nil, errors.New("the cursor is outside the file")
	}
	if f.level.Protected() {
		return nil, fmt.Errorf("the file is %s", f.level)
	}
	for _, seg := range f.base.Segments {
		if seg.Level.Protected() && seg.Span.Has(line) {
			return nil, fmt.Errorf("these lines are %s", seg.Level)
		}
	}
	s := &Spot{Path: f.change.Name, project: v.project, file: f, line: line, row: f.base.RowsOf(text.Span{Start: line, End: line + 1}).Start}
	real, row := f.source.Lines[line], f.base.Rows[s.row]
	switch s.column = max(0, min(column, len(real))); {
	case strings.HasPrefix(row, real[:s.column]):
		s.shown = s.column
	case strings.HasSuffix(row, real[s.column:]):
		s.shown = len(row) - len(real[s.column:])
	default:
		return nil, errors.New("the cursor is at a masked value")
	}
	whole, cursor := strings.Join(f.base.Rows, "\n"), s.row+s.shown
	for _, above := range f.base.Rows[:s.row] {
		cursor += len(above)
	}
	s.Before, s.After = whole[:cursor], whole[cursor:]
	v.served.add(f)
	return s, nil
}

// Prepare starts, in the background, the guard's work that needs no suggestion. It is for the time that a model takes to answer.
func (s *Spot) Prepare() { s.prepared = parallel.Start(func() { guard.Prepare(s.file.base, s.line) }) }

// Admit returns what may be inserted of a model's suggestion, which may be
// nothing. It stops short of the first line with a marker or a mask token, and
// must pass the guard. If the user takes it, its lines count as the model's.
func (s *Spot) Admit(suggestion string) string {
	lines := strings.Split(plainEnds(suggestion), "\n")
	if cut := slices.IndexFunc(lines, func(line string) bool {
		return page.Marker.MatchString(line) || strings.Contains(line, "masked_") || strings.ContainsAny(line, "\x00\r⟦")
	}); cut >= 0 {
		lines = lines[:cut]
	}
	if suggestion = strings.Join(lines, "\n"); text.Blank(suggestion) {
		return ""
	}
	if s.prepared != nil {
		s.prepared()
	}
	inserted := func(line string, at int) []string { return strings.Split(line[:at]+suggestion+line[at:], "\n") }
	base, source := s.file.base, s.file.source
	shown := text.Edit{Old: text.Span{Start: s.row, End: s.row + 1}, New: inserted(base.Rows[s.row], s.shown)}
	rows := text.Splice(base.Rows, []text.Edit{shown})
	// The halves of a token or a marker may meet only once it is inserted.
	if len(secrets.Tokens(strings.Join(shown.New, "\n"))) != len(secrets.Tokens(base.Rows[s.row])) {
		return ""
	}
	edit := proposal.Edit{Shown: shown.New}
	edit.Old, edit.New = text.Span{Start: s.line, End: s.line + 1}, inserted(source.Lines[s.line], s.column)
	// Half typed, the cursor's line may run on into a zone. So the page without it is as good a start.
	passes := func(p *page.Page) bool {
		_, err := guard.Edit(p, rows, diff.Of([]text.Edit{shown})[0])
		return err == nil
	}
	if !passes(base) && !passes(base.With([]text.Edit{{Old: edit.Old, New: []string{""}}})) {
		return ""
	}
	s.project.suggested.Store(source.abs, proposal.Apply(source.File, []proposal.Edit{edit}, slices.Collect(maps.Values(base.Masks))))
	return suggestion
}
