package lsp

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"cordon/agent"
	"cordon/zones/display"
)

type shownJournal struct {
	shownText
	Entries []agent.Entry `json:"entries"`
}

// showJournal lists the journal, or shows one request.
func (c *invocation) showJournal() (any, error) {
	c.detach()
	if c.Request != 0 {
		return c.showRequest()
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
		lines = append(lines, entryLines(e)...)
	}
	shown, err := c.show("journal", ".txt", documentOf(lines))
	return shownJournal{shown, append([]agent.Entry{}, entries...)}, err
}

// entryLines returns an entry as the journal's document has it. Only the first line starts at the margin.
func entryLines(e agent.Entry) (lines []string) {
	head := fmt.Sprintf("%d  %s  run %s  ", e.ID, e.Time.Local().Format(time.DateTime), e.Run)
	if e.Kind != "request" {
		return []string{strings.TrimSpace(head + e.Kind + " " + e.Path), "    " + display.Short(e.Detail, 1000)}
	}
	size := fmt.Sprintf("%s, %d+%d tokens", display.Count(e.Characters, "character"), e.InputTokens, e.OutputTokens)
	lines = append(lines, strings.TrimSpace(head+"request  "+e.Label()),
		"    "+strings.TrimSpace(e.Agent+" "+e.Model+"  "+size+"  "+e.Status))
	if e.Untraced > 0 {
		lines = append(lines, "    "+display.Count(e.Untraced, "line")+" of output that cannot be traced to a file")
	}
	for _, file := range e.Files {
		lines = append(lines, fmt.Sprintf("    %s (%s concealed)", file.Path, display.Count(file.Concealed, "line")))
	}
	return lines
}

// requestHead matches the first line of a request in the journal's document.
var requestHead = regexp.MustCompile(`^(\d+)  \S+ \S+  run \S*  request`)

// journalCommands offers to open the request at the cursor, if d is the journal's document.
func journalCommands(d *document, at span) []command {
	if !strings.HasPrefix(filepath.Base(d.path), "journal-") {
		return nil
	}
	lines := d.lines()
	for _, line := range slices.Backward(lines[:min(at.start, len(lines))]) {
		if head := requestHead.FindStringSubmatch(line); head != nil {
			id, _ := strconv.Atoi(head[1])
			return []command{d.command("show what was new in request "+head[1], "cordon.journal", arguments{Request: id})}
		} else if !strings.HasPrefix(line, " ") {
			break
		}
	}
	return nil
}

// A shownRequest has the exact bytes of a request in Text and URI, and what was new in it in Added and AddedURI.
type shownRequest struct {
	shownText
	Added    string `json:"added"`
	AddedURI string `json:"addedUri,omitempty"`
}

// showRequest shows what was new in a request. That document names another, which has the exact bytes.
func (c *invocation) showRequest() (any, error) {
	body, err := agent.Sent(c.Project, c.Request)
	if err != nil {
		return nil, err
	}
	result := shownRequest{shownText: shownText{Text: string(body)}}
	if result.Added, err = agent.Added(c.Project, c.Request); err != nil || !c.shows() {
		return result, err
	}
	name := fmt.Sprint("request-", c.Request)
	exact, err := c.writeDocument(name, ".json", result.Text)
	if err != nil {
		return nil, err
	}
	shown, err := c.show(name, ".txt", documentOf([]string{"The exact bytes are in " + exact, ""})+result.Added)
	result.URI, result.AddedURI = uriOf(exact), shown.URI
	return result, err
}
