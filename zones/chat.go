package zones

import (
	"encoding/json"
	"regexp"

	"cordon/zones/internal/apply"
	"cordon/zones/internal/conceal"
	"cordon/zones/internal/view"
)

// This file has what a chat needs beyond one run: to go on later, to learn what became of its changes, and to go back.

// Save keeps said under name. It may hold anything that v has served since it last started afresh.
func (v *View) Save(name string, said json.RawMessage) error { return v.conversation.Save(name, said) }

// Resume makes a new view go on from the one that was saved under name, and returns what was saved, or nil.
// If the user has concealed, closed or listed anything since, or removed a file that was served, it returns nil and
// sets withdrawn.
func (v *View) Resume(name string) (said json.RawMessage, withdrawn bool, err error) {
	return v.conversation.Resume(name)
}

// A Symbol is a definition whose name the model can read.
type Symbol view.Symbol

// Symbols returns the definitions whose names match pattern, in the first 60 files at or under dir that have a match.
func (v *View) Symbols(pattern *regexp.Regexp, dir string) ([]Symbol, error) {
	found, err := read(v, func(r *conceal.Reader) ([]view.Symbol, error) { return view.Symbols(r, pattern, dir) })
	return each(found, func(s view.Symbol) Symbol { return Symbol(s) }), err
}

// A Decision is what the user did with a run's changes to one file. Its Kind is "applied", "declined" or "undone".
type Decision apply.Decision

// Decisions returns the latest 1,000 decisions, oldest first, whichever program they were made in.
func (p *Project) Decisions() ([]Decision, error) {
	all, err := apply.Decisions(p.user.Project)
	return each(all, func(d apply.Decision) Decision { return Decision(d) }), err
}

// Checkpoint keeps the proposal as it is before the named run, for PlanRewind.
func (p *Project) Checkpoint(run string) error { return apply.Checkpoint(p.user.Concealer, run) }

// A Rewind is the way back to the code as it was before a run.
type Rewind apply.Rewind

// PlanRewind works out how to take back the runs in later, applied or not, and all that the user has done since the
// first of them began with the runs in earlier. The work of any other run stays. later must not be empty.
func (p *Project) PlanRewind(earlier, later []string) (*Rewind, error) {
	r, err := apply.PlanRewind(p.user.Concealer, earlier, later)
	return (*Rewind)(r), err
}

// Do undoes what was applied, as Undo does, and then sets the proposal.
func (r *Rewind) Do(editor Editor) error { return (*apply.Rewind)(r).Do(editor.inner()) }
