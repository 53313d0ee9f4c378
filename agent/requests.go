package agent

import (
	"cordon/agent/internal/journal"
	"cordon/zones"
)

// Added returns what the request with the given entry ID added to the previous one of its conversation, as text
// that is safe to show. Headings start at the margin, and what was sent is indented. Sent has the exact bytes.
func Added(project *zones.Project, id int) (string, error) { return openJournal(project).Added(id) }

// about tells the journal why a request of the conversation c is made.
func (r *run) about(c *conversation) journal.About {
	about := journal.About{Purpose: journal.ForTask}
	if c != r.author {
		about.Purpose = journal.ForReview
	} else if r.task.Unchecked && r.task.Path != "" {
		about.Purpose = journal.ForInlineEdit
	}
	// After a new lock, the session's copy of the task has passed the filter again, and the run's has not.
	if last := len(r.tasks) - 1; last >= 0 {
		about.Task = r.tasks[last].Text.String()
	}
	return about
}
