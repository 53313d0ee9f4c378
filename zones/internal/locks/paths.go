package locks

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"cordon/zones/display"
	"cordon/zones/internal/ledger"
	"cordon/zones/internal/project"
	"cordon/zones/internal/tree"
	"cordon/zones/internal/zone"
)

// A Rule gives one level to a file, a folder, or whatever a pattern matches.
type Rule struct {
	Path  string     `json:"path"`
	Level zone.Level `json:"level"`
	Note  string     `json:"note,omitempty"`
}

// Rules returns the project's path rules. A path that the user opened on this machine has the level Free.
func (u User) Rules() ([]Rule, error) {
	t, err := u.Tree()
	if err != nil {
		return nil, err
	}
	held, err := t.Rules()
	rules := []Rule{}
	for _, h := range held {
		if h.Open {
			h.Rule.Level = zone.Free
		}
		rules = append(rules, Rule{u.RulePath(h), h.Rule.Level, h.Rule.Note})
	}
	return rules, err
}

// rule makes the rule for a path or pattern. A pattern with no slash matches at any depth, as in .gitignore.
func (u User) rule(pattern string) (tree.Held, error) {
	name, err := u.Name(pattern)
	h := tree.Held{Base: u.Root, Rule: zone.Rule{Path: u.spelled(name)}}
	if _, missing := os.Lstat(u.Root.Abs(name)); err != nil || missing == nil || !strings.ContainsAny(name, "*?[{") {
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

// LockPath makes a file, a folder or a pattern Closed, Interface, ReadOnly or Confirm
// throughout, and returns the rule and the number of files that it covers today.
func (u User) LockPath(pattern string, level zone.Level, note string) (Rule, int, error) {
	if level != zone.Closed && level != zone.Interface && level != zone.ReadOnly && level != zone.Confirm {
		return Rule{}, 0, errors.New("a whole path is closed, interface, readonly or confirm; " +
			"for another level give lines, as FILE:START-END")
	}
	h, err := u.rule(pattern)
	if err != nil {
		return Rule{}, 0, err
	}
	abs := u.Root.Abs(h.Rule.Path)
	if abs == filepath.Dir(abs) {
		return Rule{}, 0, fmt.Errorf("%s is no project, and a lock on it would bind every project on the disk; "+
			"give a path inside one", abs)
	}
	if _, err := os.Lstat(abs); err != nil && !h.Rule.Glob && !u.IsOpen(abs) {
		return Rule{}, 0, fmt.Errorf("there is no file or folder %s", h.Rule.Path)
	}
	h.Rule.Level, h.Rule.Note = level, strings.TrimSpace(note)
	if h, err = u.withOwnRule(h); err != nil {
		return Rule{}, 0, err
	} else if h.Rule.Level > level {
		return Rule{}, 0, fmt.Errorf("%s is %s, which is stricter than %s; to loosen it, unlock it first",
			h.Rule.Path, h.Rule.Level, level)
	}
	opened := h
	opened.Open = true
	if err := u.reviseRules([]tree.Held{opened}, []tree.Held{h}); err != nil {
		return Rule{}, 0, err
	}
	s, err := u.Concealer.RememberClosed()
	if s == nil {
		return Rule{}, 0, err
	}
	return Rule{h.Rule.Path, level, h.Rule.Note}, len(s.Covered(h)), err
}

// withOwnRule returns h at no weaker a level than the rule that it would replace, and with that rule's note if it
// has none.
func (u User) withOwnRule(h tree.Held) (tree.Held, error) {
	t, err := u.Tree()
	if err != nil {
		return h, err
	}
	rules, err := t.Rules()
	for _, old := range rules {
		if !old.Open && old.Base == h.Base && old.Rule.Path == h.Rule.Path {
			h.Rule.Level, h.Rule.Note = max(h.Rule.Level, old.Rule.Level), cmp.Or(h.Rule.Note, old.Rule.Note)
		}
	}
	return h, err
}

// planPath plans one step towards opening a path.
func (u User) planPath(pattern string) (Plan, error) {
	h, err := u.rule(pattern)
	if err != nil {
		return Plan{}, err
	}
	name := h.Rule.Path
	s, err := u.Snapshot()
	if err != nil {
		return Plan{}, err
	}
	own := slices.DeleteFunc(s.Rules(), func(r tree.Held) bool { return r.Open || u.RulePath(r) != name })
	if len(own) > 0 {
		done := "Unlocked "
		if own[0].Rule.Level == zone.Closed {
			done = "Opened "
		}
		return u.planRules(done+name, name+": "+own[0].Rule.Level.String(), own, nil), nil
	}
	// A folder or a pattern is judged by a file in it, if possible by one that is closed by default.
	probe := name
	if info, err := os.Stat(u.Root.Abs(name)); h.Rule.Glob || err == nil && info.IsDir() {
		probe = path.Join(name, "any")
		for _, file := range s.Tree.Matching(h.Base, h.Rule) {
			if s.Verdict(file).Default {
				probe = file
				break
			}
		}
	}
	saved := s.Tracked[u.Root.Abs(name)].Saved
	switch v := s.Verdict(probe); {
	case v.Default && name != ".":
		h.Open, h.Rule.Level = true, zone.Closed
		return u.planRules("Opened "+name+" on this machine", name+openedHere, nil, []tree.Held{h}), nil
	case v.Rule.Rule.Path != "":
		return Plan{}, fmt.Errorf("%s is %s because %s is; unlock that instead", name, v.Level, u.RulePath(v.Rule))
	case v.Level == zone.Closed && (saved == nil || len(saved.Lost) == 0):
		return Plan{}, fmt.Errorf("%s is closed: %s", name, v.Why)
	}
	f, err := s.Source(name)
	if err != nil {
		return Plan{}, err
	}
	return u.planAllZones(f)
}

// planRules plans to remove rules, or to open a path that is closed by default.
func (u User) planRules(done, what string, remove, open []tree.Held) Plan {
	return Plan{Done: done, Do: func() (Release, error) {
		made := &record{Release: Release{What: what}}
		for _, h := range slices.Concat(remove, open) {
			made.Path, made.Rules = u.RulePath(h), append(made.Rules, u.relative(h))
		}
		err := u.Ledger.Update(func(tx *ledger.Tx) error {
			return errors.Join(tree.Revise(tx, remove, open), u.write(tx, made, nil))
		})
		return made.Release, err
	}}
}

// planAllZones plans to release each zone that a file has now, whether it is placed, dormant or lost.
func (u User) planAllZones(f *project.Source) (Plan, error) {
	var placed []Zone
	for _, z := range f.Placed() {
		placed = append(placed, export(f.Name, f.Document, z))
	}
	lost := f.Saved.Lost
	count := display.Count(len(f.Zones)+len(lost), "zone")
	switch {
	case f.Saved.Fault != nil:
		return Plan{}, f.Saved.Fault
	case len(f.Zones)+len(lost) == 0:
		return Plan{}, fmt.Errorf("%s is not locked; `cordon zones` lists what is", f.Name)
	case len(placed) > 0:
		count += " (" + listed(sortZones(placed)) + ")"
	}
	return Plan{
		Question: fmt.Sprintf("%s has no rule of its own. Release its %s?", f.Name, count),
		Done:     "Released all zones of " + f.Name,
		Do: func() (Release, error) {
			made := &record{Release: Release{What: f.Name + ": " + count}}
			err := u.revise(filepath.FromSlash(f.Name), func(r *revision) error {
				for _, z := range r.doc.Zones {
					if !f.Has(z.ID) {
						return r.changed()
					}
					r.drop = append(r.drop, z.ID)
				}
				r.dropLost(lost...)
				r.undo.Before, r.record = r.doc.Zones, made
				return nil
			})
			return made.Release, err
		},
	}, nil
}

func (u User) reviseRules(remove, add []tree.Held) error {
	return u.Ledger.Update(func(tx *ledger.Tx) error { return tree.Revise(tx, remove, add) })
}
