package lsp

import (
	"cmp"
	"crypto/rand"
	"errors"
	"regexp"
	"slices"
	"strings"
	"time"

	"cordon/agent"
)

// liveChats is how many chats of a project keep the model's side of the conversation.
const liveChats = 8

var chatID = regexp.MustCompile(`^[A-Za-z0-9_-]{1,64}$`)

// A liveChat is the session of a chat between its turns.
type liveChat struct {
	id      string
	session *agent.Session
	// The session serves only while the saved chat has this many events, and the configuration this stamp.
	events   int
	settings string
}

func (s *server) chat(c *invocation) (any, error) {
	c.Show, c.Chat = new(false), cmp.Or(c.Chat, strings.ToLower(rand.Text()))
	instruction := strings.TrimSpace(c.Instruction)
	switch {
	case !chatID.MatchString(c.Chat):
		return nil, errors.New(`a "chat" is up to 64 letters, digits, - and _`)
	case instruction == "" && c.Diagnostic == "":
		return nil, errors.New(`cordon.chat needs an "instruction"`)
	}
	c.detach()
	history, err := agent.LoadChat(c.Project, c.Chat)
	if err != nil && !errors.Is(err, agent.ErrNoChat) {
		return nil, err
	}
	history.ID = c.Chat
	live, err := s.resume(c, history)
	if err != nil {
		return nil, err
	}
	defer s.putBack(c, live)
	return s.screenTask(c, live.session, cmp.Or(instruction, fixInstruction), func(task agent.Task) (any, error) {
		s.withdraw(c, live.id) // a held question resumes here, after the chat was put back
		told, err := s.run(c, live.session, task, func(e agent.Event) { s.record(c, &history, e) })
		if live.events = len(history.Events); err != nil {
			return nil, err
		}
		return s.conclude(c, told)
	})
}

// record adds an event to a chat, and saves that when a turn opens and ends.
func (s *server) record(c *invocation, history *agent.Chat, e agent.Event) {
	if last := len(history.Events) - 1; last >= 0 && e.Kind == agent.EventText && history.Events[last].Kind == e.Kind {
		history.Events[last].Text += e.Text
		return
	}
	history.Events = append(history.Events, e)
	if e.Kind != agent.EventUser && e.Kind != eventDone && e.Kind != eventError {
		return
	}
	history.Title, history.Time = cmp.Or(history.Title, shortened(e.Text, 80)), time.Now()
	if err := agent.SaveChat(c.Project, *history); err != nil {
		s.tell(messageWarning, "this chat could not be saved: "+err.Error())
	}
}

// resume returns a session that knows history, for the caller alone until putBack.
func (s *server) resume(c *invocation, history agent.Chat) (*liveChat, error) {
	now := &liveChat{id: history.ID, events: len(history.Events), settings: stampOf(agent.ConfigPath())}
	if live := s.withdraw(c, now.id); live != nil && live.events == now.events && live.settings == now.settings {
		return live, nil
	}
	var typed []string
	for _, e := range history.Events {
		if e.Kind == agent.EventUser {
			typed = append(typed, e.Text)
		}
	}
	var err error
	if now.session, err = agent.Open(c.Project); err != nil {
		return nil, err
	}
	return now, now.session.Recall(typed...)
}

func (s *server) withdraw(c *invocation, id string) (live *liveChat) {
	s.locked(func() {
		if i := slices.IndexFunc(c.chats, func(l *liveChat) bool { return l.id == id }); i >= 0 {
			live = c.chats[i]
			c.chats = slices.Delete(c.chats, i, i+1)
		}
	})
	return live
}

func (s *server) putBack(c *invocation, live *liveChat) {
	s.withdraw(c, live.id)
	s.locked(func() { c.chats = append(c.chats[max(0, len(c.chats)-liveChats+1):], live) })
}

func (s *server) listChats(r *request, p placeParams) (any, error) {
	r.detach()
	w, err := s.workspaceAt(p.URI)
	if err != nil {
		return nil, err
	}
	return agent.Chats(w.Project), nil
}

func (s *server) loadChat(r *request, p struct{ URI, Chat string }) (any, error) {
	r.detach()
	w, err := s.workspaceAt(p.URI)
	if err != nil {
		return nil, err
	}
	return agent.LoadChat(w.Project, p.Chat)
}
