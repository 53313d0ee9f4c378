package journal

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"
)

// How long bodies are kept, and how much of them.
const (
	keepDays  = 30
	keepBytes = 500_000_000
)

// Body returns the exact bytes of request id. Headers, and so keys, are never
// recorded.
func (j *Journal) Body(id int) ([]byte, error) {
	entries, err := j.Entries()
	if err != nil {
		return nil, err
	}
	i := slices.IndexFunc(entries, func(e Entry) bool { return e.ID == id })
	if i < 0 {
		return nil, fmt.Errorf("the journal has no entry %d; `cordon log` lists them", id)
	}
	body, err := os.ReadFile(j.bodyPath(id))
	switch {
	case err == nil:
		return body, nil
	case !errors.Is(err, fs.ErrNotExist):
		return nil, fmt.Errorf("cannot read request %d: %w", id, err)
	case entries[i].Kind != Request:
		return nil, fmt.Errorf("entry %d is a %s, so nothing was sent; `cordon log` lists the requests", id, entries[i].Kind)
	}
	return nil, fmt.Errorf("the bytes of request %d are gone: they are kept for %d days, up to %d MB in all", id, keepDays, keepBytes/1_000_000)
}

func (j *Journal) bodyDir() string { return filepath.Join(j.dir, "bodies") }

// bodyPath pads the ID so that names sort oldest first.
func (j *Journal) bodyPath(id int) string {
	return filepath.Join(j.bodyDir(), fmt.Sprintf("%010d", id))
}

// writeBody also replaces any body that a crash left without its entry.
func (j *Journal) writeBody(id int, body []byte) error {
	if err := os.Remove(j.bodyPath(id)); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if body == nil {
		return nil
	}
	// Pruning looks at every body, so it is not done for every request.
	if j.unpruned += len(body); j.unpruned > keepBytes/50 || time.Since(j.pruned) > time.Hour {
		j.prune()
		j.pruned, j.unpruned = time.Now(), 0
	}
	f, err := os.OpenFile(j.bodyPath(id), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = f.Write(body)
	err = errors.Join(err, f.Sync(), f.Close())
	syncDir(j.bodyDir())
	return err
}

// prune removes the bodies past the limits. What it cannot remove now is
// tried again next time, and is no reason to stop a request.
func (j *Journal) prune() {
	files, _ := os.ReadDir(j.bodyDir())
	cutoff := time.Now().AddDate(0, 0, -keepDays)
	var total int64
	for _, f := range slices.Backward(files) {
		info, err := f.Info()
		if err != nil {
			continue
		}
		if total += info.Size(); total > keepBytes || info.ModTime().Before(cutoff) {
			_ = os.Remove(filepath.Join(j.bodyDir(), f.Name()))
		}
	}
}

// syncDir makes a new file's name durable, on file systems that can.
func syncDir(dir string) {
	if f, err := os.Open(dir); err == nil {
		_ = f.Sync()
		f.Close()
	}
}
