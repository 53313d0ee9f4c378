// Package proposal holds changes that are yet to be approved, and keeps them in step with the user's own.
// They are in real text, so the model's side never gets them. It touches no file.
package proposal

import (
	"io/fs"
	"slices"

	"cordon/zones/internal/diff"
	"cordon/zones/internal/disk"
	"cordon/zones/internal/ledger"
	"cordon/zones/internal/secrets"
	"cordon/zones/internal/text"
)

// A Proposal is every pending change to a project.
type Proposal struct {
	// Serial is new at every save, so that a writer can tell that another came first.
	Serial string `json:"serial"`
	// Run is the run that changed it last, and Task what that run was asked.
	Run   string    `json:"run"`
	Task  string    `json:"task"`
	Files []*Change `json:"files"`
	// Earlier are the runs before that one which still have changes here, oldest first.
	Earlier []Run `json:"earlier,omitempty"`
	// First is the run that began the proposal. It stays until no change is left.
	First string `json:"first,omitempty"`
}

// A Change is the pending change to one file.
type Change struct {
	// From is the file's path now, "" for a new file. To is the path that it will have, "" if it is deleted.
	From string `json:"from"`
	To   string `json:"to"`
	// Name and OldName are To and From as the model spells them.
	Name    string `json:"name"`
	OldName string `json:"old_name"`
	// Run is the last run that created, renamed or deleted the file.
	Run string `json:"run,omitempty"`
	// Base is the real text that Edits apply to.
	Base  text.Lines     `json:"base"`
	Edits []Edit         `json:"edits,omitempty"`
	Masks []secrets.Mask `json:"masks,omitempty"`
	// Conflicts are edits of lines that the user has changed since.
	Conflicts []Conflict `json:"conflicts,omitempty"`
	// Restore is set in an undo point.
	Restore *Restore `json:"restore,omitempty"`
}

// An Edit has real lines in New, and in Shown the same lines as the model wrote them, or "" if it did not.
type Edit struct {
	text.Edit
	Shown []string `json:"shown"`
	Run   string   `json:"run,omitempty"`
}

// A Conflict is an edit with the lines that it was to replace.
type Conflict struct {
	Edit
	Was text.Lines `json:"was"`
}

// A Restore is what undo needs beyond lines: exact bytes, and all of a deleted file.
type Restore struct {
	Data disk.Content `json:"data"`
	Mode fs.FileMode  `json:"mode"`
	// Digest is the SHA-256 of the bytes that replaced Data.
	Digest []byte       `json:"digest,omitempty"`
	File   *ledger.File `json:"file,omitempty"`
}

// Clone returns a copy that shares only lines, which nobody changes.
func (p *Proposal) Clone() *Proposal {
	out := *p
	out.Files = nil
	for _, f := range p.Files {
		file := *f
		file.Edits, file.Masks, file.Conflicts = slices.Clone(f.Edits), slices.Clone(f.Masks), slices.Clone(f.Conflicts)
		out.Files = append(out.Files, &file)
	}
	return &out
}

// Named returns the file that the model knows by name, or nil.
func (p *Proposal) Named(name string) *Change {
	return p.find(func(f *Change) bool { return f.To != "" && f.Name == name })
}

// Origin returns the change to the file that is now at path, or nil.
func (p *Proposal) Origin(path string) *Change {
	return p.find(func(f *Change) bool { return f.From == path })
}

func (p *Proposal) find(match func(*Change) bool) *Change {
	if i := slices.IndexFunc(p.Files, match); i >= 0 {
		return p.Files[i]
	}
	return nil
}

// Put makes sure that p has change, and no other change that ends at the same path.
func (p *Proposal) Put(change *Change) {
	p.Files = Union(slices.DeleteFunc(p.Files, func(f *Change) bool {
		return f != change && f.To != "" && change.To != "" && f.Name == change.Name
	}), change)
}

// Prune drops the files that no longer change.
func (p *Proposal) Prune() {
	p.Files = slices.DeleteFunc(p.Files, func(f *Change) bool {
		return f.From == f.To && (f.To == "" || len(f.Edits)+len(f.Conflicts) == 0)
	})
}

// Real returns edits with their real lines.
func Real(edits []Edit) []text.Edit {
	out := make([]text.Edit, len(edits))
	for i, e := range edits {
		out[i] = e.Edit
	}
	return out
}

// Shown returns edits with their lines as the model wrote them.
func Shown(edits []Edit) []text.Edit {
	out := Real(edits)
	for i, e := range edits {
		out[i].New = e.Shown
	}
	return out
}

