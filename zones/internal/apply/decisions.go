package apply

import (
	"cmp"
	"errors"
	"slices"
	"time"

	"cordon/zones/internal/project"
	"cordon/zones/internal/proposal"
	"cordon/zones/internal/state"
)

const (
	decisionsName = "decisions.json"
	// keptDecisions is how many decisions a project remembers.
	keptDecisions = 1000
)

// These are the kinds of Decision.
const (
	Applied  = "applied"
	Declined = "declined"
	Undone   = "undone"
)

// A Decision is what the user did, in one step, with a run's changes to one file.
type Decision struct {
	Time time.Time `json:"time"`
	Kind string    `json:"kind"`
	Run  string    `json:"run"`
	Path string    `json:"path"`
	// Hunks is how many there were, and Line where the first one starts. Both are 0 for all of a run's changes.
	Hunks int `json:"hunks,omitempty"`
	Line  int `json:"line,omitempty"`
}

// Decisions returns the latest decisions, oldest first.
func Decisions(p *project.Project) (all []Decision, err error) {
	err = p.State.Load(p.StateName(decisionsName), &all)
	return all, err
}

// putDecisions returns the writes that record more. The caller holds the lock of the state folder.
func putDecisions(p *project.Project, more []Decision) []state.Write {
	// A damaged record starts afresh. It only informs chats, and must not keep the user from applying or undoing.
	all, err := Decisions(p)
	if len(more) == 0 || errors.Is(err, state.ErrNewer) {
		return nil
	}
	now := time.Now()
	for _, d := range more {
		d.Time = now
		all = append(all, d)
	}
	return []state.Write{p.State.Put(p.StateName(decisionsName), all[max(0, len(all)-keptDecisions):])}
}

func saveDecisions(p *project.Project, more []Decision) error {
	return p.State.Locked(func() error { return p.State.Commit(putDecisions(p, more)...) })
}

// decisions sums up the hunks that are accepted or declined.
func (r *Review) decisions() (all []Decision) {
	for _, c := range r.Changes {
		for _, h := range c.Hunks {
			d := Decision{Kind: Applied, Run: h.Run, Path: c.path(), Hunks: 1, Line: h.Start}
			if h.declined {
				d.Kind = Declined
			} else if !h.accepted {
				continue
			}
			same := func(o Decision) bool { return o.Kind == d.Kind && o.Run == d.Run && o.Path == d.Path }
			if i := slices.IndexFunc(all, same); i >= 0 {
				all[i].Hunks++
			} else {
				all = append(all, d)
			}
		}
	}
	return all
}

// Discard drops the whole proposal, and reports whether there was one.
func Discard(p *project.Project) (found bool, err error) {
	var declined []Decision
	if pending, err := p.Proposal(); err == nil {
		for _, f := range pending.Files {
			for _, run := range f.Runs() {
				declined = proposal.Union(declined, Decision{Kind: Declined, Run: run, Path: cmp.Or(f.To, f.From)})
			}
		}
	}
	if found, err = p.Discard(); err != nil {
		return found, err
	}
	return found, saveDecisions(p, declined)
}
