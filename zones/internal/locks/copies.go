package locks

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"cordon/zones/display"
	"cordon/zones/internal/anchor"
	"cordon/zones/internal/ledger"
	"cordon/zones/internal/project"
)

// This file counts, releases and restores all the copies of one path at a time.

// copyGroup returns the path or pattern of the rule that conceals the named file, or else that name.
func copyGroup(s *project.Snapshot, name string) string {
	if name == "" {
		return ""
	}
	if h := s.Tree.Verdict(name).Rule; h.Rule.Level.Concealed() {
		return s.Project.RulePath(h)
	}
	return name
}

// fileCopies are some copies in one file.
type fileCopies struct {
	name  string
	count int
	// lines are normalised, and leave out those that have been released already or that another copy has too.
	lines []string
}

// copiesOf finds the copies of what is concealed at or under a path or pattern, and returns the name of that too.
func (u User) copiesOf(ctx context.Context, pattern string) (name string, files []fileCopies, err error) {
	h, err := u.rule(pattern)
	if err != nil {
		return "", nil, err
	}
	renderer, err := u.Concealer.Renderer(nil)
	if err != nil {
		return "", nil, err
	}
	find := renderer.CopiesOf(func(origin string) bool { return h.Rule.Path == "." || h.Covers(u.Root.Abs(origin)) })
	files, err = inEachFile(ctx, renderer.Snapshot, func(e project.Entry) (*fileCopies, error) {
		f, err := renderer.ReadableSource(e)
		if f == nil {
			return nil, err
		}
		spans, err := find(f)
		if len(spans) == 0 {
			return nil, err
		}
		// A line is released by its text, wherever in the file it stands.
		spared := slices.Clone(f.Released)
		zones, err := renderer.Zones(f)
		for _, z := range zones {
			if z.ID == "" && z.From != "" && !slices.Contains(spans, z.Span) {
				for _, line := range z.Span.Of(f.Lines) {
					spared = append(spared, anchor.Normal(line))
				}
			}
		}
		found := &fileCopies{name: f.Name, count: len(spans)}
		for _, span := range spans {
			for _, line := range span.Of(f.Lines) {
				if line = anchor.Normal(line); line != "" && !slices.Contains(spared, line) {
					found.lines = append(found.lines, line)
				}
			}
		}
		return found, err
	})
	return h.Rule.Path, files, err
}

// counted says how many copies there are, as in "13 copies in 11 files".
func counted(files []fileCopies) string {
	count, where := 0, display.Count(len(files), "file")
	for _, f := range files {
		count += f.count
	}
	if len(files) == 1 {
		where = files[0].name
	}
	if count == 1 {
		return "1 copy in " + where
	}
	return fmt.Sprintf("%d copies in %s", count, where)
}

// CountCopies says how many copies there are of what is concealed at or under a path or pattern, or returns "".
func (u User) CountCopies(ctx context.Context, pattern string) (string, error) {
	_, files, err := u.copiesOf(ctx, pattern)
	if err != nil || len(files) == 0 {
		return "", err
	}
	return counted(files), nil
}

// planCopies plans one release of the copies that there are now. Text that is copied later is concealed as usual.
func (u User) planCopies(pattern string) (Plan, error) {
	name, files, err := u.copiesOf(context.Background(), pattern)
	if err != nil {
		return Plan{}, err
	}
	origin := name
	if name == "." {
		origin = "this project"
	}
	if len(files) == 0 {
		const none = "what is concealed in %s has no copies, or only ones that repeat other concealed code too"
		return Plan{}, fmt.Errorf(none, origin)
	}
	made := &record{Release: Release{Path: name, What: origin + ": " + counted(files)}, CopiesIn: map[string][]string{}}
	for _, f := range files {
		made.CopiesIn[f.name] = f.lines
	}
	return Plan{
		Question: fmt.Sprintf("What is concealed in %s has %s. Let the model read those lines?", origin, counted(files)),
		Done:     "Released " + counted(files),
		Do: func() (Release, error) {
			// The record comes first, so that a release which fails halfway can be taken back.
			if err := u.Ledger.Update(func(tx *ledger.Tx) error { return u.write(tx, made, nil) }); err != nil {
				return Release{}, err
			}
			return made.Release, u.reviseCopies(*made, func(r *revision, lines []string) { r.released = lines })
		},
	}, nil
}

func (u User) restoreCopies(r record) error {
	if err := u.reviseCopies(r, func(rev *revision, lines []string) { rev.withdrawn = lines }); err != nil {
		return err
	}
	return u.Ledger.Update(func(tx *ledger.Tx) error { return u.spend(tx, r) })
}

// reviseCopies makes a revision in each file of r that still exists. One that fails does not stop the others.
func (u User) reviseCopies(r record, change func(rev *revision, lines []string)) (err error) {
	for _, name := range slices.Sorted(maps.Keys(r.CopiesIn)) {
		err = errors.Join(err, u.revise(filepath.FromSlash(name), func(rev *revision) error {
			if rev.doc.Exists() {
				change(rev, r.CopiesIn[name])
			}
			return nil
		}))
	}
	return err
}
