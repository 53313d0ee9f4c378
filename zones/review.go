package zones

import (
	"cmp"
	"errors"
	"slices"

	"cordon/zones/internal/apply"
	"cordon/zones/internal/text"
)

// A Review is the proposal in real text, for the user to decide on.
// Hunks that are neither accepted nor declined stay pending.
type Review struct {
	// Run is the run that changed the proposal last, and Task what it was asked.
	Run, Task string
	// Changes has the largest first.
	Changes []*Change
	// Dropped are changes that can never be applied, such as a new file at a closed path.
	// The model was not told, since that would say what is there.
	Dropped []Dropped

	inner apply.Review
}

// A Change is what would happen to one file.
type Change struct {
	// From is "" for a new file, and To for a deleted one.
	From, To string
	// Before and After are the whole text, now and with every hunk applied.
	Before, After []string
	Hunks         []*Hunk
}

// Path is the file's new path, or the old one if it is deleted.
func (c *Change) Path() string { return cmp.Or(c.To, c.From) }

type (
	// A Hunk is the unit of approval.
	Hunk apply.Hunk
	// Dropped is a change that Apply removes from the proposal, with the reason.
	Dropped apply.Dropped
	// An UndoPoint is what has been applied of one run's hunks, and can be taken back.
	UndoPoint apply.UndoPoint
)

// The kinds of hunk.
const (
	HunkEdit   = apply.Edit
	HunkCreate = apply.Create
	HunkDelete = apply.Delete
	HunkRename = apply.Rename
)

// Review returns the pending proposal, merged with what the user has changed since. It may be empty.
func (p *Project) Review() (*Review, error) {
	r, err := apply.Pending(p.user.Concealer)
	if err != nil {
		return nil, err
	}
	changes := each(r.Changes, func(c *apply.Change) *Change {
		return &Change{c.From, c.To, c.Before, c.After, each(c.Hunks, func(h *apply.Hunk) *Hunk { return (*Hunk)(h) })}
	})
	dropped := each(r.Dropped, func(d apply.Dropped) Dropped { return Dropped(d) })
	return &Review{r.Proposal.Run, r.Proposal.Task, changes, dropped, *r}, nil
}

// Discard drops the whole proposal, and reports whether there was one.
func (p *Project) Discard() (found bool, err error) { return apply.Discard(p.user.Project) }

// Hunks returns the hunks of all changes.
func (r *Review) Hunks() (hunks []*Hunk) {
	for _, c := range r.Changes {
		hunks = append(hunks, c.Hunks...)
	}
	return hunks
}

// Ordinary returns the hunks that can be applied now and that one answer may cover.
func (r *Review) Ordinary() []*Hunk {
	return slices.DeleteFunc(r.Hunks(), func(h *Hunk) bool { return !h.inner().Ordinary() })
}

func (h *Hunk) inner() *apply.Hunk { return (*apply.Hunk)(h) }

// Accept approves h alone. It is the only way to approve a Confirm hunk.
func (h *Hunk) Accept() { h.inner().Accept() }

// Decline takes h out of the proposal.
func (h *Hunk) Decline() { h.inner().Decline() }

// AcceptTogether approves hunks with one answer. It returns those that need a consent of their own, undecided.
func (r *Review) AcceptTogether(hunks ...*Hunk) (left []*Hunk) {
	for _, h := range hunks {
		if !h.inner().AcceptWithOthers() {
			left = append(left, h)
		}
	}
	return left
}

// AcceptOrdinary approves every hunk that needs no consent of its own.
func (r *Review) AcceptOrdinary() { r.AcceptTogether(r.Hunks()...) }

// An Editor makes changes to open buffers: all of them, or none and an error.
type Editor func([]BufferChange) error

// A BufferChange is what an Editor is to do to one open buffer.
type BufferChange struct {
	// Path is absolute, and so is NewPath, which is "" if the file is to be deleted.
	Path, NewPath string
	// Edits are to Lines, the buffer's text at Version. They come before a rename.
	Version int
	Lines   []string
	Edits   []LineEdit
}

func (e Editor) inner() apply.Editor {
	if e == nil {
		return nil
	}
	asEdit := func(e text.Edit) LineEdit { return LineEdit{e.Old.Start, e.Old.End, e.New} }
	return func(changes []apply.BufferChange) error {
		return e(each(changes, func(c apply.BufferChange) BufferChange {
			return BufferChange{c.Abs, c.NewPath, c.Version, c.Lines, each(c.Edits, asEdit)}
		}))
	}
}

// Apply makes the accepted hunks, together or not at all, drops the declined ones, and returns how many it made.
// It guards them again against the files and zones as they are now. Open buffers are changed by editor,
// which may be nil where there are none. Its errors are for the user, never the model.
func (r *Review) Apply(editor Editor) (applied int, err error) {
	// The caller may have taken changes or hunks out of the lists, and those stay pending.
	r.inner.Changes = each(r.Changes, func(c *Change) *apply.Change {
		return &apply.Change{From: c.From, To: c.To, Hunks: each(c.Hunks, (*Hunk).inner)}
	})
	return r.inner.Apply(editor.inner())
}

// UndoPoints returns the runs that can be undone, the last applied first.
func (p *Project) UndoPoints() ([]UndoPoint, error) {
	points, err := apply.UndoPoints(p.user.Project)
	return each(apply.ByRun(points), func(u apply.UndoPoint) UndoPoint { return UndoPoint(u) }), err
}

// Undo takes back all that a run applied, or the last run if run is "", in one step or not at all. What the user has
// changed or locked since stays. Where that is in the way, the error is an *UndoConflict. editor is as for Apply.
func (p *Project) Undo(run string, editor Editor) (UndoPoint, error) {
	return p.UndoExcept(run, nil, editor)
}

// UndoExcept is like Undo, but leaves the files in keep as they are. Their part of the run is then there to stay.
func (p *Project) UndoExcept(run string, keep []string, editor Editor) (UndoPoint, error) {
	undone, err := apply.Undo(p.user.Concealer, run, keep, editor.inner())
	if conflict, ok := errors.AsType[*apply.Conflict](err); ok {
		err = (*UndoConflict)(conflict)
	}
	return UndoPoint(undone), err
}

// An UndoConflict says that nothing was undone because of its Files. Others counts the rest of the Run's files.
type UndoConflict apply.Conflict

func (c *UndoConflict) Error() string { return (*apply.Conflict)(c).Error() }
