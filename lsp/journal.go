package lsp

import (
	"fmt"
	"slices"
	"strings"

	"cordon/agent"
)

// showJournal lists the journal, or shows the exact bytes of one request.
func (s *server) showJournal(c *invocation) (any, error) {
	c.detach()
	if c.Request != 0 {
		body, err := agent.Sent(c.Project, c.Request)
		if err != nil {
			return nil, err
		}
		return s.display(c, fmt.Sprint("request-", c.Request), ".json", string(body))
	}
	entries, err := agent.Journal(c.Project)
	if err != nil {
		return nil, err
	}
	lines := []string{"Cordon's journal of " + c.Root() + ", newest first.", ""}
	if len(entries) == 0 {
		lines = append(lines, "Nothing has been sent.")
	}
	for _, e := range slices.Backward(entries) {
		head := fmt.Sprintf("%d  %s  run %s  ", e.ID, e.Time.Local().Format("2006-01-02 15:04:05"), e.Run)
		if e.Kind != "request" {
			lines = append(lines, strings.TrimSpace(head+e.Kind+" "+e.Path), "    "+shortened(e.Detail, 1000))
			continue
		}
		lines = append(lines, head+fmt.Sprintf("%s  %s, %d+%d tokens  %s", e.Model, plural(e.Characters, "character"), e.InputTokens, e.OutputTokens, e.Status))
		for _, file := range e.Files {
			lines = append(lines, fmt.Sprintf("    %s (%s concealed)", file.Path, plural(file.Concealed, "line")))
		}
	}
	result, err := s.display(c, "journal", ".txt", documentOf(lines))
	if err == nil {
		result["entries"] = append([]agent.Entry{}, entries...)
	}
	return result, err
}

// documentOf joins lines so that each stays one line, and shows all that it holds.
func documentOf(lines []string) string {
	var b strings.Builder
	for _, line := range lines {
		b.WriteString(printable(line) + "\n")
	}
	return b.String()
}
