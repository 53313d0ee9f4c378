// Package agent gives a model a task, and tools that see a project only
// through its zones. Its edits end in the proposal; applying them is the
// user's business, through zones.Review.
//
// Every request is written to the journal before it is sent. Endpoints, keys
// and the word list come from the user's configuration, never from a project.
package agent

import (
	"cmp"
	"context"
	"crypto/rand"
	_ "embed"
	"errors"
	"fmt"
	"strings"
	"time"

	"cordon/agent/internal/config"
	"cordon/agent/internal/journal"
	"cordon/agent/internal/model"
	"cordon/agent/internal/outbound"
	"cordon/agent/internal/tools"
	"cordon/zones"
)

//go:embed prompt.md
var prompt string

const (
	// maxSteps is how many replies one run may take.
	maxSteps = 100
	// maxCutReplies is how many replies in a row may end at the token limit.
	maxCutReplies = 3
)

// A Session is one conversation with the author model. It runs one task at a time.
type Session struct {
	// The session keeps no Project: all that it can read of one is the draft.
	draft   *zones.Draft
	tools   *tools.Box
	journal *journal.Journal
	client  *model.Client
	name    string
	sandbox config.Sandbox
	allow   func(ctx context.Context, command string) bool

	tasks    []Task
	messages []model.Message
}

// Open starts a conversation about project. If no model is configured, the error says what to set.
func Open(project *zones.Project) (*Session, error) {
	settings, err := config.Load()
	if err != nil {
		return nil, err
	}
	if err := settings.Author.Check(); err != nil {
		return nil, err
	}
	draft, err := project.Draft(settings.Words)
	if err != nil {
		return nil, err
	}
	s := &Session{draft: draft, tools: tools.New(draft), journal: openJournal(draft.StateDir()), name: settings.Author.Name}
	s.sandbox = settings.Sandbox
	s.client = model.New(settings.Author, outbound.New(s.journal))
	return s, nil
}

// Model is the name of the session's model.
func (s *Session) Model() string { return s.name }

// Screen puts what the user typed through the outbound filter; see zones.View.Screen.
func (s *Session) Screen(typed string, ask func([]zones.Finding) zones.Choice) (zones.Screened, error) {
	return s.draft.Screen(typed, ask)
}

// ScreenDiagnostic is Screen for another tool's message; see zones.View.ScreenDiagnostic.
func (s *Session) ScreenDiagnostic(message string, ask func([]zones.Finding) zones.Choice) (zones.Screened, error) {
	return s.draft.ScreenDiagnostic(message, ask)
}

// A Task is what the user asks for.
type Task struct {
	Text zones.Screened
	// Diagnostic, if it is set, is the message that the task is about.
	Diagnostic zones.Screened
	// Path, if it is set, and the lines Start to End are the user's selection.
	// The model gets them through the view.
	Path       string
	Start, End int
}

// An Event is something for the user to see while a run goes on. Its Text may
// be the model's own, with any character in it.
type Event struct {
	Kind string `json:"kind"`
	// Tool is set for a step, and for its failure or refusal.
	Tool string `json:"tool,omitempty"`
	Text string `json:"text"`
}

// The kinds of Event.
const (
	EventText    = "text"    // a piece of the model's reply
	EventStep    = "step"    // a tool is called; Text is what on
	EventFailed  = "failed"  // the step failed; Text is what the model is told
	EventRefused = "refused" // the guard refused the step; Text is what the model is told
	EventNotice  = "notice"  // Cordon speaks; the text of an unfinished reply starts over
)

// An Outcome sums up a run, also one that failed.
type Outcome struct {
	// Run names it in the journal and for undo.
	Run string
	// Reply is the model's last text.
	Reply                               string
	Requests, InputTokens, OutputTokens int
}

var errWithdrawn = errors.New("something that the model has read is now concealed")

