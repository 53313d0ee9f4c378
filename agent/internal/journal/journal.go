// Package journal records what was sent to a model and what was refused.
//
// It writes only in the folder it is given, which it keeps private. Entries are
// lines of journal.jsonl, which grows at its end and expires at its start; the
// exact bytes of each request are a file in bodies/. Any number of goroutines
// and processes may share a folder. A line torn by a crash is skipped and costs no other.
//
// Each checkout of a repository writes in its own folder, and reads all of them as one journal.
package journal

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/gofrs/flock"
)

// These are the kinds of entry.
const (
	Request = "request"
	Refusal = "refusal"
	Command = "command"
	Fetch   = "fetch"
	Install = "install"
	Verdict = "verdict"
)

// File is a project file whose view is part of a request.
type File struct {
	Path      string `json:"path"`
	Concealed int    `json:"concealed"` // lines
}

// Entry is one event. Its JSON form is the output of `cordon log --json`.
type Entry struct {
	ID   int       `json:"id"`
	Time time.Time `json:"time"`
	Run  string    `json:"run,omitempty"`
	Kind string    `json:"kind"`
	About

	Model        string `json:"model,omitempty"`
	URL          string `json:"url,omitempty"`
	Files        []File `json:"files,omitempty"`
	Concealed    int    `json:"concealed"`  // lines, in all Files
	Characters   int    `json:"characters"` // in the body
	InputTokens  int    `json:"input_tokens"`
	OutputTokens int    `json:"output_tokens"`
	Status       string `json:"status,omitempty"`

	Path   string `json:"path,omitempty"`   // of a refused edit
	Detail string `json:"detail,omitempty"` // why it was refused, the command, or the verdict

	// Agent is the program that `cordon wrap` ran.
	Agent string `json:"agent,omitempty"`
	// Untraced counts the lines of commands' output that no file accounts for. They may come from any visible file.
	Untraced int `json:"untraced,omitempty"`
	// Folder is the root of the project that made the entry, if that is another one of the same repository.
	Folder string `json:"folder,omitempty"`
	// body is the file that has the exact bytes, while they are kept.
	body string
}

// Journal is the record in one folder.
type Journal struct {
	// Root is the project's folder. Siblings, if it is set, returns the repository's other journals.
	Root     string
	Siblings func() ([]Sibling, error)
	// Trace, if it is set, gives the Files and Untraced of a request that another vendor's agent made.
	// That takes a look at every file, so it runs while the request is on its way; see Wait.
	Trace func(body []byte) (files []File, untraced int)

	dir string
	// tracing holds a value for each Trace that is running. traced counts the same, for Wait.
	tracing chan struct{}
	traced  sync.WaitGroup

	mu       sync.Mutex // writers take it before the file lock; it guards the fields below
	pruned   time.Time  // when old entries were last removed
	unpruned int        // bytes of bodies written since then
	siblings []Sibling  // as they were at the time below, and stale a minute later
	listed   time.Time
}

// Open returns the journal in dir, which is created by the first write.
func Open(dir string) *Journal { return &Journal{dir: dir, tracing: make(chan struct{}, maxTracing)} }

// Add gives e the repository's next ID, counting from 1, and the present time if it has
// none. It returns once e and body, which may be nil, are safely on disk.
func (j *Journal) Add(e Entry, body []byte) (id int, err error) {
	if e.Time.IsZero() {
		e.Time = time.Now()
	}
	e.Task = shortened(e.Task)
	if e.Kind == Request && e.Agent != "" && j.Trace != nil {
		e.Untraced = bytes.Count(body, []byte(`\n`)) + 1 // until the trace is there, any line may be of any file
		defer func() {
			if err == nil {
				j.traceLater(id, body)
			}
		}()
	}
	err = j.write(func(log *os.File, lastID int) error {
		defer j.prune(len(body))
		e.ID = max(lastID, j.lastSiblingID()) + 1
		if err := j.writeBody(e.ID, body); err != nil {
			return err
		}
		if err := appendRecord(log, record{Entry: &e}); err != nil {
			return err
		}
		if lastID == 0 {
			syncDir(j.dir)
		}
		return log.Sync()
	})
	return e.ID, err
}

// Finish records how a request ended.
func (j *Journal) Finish(id, inputTokens, outputTokens int, status string) error {
	return j.write(func(log *os.File, lastID int) error {
		if id < 1 || id > lastID {
			return fmt.Errorf("it has no entry %d", id)
		}
		return appendRecord(log, record{Finish: &finish{id, inputTokens, outputTokens, status}})
	})
}

