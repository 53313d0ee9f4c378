package main

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"cordon/zones"
	"cordon/zones/display"
)

type undoCommand struct {
	Name string   `arg:"" name:"run" optional:"" help:"The run; by default the last one that was applied."`
	Keep []string `placeholder:"FILE" sep:"none" xor:"what" help:"Leave this file as it is, and undo the rest."`
	List bool     `xor:"what" help:"List the runs that can be undone."`
}

func (c *undoCommand) Run(t *terminal, project *zones.Project) (err error) {
	if c.List {
		return listUndoPoints(t, project)
	}
	for i, path := range c.Keep {
		if c.Keep[i], err = filepath.Abs(path); err != nil {
			return err
		}
	}
	undone, err := project.UndoExcept(strings.TrimSpace(c.Name), c.Keep, nil)
	if conflict, ok := errors.AsType[*zones.UndoConflict](err); ok && conflict.Others > 0 {
		t.warn("%v", err)
		files := strings.Join(conflict.Files, ", ")
		if t.choose("Keep "+files+" and undo the rest?", "yes", "no") == "no" {
			return fmt.Errorf("to undo the rest, give `cordon undo %s` a --keep for each of: %s", conflict.Run, files)
		}
		undone, err = project.UndoExcept(conflict.Run, append(c.Keep, conflict.Files...), nil)
	}
	if err == nil && len(undone.Files) == 0 {
		t.print("Kept every file of run %s, which can no longer be undone", undone.Run)
	} else if err == nil {
		t.print("Undid run %s: %s", undone.Run, strings.Join(undone.Files, ", "))
	}
	return err
}

func listUndoPoints(t *terminal, project *zones.Project) error {
	points, err := project.UndoPoints()
	for _, p := range points {
		t.print("%s  %s  (%s)", p.Run, display.Short(p.Task, 50), display.Short(strings.Join(p.Files, ", "), 60))
	}
	if err == nil && len(points) == 0 {
		t.note("There is nothing to undo.")
	}
	return err
}
