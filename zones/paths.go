package zones

import (
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"cordon/zones/internal/ledger"
	"cordon/zones/internal/tree"
	"cordon/zones/internal/zone"
)

// A Rule gives one level to a file, a folder, or whatever a pattern matches.
type Rule struct {
	Path  string `json:"path"`
	Level Level  `json:"level"`
	Note  string `json:"note,omitempty"`
}

// Rules returns the project's path rules. A path that the user opened on this machine has the level Free.
func (p *Project) Rules() ([]Rule, error) {
	t, err := tree.New(p.Root(), p.state, &p.listings)
	if err != nil {
		return nil, err
	}
	held, err := t.Rules()
	rules := []Rule{}
	for _, h := range held {
		if h.Open {
			h.Rule.Level = Free
		}
		rules = append(rules, Rule{p.pathOf(h), h.Rule.Level, h.Rule.Note})
	}
	return rules, err
}

func (p *Project) pathOf(h tree.Held) string {
	name, _ := p.root.Rel(h.Base.Abs(h.Rule.Path))
	return name
}

// rule makes the rule for a path or pattern. A pattern with no slash matches at any depth, as in .gitignore.
func (p *Project) rule(pattern string) (tree.Held, error) {
	name, err := p.Name(pattern)
	h := tree.Held{Base: p.root, Rule: zone.Rule{Path: p.spelled(name)}}
	if _, missing := os.Lstat(p.root.Abs(name)); err != nil || missing == nil || !strings.ContainsAny(name, "*?[{") {
		return h, err
	}
	if !doublestar.ValidatePattern(name) {
		return h, fmt.Errorf("%s is neither a path nor a valid pattern", name)
	}
	if h.Rule.Glob = true; !strings.Contains(name, "/") && name != "**" {
		h.Rule.Path = "**/" + name
	}
	return h, nil
}

// LockPath makes a file, a folder or a pattern Closed, ReadOnly or Confirm
// throughout, and returns the rule and the number of files that it covers today.
func (p *Project) LockPath(pattern string, level Level, note string) (Rule, int, error) {
	if level != Closed && level != ReadOnly && level != Confirm {
		return Rule{}, 0, errors.New("a whole path is closed, readonly or confirm; for another level give lines, as FILE:START-END")
	}
	h, err := p.rule(pattern)
	if err != nil {
		return Rule{}, 0, err
	}
	abs := p.root.Abs(h.Rule.Path)
	if abs == filepath.Dir(abs) {
		return Rule{}, 0, fmt.Errorf("%s is no project, and a lock on it would bind every project on the disk; give a path inside one", abs)
	}
	if _, err := os.Lstat(abs); err != nil && !h.Rule.Glob && p.buffer(abs) == nil {
		return Rule{}, 0, fmt.Errorf("there is no file or folder %s", h.Rule.Path)
	}
	h.Rule.Level, h.Rule.Note = level, strings.TrimSpace(note)
	opened := h
	opened.Open = true
	if err := p.reviseRules([]tree.Held{opened}, []tree.Held{h}); err != nil {
		return Rule{}, 0, err
	}
	s, err := p.survey(nil)
	if err != nil {
		return Rule{}, 0, err
	}
	_, err = s.index() // now, while the files are where the user closed them
	return Rule{h.Rule.Path, level, h.Rule.Note}, len(s.tree.Matching(h.Base, h.Rule)), err
}

// UnlockPath takes one step towards opening a path, and says which: it removes
// the path's own rule, or else opens what is closed by default, on this machine
// only, or else releases all zones of the file.
func (p *Project) UnlockPath(pattern string) (done string, err error) {
	h, err := p.rule(pattern)
	if err != nil {
		return "", err
	}
	name := h.Rule.Path
	s, err := p.survey(nil)
	if err != nil {
		return "", err
	}
	rules, err := s.tree.Rules()
	if err != nil {
		return "", err
	}
	if own := slices.DeleteFunc(rules, func(r tree.Held) bool { return r.Open || p.pathOf(r) != name }); len(own) > 0 {
		return "Unlocked " + name, p.reviseRules(own, nil)
	}
	probe := name
	if info, err := os.Stat(p.root.Abs(name)); h.Rule.Glob || err == nil && info.IsDir() {
		probe = path.Join(name, "any")
		for _, file := range s.tree.Matching(h.Base, h.Rule) {
			if v, _ := s.verdict(file); v.Default {
				probe = file
				break
			}
		}
	}
	v, err := s.verdict(probe)
	switch {
	case err != nil:
		return "", err
	case v.Default && name != ".":
		h.Open, h.Rule.Level = true, Closed
		return "Opened " + name + " on this machine", p.reviseRules(nil, []tree.Held{h})
	case v.Rule.Rule.Path != "":
		return "", fmt.Errorf("%s is %s because %s is; unlock that instead", name, v.Level, p.pathOf(v.Rule))
	case v.Level == Closed && len(s.tracked[p.root.Abs(name)].lost()) == 0:
		return "", fmt.Errorf("%s is closed: %s", name, v.Why)
	}
	if _, err := s.source(name); err != nil {
		return "", err
	}
	return "Released all zones of " + name, p.revise(filepath.FromSlash(name), func(r *revision) error {
		for _, z := range r.file.Zones {
			r.drop = append(r.drop, z.ID)
		}
		for _, lost := range r.lost {
			r.drop = append(r.drop, lost.ID)
		}
		if len(r.drop) == 0 {
			return fmt.Errorf("%s is not locked; `cordon zones` lists what is", name)
		}
		return nil
	})
}

func (p *Project) reviseRules(remove, add []tree.Held) error {
	return p.ledger.Update(func(tx *ledger.Tx) (err error) {
		tx.Writes, err = tree.Revise(p.state, remove, add)
		return err
	})
}
