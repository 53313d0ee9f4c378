package zones

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"os"
	"slices"
	"strings"

	"cordon/zones/internal/diff"
	"cordon/zones/internal/guard"
	"cordon/zones/internal/page"
	"cordon/zones/internal/proposal"
	"cordon/zones/internal/text"
	"cordon/zones/internal/tree"
	"cordon/zones/internal/zone"
)

// unusable says why f can never have its new path, for a reason that was kept from the model.
func (r *Review) unusable(f *proposal.File) string {
	if f.To == "" || f.To == f.From {
		return ""
	}
	s := r.survey
	abs := s.root.Abs(f.To)
	v, err := s.verdict(f.To)
	_, missing := os.Lstat(abs)
	switch {
	case err != nil:
		return err.Error()
	case tree.Real(abs) != abs:
		return "the path leads through a link"
	case v.Level == Closed && (missing == nil || !v.Default || s.tree.Verdict(f.To).Level == Closed):
		return "the path is closed: " + v.Why
	}
	return ""
}

// change merges f with the file as it is now, and cuts it into hunks.
func (r *Review) change(f *proposal.File) (*Change, error) {
	c := &Change{From: f.From, To: f.To, file: f, Before: []string{""}}
	problem, level := "", Free
	if f.From != "" {
		var err error
		if c.source, err = r.survey.source(f.From); err != nil {
			return nil, err
		}
		c.Before, level, c.zones = c.source.Lines, c.source.verdict.Level, c.source.Placed()
		if !r.undoing {
			if c.zones, err = r.survey.zones(c.source); err != nil {
				return nil, err
			}
		}
		switch {
		case !c.source.exists():
			problem, c.Before = "the file is gone", f.Base
		case c.source.saved.Unreadable != nil && len(f.Edits) > 0:
			problem, c.Before = "the file can no longer be read: "+c.source.saved.Unreadable.Error(), f.Base
		case level == Closed && (!r.undoing || !c.source.verdict.Default):
			problem = "the file is closed: " + c.source.verdict.Why
		case level == ReadOnly:
			problem = "the file is now locked (readonly)"
		case f.To == "" && !slices.Equal(f.Base, c.Before):
			problem = "the file has changed since"
		case f.To == "" && slices.ContainsFunc(c.zones, func(z zone.Zone) bool { return z.Level.Protected() || r.undoing }):
			problem = "the file now has locked lines"
		}
		if f.To != "" {
			f.Rebase(c.Before)
		}
	}
	c.After = text.Splice(c.Before, proposal.Real(f.Edits))
	if f.From != f.To {
		c.Hunks = append(c.Hunks, r.wholeHunk(c))
	}
	if f.From != "" && f.To != "" {
		c.Hunks = append(c.Hunks, r.editHunks(c)...)
	}
	seen := map[string]int{}
	for _, h := range c.Hunks {
		key := fmt.Sprintf("%q", [][]string{{f.From, f.To, h.Kind}, h.Old, h.New})
		seen[key]++
		sum := sha256.Sum256(fmt.Append(nil, key, seen[key]))
		h.ID, h.Problem = hex.EncodeToString(sum[:6]), cmp.Or(problem, h.Problem)
		h.Confirm = h.Confirm || level == Confirm
	}
	return c, nil
}

// wholeHunk is the hunk that creates, deletes or renames the file.
func (r *Review) wholeHunk(c *Change) *Hunk {
	h := &Hunk{Kind: HunkRename, Start: 1, Earlier: c.file.Run != r.Run}
	switch {
	case c.From == "":
		h.Kind, h.New = HunkCreate, c.After[:text.Count(c.After)]
		h.Confirm = tree.Closes(c.To) && slices.ContainsFunc(h.New, reopens)
	case c.To == "":
		h.Kind, h.Old, c.After = HunkDelete, c.Before[:text.Count(c.Before)], []string{""}
		h.Confirm = tree.Closes(c.From) || len(confirmSpans(c.zones)) > 0
		return h
	default:
		h.Confirm = tree.Closes(c.From) || tree.Closes(c.To)
	}
	abs := r.survey.root.Abs(c.To)
	info, missing := os.Lstat(abs)
	if missing == nil && info.IsDir() && r.undoing {
		missing = os.ErrNotExist // the run put a folder in the file's place; the commit fails unless undo empties it
	}
	vacated := r.proposal.Origin(c.To)
	switch level := r.survey.tree.Unclosed(c.To); {
	case (missing == nil || r.survey.buffer(abs) != nil) && (vacated == nil || vacated.To == c.To):
		h.Problem = "there is now a file at " + c.To
	case level == ReadOnly:
		h.Problem = c.To + " is now locked (readonly)"
	case level == Confirm:
		h.Confirm = true
	}
	return h
}

func (r *Review) editHunks(c *Change) (hunks []*Hunk) {
	f, confirm := c.file, confirmSpans(c.zones)
	// Lines that need consent can also be disabled from outside, and then any hunk may be the one that does it.
	rehoused := guard.Rehoused(c.From, c.Before, c.After, diff.Of(proposal.Real(f.Edits)), confirm) >= 0
	for _, whole := range f.Edits {
		for _, e := range splitAtConsent(whole, confirm) {
			h := &Hunk{Kind: HunkEdit, Start: e.Old.Start + 1, Old: e.Old.Of(c.Before), New: e.New, Earlier: e.Run != r.Run, edit: e}
			h.Confirm = rehoused || slices.ContainsFunc(confirm, e.Old.Overlaps) ||
				tree.Closes(c.From) && (!text.Blank(h.Old...) || slices.ContainsFunc(h.New, reopens))
			for _, z := range c.zones {
				if z.Level.Protected() && slices.ContainsFunc(page.Blocks(c.zones), func(b text.Span) bool { return b.Overlaps(e.Old) && b.Overlaps(z.Span) }) {
					h.Problem = fmt.Sprintf("%s now locked (%s)", guard.LinesAre(z.Span), z.Level)
				}
			}
			hunks = append(hunks, h)
		}
	}
	for i, conflict := range f.Conflicts {
		hunks = append(hunks, &Hunk{Kind: HunkEdit, Start: conflict.Old.Start + 1, Old: conflict.Was, New: conflict.New,
			Earlier: conflict.Run != r.Run, conflict: &f.Conflicts[i],
			Problem: fmt.Sprintf("conflict: %s no longer what this change was made for", guard.LinesAre(conflict.Old))})
	}
	slices.SortStableFunc(hunks, func(a, b *Hunk) int { return a.Start - b.Start })
	return hunks
}

// splitAtConsent cuts an edit that changes lines one for one where it enters or leaves a confirm zone.
func splitAtConsent(e proposal.Edit, confirm []text.Span) (parts []proposal.Edit) {
	if e.Old.Len() != len(e.New) {
		return []proposal.Edit{e}
	}
	zoneAt := func(i int) int {
		return slices.IndexFunc(confirm, func(s text.Span) bool { return s.Has(e.Old.Start + i) })
	}
	for part := (text.Span{End: 1}); part.End <= len(e.New); part.End++ {
		if part.End == len(e.New) || zoneAt(part.End) != zoneAt(part.Start) {
			parts, part.Start = append(parts, e.Part(diff.Hunk{Old: part, New: part})), part.End
		}
	}
	return parts
}

func confirmSpans(zones []zone.Zone) (spans []text.Span) {
	for _, z := range zones {
		if z.Level == Confirm {
			spans = append(spans, z.Span)
		}
	}
	return spans
}

// reopens reports whether a line of an ignore file takes paths back out.
func reopens(line string) bool { return strings.HasPrefix(strings.TrimSpace(line), "!") }
