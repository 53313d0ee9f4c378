package project

import (
	"fmt"
	"os"

	"cordon/zones/internal/ledger"
	"cordon/zones/internal/stamp"
	"cordon/zones/internal/store"
	"cordon/zones/internal/tree"
	"cordon/zones/internal/zone"
)

// A Document is a file at one moment: the buffer if there is one, else the saved text.
type Document struct {
	*ledger.File
	Abs   string
	Saved *ledger.Entry
	// Open is set for a buffer, and Version is then the editor's number for its text.
	Open    bool
	Version int
}

// Document returns the file at abs as it is now.
func (p *Project) Document(abs string) Document { return p.documentWith(new(store.Finder), abs) }

// documentWith is Document for one of many files, which share a look at their folders.
func (p *Project) documentWith(finder *store.Finder, abs string) Document {
	b := p.buffer(abs)
	if b != nil {
		b.mu.Lock()
		defer b.mu.Unlock()
		finder = new(store.Finder) // A buffer keeps what it learns, so it must not learn from an earlier look.
	}
	return b.document(abs, p.Ledger.LoadWith(finder, abs))
}

// Exists reports whether the file is on disk or in an editor.
func (d Document) Exists() bool { return d.Open || d.Saved.Exists }

// Doubtful reports whether the places of the file's zones are uncertain.
func (d Document) Doubtful() bool { return d.Saved.Fault != nil || len(d.Saved.Lost) > 0 }

// doubt returns the verdict that closes a doubtful file, with the cause and the remedy.
func (d Document) doubt(name string) tree.Verdict {
	if d.Saved.Fault != nil {
		return tree.Verdict{Level: zone.Closed, Fault: true, Why: d.Saved.Fault.Error()}
	}
	r := d.Saved.Lost[0]
	where := fmt.Sprintf("lines %d-%d", r.Line, r.Line+r.Lines-1)
	if r.Symbol != "" {
		where += ", " + r.Symbol
	}
	if r.Key != "" {
		const why = "its hidden key %s is gone, and the value may stand under another; " +
			"lock that with `cordon lock %s --key KEY`, then run `cordon unlock %[2]s --key %[1]s`"
		return tree.Verdict{Level: zone.Closed, Fault: true, Why: fmt.Sprintf(why, r.Key, name)}
	}
	if r.Cell > 0 {
		const why = "its %s zone (once in cell %d) has changed and cannot be found; " +
			"lock its cell with `cordon lock %s --cell N --replace`, or drop it with `cordon unlock %[3]s --lost`"
		return tree.Verdict{Level: zone.Closed, Fault: true, Why: fmt.Sprintf(why, r.Level, r.Cell, name)}
	}
	const why = "its %s zone (once %s) has changed and cannot be found; " +
		"lock its new lines with `cordon lock %s:START-END --replace`, or drop it with `cordon unlock %[3]s --lost`"
	return tree.Verdict{Level: zone.Closed, Fault: true, Why: fmt.Sprintf(why, r.Level, where, name)}
}

// A Source is a document of the project, with its name and the verdict on the whole file.
// Under an interface rule its zones include those of the rule.
type Source struct {
	Document
	Name    string
	Verdict tree.Verdict
}

// Closed reports whether the file does not exist for the model, whether or not it does for the user.
func (f *Source) Closed() bool { return f.Verdict.Level == zone.Closed }

// Visible reports whether the file exists for the model.
func (f *Source) Visible() bool { return f.Exists() && !f.Closed() }

// Verdict judges a whole file. It reads the file only under an interface rule, or if it has locked keys.
func (s *Snapshot) Verdict(name string) tree.Verdict {
	v := s.verdictByName(name)
	if v.Level == zone.Interface {
		return s.asInterface(s.Project.Document(s.Root.Abs(name)), v)
	}
	if d, ok := s.Tracked[s.Root.Abs(name)]; ok && v.Level != zone.Closed {
		if unparsed, closed := s.Project.closedForKeys(name, d); closed {
			return unparsed
		}
	}
	return v
}

func (s *Snapshot) verdictByName(name string) tree.Verdict {
	v := s.Tree.Verdict(name)
	if v.Level == zone.Closed {
		return v
	}
	if !s.Tree.Listed(name) {
		return tree.Ignored
	}
	if d, ok := s.Tracked[s.Root.Abs(name)]; ok && d.Exists() && d.Doubtful() {
		return d.doubt(name)
	}
	if build, closed := s.closedAsBuild(name); closed {
		return build
	}
	return v
}

// Source loads a file whose name has no link in it. The file need not exist.
func (s *Snapshot) Source(name string) (*Source, error) {
	// This does not draw on Tracked: a store file under a link binds too, and so does one newer than the snapshot.
	f := &Source{s.Project.Document(s.Root.Abs(name)), name, s.verdictByName(name)}
	if f.Visible() && f.Doubtful() {
		f.Verdict = f.doubt(name)
	}
	if f.Closed() {
		return f, nil
	}
	adopted, err := s.adopt(f.Document)
	if adopted {
		f.Document = s.Project.Document(f.Abs)
	}
	if f.Verdict.Level == zone.Interface {
		if f.Verdict = s.asInterface(f.Document, f.Verdict); f.Visible() {
			f.File = s.Project.withRule(f.Document, f.Verdict.Rule)
		}
	} else if unparsed, closed := s.Project.closedForKeys(name, f.Document); closed {
		f.Verdict = unparsed
	}
	return f, err
}

// Visible reports whether the model may know of a file called name, and returns the name that links lead to.
func (s *Snapshot) Visible(name string) (target string, ok bool) {
	own := stamp.Of(os.Lstat(s.Root.Abs(name)))
	target, inside := s.Root.Rel(s.Tree.Real(name, own))
	if !inside || target != name && s.Tree.Verdict(name).Level == zone.Closed {
		return "", false
	}
	abs := s.Root.Abs(target)
	if target != name {
		own = stamp.Of(os.Lstat(abs))
	}
	if !own.Regular() && !s.Tracked[abs].Open {
		return "", false
	}
	return target, s.Verdict(target).Level != zone.Closed
}
