package agent

import (
	"context"
	"errors"
	"slices"

	"cordon/agent/internal/config"
	"cordon/agent/internal/journal"
	"cordon/agent/internal/model"
	"cordon/agent/internal/textcalls"
	"cordon/zones"
)

// This file helps to choose a model, and checks it. Its requests have nothing of the project, and are on record.

// A Service is one of the common places where a model runs. Its JSON is what `cordon init --services` prints.
type Service = config.Service

// Services returns the common places where a model runs.
func Services() []Service { return slices.Clone(config.Services) }

// candidate returns a conversation with m as it would be after SetAuthor. CORDON_* variables play no part.
func candidate(project *zones.Project, m Model) (*conversation, error) {
	m, err := config.AsSaved(m)
	client := model.New(m, openDoor(project, openJournal(project)))
	return &conversation{client: client, textCalls: m.Tools == config.TextTools}, err
}

// ModelNames asks the server of m for its models.
func ModelNames(ctx context.Context, project *zones.Project, m Model) ([]string, error) {
	c, err := candidate(project, m)
	if err != nil {
		return nil, err
	}
	return c.client.Names(ctx, model.Request{Run: "set-up", About: settingUp("list the models")})
}

// Try is like Session.Probe, for a model that is not saved yet.
func Try(ctx context.Context, project *zones.Project, m Model) error {
	c, err := candidate(project, m)
	if err == nil {
		_, err = c.probe(ctx, "set-up")
	}
	return err
}

// Probe asks the model to call a tool, and says what is wrong if it does not.
func (s *Session) Probe(ctx context.Context) (err error) {
	s.probedTokens, err = s.author.probe(ctx, "doctor")
	return err
}

// ProbeContext checks, after Probe, that the model takes a request of the size that a small task has.
// It returns that size in tokens, or 0 if it sent nothing because the model is at a vendor's own service.
func (s *Session) ProbeContext(ctx context.Context) (tokens int, err error) {
	if s.settings.Author.Hosted() {
		return 0, nil
	}
	request := s.author.ping("doctor")
	request.About = settingUp("try the size of the context")
	return model.LeastContext, s.author.client.TryContext(ctx, request, s.probedTokens)
}

func settingUp(step string) journal.About {
	return journal.About{Purpose: journal.ForSetUp, Task: step}
}

var pingTools = []model.Tool{{Name: "ping", Description: "Confirm that tools work."}}

func (c *conversation) ping(run string) model.Request {
	request := model.Request{Run: run, System: "This is a check of the connection.", Tools: pingTools,
		Messages: []model.Message{{Role: model.User, Text: "Call the tool ping."}}, About: settingUp("try a tool call")}
	if c.textCalls {
		return textcalls.Flatten(request)
	}
	return request
}

// probe asks for a call of ping, in the form that a run would end up with. It returns the request's tokens.
func (c *conversation) probe(ctx context.Context, run string) (tokens int, err error) {
	reply, err := c.client.Send(ctx, c.ping(run), model.Events{})
	if err != nil && !c.textCalls && model.LacksTools(err) {
		c.textCalls = true
		return c.probe(ctx, run)
	}
	calls, _, _ := textcalls.Parse(reply.Message.Text, pingTools)
	if err == nil && len(calls)+len(reply.Message.Calls) == 0 {
		return 0, errors.New("it answers, but did not call the tool that it was asked to; " +
			"choose a model that can call tools, or set tools = \"text\" for it")
	}
	return reply.InputTokens, err
}
