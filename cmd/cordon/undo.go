package main

import (
	"strings"

	"cordon/zones"
)

type undoCommand struct {
	Name string `arg:"" name:"run" optional:"" help:"The run; by default the last one that was applied."`
	List bool   `help:"List the runs that can be undone."`
}

func (c *undoCommand) Run(t *terminal, project *zones.Project) error {
	if !c.List {
		undone, err := project.Undo(strings.TrimSpace(c.Name), nil)
		if err == nil {
			t.print("Undid run %s: %s", undone.Run, strings.Join(undone.Files, ", "))
		}
		return err
	}
	points, err := project.UndoPoints()
	for _, p := range points {
		t.print("%s  %s  (%s)", p.Run, oneLine(p.Task, 50), oneLine(strings.Join(p.Files, ", "), 60))
	}
	if err == nil && len(points) == 0 {
		t.note("There is nothing to undo.")
	}
	return err
}