// Rebase makes lines the base. An edit of lines that have changed becomes a
// conflict, unless they have changed to what it wanted.
func (f *Change) Rebase(lines []string) {
	theirs := diff.Lines(f.Base, lines)
	var kept []Edit
	for _, e := range f.Edits {
		same := func(h diff.Hunk) bool { return h.Old == e.Old && slices.Equal(h.New.Of(lines), e.New) }
		switch {
		case slices.ContainsFunc(theirs, same):
		case theirs.Touch(e.Old):
			f.Conflicts = append(f.Conflicts, Conflict{e, e.Old.Of(f.Base)})
		default:
			e.Old = theirs.Grow(e.Old)
			kept = append(kept, e)
		}
	}
	for i, c := range f.Conflicts {
		f.Conflicts[i].Old = theirs.Grow(c.Old)
	}
	f.Base, f.Edits = lines, kept
}

// SetAside makes conflicts of the edits that touch any of spans.
func (f *Change) SetAside(spans []text.Span) {
	f.Edits = slices.DeleteFunc(f.Edits, func(e Edit) bool {
		touches := slices.ContainsFunc(spans, e.Old.Overlaps)
		if touches {
			f.Conflicts = append(f.Conflicts, Conflict{e, e.Old.Of(f.Base)})
		}
		return touches
	})
}

// Add makes one more edit, whose Old counts lines of the text with f's edits
// applied. shown gives the view of lines of Base, so that an edit which puts
// them back leaves no trace. Real text has no say in that. A conflict at the
// same lines is settled, since the model has now edited the user's version.
func (f *Change) Add(e Edit, shown func(text.Span) []string) {
	at := f.Append(e)
	e = f.Edits[at]
	f.Conflicts = slices.DeleteFunc(f.Conflicts, func(c Conflict) bool { return c.Old.Overlaps(e.Old) })
	var parts []Edit
	for _, h := range diff.Lines(shown(e.Old), e.Shown) {
		parts = append(parts, e.Part(h))
	}
	f.Edits = slices.Replace(f.Edits, at, at+1, parts...)
}

// Append is the first half of Add: it joins e with the edits that it overlaps, and returns the index of the result.
// That edit belongs to the run of e, since the user will never see the lines that e has replaced.
func (f *Change) Append(e Edit) int {
	hunks := diff.Of(Real(f.Edits))
	first := 0
	for first < len(hunks) && hunks[first].New.End <= e.Old.Start {
		first++
	}
	last := first
	for last < len(hunks) && hunks[last].New.Overlaps(e.Old) {
		last++
	}
	shift := func(n int) int {
		if n == 0 {
			return 0
		}
		return hunks[n-1].New.End - hunks[n-1].Old.End
	}
	if last > first {
		// Keep what the earlier edits wrote on either side of e.
		if head, n := f.Edits[first], e.Old.Start-hunks[first].New.Start; n > 0 {
			e.New, e.Shown = slices.Concat(head.New[:n], e.New), slices.Concat(head.Shown[:n], e.Shown)
		}
		if tail, n := f.Edits[last-1], hunks[last-1].New.End-e.Old.End; n > 0 {
			n = len(tail.New) - n
			e.New, e.Shown = slices.Concat(e.New, tail.New[n:]), slices.Concat(e.Shown, tail.Shown[n:])
		}
		e.Old = e.Old.Union(hunks[first].New).Union(hunks[last-1].New)
	}
	e.Old = text.Span{Start: e.Old.Start - shift(first), End: e.Old.End - shift(last)}
	f.Edits = slices.Replace(f.Edits, first, last, e)
	return first
}

// Part returns the part of e that h names, counting from e's own first lines.
func (e Edit) Part(h diff.Hunk) Edit {
	e.Old, e.New, e.Shown = h.Old.Shift(e.Old.Start), h.New.Of(e.New), h.New.Of(e.Shown)
	return e
}

// Apply returns file with edits made, and their lines counted as the model's.
func Apply(file *ledger.File, edits []Edit, masks []secrets.Mask) *ledger.File {
	out := file.Edited(Real(edits))
	for i, h := range diff.Of(Real(edits)) {
		for n, shown := range edits[i].Shown {
			if !text.Blank(shown) {
				out.Authored[h.New.Start+n] = shown
			}
		}
	}
	out.Masks = Union(out.Masks, masks...)
	return out
}

// Union returns list with those of items that it lacks. It leaves the memory of list alone.
func Union[T comparable](list []T, items ...T) []T {
	list = slices.Clip(list)
	for _, item := range items {
		if !slices.Contains(list, item) {
			list = append(list, item)
		}
	}
	return list
}

// Inverse returns the edits that take edits to file back.
func Inverse(file *ledger.File, edits []Edit) []Edit {
	back := make([]Edit, len(edits))
	for i, h := range diff.Of(Real(edits)) {
		back[i].Old, back[i].New = h.New, h.Old.Of(file.Lines)
		for line := h.Old.Start; line < h.Old.End; line++ {
			back[i].Shown = append(back[i].Shown, file.Authored[line])
		}
	}
	return back
}
