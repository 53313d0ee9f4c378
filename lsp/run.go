package lsp

import (
	"context"
	"errors"
	"strings"

	"cordon/agent"
	"cordon/zones"
)

// The kinds of event that the server adds to those of the agent.
const (
	eventQuestion = "question"
	eventAnswer   = "answer"
	eventDone     = "done"
	eventError    = "error"
)

var errBusy = errors.New("the agent is still at work in this project; wait, or stop it")

// An account is what the user is told of a run, beside its diff.
type account struct {
	Run     string   `json:"run"`
	Reply   string   `json:"reply"`
	Refused []string `json:"refused,omitempty"`
	Chat    string   `json:"chat,omitempty"`
	Review  *diff    `json:"review,omitempty"`
}

// screenTask puts an instruction, and the diagnostic of c if it has one, through the filter, and hands then the task.
func (s *server) screenTask(c *invocation, session *agent.Session, instruction string, then func(agent.Task) (any, error)) (any, error) {
	if s.activity(c.workspace).running {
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
	return s.screen(c, session.Screen, "instruction", instruction, func(text zones.Screened) (any, error) {
		if task.Text = text; c.Diagnostic == "" {
			return then(task)
		}
		return s.screen(c, session.ScreenDiagnostic, "diagnostic", c.Diagnostic, func(diagnostic zones.Screened) (any, error) {
			task.Diagnostic = diagnostic
			return then(task)
		})
	})
}

// claim keeps to one run at a time in a project.
func (s *server) claim(c *invocation) (release func(), err error) {
	s.locked(func() {
		if c.running {
			err = errBusy
		} else {
			c.running, c.chat = true, c.Chat
		}
	})
	if err != nil {
		return nil, err
	}
	s.refreshSoon()
	return func() {
		s.takeStock(c.workspace)
		s.locked(func() { c.running, c.chat, c.ownProposal = false, "", c.proposedBy })
		s.publishStatus(c.workspace)
	}, nil
}

// run lets the agent work. An extension gets each event, after record has had it.
func (s *server) run(c *invocation, session *agent.Session, task agent.Task, record func(agent.Event)) (told account, err error) {
	release, err := s.claim(c)
	if err != nil {
		return told, err
	}
	defer release()
	ctx, progress := s.beginProgress(c, "asking "+session.Model())
	defer progress.end()
	s.publishStatus(c.workspace)
	emit := func(e agent.Event) {
		if record(e); s.client.isExtension() {
			s.notify("cordon/event", struct {
				Root string `json:"root"`
				Chat string `json:"chat,omitempty"`
				agent.Event
			}{c.uri(""), c.Chat, e})
		}
	}
	emit(agent.Event{Kind: agent.EventUser, Text: taskOf(task.Text.String())})
	if c.Diagnostic != "" {
		// It is no part of the user's message, which a later session may be told again.
		emit(agent.Event{Kind: agent.EventNotice, Text: "The editor reports: " + task.Diagnostic.String()})
	}
	var outcome agent.Outcome
	session.User = s.user(c, session, emit)
	err = s.recovering(func() (err error) {
		outcome, err = session.Run(ctx, task, func(e agent.Event) {
			if e.Kind != agent.EventProgress {
				emit(e)
			}
			s.follow(c, progress, &told, e)
		})
		return err
	})
	told.Run, told.Reply, told.Chat = outcome.Run, outcome.Reply, c.Chat
	switch {
	case ctx.Err() != nil:
		emit(agent.Event{Kind: eventDone, Text: "stopped"})
		if err = context.Canceled; c.shows() {
			s.tell(messageInfo, "stopped. Any edits so far are in the proposal.")
		}
	case err != nil:
		emit(agent.Event{Kind: eventError, Text: err.Error()})
	default:
		emit(agent.Event{Kind: eventDone})
	}
	return told, err
}

// follow tells of an event with standard messages.
func (s *server) follow(c *invocation, progress *progress, told *account, e agent.Event) {
	switch e.Kind {
	case agent.EventStep:
		progress.report(e.Tool + " " + e.Text)
	case agent.EventProgress:
		progress.show(e.Text)
		progress.report(e.Text)
	case agent.EventRefused:
		told.Refused = append(told.Refused, e.Text)
		progress.report("refused: " + e.Text)
	case agent.EventNotice:
		if progress.report(e.Text); c.shows() {
			s.tell(messageWarning, e.Text)
		}
	}
}

// conclude puts the proposal that a run has left before the user, or else into its account.
func (s *server) conclude(c *invocation, told account) (_ any, err error) {
	if c.shows() {
		return told, s.present(c, told)
	}
	told.Review, err = s.handOver(c, told)
	return told, err
}

// taskOf returns a task as the user gave it.
func taskOf(task string) string { return strings.TrimSuffix(task, removeComment) }
