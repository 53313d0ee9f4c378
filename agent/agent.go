// Package agent gives a model a task, and tools that see a project only
// through its zones. Its edits end in the proposal; applying them is the
// user's business, through zones.Review.
//
// Every request is written to the journal before it is sent. Endpoints and keys
// come from the user's configuration, never from a project, whose policy can only tighten.
package agent

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"slices"
	"strings"
	"time"

	"cordon/agent/internal/config"
	"cordon/agent/internal/journal"
	"cordon/agent/internal/model"
	"cordon/agent/internal/outbound"
	"cordon/agent/internal/tools"
	"cordon/agent/internal/verdict"
	"cordon/zones"
)

// A Session is one conversation with the author model. It runs one task at a time.
type Session struct {
	// User may be set between runs.
	User User

	// The session keeps no Project, so it can read the project only through the draft.
	draft    *zones.Draft
	settings config.Config
	// root is the project's folder, in which packages are installed.
	root string
	// suggestedTests is the test command that the project's settings give.
	suggestedTests string
	journal        *journal.Journal
	door           *outbound.Door
	// newJudge is the session's only way to the real code, and all that comes back by it is verdicts.
	newJudge func() *verdict.Judge
	// tests belongs to the current task of Run, and is nil before the first.
	tests *tester

	author *conversation
	tasks  []pastTask
	// withdrawn means that a tool found something that the author has read to be concealed now. restart clears it.
	withdrawn bool
	// probedTokens is the server's count of the last request of Probe.
	probedTokens int
}

// A User is how a run asks the person at the keyboard. Where a field is nil, nobody answers.
type User struct {
	// Answer shows the model's question, which may come with choices. The user may type anything.
	Answer func(ctx context.Context, question string, choices []string) (answer string, answered bool)
	// Approve shows a question from Cordon itself, whose answer is yes or no.
	Approve func(ctx context.Context, question string) bool
	// Filter decides on what the outbound filter found in an answer.
	Filter func(ctx context.Context, findings []zones.Finding) zones.Choice
	// Choose shows a question from Cordon itself, and returns one of the choices, or "". The last choice is the safe one.
	Choose func(ctx context.Context, question string, choices []string) string
}

func (u User) approves(ctx context.Context, question string) bool {
	return u.Approve != nil && u.Approve(ctx, question)
}

// Open starts a conversation about project. If no model is configured, the error says what to set.
func Open(project *zones.Project) (*Session, error) { return open(project, "") }

// open is like Open. If name is set, that model of the author's server takes the author's place.
func open(project *zones.Project, name string) (*Session, error) {
	s, err := newSession(project)
	if err == nil {
		s.settings.Author.Name = cmp.Or(name, s.settings.Author.Name)
		s.author = s.newConversation(s.settings.Author, s.author.prompt, s.author.tools)
		err = s.settings.Author.Check()
	}
	if err == nil {
		err = checkProvider(project, s.settings.Author)
	}
	if err == nil {
		// A key that a command prints must be masked before the model reads a file.
		err = s.settings.FetchKeys(context.Background(), s.settings.Author)
		project.SetKeys(s.settings.Keys)
	}
	if err != nil {
		return nil, err
	}
	return s, nil
}

// newSession is like Open, for work that needs no model.
func newSession(project *zones.Project) (s *Session, err error) {
	s = &Session{root: project.Root(), journal: openJournal(project)}
	if s.settings, err = loadFor(project); err != nil {
		return nil, err
	}
	if s.draft, err = project.Draft(s.settings.Words); err != nil {
		return nil, err
	}
	if s.suggestedTests, err = project.TestCommand(); err != nil {
		return nil, err
	}
	s.door, s.newJudge = openDoor(project, s.journal), func() *verdict.Judge { return verdict.New(project) }
	s.author = s.newConversation(s.settings.Author, authorPrompt+"\n"+locksPrompt, tools.Local(s.draft, tools.Commands{}))
	return s, nil
}

func (s *Session) newConversation(m config.Model, prompt string, box *tools.Box) *conversation {
	client := model.New(m, s.door)
	return &conversation{client: client, name: m.Name, textCalls: m.Tools == config.TextTools, prompt: prompt, tools: box}
}

// Model returns the name of the session's model.
func (s *Session) Model() string { return s.author.name }

// Screen puts what the user typed through the outbound filter; see zones.View.Screen.
func (s *Session) Screen(typed string, ask func([]zones.Finding) zones.Choice) (zones.Screened, error) {
	return s.draft.Screen(typed, ask)
}

// ScreenDiagnostic is like Screen, for another tool's message; see zones.View.ScreenDiagnostic.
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
	// Folder, if it is set, is where the user is, as a path from the project's root.
	Folder string
	// Open, if it is set, is the file that the user is in, as a path from the root, and Cursor their line or 0.
	// The model is told only its name.
	Open   string
	Cursor int
	// Unchecked skips the tests, the analysers and the reviewer. TestCommand, if set, is the shell line for the tests.
	Unchecked   bool
	TestCommand string
}

