package lsp

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"cordon/agent"
	"cordon/zones"
)

// This file has the commands that start a run on some lines, and what they share with a chat.

const (
	fixInstruction = "Fix the problem that the editor reports."
	removeComment  = "\n\nThis instruction is from a `cordon:` comment in or just above the selection. " +
		"Remove that comment as part of your change."
)

// taskOf returns a task as the user gave it.
func taskOf(task string) string { return strings.TrimSuffix(task, removeComment) }

// ask is the inline edit. It is meant to be quick, so it skips the tests and the reviewer.
func (c *invocation) ask(lines span) (any, error) {
	c.detach()
	c.Chat = ""
	session, err := agent.Open(c.Project)
	if err != nil {
		return nil, err
	}
	instruction := strings.TrimSpace(c.Instruction)
	commented := instruction == ""
	if commented {
		if instruction, err = c.commentedInstruction(lines); err != nil {
			return nil, err
		}
	}
	return c.screenTask(session, instruction, func(task agent.Task) (any, error) {
		if commented && task.Text.String() != instruction {
			// The model would read the comment itself, unmasked, with the selection.
			return nil, errors.New("nothing was sent: the comment is part of the file, where it cannot be masked; " +
				"take the quoted code out of it and ask again")
		}
		task.Unchecked = true
		return c.runAndReview(job{
			session: session,
			task:    task,
			record:  func(agent.Event) {},
			do: func(ctx context.Context, report func(agent.Event)) (agent.Outcome, error) {
				report(agent.Event{Kind: agent.EventUser, Text: taskOf(task.Text.String())})
				return session.Run(ctx, task, report)
			},
		})
	})
}

// commentedInstruction reads the comment from the view, so that one in a concealed zone cannot be sent.
func (c *invocation) commentedInstruction(lines span) (string, error) {
	page, inView, err := c.page(c.path, lines)
	if err != nil {
		return "", err
	}
	instruction := instructionIn(page.Rows, inView)
	if instruction == "" {
		return "", errors.New(`write a comment such as "cordon: add a docstring" in or just above the selection, ` +
			"outside any concealed zone, and ask again")
	}
	return instruction + removeComment, nil
}

func (c *invocation) fix() (any, error) {
	if strings.TrimSpace(c.Diagnostic) == "" {
		return nil, errors.New(`cordon.fix needs the text of a "diagnostic"`)
	}
	c.Instruction = cmp.Or(strings.TrimSpace(c.Instruction), fixInstruction)
	return onLines((*invocation).ask)(c)
}

// screenTask puts an instruction, and the command's diagnostic if it has one, through the filter.
// It calls next with the task that they make.
func (c *invocation) screenTask(s *agent.Session, instruction string, next func(agent.Task) (any, error)) (any, error) {
	if c.runs.state().running {
		return nil, errBusy
	}
	var task agent.Task
	if c.Range != nil {
		lines, err := c.lines()
		if err != nil {
			return nil, err
		}
		task.Path, task.Start, task.End = c.path, lines.start, lines.end
	}
	return c.screen(s.Screen, "instruction", instruction, func(text zones.Screened) (any, error) {
		if task.Text = text; c.Diagnostic == "" {
			return next(task)
		}
		return c.screen(s.ScreenDiagnostic, "diagnostic", c.Diagnostic, func(diagnostic zones.Screened) (any, error) {
			task.Diagnostic = diagnostic
			return next(task)
		})
	})
}

// runAndReview does a job, and then has the proposal reviewed.
func (c *invocation) runAndReview(j job) (any, error) {
	defer c.outliveTimeOut()()
	out, err := c.run(j)
	if err == nil {
		out.Review, err = c.offer(out)
	}
	return out, err
}
