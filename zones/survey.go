package zones

import (
	"maps"
	"os"
	"slices"
	"strings"
	"sync"

	"cordon/zones/internal/page"
	"cordon/zones/internal/secrets"
	"cordon/zones/internal/tree"
	"cordon/zones/internal/zone"
)

// A survey is one look at the whole project, taken for one operation. Its costly parts are made on first use.
type survey struct {
	*Project
	tree *tree.Tree
	// tracked has every file with zones, a memory or a buffer, by absolute path.
	tracked map[string]snapshot
	strays  []stray
	index   func() (*copyIndex, error)
	masker  func() (*masker, error)
}

func (p *Project) survey(words []string) (*survey, error) {
	t, err := tree.New(p.Root(), p.state)
	if err != nil {
		return nil, err
	}
	stores, err := t.Stores()
	if err != nil {
		return nil, err
	}
	s := &survey{Project: p, tree: t, tracked: map[string]snapshot{}}
	var paths []string
	outermost := p.Root()
	for _, store := range stores {
		paths, outermost = append(paths, store.Sources()...), min(outermost, string(store))
	}
	paths = append(paths, p.ledger.Remembered(outermost)...)
	p.buffers.Range(func(abs, _ any) bool { paths = append(paths, abs.(string)); return true })
	slices.Sort(paths)
	for _, abs := range slices.Compact(paths) {
		s.tracked[abs] = p.snapshot(abs)
	}
	s.findStrays()
	s.index = sync.OnceValues(s.copyIndex)
	s.masker = sync.OnceValues(func() (*masker, error) { return s.newMasker(words) })
	return s, nil
}

// trackedPaths returns the keys of tracked, sorted.
func (s *survey) trackedPaths() []string { return slices.Sorted(maps.Keys(s.tracked)) }

// A source is a file of the project with the verdict on it. Its text is real.
type source struct {
	snapshot
	name    string
	verdict tree.Verdict
}

func (f *source) closed() bool { return f.verdict.Level == Closed }

// verdict judges the file called name without reading it, unless it has zones.
func (s *survey) verdict(name string) (tree.Verdict, error) {
	v := s.tree.Verdict(name)
	if v.Level == Closed {
		return v, nil
	}
	if listed, err := s.tree.Listed(name); err != nil || !listed {
		return tree.Verdict{Level: Closed, Default: true, Why: "git ignores it; " + tree.HowToOpen}, err
	}
	if file, ok := s.tracked[s.root.Abs(name)]; ok && file.exists() && file.doubt(name) != "" {
		return tree.Verdict{Level: Closed, Fault: true, Why: file.doubt(name)}, nil
	}
	return v, nil
}

// source loads the file called name, which has no link in it. The file need not exist.
func (s *survey) source(name string) (*source, error) {
	abs := s.root.Abs(name)
	// Not from tracked: a store file under a link, or one that came since the survey began, binds too.
	f := &source{name: name, snapshot: s.snapshot(abs)}
	var err error
	if f.verdict, err = s.verdict(name); err != nil || f.closed() {
		return f, err
	}
	if f.exists() && f.doubt(name) != "" {
		f.verdict = tree.Verdict{Level: Closed, Fault: true, Why: f.doubt(name)}
		return f, nil
	}
	adopted, err := s.adopt(f.snapshot)
	if adopted {
		f.snapshot = s.snapshot(abs)
	}
	return f, err
}

// names returns the files at or under dir that git does not ignore, with the unsaved ones. Closed files are among them.
func (s *survey) names(dir string) ([]string, error) {
	files, err := s.tree.Files()
	files = slices.Clone(files)
	for abs, file := range s.tracked {
		if name, inside := s.root.Rel(abs); inside && file.open && !file.saved.Exists {
			files = append(files, name)
		}
	}
	slices.Sort(files)
	return slices.DeleteFunc(slices.Compact(files), func(name string) bool { return !under(dir, name) }), err
}

func under(dir, name string) bool {
	return dir == "." || name == dir || strings.HasPrefix(name, dir+"/")
}

// visible reports whether the model may know of a file called name, and returns the name that links lead to.
func (s *survey) visible(name string) (target string, ok bool, err error) {
	target, inside := s.root.Rel(tree.Real(s.root.Abs(name)))
	if !inside || target != name && s.tree.Verdict(name).Level == Closed {
		return "", false, nil
	}
	abs := s.root.Abs(target)
	if info, err := os.Lstat(abs); (err != nil || !info.Mode().IsRegular()) && !s.tracked[abs].open {
		return "", false, nil
	}
	v, err := s.verdict(target)
	return target, err == nil && v.Level != Closed, err
}

// zones returns the placed zones of f, and a hidden one for each copy of concealed code.
func (s *survey) zones(f *source) ([]zone.Zone, error) {
	index, err := s.index()
	if err != nil {
		return nil, err
	}
	return append(f.Placed(), index.find(f.File)...), nil
}

// page renders the view of f.
func (s *survey) page(f *source) (*page.Page, error) {
	zones, err := s.zones(f)
	if err != nil {
		return nil, err
	}
	m, err := s.masker()
	if err != nil {
		return nil, err
	}
	found := m.found(f, zones)
	p := page.Render(page.Source{Path: f.name, Lines: f.Lines, Zones: zones, Authored: f.Authored,
		Mask: func(line string) (string, []secrets.Mask) { return m.Line(line, found) }})
	for _, mask := range f.Masks {
		// Only a token that the model can see may turn into its value.
		if slices.ContainsFunc(p.Rows, func(row string) bool { return strings.Contains(row, mask.Token) }) {
			p.Masks[mask.Token] = mask
		}
	}
	return p, nil
}
