package main

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"cordon/agent"
	"cordon/zones"
	"cordon/zones/display"
)

type lockCommand struct {
	Targets     []string    `arg:"" name:"target" help:"FILE:START-END, FILE:LINE, or a file, folder or pattern."`
	Level       zones.Level `short:"l" placeholder:"LEVEL" predictor:"level" help:"${levelHelp}"`
	Symbols     []string    `name:"symbol" short:"s" sep:"none" placeholder:"NAME" help:"${lockSymbolHelp}"`
	Cells       []int       `name:"cell" placeholder:"N" help:"Lock this cell of a notebook. Repeat it for several."`
	Keys        []string    `name:"key" short:"k" sep:"none" placeholder:"A.B" help:"${lockKeyHelp}"`
	Note        string      `placeholder:"TEXT" help:"A note that the model reads."`
	PrivateNote string      `placeholder:"TEXT" help:"A note that stays on this machine."`
	Docs        *bool       `negatable:"" help:"Let an interface show its docstrings and doc comments too."`
	StandIn     *string     `placeholder:"TEXT" help:"A public body that runs in the sandbox; empty removes it."`
	Replace     bool        `help:"Take the place of a zone that can no longer be found."`
	Yes         bool        `short:"y" help:"Mask what the filter finds in the note or stand-in, without asking."`
}

func (c *lockCommand) Run(t *terminal, project *zones.Project) error {
	// Every symbol is looked up before anything is locked.
	var targets []target
	for _, arg := range c.Targets {
		found, err := c.resolve(project, arg)
		if err != nil {
			return err
		}
		targets = append(targets, found...)
	}
	for _, target := range targets {
		lock := c.path
		if target.start > 0 {
			lock = c.lines
		}
		if err := lock(t, project, target); err != nil {
			return err
		}
	}
	noteBuilds(t, project)
	if c.Level == zones.Free || c.Level.Concealed() {
		noteCopies(t, project, targets)
	}
	return nil
}

// resolve returns the target that arg names, or one for each symbol in it.
func (c *lockCommand) resolve(project *zones.Project, arg string) (targets []target, err error) {
	file, err := parseTarget(arg)
	switch {
	case err == nil && len(c.Keys) > 0:
		return c.resolveKeys(project, file)
	case err == nil && len(c.Cells) > 0:
		return c.resolveCells(project, file)
	case err != nil || len(c.Symbols) == 0:
		return []target{file}, err
	case file.start > 0:
		return nil, usage("give lines or --symbol, not both")
	}
	for _, symbol := range c.Symbols {
		d, err := project.Definition(file.path, symbol)
		if err != nil {
			return nil, err
		}
		found := target{path: file.path, start: d.Start, end: d.End}
		if zones.IsNotebook(file.path) {
			found.symbol = symbol
		}
		if !slices.Contains(targets, found) {
			targets = append(targets, found)
		}
	}
	return targets, nil
}

// usualLevel is the level of lines if the user gives none. It never weakens the zone that they have.
func (c *lockCommand) usualLevel(project *zones.Project, target target) zones.Level {
	locked, _ := project.FileZones(target.path) // Lock reports the same error.
	has := func(level zones.Level) bool {
		return slices.ContainsFunc(locked, func(z zones.Zone) bool {
			return z.Start == target.start && z.End == target.end && z.Level == level
		})
	}
	changes := c.Docs != nil || c.StandIn != nil
	if !has(zones.Hidden) && (len(c.Symbols) > 0 || c.Docs != nil && *c.Docs || changes && has(zones.Interface)) {
		return zones.Interface
	}
	return zones.Hidden
}

