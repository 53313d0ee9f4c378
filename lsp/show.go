package lsp

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/moby/sys/atomicwriter"

	"cordon/agent"
	"cordon/zones/display"
)

// This file has Cordon's own documents, and the command that shows the real run in one.

// documentLife is how long Cordon's own documents are kept.
const documentLife = 24 * time.Hour

func (w *workspace) documentDir() string { return filepath.Join(w.StateDir(), "shown") }

// writeDocument saves content where only the user can read it, and nobody
// write. Its name depends on the content, since editors keep showing the old
// text of a file that is rewritten.
func (w *workspace) writeDocument(name, extension, content string) (path string, err error) {
	if err := os.MkdirAll(w.documentDir(), 0o700); err != nil {
		return "", err
	}
	entries, _ := os.ReadDir(w.documentDir())
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > documentLife {
			_ = os.Remove(filepath.Join(w.documentDir(), entry.Name()))
		}
	}
	sum := sha256.Sum256([]byte(content))
	path = filepath.Join(w.documentDir(), fmt.Sprintf("%s-%x%s", name, sum[:4], extension))
	if old, err := os.ReadFile(path); err == nil && string(old) == content {
		return path, nil
	}
	return path, atomicwriter.WriteFile(path, []byte(content), 0o400)
}

// documentOf joins lines, escaped so that each stays one line and shows all that it holds.
func documentOf(lines []string) string {
	var b strings.Builder
	for _, line := range lines {
		b.WriteString(display.Line(line) + "\n")
	}
	return b.String()
}

// A shownText is the result of a command that shows a document.
type shownText struct {
	Text   string `json:"text"`
	URI    string `json:"uri,omitempty"`
	Status *int   `json:"status,omitempty"` // only for the real run
}

// show opens content as a document, unless the caller does the showing.
func (c *invocation) show(name, extension, content string) (shownText, error) {
	if !c.shows() {
		return shownText{Text: content}, nil
	}
	path, err := c.writeDocument(name, extension, content)
	if err == nil && !c.editor.showDocument(c.ctx, uriOf(path), 0) {
		c.inform("open " + path)
	}
	return shownText{Text: content, URI: uriOf(path)}, err
}

// realRun tests the real code with the proposal. The output goes to the user alone.
func (c *invocation) realRun() (any, error) {
	c.detach()
	ctx, progress := c.beginProgress("running the tests on the real code")
	var output strings.Builder
	status, err := agent.RealRun(ctx, c.Project, &output)
	stopped := ctx.Err()
	progress.end()
	ending := fmt.Sprintf("the tests ended with status %d", status)
	switch {
	case stopped != nil:
		return nil, stopped
	case err != nil && output.Len() == 0:
		return nil, err
	case err != nil:
		ending = err.Error()
	}
	lines := []string{"Cordon: on the real code and the proposal, " + ending + ". No model gets this output.", ""}
	for line := range strings.Lines(output.String()) {
		lines = append(lines, strings.TrimRight(line, "\r\n"))
	}
	result, err := c.show("real-run", ".txt", documentOf(lines))
	result.Status = &status
	return result, err
}
