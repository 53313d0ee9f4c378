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
)

// maxTask is how many characters of a task an entry keeps.
const maxTask = 80

// About says why a request was made. Entries of earlier versions, and those that are no requests, leave it empty.
type About struct {
	Purpose string `json:"purpose,omitempty"`
	// Task is the start of the user's words as the filter passed them, or the lines that the request is about.
	Task string `json:"task,omitempty"`
}

// shortened returns the start of text, on one line.
func shortened(text string) string {
	line := []rune(strings.Join(strings.Fields(text), " "))
	if len(line) <= maxTask {
		return string(line)
	}
	return strings.TrimSpace(string(line[:maxTask-1])) + "…"
}
