package state

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// A Write gives one file its new content, or removes it. No link leads it out of Root.
// With no Mode the file gets the mode of a new file.
type Write struct {
	Root   string      `json:"root"`
	Path   string      `json:"path"`
	Data   []byte      `json:"data,omitempty"`
	Mode   fs.FileMode `json:"mode,omitempty"`
	Remove bool        `json:"remove,omitempty"`
}

// A step is a write with the write that takes it back.
type step struct{ Do, Undo Write }

// intent names the steps under way. While it exists, they do not count as made.
const intent = "intent.json"

// Commit makes all of writes or none, even if the process dies. Of two writes
// to one file the later counts. The caller is inside Locked.
func (f *Folder) Commit(writes ...Write) error {
	steps, err := plan(writes)
	if err != nil || len(steps) == 0 {
		return err
	}
	if len(steps) == 1 {
		return f.write(steps[0].Do)
	}
	if err := f.write(f.Put(intent, steps)); err != nil {
		return err
	}
	for _, s := range steps {
		if err := f.write(s.Do); err != nil {
			return errors.Join(fmt.Errorf("nothing was changed: %w", err), f.recover())
		}
	}
	return f.write(f.Drop(intent))
}

// Reverse returns the writes that would take writes back, if they were made now.
func Reverse(writes []Write) ([]Write, error) {
	steps, err := plan(writes)
	var back []Write
	for _, s := range slices.Backward(steps) {
		back = append(back, s.Undo)
	}
	return back, err
}

// plan pairs each write that changes anything with its reverse.
func plan(writes []Write) ([]step, error) {
	var steps []step
	for i, w := range writes {
		if slices.ContainsFunc(writes[i+1:], func(later Write) bool { return later.Root == w.Root && later.Path == w.Path }) {
			continue
		}
		now, err := w.current()
		if err != nil {
			return nil, err
		}
		if !now.same(w) {
			steps = append(steps, step{w, now})
		}
	}
	return steps, nil
}

// recover takes back the steps of an unfinished commit, but spares files that have changed again since.
func (f *Folder) recover() error {
	var steps []step
	if err := f.Load(intent, &steps); err != nil || steps == nil {
		return err
	}
	for _, s := range slices.Backward(steps) {
		if root, err := os.OpenRoot(s.Do.Root); err == nil {
			_ = root.Remove(s.Do.temporary())
			root.Close()
		}
		if now, err := s.Do.current(); err == nil && now.same(s.Do) {
			if err := f.write(s.Undo); err != nil {
				return fmt.Errorf("cannot roll back an unfinished change: %w; free some space and run Cordon again", err)
			}
		}
	}
	return f.write(f.Drop(intent))
}

func (w Write) same(o Write) bool { return w.Remove == o.Remove && bytes.Equal(w.Data, o.Data) }

func (w Write) temporary() string { return filepath.Join(filepath.Dir(w.Path), ".cordon-write") }

// current is the write that would make w's file what it is now.
func (w Write) current() (Write, error) {
	now := Write{Root: w.Root, Path: w.Path}
	root, err := os.OpenRoot(w.Root)
	if err != nil {
		return now, err
	}
	defer root.Close()
	info, err := root.Stat(w.Path)
	if now.Remove = Missing(err); now.Remove {
		return now, nil
	} else if err != nil {
		return now, err
	}
	now.Mode = info.Mode().Perm()
	now.Data, err = root.ReadFile(w.Path)
	return now, err
}

// write replaces one file in one step.
func (f *Folder) write(w Write) error {
	root, err := os.OpenRoot(w.Root)
	if err != nil {
		return err
	}
	defer root.Close()
	if w.Remove {
		if err := root.Remove(w.Path); err != nil && !Missing(err) {
			return err
		}
		// Like git, leave no empty folder behind.
		for dir := filepath.Dir(w.Path); dir != "." && root.Remove(dir) == nil; {
			dir = filepath.Dir(dir)
		}
		return nil
	}
	folderMode := fs.FileMode(0o777)
	if w.Root == f.Dir {
		folderMode = 0o700
	}
	if err := root.MkdirAll(filepath.Dir(w.Path), folderMode); err != nil {
		return err
	}
	temporary := w.temporary()
	_ = root.Remove(temporary)
	file, err := root.OpenFile(temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL, cmp.Or(w.Mode, 0o666))
	if err != nil {
		return err
	}
	_, err = file.Write(w.Data)
	if w.Mode != 0 {
		err = errors.Join(err, file.Chmod(w.Mode))
	}
	if err = errors.Join(err, file.Sync(), file.Close()); err == nil {
		err = root.Rename(temporary, w.Path)
	}
	if err != nil {
		_ = root.Remove(temporary)
		return fmt.Errorf("cannot write %s: %w", filepath.Join(w.Root, w.Path), err)
	}
	return nil
}
