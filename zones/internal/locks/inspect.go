package locks

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"cordon/zones/internal/conceal"
	"cordon/zones/internal/git"
	"cordon/zones/internal/notebook"
	"cordon/zones/internal/project"
	"cordon/zones/internal/secrets"
	"cordon/zones/internal/syntax"
	"cordon/zones/internal/text"
	"cordon/zones/internal/tree"
	"cordon/zones/internal/zone"
)

// A Zone is some locked lines, where they are today. It is for the user's eyes.
type Zone struct {
	Path  string     `json:"path"`
	Start int        `json:"start"`
	End   int        `json:"end"`
	Level zone.Level `json:"level"`
	// Cell is the number of the cell that has the zone, in a notebook, and WholeCell says that the zone is all of it.
	Cell      int    `json:"cell,omitempty"`
	WholeCell bool   `json:"whole_cell,omitempty"`
	Note      string `json:"note,omitempty"`
	// Key is set if the zone hides only the value of that key.
	Key string `json:"key,omitempty"`
	// Docs is set for an interface that shows its documentation.
	Docs bool `json:"docs,omitempty"`
	// StandIn is the public body that runs in the sandbox in place of the function.
	StandIn string `json:"stand_in,omitempty"`
	// CopyOf is set for lines that nobody locked, but that copy concealed code of the named file.
	CopyOf string `json:"copy_of,omitempty"`
	// CopyGroup is set with CopyOf. It is the path or pattern of the rule that conceals that file, or else the file.
	CopyGroup string `json:"-"`
	// Rule is set for lines that an interface rule conceals, to the rule's path or pattern.
	Rule        string `json:"rule,omitempty"`
	PrivateNote string `json:"-"`
	// Altered is set by Inspect for a readonly zone that has changed since it was locked or committed.
	Altered bool `json:"-"`
}

func export(name string, doc project.Document, z zone.Zone) Zone {
	out := Zone{Path: name, Start: z.Span.Start + 1, End: z.Span.End, Level: z.Level, Note: z.Note, PrivateNote: z.Private}
	if out.Docs, out.StandIn, out.Rule, out.Key = z.Docs, z.StandIn, z.Rule, z.Key; z.ID == "" {
		out.CopyOf = z.From
	}
	if n := doc.Saved.Decoded.Notebook; n != nil {
		out.Cell = notebook.At(n.Cells, z.Span.Start) + 1
		out.WholeCell = out.Cell > 0 && n.Cells[out.Cell-1].Source == z.Span
	}
	return out
}

func (z Zone) span() text.Span { return text.Span{Start: z.Start - 1, End: z.End} }

func sortZones(zones []Zone) []Zone {
	slices.SortStableFunc(zones, func(a, b Zone) int {
		return cmp.Or(cmp.Compare(a.Path, b.Path), a.Start-b.Start, b.End-a.End, int(b.Level-a.Level))
	})
	return zones
}

// document returns the file at the user's path.
func (u User) document(path string) (name string, doc project.Document, err error) {
	if name, err = u.Name(path); err == nil {
		doc = u.Document(u.Root.Abs(name))
	}
	return name, doc, err
}

// FileZones returns the zones of one file, and looks at no other.
func (u User) FileZones(path string) (zones []Zone, err error) {
	name, file, err := u.document(path)
	if err == nil && file.Exists() {
		for _, z := range file.Placed() {
			zones = append(zones, export(name, file, z))
		}
	}
	return sortZones(zones), err
}

// A Report is all that Cordon has to tell the user about one file.
type Report struct {
	Path    string
	Verdict tree.Verdict
	// Lost is set if a zone cannot be found.
	Lost bool
	// Zones includes copies.
	Zones   []Zone
	Secrets []Secret
	// Releases are those that bear on the file, the latest first. Only Inspect sets them.
	Releases []Release
	// Notebook is nil for any other file. The lines of Zones and Secrets are those of its cells.
	Notebook *notebook.Notebook
}

// A Secret is a value that the view masks.
type Secret struct {
	Line         int
	Value, Token string
	// Masked is the line as the model gets it.
	Masked string
}

func exportSecrets(found []conceal.Secret) (all []Secret) {
	for _, s := range found {
		all = append(all, Secret{s.Line + 1, s.Value, s.Token, s.Row})
	}
	return all
}

// Inspect reports on one file. It takes a look at the whole project.
func (u User) Inspect(path string) (Report, error) {
	name, err := u.Name(path)
	if err != nil {
		return Report{}, err
	}
	renderer, err := u.Concealer.Renderer(nil)
	if err != nil {
		return Report{}, err
	}
	f, err := renderer.Snapshot.Source(name)
	if err != nil {
		return Report{}, err
	}
	r, err := report(renderer, f, true)
	r.Zones = slices.DeleteFunc(r.Zones, func(z Zone) bool { return z.Rule != "" }) // The verdict says it all.
	if r.Releases = u.releasesOf(renderer.Snapshot, f); err != nil || !f.Visible() {
		return r, err
	}
	rendered, err := renderer.Page(f, f.Open)
	if err != nil {
		return r, err
	}
	r.Secrets = exportSecrets(rendered.Secrets())
	return r, nil
}

