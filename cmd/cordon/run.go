package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"cordon/agent"
	"cordon/zones"
	"cordon/zones/display"
)

type runCommand struct {
	Task    []string `arg:"" help:"What the agent is to do."`
	Yes     bool     `short:"y" help:"${runYesHelp}"`
	Test    string   `placeholder:"COMMAND" xor:"check" help:"The shell line that runs the tests."`
	NoCheck bool     `xor:"check" help:"Skip the tests, the analysers and the reviewer."`
	Real    bool     `help:"Before asking, also run the tests on the real code. Only you see the output."`
}

func (c *runCommand) Run(t *terminal, project *zones.Project) error {
	typed := strings.TrimSpace(strings.Join(c.Task, " "))
	if typed == "" {
		return usage("the task is empty")
	}
	session, err := agent.Open(project)
	if err != nil {
		return err
	}
	folder, err := workingFolder(project)
	if err != nil {
		return err
	}
	task, err := session.Screen(typed, t.filter("task", c.Yes))
	if err != nil {
		return err
	}
	if pending, err := pendingReview(t, project); err != nil {
		return err
	} else if len(pending.Changes) > 0 {
		files := display.Count(len(pending.Changes), "file")
		t.warn("A proposal for %s is pending, and this run builds on it. `cordon discard` drops it.", files)
	}

	ctx, stop := untilSignal()
	progress := &progress{terminal: t}
	session.User = progress.user(c.Yes)
	t.interrupted = ctx.Done()
	work := agent.Task{Text: task, Folder: folder, Unchecked: c.NoCheck, TestCommand: c.Test}
	outcome, failure := session.Run(ctx, work, progress.show)
	t.interrupted = nil
	stop()
	progress.endLine()
	if outcome.Requests > 0 {
		t.err.line(dim, "Run %s: %s to %s, %d tokens in, %d out.", outcome.Run,
			display.Count(outcome.Requests, "request"), session.Model(), outcome.InputTokens, outcome.OutputTokens)
	}
	review, err := project.Review()
	if errors.Is(failure, context.Canceled) {
		failure = errors.New("stopped")
	}
	switch {
	case err != nil:
		return errors.Join(failure, err)
	case failure != nil && len(review.Changes) > 0:
		return fmt.Errorf("%w\nThe edits so far are kept: see `cordon diff`, then `cordon apply` or `cordon discard`",
			failure)
	case failure != nil:
		return failure
	case len(review.Changes)+len(review.Dropped) == 0:
		t.note("No changes.")
		return nil
	}
	_, err = t.review(project, review, c.Yes, c.Real, ownHunks(review, outcome.Run))
	return err
}

// ownHunks returns the hunks that a run's --yes covers, which are not those that another run left pending.
func ownHunks(review *zones.Review, run string) []*zones.Hunk {
	return slices.DeleteFunc(review.Hunks(), func(h *zones.Hunk) bool { return h.Run != run })
}

// progress shows a run: the model's words on stdout, its steps on stderr.
type progress struct {
	*terminal
	midLine, thinking bool
}

func (p *progress) show(e agent.Event) {
	wasThinking := p.thinking
	if p.thinking = e.Kind == agent.EventThinking; p.thinking && wasThinking {
		return
	} else if e.Kind == agent.EventText {
		if e.Text != "" {
			p.out.write(plain, e.Text)
			p.midLine = !strings.HasSuffix(e.Text, "\n")
		}
		return
	}
	p.endLine()
	switch e.Kind {
	case agent.EventThinking:
		p.err.line(dim, "Thinking…")
	case agent.EventStep:
		p.err.line(dim, "> %s %s", display.Short(e.Tool, 40), display.Short(e.Text, 200))
	case agent.EventMention:
		p.err.line(dim, "Attached %s", display.Short(e.Text, 200))
	case agent.EventFailed, agent.EventRan, agent.EventProgress:
		p.err.line(dim, "  %s", display.Short(e.Text, 200))
	case agent.EventRefused:
		p.err.line(red, "  %s", e.Text)
	case agent.EventPlan, agent.EventTest, agent.EventReview:
		p.err.line(cyan, "%s", e.Text)
	default:
		p.warn("%s", e.Text)
	}
}

func (p *progress) endLine() {
	if p.midLine {
		p.print("")
	}
	p.midLine = false
}

// user lets a run ask at the terminal. With yes, the model's own questions go unanswered, so that a script never waits.
func (p *progress) user(yes bool) agent.User {
	user := agent.User{
		Approve: func(_ context.Context, question string) bool {
			p.endLine()
			p.note("%s", question)
			return p.confirm("Allow it?")
		},
		Answer: func(_ context.Context, question string, choices []string) (string, bool) {
			if yes || p.in == nil {
				return "", false
			}
			p.note("The model asks: %s", question)
			p.list(choices)
			return p.readOneOf("Your answer:", choices)
		},
		Filter: func(_ context.Context, findings []zones.Finding) zones.Choice {
			return p.filter("answer", yes)(findings)
		},
	}
	if p.in != nil {
		user.Choose = p.pick
	}
	return user
}

// pick asks a question whose last line is the prompt.
func (p *progress) pick(_ context.Context, question string, choices []string) string {
	p.endLine()
	prompt := strings.LastIndexByte(question, '\n') + 1
	p.note("%s", strings.TrimSpace(question[:prompt]))
	var lower []string
	for _, choice := range choices {
		lower = append(lower, strings.ToLower(choice))
	}
	return choices[slices.Index(lower, p.choose(question[prompt:], lower...))]
}
