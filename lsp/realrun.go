package lsp

import (
	"fmt"
	"strings"

	"cordon/agent"
)

// realRun tests the real code with the proposal. The output goes to the user alone.
func (s *server) realRun(c *invocation) (any, error) {
	c.detach()
	ctx, progress := s.beginProgress(c, "running the tests on the real code")
	var output strings.Builder
	status, err := agent.RealRun(ctx, c.Project, &output)
	stopped := ctx.Err()
	progress.end()
	switch {
	case stopped != nil:
		return nil, stopped
	case err != nil && output.Len() == 0:
		return nil, err
	}
	ending := fmt.Sprintf("the tests ended with status %d", status)
	if err != nil {
		ending = err.Error()
	}
	lines := []string{"Cordon: on the real code and the proposal, " + ending + ". No model gets this output.", ""}
	for line := range strings.Lines(output.String()) {
		lines = append(lines, strings.TrimRight(line, "\r\n"))
	}
	result, err := s.display(c, "real-run", ".txt", documentOf(lines))
	if err == nil {
		result["status"] = status
	}
	return result, err
}
