package agent

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"time"

	"cordon/agent/internal/config"
	"cordon/agent/internal/guest"
	"cordon/agent/internal/relay"
	"cordon/sandbox"
	"cordon/zones"
	"cordon/zones/display"
)

// WrapOptions say which program of another vendor's to confine, and how to reach its user.
type WrapOptions struct {
	// Agent is one of WrapAgents. If it is "", Args start with the program.
	Agent string
	Args  []string
	// OwnSettings brings the user's rules and settings for that agent along.
	OwnSettings bool
	// Filter decides on what the outbound filter found in the arguments, or in the named one of those files.
	Filter func(what string, findings []zones.Finding) zones.Choice
	// User is asked for the sake of `cordon test`.
	User     User
	Progress zones.Progress
	// Notice gets messages for the user alone, from any goroutine.
	Notice func(string)
}

// WrapAgents returns the agents that Cordon can set up.
func WrapAgents() []string { return guest.Names() }

// A Wrapped is another vendor's agent with its workspace and its relay. It gets no other way to the project.
type Wrapped struct {
	// Name is the agent's.
	Name string
	// Afresh is set if a lock has been made since its last run, so that its workspace and its home are new.
	Afresh bool

	session   *Session
	run       string
	notice    func(string)
	workspace *zones.Workspace
	relay     *relay.Relay
	desk      *desk
	launch    guest.Launch
	// stop ends the agent. It is set before the agent starts.
	stop context.CancelCauseFunc
	// journalled holds each zones.Refused that the journal has.
	journalled sync.Map
}

// Wrap prepares all that an agent needs. It fails unless there is a sandbox and a journal. Call Close afterwards.
func Wrap(ctx context.Context, project *zones.Project, o WrapOptions) (*Wrapped, error) {
	g, err := guest.Find(o.Agent, o.Args)
	if err = errors.Join(err, sandbox.CheckHost()); err != nil {
		return nil, err
	}
	s, err := newSession(project)
	if err != nil {
		return nil, err
	}
	w := &Wrapped{Name: g.Name, session: s, run: newRunName(), notice: o.Notice}
	s.User, s.author.name = o.User, g.Name
	providers, err := g.Providers(ctx, &s.settings)
	if err != nil {
		return nil, err
	}
	project.SetKeys(s.settings.Keys)
	for _, m := range providers {
		if err := checkProvider(project, m); err != nil {
			return nil, err
		}
	}
	screen := func(what, text string) (string, error) {
		return w.Screen(text, func(findings []zones.Finding) zones.Choice { return o.Filter(what, findings) })
	}
	args := slices.Clone(o.Args)
	typed := args
	if o.Agent == "" {
		typed = args[1:] // The program's name is no message.
	}
	for i := range typed {
		if typed[i], err = screen("argument", typed[i]); err != nil {
			return nil, err
		}
	}
	if g, err = guest.Find(o.Agent, args); err != nil {
		return nil, err
	}
	s.draft.Begin(w.run, display.Short(strings.TrimSpace("wrap "+o.Agent+" "+strings.Join(args, " ")), 200))
	w.desk = &desk{Wrapped: w, tester: s.newTester(w.run, "", w.report)}
	w.relay = relay.New(relay.Options{Door: s.door, Journal: s.journal, Providers: providers, Agent: g.Name, Run: w.run,
		Web: s.settings.Wrap.WebTools, Check: w.check, Notice: o.Notice, Desk: w.desk.answer, Task: strings.Join(typed, " ")})
	if err := w.relay.Ready(); err != nil {
		return nil, err
	}
	if w.workspace, err = s.draft.Workspace(ctx, g.Name, o.Progress); err != nil {
		return nil, err
	}
	setup := guest.Setup{Home: w.workspace.Home, Workspace: zones.MirrorPath, Project: project.Root(),
		Relay: "http://" + sandbox.HostAddress, Providers: providers, Web: s.settings.Wrap.WebTools,
		Instructions: wrapPrompt + describeLocks(w.workspace.Locks()) + "\n"}
	if o.OwnSettings || s.settings.Wrap.OwnSettings {
		setup.Own = screen
	}
	if w.launch, err = g.Prepare(setup); err != nil {
		_, unclosed := w.workspace.Close(ctx)
		return nil, errors.Join(err, unclosed)
	}
	w.Afresh = w.workspace.Afresh
	return w, nil
}

