package zones

import (
	"cmp"

	"cordon/zones/internal/conceal"
	"cordon/zones/internal/draft"
	"cordon/zones/internal/view"
)

// A Draft is a View that shows the proposal as if it were applied, and adds to it.
// Edits are matched against the view and judged by the guard from the view. A Draft never writes a project file.
type Draft struct {
	*View
	run conceal.Run
}

// Draft returns a draft with words masked. Call Begin before the first edit.
func (p *Project) Draft(words []string) (*Draft, error) {
	v, err := p.View(words)
	v.withProposal.Store(true)
	return &Draft{v, conceal.Run{Conversation: v.conversation}}, err
}

// Begin files later edits under a run, by which they can be undone, and the task that it was given.
func (d *Draft) Begin(run, task string) { d.run.Name, d.run.Task = run, task }

// Base returns a view of the project without the proposal. What it serves counts as served by d.
func (d *Draft) Base() *View { return &View{project: d.project, conversation: d.conversation} }

// Edit replaces old, which must occur once unless all is set, and returns how often it occurred.
// Whole lines match in spite of white space, if only one place does.
func (d *Draft) Edit(name, old, replacement string, all bool) (count int, err error) {
	err = d.run.Update(func(w draft.Writer) (err error) {
		count, err = draft.Edit(w, name, old, replacement, all)
		return err
	})
	return count, released(err)
}

// Write makes content the whole view of a file, which it creates if the model knows of none.
func (d *Draft) Write(name, content string) error {
	return released(d.run.Update(func(w draft.Writer) error { return draft.Write(w, name, content) }))
}

// Delete removes a file that has no protected lines.
func (d *Draft) Delete(name string) error {
	return released(d.run.Update(func(w draft.Writer) error { return draft.Delete(w, name) }))
}

// Rename gives a file a path that is free. Its zones go along.
func (d *Draft) Rename(name, newName string) error {
	return released(d.run.Update(func(w draft.Writer) error { return draft.Rename(w, name, newName) }))
}

// Pending reports whether the proposal has any change.
func (d *Draft) Pending() (bool, error) {
	p, err := d.project.user.Proposal()
	return err == nil && len(p.Files) > 0, err
}

// FirstRun returns the run that began the proposal, which tells it from earlier ones. It is "" if there is none.
func (d *Draft) FirstRun() (string, error) {
	p, err := d.project.user.Proposal()
	return cmp.Or(p.First, p.Run), err
}

// A ViewChange is the proposal's change to one file, as a model may know it.
type ViewChange view.Change

// Changes returns the whole proposal as a diff of views, sorted by path.
func (d *Draft) Changes() ([]ViewChange, error) {
	changes, err := read(d.View, func(r *conceal.Reader) ([]view.Change, error) { return view.Changes(r) })
	return each(changes, func(c view.Change) ViewChange { return ViewChange(c) }), err
}

// SyntaxError returns a line at which the proposal seems to have broken the syntax of a file, or 0.
// It parses the view, with skeletons for markers.
func (d *Draft) SyntaxError(name string) (line int, err error) {
	return read(d.View, func(r *conceal.Reader) (int, error) { return view.SyntaxError(r, name) })
}

// A Spot is the user's cursor in the view of a file, for an inline suggestion.
type Spot struct {
	Path string
	// Before and After are the view's text on either side of the cursor.
	Before, After string

	cursor *draft.Cursor
}

// Spot returns the spot at a line and a column of a file, both from 0, the column in bytes.
// Its error tells the user why nothing may be suggested there.
func (v *View) Spot(path string, line, column int) (*Spot, error) {
	cursor, err := v.conversation.Cursor(path, line, column)
	if err != nil {
		return nil, released(err)
	}
	before, after := cursor.Around()
	return &Spot{cursor.File.Name, before, after, cursor}, nil
}

// Prepare starts, in the background, the guard's work that needs no suggestion. Call it while the model answers.
func (s *Spot) Prepare() { s.cursor.Prepare() }

// Admit returns what may be inserted of a model's suggestion, which may be nothing. It stops short of the first line
// with a marker or a mask token, and must pass the guard. If the user takes it, its lines count as the model's.
func (s *Spot) Admit(suggestion string) string { return s.cursor.Admit(suggestion) }
