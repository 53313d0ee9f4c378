package lsp

import (
	"path/filepath"

	"cordon/agent"
)

// showView shows a file as the model gets it. The document is plain text, so that no other server finds fault with its markers.
func (s *server) showView(c *invocation) (any, error) {
	c.detach()
	view, err := agent.View(c.Project)
	if err != nil {
		return nil, err
	}
	page, _, _, err := view.Select(c.path, 1, 1)
	if err != nil {
		return nil, err
	}
	return s.display(c, "view-of-"+filepath.Base(c.path), ".txt", page.Text)
}
