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

// A progress tells the editor of work under way. With no token it only logs.
type progress struct {
	server  *server
	token   any
	release func()
}

// beginProgress returns a context that ends if the user cancels. token is the editor's own, or nil.
func (s *server) beginProgress(ctx context.Context, token any, message string) (context.Context, progress) {
	if token == nil && s.client.Capabilities.Window.WorkDoneProgress {
		if token = "cordon-" + rand.Text(); s.call(ctx, "window/workDoneProgress/create", object{"token": token}, nil) != nil {
			token = nil
		}
	}
	p := progress{server: s, token: token}
	ctx, p.release = s.cancellable(ctx, "progress "+nameOf(token))
	p.send(object{"kind": "begin", "title": "Cordon", "message": brief(message), "cancellable": true})
	// Neovim and Helix show no progress text unless they are set up to.
	s.tell(messageInfo, message+"…")
	return ctx, p
}

func (p progress) report(message string) {
	p.server.log(messageLog, printable(message))
	p.send(object{"kind": "report", "message": unlinked(shortened(message, 80)), "cancellable": true})
}

func (p progress) end() {
	p.send(object{"kind": "end"})
	p.release()
}

func (p progress) send(value object) {
	if p.token != nil {
		p.server.notify("$/progress", object{"token": p.token, "value": value})
	}
}
