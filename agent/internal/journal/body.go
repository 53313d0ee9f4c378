package journal

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// Body returns the exact bytes of request id. Headers, and so keys, are never recorded.
func (j *Journal) Body(id int) ([]byte, error) {
	_, body, err := j.upTo(id)
	return body, err
}

// upTo returns the entries that end with request id, and its bytes.
func (j *Journal) upTo(id int) (entries []Entry, body []byte, err error) {
	if entries, err = j.Entries(); err != nil {
		return nil, nil, err
	}
	i := slices.IndexFunc(entries, func(e Entry) bool { return e.ID == id })
	if i < 0 && id > 0 && len(entries) > 0 && id < entries[0].ID {
		return nil, nil, fmt.Errorf("entry %d is gone: entries are kept for %d days, up to %d MB in all",
			id, keepEntryDays, keepEntryBytes/1_000_000)
	} else if i < 0 {
		return nil, nil, fmt.Errorf("the journal has no entry %d; `cordon log` lists them", id)
	}
	e := entries[i]
	switch body, kept, err := Bytes(e); {
	case kept || err != nil:
		return entries[:i+1], body, err
	case e.Kind != Request:
		return nil, nil, fmt.Errorf("entry %d is a %s, so nothing was sent; `cordon log` lists the requests", id, e.Kind)
	case e.URL != "" && e.Characters == 0: // It only asked for something, such as the list of models.
		return entries[:i+1], nil, nil
	}
	return nil, nil, fmt.Errorf("the bytes of request %d are gone: they are kept for %d days, up to %d MB in all",
		id, keepDays, keepBytes/1_000_000)
}

// Bytes returns the exact bytes of an entry from Entries. kept is false if it had none, or they have expired.
func Bytes(e Entry) (body []byte, kept bool, err error) {
	if body, err = os.ReadFile(e.body); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, false, fmt.Errorf("cannot read request %d: %w", e.ID, err)
	}
	return body, err == nil, nil
}

func (j *Journal) bodyDir() string { return filepath.Join(j.dir, "bodies") }

// bodyPath pads the ID so that names sort oldest first.
func (j *Journal) bodyPath(id int) string {
	return filepath.Join(j.bodyDir(), fmt.Sprintf("%010d", id))
}

// writeBody saves the bytes of entry id, if it has any. It first removes a body that a crash left without its entry.
func (j *Journal) writeBody(id int, body []byte) error {
	if err := os.Remove(j.bodyPath(id)); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if body == nil {
		return nil
	}
	f, err := os.OpenFile(j.bodyPath(id), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = f.Write(body)
	err = errors.Join(err, f.Sync(), f.Close())
	if err != nil {
		_ = os.Remove(f.Name()) // the disk may be full
	}
	syncDir(j.bodyDir())
	return err
}

// syncDir makes a new file's name durable, on file systems that can.
func syncDir(dir string) {
	if f, err := os.Open(dir); err == nil {
		_ = f.Sync()
		f.Close()
	}
}
