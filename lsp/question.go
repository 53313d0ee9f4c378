package lsp

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"

	"go.lsp.dev/protocol"

	"cordon/agent"
	"cordon/zones"
	"cordon/zones/display"
)

// A question is what a run or the filter asks the user.
type question struct {
	projectRef
	Kind     string    `json:"kind"`
	Text     string    `json:"text"`
	Findings []finding `json:"findings"`
	Choices  []string  `json:"choices"`
	FreeText bool      `json:"freeText"`
}

type finding struct {
	Kind string `json:"kind"`
	Text string `json:"text"`
	Path string `json:"path,omitempty"`
}

// askUser returns the user's answer, or "" for none. An error means that the editor could not ask.
func (c *invocation) askUser(ctx context.Context, q question) (string, error) {
	if !c.editor.isExtension {
		return c.editor.askPlainly(ctx, q)
	}
	q.Root, q.Chat = c.uri(""), c.Chat
	q.Findings, q.Choices = append([]finding{}, q.Findings...), append([]string{}, q.Choices...)
	var result struct{ Answer string }
	if err := c.editor.call(ctx, "cordon/question", custom{q}, custom{&result}); err != nil {
		return "", err
	}
	return result.Answer, nil
}

// approves asks a question, and reports whether the answer is yes.
func (c *invocation) approves(ctx context.Context, text string) bool {
	answer, _ := c.askUser(ctx, question{Kind: "approve", Text: text, Choices: []string{"Yes", "No"}})
	return answer == "Yes"
}

// askPlainly asks with standard messages, which can offer choices but cannot take typed text.
func (e *editor) askPlainly(ctx context.Context, q question) (string, error) {
	if q.FreeText {
		q.Text = "the model asks: " + q.Text
	}
	if len(q.Choices) == 0 {
		e.inform(q.Text + " (This editor cannot take an answer, so the model goes on without one.)")
		return "", nil
	}
	var titles []string
	for _, choice := range q.Choices {
		titles = append(titles, unlinked(display.Short(choice, 200)))
	}
	kind := protocol.MessageTypeInfo
	if len(q.Findings) > 0 {
		kind = protocol.MessageTypeWarning
	}
	picked, err := e.choose(ctx, kind, q.Text, titles...)
	if i := slices.Index(titles, picked); i >= 0 {
		return q.Choices[i], nil
	}
	return "", err
}

// askFilter asks what to do with findings in something that the user has given.
func (c *invocation) askFilter(ctx context.Context, what string, findings []zones.Finding) (zones.Choice, error) {
	q := question{Kind: "filter", Text: describe(what, findings), Choices: []string{"Mask", "Send", "Cancel"}}
	for _, f := range findings {
		q.Findings = append(q.Findings, finding(f))
	}
	answer, err := c.askUser(ctx, q)
	return choices[strings.ToLower(answer)], err
}

// user returns the functions by which a run asks the person at the keyboard.
func (c *invocation) user(session *agent.Session, emit func(agent.Event)) agent.User {
	// An answer is screened here, so that its event has it as it is sent.
	// The session's own screening then gets the same choice.
	var choice zones.Choice
	return agent.User{
		Answer: func(ctx context.Context, text string, choices []string) (string, bool) {
			emit(agent.Event{Kind: eventQuestion, Text: text})
			answer, _ := c.askUser(ctx, question{Kind: "ask", Text: text, Choices: choices, FreeText: true})
			// A choice is the model's own text, and the filter would confirm a guess in it.
			if choice = zones.Cancel; answer != "" && !slices.Contains(choices, answer) {
				screened, _ := session.Screen(answer, func(findings []zones.Finding) zones.Choice {
					choice, _ = c.askFilter(ctx, "answer", findings)
					return choice
				})
				answer = screened.String()
			}
			if answer != "" {
				emit(agent.Event{Kind: eventAnswer, Text: answer})
			}
			return answer, answer != ""
		},
		Filter:  func(context.Context, []zones.Finding) zones.Choice { return choice },
		Approve: c.approves,
		Choose: func(ctx context.Context, text string, choices []string) string {
			answer, _ := c.askUser(ctx, question{Kind: "approve", Text: text, Choices: choices})
			return answer
		},
	}
}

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

// A heldResult is the result of a command whose question is held.
type heldResult struct {
	ID      string `json:"question"`
	Message string `json:"message"`
}

// screen detaches c, puts what the user typed through the filter, and calls next with the result.
// If the editor cannot ask the filter's question, the question is held, and cordon.answer calls next.
func (c *invocation) screen(filter screener, what, typed string, next func(zones.Screened) (any, error)) (any, error) {
	c.detach()
	var question string
	var unasked error
	screened, err := filter(typed, func(findings []zones.Finding) (choice zones.Choice) {
		ctx, release := c.runs.jobs.add(c.ctx, "")
		defer release()
		question = describe(what, findings)
		choice, unasked = c.askFilter(ctx, what, findings)
		return choice
	})
	switch {
	case err == nil:
		return next(screened)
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
		return next(screened)
	}
	c.runs.hold(held)
	c.tell(protocol.MessageTypeWarning, question+" "+howToAnswer)
	return heldResult{held.id, question}, nil
}

// describe tells the user what the filter has found.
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

// heldIn returns the question that waits in d, or nil.
func heldIn(d *document) *heldQuestion {
	if held := d.workspace.runs.state().held; held != nil && held.document == d {
		return held
	}
	return nil
}

func answerCommands(d *document) []command {
	held := heldIn(d)
	if held == nil {
		return nil
	}
	return []command{
		d.command("mask what the filter found, and go on", "cordon.answer", arguments{Question: held.id, Choice: "mask"}),
		d.command("send it as typed", "cordon.answer", arguments{Question: held.id, Choice: "send"}),
		d.command("cancel, and send nothing", "cordon.answer", arguments{Question: held.id, Choice: "cancel"}),
	}
}

func (c *invocation) answer() (any, error) {
	choice, ok := choices[c.Choice]
	if !ok {
		return nil, errors.New(`the "choice" is mask, send or cancel`)
	}
	held := c.runs.state().held
	if held == nil || held.id != c.Question || c.document != nil && held.document != nil && c.document != held.document {
		return nil, errors.New("that question has lapsed, and nothing was sent; ask again")
	}
	c.runs.hold(nil)
	c.detach()
	if choice == zones.Cancel {
		return nil, zones.ErrCancelled
	}
	return held.resume(c.request, choice)
}
