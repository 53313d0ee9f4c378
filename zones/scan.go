package zones

import (
	"encoding/binary"
	"hash/fnv"
	"maps"
	"os"
	"slices"
	"sync"
	"time"

	"cordon/zones/internal/ledger"
	"cordon/zones/internal/parallel"
	"cordon/zones/internal/secrets"
	"cordon/zones/internal/tree"
)

// maxSecretSource is the largest file whose secrets are also masked in other files. Its own are masked at any size.
const maxSecretSource = 1 << 20

// A stamp is a hash of a file's name, size and time. No file has the zero stamp.
type stamp uint64

const stampSize = 8

func stampOf(name string, size int64, modified time.Time) stamp {
	hash := fnv.New64a()
	hash.Write([]byte(name))
	hash.Write(binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(make([]byte, 0, 16), uint64(size)), uint64(modified.UnixNano())))
	return stamp(hash.Sum64() | 1)
}

// A scanCache has the secrets of each saved file that has been scanned.
type scanCache struct {
	mu    sync.Mutex
	found map[stamp][]string
}

func (c *scanCache) get(file stamp) (values []string, scanned bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	values, scanned = c.found[file]
	return values, scanned
}

// savedScans is a scanCache between processes. Another build, with other rules, starts afresh.
type savedScans struct {
	Program string             `json:"program"`
	Found   map[stamp][]string `json:"found"`
	// Clean has, end to end, the stamps of the many files that have no secret.
	Clean []byte `json:"clean"`
}

func pack(found map[stamp][]string) savedScans {
	saved := savedScans{Program: program(), Found: map[stamp][]string{}}
	for file, values := range found {
		if len(values) > 0 {
			saved.Found[file] = values
		} else {
			saved.Clean = binary.LittleEndian.AppendUint64(saved.Clean, uint64(file))
		}
	}
	return saved
}

func (saved savedScans) unpack() map[stamp][]string {
	if saved.Program != program() || len(saved.Clean)%stampSize != 0 {
		return nil
	}
	found := make(map[stamp][]string, len(saved.Found)+len(saved.Clean)/stampSize)
	for file := range slices.Chunk(saved.Clean, stampSize) {
		found[stamp(binary.LittleEndian.Uint64(file))] = nil
	}
	maps.Copy(found, saved.Found)
	return found
}

// asSaved reports whether scanSaved finds the secrets of a tracked file.
func (s snapshot) asSaved() bool {
	return !s.open && len(s.Authored) == 0 && len(s.saved.Data) <= maxSecretSource
}

// secretSources returns the files whose secrets are masked everywhere.
func (s *survey) secretSources() []entry {
	var unlisted []entry
	add := func(name string) {
		if e, listed := s.entry(name); !listed {
			unlisted = append(unlisted, e)
		}
	}
	top, _ := os.ReadDir(s.Root())
	for _, file := range top {
		if secrets.KeyFile(file.Name()) { // usually git-ignored
			add(file.Name())
		}
	}
	for abs := range s.tracked {
		if name, inside := s.root.Rel(abs); inside {
			add(name) // git may ignore it
		}
	}
	return append(slices.Clip(s.entries()), unlisted...)
}

// scanSaved returns the secrets in the files that are as they were saved, reading only those that have changed.
func (s *survey) scanSaved() (known []string, err error) {
	files := s.secretSources()
	c, stateName := &s.scans, s.stateName("secrets.json")
	c.mu.Lock()
	defer c.mu.Unlock()
	if saved := (savedScans{}); c.found == nil && s.state.Load(stateName, &saved) == nil {
		c.found = saved.unpack()
	}
	stamps, values := make([]stamp, len(files)), make([][]string, len(files))
	parallel.Each(len(files), func(i int) {
		e := files[i]
		if e.tracked && !s.tracked[e.abs].asSaved() || e.info == nil || e.info.Size() > maxSecretSource {
			return
		}
		now := stampOf(e.name, e.info.Size(), e.info.ModTime())
		if was, scanned := c.found[now]; scanned {
			stamps[i], values[i] = now, was
		} else if !tree.Reserved(e.name) {
			if !ledger.Recent(e.info, time.Now()) {
				stamps[i] = now
			}
			values[i] = secrets.Find(e.name, escaped(s.ledger.Plain(e.abs).Lines))
		}
	})
	found := make(map[stamp][]string, len(files))
	for i, file := range stamps {
		if known = append(known, values[i]...); file != 0 {
			found[file] = values[i]
		}
	}
	same := maps.EqualFunc(found, c.found, slices.Equal)
	if c.found = found; same {
		return known, nil
	}
	return known, s.state.Locked(func() error { return s.state.Commit(s.state.Put(stateName, pack(found))) })
}
