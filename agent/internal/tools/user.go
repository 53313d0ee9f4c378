package tools

import (
	"context"
	"strings"
)

// User is how the tools reach the person at the keyboard.
type User struct {
	// Ask returns an answer that may go to the model, or "" if there is none.
	Ask  func(ctx context.Context, question string, choices []string) (string, error)
	Plan func(plan string)
}

var userTools = []tool{{
	name:        "ask_user",
	description: "Ask the user, when the task is unclear and a wrong guess would waste the work. Never ask for concealed code.",
	params:      []param{{"question", "string", "The question.", true}, {"choices", "array", "Answers to offer.", false}},
	subject:     "question",
	run: func(ctx context.Context, b *Box, a args) (string, error) {
		answer, err := b.User.Ask(ctx, a.text("question"), a.list("choices"))
		if strings.TrimSpace(answer) == "" {
			answer = "The user gave no answer. Go on as seems best, and say what you assumed."
		}
		return answer, err
	},
}, {
	name:        "update_plan",
	description: "Show the user your plan for a task of several steps, and again as you get on.",
	params:      []param{{"steps", "array", "All steps, each starting with [x] if done, [>] if under way, else [ ].", true}},
	run: func(_ context.Context, b *Box, a args) (string, error) {
		b.User.Plan(strings.Join(a.list("steps"), "\n"))
		return "Shown.", nil
	},
}}
