package lsp

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"go.lsp.dev/protocol"

	"cordon/zones"
)

// This file has the commands that release something or take a release back, and the code actions that offer them.

// unlock releases lines from every zone, or from those of the command's level.
func (c *invocation) unlock(lines span) (any, error) {
	level, err := c.level(zones.Free)
	if err != nil {
		return nil, err
	}
	_, err = c.release(zones.Unlock{Start: lines.start, End: lines.end, Level: level}, c.Ask)
	return nil, err
}

// unlockZone releases the one zone that has exactly these lines.
func (c *invocation) unlockZone(lines span) (any, error) {
	level, err := c.level(zones.Free)
	if err != nil {
		return nil, err
	}
	_, err = c.release(zones.Unlock{Start: lines.start, End: lines.end, Level: level, Zone: true}, false)
	return nil, err
}

func (c *invocation) dropLost() (any, error) {
	_, err := c.release(zones.Unlock{Lost: true}, c.Ask)
	return nil, err
}

func (c *invocation) allowSecret(at span) (any, error) {
	l := zones.Unlock{Start: at.start, End: at.start, Secret: true, Token: c.Token, Alone: !c.isSearchable()}
	_, err := c.release(l, c.Ask)
	return nil, err
}

// unlockCopies releases the copies of what is concealed at the command's path, wherever they are.
func (c *invocation) unlockCopies() (any, error) {
	c.detach() // Finding them reads every file.
	done, err := c.release(zones.Unlock{Copies: true}, c.Ask)
	if err == nil {
		c.editor.inform(done)
		c.documents.forgetInspections()
	}
	return nil, err
}

func (c *invocation) unlockPath() (any, error) {
	done, err := c.release(zones.Unlock{}, c.Ask || c.shows())
	if err == nil {
		c.editor.inform(done)
		c.documents.forgetInspections()
	}
	return nil, err
}

// release makes a release in the command's file. If ask is set, it first asks the plan's question, if there is one.
func (c *invocation) release(l zones.Unlock, ask bool) (done string, err error) {
	if l.Path = c.path; c.Cell != 0 && !l.Secret {
		l.Start, l.End, l.Cells = 0, 0, []int{c.Cell}
	}
	plan, err := c.PlanUnlock(l)
	if err != nil {
		return "", err
	}
	if ask && plan.Question != "" {
		if err := c.consent(plan.Question); err != nil {
			return "", err
		}
	}
	_, err = plan.Do()
	return plan.Done, err
}

// consent asks before a release, and fails unless the user agrees. If the editor cannot ask, only a command with
// "ask" fails: any other does what it is documented to do.
func (c *invocation) consent(question string) error {
	before := c.documents.get(c.URI)
	c.detach()
	const yes = "Release"
	answer, unasked := c.editor.choose(c.ctx, protocol.MessageTypeWarning, question, yes, "Keep")
	switch {
	case c.ctx.Err() != nil || unasked == nil && answer != yes:
		return context.Canceled
	case unasked != nil && c.Ask:
		return errors.New("nothing was released; unlock it in a terminal, since this editor cannot ask: " + question)
	case c.documents.get(c.URI) != before:
		return errors.New("the file has changed meanwhile, so nothing was released; try again")
	}
	return nil
}

func (c *invocation) restore() (any, error) {
	release, err := c.Restore(c.Release)
	if err != nil {
		return nil, err
	}
	c.inform("Restored " + release.What)
	c.documents.forgetInspections()
	return release, nil
}

// unlockCommands offers each way to read an unlock of a scope, the narrowest first. A cursor stands for one whole zone,
// and a selection for its own lines.
func unlockCommands(in *inspection, at scope) (commands []command) {
	here, lines := zonesAt(in.Zones, at.selected), at.selected
	offer := func(title, name string, lines span, level zones.Level) {
		a := arguments{Range: rangeOf(lines)}
		if level != zones.Free {
			a.Level = level.String()
		}
		commands = append(commands, in.document.command(title, name, a))
	}
	var cut []zones.Level
	for _, z := range here {
		if at.cursor || zoneSpan(z) == lines {
			offer(fmt.Sprintf("unlock %s (%s)", zoneSpan(z), zoneName(z)), "cordon.unlockZone", zoneSpan(z), z.Level)
		} else if !slices.Contains(cut, z.Level) {
			cut = append(cut, z.Level)
		}
	}
	switch {
	case at.cursor:
	case len(here) == 1 && len(cut) == 1:
		offer("unlock "+lines.String(), "cordon.unlock", lines, zones.Free)
	case len(here) > 1:
		for _, level := range cut {
			if slices.ContainsFunc(here, func(z zones.Zone) bool { return z.Level != level }) {
				offer(fmt.Sprintf("unlock %s only where %s", lines, level), "cordon.unlock", lines, level)
			}
		}
		offer(fmt.Sprintf("unlock %s from all %d zones", lines, len(here)), "cordon.unlock", lines, zones.Free)
	}
	return commands
}

// maxRestoreCommands is how many of a file's releases the code actions offer at a time.
const maxRestoreCommands = 5

// restoreCommands offers to take back the latest releases that bear on the file.
func restoreCommands(in *inspection) (commands []command) {
	for _, r := range in.Releases[:min(len(in.Releases), maxRestoreCommands)] {
		title := "take back the release of " + r.What
		commands = append(commands, in.document.command(title, "cordon.restore", arguments{Release: r.ID}))
	}
	return commands
}
