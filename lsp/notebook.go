package lsp

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"cordon/zones"
)

// A notebook's zones are in its saved cells. An editor that shows cells sends them along with what it asks, since
// they may have been edited or moved. One that shows the JSON gives lines, which must be saved ones.

// cellLines returns the lines of the file that hold the command's cell, and makes Cell count the saved cells.
func (c *invocation) cellLines() (lines span, err error) {
	if c.Range != nil {
		return lines, errors.New(`give a "range" or a "cell", not both`)
	}
	if c.Cells != nil {
		if c.Cell, err = c.SavedCell(c.path, c.Cells, c.Cell); err != nil {
			return lines, err
		}
	}
	lines.start, lines.end, err = c.CellLines(c.path, c.Cell)
	return lines, err
}

// checkSaved fails for the unsaved JSON of a notebook.
func (d *document) checkSaved(e encoding) error {
	if !zones.IsNotebook(d.path) {
		return nil
	}
	plain := func(content string) []string {
		return newText(e, strings.TrimRight(strings.TrimPrefix(content, "\ufeff"), "\r\n")).lines()
	}
	if saved, _ := os.ReadFile(d.path); !slices.Equal(plain(string(saved)), plain(strings.Join(d.lines(), "\n"))) {
		return fmt.Errorf("save %s first: Cordon goes by a notebook's saved cells", filepath.Base(d.path))
	}
	return nil
}

// cellZones returns the zones of an editor's cells.
func cellZones(q query) (any, error) {
	if !isMarked(q.workspace.Project) {
		return fileZones{URI: q.URI, Root: q.workspace.uri(""), Zones: []drawnZone{}}, nil
	}
	report, err := q.workspace.InspectCells(pathOf(q.URI), q.Cells)
	report.Why = q.server.editor.inOwnWords(report.Why)
	return q.workspace.zonesOf(report), err
}
