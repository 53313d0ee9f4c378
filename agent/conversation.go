package agent

import (
	_ "embed"
	"fmt"
	"strings"

	"cordon/agent/internal/model"
	"cordon/agent/internal/tools"
	"cordon/zones"
)

var (
	//go:embed author.md
	authorPrompt string
	//go:embed locks.md
	locksPrompt string
	//go:embed reviewer.md
	reviewerPrompt string
)

// A conversation is what one model has been told, and has answered.
type conversation struct {
	client *model.Client
	name   string
	// textCalls is set for a model that has no native tool calls.
	textCalls bool
	prompt    string
	tools     *tools.Box

	// system is the prompt with the project's rules, or "" before the first request.
	system string
	// visited has the folders below the root in which rules have been looked for.
	visited  map[string]bool
	messages []model.Message
	// failures is what Cordon has passed on, in messages, of the output of tests and analysers.
	failures []string
}

// say adds text to the user's side of the conversation. Roles must alternate, so it may extend the last message.
func (c *conversation) say(text string) {
	last := len(c.messages) - 1
	if last < 0 || c.messages[last].Role != model.User {
		c.messages = append(c.messages, model.Message{Role: model.User, Text: text})
		return
	}
	c.messages[last].Text = strings.TrimSpace(c.messages[last].Text + "\n\n" + text)
}

// A pastTask is a task that the session has taken.
type pastTask struct {
	Task
	memory
}

const (
	earlier       = "An earlier request, already dealt with: "
	stoppedBefore = "(The user stopped your last turn before it was finished.)\n\n"
)

// opening returns the message that gives the model a task, with what is attached to it.
func opening(task Task, attached string) string {
	if task.Diagnostic.String() != "" {
		attached = "\n\nThe editor reports: " + task.Diagnostic.String() + attached
	}
	return task.Text.String() + attached
}

// attached returns what the view has of the user's place, their selection and their mentions.
func (s *Session) attached(task Task, report func(Event)) (string, error) {
	text, err := s.placeOf(task)
	if err != nil {
		return "", err
	}
	if task.Path != "" {
		page, start, end, err := s.draft.Select(task.Path, task.Start, task.End)
		if err != nil {
			return "", err
		}
		text += fmt.Sprintf("\n\nThe user has selected lines %d-%d of ", start, end) + tools.Show(page, start, end)
	}
	mentioned, err := s.mentioned(task, report)
	return text + mentioned, err
}

// remember adds some of the author's words to its reply to the current task.
func (s *Session) remember(text string) {
	task := &s.tasks[len(s.tasks)-1]
	task.Reply = strings.TrimSpace(task.Reply + "\n\n" + text)
}

// Recall tells a new session what the user asked in an earlier one. The model's
// side is not carried over, since the locks may have changed in between. OpenTalk can tell whether they have.
func (s *Session) Recall(typed ...string) error {
	for _, text := range typed {
		if err := s.recall(Event{Text: text}, memory{}); err != nil {
			return err
		}
	}
	return nil
}

// recall adds an earlier task to the author's conversation. The user's words pass the filter again.
func (s *Session) recall(message Event, was memory) error {
	screened, err := s.Screen(message.Text, alwaysMask)
	if err != nil {
		return err
	}
	text := screened.String()
	if message.End > 0 {
		if file, err := s.visible(message.Path); err != nil {
			return err
		} else if file != "" {
			text += fmt.Sprintf("\n\n(The user had selected lines %d-%d of %s.)", message.Start, message.End, file)
		}
	}
	s.tasks = append(s.tasks, pastTask{Task{Text: screened}, was})
	if was.Reply == "" {
		s.author.say(was.News + earlier + text)
		return nil
	}
	s.author.say(was.News + text)
	s.author.messages = append(s.author.messages, model.Message{Role: model.Assistant, Text: was.Reply})
	return nil
}

func alwaysMask([]zones.Finding) zones.Choice { return zones.Mask }

// restart drops the author's conversation. It keeps only the user's tasks, which pass the filter again.
func (s *Session) restart() (err error) {
	s.author.system, s.author.messages, s.withdrawn = "", nil, false
	s.tests.forget()
	for i := range s.tasks {
		// The user approved a diagnostic before the locks changed.
		s.tasks[i].Diagnostic, s.tasks[i].memory = zones.Screened{}, memory{Run: s.tasks[i].Run}
	}
	for i := range s.tasks {
		task := &s.tasks[i]
		if task.Text, err = s.Screen(task.Text.String(), alwaysMask); err != nil {
			return err
		}
		message := earlier + task.Text.String()
		if i == len(s.tasks)-1 {
			attached, err := s.attached(task.Task, func(Event) {})
			if err != nil {
				return err
			}
			message = opening(task.Task, attached)
		}
		s.author.say(message)
	}
	s.author.say("(The user changed the locks, so this conversation has started afresh. " +
		"Edits that you made before are still in the files.)")
	return nil
}

// forgetOldResults leaves out the older half of the long tool results, and reports whether there were any.
func (c *conversation) forgetOldResults() bool {
	const leftOut = "(left out to save room; call the tool again, for less, if you need it)"
	var long []*model.Result
	for _, m := range c.messages {
		for i, result := range m.Results {
			if len(result.Text) > 4*len(leftOut) {
				long = append(long, &m.Results[i])
			}
		}
	}
	for _, result := range long[:(len(long)+1)/2] {
		result.Text = leftOut
	}
	clear(c.visited) // A folder's rules came with a result.
	return len(long) > 0
}

// resultBytes returns the size of all tool results in the conversation.
func (c *conversation) resultBytes() (n int) {
	for _, m := range c.messages {
		for _, result := range m.Results {
			n += len(result.Text)
		}
	}
	return n
}
