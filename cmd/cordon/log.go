package main

import (
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"cordon/agent"
	"cordon/zones"
	"cordon/zones/display"
)

type logCommand struct {
	JSON  bool   `name:"json" xor:"form" help:"Print the entries as a JSON array."`
	New   *int   `placeholder:"ID" xor:"form" help:"Print what this request added to its conversation."`
	Show  *int   `placeholder:"ID" xor:"form" help:"Print the exact bytes of this request."`
	File  string `placeholder:"PATH" help:"Only requests that hold this file or folder, and refused edits of it."`
	Text  string `aliases:"grep" placeholder:"TEXT" help:"Only entries whose bytes, task or details have this exact text."`
	Name  string `name:"run" placeholder:"RUN" help:"Only the entries of this run."`
	Since string `placeholder:"DATE" help:"Only from this day or time on, such as 2026-03-01 or '2026-03-01 14:30'."`
	Until string `placeholder:"DATE" help:"Only up to the end of this day or time."`
}

func (c *logCommand) Run(t *terminal, project *zones.Project) error {
	filter, err := c.filter(project)
	if err != nil {
		return err
	}
	filtered := filter != agent.JournalFilter{}
	switch {
	case c.Show != nil && filtered:
		return usage("--show names one request, so it takes no filter")
	case c.New != nil && filtered:
		return usage("--new names one request, so it takes no filter")
	case c.Show != nil:
		body, err := agent.Sent(project, *c.Show)
		if err == nil {
			t.exact(string(body))
		}
		return err
	case c.New != nil:
		added, err := agent.Added(project, *c.New)
		if err == nil {
			t.exact(added)
			t.err.line(dim, "`cordon log --show %d` prints the exact bytes.", *c.New)
		}
		return err
	}
	entries, unsearched, err := filter.Entries(project)
	if err != nil {
		return err
	}
	if unsearched > 0 {
		t.warn("Not searched: %s whose bytes have expired.", display.Count(unsearched, "request"))
	}
	if filter.File != "" {
		noteUntraced(t, project, filter, entries)
	}
	switch {
	case c.JSON:
		return t.json(entries)
	case len(entries) == 0 && filtered:
		t.note("No entry matches.")
	case len(entries) == 0:
		t.note("Nothing has been sent from this project.")
	default:
		printEntries(t, entries)
	}
	return nil
}

func (c *logCommand) filter(project *zones.Project) (f agent.JournalFilter, err error) {
	f = agent.JournalFilter{Text: c.Text, Run: c.Name}
	if f.Since, _, err = period("--since", c.Since); err != nil {
		return f, err
	}
	if _, f.Before, err = period("--until", c.Until); err != nil {
		return f, err
	}
	if !f.Before.IsZero() && !f.Since.Before(f.Before) {
		return f, usage("--since %s is after --until %s", c.Since, c.Until)
	}
	if c.File != "" {
		if f.File, err = filepath.Abs(c.File); err == nil {
			f.File, err = project.Name(f.File)
		}
	}
	return f, err
}

// period returns the start of the day, minute or second that a flag names, and the start of the next.
func period(flag, value string) (start, next time.Time, err error) {
	if value == "" {
		return start, next, nil
	}
	if day, err := time.ParseInLocation(time.DateOnly, value, time.Local); err == nil {
		return day, day.AddDate(0, 0, 1), nil
	}
	for layout, length := range map[string]time.Duration{
		"2006-01-02T15:04": time.Minute, "2006-01-02T15:04:05": time.Second, time.RFC3339: time.Second,
	} {
		if start, err := time.ParseInLocation(layout, strings.Replace(value, " ", "T", 1), time.Local); err == nil {
			return start, start.Add(length), nil
		}
	}
	return start, next, usage("%s %q is no date; write it as 2026-03-01 or '2026-03-01 14:30'", flag, value)
}

// noteUntraced warns that a file may also be in requests that do not list it.
func noteUntraced(t *terminal, project *zones.Project, filter agent.JournalFilter, listed []agent.Entry) {
	shown, untraced := map[int]bool{}, 0
	for _, e := range listed {
		shown[e.ID] = true
	}
	filter.File = ""
	entries, _, _ := filter.Entries(project) // They have just been read.
	for _, e := range entries {
		if e.Untraced > 0 && !shown[e.ID] {
			untraced++
		}
	}
	if untraced > 0 {
		t.warn("It may also be in %s with output that cannot be traced to a file.", display.Count(untraced, "other request"))
	}
}

func printEntries(t *terminal, entries []agent.Entry) {
	for i, e := range entries {
		if i == 0 || e.Run != entries[i-1].Run || e.Folder != entries[i-1].Folder {
			t.out.line(bold, "%s", runHeading(e))
		}
		if e.Kind != "request" {
			what := strings.TrimPrefix(display.Short(e.Path, 200)+": "+display.Short(e.Detail, 400), ": ")
			t.out.line(yellow, "%4d  %s  %s", e.ID, e.Kind, what)
			continue
		}
		t.print("%4d  request  %s: %d characters, %d tokens in, %d out, %s concealed (%s)", e.ID, display.Line(e.Model),
			e.Characters, e.InputTokens, e.OutputTokens, display.Count(e.Concealed, "line"), display.Short(e.Status, 100))
		if label := e.Label(); label != "" {
			t.print("      %s", display.Line(label))
		}
		if len(e.Files) > 0 {
			t.out.line(dim, "      %s", filesOf(e))
		}
		if e.Untraced > 0 {
			t.out.line(dim, "      %s of output that cannot be traced to a file", display.Count(e.Untraced, "line"))
		}
	}
	t.err.line(dim, "`cordon log --new ID` prints what was new in a request, and `--show ID` its exact bytes.")
}

func runHeading(e agent.Entry) string {
	heading := fmt.Sprintf("Run %s, %s", e.Run, e.Time.Local().Format("2006-01-02 15:04"))
	if e.Agent != "" {
		heading += ", by " + e.Agent
	}
	if e.Folder != "" {
		heading += ", in " + e.Folder
	}
	return display.Line(heading)
}

func filesOf(e agent.Entry) string {
	const most = 8
	var names []string
	for _, f := range e.Files[:min(most, len(e.Files))] {
		names = append(names, display.Line(f.Path))
	}
	if len(e.Files) > most {
		names = append(names, fmt.Sprintf("and %d more", len(e.Files)-most))
	}
	return strings.Join(names, ", ")
}
