package lsp

import (
	"errors"
	"strings"

	"cordon/agent"
)

const removeComment = "\n\nThis instruction is from a `cordon:` comment in or just above the selection. Remove that comment as part of your change."

// ask is the inline edit. It is meant to be quick, so it skips the tests and the reviewer.
func (s *server) ask(c *invocation) (any, error) {
	lines, err := c.lines()
	if err != nil {
		return nil, err
	}
	c.detach()
	c.Chat = ""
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
	return s.screenTask(c, session, instruction, func(task agent.Task) (any, error) {
		if commented && task.Text.String() != instruction {
			// The model would read the comment itself, unmasked, with the selection.
			return nil, errors.New("nothing was sent: the comment is part of the file, where it cannot be masked; take the quoted code out of it and ask again")
		}
		task.Unchecked = true
		told, err := s.run(c, session, task, func(agent.Event) {})
		if err != nil {
			return nil, err
		}
		return s.conclude(c, told)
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
