package zones

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"cordon/zones/internal/aiedit"
	"cordon/zones/internal/anchor"
	"cordon/zones/internal/git"
	"cordon/zones/internal/ledger"
	"cordon/zones/internal/tree"
	"cordon/zones/internal/zone"
)

// An Import tells the user what was taken over from aiedit.
type Import struct {
	Zones, Paths int
	// Warnings name what was left out. Failures name what stays closed, with the cause and the remedy.
	Warnings, Failures []string
}

// Import takes over aiedit's zones and closed paths, and leaves its files alone.
// Notes for the model are screened as typed text; one that ask cancels becomes a private note.
func (v *View) Import(ask func([]Finding) Choice) (done Import, err error) {
	p := v.project
	var files []*imported
	// Not from git: people often have it ignore aiedit's files.
	err = filepath.WalkDir(p.Root(), func(abs string, entry fs.DirEntry, err error) error {
		source, sidecar := strings.CutSuffix(abs, aiedit.SidecarSuffix)
		switch {
		case err != nil:
			done.Warnings = append(done.Warnings, err.Error())
			return nil
		case entry.IsDir() && tree.Reserved(entry.Name()):
			return fs.SkipDir
		case entry.Name() == aiedit.RulesFile:
			err = p.importRules(filepath.Dir(abs), &done)
		case sidecar && aiedit.Waiting(source, p.state):
			f := &imported{abs: source}
			f.name, _ = p.root.Rel(source)
			f.err, files = p.importZones(f, &done), append(files, f)
		}
		if err != nil {
			done.Failures = append(done.Failures, err.Error())
		}
		return nil
	})
	// Notes come last: they may quote the zones of any file.
	for _, f := range files {
		if err := cmp.Or(v.importNotes(f, ask, &done), f.err); err != nil {
			done.Failures = append(done.Failures, fmt.Sprintf("%s stays closed: %v. Lock its lines with `cordon lock`, then delete %[1]s%[3]s",
				f.name, err, aiedit.SidecarSuffix))
		} else if f.sidecar.Lines != nil {
			if err := p.importReceipt(f); err != nil {
				return done, err
			}
		}
	}
	if err != nil {
		return done, err
	}
	s, err := p.survey(nil)
	if err == nil {
		_, err = s.index() // now, while the closed files are where the user closed them
	}
	return done, err
}

// An imported is a file on its way from aiedit.
type imported struct {
	abs, name string
	sidecar   aiedit.Sidecar
	made      []aiedit.Region
	err       error
}

func (p *Project) importRules(dir string, done *Import) error {
	denied, err := aiedit.Denied(dir)
	if err != nil {
		return err
	}
	rules, err := p.root.Rules()
	if err != nil {
		return err
	}
	var add []tree.Held
	for _, path := range denied {
		name, inside := p.root.Rel(filepath.Join(dir, path))
		if !inside {
			done.Warnings = append(done.Warnings, fmt.Sprintf("%s lists %s, which is outside the project", filepath.Join(dir, aiedit.RulesFile), path))
		} else if !slices.ContainsFunc(rules, func(r zone.Rule) bool { return r.Path == name && r.Level == Closed }) {
			add = append(add, tree.Held{Base: p.root, Rule: zone.Rule{Path: name, Level: Closed}})
		}
	}
	if len(add) == 0 {
		return nil
	}
	done.Paths += len(add)
	return p.reviseRules(nil, add)
}

func (p *Project) importZones(f *imported, done *Import) (err error) {
	saved := p.ledger.Load(tree.Real(f.abs))
	if !saved.Exists {
		done.Warnings = append(done.Warnings, fmt.Sprintf("%s has a sidecar but is gone; if it was renamed, rename the sidecar too and import again", f.name))
		return nil
	}
	if f.sidecar, err = aiedit.ReadSidecar(f.abs); err != nil || saved.Unreadable != nil {
		return cmp.Or(err, saved.Unreadable)
	}
	regions, loose, doubt := f.sidecar.Place(saved.Data, saved.Lines)
	if loose > 0 {
		done.Warnings = append(done.Warnings, fmt.Sprintf("%s: private notes that are on no zone (%d) stay in its sidecar", f.name, loose))
	}
	slices.SortStableFunc(regions, func(a, b aiedit.Region) int { return int(b.Level - a.Level) })
	for _, r := range regions {
		locked := func(z zone.Zone) bool { return z.Span == r.Span && z.Level >= r.Level }
		if r.Span.Empty() || anchor.Normal(r.Span.Of(saved.Lines)...) == "" || slices.ContainsFunc(p.snapshot(tree.Real(f.abs)).Zones, locked) {
			continue
		}
		_, warning, err := p.Lock(Lock{Path: f.abs, Start: r.Span.Start + 1, End: r.Span.End, Level: r.Level})
		if err != nil {
			return err
		}
		if warning != "" {
			done.Warnings = append(done.Warnings, fmt.Sprintf("%s:%d-%d: %s", f.name, r.Span.Start+1, r.Span.End, warning))
		}
		done.Zones, f.made = done.Zones+1, append(f.made, r)
	}
	return doubt
}

func (v *View) importNotes(f *imported, ask func([]Finding) Choice, done *Import) error {
	for _, r := range f.made {
		if r.Note+r.Private == "" {
			continue
		}
		where := fmt.Sprintf("%s:%d-%d", f.name, r.Span.Start+1, r.Span.End)
		note, err := v.Screen(r.Note, ask)
		if errors.Is(err, ErrCancelled) {
			r.Private = strings.TrimSpace(r.Note + "\n" + r.Private)
			done.Warnings = append(done.Warnings, where+": its note is kept as a private one")
		} else if err != nil {
			return err
		}
		if max(len(note.String()), len(r.Private)) > MaxNote {
			done.Warnings = append(done.Warnings, fmt.Sprintf("%s: its notes are over %d bytes, and stay in the sidecar", where, MaxNote))
		} else if err := v.project.SetNotes(f.abs, r.Span.Start+1, r.Span.End, note.String(), r.Private); err != nil {
			return err
		}
	}
	return nil
}

// importReceipt opens the file. The receipt goes where the zones went, or a teammate would get it without them.
func (p *Project) importReceipt(f *imported) error {
	home := p.ledger.Home(f.abs)
	if git.Top(f.abs) != "" {
		if ignored, _ := git.Ignored(f.abs); ignored {
			home = ""
		}
	}
	return p.ledger.Update(func(tx *ledger.Tx) (err error) {
		tx.Writes, err = aiedit.Done(home, p.state, f.abs, f.sidecar.Lines)
		return err
	})
}