// ownEntries returns the entries in j's own folder, oldest first, as an empty slice if there is none.
func (j *Journal) ownEntries() ([]Entry, error) {
	data, err := os.ReadFile(j.logPath())
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("cannot read the journal: %w", err)
	}
	entries := []Entry{}
	index := map[int]int{}
	for line := range bytes.Lines(data) {
		r, err := parseRecord(line)
		switch {
		case err != nil:
			return nil, fmt.Errorf("cannot read the journal in %s: %w", j.dir, err)
		case r.Entry != nil:
			index[r.Entry.ID], r.Entry.body = len(entries), j.bodyPath(r.Entry.ID)
			r.Entry.Purpose = purposeOf(r.Entry)
			entries = append(entries, *r.Entry)
		case r.Traced != nil:
			if i, ok := index[r.Traced.ID]; ok {
				e := &entries[i]
				e.Files, e.Concealed, e.Untraced = r.Traced.Files, r.Traced.Concealed, r.Traced.Untraced
			}
		case r.Finish != nil:
			if i, ok := index[r.Finish.ID]; ok {
				e := &entries[i]
				e.InputTokens, e.OutputTokens, e.Status = r.Finish.InputTokens, r.Finish.OutputTokens, r.Finish.Status
			}
		}
	}
	return entries, nil
}

func (j *Journal) logPath() string { return filepath.Join(j.dir, "journal.jsonl") }

// write calls do as the only writer among all processes.
func (j *Journal) write(do func(log *os.File, lastID int) error) (err error) {
	j.mu.Lock()
	defer j.mu.Unlock()
	defer func() {
		if _, ok := errors.AsType[*fs.PathError](err); ok {
			err = fmt.Errorf("%w; check the folder's permissions and free space", err)
		}
		if err != nil {
			err = fmt.Errorf("cannot write the journal in %s: %w", j.dir, err)
		}
	}()
	if err := os.MkdirAll(j.bodyDir(), 0o700); err != nil {
		return err
	}
	lock := flock.New(filepath.Join(j.dir, "journal.lock"), flock.SetPermissions(0o600))
	if err := lock.Lock(); err != nil {
		return err
	}
	defer lock.Close()
	log, err := os.OpenFile(j.logPath(), os.O_RDWR|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	defer log.Close()
	id, err := lastID(log)
	if err != nil {
		return err
	}
	return do(log, id)
}

// version is the newest record format that this package understands.
const version = 1

// A record is one line of the log: a new entry, or the end or the trace of an earlier one.
type record struct {
	Version int     `json:"version"`
	Entry   *Entry  `json:"entry,omitempty"`
	Finish  *finish `json:"finish,omitempty"`
	Traced  *traced `json:"traced,omitempty"`
}

type finish struct {
	ID           int    `json:"id"`
	InputTokens  int    `json:"input_tokens"`
	OutputTokens int    `json:"output_tokens"`
	Status       string `json:"status"`
}

// parseRecord returns an empty record for a torn line, and an error only for a newer version.
func parseRecord(line []byte) (record, error) {
	var r record
	err := json.Unmarshal(line, &r) // fills Version even if other fields have changed type
	if r.Version > version {
		return record{}, fmt.Errorf("it is version %d, and this Cordon knows version %d; upgrade Cordon", r.Version, version)
	}
	if err != nil {
		return record{}, nil
	}
	return r, nil
}

// appendRecord writes r on a line of its own, even after a torn one.
func appendRecord(log *os.File, r record) error {
	r.Version = version
	line, err := json.Marshal(r)
	if err != nil {
		return err
	}
	last, _, err := tail(log, 1)
	if err != nil {
		return err
	}
	if len(last) > 0 && last[0] != '\n' {
		line = slices.Insert(line, 0, '\n')
	}
	_, err = log.Write(append(line, '\n'))
	return err
}

// lastID returns the newest entry's ID, or 0. It reads from the end, so a long journal does not slow requests down.
func lastID(log *os.File) (int, error) {
	for n := int64(16 << 10); ; n *= 4 {
		data, whole, err := tail(log, n)
		if err != nil {
			return 0, err
		}
		// The first line may lack its start, and then counts as torn.
		for _, line := range slices.Backward(bytes.Split(data, []byte("\n"))) {
			r, err := parseRecord(line)
			if err != nil {
				return 0, err
			}
			if r.Entry != nil {
				return r.Entry.ID, nil
			}
		}
		if whole {
			return 0, nil
		}
	}
}

// tail returns up to n bytes from the end of f, and whether that is all of f.
func tail(f *os.File, n int64) (data []byte, whole bool, err error) {
	size, err := f.Seek(0, io.SeekEnd)
	if err != nil {
		return nil, false, err
	}
	data = make([]byte, min(n, size))
	_, err = f.ReadAt(data, size-int64(len(data)))
	return data, n >= size, err
}
