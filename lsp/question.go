package lsp

import (
	"context"
	"slices"
	"strings"

	"cordon/agent"
	"cordon/zones"
)

// A question is one that a run or the filter has for the user.
type question struct {
	Root     string    `json:"root"`
	Chat     string    `json:"chat,omitempty"`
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

// put returns the user's answer, or "" for none. An error means that the editor could not ask.
func (s *server) put(ctx context.Context, c *invocation, q question) (string, error) {
	if !s.client.isExtension() {
		return s.putPlainly(ctx, q)
	}
	q.Root, q.Chat = c.uri(""), c.Chat
	q.Findings, q.Choices = append([]finding{}, q.Findings...), append([]string{}, q.Choices...)
	var result struct{ Answer string }
	if err := s.call(ctx, "cordon/question", q, &result); err != nil {
		return "", err
	}
	return result.Answer, nil
}

// putPlainly asks with standard messages, which can offer choices but cannot take typed text.
func (s *server) putPlainly(ctx context.Context, q question) (string, error) {
	if q.FreeText {
		q.Text = "the model asks: " + q.Text
	}
	if len(q.Choices) == 0 {
		s.tell(messageInfo, q.Text+" (This editor cannot take an answer, so the model goes on without one.)")
		return "", nil
	}
	var titles []string
	for _, choice := range q.Choices {
		titles = append(titles, unlinked(shortened(choice, 200)))
	}
	kind := messageInfo
	if len(q.Findings) > 0 {
		kind = messageWarning
	}
	picked, err := s.choose(ctx, kind, q.Text, titles...)
	for i, title := range titles {
		if title == picked {
			return q.Choices[i], nil
		}
	}
	return "", err
}

// askFilter asks what to do with findings in something that the user has given.
func (s *server) askFilter(ctx context.Context, c *invocation, what string, findings []zones.Finding) (zones.Choice, error) {
	q := question{Kind: "filter", Text: describe(what, findings), Choices: []string{"Mask", "Send", "Cancel"}}
	for _, f := range findings {
		q.Findings = append(q.Findings, finding(f))
	}
	answer, err := s.put(ctx, c, q)
	return choices[strings.ToLower(answer)], err
}

// user is how the run that c starts reaches the person at the keyboard.
func (s *server) user(c *invocation, session *agent.Session, emit func(agent.Event)) agent.User {
	// An answer is screened here, so that its event has it as it is sent. The session's own screening then gets the same choice.
	var choice zones.Choice
	return agent.User{
		Answer: func(ctx context.Context, text string, choices []string) (string, bool) {
			emit(agent.Event{Kind: eventQuestion, Text: text})
			answer, _ := s.put(ctx, c, question{Kind: "ask", Text: text, Choices: choices, FreeText: true})
			// A choice is the model's own text, and the filter would confirm a guess in it.
			if choice = zones.Cancel; answer != "" && !slices.Contains(choices, answer) {
				screened, _ := session.Screen(answer, func(findings []zones.Finding) zones.Choice {
					choice, _ = s.askFilter(ctx, c, "answer", findings)
					return choice
				})
				answer = screened.String()
			}
			if answer != "" {
				emit(agent.Event{Kind: eventAnswer, Text: answer})
			}
			return answer, answer != ""
		},
		Filter: func(context.Context, []zones.Finding) zones.Choice { return choice },
		Approve: func(ctx context.Context, text string) bool {
			answer, _ := s.put(ctx, c, question{Kind: "approve", Text: text, Choices: []string{"Yes", "No"}})
			return answer == "Yes"
		},
	}
}
