package zones

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"cordon/zones/internal/ledger"
	"cordon/zones/internal/mirror"
	"cordon/zones/internal/parallel"
	"cordon/zones/internal/stub"
)

const (
	// MirrorPath is where commands find the project. A View takes paths that start with it.
	MirrorPath = "/project"
	// StubMark is in the failure message of every stub, before the name of its zone.
	StubMark = stub.Mark
)

// A Mirror is a folder for a command to run on. Nobody else has it until Close.
type Mirror struct {
	// Files is the folder, which must not be written. Cache is a folder that may be.
	Files, Cache string
	// Names are the files, sorted, and Stubbed those that have stubs.
	Names, Stubbed []string
	Site           Site

	folder *mirror.Folder
}

// Progress hears how many of the files that need mirroring are done. It may be nil.
type Progress func(done, total int)

// Mirror brings the folder that holds the view of every file up to date, with
// stubs for concealed lines. From then on v counts all of it as served. If
// anything has been locked since the last time, the cache is emptied.
func (v *View) Mirror(ctx context.Context, progress Progress) (*Mirror, error) {
	base := os.Getenv("XDG_CACHE_HOME")
	if !filepath.IsAbs(base) {
		var err error
		if base, err = os.UserCacheDir(); err != nil {
			return nil, fmt.Errorf("no folder for the mirror: %w; set XDG_CACHE_HOME", err)
		}
	}
	return openMirror(ctx, filepath.Join(base, "cordon", v.project.stateName("mirror")), func(m *Mirror) error {
		v.project.ledger.Offer(m.folder.Sketches)
		r, err := v.begin()
		if err != nil {
			return err
		}
		m.Site.Private = []string{filepath.Join(base, "cordon")}
		return r.mirror(ctx, m, progress)
	})
}

func openMirror(ctx context.Context, dir string, fill func(*Mirror) error) (filled *Mirror, err error) {
	folder, err := mirror.Open(ctx, dir)
	if err != nil {
		return nil, fmt.Errorf("cannot open the mirror in %s: %w", dir, err)
	}
	m := &Mirror{Files: folder.Files(), Cache: folder.Cache(), folder: folder}
	defer func() {
		if filled == nil { // after a panic too, or no later command would get the folder
			err = errors.Join(err, folder.Close())
		}
	}()
	if err = fill(m); err == nil {
		err = folder.Save()
	}
	if err != nil {
		return nil, fmt.Errorf("cannot update the mirror in %s: %w", dir, err)
	}
	for name, record := range folder.Records {
		if record.Mode != 0 {
			m.Names = append(m.Names, name)
		}
		if record.Markers > 0 {
			m.Stubbed = append(m.Stubbed, name)
		}
	}
	slices.Sort(m.Names)
	slices.Sort(m.Stubbed)
	return m, nil
}

// Close lets others have the mirror.
func (m *Mirror) Close() error {
	if err := m.folder.Close(); err != nil {
		return fmt.Errorf("cannot save the mirror in %s: %w", filepath.Dir(m.Files), err)
	}
	return nil
}

// ClearCache empties Cache.
func (m *Mirror) ClearCache() error { return m.folder.ClearCache() }

func (r *reading) mirror(ctx context.Context, m *Mirror, progress Progress) error {
	var basis string
	var failure error
	indexed := parallel.Start(func() { _, _ = r.index() }) // any changed file needs it, and gets its error
	based := parallel.Start(func() { basis, failure = r.mirrorBasis() })
	items, err := r.mirrorItems(&m.Site)
	indexed()
	if based(); err != nil || failure != nil {
		return cmp.Or(err, failure)
	}
	folder := m.folder
	was := &mirrored{locks: folder.Locks}
	for name, record := range folder.Records {
		if _, still := items[name]; !still && record.Source != "" {
			was.sources = append(was.sources, record.Source)
		}
	}
	stale := was.withdrawn(r.survey)
	err = update(ctx, folder, items, basis, progress, func(was mirror.Record, now mirror.File) {
		// A copy or a secret can be recognised late, with no new lock.
		stale = stale || was.Mode != 0 && (now.Mode == 0 || now.Markers > was.Markers || len(now.Masks) > len(was.Masks))
	})
	if err != nil {
		return err
	}
	locks := r.locks()
	for _, word := range r.view.words {
		locks = append(locks, "word "+word)
	}
	if slices.Sort(locks); !slices.Equal(locks, folder.Locks) {
		stale = stale || slices.ContainsFunc(locks, func(lock string) bool { return !has(folder.Locks, lock) })
		if folder.Locks, err = locks, folder.Change(); err != nil {
			return err
		}
	}
	if sketches := r.sketches(); !maps.EqualFunc(sketches, folder.Sketches, func(a, b ledger.Sketch) bool { return a.Key == b.Key }) {
		if folder.Sketches, err = sketches, folder.Change(); err != nil {
			return err
		}
	}
	r.view.served.mirror(folder)
	if stale {
		return folder.ClearCache()
	}
	return nil
}

// sketches returns those of the tracked files that have one.
func (s *survey) sketches() map[string]ledger.Sketch {
	sketches := map[string]ledger.Sketch{}
	for abs, file := range s.tracked {
		if sketch, ok := file.saved.Sketch(); ok {
			sketches[abs] = sketch
		}
	}
	return sketches
}

// An item is one name of a mirror.
type item struct {
	// source is its name in the project, if it has one.
	source string
	// stamp is the same only if make would give the same as last time. "" is never the same.
	stamp string
	// make may return errSame if the file still has the page with the given digest.
	make func(page string) (mirror.File, error)
}

var errSame = errors.New("the file is as it was")

// update makes the folder hold items. It makes those whose stamps have changed, or all if the basis has.
func update(ctx context.Context, folder *mirror.Folder, items map[string]item, basis string, progress Progress, changed func(mirror.Record, mirror.File)) error {
	var gone, due []string
	for name := range maps.Keys(folder.Records) {
		if _, ok := items[name]; !ok {
			gone = append(gone, name)
		}
	}
	for name, it := range items {
		if it.stamp == "" || it.stamp != folder.Records[name].Stamp || basis != folder.Basis {
			due = append(due, name)
		}
	}
	slices.Sort(gone)
	slices.Sort(due)
	for _, name := range gone {
		if err := folder.Remove(name); err != nil {
			return err
		}
	}
	const batch = 64
	for done := 0; done < len(due); done += batch {
		if err := ctx.Err(); err != nil {
			return err
		}
		if progress != nil {
			progress(done, len(due))
		}
		names := due[done:min(done+batch, len(due))]
		files, errs := make([]mirror.File, len(names)), make([]error, len(names))
		parallel.Each(len(names), func(i int) {
			it, was := items[names[i]], folder.Records[names[i]]
			if it.stamp == "" || it.stamp != was.Stamp {
				was.Page = ""
			}
			files[i], errs[i] = it.make(was.Page)
		})
		for i, name := range names {
			if errors.Is(errs[i], errSame) {
				continue
			} else if errs[i] != nil {
				return errs[i]
			}
			changed(folder.Records[name], files[i])
			if err := folder.Put(name, items[name].source, items[name].stamp, files[i]); err != nil {
				return err
			}
		}
	}
	if basis == folder.Basis {
		return nil
	}
	folder.Basis = basis
	return folder.Change()
}

func has(sorted []string, s string) bool {
	_, found := slices.BinarySearch(sorted, s)
	return found
}
