package apply

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"cordon/zones/internal/diff"
	"cordon/zones/internal/ledger"
	"cordon/zones/internal/project"
	"cordon/zones/internal/proposal"
)

// keptUndoPoints is how many undo points are kept.
const keptUndoPoints = 100

// undoLayout is the name of an undo point's file, which is its time in UTC.
const undoLayout = "20060102T150405.000000000.json"

// An UndoPoint is what one apply made of one run's hunks, and can take back.
type UndoPoint struct {
	Run, Task string
	Files     []string
	Time      time.Time

	// name is the state file, and back the proposal in it.
	name string
	back *proposal.Proposal
}

// putUndoPoints adds to tx an undo point for each run that steps come from, as if the runs had been applied in turn.
func (r *Review) putUndoPoints(tx *ledger.Tx, steps []*step) {
	p, runs, now := r.snapshot.Project, r.Proposal.Runs(), time.Now().UTC()
	names := undoNames(p)
	for i, run := range runs {
		back := &proposal.Proposal{Run: run.Name, Task: run.Task}
		for _, s := range steps {
			if change := s.part(runs[:i]).backFrom(s.part(runs[:i+1])); change != nil {
				back.Files = append(back.Files, change)
			}
		}
		if len(back.Files) > 0 {
			name := p.StateName(filepath.Join("undo", now.Add(time.Duration(i)).Format(undoLayout)))
			names, tx.Writes = append(names, name), append(tx.Writes, p.State.Put(name, back))
		}
	}
	for _, old := range names[:max(0, len(names)-keptUndoPoints)] {
		tx.Writes = append(tx.Writes, p.State.Drop(old))
	}
}

// part returns what s would be with only the hunks of the given runs. A new file is one hunk, with all of its edits.
func (s *step) part(runs []proposal.Run) *step {
	lacks := func(name string) bool {
		return !slices.ContainsFunc(runs, func(run proposal.Run) bool { return run.Name == name })
	}
	part := *s
	part.edits = slices.DeleteFunc(slices.Clone(s.edits), func(e proposal.Edit) bool {
		return s.from == "" && lacks(s.mover) || s.from != "" && lacks(e.Run)
	})
	if lacks(s.mover) {
		part.to = s.from
	}
	if len(part.edits) < len(s.edits) {
		part.after = proposal.Apply(s.before, part.edits, nil)
		if s.source != nil && !s.inEditor() {
			// All of the edits could be encoded, so some of them can.
			part.data, _ = s.source.Saved.Decoded.Encode(proposal.Real(part.edits))
		}
	}
	return &part
}

// backFrom returns the change that leads from next, which has all hunks of s and maybe more, back to s, or nil.
func (s *step) backFrom(next *step) *proposal.Change {
	if s.to == next.to && len(s.edits) == len(next.edits) {
		return nil
	}
	back := &proposal.Change{From: next.to, To: s.to, Base: next.after.Lines}
	if s.to == "" {
		return back
	}
	for i, inverse := range proposal.Inverse(s.before, next.edits) {
		if !slices.ContainsFunc(s.edits, func(e proposal.Edit) bool { return e.Run == next.edits[i].Run }) {
			back.Edits = append(back.Edits, inverse)
		}
	}
	switch saved := s.source.Saved; {
	case next.to == "":
		back.Restore = &proposal.Restore{Data: saved.Data, Mode: saved.Stamp.Mode.Perm(), File: s.before}
		if s.inEditor() && saved.Unreadable == nil {
			back.Restore.Data, _ = saved.Decoded.Encode(diff.Lines(saved.Decoded.Lines, s.before.Lines).Edits(s.before.Lines))
		}
	case !s.inEditor():
		back.Restore = &proposal.Restore{Data: s.data, Digest: digest(next.data)}
	}
	return back
}

// undoNames returns the state files of the undo points, oldest first.
func undoNames(p *project.Project) (names []string) {
	entries, _ := os.ReadDir(filepath.Join(p.StateDir(), "undo"))
	for _, entry := range entries {
		if strings.HasSuffix(entry.Name(), ".json") {
			names = append(names, p.StateName(filepath.Join("undo", entry.Name())))
		}
	}
	return names
}

// UndoPoints returns what can be undone, newest first.
func UndoPoints(p *project.Project) (points []UndoPoint, err error) {
	for _, name := range slices.Backward(undoNames(p)) {
		back := &proposal.Proposal{}
		if err := p.State.Load(name, back); err != nil {
			return nil, err
		}
		back.InCells()
		point := UndoPoint{Run: back.Run, Task: back.Task, name: name, back: back}
		point.Time, _ = time.Parse(undoLayout, filepath.Base(name))
		for _, f := range back.Files {
			point.Files = append(point.Files, cmp.Or(f.To, f.From))
		}
		points = append(points, point)
	}
	return points, nil
}

// ByRun joins the points of each run, since an undo takes back all of them. A run has the time of its newest point.
func ByRun(points []UndoPoint) (runs []UndoPoint) {
	for _, point := range points {
		if i := slices.IndexFunc(runs, func(o UndoPoint) bool { return o.Run == point.Run }); i >= 0 {
			runs[i].Files = proposal.Union(runs[i].Files, point.Files...)
		} else {
			runs = append(runs, point)
		}
	}
	return runs
}
