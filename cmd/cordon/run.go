package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"cordon/agent"
	"cordon/zones"
)

type runCommand struct {
	Task []string `arg:"" help:"What the agent is to do."`
	Yes  bool     `short:"y" help:"Apply this run's ordinary edits and mask what the filter finds. Never approves a confirm hunk."`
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
	task, err := session.Screen(typed, t.filter("task", c.Yes))
	if err != nil {
		return err
	}
	if pending, err := project.Review(); err != nil {
		return err
	} else if len(pending.Changes) > 0 {
		t.warn("A proposal for %s is pending, and this run builds on it. `cordon discard` drops it.", count(len(pending.Changes), "file"))
	}

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	progress := &progress{terminal: t}
	session.AskWith(func(_ context.Context, command string) bool {
		t.note("%s", command)
		return t.choose("Run this in the sandbox?", "yes", "no") == "yes"
	})
	outcome, failure := session.Run(ctx, agent.Task{Text: task}, progress.show)
	stop()
	progress.endLine()
	if outcome.Requests > 0 {
		t.err.line(dim, "Run %s: %s to %s, %d tokens in, %d out.", outcome.Run, count(outcome.Requests, "request"), session.Model(), outcome.InputTokens, outcome.OutputTokens)
	}
	review, err := project.Review()
	if errors.Is(failure, context.Canceled) {
		failure = errors.New("stopped")
	}
	switch {
	case err != nil:
		return errors.Join(failure, err)
	case failure != nil && len(review.Changes) > 0:
		return fmt.Errorf("%w\nThe edits so far are kept: see `cordon diff`, then `cordon apply` or `cordon discard`", failure)
	case failure != nil:
		return failure
	case len(review.Changes)+len(review.Dropped) == 0:
		t.note("No changes.")
		return nil
	}
	// What an earlier run left was not approved then, and this run's --yes is not about it.
	_, err = t.review(project, review, c.Yes, func(h *zones.Hunk) bool { return !h.Earlier && review.Run == outcome.Run })
	return err
}

// progress shows a run: the model's words on stdout, its steps on stderr.
type progress struct {
	*terminal
	midLine bool
}

func (p *progress) show(e agent.Event) {
	if e.Kind == agent.EventText {
		if e.Text != "" {
			p.out.write(plain, e.Text)
			p.midLine = !strings.HasSuffix(e.Text, "\n")
		}
		return
	}
	p.endLine()
	switch e.Kind {
	case agent.EventStep:
		p.err.line(dim, "> %s %s", oneLine(e.Tool, 40), oneLine(e.Text, 200))
	case agent.EventFailed, agent.EventRan:
		p.err.line(dim, "  %s", oneLine(e.Text, 200))
	case agent.EventRefused:
		p.err.line(red, "  %s", e.Text)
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
