package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"

	"cordon/zones"
	"cordon/zones/display"
)

type unlockCommand struct {
	Targets []string    `arg:"" name:"target" help:"FILE:START-END, FILE:LINE, or a file, folder or pattern."`
	Symbols []string    `name:"symbol" short:"s" sep:"none" placeholder:"NAME" xor:"what" help:"${unlockSymbolHelp}"`
	Cells   []int       `name:"cell" placeholder:"N" xor:"what" help:"Release this cell. Repeat it for several."`
	Keys    []string    `name:"key" short:"k" sep:"none" placeholder:"A.B" xor:"what" help:"${unlockKeyHelp}"`
	Zone    bool        `help:"Release only the zone that has exactly these lines, and none inside or around it."`
	Level   zones.Level `short:"l" placeholder:"LEVEL" predictor:"level" help:"Release only from zones of this level."`
	Lost    bool        `help:"Drop the file's zones that can no longer be found." xor:"what"`
	Secret  bool        `help:"Say that the value masked at FILE:LINE is no secret." xor:"what"`
	Copies  bool        `help:"Release the copies, in any file, of what is concealed in PATH." xor:"what"`
	Yes     bool        `short:"y" help:"In a terminal, do not ask before releasing several zones or values."`
}

func (c *unlockCommand) Run(t *terminal, project *zones.Project) error {
	var requests []zones.Unlock
	for _, arg := range c.Targets {
		request, err := c.request(arg)
		if err != nil {
			return err
		}
		// Symbols are released in all of the files or in none.
		if len(c.Symbols)+len(c.Cells)+len(c.Keys) > 0 && len(c.Targets) > 1 {
			if _, err := project.PlanUnlock(request); err != nil {
				return err
			}
		}
		requests = append(requests, request)
	}
	for _, request := range requests {
		plan, err := project.PlanUnlock(request)
		if err != nil {
			return err
		}
		// A script has nobody to ask, and gets what the command is documented to do.
		if plan.Question != "" && t.in != nil && !c.Yes && !t.confirm(plan.Question) {
			return errors.New("that was not released; `cordon unlock --help` has ways to release less")
		}
		release, err := plan.Do()
		if err != nil {
			return err
		}
		t.print("%s", plan.Done)
		t.note("To take it back: `cordon restore %d` (%s)", release.ID, release.What)
	}
	return nil
}

func (c *unlockCommand) request(arg string) (zones.Unlock, error) {
	target, err := parseTarget(arg)
	lines, named := target.start > 0, len(c.Symbols)+len(c.Cells)+len(c.Keys) > 0
	switch {
	case err != nil:
	case c.Copies && (lines || c.Zone || c.Level != zones.Free):
		err = usage("--copies takes the file, folder or pattern that was copied, with no lines or level")
	case c.Secret && !lines, lines && (c.Lost || named):
		err = usage("--secret takes FILE:LINE; --lost, --symbol, --cell and --key take a FILE alone")
	case (c.Zone || c.Level != zones.Free) && (c.Secret || len(c.Keys) > 0 || !lines && !named):
		err = usage("--zone and --level pick among the zones at FILE:START-END or at a --symbol")
	}
	return zones.Unlock{Path: target.path, Start: target.start, End: target.end, Symbols: c.Symbols, Cells: c.Cells,
		Keys: c.Keys, Level: c.Level, Zone: c.Zone, Lost: c.Lost, Secret: c.Secret, Copies: c.Copies}, err
}

type releasesCommand struct {
	JSON bool `name:"json" help:"Print an array of {id, time, path, what}."`
}

func (c *releasesCommand) Run(t *terminal, project *zones.Project) error {
	releases, err := project.Releases()
	switch {
	case err != nil:
		return err
	case c.JSON:
		return t.json(releases)
	case len(releases) == 0:
		t.note("Nothing has been released here.")
		return nil
	}
	var out strings.Builder
	table := tabwriter.NewWriter(&out, 0, 0, 2, ' ', 0)
	for _, r := range releases {
		when := "earlier"
		if !r.Time.IsZero() {
			when = r.Time.Local().Format("2006-01-02 15:04")
		}
		fmt.Fprintf(table, "%d\t%s\t%s\n", r.ID, when, display.Line(r.What))
	}
	err = table.Flush()
	t.out.write(plain, out.String())
	return err
}

type restoreCommand struct {
	IDs []int `arg:"" name:"id" optional:"" help:"Numbers that cordon releases lists; by default the latest."`
}

func (c *restoreCommand) Run(t *terminal, project *zones.Project) error {
	releases, err := project.Releases()
	if err != nil {
		return err
	}
	for _, id := range c.IDs {
		if !slices.ContainsFunc(releases, func(r zones.Release) bool { return r.ID == id }) {
			return fmt.Errorf("there is no release %d; `cordon releases` lists them", id)
		}
	}
	// The latest goes first, so that a zone which was released bit by bit becomes whole again.
	ids := slices.Compact(slices.Sorted(slices.Values(c.IDs)))
	if len(ids) == 0 {
		ids = []int{0}
	}
	for _, id := range slices.Backward(ids) {
		release, err := project.Restore(id)
		if err != nil {
			return err
		}
		t.print("Restored %s", release.What)
	}
	return nil
}
