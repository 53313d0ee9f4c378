package lsp

import (
	"context"
	"errors"
	"strings"

	"cordon/agent"
	"cordon/zones"
)

const removeComment = "\n\nThis instruction is from a `cordon:` comment in or just above the selection. Remove that comment as part of your change."

// An account is what the user is told of a run, beside its diff.
type account struct {
	Run     string   `json:"run"`
	Reply   string   `json:"reply"`
	Refused []string `json:"refused,omitempty"`
}

func (s *server) ask(c *invocation) (any, error) {
	lines, err := c.lines()
	if err != nil {
		return nil, err
	}
	c.detach()
	session, err := agent.Open(c.Project)
	if err != nil {
		return nil, err
	}
	instruction := strings.TrimSpace(c.Instruction)
	commented := instruction == ""
	if commented {
		if instruction, err = commentedInstruction(c, lines); err != nil {
			return nil, err
		}
	}
	return s.screen(c, session, "instruction", instruction, func(r *request, text zones.Screened) (any, error) {
		if commented && text.String() != instruction {
			// The model would read the comment itself, unmasked, with the selection.
			return nil, errors.New("nothing was sent: the comment is part of the file, where it cannot be masked; take the quoted code out of it and ask again")
		}
		c.request = r
		told, err := s.run(c, session, agent.Task{Text: text, Path: c.path, Start: lines.start, End: lines.end})
		if err != nil {
			return nil, err
		}
		if c.shows() {
			err = s.present(c, told)
		}
		return told, err
	})
}

// commentedInstruction reads the comment from the view, so that one in a concealed zone cannot be sent.
func commentedInstruction(c *invocation, lines span) (string, error) {
	view, err := agent.View(c.Project)
	if err != nil {
		return "", err
	}
	page, first, last, err := view.Select(c.path, lines.start, lines.end)
	if err != nil {
		return "", err
	}
	instruction := instructionIn(page.Rows, span{first, last})
	if instruction == "" {
		return "", errors.New(`write a comment such as "cordon: add a docstring" in or just above the selection, outside any concealed zone, and ask again`)
	}
	return instruction + removeComment, nil
}

// run lets the agent work, one run at a time in a project.
func (s *server) run(c *invocation, session *agent.Session, task agent.Task) (told account, err error) {
	ctx, cancel := context.WithCancel(c.ctx)
	defer cancel()
	var busy bool
	s.locked(func() {
		if busy = c.cancelRun != nil; !busy {
			c.cancelRun = cancel
		}
	})
	if busy {
		return told, errors.New("the agent is still at work in this project; wait, or stop it with a code action")
	}
	defer s.locked(func() { c.cancelRun = nil })
	s.refreshSoon()
	ctx, progress := s.beginProgress(ctx, c.token, "asking "+session.Model())
	defer progress.end()
	session.User.Approve = func(ctx context.Context, question string) bool {
		picked, _ := s.choose(ctx, messageInfo, question, "Yes", "No")
		return picked == "Yes"
	}
	outcome, err := session.Run(ctx, task, func(e agent.Event) {
		switch e.Kind {
		case agent.EventStep:
			progress.report(e.Tool + " " + e.Text)
		case agent.EventRefused:
			told.Refused = append(told.Refused, e.Text)
			progress.report("refused: " + e.Text)
		case agent.EventNotice:
			s.tell(messageWarning, e.Text)
		}
	})
	if ctx.Err() != nil {
		s.tell(messageInfo, "stopped. Any edits so far are in the proposal.")
		return told, context.Canceled
	}
	told.Run, told.Reply = outcome.Run, outcome.Reply
	return told, err
}

func (s *server) cancelRun(c *invocation) (any, error) {
	if cancel := s.activity(c.workspace).cancelRun; cancel != nil {
		cancel()
	}
	return nil, nil
}