// An Event is something for the user to see while a run goes on. Its Text may
// be the model's own, with any character in it.
type Event struct {
	Kind string `json:"kind"`
	// Tool is set for a step, and for its failure or refusal.
	Tool string `json:"tool,omitempty"`
	Text string `json:"text"`
	// Path, if it is set, is the file that the event is about, from the project's root. Start and End are lines of it.
	Path  string `json:"path,omitempty"`
	Start int    `json:"start,omitempty"`
	End   int    `json:"end,omitempty"`
	// In a Chat, Run is set for the user's message and their decisions, and Turn counts their messages from 1.
	Run  string `json:"run,omitempty"`
	Turn int    `json:"turn,omitempty"`
}

// These are the kinds of Event.
const (
	EventText     = "text"     // a piece of the model's reply
	EventThinking = "thinking" // a piece of the model's thinking, to be shown folded
	EventStep     = "step"     // a tool is called; Text is its path, pattern or command
	EventFailed   = "failed"   // the step failed; Text is what the model is told
	EventRefused  = "refused"  // the guard refused the step; Text is what the model is told
	EventNotice   = "notice"   // a message from Cordon; text after it belongs to another reply
	EventPlan     = "plan"     // the model's plan, a step on each line
	EventTest     = "test"     // Cordon runs the tests or the analysers, or has their result
	EventReview   = "review"   // the reviewer starts, or has its findings
)

// An Outcome sums up a run, also one that failed.
type Outcome struct {
	// Run is the run's name in the journal and for undo.
	Run string
	// Reply is the model's last text.
	Reply                               string
	Requests, InputTokens, OutputTokens int
}

// A run is the work on one task.
type run struct {
	*Session
	Outcome
	ctx    context.Context
	task   Task
	report func(Event)
	// sites holds the user's answer about each site that the author has asked to fetch from.
	sites map[string]bool
}

func (s *Session) newRun(ctx context.Context, name string, task Task, report func(Event)) *run {
	r := &run{Session: s, ctx: ctx, task: task, report: report, sites: map[string]bool{}}
	r.Outcome.Run = name
	s.draft.Begin(r.Outcome.Run, task.Text.String())
	s.tests = s.newTester(r.Outcome.Run, task.TestCommand, report)
	showPlan := func(plan string) { r.tell(EventPlan, plan) }
	host := tools.Host{Ask: r.askAndRemember, Plan: showPlan, Fetch: r.fetch, Install: r.install}
	commands := s.commands(r.Outcome.Run, report)
	commands.Tests = s.tests.tool
	s.author.tools = tools.New(s.draft, commands, host)
	return r
}

func newRunName() string { return time.Now().Format("0102-1504-") + strings.ToLower(rand.Text()[:4]) }

func (r *run) tell(kind, text string) { r.report(Event{Kind: kind, Text: text}) }

// askAndRemember is ask, for the author. A later Talk is told of the question and of its answer.
func (r *run) askAndRemember(ctx context.Context, question string, choices []string) (string, error) {
	answer, err := r.ask(ctx, question, choices)
	if answer != "" {
		r.remember(question + "\n(The user answered: " + answer + ")")
	}
	if !slices.Contains(choices, answer) {
		task := &r.tasks[len(r.tasks)-1]
		task.Typed = append(task.Typed, answer)
	}
	return answer, err
}

// ask shows the model's question to the user. The answer is typed text, so it passes the filter.
func (r *run) ask(ctx context.Context, question string, choices []string) (string, error) {
	if r.User.Answer == nil {
		return "", nil
	}
	answer, _ := r.User.Answer(ctx, question, choices)
	// A choice is the model's own text, so it skips the filter, which would confirm a guess in it.
	if slices.Contains(choices, answer) {
		return answer, nil
	}
	screened, err := r.Screen(answer, func(findings []zones.Finding) zones.Choice {
		if r.User.Filter == nil {
			return zones.Cancel
		}
		return r.User.Filter(ctx, findings)
	})
	if errors.Is(err, zones.ErrCancelled) {
		return "", nil
	}
	return screened.String(), err
}

// Run has the author work on task. If that changes the proposal, Cordon runs
// the tests and the analysers, and a reviewer reads it; LastReport has the
// result. Whatever the error, the edits made so far stay in the proposal, and
// the session can take another task.
func (s *Session) Run(ctx context.Context, task Task, report func(Event)) (Outcome, error) {
	return s.newRun(ctx, newRunName(), task, report).work("")
}

// work does the run's task. news, if there is any, goes before the user's words.
func (r *run) work(news string) (Outcome, error) {
	if last := len(r.tasks) - 1; last >= 0 && r.tasks[last].Stopped {
		news = stoppedBefore + news
	}
	attached, err := r.attached(r.task, r.report)
	if err != nil {
		return r.Outcome, err
	}
	r.tasks = append(r.tasks, pastTask{r.task, memory{Run: r.Outcome.Run, News: news}})
	changed, err := r.write(news + opening(r.task, attached))
	if err == nil && changed {
		err = r.check()
	}
	r.tasks[len(r.tasks)-1].Stopped = r.ctx.Err() != nil
	return r.Outcome, err
}

// write gives the author a message and lets it work. It reports whether the proposal changed.
func (r *run) write(message string) (changed bool, err error) {
	before, err := fingerprint(r.draft)
	if err != nil {
		return false, err
	}
	r.author.say(message)
	if r.Reply, err = r.converse(r.author); err != nil {
		return false, err
	}
	after, err := fingerprint(r.draft)
	return after != before, err
}
