package tree

import (
	"io/fs"
	"iter"
	"os"
	"path"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"cordon/zones/internal/aiedit"
	"cordon/zones/internal/git"
	"cordon/zones/internal/ledger"
	"cordon/zones/internal/store"
)

const (
	// maxAge bounds how long a change that no stamp shows, such as one to a file that git's configuration includes, goes unseen.
	maxAge = time.Minute
	// maxUnlisted is how many folders are stamped under one that has no listed file. With more, it is one such as node_modules.
	maxUnlisted = 32
)

// A Cache keeps a project's listing for as long as no folder and no ignore rule changes. It is safe for concurrent use.
type Cache struct {
	mu   sync.Mutex
	last *listing
}

// A listing is the sorted names of the files that git does not ignore.
type listing struct {
	files []string
	// plain has the folders, by absolute path, with no entry that bears on a verdict.
	plain map[string]bool

	taken time.Time
	// stamps has each file and folder that the listing depends on. It is nil if one was too fresh to tell a further change by.
	stamps map[string]fs.FileInfo
}

func (c *Cache) list(root string) (*listing, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.last != nil && c.last.holds() {
		return c.last, nil
	}
	l := &listing{plain: map[string]bool{}, taken: time.Now(), stamps: map[string]fs.FileInfo{}}
	files, err := listFolder(root)
	if err != nil {
		return nil, err
	}
	slices.Sort(files)
	l.files = slices.Compact(files)
	l.readFolders(store.Store(root))
	c.last = l
	return l, nil
}

func (l *listing) holds() bool {
	if l.stamps == nil || time.Since(l.taken) > maxAge {
		return false
	}
	for abs, was := range l.stamps {
		if now, _ := os.Stat(abs); !ledger.Unchanged(was, now) {
			return false
		}
	}
	return true
}

func (l *listing) stamp(abs string) {
	if l.stamps == nil {
		return
	}
	info, _ := os.Stat(abs)
	if l.stamps[abs] = info; info != nil && ledger.Recent(info, l.taken) {
		l.stamps = nil
	}
}

// readFolders fills in plain and stamps.
func (l *listing) readFolders(root store.Store) {
	listed := map[string]bool{string(root): true}
	for dir := range foldersOf(l.files) {
		listed[root.Abs(dir)] = true
	}
	var repositories []string
	if top := git.Top(string(root)); top != "" {
		for dir := string(root); dir != top; {
			dir = filepath.Dir(dir)
			l.stamp(filepath.Join(dir, ".gitignore"))
		}
		repositories = append(repositories, top)
	}
	// A file may turn up in a folder that has none yet.
	var read func(dir string, budget *int)
	read = func(dir string, budget *int) {
		l.stamp(dir)
		entries, err := os.ReadDir(dir)
		l.plain[dir] = err == nil
		for _, entry := range entries {
			name := fold(entry.Name())
			if name == store.Folder || aiedit.Owns(name) || slices.Contains(ignoreFiles, name) {
				l.plain[dir] = false
			}
			switch {
			case name == ".git":
				repositories = append(repositories, dir)
			case name == ".gitignore" || name == ".gitmodules":
				l.stamp(filepath.Join(dir, entry.Name()))
			case entry.IsDir() && l.stamps != nil && !listed[filepath.Join(dir, entry.Name())]:
				left := budget
				if left == nil {
					left = new(maxUnlisted)
				}
				if *left--; *left >= 0 {
					read(filepath.Join(dir, entry.Name()), left)
				}
			}
		}
	}
	read(string(root), nil)
	for dir := range listed {
		if dir != string(root) {
			read(dir, nil)
		}
	}
	for _, top := range slices.Compact(repositories) {
		if l.stamps == nil {
			return
		}
		settings, err := git.Settings(top)
		for _, abs := range settings {
			l.stamp(abs)
		}
		if err != nil {
			l.stamps = nil
		}
	}
}

// foldersOf yields, once each, the folders below the root that the sorted files are in or under.
func foldersOf(files []string) iter.Seq[string] {
	return func(yield func(string) bool) {
		seen, last := map[string]bool{".": true}, ""
		for _, name := range files {
			if dir, _ := path.Split(name); dir != last {
				for last, dir = dir, path.Clean(dir); !seen[dir]; dir = path.Dir(dir) {
					if seen[dir] = true; !yield(dir) {
						return
					}
				}
			}
		}
	}
}
