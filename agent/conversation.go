package agent

import (
	"fmt"
	"strings"

	"cordon/agent/internal/model"
	"cordon/agent/internal/tools"
	"cordon/zones"
)

// say adds text to the user's side of the conversation. Roles must alternate, so it joins a user message that is last.
func (s *Session) say(text string) {
	last := len(s.messages) - 1
	if last < 0 || s.messages[last].Role != model.User {
		s.messages = append(s.messages, model.Message{Role: model.User, Text: text})
		return
	}
	s.messages[last].Text = strings.TrimSpace(s.messages[last].Text + "\n\n" + text)
}

// opening is the message that gives the model a task.
func (s *Session) opening(task Task) (string, error) {
	text := task.Text.String()
	if task.Diagnostic.String() != "" {
		text += "\n\nThe editor reports: " + task.Diagnostic.String()
	}
	if task.Path == "" {
		return text, nil
	}
	page, start, end, err := s.draft.Select(task.Path, task.Start, task.End)
	if err != nil {
		return "", err
	}
	return fmt.Sprintf("%s\n\nThe user has selected lines %d-%d of %s", text, start, end, tools.Show(page, start, end)), nil
}

// Recall tells a new session what the user asked in an earlier one. The model's
// side is not carried over, since the locks may have changed in between.
func (s *Session) Recall(typed ...string) error {
	for _, text := range typed {
		screened, err := s.Screen(text, alwaysMask)
		if err != nil {
			return err
		}
		s.tasks = append(s.tasks, Task{Text: screened})
		s.say(earlier + screened.String())
	}
	return nil
}

const earlier = "An earlier request, already dealt with: "

func alwaysMask([]zones.Finding) zones.Choice { return zones.Mask }

// restart keeps nothing of the conversation but the user's tasks, and those only as the filter passes them now.
func (s *Session) restart() error {
	s.messages = nil
	for i, task := range s.tasks {
		var err error
		task.Diagnostic = zones.Screened{} // the user passed it under other locks
		if task.Text, err = s.Screen(task.Text.String(), alwaysMask); err != nil {
			return err
		}
		if i < len(s.tasks)-1 {
			s.say(earlier + task.Text.String())
			continue
		}
		opening, err := s.opening(task)
		if err != nil {
			return err
		}
		s.say(opening)
	}
	s.say("(The user changed the locks, so this conversation has started afresh. Edits that you made before are still in the files.)")
	return nil
}

// forgetOldResults leaves out the older half of the long tool results, and reports whether there were any.
func (s *Session) forgetOldResults() bool {
	const leftOut = "(left out to save room; call the tool again, for less, if you need it)"
	var long []*model.Result
	for _, m := range s.messages {
		for i, result := range m.Results {
			if len(result.Text) > 4*len(leftOut) {
				long = append(long, &m.Results[i])
			}
		}
	}
	for _, result := range long[:(len(long)+1)/2] {
		result.Text = leftOut
	}
	return len(long) > 0
}
