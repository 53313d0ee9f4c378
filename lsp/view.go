package lsp

import (
	"path/filepath"
	"strings"

	"cordon/agent"
	"cordon/zones"
	"cordon/zones/display"
)

// This file shows a file as the model gets it.

// legendWidth is where the lines of a legend are broken, to fit beside the source.
const legendWidth = 64

// page returns a file as the model gets it, and some of its lines as the view selects them.
// For a closed file, the error gives the cause and the remedy.
func (w *workspace) page(path string, lines span) (*zones.Page, span, error) {
	view, err := agent.View(w.Project)
	if err != nil {
		return nil, span{}, err
	}
	page, first, last, err := view.Select(path, lines.start, lines.end)
	return page, span{first, last}, err
}

// legendOf returns the text to put below a page: all else that the model gets with it.
func legendOf(page *zones.Page) string {
	lines := []string{"", "──── The model is also told ────"}
	if page.Text != "" && !strings.HasSuffix(page.Text, "\n") {
		lines = append([]string{""}, lines...)
	}
	for _, remark := range agent.Remarks(page) {
		line := "-"
		for word := range strings.FieldsSeq(remark.Text) {
			if len(line) > 1 && len(line)+len(word) >= legendWidth {
				lines, line = append(lines, line), " "
			}
			line += " " + word
		}
		lines = append(lines, line)
	}
	return documentOf(lines)
}

type shownView struct {
	shownText
	Legend string `json:"legend"`
}

// showView shows a page. The document is plain text, so that no other server finds fault with its markers.
func (c *invocation) showView() (any, error) {
	c.detach()
	page, _, err := c.page(c.path, span{1, 1})
	if err != nil {
		return nil, err
	}
	legend := legendOf(page)
	shown, err := c.show("view-of-"+filepath.Base(c.path), ".txt", page.Text+legend)
	return shownView{shownText{Text: page.Text, URI: shown.URI}, legend}, err
}

type viewResult struct {
	Version *int      `json:"version,omitempty"`
	Text    string    `json:"text"`
	Rows    []viewRow `json:"rows"`
	Legend  string    `json:"legend"`
}

type viewRow struct {
	Start int         `json:"start"`
	End   int         `json:"end"`
	Level zones.Level `json:"level,omitzero"`
	// Remarks are those of the legend that are about the lines from here on.
	Remarks []string `json:"remarks,omitempty"`
}

type closedView struct {
	Why string `json:"closed"`
}

// liveView returns a page for an extension to draw beside the file.
func liveView(q query) (any, error) {
	page, _, err := q.workspace.page(pathOf(q.URI), span{1, 1})
	if err != nil {
		return closedView{q.server.editor.inOwnWords(err.Error())}, nil
	}
	remarks := map[int][]string{}
	for _, remark := range agent.Remarks(page) {
		remarks[remark.Line] = append(remarks[remark.Line], display.Line(remark.Text))
	}
	result := viewResult{Text: page.Text, Rows: []viewRow{}, Legend: legendOf(page)}
	for _, row := range page.Rows {
		result.Rows = append(result.Rows, viewRow{row.Start, row.End, row.Level, remarks[row.Start]})
	}
	if q.document != nil {
		result.Version = &q.document.version
	}
	return result, nil
}
