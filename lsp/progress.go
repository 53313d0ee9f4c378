package lsp

import (
	"context"
	"crypto/rand"
	"fmt"
)

// cancellable returns a context that the editor can cancel by name, until release.
func (s *server) cancellable(parent context.Context, name string) (ctx context.Context, release func()) {
	ctx, cancel := context.WithCancel(parent)
	s.locked(func() { s.cancels[name] = cancel })
	return ctx, func() {
		cancel()
		s.locked(func() { delete(s.cancels, name) })
	}
}

func (s *server) cancel(name string) (any, error) {
	s.locked(func() {
		if cancel := s.cancels[name]; cancel != nil {
			cancel()
		}
	})
	return nil, nil
}

// stoppable returns a context that cordon.cancel ends, until release.
func (s *server) stoppable(parent context.Context, c *invocation) (ctx context.Context, release func()) {
	ctx, cancel := context.WithCancel(parent)
	s.locked(func() { c.stops[c] = cancel })
	return ctx, func() {
		cancel()
		s.locked(func() { delete(c.stops, c) })
	}
}

func (s *server) stopWork(w *workspace) {
	s.locked(func() {
		for _, cancel := range w.stops {
			cancel()
		}
	})
}

func (s *server) cancelRun(c *invocation) (any, error) {
	s.stopWork(c.workspace)
	return nil, nil
}

// nameOf spells an ID or a token, which is a string or an integer.
func nameOf(id any) string {
	if number, ok := id.(float64); ok {
		id = int64(number)
	}
	return fmt.Sprint(id)
}

func (s *server) cancelRequest(_ *request, p struct{ ID any }) (any, error) {
	return s.cancel("request " + nameOf(p.ID))
}

func (s *server) cancelProgress(_ *request, p struct{ Token any }) (any, error) {
	return s.cancel("progress " + nameOf(p.Token))
}

// A progress tells the editor of work under way. Until it is shown, it only logs.
type progress struct {
	server  *server
	ctx     context.Context
	token   any
	shown   bool
	release func()
}

// beginProgress returns a context that ends if the user cancels. A caller that draws for itself is shown no progress, unless it gave a token.
func (s *server) beginProgress(c *invocation, message string) (context.Context, *progress) {
	p := &progress{server: s, token: c.token}
	if p.token == nil {
		p.token = "cordon-" + rand.Text()
	}
	ctx, forget := s.cancellable(c.ctx, "progress "+nameOf(p.token))
	ctx, release := s.stoppable(ctx, c)
	p.ctx, p.release = ctx, func() { release(); forget() }
	if c.token != nil {
		p.begin(message)
	} else if c.shows() {
		p.show(message)
	}
	if c.shows() && !s.client.isExtension() {
		// Neovim and Helix show no progress text unless they are set up to.
		s.tell(messageInfo, message+"…")
	}
	return ctx, p
}

// show puts p before the user, if the editor can.
func (p *progress) show(message string) {
	s := p.server
	if !p.shown && s.client.Capabilities.Window.WorkDoneProgress && s.call(p.ctx, "window/workDoneProgress/create", object{"token": p.token}, nil) == nil {
		p.begin(message)
	}
}

func (p *progress) begin(message string) {
	p.shown = true
	p.send(object{"kind": "begin", "title": "Cordon", "message": brief(message), "cancellable": true})
}

func (p *progress) report(message string) {
	p.server.log(messageLog, printable(message))
	p.send(object{"kind": "report", "message": unlinked(shortened(message, 80)), "cancellable": true})
}

func (p *progress) end() {
	p.send(object{"kind": "end"})
	p.release()
}

func (p *progress) send(value object) {
	if p.shown {
		p.server.notify("$/progress", object{"token": p.token, "value": value})
	}
}