func (c *lockCommand) lines(t *terminal, project *zones.Project, target target) error {
	lock := zones.Lock{Path: target.path, Start: target.start, End: target.end, Cell: target.cell, Docs: c.Docs,
		Key: target.key, Symbol: target.symbol,
		Level: cmp.Or(c.Level, c.usualLevel(project, target)), PrivateNote: c.PrivateNote, Replace: c.Replace}
	if c.Level == zones.Closed {
		return usage("only a whole path can be closed; lines can be hidden")
	}
	if len(c.Note) > zones.MaxNote {
		return usage("a note may have at most %d bytes", zones.MaxNote)
	}
	if c.Docs != nil && *c.Docs && lock.Level != zones.Interface {
		return usage("only an interface can show its documentation; give --level interface")
	}
	zone, warning, err := project.Lock(lock)
	if err != nil {
		return err
	}
	t.print("Locked %s (%s)", placeOf(zone), levelOf(zone))
	if warning != "" {
		t.warn("Note: %s.", strings.TrimSuffix(warning, "."))
	}
	// The lines are locked first, so that the filter notices a note or a stand-in which quotes them.
	if c.Note != "" {
		note, err := c.screen(t, project, "note", c.Note)
		if lock.Note = note.String(); err == nil && (zone.Cell > 0 || target.key != "") {
			_, _, err = project.Lock(lock) // Cells and keys may share their lines, which is all that SetNotes goes by.
		} else if err == nil {
			err = project.SetNotes(target.path, zone.Start, zone.End, note.String(), zone.PrivateNote)
		}
		if err != nil {
			return fmt.Errorf("the lines are locked, but without the note: %w", err)
		}
	}
	if c.StandIn != nil {
		body, err := c.screen(t, project, "stand-in", *c.StandIn)
		if err == nil {
			_, err = project.SetStandIn(target.path, zone.Start, zone.End, body)
		}
		if err != nil {
			return fmt.Errorf("the lines are locked, but the stand-in is not saved: %w", err)
		}
	}
	return nil
}

// levelOf names the level of z, and says if it shows documentation.
func levelOf(z zones.Zone) string {
	if z.Docs {
		return z.Level.String() + " with docs"
	}
	return z.Level.String()
}

func (c *lockCommand) path(t *terminal, project *zones.Project, target target) error {
	level := cmp.Or(c.Level, zones.Closed)
	if level == zones.Hidden || level == zones.Explain {
		return usage("a whole path is closed (the default), interface, readonly or confirm; "+
			"for %s give lines, as FILE:START-END", level)
	}
	if c.PrivateNote != "" || c.Replace || c.Docs != nil || c.StandIn != nil {
		return usage("--private-note, --replace, --docs and --stand-in go with lines, not with a whole path")
	}
	note, err := c.screen(t, project, "note", c.Note)
	if err != nil {
		return err
	}
	rule, files, err := project.LockPath(target.path, level, note.String())
	if err == nil && rule.Level == zones.Closed {
		t.print("Closed %s (%s)", rule.Path, display.Count(files, "file"))
	} else if err == nil {
		t.print("Locked %s (%s, %s)", rule.Path, rule.Level, display.Count(files, "file"))
	}
	if err == nil && level == zones.Interface {
		reports, _ := project.List(".", false) // The lock holds even if this fails.
		noteUnparsed(t, slices.DeleteFunc(reports, func(r zones.Report) bool { return r.Rule != rule.Path }))
	}
	return err
}

// screen passes a note or a stand-in through the filter.
func (c *lockCommand) screen(t *terminal, project *zones.Project, what, typed string) (zones.Screened, error) {
	if typed == "" {
		return zones.Screened{}, nil
	}
	view, err := agent.View(project)
	if err != nil {
		return zones.Screened{}, err
	}
	return view.Screen(typed, t.filter(what, c.Yes))
}

// A target is a path, made absolute, with lines if it has any.
type target struct {
	path       string
	start, end int
	// cell is set if the lines are those of a notebook's cell.
	cell int
	// symbol is set for a definition in a notebook, whose lines may hold other code too.
	symbol string
	// key is set if they are those of a key's value.
	key string
}

var lineRange = regexp.MustCompile(`^\s*(\d{1,9})\s*(?:[-–]\s*(\d{1,9})\s*)?$`)

func parseTarget(arg string) (t target, err error) {
	if strings.TrimSpace(arg) == "" {
		return t, usage("the path is empty")
	}
	colon := strings.LastIndex(arg, ":")
	if _, missing := os.Lstat(arg); missing != nil && colon > len(filepath.VolumeName(arg)) {
		m := lineRange.FindStringSubmatch(arg[colon+1:])
		if m != nil {
			t.start, _ = strconv.Atoi(m[1])
			t.end, _ = strconv.Atoi(cmp.Or(m[2], m[1]))
		}
		if t.start < 1 || t.end < t.start {
			return t, usage("%q is not a range of lines: give FILE:START-END or FILE:LINE, counting from 1", arg[colon+1:])
		}
		arg = arg[:colon]
	}
	t.path, err = filepath.Abs(arg)
	return t, err
}

func place(path string, start, end int) string {
	if start == end {
		return fmt.Sprintf("%s:%d", path, start)
	}
	return fmt.Sprintf("%s:%d-%d", path, start, end)
}