// Screen puts text that is surely the user's through the outbound filter. If it passes whole, every byte stays.
func (w *Wrapped) Screen(typed string, ask func([]zones.Finding) zones.Choice) (string, error) {
	screened, err := w.session.Screen(typed, ask)
	if err == nil && screened.String() == strings.ToValidUTF8(typed, "\uFFFD") {
		return typed, nil
	}
	return screened.String(), err
}

// Run runs the agent until it ends, and meanwhile keeps its workspace and the proposal in step. The caller gives g
// the streams, the signals, the terminal's variables and the folder to start in. A new lock stops the agent,
// with zones.ErrNewLock.
func (w *Wrapped) Run(ctx context.Context, g sandbox.Guest) (sandbox.Result, error) {
	ctx, w.stop = context.WithCancelCause(ctx)
	var watching sync.WaitGroup
	defer watching.Wait()
	defer w.stop(nil)
	g.Settings, g.Home, g.Serve = sandboxSettings(w.session.settings.Sandbox), w.workspace.Home, w.relay.Serve
	g.Args, g.Env, g.Programs, g.Files = w.launch.Args, append(g.Env, w.launch.Env...), w.launch.Programs, w.launch.Files
	g.Supplied = func(paths []string) {
		if err := w.workspace.Supplied(paths); err != nil {
			w.stop(err)
		}
	}
	line, input, err := w.workspace.CatchUp()
	if err != nil {
		return sandbox.Result{}, err
	} else if input != "" {
		const inputFile = "/etc/cordon/changed"
		g.Files[inputFile] = input
		script := `(cd "$CORDON_PROJECT" && ` + line + ") <" + inputFile + ` >/dev/null 2>&1; exec "$@"`
		g.Args = append([]string{"/bin/sh", "-c", script, "sh"}, g.Args...)
	}
	watching.Go(func() { w.watch(ctx) })
	return sandbox.Host(ctx, w.workspace.Mirror, g)
}

// watch syncs until ctx ends. It rests long enough to take at most a fifth of one core.
func (w *Wrapped) watch(ctx context.Context) {
	const shortest = 500 * time.Millisecond
	for rest := shortest; ; {
		select {
		case <-ctx.Done():
			return
		case <-time.After(rest):
		}
		start := time.Now()
		w.desk.between(ctx)
		rest = max(shortest, 4*time.Since(start))
	}
}

// check fails if no request may be sent now.
func (w *Wrapped) check() error {
	settings, err := config.Load()
	was := w.session.settings.Words
	if slices.ContainsFunc(settings.Words, func(word string) bool { return !slices.Contains(was, word) }) {
		err = zones.ErrNewLock
	} else if err == nil {
		err = w.workspace.Check()
	}
	if errors.Is(err, zones.ErrNewLock) {
		w.stop(zones.ErrNewLock)
	}
	return err
}

// sync is Workspace.Sync. It stops the agent at a new lock, and tells the user of any other error.
func (w *Wrapped) sync(ctx context.Context, thorough bool) error {
	err := w.workspace.Sync(ctx, thorough)
	if err == nil {
		err = errors.Join(w.check(), w.record(w.workspace.Refused()))
	}
	if errors.Is(err, zones.ErrNewLock) {
		w.stop(zones.ErrNewLock)
	} else if err != nil && ctx.Err() == nil {
		w.notice("The workspace and the proposal could not be kept in step: " + err.Error())
	}
	return err
}

// record journals each refusal once.
func (w *Wrapped) record(refused []zones.Refused) error {
	for _, r := range refused {
		if _, known := w.journalled.LoadOrStore(r, true); !known {
			if err := recordDropped(w.session.journal, w.run, w.Name, r); err != nil {
				return err
			}
		}
	}
	return nil
}

func (w *Wrapped) report(e Event) {
	if e.Kind == EventNotice {
		w.notice(e.Text)
	}
}

// Close takes the agent's last edits into the proposal, and returns those that were refused.
func (w *Wrapped) Close(ctx context.Context) (Outcome, []zones.Refused, error) {
	w.relay.Close()
	totals := w.relay.Totals()
	refused, err := w.workspace.Close(ctx)
	outcome := Outcome{Run: w.run, Requests: totals.Requests, InputTokens: totals.InputTokens,
		OutputTokens: totals.OutputTokens}
	return outcome, refused, errors.Join(err, w.record(refused))
}

// Recover takes into the proposal the last edits of any wrapped agent whose Cordon was killed, and returns those
// that were refused.
func Recover(project *zones.Project) ([]zones.Refused, error) {
	if !project.Abandoned() {
		return nil, nil
	}
	draft, _, err := Sandbox(project)
	if err != nil {
		return nil, err
	}
	return draft.Recover()
}
