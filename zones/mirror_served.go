package zones

import (
	"os"
	"slices"

	"cordon/zones/internal/mirror"
)

// A mirrored is what a command may have read: whole files, under some locks, which are sorted.
type mirrored struct {
	sources, locks []string
}

// locks names each concealed zone, and each rule that closes a path.
func (s *survey) locks() (locks []string) {
	for _, file := range s.tracked {
		for _, z := range file.Zones {
			if z.Level.Concealed() {
				locks = append(locks, "zone "+z.ID)
			}
		}
	}
	rules, _ := s.tree.Rules() // it fails only if the survey did
	for _, h := range rules {
		if h.Rule.Level == Closed && !h.Open {
			locks = append(locks, "path "+h.Base.Abs(h.Rule.Path))
		}
	}
	slices.Sort(locks)
	return slices.Compact(locks)
}

// withdrawn reports whether there is a new lock, or one of the files is now closed.
func (m *mirrored) withdrawn(s *survey) bool {
	if m == nil {
		return false
	}
	return slices.ContainsFunc(s.locks(), func(lock string) bool { return !has(m.locks, lock) }) ||
		slices.ContainsFunc(m.sources, func(name string) bool {
			if files, _ := s.tree.Files(); !has(files, name) && s.tree.Verdict(name).Level != Closed {
				_, gone := os.Lstat(s.root.Abs(name))
				return gone == nil // git now ignores it
			}
			v, err := s.verdict(name)
			return err != nil || v.Level == Closed
		})
}

// mirror counts all of a folder as served. Only the locks that held every time count as having held.
func (e *exposure) mirror(folder *mirror.Folder) {
	now := &mirrored{locks: slices.Clone(folder.Locks)}
	for _, record := range folder.Records {
		if e.learn(record.Masks); record.Source != "" {
			now.sources = append(now.sources, record.Source)
		}
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	if was := e.mirrored; was != nil {
		now.sources = slices.Compact(slices.Sorted(slices.Values(append(now.sources, was.sources...))))
		now.locks = slices.DeleteFunc(now.locks, func(lock string) bool { return !has(was.locks, lock) })
	}
	e.mirrored = now
}
