package lsp

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"
	"time"

	"go.lsp.dev/protocol"

	"cordon/agent"
)

// These are the kinds of event that the server adds to those of the agent.
const (
	eventQuestion = "question"
	eventAnswer   = "answer"
	eventDone     = "done"
	eventError    = "error"
)

// maxLiveChats is how many chats of a project keep the model's side of the conversation.
const maxLiveChats = 8

var errBusy = errors.New("the agent is still at work in this project; wait, or stop it")

// runs holds the state of the agent's work in one project.
type runs struct {
	// jobs has the work that cordon.cancel ends. It needs no names.
	jobs cancelSet

	mu      mutex
	current runState
	// chats caches the sessions of the latest chats, the latest last. The type liveChat says when one is stale.
	chats []*liveChat
}

type runState struct {
	// running is set while the agent works. If that is for a chat, chat has its ID.
	running bool
	chat    string
	// held is a question of the filter that the editor could not ask, or nil.
	held *heldQuestion
}

func (r *runs) state() (now runState) {
	r.mu.with(func() { now = r.current })
	return now
}

// begin starts a run. It fails if the project already has one.
func (r *runs) begin(chat string) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.current.running {
		return errBusy
	}
	r.current.running, r.current.chat = true, chat
	return nil
}

func (r *runs) end()                    { r.mu.with(func() { r.current.running, r.current.chat = false, "" }) }
func (r *runs) hold(held *heldQuestion) { r.mu.with(func() { r.current.held = held }) }

func (r *runs) stop() { r.jobs.cancel("") }

// takeChat removes a chat from the cache and returns it. It returns nil if the cache lacks the chat.
func (r *runs) takeChat(id string) (live *liveChat) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if i := slices.IndexFunc(r.chats, func(l *liveChat) bool { return l.id == id }); i >= 0 {
		live = r.chats[i]
		r.chats = slices.Delete(r.chats, i, i+1)
	}
	return live
}

func (r *runs) putChat(live *liveChat) {
	r.takeChat(live.id)
	r.mu.with(func() { r.chats = append(r.chats[max(0, len(r.chats)-maxLiveChats+1):], live) })
}

func (c *invocation) cancel() (any, error) {
	c.runs.stop()
	return nil, nil
}

// editorTimeOut is the age from which a request that a plain editor cancels is taken to have timed out.
// Zed cancels every request after two minutes.
var editorTimeOut = 100 * time.Second

// outliveTimeOut keeps the rest of c going if the editor only gives up waiting. The user can still stop the run,
// by its progress or by the code action. The caller calls release when c is done.
func (c *invocation) outliveTimeOut() (release func()) {
	ctx, cancel := context.WithCancel(c.editor.ctx)
	tooLate := c.arrived.Add(editorTimeOut)
	stop := context.AfterFunc(c.ctx, func() {
		if c.editor.isExtension || time.Now().Before(tooLate) {
			cancel()
		}
	})
	c.request = &request{ctx: ctx, detach: c.detach}
	return func() { stop(); cancel() }
}

// An outcome is what the user is told of a run.
type outcome struct {
	Run     string   `json:"run"`
	Reply   string   `json:"reply"`
	Refused []string `json:"refused,omitempty"`
	Chat    string   `json:"chat,omitempty"`
	Review  *diff    `json:"review,omitempty"`
}

// A projectRef tells an extension which project, and which chat if any, a message is about.
type projectRef struct {
	Root string `json:"root"`
	Chat string `json:"chat,omitempty"`
}

// A runEvent is the parameter of cordon/event.
type runEvent struct {
	projectRef
	agent.Event
}

// A job is a task with the way to run it.
type job struct {
	session *agent.Session
	task    agent.Task
	// do reports the user's message first, unless it fails before the run opens.
	do     func(ctx context.Context, report func(agent.Event)) (agent.Outcome, error)
	record func(agent.Event)
}

// run lets the agent do a job. Each event goes to the job's record, and then to an extension.
func (c *invocation) run(j job) (out outcome, err error) {
	if err := c.runs.begin(c.Chat); err != nil {
		return out, err
	}
	defer func() {
		c.reviews.reload(c.Project)
		c.reviews.markOwn()
		c.runs.end()
		c.server.publishStatus(c.workspace)
	}()
	c.documents.refreshSoon()
	ctx, progress := c.beginProgress("asking " + j.session.Model())
	defer progress.end()
	c.server.publishStatus(c.workspace)
	var opened atomic.Bool
	emit := func(e agent.Event) {
		opened.Store(true)
		if e.Kind == agent.EventNotice || e.Kind == agent.EventTest || e.Kind == eventError {
			e.Text = c.editor.inOwnWords(e.Text)
		}
		if j.record(e); c.editor.isExtension {
			c.editor.notify("cordon/event", custom{runEvent{projectRef{c.uri(""), c.Chat}, e}})
		}
	}
	var result agent.Outcome
	j.session.User = c.user(j.session, emit)
	err = c.editor.recovering(func() (err error) {
		result, err = j.do(ctx, func(e agent.Event) {
			if e.Kind != agent.EventProgress {
				emit(e)
			}
			if e.Kind == agent.EventUser && c.Diagnostic != "" {
				// The diagnostic stays out of the user's message, which a later session may be told again.
				emit(agent.Event{Kind: agent.EventNotice, Text: "The editor reports: " + j.task.Diagnostic.String()})
			}
			c.reportEvent(progress, &out, e)
		})
		return err
	})
	out.Run, out.Reply, out.Chat = result.Run, result.Reply, c.Chat
	switch {
	case !opened.Load():
	case ctx.Err() != nil:
		emit(agent.Event{Kind: eventDone, Text: "stopped"})
		c.inform("stopped. Any edits so far are in the proposal.")
		err = context.Canceled
	case err != nil:
		emit(agent.Event{Kind: eventError, Text: err.Error()})
	default:
		emit(agent.Event{Kind: eventDone})
	}
	return out, err
}

// reportEvent tells the user of an event with standard messages, and adds a refusal to out.
func (c *invocation) reportEvent(progress *progress, out *outcome, e agent.Event) {
	switch e.Kind {
	case agent.EventStep:
		progress.report(e.Tool + " " + e.Text)
	case agent.EventProgress:
		progress.show(e.Text)
		progress.report(e.Text)
	case agent.EventRefused:
		out.Refused = append(out.Refused, e.Text)
		progress.report("refused: " + e.Text)
	case agent.EventNotice:
		progress.report(e.Text)
		c.tell(protocol.MessageTypeWarning, e.Text)
	}
}
