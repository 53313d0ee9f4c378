package lsp

import (
	"path/filepath"

	"cordon/agent"
	"cordon/zones"
)

// page returns a file as the model gets it. For a closed one, the error gives the cause and the remedy.
func (w *workspace) page(path string) (*zones.Page, error) {
	view, err := agent.View(w.Project)
	if err != nil {
		return nil, err
	}
	page, _, _, err := view.Select(path, 1, 1)
	return page, err
}

// showView shows a page. The document is plain text, so that no other server finds fault with its markers.
func (s *server) showView(c *invocation) (any, error) {
	c.detach()
	page, err := c.page(c.path)
	if err != nil {
		return nil, err
	}
	return s.display(c, "view-of-"+filepath.Base(c.path), ".txt", page.Text)
}

// view is for an extension's live view.
func (s *server) view(r *request, p placeParams) (any, error) {
	d := s.document(p.URI)
	w, err := s.workspaceAt(p.URI)
	if err != nil {
		return nil, err
	}
	r.detach()
	page, err := w.page(pathOf(p.URI))
	if err != nil {
		return object{"closed": err.Error()}, nil
	}
	type row struct {
		Start int         `json:"start"`
		End   int         `json:"end"`
		Level zones.Level `json:"level,omitzero"`
	}
	rows := []row{}
	for _, shown := range page.Rows {
		rows = append(rows, row{shown.Start, shown.End, shown.Level})
	}
	result := object{"text": page.Text, "rows": rows}
	if d != nil {
		result["version"] = d.version
	}
	return result, nil
}
