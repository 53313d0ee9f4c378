package zones

import (
	"errors"

	"cordon/zones/internal/locks"
	"cordon/zones/internal/text"
)

// MaxNote is the most bytes that a note may have.
const MaxNote = locks.MaxNote

type (
	// A Lock asks for a zone.
	Lock locks.Request
	// An Unlock asks for a release. With a Path alone, it takes one step towards opening that path.
	Unlock locks.Unlock
	// A Release is something that the user has opened to the model, and can take back.
	Release = locks.Release
	// An UnlockPlan is a release that has been checked, and not yet made.
	UnlockPlan locks.Plan
	// A Zone is some locked lines, where they are today. It is for the user's eyes.
	Zone locks.Zone
	// A Rule gives one level to a file, a folder, or whatever a pattern matches.
	Rule locks.Rule
	// A Secret is a value that the view masks.
	Secret locks.Secret
	// A Definition is a function, a class or the like, with its decorators.
	Definition locks.Definition
	// A Check is the verdict on a change in git, whoever made it. It holds no text of any file.
	Check locks.Check
	// An Import tells the user what was taken over from aiedit.
	Import locks.Import
)

func asZone(z locks.Zone) Zone { return Zone(z) }

// Lock makes a zone, or changes the one with just the same lines. In an unsaved buffer it binds the matching saved
// lines too. A warning says how the zone differs from what was asked for, or what it costs in the sandbox.
func (p *Project) Lock(l Lock) (made Zone, warning string, err error) {
	z, warning, err := p.user.Lock(locks.Request(l))
	return p.zoneInFile(z), warning, err
}

// SetNotes replaces both notes of the zone that has exactly the given lines.
func (p *Project) SetNotes(path string, start, end int, note, private string) error {
	return p.user.SetNotes(path, start, end, note, private)
}

// SetStandIn gives a public body to the concealed function whose zone has exactly the given lines. It runs in the
// sandbox in place of the stub. An empty one removes it.
func (p *Project) SetStandIn(path string, start, end int, body Screened) (Zone, error) {
	z, err := p.user.SetStandIn(path, start, end, body.text)
	return p.zoneInFile(z), err
}

// Unlock releases lines from every zone, and from being concealed as a copy. What is left of a zone stays locked.
func (p *Project) Unlock(path string, start, end int) error {
	if start == 0 && end == 0 {
		return errors.New("0-0 is not a range of lines")
	}
	_, err := p.unlock(Unlock{Path: path, Start: start, End: end})
	return err
}

// PlanUnlock works out what l would release, and whether the user should be asked first. It releases nothing.
func (p *Project) PlanUnlock(l Unlock) (UnlockPlan, error) {
	plan, err := p.user.Plan(locks.Unlock(l))
	return UnlockPlan(plan), err
}

// unlock makes a release without asking.
func (p *Project) unlock(l Unlock) (done string, err error) {
	plan, err := p.PlanUnlock(l)
	if err == nil {
		_, err = plan.Do()
	}
	return plan.Done, err
}

// Releases returns what the user has released on this machine and can take back, the latest first.
func (p *Project) Releases() ([]Release, error) { return p.user.Releases() }

// Restore takes back the release with the given ID, or the latest if that is 0. Zones return with their notes, at the
// lines where their text is today.
func (p *Project) Restore(id int) (Release, error) { return p.user.Restore(id) }

// DropLost gives up the zones of a file that cannot be found, which opens the file again.
func (p *Project) DropLost(path string) error {
	_, err := p.unlock(Unlock{Path: path, Lost: true})
	return err
}

// Rules returns the project's path rules. A path that the user opened on this machine has the level Free.
func (p *Project) Rules() ([]Rule, error) {
	rules, err := p.user.Rules()
	return each(rules, func(r locks.Rule) Rule { return Rule(r) }), err
}

// LockPath makes a file, a folder or a pattern Closed, Interface, ReadOnly or Confirm throughout,
// and returns the rule and the number of files that it covers today. It refuses to weaken the path's own rule.
func (p *Project) LockPath(pattern string, level Level, note string) (Rule, int, error) {
	rule, files, err := p.user.LockPath(pattern, level, note)
	return Rule(rule), files, err
}

// UnlockPath takes one step towards opening a path, and says which: it removes the path's own rule,
// or else opens what is closed by default, on this machine only, or else releases all zones of the file.
func (p *Project) UnlockPath(pattern string) (done string, err error) {
	return p.unlock(Unlock{Path: pattern})
}

// Renamed moves the zones and rules of a file or folder that the user has renamed in an editor.
// If the old one is still there, as after "save as", it keeps them too, and the new one loses none of its own.
func (p *Project) Renamed(oldPath, newPath string) error { return p.user.Renamed(oldPath, newPath) }