// Run works on task until the model ends its turn. Whatever the error, the
// edits made so far stay in the proposal, and the session can take another task.
func (s *Session) Run(ctx context.Context, task Task, report func(Event)) (Outcome, error) {
	out := Outcome{Run: time.Now().Format("0102-1504-") + strings.ToLower(rand.Text()[:4])}
	s.draft.Begin(out.Run, task.Text.String())
	s.tools.Commands = s.commands(out.Run, report)
	opening, err := s.opening(task)
	if err != nil {
		return out, err
	}
	s.tasks = append(s.tasks, task)
	s.say(opening)
	for cut := 0; out.Requests < maxSteps; {
		reply, err := s.send(ctx, out.Run, report)
		if err != nil {
			return out, err
		}
		out.Requests++
		out.Reply = reply.Message.Text
		out.InputTokens, out.OutputTokens = out.InputTokens+reply.InputTokens, out.OutputTokens+reply.OutputTokens
		if err := s.answer(ctx, out.Run, reply.Message, report); err != nil {
			return out, err
		}
		if !reply.Truncated {
			if cut = 0; len(reply.Message.Calls) == 0 {
				return out, nil
			}
			continue
		}
		if cut++; cut == maxCutReplies {
			return out, errors.New("the model's replies keep ending at its token limit; raise max_tokens in the configuration, or ask for less at a time")
		}
		report(Event{Kind: EventNotice, Text: "The reply was cut at the token limit, so its unfinished call was not run. Asking for smaller steps."})
		s.say("Your reply was cut at the token limit, and an unfinished tool call was not run. Go on in smaller steps.")
	}
	return out, fmt.Errorf("the model did not finish in %d steps; review what it has done, and run again to go on", maxSteps)
}

// send gets the next reply. It starts the conversation afresh if the user has
// concealed part of it, and drops old results if it has outgrown the model.
func (s *Session) send(ctx context.Context, run string, report func(Event)) (model.Reply, error) {
	events := model.Events{
		Text:   func(text string) { report(Event{Kind: EventText, Text: text}) },
		Notice: func(text string) { report(Event{Kind: EventNotice, Text: text}) },
	}
	for {
		request := requestOn(s.draft.View, run)
		request.System, request.Messages, request.Tools = prompt, s.messages, s.tools.Specs()
		reply, err := s.client.Send(ctx, request, events)
		switch {
		case errors.Is(err, errWithdrawn):
			events.Notice("You concealed something that the model may have read, so its context starts afresh. What was sent before cannot be taken back.")
			if err := s.restart(); err != nil {
				return reply, err
			}
		case errors.Is(err, model.ErrContextOverflow) && s.forgetOldResults():
			events.Notice("The conversation has outgrown the model's context, so older tool results are left out.")
		default:
			return reply, err
		}
	}
}

// requestOn starts a request that holds what view has served. It is not sent once any of that is concealed.
func requestOn(view *zones.View, run string) model.Request {
	request := model.Request{Run: run, Check: func() error {
		withdrawn, err := view.Withdrawn()
		if withdrawn {
			return errWithdrawn
		}
		return err
	}}
	for _, file := range view.Served() {
		request.Files = append(request.Files, journal.File(file))
	}
	return request
}

// answer runs the calls of a reply, and adds both to the conversation. Every call gets a result, come what may.
func (s *Session) answer(ctx context.Context, run string, reply model.Message, report func(Event)) (err error) {
	if reply.Text != "" || len(reply.Calls) > 0 {
		s.messages = append(s.messages, reply)
	}
	results := model.Message{Role: model.User}
	for _, call := range reply.Calls {
		outcome := tools.Outcome{Text: "the run was stopped before this call", Failed: true}
		if err = cmp.Or(err, ctx.Err()); err == nil {
			var done tools.Outcome
			if done, err = s.call(ctx, run, call, report); err == nil {
				outcome = done
			}
		}
		results.Results = append(results.Results, model.Result{CallID: call.ID, Text: outcome.Text, Failed: outcome.Failed})
	}
	if len(results.Results) > 0 {
		s.messages = append(s.messages, results)
	}
	return err
}

func (s *Session) call(ctx context.Context, run string, call model.Call, report func(Event)) (tools.Outcome, error) {
	subject := s.tools.Subject(call)
	report(Event{Kind: EventStep, Tool: call.Name, Text: subject})
	outcome, err := s.tools.Call(ctx, call)
	switch {
	case outcome.Refused:
		report(Event{Kind: EventRefused, Tool: call.Name, Text: outcome.Text})
		_, err = s.journal.Add(journal.Entry{Run: run, Kind: journal.Refusal, Model: s.name, Path: subject, Detail: outcome.Text}, nil)
	case outcome.Failed:
		report(Event{Kind: EventFailed, Tool: call.Name, Text: outcome.Text})
	}
	return outcome, err
}
