package apply

import (
	"path/filepath"
	"slices"
	"time"

	"cordon/zones/internal/conceal"
	"cordon/zones/internal/ledger"
	"cordon/zones/internal/project"
	"cordon/zones/internal/proposal"
)

// keptCheckpoints is how many checkpoints a project keeps.
const keptCheckpoints = 100

// A checkpoint is the proposal as it was before a run. What has been applied since has undo points.
type checkpoint struct {
	Time     time.Time          `json:"time"`
	Proposal *proposal.Proposal `json:"proposal"`
	// Locks are the concealing locks of that time, if the proposal had any change.
	Locks []string `json:"locks"`
}

func checkpointName(p *project.Project, run string) string {
	return p.StateName(filepath.Join("checkpoints", filepath.Base(run)+".json"))
}

// Checkpoint keeps the proposal as it is, before the named run changes it.
func Checkpoint(c *conceal.Concealer, run string) (err error) {
	p, now := c.Project, checkpoint{Time: time.Now()}
	if now.Proposal, err = p.Proposal(); err != nil {
		return err
	}
	if len(now.Proposal.Files) > 0 {
		if now.Locks, err = concealing(c); err != nil {
			return err
		}
	}
	return p.State.Save(p.State.PutAmong(checkpointName(p, run), now, keptCheckpoints)...)
}

func concealing(c *conceal.Concealer) ([]string, error) {
	r, err := c.Renderer(nil)
	if err != nil {
		return nil, err
	}
	return conceal.Locks(r.Snapshot), nil
}

// A Rewind is the way back to the code as it was before a run.
type Rewind struct {
	// Files are those in which applied changes would be undone.
	Files []string
	// Exact is set if the proposal would be as it was then. If not, it only loses the changes of the later runs,
	// and what those have overwritten of earlier changes that were pending does not come back.
	Exact bool

	concealer *conceal.Concealer
	points    []UndoPoint
	proposal  *proposal.Proposal
}

// PlanRewind works out how to take back the runs in later, applied or not, and all that the user has done since the
// first of them began with the runs in earlier. The work of any other run stays. later must not be empty.
func PlanRewind(c *conceal.Concealer, earlier, later []string) (*Rewind, error) {
	p := c.Project
	var then checkpoint
	if err := p.State.Load(checkpointName(p, later[0]), &then); err != nil {
		return nil, err
	}
	pending, err := p.Proposal()
	if err != nil {
		return nil, err
	}
	points, err := UndoPoints(p)
	if err != nil {
		return nil, err
	}
	locks, err := concealing(c)
	if err != nil {
		return nil, err
	}
	decisions, _ := Decisions(p) // Undo points still tell what was applied.
	r := &Rewind{concealer: c, proposal: pending.Without(later)}
	own := slices.Concat(earlier, later)
	takesOthersAlong := func(f *proposal.Change) bool {
		isOther := func(run string) bool { return !slices.Contains(own, run) }
		return f.From == "" && slices.Contains(later, f.Run) && slices.ContainsFunc(f.Runs(), isOther)
	}
	switch {
	case then.Proposal == nil, slices.ContainsFunc(pending.Files, takesOthersAlong):
	case len(then.Proposal.Files) == 0:
		r.Exact = true
	case then.holds(pending.Without(own), then.settledSince(points, decisions), own, locks):
		r.Exact, r.proposal = true, then.Proposal
		r.proposal.Serial = pending.Serial
	}
	for _, point := range points {
		since := r.Exact && point.Time.After(then.Time) && slices.Contains(earlier, point.Run)
		if since || slices.Contains(later, point.Run) {
			r.points, r.Files = append(r.points, point), proposal.Union(r.Files, point.Files...)
		}
	}
	slices.Sort(r.Files)
	return r, nil
}

// holds reports whether the proposal of c can come back. It cannot if that would lose or repeat the work of other
// runs than those in own, or show a model its old copy of something that is concealed now.
func (c checkpoint) holds(others *proposal.Proposal, settled, own, locks []string) bool {
	othersThen := c.Proposal.Without(own)
	isSettled := func(f *proposal.Change) bool {
		return slices.ContainsFunc(f.Runs(), func(run string) bool { return slices.Contains(settled, run) })
	}
	isNew := func(lock string) bool { return !slices.Contains(c.Locks, lock) }
	return othersThen.Covers(others) && !slices.ContainsFunc(othersThen.Files, isSettled) &&
		!slices.ContainsFunc(locks, isNew)
}

// settledSince returns the runs of which the user has applied or declined anything since c.
func (c checkpoint) settledSince(points []UndoPoint, decisions []Decision) (runs []string) {
	for _, point := range points {
		if point.Time.After(c.Time) {
			runs = append(runs, point.Run)
		}
	}
	for _, d := range decisions {
		if d.Kind == Declined && d.Time.After(c.Time) {
			runs = append(runs, d.Run)
		}
	}
	return runs
}

// Do undoes what was applied, in one step or not at all, and then sets the proposal. editor is as for Apply.
func (r *Rewind) Do(editor Editor) error {
	p := r.concealer.Project
	if now, err := p.Proposal(); err != nil {
		return err
	} else if now.Serial != r.proposal.Serial {
		return project.ErrProposalChanged
	}
	if len(r.points) > 0 {
		if _, err := undo(r.concealer, r.points, nil, editor); err != nil {
			return err
		}
	}
	return p.Ledger.Update(func(tx *ledger.Tx) error { return p.PutProposal(tx, r.proposal) })
}
