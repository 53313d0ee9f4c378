package apply

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"cordon/zones/internal/conceal"
	"cordon/zones/internal/ledger"
	"cordon/zones/internal/proposal"
	"cordon/zones/internal/state"
	"cordon/zones/internal/text"
)

// A Conflict is the error for a run that was not undone because of what the user has since done to some files.
type Conflict struct {
	Run string
	// Files are in the way, and Others is how many of the run's files are not.
	Files  []string
	Others int

	causes []string
}

func (c *Conflict) Error() string {
	return fmt.Sprintf("cannot undo run %s: %s; nothing was changed", c.Run, strings.Join(c.causes, "; "))
}

// Undo takes back all that a run applied, or the last run if run is "", in one step or not at all.
// The files named in keep stay as they are, and can then no longer be undone. editor is as for Apply.
func Undo(c *conceal.Concealer, run string, keep []string, editor Editor) (undone UndoPoint, err error) {
	points, err := UndoPoints(c.Project)
	if err != nil {
		return undone, err
	}
	if len(points) == 0 {
		return undone, errors.New("there is nothing to undo")
	}
	run = cmp.Or(run, points[0].Run)
	if points = slices.DeleteFunc(points, func(point UndoPoint) bool { return point.Run != run }); len(points) == 0 {
		return undone, fmt.Errorf("run %s has nothing to undo; `cordon undo --list` shows the runs that have", run)
	}
	if undone, err = undo(c, points, keep, editor); err != nil {
		return undone, err
	}
	var decisions []Decision
	for _, path := range undone.Files {
		decisions = append(decisions, Decision{Kind: Undone, Run: run, Path: path})
	}
	return undone, saveDecisions(c.Project, decisions)
}

// undo takes back points, which are newest first. The result has the name of the first one's run.
func undo(c *conceal.Concealer, points []UndoPoint, keep []string, editor Editor) (undone UndoPoint, err error) {
	p := c.Project
	undone.Run, undone.Task = points[0].Run, points[0].Task
	back, forget := &proposal.Proposal{}, []state.Write{}
	for _, point := range points {
		continueWith(back, point.back)
		forget = append(forget, p.State.Drop(point.name))
	}
	for _, path := range keep {
		name, err := p.Name(path)
		named := func(f *proposal.Change) bool { return f.From == name || f.To == name }
		if err != nil || !slices.ContainsFunc(back.Files, named) {
			return undone, cmp.Or(err, fmt.Errorf("run %s did not change %s, so nothing was undone", undone.Run, name))
		}
		back.Files = slices.DeleteFunc(back.Files, named)
	}
	for _, f := range back.Files {
		undone.Files = append(undone.Files, cmp.Or(f.To, f.From, f.OldName))
	}
	slices.Sort(undone.Files)
	undone.Files = slices.Compact(undone.Files)
	// A file that the run created and somebody has deleted is already undone.
	back.Files = slices.DeleteFunc(back.Files, func(f *proposal.Change) bool {
		return f.To == "" && (f.From == "" || !p.Document(p.Root.Abs(f.From)).Exists())
	})
	r, err := review(c, back, true)
	if err != nil {
		return undone, err
	}
	if conflict := r.acceptUndo(editor); len(conflict.Files) > 0 {
		conflict.Run, conflict.Others = undone.Run, len(back.Files)-len(conflict.Files)
		return undone, conflict
	}
	if len(r.Changes) == 0 {
		return undone, p.State.Save(forget...)
	}
	err = r.commit(editor, func(tx *ledger.Tx, _ []*step) error {
		tx.Writes = append(tx.Writes, forget...)
		return nil
	})
	if err != nil {
		return undone, fmt.Errorf("cannot undo run %s: %w", undone.Run, err)
	}
	return undone, nil
}

// acceptUndo accepts every hunk, and returns the files whose hunks cannot be made.
func (r *Review) acceptUndo(editor Editor) *Conflict {
	conflict := &Conflict{}
	add := func(name, cause string) {
		conflict.Files, conflict.causes = append(conflict.Files, name), append(conflict.causes, cause)
	}
	for _, f := range r.Proposal.Files {
		if f.Restore == nil && f.From == f.To && len(f.Edits)+len(f.Conflicts) == 0 && editor == nil {
			add(f.From, f.From+" was changed in an editor and the change is not saved, so undo it there")
		}
	}
	for _, c := range r.Changes {
		for _, h := range c.Hunks {
			h.Accept()
		}
		if _, err := r.step(c); err != nil {
			add(c.path(), fmt.Sprintf("%s: %v", c.path(), err))
		}
	}
	return conflict
}

// continueWith makes back go on to undo what the undo point older does too.
func continueWith(back, older *proposal.Proposal) {
	// All files are paired before any is changed, since two of them may have swapped their paths.
	newer := make([]*proposal.Change, len(older.Files))
	for i, next := range older.Files {
		at := slices.IndexFunc(back.Files, func(f *proposal.Change) bool { return f.To != "" && f.To == next.From })
		if at >= 0 {
			newer[i] = back.Files[at]
		}
	}
	for i, next := range older.Files {
		if newer[i] == nil {
			back.Files = append(back.Files, next)
		} else {
			join(newer[i], next)
		}
	}
}

// join makes f, which leads back to the path that next starts from, lead on to where next ends.
func join(f, next *proposal.Change) {
	f.To, f.OldName = next.To, next.From
	if f.From == "" { // f brings a deleted file back from its bytes.
		next.Rebase(f.Restore.File.Lines)
		f.Restore.File = proposal.Apply(f.Restore.File, next.Edits, nil)
		if next.Restore != nil && bytes.Equal(digest(f.Restore.Data), next.Restore.Digest) {
			f.Restore.Data = next.Restore.Data
		} else if decoded, err := f.Restore.Data.Source(f.To); err == nil {
			f.Restore.Data, _ = decoded.Encode(proposal.Real(next.Edits))
		}
		return
	}
	between := text.Splice(f.Base, proposal.Real(f.Edits))
	if next.To == "" { // The run created the file, so it goes unless the user has changed it at any time.
		if f.Edits, f.Restore = nil, nil; !slices.Equal(between, next.Base) {
			f.Base = next.Base
		}
		return
	}
	next.Rebase(between)
	for _, e := range slices.Backward(next.Edits) {
		f.Append(e)
	}
	f.Conflicts = append(f.Conflicts, next.Conflicts...)
	switch {
	case f.Restore == nil || next.Restore == nil:
		f.Restore = nil
	case bytes.Equal(digest(f.Restore.Data), next.Restore.Digest):
		f.Restore.Data = next.Restore.Data
	default:
		f.Restore.Digest = nil // The user wrote to the file in between, so its old bytes must not come back.
	}
}
