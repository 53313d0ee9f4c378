package journal

import "strings"

// These are the purposes of a request.
const (
	ForTask        = "task"
	ForInlineEdit  = "inline edit"
	ForReview      = "review"
	ForSuggestion  = "suggestion"
	ForExplanation = "explanation"
	ForSetUp       = "set-up"
	ForAgent       = "wrapped agent"
	ForClient      = "MCP client"
)

// maxTask is how many characters of a task an entry keeps.
const maxTask = 80

// About says why a request was made. Either field may be empty.
type About struct {
	Purpose string `json:"purpose,omitempty"`
	// Task is the start of the user's words as the filter passed them, or the lines that the request is about.
	Task string `json:"task,omitempty"`
}

// Label returns the purpose with the task, or "" if neither is known.
func (a About) Label() string {
	if a.Task == "" {
		return a.Purpose
	}
	return a.Purpose + ": " + a.Task
}

// purposeOf returns the purpose of an entry. For a request that states none, it goes by the other fields.
func purposeOf(e *Entry) string {
	switch {
	case e.Purpose != "" || e.Kind != Request:
		return e.Purpose
	case e.Agent != "":
		return ForAgent
	case strings.HasPrefix(e.Status, "result of "):
		return ForClient
	}
	return standingRuns[e.Run]
}

// standingRuns has the purpose of each run that always has the same name.
var standingRuns = map[string]string{
	"suggestions": ForSuggestion, "explanations": ForExplanation, "set-up": ForSetUp, "doctor": ForSetUp,
}

// shortened returns the start of text, on one line.
func shortened(text string) string {
	line := []rune(strings.Join(strings.Fields(text), " "))
	if len(line) <= maxTask {
		return string(line)
	}
	return strings.TrimSpace(string(line[:maxTask-1])) + "…"
}
