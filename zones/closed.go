package zones

import (
	"os"
	"slices"

	"cordon/zones/internal/text"
	"cordon/zones/internal/tree"
)

// How much of the closed files is recognised in copies. The rest is only closed.
const (
	maxClosedFile  = 1 << 20
	maxClosedTotal = 32 << 20
)

// A closedFile is remembered so that it is still recognised after a rename.
type closedFile struct {
	Lines text.Lines `json:"lines"`
	Size  int64      `json:"size"`
	Time  int64      `json:"time"`
}

// readClosed brings the remembered content of the files that the user closed up to date.
func (s *survey) readClosed() error {
	c, stateName := &s.copies, s.stateName("closed.json")
	rules, err := s.tree.Rules()
	if err != nil {
		return err
	}
	rules = slices.DeleteFunc(rules, func(h tree.Held) bool { return h.Open || h.Rule.Level != Closed })
	if c.closed == nil {
		closed := map[string]closedFile{}
		if err := s.state.Load(stateName, &closed); err != nil {
			return err
		}
		c.closed = closed
	}
	changed, total := false, int64(0)
	for name, file := range c.closed {
		if slices.ContainsFunc(rules, func(h tree.Held) bool { return h.Covers(s.root.Abs(name)) }) {
			total += file.Size
		} else {
			delete(c.closed, name)
			changed = true
		}
	}
	for _, h := range rules {
		for _, name := range s.tree.Matching(h.Base, h.Rule) {
			was := c.closed[name]
			info, err := os.Lstat(s.root.Abs(name))
			if err != nil || info.Size() == was.Size && info.ModTime().UnixNano() == was.Time ||
				info.Size() > maxClosedFile || total+info.Size()-was.Size > maxClosedTotal {
				continue
			}
			c.closed[name] = closedFile{s.ledger.Plain(s.root.Abs(name)).Lines, info.Size(), info.ModTime().UnixNano()}
			changed, total = true, total+info.Size()-was.Size
		}
	}
	if !changed {
		return nil
	}
	return s.state.Locked(func() error { return s.state.Commit(s.state.Put(stateName, c.closed)) })
}
