package tree

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"cordon/zones/internal/aiedit"
	"cordon/zones/internal/git"
	"cordon/zones/internal/secrets"
	"cordon/zones/internal/state"
	"cordon/zones/internal/store"
	"cordon/zones/internal/zone"
)

// A Verdict is the level of a whole file.
type Verdict struct {
	Level zone.Level
	// Rule is the rule that gave the level, if one did.
	Rule Held
	// Why tells the user, never the model, the cause and the remedy of a closure.
	Why string
	// Default is set for a closure that the user can override by opening the path.
	Default bool
	// Cause is set with Default. It is a few words that head a list of the files that are closed for the same reason.
	Cause string
	// Fault is set when the file is closed because something is wrong.
	Fault bool
	// Unparsed is set, with Fault, when it is closed only until it parses. That takes back nothing that was shown.
	Unparsed bool
	// Built is set when it is closed because it may be built from concealed code.
	Built bool
}

// Reserved reports whether name is in a place that is closed in every project.
func Reserved(name string) bool {
	for part := range strings.SplitSeq(fold(name), "/") {
		// Windows drops trailing dots and spaces, and has a short name for .git.
		switch part = strings.TrimRight(part, ". "); part {
		case ".git", "git~1", store.Folder:
			return true
		}
		if aiedit.Owns(part) || strings.HasPrefix(part, state.Temporary) {
			return true
		}
	}
	return false
}

// Verdict judges name by its path alone, whether or not git ignores it.
func (t *Tree) Verdict(name string) Verdict {
	abs := t.Root.Abs(name)
	closed := func(format string, args ...any) Verdict {
		return Verdict{Level: zone.Closed, Why: fmt.Sprintf(format, args...)}
	}
	if Reserved(name) || store.Store(t.state.Dir).Holds(abs) || inConfig(abs) {
		return closed("it is always closed")
	}
	var v Verdict
	weigh := func(rules []Held) {
		for _, h := range rules {
			if !h.Open && h.Rule.Level > v.Level && h.Covers(abs) {
				v = Verdict{Level: h.Rule.Level, Rule: h}
			}
		}
	}
	weigh(t.held)
	dir, listedBy, movedFrom := filepath.Dir(abs), "", ""
	for f := t.folder(dir); f != nil; f = f.parent {
		if f.err != nil {
			return Verdict{Level: zone.Closed, Why: f.err.Error(), Fault: true}
		}
		weigh(f.rules)
		weigh(f.held)
		movedFrom = cmp.Or(f.moved[abs], movedFrom)
		if len(f.ignores)+len(f.denied) > 0 {
			rel, _ := store.Store(f.dir).Rel(abs)
			listedBy = cmp.Or(f.lists(rel), listedBy)
		}
	}
	switch {
	case v.Level == zone.Closed:
		v.Why = fmt.Sprintf("the rule for %s closes it; `cordon unlock` with that path opens it",
			v.Rule.Base.Meaning(v.Rule.Rule).Path)
		return v
	case !t.plain(dir) && aiedit.Waiting(abs, t.state):
		v = closed("its aiedit zones are not imported yet; run `cordon import`")
		v.Fault = true
		return v
	case t.opened(abs):
		return v
	case movedFrom != "":
		v = closed("git moved it from %s, which is closed; close its new path for everyone, or %s", movedFrom, HowToOpen)
		v.Cause = "moved out of " + movedFrom
	case listedBy != "":
		v = closed("%s lists it; %s", listedBy, HowToOpen)
		v.Cause = "listed in " + listedBy
	case strings.Contains("/"+name, "/.ipynb_checkpoints/"):
		v = closed("it is Jupyter's backup of a notebook, and has none of its locks; %s", HowToOpen)
		v.Cause = "backups of notebooks"
	case secrets.KeyFile(name):
		return KeyFile
	default:
		return v
	}
	v.Default = true
	return v
}

// Opened reports whether the user has opened abs on this machine.
func (t *Tree) Opened(abs string) bool { return t.opened(abs) }

// Unclosed is the level that name would have if nothing were closed. The model may learn of it.
func (t *Tree) Unclosed(name string) (level zone.Level) {
	abs := t.Root.Abs(name)
	rules := t.held
	for f := t.folder(filepath.Dir(abs)); f != nil; f = f.parent {
		rules = slices.Concat(rules, f.rules, f.held)
	}
	for _, h := range rules {
		if h.Rule.Level != zone.Closed && h.Covers(abs) {
			level = max(level, h.Rule.Level)
		}
	}
	return level
}

// Locked reports whether a rule of the user's protects or closes name, or asks for consent to change it.
func (t *Tree) Locked(name string) bool {
	v := t.Verdict(name)
	return v.Level == zone.Closed && !v.Default || t.Unclosed(name) >= zone.Confirm
}

// HowToOpen is the remedy for a file that is closed by default.
const HowToOpen = "`cordon unlock` with its path opens it on this machine"

// KeyFile is the verdict on a file that has the name of a key file, and Ignored is that on one that git ignores.
var (
	KeyFile = Verdict{Level: zone.Closed, Default: true, Cause: "key files", Why: "it looks like a key file; " + HowToOpen}
	Ignored = Verdict{Level: zone.Closed, Default: true, Cause: "ignored by git", Why: "git ignores it; " + HowToOpen}
)

// inConfig reports whether abs is in Cordon's configuration folder, which a project of dotfiles may hold.
func inConfig(abs string) bool {
	return fold(filepath.Base(abs)) == "config.toml" && fold(filepath.Base(filepath.Dir(abs))) == "cordon"
}

// A folder holds what one folder says about the files below it.
type folder struct {
	dir    string
	parent *folder
	rules  []Held
	// held has, for the top of a checkout, the concealing rules that its repository holds. heldErr is also in err.
	held    []Held
	heldErr error
	// moved is what movedOut gives for rules and held.
	moved   map[string]string
	ignores []ignoreFile
	denied  []string
	err     error
}

func (t *Tree) folder(dir string) *folder {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.readFolder(dir)
}

func (t *Tree) readFolder(dir string) *folder {
	if f, ok := t.folders[dir]; ok {
		return f
	}
	f := &folder{dir: dir}
	t.folders[dir] = f
	if parent := filepath.Dir(dir); parent != dir {
		f.parent = t.readFolder(parent)
	}
	if t.plain(dir) {
		return f
	}
	if git.Top(dir) == dir {
		f.held, f.heldErr = t.heldIn(dir)
	}
	if s := store.Store(dir); s.Exists() {
		rules, err := s.Rules()
		for _, r := range rules {
			f.rules = append(f.rules, Held{Base: s, Rule: r})
		}
		f.err = errors.Join(err, t.hold(f.rules))
	}
	f.moved = t.movedOut(slices.Concat(f.rules, f.held))
	var ignoresErr, deniedErr error
	f.ignores, ignoresErr = readIgnoreFiles(dir)
	f.denied, deniedErr = aiedit.Denied(dir)
	f.err = errors.Join(f.err, f.heldErr, ignoresErr, deniedErr)
	return f
}

// lists names the file in f that lists rel, if any does.
func (f *folder) lists(rel string) string {
	for _, file := range f.ignores {
		if file.Match(strings.Split(rel, "/"), false) {
			return file.name
		}
	}
	for _, denied := range f.denied {
		if (Held{Base: "/", Rule: zone.Rule{Path: denied}}).Covers(filepath.FromSlash("/" + rel)) {
			return aiedit.RulesFile
		}
	}
	return ""
}
