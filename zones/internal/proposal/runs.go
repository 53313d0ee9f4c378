package proposal

import (
	"cmp"
	"slices"
)

// A Run is the name of a run, with what it was asked.
type Run struct {
	Name string `json:"name"`
	Task string `json:"task"`
}

// Runs returns the names of the runs that have a part in f.
func (f *Change) Runs() (names []string) {
	if f.From != f.To {
		names = []string{f.Run}
	}
	for _, e := range f.Edits {
		names = Union(names, e.Run)
	}
	return names
}

// Runs returns the runs that have changes in p, and the last run in any case, oldest first.
func (p *Proposal) Runs() (runs []Run) {
	var names []string
	for _, f := range p.Files {
		names = Union(Union(names, f.Run), f.Runs()...)
	}
	for _, name := range names { // A proposal from an earlier release has no list of its runs.
		if name != p.Run && !slices.ContainsFunc(p.Earlier, func(run Run) bool { return run.Name == name }) {
			runs = append(runs, Run{Name: name})
		}
	}
	for _, run := range p.Earlier {
		if run.Name != p.Run && slices.Contains(names, run.Name) {
			runs = append(runs, run)
		}
	}
	return append(runs, Run{p.Run, p.Task})
}

// ChangedBy makes run the last one that changed p.
func (p *Proposal) ChangedBy(run Run) {
	p.Earlier = slices.DeleteFunc(p.Runs(), func(o Run) bool { return o.Name == run.Name || o.Name == "" })
	p.Run, p.Task, p.First = run.Name, run.Task, cmp.Or(p.First, p.Run, run.Name)
}

// Without returns a copy of p that lacks the changes of the named runs.
func (p *Proposal) Without(runs []string) *Proposal {
	out := p.Clone()
	for _, f := range out.Files {
		f.Edits = slices.DeleteFunc(f.Edits, func(e Edit) bool { return slices.Contains(runs, e.Run) })
		f.Conflicts = slices.DeleteFunc(f.Conflicts, func(c Conflict) bool { return slices.Contains(runs, c.Run) })
		if slices.Contains(runs, f.Run) {
			f.To, f.Name, f.Run = f.From, f.OldName, ""
		}
	}
	out.Prune()
	left := slices.DeleteFunc(out.Runs(), func(run Run) bool { return run.Name == "" || slices.Contains(runs, run.Name) })
	if last := len(left) - 1; last >= 0 {
		out.Run, out.Task, out.Earlier = left[last].Name, left[last].Task, left[:last]
	}
	return out
}

// Covers reports whether p has every change that other has, at whatever lines.
func (p *Proposal) Covers(other *Proposal) bool {
	return !slices.ContainsFunc(other.Files, func(f *Change) bool {
		same := p.find(func(o *Change) bool { return o.From == f.From && o.To == f.To })
		if same == nil {
			return true
		}
		left := same.allEdits()
		for _, e := range f.allEdits() {
			i := slices.IndexFunc(left, func(o Edit) bool { return o.Run == e.Run && slices.Equal(o.New, e.New) })
			if i < 0 {
				return true
			}
			left = slices.Delete(left, i, i+1)
		}
		return false
	})
}

// allEdits returns a copy of the edits of f, with those that are in conflict.
func (f *Change) allEdits() []Edit {
	all := slices.Clone(f.Edits)
	for _, c := range f.Conflicts {
		all = append(all, c.Edit)
	}
	return all
}
