package zones

import (
	"cmp"
	"errors"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/bmatcuk/doublestar/v4"

	"cordon/zones/internal/page"
	"cordon/zones/internal/parallel"
	"cordon/zones/internal/proposal"
	"cordon/zones/internal/secrets"
	"cordon/zones/internal/text"
)

// A reading is one operation of a view: a survey and the proposal of that moment.
type reading struct {
	*survey
	view     *View
	proposal *proposal.Proposal
}

func (v *View) begin() (*reading, error) {
	s, err := v.project.survey(v.words)
	if err != nil {
		return nil, err
	}
	r := &reading{s, v, &proposal.Proposal{}}
	if v.pending {
		r.proposal, err = v.project.loadProposal()
	}
	return r, errors.Join(err, v.served.begin(s))
}

func (r *reading) list(dir, glob string) ([]string, error) { return r.listSome(dir, glob, nil) }

// listSome is list, but may leave out saved files that are not wanted. A nil test wants all.
func (r *reading) listSome(dir, glob string, wanted func(name string) bool) (shown []string, err error) {
	if dir, err = r.clean(dir); err != nil {
		return nil, err
	}
	if !doublestar.ValidatePattern(glob) {
		return nil, refuse("the glob is not valid")
	}
	names, err := r.names(".")
	if err != nil {
		return nil, err
	}
	matches := func(name string) bool {
		if !strings.Contains(glob, "/") {
			name = path.Base(name)
		}
		return glob == "" || doublestar.MatchUnvalidated(glob, name) || doublestar.MatchUnvalidated(glob, strings.TrimPrefix(name, dir+"/"))
	}
	// Until one file is visible, it is not known that the folder is.
	var exists atomic.Bool
	shown, errs := make([]string, len(names)), make([]error, len(names))
	parallel.Each(len(names), func(i int) {
		masked := r.mask(names[i])
		if !under(dir, masked) || exists.Load() && (!matches(masked) || wanted != nil && !wanted(names[i])) {
			return
		}
		target, ok, err := r.visible(names[i])
		if errs[i] = err; ok && r.proposal.Origin(target) == nil {
			shown[i] = masked
			exists.Store(true)
		}
	})
	if err := cmp.Or(errs...); err != nil {
		return nil, err
	}
	shown = slices.DeleteFunc(shown, func(name string) bool { return name == "" })
	for _, change := range r.proposal.Files {
		if change.To == "" || !under(dir, change.Name) {
			continue
		}
		if _, ok, _ := r.visible(change.From); ok || change.From == "" {
			shown = append(shown, change.Name)
		}
	}
	if len(shown) == 0 && dir != "." {
		return nil, errNoFile
	}
	slices.Sort(shown)
	return slices.DeleteFunc(slices.Compact(shown), func(name string) bool { return !matches(name) }), nil
}

// clean returns name as a slash path from the root.
func (r *reading) clean(name string) (string, error) {
	if filepath.IsAbs(name) {
		inSandbox, ok := strings.CutPrefix(name+"/", MirrorPath+"/")
		if ok && !r.root.Holds(name) {
			name = inSandbox // as a command's output spells it
		} else {
			name, _ = r.root.Rel(name)
		}
	}
	if name = path.Clean(filepath.ToSlash(name)); !filepath.IsLocal(name) || strings.ContainsAny(name, "\x00\n\r") {
		return "", errNoFile
	}
	return name, nil
}

func (r *reading) mask(name string) string {
	masked, masks := r.view.paths.Words(name)
	r.view.served.learn(masks)
	return masked
}

// unmask returns the real spelling of a path. It is exact only if masking the
// result gives the path back, so a listed word that the model guesses names no file.
func (r *reading) unmask(name string) (real string, exact bool) {
	if len(secrets.Tokens(name)) > 0 {
		names, _ := r.names(".")
		for _, listed := range names {
			r.mask(listed)
		}
	}
	real = r.view.served.unmask(name)
	return real, r.mask(real) == name
}

// A viewed is a file as the model knows it, with the change that the proposal has, or would have, for it.
type viewed struct {
	change *proposal.File
	// source is nil for a file that only the proposal has.
	source *source
	level  Level
	note   string
	// base is the page without the proposal, and page the one with it.
	base, page *page.Page
}

// locate finds the file that the model calls name, without rendering it.
func (r *reading) locate(name string) (*viewed, error) {
	name, err := r.clean(name)
	if err != nil {
		return nil, err
	}
	change := r.proposal.Named(name)
	if change == nil {
		real, exact := r.unmask(name)
		target, ok, err := r.visible(real)
		if err != nil {
			return nil, err
		}
		if change = r.proposal.Origin(target); !ok || !exact || change != nil && change.To != target {
			return nil, errNoFile
		} else if change == nil {
			change = &proposal.File{From: target, To: target, Name: r.mask(target), OldName: r.mask(target)}
		}
	}
	f := &viewed{change: change}
	if change.From == "" {
		return f, nil
	}
	if f.source, err = r.source(change.From); err != nil {
		return nil, err
	}
	if f.source.closed() || !f.source.exists() {
		return nil, errNoFile
	}
	f.level = f.source.verdict.Level
	f.note, _ = r.view.paths.Words(f.source.verdict.Rule.Rule.Note)
	return f, nil
}

func (r *reading) open(name string) (*viewed, error) {
	f, err := r.locate(name)
	if err != nil {
		return nil, err
	}
	return f, r.render(f)
}

// render fills in the pages of f, and brings its change up to date with the user's edits and locks.
func (r *reading) render(f *viewed) (err error) {
	if f.source == nil {
		f.base = &page.Page{Path: f.change.To, Rows: []string{""}, Lines: []int{0, 1}}
		f.change.Base = f.base.Rows
	} else {
		if why := f.source.saved.Unreadable; why != nil && !f.source.open {
			if !errors.Is(why, text.ErrBinary) && !errors.Is(why, text.ErrTooLarge) {
				why = errors.New("permission was denied")
			}
			return refuse("the file cannot be read: %v", why)
		}
		if f.base, err = r.page(f.source); err != nil {
			return err
		}
		f.change.Rebase(f.source.Lines)
		f.change.SetAside(f.base.Blocks)
	}
	f.page = f.base.With(proposal.Shown(f.change.Edits))
	return nil
}

func (f *viewed) export() *Page {
	p := f.page
	out := &Page{Path: f.change.Name, Level: f.level, Note: f.note, Legacy: p.Legacy, Text: strings.Join(p.Rows, "\n")}
	out.Rows = slices.Grow(out.Rows, text.Count(p.Rows))
	for i, row := range p.Rows[:text.Count(p.Rows)] {
		out.Rows = append(out.Rows, Row{Start: p.Lines[i] + 1, End: p.Lines[i+1], Level: f.level, Text: row})
	}
	for _, seg := range p.Segments {
		if seg.Span.Empty() {
			continue
		}
		out.Regions = append(out.Regions, Region{seg.Span.Start + 1, seg.Span.End, seg.Level, seg.Note})
		for rows, i := p.RowsOf(seg.Span), 0; i < rows.Len() && rows.Start+i < len(out.Rows); i++ {
			out.Rows[rows.Start+i].Level = max(f.level, seg.Level)
		}
	}
	return out
}
