package lsp

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strings"

	"cordon/zones"
)

const howToAnswer = "Nothing was sent. Mask, send or cancel with a code action."

var choices = map[string]zones.Choice{"mask": zones.Mask, "send": zones.Send, "cancel": zones.Cancel}

// A screener is the outbound filter.
type screener func(typed string, ask func([]zones.Finding) zones.Choice) (zones.Screened, error)

// A heldQuestion waits for its answer by code action. It lapses when its document changes.
type heldQuestion struct {
	id, question string
	document     *document
	line         int
	resume       func(*request, zones.Choice) (any, error)
}

// screen puts what the user typed through the filter and hands the result to
// then. If the editor cannot ask, then waits for cordon.answer. It detaches c.
func (s *server) screen(c *invocation, filter screener, what, typed string, then func(zones.Screened) (any, error)) (any, error) {
	c.detach()
	var question string
	var unasked error
	screened, err := filter(typed, func(findings []zones.Finding) (choice zones.Choice) {
		ctx, release := s.stoppable(c.ctx, c)
		defer release()
		question = describe(what, findings)
		choice, unasked = s.askFilter(ctx, c, what, findings)
		return choice
	})
	switch {
	case err == nil:
		return then(screened)
	case unasked == nil:
		return nil, err
	case errors.Is(unasked, context.Canceled):
		return nil, context.Canceled
	}
	held := &heldQuestion{id: rand.Text(), question: question, document: c.document, line: 1}
	if lines, err := c.lines(); err == nil {
		held.line = lines.start
	}
	held.resume = func(r *request, choice zones.Choice) (any, error) {
		screened, err := filter(typed, func([]zones.Finding) zones.Choice { return choice })
		if err != nil {
			return nil, err
		}
		c.request, c.token = r, nil
		return then(screened)
	}
	if s.locked(func() { c.held = held }); c.shows() {
		s.tell(messageWarning, question+" "+howToAnswer)
	}
	return object{"question": held.id, "message": question}, nil
}

func describe(what string, findings []zones.Finding) string {
	if findings[0].Kind == "diagnostic" {
		return fmt.Sprintf("This diagnostic may quote concealed code; masking leaves it out: %q.", findings[0].Text)
	}
	var found []string
	for _, f := range findings {
		item := fmt.Sprintf("%s %q", f.Kind, brief(f.Text))
		if f.Path != "" {
			item += " from " + f.Path
		}
		found = append(found, item)
	}
	return "Your " + what + " holds " + strings.Join(found, ", ") + "."
}

// heldFor returns the question that waits in d, or nil.
func (s *server) heldFor(d *document) *heldQuestion {
	if held := s.activity(d.workspace).held; held != nil && held.document == d {
		return held
	}
	return nil
}

func (s *server) answerCommands(d *document) []command {
	held := s.heldFor(d)
	if held == nil {
		return nil
	}
	return []command{
		d.command("mask what the filter found, and go on", "cordon.answer", arguments{Question: held.id, Choice: "mask"}),
		d.command("send it as typed", "cordon.answer", arguments{Question: held.id, Choice: "send"}),
		d.command("cancel, and send nothing", "cordon.answer", arguments{Question: held.id, Choice: "cancel"}),
	}
}

func (s *server) answer(c *invocation) (any, error) {
	choice, ok := choices[c.Choice]
	if !ok {
		return nil, errors.New(`the "choice" is mask, send or cancel`)
	}
	held := s.activity(c.workspace).held
	if held == nil || held.id != c.Question || c.document != nil && held.document != nil && c.document != held.document {
		return nil, errors.New("that question has lapsed, and nothing was sent; ask again")
	}
	s.locked(func() { c.held = nil })
	c.detach()
	if choice == zones.Cancel {
		return nil, zones.ErrCancelled
	}
	return held.resume(c.request, choice)
}