// AllowSecret records that the values masked on one line are no secrets.
// They then go to the model as they are, from every file of the project.
func (p *Project) AllowSecret(path string, line int) error {
	_, err := p.unlock(Unlock{Path: path, Start: line, End: line, Secret: true})
	return err
}

// FileZones returns the zones of one file. It looks at no other file, so it is quick enough for every keystroke,
// and knows nothing of copies or closed paths.
func (p *Project) FileZones(path string) ([]Zone, error) {
	zones, err := p.user.FileZones(path)
	return each(zones, p.zoneInFile), err
}

// A Report is all that Cordon has to tell the user about one file.
type Report struct {
	Path string
	// Level is that of the whole file, and Rule the path or pattern that gave it, if one did.
	Level Level
	Rule  string
	// Why gives the cause and the remedy if the file is closed.
	// Fault is set if the cause is that something is wrong, and Lost if it is a zone that cannot be found.
	Why         string
	Fault, Lost bool
	// Built is set if the file is closed because it may be built from concealed code.
	Built bool
	// Zones includes copies.
	Zones   []Zone
	Secrets []Secret
	// Releases are those that bear on the file, the latest first. Only Inspect sets them.
	Releases []Release
}

func (p *Project) asReport(r locks.Report) Report {
	v := r.Verdict
	out := Report{Path: r.Path, Level: v.Level, Why: v.Why, Fault: v.Fault, Lost: r.Lost, Zones: each(r.Zones, asZone)}
	if out.Built = v.Built; v.Rule.Rule.Path != "" {
		out.Rule = p.user.RulePath(v.Rule)
	}
	out.Secrets = each(r.Secrets, func(s locks.Secret) Secret { return Secret(s) })
	out.Releases = r.Releases
	out.inFile(r.Notebook)
	return out
}

// Inspect reports on one file. It takes a look at the whole project.
func (p *Project) Inspect(path string) (Report, error) {
	report, err := p.user.Inspect(path)
	return p.asReport(report), err
}

// InspectAlone is Inspect for a folder that is not to be searched, such as a home folder. It reads only the one file,
// so it finds no copies, no path rules, and no secrets that only another file gives away.
func (p *Project) InspectAlone(path string) (Report, error) {
	report, err := p.user.InspectAlone(path)
	return p.asReport(report), err
}

// List reports on each file at or under path that has zones, or is closed by a fault, as a build or by an interface
// rule, without its secrets. Looking for copies means reading every file.
func (p *Project) List(path string, withCopies bool) ([]Report, error) {
	reports, err := p.user.List(path, withCopies)
	return each(reports, p.asReport), err
}

// Definition returns the lines that Lock would take for symbol.
func (p *Project) Definition(path, symbol string) (Definition, error) {
	d, err := p.user.Definition(path, symbol)
	return p.definitionInFile(path)(d), err
}

// KeyLines returns the first lines that hold the value of a key, or says why Lock would refuse that key.
func (p *Project) KeyLines(path, key string) (start, end int, err error) {
	lines, err := p.user.KeyLines(path, key)
	return lines.Start + 1, lines.End, err
}

// Definitions returns those of the file at path, each before the ones inside it.
// It parses the file. A language that Cordon cannot parse has none.
func (p *Project) Definitions(path string) ([]Definition, error) {
	found, err := p.user.Definitions(path)
	return each(found, p.definitionInFile(path)), err
}

// DefinitionsAt returns those that have the given line, outer before inner. It is quick enough for every keystroke.
func (p *Project) DefinitionsAt(path string, line int) ([]Definition, error) {
	found, err := p.user.DefinitionsAt(path, locks.InText(p.user.Notebook(path), text.Line(line-1)).Start+1)
	return each(found, p.definitionInFile(path)), err
}

// Check judges the working tree, or the index if staged, by the zones and rules of the revision base,
// which is HEAD if empty. It writes nothing.
func (p *Project) Check(base string, staged bool) (*Check, error) {
	c, err := p.user.Check(base, staged)
	return (*Check)(c), err
}

// Accept records in the store that the user consents to exactly these breaches,
// and brings all records up to date, so that a clone with no history can place them.
func (c *Check) Accept() error { return (*locks.Check)(c).Accept() }

// Import takes over aiedit's zones and closed paths, and leaves its files alone.
// Notes for the model go through filter's Screen, and one that ask cancels becomes a private note.
func (p *Project) Import(filter *View, ask func([]Finding) Choice) (Import, error) {
	done, err := p.user.Import(func(note string) (string, bool, error) {
		screened, err := filter.Screen(note, ask)
		if errors.Is(err, ErrCancelled) {
			return "", false, nil
		}
		return screened.text, true, err
	})
	return Import(done), err
}