// InspectAlone is Inspect for a folder that is not to be searched. It reads only the one file, so it finds no copies,
// no path rules, and no secrets that only another file gives away.
func (u User) InspectAlone(path string) (Report, error) {
	name, doc, err := u.document(path)
	if err != nil {
		return Report{}, err
	}
	t, err := u.Tree()
	if err != nil {
		return Report{}, err
	}
	r := Report{Path: name, Notebook: doc.Saved.Decoded.Notebook}
	if r.Zones, err = u.FileZones(path); err != nil {
		return r, err
	}
	if secrets.KeyFile(name) && !t.Opened(doc.Abs) {
		r.Verdict = tree.KeyFile
		return r, nil
	}
	var log releaseLog
	_ = u.State.Load(u.logName(), &log) // A log that cannot be read is reported when it is listed.
	slices.Reverse(log.Records)
	r.Releases = u.bearingOn(log.Records, name, doc)
	found, err := u.Concealer.SecretsAlone(name, doc)
	r.Secrets = exportSecrets(found)
	return r, err
}

// List reports on each file at or under path that has zones, or is closed by a fault, as a build or by an interface
// rule, without its secrets. Looking for copies means reading every file.
func (u User) List(path string, withCopies bool) (reports []Report, err error) {
	dir, err := u.Name(path)
	if err != nil {
		return nil, err
	}
	renderer, err := u.Concealer.Renderer(nil)
	if err != nil {
		return nil, err
	}
	s := renderer.Snapshot
	var names []string
	if withCopies || s.HasOrphans() {
		names = s.Names(dir)
	} else {
		names = slices.DeleteFunc(s.Names(dir), func(name string) bool { return !s.IsBuild(name) && !s.IsInterface(name) })
	}
	for name := range s.TrackedInside {
		if project.Under(dir, name) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		f, err := s.Source(name)
		if err != nil {
			return nil, err
		}
		r, err := report(renderer, f, withCopies)
		if err != nil {
			return nil, err
		}
		if v := r.Verdict; len(r.Zones) > 0 || v.Fault || v.Built || f.Closed() && v.Rule.Rule.Level == zone.Interface {
			reports = append(reports, r)
		}
	}
	return reports, nil
}

func report(renderer *conceal.Renderer, f *project.Source, withCopies bool) (r Report, err error) {
	r = Report{Path: f.Name, Verdict: f.Verdict, Notebook: f.Saved.Decoded.Notebook}
	if !f.Exists() {
		return r, nil
	}
	r.Lost = len(f.Saved.Lost) > 0
	zones := f.Placed()
	if withCopies && !f.Closed() {
		zones, err = renderer.Zones(f)
	}
	for _, z := range zones {
		out := export(f.Name, f.Document, z)
		out.CopyGroup = copyGroup(renderer.Snapshot, out.CopyOf)
		out.Altered = z.Was != nil && !committed(f.Abs, z.Text)
		r.Zones = append(r.Zones, out)
	}
	sortZones(r.Zones)
	return r, err
}

// committed reports whether the last commit has lines in the file at abs.
func committed(abs string, lines []string) bool {
	data, err := git.Blob(filepath.Dir(abs), "HEAD:./"+filepath.Base(abs))
	framed := func(lines []string) string { return "\n" + strings.Join(lines, "\n") + "\n" }
	source, _ := data.Source(abs)
	return err == nil && strings.Contains(framed(source.Lines), framed(lines))
}

// A Definition is a function, a class or the like, with its decorators.
type Definition struct {
	Name       string
	Start, End int
	Function   bool
}

// Definitions returns those of the file at path, each before the ones inside it.
func (u User) Definitions(path string) ([]Definition, error) {
	return u.definitions(path, u.Concealer.Definitions)
}

// DefinitionsAt returns the definitions that have the given line, outer before inner.
func (u User) DefinitionsAt(path string, line int) ([]Definition, error) {
	return u.definitions(path, func(name string, doc project.Document) []syntax.Definition {
		return u.Concealer.RealTrees(name).DefinitionsAt(doc.Lines, line-1)
	})
}

func (u User) definitions(path string, find func(string, project.Document) []syntax.Definition) ([]Definition, error) {
	name, doc, err := u.document(path)
	if err != nil {
		return nil, err
	}
	var definitions []Definition
	for _, d := range find(name, doc) {
		definitions = append(definitions, Definition{d.Name, d.Span.Start + 1, d.Span.End, d.Function})
	}
	return definitions, nil
}
