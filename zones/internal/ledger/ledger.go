package ledger

import (
	"bytes"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"cordon/zones/internal/state"
	"cordon/zones/internal/store"
	"cordon/zones/internal/text"
	"cordon/zones/internal/zone"
)

// A Ledger places the zones of saved files. Files are named by absolute paths with no links in them.
type Ledger struct {
	root  store.Store
	state *state.Folder
	cache sync.Map // path to *Entry, for files that have anything to remember
	// offered is nil unless sketches are wanted.
	offered atomic.Pointer[map[string]Sketch]
}

// New returns the ledger of the project at root.
func New(root string, folder *state.Folder) *Ledger {
	return &Ledger{root: store.Store(root), state: folder}
}

// An Entry is a saved file with its zones. If the file is gone, File is its last known text.
type Entry struct {
	*File
	Exists  bool
	Data    []byte
	Decoded text.File
	Mode    fs.FileMode
	Time    time.Time
	// Unreadable says why an existing file has no text.
	Unreadable error
	// Lost are the records that could not be placed, and Fault is a store or
	// memory that could not be read. Either closes the file.
	Lost  []zone.Record
	Fault error

	stamps []fs.FileInfo
	read   time.Time
	// key starts that of the file's Sketch.
	key string
	// steady is set once Data has been seen again, late enough for a write to change the stamps.
	steady atomic.Bool
}

// Load returns the file at abs. The same Entry comes back for as long as nothing has changed.
func (l *Ledger) Load(abs string) *Entry {
	stores := store.Above(filepath.Dir(abs))
	stamps := l.stamps(abs, stores)
	if !slices.ContainsFunc(stamps[1:], func(s fs.FileInfo) bool { return s != nil }) {
		l.cache.Delete(abs)
		return l.Plain(abs)
	}
	if e := l.cached(abs, stamps); e != nil {
		return e
	}
	if e := l.settled(abs, stores, stamps); e != nil {
		return e
	}
	var e *Entry
	if err := l.state.Locked(func() error { e = l.load(abs); return nil }); err != nil {
		e = l.Plain(abs)
		e.Fault = err
	}
	return e
}

// A Tx reads and changes zones while no other process does.
type Tx struct {
	ledger *Ledger
	left   map[string][]string
	Writes []state.Write
}

// Update runs do, and then makes all of the writes that it gathered, or none.
func (l *Ledger) Update(do func(*Tx) error) error {
	return l.state.Locked(func() error {
		tx := &Tx{ledger: l}
		if err := do(tx); err != nil {
			return err
		}
		return l.state.Commit(tx.Writes...)
	})
}

// Load is Ledger.Load inside an update. It does not see the update's own writes.
func (tx *Tx) Load(abs string) *Entry {
	if e := tx.ledger.cached(abs, tx.ledger.stamps(abs, store.Above(filepath.Dir(abs)))); e != nil {
		return e
	}
	return tx.ledger.load(abs)
}

func (l *Ledger) cached(abs string, stamps []fs.FileInfo) *Entry {
	found, _ := l.cache.Load(abs)
	e, _ := found.(*Entry)
	if e == nil || !slices.EqualFunc(e.stamps, stamps, Unchanged) {
		return nil
	}
	if now := time.Now(); e.Exists && Recent(stamps[0], e.read) && !e.steady.Load() {
		if data, _, _ := l.read(abs); !bytes.Equal(data, e.Data) {
			return nil
		}
		e.steady.Store(!Recent(stamps[0], now))
	}
	return e
}

// Recent reports whether a file that was read at the given time may since have
// been written again without a new modification time.
func Recent(info fs.FileInfo, read time.Time) bool {
	return info == nil || read.Sub(info.ModTime()) < 2*time.Second
}

// Unchanged reports whether two looks at a path, nil for nothing there, saw the same file.
func Unchanged(a, b fs.FileInfo) bool {
	if a == nil || b == nil {
		return a == nil && b == nil
	}
	return os.SameFile(a, b) && a.Size() == b.Size() && a.Mode() == b.Mode() && a.ModTime().Equal(b.ModTime())
}

// stamps looks at the file, its memory, and its place in the stores above it.
func (l *Ledger) stamps(abs string, stores []store.Store) []fs.FileInfo {
	paths := []string{abs, filepath.Join(l.state.Dir, memoryName(abs))}
	for _, s := range stores {
		source, _ := s.Rel(abs)
		paths = append(paths, s.Abs(store.ZonesFile(source)))
	}
	stamps := make([]fs.FileInfo, len(paths))
	for i, path := range paths {
		var err error
		if stamps[i], err = os.Lstat(path); err != nil && !state.Missing(err) {
			stamps[i], _ = os.Lstat(l.state.Dir) // something is there: load will say what is wrong with it
		}
	}
	return stamps
}

// Plain returns the file at abs as if it had no zones.
func (l *Ledger) Plain(abs string) *Entry {
	e := &Entry{read: time.Now()}
	data, info, err := l.read(abs)
	if err == nil {
		e.Data, e.Mode, e.Time = data, info.Mode().Perm(), info.ModTime()
	}
	if e.Exists = !state.Missing(err); err == nil || !e.Exists {
		e.Decoded, err = text.Decode(e.Data)
	}
	e.Unreadable, e.File = err, &File{Lines: e.Decoded.Lines}
	return e
}

// read returns a regular file's content, through an os.Root.
func (l *Ledger) read(abs string) ([]byte, fs.FileInfo, error) {
	base := l.root
	if !base.Holds(abs) {
		base = store.Store(filepath.Dir(abs)) // a source of a store above the root
	}
	root, err := os.OpenRoot(string(base))
	if err != nil {
		return nil, nil, err
	}
	defer root.Close()
	name, _ := base.Rel(abs)
	info, err := root.Lstat(name)
	switch {
	case err != nil:
		return nil, nil, err
	case !info.Mode().IsRegular():
		return nil, nil, fs.ErrNotExist
	case info.Size() > text.MaxBytes:
		return nil, nil, text.ErrTooLarge
	}
	file, err := root.Open(name)
	if err != nil {
		return nil, nil, err
	}
	defer file.Close()
	data := bytes.NewBuffer(make([]byte, 0, info.Size()+bytes.MinRead))
	_, err = data.ReadFrom(io.LimitReader(file, text.MaxBytes+1))
	return data.Bytes(), info, err
}

const memorySuffix = ".seen"

// memoryName mirrors abs in the state folder, so that a file has one memory whichever root it is seen from.
func memoryName(abs string) string {
	volume := filepath.VolumeName(abs)
	return filepath.Join("files", strings.TrimSuffix(volume, ":"), abs[len(volume):]) + memorySuffix
}

// Remembered returns the files under dir that this machine has a memory of.
func (l *Ledger) Remembered(dir string) (files []string) {
	top := filepath.Join(l.state.Dir, strings.TrimSuffix(memoryName(dir), memorySuffix))
	_ = filepath.WalkDir(top, func(path string, entry fs.DirEntry, err error) error {
		if name, ok := strings.CutSuffix(path[len(top):], memorySuffix); ok && err == nil && !entry.IsDir() {
			files = append(files, filepath.Join(dir, name))
		}
		return nil // a project with no memories has no folder
	})
	return files
}
