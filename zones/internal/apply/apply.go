package apply

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"

	"cordon/zones/internal/diff"
	"cordon/zones/internal/disk"
	"cordon/zones/internal/guard"
	"cordon/zones/internal/ledger"
	"cordon/zones/internal/notebook"
	"cordon/zones/internal/project"
	"cordon/zones/internal/proposal"
	"cordon/zones/internal/text"
	"cordon/zones/internal/zone"
)

// An Editor makes changes to open buffers: all of them, or none and an error.
type Editor func([]BufferChange) error

// A BufferChange is what an Editor is to do to one open buffer.
type BufferChange struct {
	project.Document
	Edits []text.Edit
	// NewPath is absolute, or "" if the file is to be deleted.
	NewPath string
}

// Apply makes the accepted hunks, together or not at all, drops the declined ones, and returns how many it made.
// It guards them again against the files and zones as they are now. editor may be nil if no buffer is open.
func (r *Review) Apply(editor Editor) (applied int, err error) {
	if r.snapshot == nil {
		return 0, nil
	}
	now, err := Pending(r.concealer)
	if err != nil {
		return 0, err
	}
	if now.Proposal.Serial != r.Proposal.Serial {
		return 0, project.ErrProposalChanged
	}
	hunks := now.hunks()
	for _, c := range r.Changes {
		for _, h := range c.Hunks {
			i := slices.IndexFunc(hunks, func(o *Hunk) bool { return o.ID == h.ID })
			if h.accepted && (i < 0 || hunks[i].Confirm && !h.Confirm) {
				return 0, fmt.Errorf("nothing was applied: %s or its zones have changed since the review; "+
					"review it again", c.path())
			}
			if i >= 0 {
				hunks[i].accepted, hunks[i].declined = h.accepted, h.declined
			}
			if h.accepted {
				applied++
			}
		}
	}
	err = now.commit(editor, func(tx *ledger.Tx, steps []*step) error {
		now.putUndoPoints(tx, steps)
		tx.Writes = append(tx.Writes, putDecisions(r.snapshot.Project, now.decisions())...)
		return r.snapshot.Project.PutProposal(tx, now.rest())
	})
	if err != nil {
		return 0, fmt.Errorf("nothing was applied: %w", err)
	}
	return applied, nil
}

// A step is the accepted part of one change.
type step struct {
	from, to string
	// mover is the run that created, renamed or deleted the file.
	mover  string
	source *project.Source
	edits  []proposal.Edit
	// before and after are the text that the user sees; data is after as it is to be saved.
	before, after *ledger.File
	data          disk.Content
	restore       *proposal.Restore
}

// step gathers the accepted hunks of c and guards them. It returns nil if there are none.
func (r *Review) step(c *Change) (*step, error) {
	s := &step{from: c.From, to: c.From, mover: c.file.Run, source: c.Source, restore: c.file.Restore}
	accepted := false
	for _, h := range c.Hunks {
		switch accepted = accepted || h.accepted; {
		case !h.accepted:
		case h.Problem != "":
			return nil, errors.New(h.Problem)
		case h.Kind == Edit:
			s.edits = append(s.edits, h.edit)
		case h.Kind == Create:
			s.to, s.edits = c.To, c.file.Edits
		default:
			s.to = c.To
		}
	}
	if !accepted {
		return nil, nil
	}
	saved := &ledger.Entry{}
	s.before = &ledger.File{Lines: c.Before}
	if saved.Decoded, _ = saved.Data.Source(s.to); c.Source != nil {
		s.before, saved = c.Source.File, c.Source.Saved
	}
	if saved.Unreadable != nil && saved.Data == nil && s.to != s.from {
		const why = "only you can move or delete %s, since Cordon cannot keep its bytes: %w"
		return nil, fmt.Errorf(why, s.from, saved.Unreadable)
	}
	edits := proposal.Real(s.edits)
	s.after, s.data = proposal.Apply(s.before, s.edits, c.file.Masks), saved.Data
	if s.restore != nil && !s.inEditor() && (s.from == "" || bytes.Equal(digest(saved.Data), s.restore.Digest)) {
		// The file is as the run left it, so undo can bring back its very bytes.
		if s.data = s.restore.Data; s.from == "" {
			s.after = s.restore.File
		}
		return s, nil
	}
	if len(edits) == 0 {
		return s, nil
	}
	result := []string(s.after.Lines)
	if !s.inEditor() {
		if err := s.encode(saved.Decoded, c.zones); err != nil {
			return nil, err
		}
	}
	claimed := diff.Of(edits)
	if err := guard.Real(s.from, s.before.Lines, result, c.zones, claimed); err != nil {
		return nil, err
	}
	ordinary := slices.ContainsFunc(c.Hunks, func(h *Hunk) bool { return h.accepted && h.Kind == Edit && !h.Confirm })
	if !r.undoing && ordinary &&
		guard.ContextChanged(s.from, s.before.Lines, result, claimed, confirmSpans(c.zones)) {
		return nil, errors.New("these hunks without the others would change the syntax around a confirm zone; " +
			"accept them all, or none")
	}
	return s, nil
}

// encode makes the bytes of s from those of saved, and checks that they read as the text that was approved.
func (s *step) encode(saved disk.Source, zones []zone.Zone) (err error) {
	var locked []text.Span
	for _, z := range zones {
		locked = append(locked, z.Span)
	}
	var earlier disk.Source
	if s.restore != nil {
		earlier, _ = s.restore.Data.Source(s.to)
	}
	if s.data, err = saved.EncodeAround(proposal.Real(s.edits), locked, earlier); err != nil {
		return err
	}
	switch now, _ := s.data.Source(cmp.Or(s.from, s.to)); {
	case slices.Equal(now.Plain.Lines, s.after.Lines):
	case now.Notebook == nil:
		return errors.New("the new text cannot be saved in the file's encoding; decline the hunk, or save the file as UTF-8")
	case notebook.Same(now.Lines, s.after.Lines):
		s.after.Lines = now.Lines // New cells have been given IDs, and images names.
	default:
		return errors.New("these hunks without the others leave a cell incomplete; accept them all, or none")
	}
	return nil
}

func digest(data []byte) []byte {
	sum := sha256.Sum256(data)
	return sum[:]
}

func (s *step) inEditor() bool { return s.source != nil && s.source.Open }

// rest returns what stays of the proposal once the accepted hunks are made and the declined ones dropped.
func (r *Review) rest() *proposal.Proposal {
	rest := &proposal.Proposal{Serial: r.Proposal.Serial, Run: r.Proposal.Run, Task: r.Proposal.Task}
	rest.Earlier, rest.First = r.Proposal.Earlier, r.Proposal.First
	for _, c := range r.Changes {
		f := *c.file
		f.Edits, f.Conflicts = nil, nil
		var made []text.Edit
		shift := 0
		for _, h := range c.Hunks {
			switch {
			case h.Kind != Edit && h.accepted:
				f.From, f.OldName = f.To, f.Name
			case h.Kind != Edit && h.declined:
				f.To, f.Name = f.From, f.OldName
			case h.Kind == Create:
				f.Edits = c.file.Edits
			case h.Kind != Edit || h.declined:
			case h.accepted:
				made, shift = append(made, h.edit.Edit), shift+len(h.New)-len(h.Old)
			case h.conflict != nil:
				f.Conflicts = append(f.Conflicts, *h.conflict)
			default:
				e := h.edit
				e.Old = e.Old.Shift(shift)
				f.Edits = append(f.Edits, e)
			}
		}
		f.Base = text.Splice(f.Base, made)
		rest.Files = append(rest.Files, &f)
	}
	return rest
}
